MODEL (name shop.latest, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key customer_id));
SELECT customer_id, MAX(day) AS day FROM shop.paid WHERE day BETWEEN @start_date AND @end_date GROUP BY 1;
