-- Revenue by item. Add `WHERE NOT refunded`, and plan again to see what that moves.
MODEL (
  name starter.revenue,
  kind FULL,
  grain item,
  audits (not_negative(column := revenue))
);

SELECT item, SUM(amount) AS revenue
FROM starter.sales
GROUP BY item
