MODEL (name shop.days, kind INCREMENTAL_BY_PARTITION, partitioned_by day);
SELECT day, COUNT(*) AS orders FROM shop.paid WHERE day BETWEEN @start_date AND @end_date GROUP BY 1;
