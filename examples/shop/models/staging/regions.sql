-- The sales region of each country.
MODEL (
  name staging.regions,
  kind SEED (path '$root/seeds/regions.csv'),
  owner platform,
  grain country
);
