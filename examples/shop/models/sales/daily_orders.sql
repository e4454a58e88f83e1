-- How many orders came in each day. A run adds the days that are missing.
MODEL (
  name sales.daily_orders,
  kind INCREMENTAL_BY_TIME_RANGE (time_column ordered_on, lookback 1),
  owner sales,
  grain ordered_on,
  audits (positive(column := orders))
);

SELECT ordered_on, COUNT(*) AS orders
FROM raw.orders
WHERE ordered_on BETWEEN @start_date AND @end_date
GROUP BY ordered_on
