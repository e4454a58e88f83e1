/* One row for each order. */
MODEL (
  name shop.orders,
  kind INCREMENTAL_BY_TIME_RANGE (time_column day),
  grain id,
  audits (not_null(columns := (id)), at_most(column := total))
);
SELECT id, customer_id, day, total FROM shop.paid WHERE day BETWEEN @start_date AND @end_date;
CREATE INDEX ON @this_model (customer_id);
