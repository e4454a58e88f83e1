-- Where each customer has been, and when. The source keeps only the present.
MODEL (
  name support.customer_regions,
  kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns [region]),
  owner support
);

SELECT id, region FROM staging.customers
