-- What support sees beside a ticket.
MODEL (
  name support.customer_history,
  kind VIEW,
  owner support,
  grain customer_id
);

SELECT c.id AS customer_id, c.email, COUNT(o.id) AS orders, MAX(o.ordered_on) AS last_order_on
FROM staging.customers AS c
LEFT JOIN sales.orders AS o ON o.customer_id = c.id
GROUP BY c.id, c.email
