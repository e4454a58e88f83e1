MODEL (name shop.regions, kind FULL, grain id);
SELECT c.id, z.region AS region FROM raw.customers AS c JOIN shop.zones AS z ON z.country = c.country;
