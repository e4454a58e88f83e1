MODEL (name shop.tiers, kind SEED (path '../seeds/tiers.csv'), grain tier);
