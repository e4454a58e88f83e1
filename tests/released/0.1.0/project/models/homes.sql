MODEL (name shop.homes, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns [country]));
SELECT id, country FROM raw.customers;
