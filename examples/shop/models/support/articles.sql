-- What the support agent answers from. It quotes the best-scored article on a topic.
MODEL (
  name support.articles,
  kind FULL,
  owner support,
  grain id,
  audits (not_null(columns := (body, score)), unique_values(columns := (id)))
);

SELECT id, topic, body, ROUND(helpful::numeric / views, 2) AS score
FROM staging.articles
WHERE status = 'published'
