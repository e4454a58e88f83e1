# yaml-language-server: $schema=../../openapi/governance.schema.json

# Models in no product here form one for each `owner` in their headers.
products:
  revenue:
    models: [finance.*]
    owners: [finance]
    version: 1.0.0
    contract: contracts/revenue.yaml
    freshness: 26h
    require: [intent]

metrics:
  revenue:
    model: finance.monthly_revenue
    expression: SUM(revenue)
    by: [month]
    tolerance: 0.01

tags:
  pii:
    columns: [raw.customers.email]
    restricted: true
    never_in: [sales.*, finance.*]

policies:
  europe_only:
    models: [support.customer_regions]
    role: eu_analyst
    rows: region = 'Europe'

consumers:
  support_agent:
    type: agent
    owners: [support]
    reads: [support.articles]
    evals:
      - name: top_articles
        retrieval: SELECT id FROM support.articles ORDER BY score DESC, id LIMIT 5
        min_overlap: 0.8
      - name: refund_answer
        endpoint: support-agent
        prompt: How long do refunds take?
        contains: 14 days
        repeats: 2
