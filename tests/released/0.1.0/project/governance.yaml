products:
  revenue:
    models: [shop.revenue]
    owners: [finance]
    version: 1.0.0
    contract: contracts/revenue.yaml
    require: [intent]

metrics:
  revenue: {model: shop.revenue, expression: SUM(revenue), tolerance: 0.01}

tags:
  pii: {columns: [raw.customers.email], restricted: true, never_in: [shop.revenue]}

policies:
  europe: {models: [shop.customers], role: released_analyst, rows: "country <> 'US'"}

consumers:
  helper:
    type: agent
    owners: [finance]
    reads: [shop.revenue.revenue]
    evals:
      - {name: first_day, sql: "SELECT COUNT(*) FROM shop.revenue WHERE day = '2024-01-01'", expect: 1}

sources:
  raw.orders: {ready: loader}
