MODEL (name shop.arrivals, kind INCREMENTAL_UNMANAGED);

SELECT id FROM shop.orders WHERE day BETWEEN @start_date AND @end_date
