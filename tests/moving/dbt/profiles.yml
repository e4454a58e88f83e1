shop:
  target: prod
  outputs:
    prod:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: tool
      password: tool
      dbname: "{{ env_var('PGDATABASE', 'moved') }}"
      schema: shop
