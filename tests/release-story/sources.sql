-- Roles belong to the server, so the dump of the warehouse starts with this statement too.
DO $$ BEGIN CREATE ROLE released_analyst; EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$;

CREATE SCHEMA raw;

CREATE TABLE raw.customers (id integer, email text, country text, updated_at timestamp);
INSERT INTO raw.customers VALUES
    (1, 'ana@example.com', 'DE', '2024-01-01'),
    (2, 'bo@example.com', 'US', '2024-01-01');

-- Two a day, for six days.
CREATE TABLE raw.orders AS
SELECT n AS id, 1 + n % 2 AS customer_id, DATE '2024-01-01' + (n - 1) / 2 AS day, n * 10 AS total
FROM generate_series(1, 12) AS n;
