-- The help centre's articles, with how readers rated them.
MODEL (
  name staging.articles,
  kind SEED (path '$root/seeds/articles.csv'),
  owner platform,
  grain id
);
