-- One row for each order.
MODEL (
  name sales.orders,
  kind FULL,
  owner sales,
  grain id,
  audits (
    not_null(columns := (id, ordered_on, total)),
    unique_values(columns := (id)),
    positive(column := total)
  )
);

SELECT
  o.id,
  o.customer_id,
  c.region,
  o.ordered_on,
  o.status,
  (o.total_cents / 100.00)::numeric(10, 2) AS total -- In dollars, tax included.
FROM raw.orders AS o
LEFT JOIN staging.customers AS c ON c.id = o.customer_id
