/* It reads no column but `id`, so an edit to `region` must leave it alone. */
MODEL (name shop.headcount, kind FULL);
SELECT COUNT(id) AS customers FROM shop.regions;
