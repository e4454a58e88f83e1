MODEL (name shop.ledger, kind INCREMENTAL_UNMANAGED);
SELECT id FROM shop.paid WHERE day BETWEEN @start_date AND @end_date;
