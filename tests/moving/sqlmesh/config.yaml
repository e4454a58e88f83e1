project: shop
gateways:
  warehouse:
    connection:
      type: postgres
      host: 127.0.0.1
      port: {{ env_var('PGPORT', '5432') }}
      user: tool
      password: tool
      database: {{ env_var('PGDATABASE', 'moved') }}
model_defaults:
  dialect: postgres
  start: 2024-01-01
