MODEL (name shop.moves, kind SCD_TYPE_2_BY_TIME (unique_key id));
SELECT id, country, updated_at FROM raw.customers;
