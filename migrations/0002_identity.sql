-- In both `bindings` and `tokens`, a null project is the whole service.

CREATE TABLE bindings (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project text REFERENCES projects (name),
    issuer text NOT NULL,
    holder jsonb NOT NULL,
    key text NOT NULL, -- what a token's claims find it by
    role text NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON bindings (issuer, key, coalesce(project, '*'), role, holder);

-- The tokens that admins issued. Nothing here is secret.
CREATE TABLE tokens (
    id uuid PRIMARY KEY,
    position bigint GENERATED ALWAYS AS IDENTITY,
    project text REFERENCES projects (name),
    person jsonb NOT NULL,
    roles jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    revoked_at timestamptz
);

-- A subject's tokens count only if they were issued after this.
CREATE TABLE revocations (
    sub text PRIMARY KEY,
    revoked_at timestamptz NOT NULL
);

-- The workflow tokens that have been exchanged.
CREATE TABLE spent_tokens (
    issuer text,
    jti text,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (issuer, jti)
);
CREATE INDEX ON spent_tokens (expires_at);

-- The public halves of the keys that have signed releases. The last one signs now.
CREATE TABLE signing_keys (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_key text NOT NULL UNIQUE,
    endorsement json, -- null for the first
    since timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON signing_keys EXECUTE FUNCTION append_only();

-- Browsers that are signed in, and the one-time links that sign one in. Only a secret's digest is kept.
CREATE TABLE sessions (
    digest text PRIMARY KEY,
    is_link boolean NOT NULL,
    credential jsonb NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON sessions (expires_at);
