-- One row for each registered customer.
MODEL (
  name staging.customers,
  kind VIEW,
  owner platform,
  grain id,
  audits (unique_values(columns := (id, email)))
);

SELECT c.id, LOWER(c.email) AS email, r.region
FROM raw.customers AS c
JOIN staging.regions AS r ON r.country = c.country
