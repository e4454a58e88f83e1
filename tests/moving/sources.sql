CREATE SCHEMA raw;
CREATE TABLE raw.orders AS
SELECT n AS id, n % 3 + 1 AS customer, DATE '2024-01-01' + (n - 1) / 10 AS day, n * 1.5 AS total
FROM generate_series(1, 30) n;
CREATE TABLE raw.customers AS
SELECT n AS id, 'new' AS tier, TIMESTAMP '2024-01-01' AS updated_at FROM generate_series(1, 3) n;
GRANT USAGE ON SCHEMA raw TO tool;
GRANT SELECT ON ALL TABLES IN SCHEMA raw TO tool;
