MODEL (name shop.revenue, kind FULL, grain day);
SELECT day, SUM(total) AS revenue FROM shop.orders GROUP BY day;
