-- `position` orders each list and is its cursor.

-- Their logins are the operator's settings, and never stored.
CREATE TABLE warehouses (
    name text PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    key text NOT NULL UNIQUE, -- the name, as it stands in those of variables
    engine text NOT NULL,
    url text, -- these three are Trino's
    catalog text,
    "user" text,
    concurrency integer,
    created_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO warehouses (name, key, engine) VALUES ('default', 'default', 'postgres');

CREATE TABLE projects (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    name text NOT NULL UNIQUE,
    warehouse text NOT NULL REFERENCES warehouses,
    scheduler boolean NOT NULL,
    scheduler_select text[] NOT NULL DEFAULT '{}',
    allow_self_approval boolean NOT NULL,
    swept_at timestamptz NOT NULL DEFAULT now(),
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE environments (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    name text NOT NULL,
    protected boolean NOT NULL,
    pinned boolean NOT NULL,
    deleted boolean NOT NULL DEFAULT false,
    release integer,
    execution_time timestamptz,
    next_run_at timestamptz,
    "freeze" jsonb,
    drift jsonb NOT NULL DEFAULT '[]', -- as it was last seen
    touched_at timestamptz NOT NULL DEFAULT now(), -- its expiry counts from here
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (project_id, name)
);

-- A text is stored once in a project, however many bundles hold it.
CREATE TABLE files (
    project_id uuid NOT NULL REFERENCES projects,
    digest text NOT NULL,
    content text NOT NULL,
    PRIMARY KEY (project_id, digest)
);

CREATE TABLE bundles (
    project_id uuid NOT NULL REFERENCES projects,
    digest text NOT NULL,
    files jsonb NOT NULL, -- path to digest
    PRIMARY KEY (project_id, digest)
);

CREATE TABLE plans (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    environment_id uuid NOT NULL REFERENCES environments,
    status text NOT NULL,
    digest text,
    error text,
    progress jsonb,
    base_release integer,
    rollback_of integer,
    bundle text NOT NULL,
    options jsonb NOT NULL,
    intent jsonb NOT NULL,
    key text,
    rebase_of uuid REFERENCES plans,
    -- Shared by the plans of one key, or of one chain of rebases. Reviews carry over along it.
    line text NOT NULL,
    source jsonb NOT NULL,
    execution_time timestamptz NOT NULL,
    submitter jsonb NOT NULL,
    promoter jsonb,
    auto_promote boolean NOT NULL,
    break_glass jsonb,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- The sources and functions that the bundle was compiled against.
    catalog jsonb NOT NULL,
    -- Where its snapshots differ from its base release's: model to snapshot id, or null if removed.
    candidate jsonb,
    choices jsonb,
    -- `json` keeps the very text, and so the very numbers, that the digest was taken over.
    packet json,
    FOREIGN KEY (project_id, bundle) REFERENCES bundles
);
CREATE INDEX ON plans (project_id, position);
CREATE INDEX ON plans (status, project_id, position);
CREATE INDEX ON plans (environment_id, position);
CREATE INDEX ON plans (project_id, bundle);
CREATE INDEX ON plans (project_id, key) WHERE key IS NOT NULL;
CREATE INDEX ON plans (project_id, rollback_of) WHERE rollback_of IS NOT NULL;
CREATE INDEX ON plans (position);
CREATE INDEX ON plans (project_id, line);
CREATE INDEX ON plans (project_id) WHERE break_glass IS NOT NULL;
CREATE INDEX ON plans (project_id) WHERE auto_promote AND status = 'approved';
CREATE UNIQUE INDEX one_promotion_at_a_time ON plans (environment_id) WHERE status = 'promoting';

CREATE TABLE snapshots (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    environment_id uuid NOT NULL REFERENCES environments,
    plan_id uuid NOT NULL REFERENCES plans,
    model text NOT NULL,
    kind text NOT NULL,
    fingerprint text,
    relation text NOT NULL,
    columns jsonb NOT NULL,
    vestigial text[] NOT NULL,
    inputs uuid[] NOT NULL,
    basis bigint NOT NULL,
    origin jsonb,
    preview_start timestamptz,
    -- The janitor marks a snapshot first, so that no plan takes it up, and drops it afterwards.
    expired boolean NOT NULL DEFAULT false,
    dropped boolean NOT NULL DEFAULT false
);
CREATE INDEX ON snapshots (project_id, position);
CREATE INDEX ON snapshots (plan_id);
CREATE INDEX ON snapshots (environment_id) WHERE NOT dropped;

-- The tables that hold a patch's rows before its release, and the displaced ones after it.
CREATE TABLE patch_tables (
    relation text PRIMARY KEY,
    project_id uuid NOT NULL REFERENCES projects,
    plan_id uuid NOT NULL REFERENCES plans,
    expired boolean NOT NULL DEFAULT false
);

-- How far each source is complete, by its loader's word.
CREATE TABLE loaded (
    project_id uuid NOT NULL REFERENCES projects,
    source text NOT NULL,
    through timestamptz NOT NULL,
    PRIMARY KEY (project_id, source)
);

CREATE TABLE reviews (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    plan_id uuid NOT NULL REFERENCES plans,
    review jsonb NOT NULL
);
CREATE INDEX ON reviews (plan_id);

CREATE TABLE releases (
    project_id uuid NOT NULL REFERENCES projects,
    number integer NOT NULL,
    environment_id uuid NOT NULL REFERENCES environments,
    plan_id uuid NOT NULL UNIQUE REFERENCES plans,
    record jsonb NOT NULL, -- what the envelope says, for queries
    envelope text NOT NULL, -- DSSE, as it is exported
    released_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, number)
);
CREATE INDEX ON releases (environment_id, number);
CREATE INDEX ON releases (project_id, released_at);

-- The releases that changed a product: one of its models, or its version.
CREATE TABLE product_releases (
    environment_id uuid NOT NULL REFERENCES environments,
    product text NOT NULL,
    number integer NOT NULL,
    version text,
    released_at timestamptz NOT NULL,
    summary text,
    PRIMARY KEY (environment_id, product, number)
);

ALTER TABLE environments ADD FOREIGN KEY (project_id, release) REFERENCES releases;
ALTER TABLE plans
    ADD FOREIGN KEY (project_id, base_release) REFERENCES releases,
    ADD FOREIGN KEY (project_id, rollback_of) REFERENCES releases;

-- Which snapshot an environment served for a model, from one release up to another. A release
-- writes only the models that it changes, and every earlier lineup can still be read.
CREATE TABLE served (
    environment_id uuid NOT NULL REFERENCES environments,
    model text NOT NULL,
    snapshot_id uuid NOT NULL REFERENCES snapshots,
    since integer NOT NULL,
    until integer,
    PRIMARY KEY (environment_id, model, since)
);
CREATE UNIQUE INDEX ON served (environment_id, model) WHERE until IS NULL;
CREATE INDEX ON served (environment_id, coalesce(until, 2147483647));

CREATE TABLE runs (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    environment_id uuid NOT NULL REFERENCES environments,
    status text NOT NULL,
    error text,
    selectors text[] NOT NULL,
    models jsonb NOT NULL DEFAULT '[]',
    audits jsonb NOT NULL DEFAULT '[]',
    execution_time timestamptz NOT NULL,
    starter jsonb,
    cancelled_by jsonb,
    created_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz
);
CREATE INDEX ON runs (project_id, position);
CREATE INDEX ON runs (environment_id, position);

-- The models that the last run to try them could not bring up to date. NULL is all of them.
CREATE TABLE failures (
    environment_id uuid NOT NULL REFERENCES environments,
    model text,
    run_id uuid NOT NULL REFERENCES runs,
    UNIQUE NULLS NOT DISTINCT (environment_id, model)
);

CREATE TABLE holds (
    environment_id uuid NOT NULL REFERENCES environments,
    product text NOT NULL,
    hold jsonb NOT NULL,
    PRIMARY KEY (environment_id, product)
);

-- The fingerprints that releases have replaced. A NULL one is a model that was not there before.
CREATE TABLE replaced (
    environment_id uuid NOT NULL REFERENCES environments,
    model text NOT NULL,
    piece jsonb NOT NULL,
    fingerprint text,
    release integer NOT NULL,
    replaced_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON replaced (environment_id, model);

-- The agents that evals may ask.
CREATE TABLE endpoints (
    project_id uuid NOT NULL REFERENCES projects,
    name text NOT NULL,
    position bigint GENERATED ALWAYS AS IDENTITY,
    endpoint jsonb NOT NULL,
    PRIMARY KEY (project_id, name)
);

-- Diffs and audits on demand.
CREATE TABLE inquiries (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    kind text NOT NULL,
    status text NOT NULL,
    error text,
    request jsonb NOT NULL,
    answer jsonb NOT NULL DEFAULT '{}',
    starter jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz
);
CREATE INDEX ON inquiries (project_id, kind, position);

CREATE TABLE ejections (
    id uuid PRIMARY KEY,
    ejection jsonb NOT NULL
);

-- A job is deleted in the transaction that records its result.
CREATE TABLE jobs (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    task jsonb NOT NULL,
    -- Jobs that name the same environment hold its lock: they run one at a time, in order.
    environment_id uuid REFERENCES environments,
    attempt integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    -- When a worker may take it: at once, after a backoff, or once a lease has lapsed.
    available_at timestamptz NOT NULL DEFAULT now(),
    leased boolean NOT NULL DEFAULT false, -- whether that is the end of a lease
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON jobs (environment_id, position);
CREATE UNIQUE INDEX one_job_holds_the_lock ON jobs (environment_id) WHERE attempt > 0;

CREATE TABLE idempotency_keys (
    key text PRIMARY KEY, -- a digest of the caller and the key that they sent
    request text NOT NULL,
    response json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON idempotency_keys (created_at);

-- Every act that changed state, and every one that was refused. A refusal may name no real project.
CREATE TABLE log (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor jsonb,
    project text,
    action text NOT NULL,
    subject text,
    detail jsonb NOT NULL,
    refusal text
);
CREATE INDEX ON log (project, position);

CREATE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'rows can only be added to %', TG_TABLE_NAME;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON log EXECUTE FUNCTION append_only();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON reviews EXECUTE FUNCTION append_only();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON releases EXECUTE FUNCTION append_only();

-- Wakes workers and `?wait=` requests on every replica, when the change commits. The topic is
-- its argument, or else the row's id.
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_NARGS = 0 THEN
        PERFORM pg_notify('assent', NEW.id::text);
    ELSE
        PERFORM pg_notify('assent', TG_ARGV[0]);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER announce AFTER UPDATE OF status ON plans FOR EACH ROW EXECUTE FUNCTION announce();
CREATE TRIGGER announce AFTER UPDATE OF status ON runs FOR EACH ROW EXECUTE FUNCTION announce();
CREATE TRIGGER announce AFTER UPDATE OF status ON inquiries FOR EACH ROW EXECUTE FUNCTION announce();
CREATE TRIGGER announce AFTER UPDATE ON ejections FOR EACH ROW EXECUTE FUNCTION announce();
CREATE TRIGGER announce AFTER INSERT OR DELETE OR UPDATE OF failures ON jobs
    FOR EACH ROW EXECUTE FUNCTION announce('jobs');
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON projects FOR EACH ROW EXECUTE FUNCTION announce('clock');
CREATE TRIGGER announce AFTER UPDATE OF next_run_at, protected ON environments
    FOR EACH ROW WHEN (NEW.next_run_at IS NOT NULL) EXECUTE FUNCTION announce('clock');
CREATE TRIGGER announce_waiting AFTER UPDATE OF status, auto_promote ON plans
    FOR EACH ROW WHEN (NEW.auto_promote AND NEW.status = 'approved') EXECUTE FUNCTION announce('clock');
