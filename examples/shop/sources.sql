-- What a loader would put in the warehouse: 400 customers and their 6,000 orders.
-- One order in twelve is a guest checkout, which has no customer.
CREATE SCHEMA raw;

CREATE TABLE raw.customers AS
SELECT n AS id,
       'Customer' || n || '@Example.com' AS email,
       (ARRAY['DE', 'FR', 'US', 'US', 'JP'])[1 + n % 5] AS country
FROM generate_series(1, 400) AS n;

CREATE TABLE raw.orders AS
SELECT n AS id,
       CASE WHEN n % 12 <> 0 THEN 1 + n * 7 % 400 END AS customer_id,
       (DATE '2024-01-01' + n % 91 * INTERVAL '1 day')::date AS ordered_on,
       CASE WHEN n % 25 = 0 THEN 'refunded' ELSE 'paid' END AS status,
       500 + n * 7919 % 19500 AS total_cents
FROM generate_series(1, 6000) AS n;

-- A role that a row policy applies to, and the login of the support agent.
CREATE ROLE eu_analyst;
CREATE ROLE support_agent LOGIN PASSWORD 'only for the demo';
