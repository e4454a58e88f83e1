MODEL (name shop.paid, kind EMBEDDED);
SELECT id, customer_id, day, total FROM raw.orders WHERE total > 0;
