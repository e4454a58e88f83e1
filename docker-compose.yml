# The service, its state database and a warehouse. No secret has a default:
#   docker/secrets >.env && docker compose up --detach --wait
name: assent

x-postgres: &postgres
  image: postgres:17
  restart: unless-stopped
  healthcheck:
    # Over TCP, which is closed until the first start's set-up is done.
    test: [CMD, pg_isready, --host, 127.0.0.1]
    interval: 2s
    retries: 30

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
    networks: [state, warehouse]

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

networks:
  state: {internal: true}
  warehouse: {}

volumes:
  state: {}
  warehouse: {}
