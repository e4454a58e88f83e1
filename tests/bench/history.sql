-- Gives the state database a long history, by copying a release of one model and a run,
-- with what each left. The copies' records are not signed anew, so this history does not verify.
CREATE TEMPORARY TABLE latest AS SELECT * FROM releases ORDER BY number DESC LIMIT 1 OFFSET 1;
CREATE TEMPORARY TABLE copies AS
SELECT n AS number, gen_random_uuid() AS id FROM generate_series((SELECT max(number) + 1 FROM releases), 10000) n;

INSERT INTO plans (id, project_id, environment_id, status, digest, base_release, bundle, options, intent, line,
                   source, execution_time, submitter, auto_promote, catalog, candidate, choices, packet)
SELECT c.id, p.project_id, p.environment_id, status, digest, base_release, bundle, options, intent, c.id,
       source, execution_time, submitter, false, catalog, candidate, choices, packet
FROM copies c, latest JOIN plans p ON p.id = plan_id;

INSERT INTO reviews (plan_id, review) SELECT c.id, review FROM copies c, latest JOIN reviews USING (plan_id);

INSERT INTO releases
SELECT project_id, c.number, environment_id, c.id,
       record || jsonb_build_object('number', c.number, 'plan_id', c.id), envelope, released_at
FROM copies c, latest;

INSERT INTO product_releases
SELECT r.environment_id, product, c.number, version, r.released_at, summary
FROM copies c, latest JOIN product_releases r USING (number);

INSERT INTO snapshots (id, project_id, environment_id, plan_id, model, kind, fingerprint, relation, columns,
                       vestigial, inputs, basis, expired, dropped)
SELECT c.id, s.project_id, s.environment_id, c.id, model, kind, fingerprint, relation || c.number, columns,
       vestigial, inputs, basis, true, true
FROM copies c, latest JOIN snapshots s USING (plan_id) WHERE model = 'stg.m0';

-- As if they had come before the release that is served.
INSERT INTO served
SELECT s.environment_id, model, c.id, -c.number, 1 - c.number
FROM copies c, latest JOIN served s ON s.since = latest.number WHERE model = 'stg.m0';

INSERT INTO replaced
SELECT r.environment_id, model, piece, fingerprint, c.number
FROM copies c, latest JOIN replaced r ON r.release = latest.number;

INSERT INTO runs (id, project_id, environment_id, status, selectors, models, execution_time, starter, finished_at)
SELECT gen_random_uuid(), project_id, environment_id, status, selectors, models, execution_time, starter, finished_at
FROM (TABLE runs LIMIT 1) run, generate_series(3, 100000);

INSERT INTO events
SELECT project_id, sequence + n, type, gen_random_uuid(), environment, protected, audience, event
FROM (SELECT * FROM events ORDER BY sequence DESC LIMIT 1) last, generate_series(1, 130000) n;

INSERT INTO log (actor, project, action, subject, detail)
SELECT actor, project, action, subject, detail FROM (SELECT * FROM log ORDER BY position DESC LIMIT 1) last,
       generate_series(1, 140000);

VACUUM ANALYZE;
