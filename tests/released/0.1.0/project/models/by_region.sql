MODEL (name shop.by_region, kind MANAGED, grain region);
SELECT region, COUNT(*) AS customers FROM shop.regions GROUP BY region;
