MODEL (name shop.last_orders, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key customer));

SELECT customer, MAX(id) AS id FROM shop.orders WHERE day BETWEEN @start_date AND @end_date GROUP BY customer
