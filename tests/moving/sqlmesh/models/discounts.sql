MODEL (name shop.discounts, kind VIEW, grain id);

SELECT c.id, t.discount FROM shop.customers AS c JOIN shop.tiers AS t ON t.tier = c.tier WHERE c.valid_to IS NULL
