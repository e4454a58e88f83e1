# The service, its state database and a warehouse. No secret has a default:
#   docker/secrets >.env && docker compose up --detach --wait
# `--profile trino` adds a Trino for trials, which asks for no credentials. To register it:
#   assent warehouse add lake --engine trino --coordinator http://trino:8080 --catalog lake --user assent
name: assent

x-postgres: &postgres
  image: postgres:17
  restart: unless-stopped
  healthcheck:
    # Over TCP, which is closed until the first start's set-up is done.
    test: [CMD, pg_isready, --host, 127.0.0.1]
    interval: 2s
    retries: 30

x-trino: &trino
  image: trinodb/trino:434
  profiles: [trino]
  restart: unless-stopped
  mem_limit: 4g # the image sizes its heap by this
  networks: [lake]

services:
  assent:
    build: .
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 15s
    depends_on:
      state: {condition: service_healthy}
      warehouse: {condition: service_healthy}
    ports: ["127.0.0.1:7420:7420"]
    environment:
      ASSENT_JWT_SECRET: ${ASSENT_JWT_SECRET:?run docker/secrets >.env}
      ASSENT_SIGNING_KEY: ${ASSENT_SIGNING_KEY:?run docker/secrets >.env}
      ASSENT_LOST_KEY:
      ASSENT_PUBLIC_URL: ${ASSENT_PUBLIC_URL:-http://127.0.0.1:7420}
      ASSENT_DATABASE_URL: postgresql://assent:${STATE_PASSWORD:?}@state/assent
      ASSENT_PUBLISHER_URL: postgresql://assent_publisher:${PUBLISHER_PASSWORD:?}@warehouse/warehouse
      ASSENT_BUILDER_URL: postgresql://assent_builder:${BUILDER_PASSWORD:?}@warehouse/warehouse
      ASSENT_RUNNER_URL: postgresql://assent_runner:${RUNNER_PASSWORD:?}@warehouse/warehouse
    networks: [state, warehouse, lake]

  state:
    <<: *postgres
    environment:
      POSTGRES_USER: assent
      POSTGRES_DB: assent
      POSTGRES_PASSWORD: ${STATE_PASSWORD:?run docker/secrets >.env}
    volumes: ["state:/var/lib/postgresql/data"]
    networks: [state]

  warehouse:
    <<: *postgres
    command: [postgres, -c, max_locks_per_transaction=1024]
    shm_size: 1gb
    ports: ["127.0.0.1:7432:5432"]
    environment:
      POSTGRES_USER: postgres
      POSTGRES_DB: warehouse
      POSTGRES_PASSWORD: ${WAREHOUSE_PASSWORD:?run docker/secrets >.env}
      PUBLISHER_PASSWORD: ${PUBLISHER_PASSWORD:?run docker/secrets >.env}
      BUILDER_PASSWORD: ${BUILDER_PASSWORD:?run docker/secrets >.env}
      RUNNER_PASSWORD: ${RUNNER_PASSWORD:?run docker/secrets >.env}
    volumes:
      - warehouse:/var/lib/postgresql/data
      - ./src/warehouse/postgres/roles.sql:/docker-entrypoint-initdb.d/1-roles.sql:ro
      - ./src/warehouse/postgres/sandbox.sql:/docker-entrypoint-initdb.d/2-sandbox.sql:ro
      - ./docker/passwords.sql:/docker-entrypoint-initdb.d/3-passwords.sql:ro
    networks: [warehouse]

  trino:
    <<: *trino
    ports: ["127.0.0.1:7480:8080"]
    volumes:
      # A new volume takes the mode of the folder that it covers, and Trino's user may write in this one.
      - lake:/var/tmp
      - ./docker/trino/catalog:/etc/trino/catalog:ro
      - ./docker/trino/coordinator.properties:/etc/trino/config.properties:ro

  trino-worker:
    <<: *trino
    volumes:
      - lake:/var/tmp
      - ./docker/trino/catalog:/etc/trino/catalog:ro
      - ./docker/trino/worker.properties:/etc/trino/config.properties:ro

networks:
  state: {internal: true}
  warehouse: {}
  lake: {}

volumes:
  state: {}
  warehouse: {}
  lake: {}
