MODEL (name shop.orders, kind INCREMENTAL_BY_TIME_RANGE (time_column day), grain id);

SELECT id::int AS id, customer::int AS customer, day::date AS day, total::numeric(10, 2) AS total, 'web' AS channel
FROM raw.orders
WHERE day BETWEEN @start_date AND @end_date
