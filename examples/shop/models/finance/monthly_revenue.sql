-- Revenue as reported: paid orders, by month.
MODEL (
  name finance.monthly_revenue,
  kind FULL,
  grain month,
  audits (not_null(columns := (month, revenue)), positive(column := revenue))
);

SELECT
  DATE_TRUNC('month', ordered_on)::date AS month,
  COUNT(*) AS orders,
  SUM(total) AS revenue
FROM sales.orders
WHERE status = 'paid'
GROUP BY 1
