MODEL (name shop.customers, kind SCD_TYPE_2_BY_TIME (unique_key id));

SELECT id::int AS id, tier::text AS tier, updated_at::timestamp AS updated_at FROM raw.customers
