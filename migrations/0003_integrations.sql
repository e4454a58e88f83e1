-- The feed. A sequence number is taken under the project's lock, so events commit in its order.
CREATE TABLE events (
    project_id uuid NOT NULL REFERENCES projects,
    sequence bigint NOT NULL,
    type text NOT NULL,
    subject text NOT NULL,
    environment text NOT NULL,
    protected boolean NOT NULL,
    audience text[] NOT NULL, -- owners, in lower case
    event jsonb NOT NULL,
    PRIMARY KEY (project_id, sequence)
);
CREATE INDEX ON events (project_id, subject, sequence);

CREATE TABLE subscriptions (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project_id uuid NOT NULL REFERENCES projects,
    name text NOT NULL,
    channel text NOT NULL,
    address text NOT NULL,
    -- An empty filter lets everything through, but for unprotected environments.
    events text[] NOT NULL,
    owners text[] NOT NULL,
    environments text[] NOT NULL,
    secrets jsonb NOT NULL,
    disabled text,
    -- When a courier may take it: at once, when its receiver allows, or once a lease has lapsed.
    free_at timestamptz NOT NULL DEFAULT now(),
    created_at timestamptz NOT NULL,
    UNIQUE (project_id, name)
);

CREATE FUNCTION wants(s subscriptions, e events) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN s.project_id = e.project_id
    AND (s.events = '{}' OR e.type = ANY (s.events))
    AND (s.owners = '{}' OR s.owners && e.audience)
    AND CASE s.environments WHEN '{}' THEN e.protected ELSE e.environment = ANY (s.environments) END;

-- The outbox, and the log of what left it. A row is written in its event's transaction.
CREATE TABLE deliveries (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subscription_id uuid NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
    sequence bigint NOT NULL,
    status text NOT NULL DEFAULT 'pending',
    sent integer NOT NULL DEFAULT 0, -- of the messages that its event makes
    attempts jsonb NOT NULL DEFAULT '[]',
    available_at timestamptz NOT NULL DEFAULT now(),
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON deliveries (subscription_id, sequence);
CREATE INDEX ON deliveries (subscription_id, position);
CREATE INDEX ON deliveries (subscription_id, position) WHERE status = 'pending';

CREATE TABLE github_links (
    project_id uuid PRIMARY KEY REFERENCES projects,
    link jsonb NOT NULL
);

CREATE TABLE github_users (
    id bigint PRIMARY KEY, -- GitHub's
    position bigint GENERATED ALWAYS AS IDENTITY,
    mapping jsonb NOT NULL
);

CREATE TABLE pull_requests (
    project_id uuid NOT NULL REFERENCES github_links ON DELETE CASCADE,
    number integer NOT NULL,
    key text NOT NULL, -- of its plans
    memory jsonb NOT NULL DEFAULT '{}',
    due_at timestamptz, -- when the bot looks next; null once it is closed
    leased_until timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, number)
);
CREATE INDEX ON pull_requests (project_id, key);
CREATE INDEX ON pull_requests (due_at) WHERE due_at IS NOT NULL;

CREATE FUNCTION wake_bot() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pull_requests SET due_at = now()
    WHERE project_id = NEW.project_id AND key IN (NEW.key, regexp_replace(NEW.key, '/preview$', ''));
    RETURN NULL;
END $$;

CREATE TRIGGER wake_bot AFTER UPDATE OF status, digest ON plans
    FOR EACH ROW WHEN (NEW.key LIKE 'github:%') EXECUTE FUNCTION wake_bot();

CREATE TRIGGER announce AFTER INSERT ON events FOR EACH STATEMENT EXECUTE FUNCTION announce('events');
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON deliveries
    FOR EACH ROW EXECUTE FUNCTION announce('deliveries');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OF due_at ON pull_requests
    FOR EACH ROW EXECUTE FUNCTION announce('pulls');
