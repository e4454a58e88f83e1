-- One row for each sale.
MODEL (
  name starter.sales,
  kind SEED (path '../seeds/sales.csv'),
  columns (id int, sold_on date, item text, amount numeric(8, 2), refunded boolean),
  grain id,
  audits (not_null(columns := (id, item)), unique_values(columns := (id)))
);
