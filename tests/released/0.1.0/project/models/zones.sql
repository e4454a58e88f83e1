MODEL (name shop.zones, kind SEED (path '../seeds/zones.csv'), grain country);
