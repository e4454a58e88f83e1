-- Made by scripts/freeze. Every key and secret in it is a throw-away.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_NARGS = 0 THEN
        PERFORM pg_notify('assent', NEW.id::text);
    ELSE
        PERFORM pg_notify('assent', TG_ARGV[0]);
    END IF;
    RETURN NULL;
END $$;
ALTER FUNCTION public.announce() OWNER TO assent_state;
CREATE FUNCTION public.append_only() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE 'rows can only be added to %', TG_TABLE_NAME;
END $$;
ALTER FUNCTION public.append_only() OWNER TO assent_state;
CREATE FUNCTION public.wake_bot() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
BEGIN
    UPDATE pull_requests SET due_at = now()
    WHERE project_id = NEW.project_id AND key IN (NEW.key, regexp_replace(NEW.key, '/preview$', ''));
    RETURN NULL;
END $_$;
ALTER FUNCTION public.wake_bot() OWNER TO assent_state;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.events (
    project_id uuid NOT NULL,
    sequence bigint NOT NULL,
    type text NOT NULL,
    subject text NOT NULL,
    environment text NOT NULL,
    protected boolean NOT NULL,
    audience text[] NOT NULL,
    event jsonb NOT NULL
);
ALTER TABLE public.events OWNER TO assent_state;
CREATE TABLE public.subscriptions (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    name text NOT NULL,
    channel text NOT NULL,
    address text NOT NULL,
    events text[] NOT NULL,
    owners text[] NOT NULL,
    environments text[] NOT NULL,
    secrets jsonb NOT NULL,
    disabled text,
    free_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone NOT NULL
);
ALTER TABLE public.subscriptions OWNER TO assent_state;
CREATE FUNCTION public.wants(s public.subscriptions, e public.events) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (((s).project_id = (e).project_id) AND (((s).events = '{}'::text[]) OR ((e).type = ANY ((s).events))) AND (((s).owners = '{}'::text[]) OR ((s).owners && (e).audience)) AND CASE (s).environments WHEN '{}'::text[] THEN (e).protected ELSE ((e).environment = ANY ((s).environments)) END);
ALTER FUNCTION public.wants(s public.subscriptions, e public.events) OWNER TO assent_state;
CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
ALTER TABLE public._sqlx_migrations OWNER TO assent_state;
CREATE TABLE public.bindings (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project text,
    issuer text NOT NULL,
    holder jsonb NOT NULL,
    key text NOT NULL,
    role text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
ALTER TABLE public.bindings OWNER TO assent_state;
ALTER TABLE public.bindings ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.bindings_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.bundles (
    project_id uuid NOT NULL,
    digest text NOT NULL,
    files jsonb NOT NULL
);
ALTER TABLE public.bundles OWNER TO assent_state;
CREATE TABLE public.deliveries (
    "position" bigint NOT NULL,
    subscription_id uuid NOT NULL,
    sequence bigint NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    sent integer DEFAULT 0 NOT NULL,
    attempts jsonb DEFAULT '[]'::jsonb NOT NULL,
    available_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.deliveries OWNER TO assent_state;
ALTER TABLE public.deliveries ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.ejections (
    id uuid NOT NULL,
    ejection jsonb NOT NULL
);
ALTER TABLE public.ejections OWNER TO assent_state;
CREATE TABLE public.endpoints (
    project_id uuid NOT NULL,
    name text NOT NULL,
    "position" bigint NOT NULL,
    endpoint jsonb NOT NULL
);
ALTER TABLE public.endpoints OWNER TO assent_state;
ALTER TABLE public.endpoints ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.endpoints_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.environments (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    name text NOT NULL,
    protected boolean NOT NULL,
    pinned boolean NOT NULL,
    deleted boolean DEFAULT false NOT NULL,
    release integer,
    execution_time timestamp with time zone,
    next_run_at timestamp with time zone,
    "freeze" jsonb,
    drift jsonb DEFAULT '[]'::jsonb NOT NULL,
    touched_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.environments OWNER TO assent_state;
ALTER TABLE public.environments ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.environments_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.failures (
    environment_id uuid NOT NULL,
    model text,
    run_id uuid NOT NULL
);
ALTER TABLE public.failures OWNER TO assent_state;
CREATE TABLE public.files (
    project_id uuid NOT NULL,
    digest text NOT NULL,
    content text NOT NULL
);
ALTER TABLE public.files OWNER TO assent_state;
CREATE TABLE public.github_links (
    project_id uuid NOT NULL,
    link jsonb NOT NULL
);
ALTER TABLE public.github_links OWNER TO assent_state;
CREATE TABLE public.github_users (
    id bigint NOT NULL,
    "position" bigint NOT NULL,
    mapping jsonb NOT NULL
);
ALTER TABLE public.github_users OWNER TO assent_state;
ALTER TABLE public.github_users ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.github_users_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.holds (
    environment_id uuid NOT NULL,
    product text NOT NULL,
    hold jsonb NOT NULL
);
ALTER TABLE public.holds OWNER TO assent_state;
CREATE TABLE public.idempotency_keys (
    key text NOT NULL,
    request text NOT NULL,
    response json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.idempotency_keys OWNER TO assent_state;
CREATE TABLE public.inquiries (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    error text,
    request jsonb NOT NULL,
    answer jsonb DEFAULT '{}'::jsonb NOT NULL,
    starter jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone
);
ALTER TABLE public.inquiries OWNER TO assent_state;
ALTER TABLE public.inquiries ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.inquiries_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.jobs (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    task jsonb NOT NULL,
    environment_id uuid,
    attempt integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    available_at timestamp with time zone DEFAULT now() NOT NULL,
    leased boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.jobs OWNER TO assent_state;
ALTER TABLE public.jobs ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.jobs_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.loaded (
    project_id uuid NOT NULL,
    source text NOT NULL,
    through timestamp with time zone NOT NULL
);
ALTER TABLE public.loaded OWNER TO assent_state;
CREATE TABLE public.log (
    "position" bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    actor jsonb,
    project text,
    action text NOT NULL,
    subject text,
    detail jsonb NOT NULL,
    refusal text
);
ALTER TABLE public.log OWNER TO assent_state;
ALTER TABLE public.log ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.log_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.patch_tables (
    relation text NOT NULL,
    project_id uuid NOT NULL,
    plan_id uuid NOT NULL,
    expired boolean DEFAULT false NOT NULL
);
ALTER TABLE public.patch_tables OWNER TO assent_state;
CREATE TABLE public.plans (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    environment_id uuid NOT NULL,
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
    rebase_of uuid,
    line text NOT NULL,
    source jsonb NOT NULL,
    execution_time timestamp with time zone NOT NULL,
    submitter jsonb NOT NULL,
    promoter jsonb,
    auto_promote boolean NOT NULL,
    break_glass jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    catalog jsonb NOT NULL,
    candidate jsonb,
    choices jsonb,
    packet json
);
ALTER TABLE public.plans OWNER TO assent_state;
ALTER TABLE public.plans ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.plans_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.product_releases (
    environment_id uuid NOT NULL,
    product text NOT NULL,
    number integer NOT NULL,
    version text,
    released_at timestamp with time zone NOT NULL,
    summary text
);
ALTER TABLE public.product_releases OWNER TO assent_state;
CREATE TABLE public.projects (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    name text NOT NULL,
    warehouse text NOT NULL,
    scheduler boolean NOT NULL,
    scheduler_select text[] DEFAULT '{}'::text[] NOT NULL,
    allow_self_approval boolean NOT NULL,
    swept_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.projects OWNER TO assent_state;
ALTER TABLE public.projects ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.projects_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.pull_requests (
    project_id uuid NOT NULL,
    number integer NOT NULL,
    key text NOT NULL,
    memory jsonb DEFAULT '{}'::jsonb NOT NULL,
    due_at timestamp with time zone,
    leased_until timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.pull_requests OWNER TO assent_state;
CREATE TABLE public.releases (
    project_id uuid NOT NULL,
    number integer NOT NULL,
    environment_id uuid NOT NULL,
    plan_id uuid NOT NULL,
    record jsonb NOT NULL,
    envelope text NOT NULL,
    released_at timestamp with time zone NOT NULL
);
ALTER TABLE public.releases OWNER TO assent_state;
CREATE TABLE public.replaced (
    environment_id uuid NOT NULL,
    model text NOT NULL,
    piece jsonb NOT NULL,
    fingerprint text,
    release integer NOT NULL,
    replaced_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.replaced OWNER TO assent_state;
CREATE TABLE public.reviews (
    "position" bigint NOT NULL,
    plan_id uuid NOT NULL,
    review jsonb NOT NULL
);
ALTER TABLE public.reviews OWNER TO assent_state;
ALTER TABLE public.reviews ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.reviews_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.revocations (
    sub text NOT NULL,
    revoked_at timestamp with time zone NOT NULL
);
ALTER TABLE public.revocations OWNER TO assent_state;
CREATE TABLE public.runs (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    environment_id uuid NOT NULL,
    status text NOT NULL,
    error text,
    selectors text[] NOT NULL,
    models jsonb DEFAULT '[]'::jsonb NOT NULL,
    audits jsonb DEFAULT '[]'::jsonb NOT NULL,
    execution_time timestamp with time zone NOT NULL,
    starter jsonb,
    cancelled_by jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone
);
ALTER TABLE public.runs OWNER TO assent_state;
ALTER TABLE public.runs ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.served (
    environment_id uuid NOT NULL,
    model text NOT NULL,
    snapshot_id uuid NOT NULL,
    since integer NOT NULL,
    until integer
);
ALTER TABLE public.served OWNER TO assent_state;
CREATE TABLE public.sessions (
    digest text NOT NULL,
    is_link boolean NOT NULL,
    credential jsonb NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE public.sessions OWNER TO assent_state;
CREATE TABLE public.signing_keys (
    "position" bigint NOT NULL,
    public_key text NOT NULL,
    endorsement json,
    since timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE public.signing_keys OWNER TO assent_state;
ALTER TABLE public.signing_keys ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.signing_keys_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.snapshots (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project_id uuid NOT NULL,
    environment_id uuid NOT NULL,
    plan_id uuid NOT NULL,
    model text NOT NULL,
    kind text NOT NULL,
    fingerprint text,
    relation text NOT NULL,
    columns jsonb NOT NULL,
    vestigial text[] NOT NULL,
    inputs uuid[] NOT NULL,
    basis bigint NOT NULL,
    origin jsonb,
    preview_start timestamp with time zone,
    expired boolean DEFAULT false NOT NULL,
    dropped boolean DEFAULT false NOT NULL
);
ALTER TABLE public.snapshots OWNER TO assent_state;
ALTER TABLE public.snapshots ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.snapshots_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.spent_tokens (
    issuer text NOT NULL,
    jti text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE public.spent_tokens OWNER TO assent_state;
ALTER TABLE public.subscriptions ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.subscriptions_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.tokens (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    project text,
    person jsonb NOT NULL,
    roles jsonb NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone
);
ALTER TABLE public.tokens OWNER TO assent_state;
ALTER TABLE public.tokens ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.warehouses (
    name text NOT NULL,
    "position" bigint NOT NULL,
    key text NOT NULL,
    engine text NOT NULL,
    url text,
    catalog text,
    "user" text,
    concurrency integer,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.warehouses OWNER TO assent_state;
ALTER TABLE public.warehouses ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.warehouses_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
COPY public._sqlx_migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1	state	2025-01-01 12:00:01.261697+00	t	\\x1aecf076b8808bd45a51c0688a14d9206ae18f8975630bf4d75dea773c85e21f5eff84d947457c50cce077a202f6d959	69592230
2	identity	2025-01-01 12:00:01.332389+00	t	\\x1a2dcee54ab9e18133920bdcb69ac2f6c7a7c526fe36879782bc4a334fd8ee48966fbad67aeb0e63a59ab8436779a50d	12695355
3	integrations	2025-01-01 12:00:01.345547+00	t	\\xa3a91fb8d3add8f58af28f99375b7c32b1b9890e163fbf13a6fc43d50a30149846dba832b00d5b111f787cf4b2df6b94	16732670
\.
COPY public.bindings (id, "position", project, issuer, holder, key, role, created_at) FROM stdin;
\.
COPY public.bundles (project_id, digest, files) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88	{"config.yaml": "sha256:a6ff07e5420477013a9b28e110a63121bd4d61b23980982912ed78a95f50b542", "governance.yaml": "sha256:373597834a52ba93d53dac4254fbb4db62a207c58869cac6c41712f39906ac53", "models/days.sql": "sha256:f1742faa67d9b3bfb814c053e4cfd2ffc1705d29d09b36542f6be6c3a9fbf6df", "models/paid.sql": "sha256:53834f472bea100b042d09ee5b56c3069f109493ca7b5b15805ddb77192b38a2", "seeds/zones.csv": "sha256:c0507847dc509224d968ae1921423881718ed4e490748f256b0baf210e241043", "models/homes.sql": "sha256:36f2573fa2398c1ab023998337b04880d9c4e0cbd9b41962adf39aa6d64123ba", "models/moves.sql": "sha256:694aaf1d3ba54f78be485aec9b09daea78b5d6308579a2702ff2d48d277ee7e8", "models/zones.sql": "sha256:8874fee16685d3713e7d22cd695c40c499bc811fb752e2d7d842d195e52fbe9d", "models/latest.sql": "sha256:1d03d7879f0b5ff84fcb7c280737391cf6d4b06f6e342cd5727b9b07d7a75d0f", "models/ledger.sql": "sha256:3e8085fe3a22290d849f027d1fc475ddc57d960b495dd0e4e4f8291dc0109738", "models/orders.sql": "sha256:4af1d9595ca1cded1499cc5934db5cb7e476eb0f04a3aca4284f380861df01d0", "audits/at_most.sql": "sha256:9bd1add52ffac315c23d827afbf9a34273ccd402cdaa3b4dc9cabdae5123fb2e", "models/regions.sql": "sha256:1898b9cf3a38372b1d5c3b196e1e23a041b05a5dae8139bd3339e525c56993c2", "models/revenue.sql": "sha256:ef107dcb6d65e83ef3dcd038b12070519a031e1cd2e89a35b0c3d83fac217446", "external_models.yaml": "sha256:0711afa12424f9fe7807c5faba26d396329da99857ff6a538d39ee40473d27b1", "models/by_region.sql": "sha256:0ce720cedf889873330b5d711d7c4b24140a5b3f50eeea81093410d3c9a6df16", "models/customers.sql": "sha256:bf4efc4602ed8002b09d2140f3dbc50a7e9b51de89c93eff92290a52c60a7ba1", "models/headcount.sql": "sha256:2abb3b87b7407e78b52b7915b269c9f2e8ff052a22941f6e5fb3aca710dbf308", "contracts/revenue.yaml": "sha256:52e91ec02339e348a7741f11bd5c9b6939da31215174e2fce20cbc47de10b4e4", "tests/test_revenue.yaml": "sha256:8d40f988f3bcb99ffeeab93f966e3a24a72a0573cc1c15165fbb66140c32705d"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:c129c34ab45574f35adc5b2b17f62b80a9b52426817cd681371934a699d44085	{"config.yaml": "sha256:a6ff07e5420477013a9b28e110a63121bd4d61b23980982912ed78a95f50b542", "governance.yaml": "sha256:373597834a52ba93d53dac4254fbb4db62a207c58869cac6c41712f39906ac53", "models/days.sql": "sha256:f1742faa67d9b3bfb814c053e4cfd2ffc1705d29d09b36542f6be6c3a9fbf6df", "models/paid.sql": "sha256:53834f472bea100b042d09ee5b56c3069f109493ca7b5b15805ddb77192b38a2", "seeds/zones.csv": "sha256:c0507847dc509224d968ae1921423881718ed4e490748f256b0baf210e241043", "models/homes.sql": "sha256:36f2573fa2398c1ab023998337b04880d9c4e0cbd9b41962adf39aa6d64123ba", "models/moves.sql": "sha256:694aaf1d3ba54f78be485aec9b09daea78b5d6308579a2702ff2d48d277ee7e8", "models/zones.sql": "sha256:8874fee16685d3713e7d22cd695c40c499bc811fb752e2d7d842d195e52fbe9d", "models/latest.sql": "sha256:1d03d7879f0b5ff84fcb7c280737391cf6d4b06f6e342cd5727b9b07d7a75d0f", "models/ledger.sql": "sha256:3e8085fe3a22290d849f027d1fc475ddc57d960b495dd0e4e4f8291dc0109738", "models/orders.sql": "sha256:4af1d9595ca1cded1499cc5934db5cb7e476eb0f04a3aca4284f380861df01d0", "audits/at_most.sql": "sha256:9bd1add52ffac315c23d827afbf9a34273ccd402cdaa3b4dc9cabdae5123fb2e", "models/regions.sql": "sha256:1898b9cf3a38372b1d5c3b196e1e23a041b05a5dae8139bd3339e525c56993c2", "models/revenue.sql": "sha256:22451de567fdf57cf66c0ae1588884dfde503b94407169234ba75180171820df", "external_models.yaml": "sha256:0711afa12424f9fe7807c5faba26d396329da99857ff6a538d39ee40473d27b1", "models/by_region.sql": "sha256:0ce720cedf889873330b5d711d7c4b24140a5b3f50eeea81093410d3c9a6df16", "models/customers.sql": "sha256:bf4efc4602ed8002b09d2140f3dbc50a7e9b51de89c93eff92290a52c60a7ba1", "models/headcount.sql": "sha256:2abb3b87b7407e78b52b7915b269c9f2e8ff052a22941f6e5fb3aca710dbf308", "contracts/revenue.yaml": "sha256:52e91ec02339e348a7741f11bd5c9b6939da31215174e2fce20cbc47de10b4e4", "tests/test_revenue.yaml": "sha256:8d40f988f3bcb99ffeeab93f966e3a24a72a0573cc1c15165fbb66140c32705d"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:7f42dfab9ebeb95ded9e292afa642ddc4fb61c5b9718f982cca2a765ec321038	{"config.yaml": "sha256:a6ff07e5420477013a9b28e110a63121bd4d61b23980982912ed78a95f50b542", "governance.yaml": "sha256:373597834a52ba93d53dac4254fbb4db62a207c58869cac6c41712f39906ac53", "models/days.sql": "sha256:f1742faa67d9b3bfb814c053e4cfd2ffc1705d29d09b36542f6be6c3a9fbf6df", "models/paid.sql": "sha256:53834f472bea100b042d09ee5b56c3069f109493ca7b5b15805ddb77192b38a2", "seeds/zones.csv": "sha256:c0507847dc509224d968ae1921423881718ed4e490748f256b0baf210e241043", "models/homes.sql": "sha256:36f2573fa2398c1ab023998337b04880d9c4e0cbd9b41962adf39aa6d64123ba", "models/moves.sql": "sha256:694aaf1d3ba54f78be485aec9b09daea78b5d6308579a2702ff2d48d277ee7e8", "models/zones.sql": "sha256:8874fee16685d3713e7d22cd695c40c499bc811fb752e2d7d842d195e52fbe9d", "models/latest.sql": "sha256:1d03d7879f0b5ff84fcb7c280737391cf6d4b06f6e342cd5727b9b07d7a75d0f", "models/ledger.sql": "sha256:3e8085fe3a22290d849f027d1fc475ddc57d960b495dd0e4e4f8291dc0109738", "models/orders.sql": "sha256:4af1d9595ca1cded1499cc5934db5cb7e476eb0f04a3aca4284f380861df01d0", "audits/at_most.sql": "sha256:9bd1add52ffac315c23d827afbf9a34273ccd402cdaa3b4dc9cabdae5123fb2e", "models/regions.sql": "sha256:1898b9cf3a38372b1d5c3b196e1e23a041b05a5dae8139bd3339e525c56993c2", "models/revenue.sql": "sha256:ef107dcb6d65e83ef3dcd038b12070519a031e1cd2e89a35b0c3d83fac217446", "external_models.yaml": "sha256:0711afa12424f9fe7807c5faba26d396329da99857ff6a538d39ee40473d27b1", "models/by_region.sql": "sha256:0ce720cedf889873330b5d711d7c4b24140a5b3f50eeea81093410d3c9a6df16", "models/customers.sql": "sha256:bf4efc4602ed8002b09d2140f3dbc50a7e9b51de89c93eff92290a52c60a7ba1", "models/headcount.sql": "sha256:5e88f993d134d6460e1399e537a2380e771664a736630194e46a44c85d051586", "contracts/revenue.yaml": "sha256:52e91ec02339e348a7741f11bd5c9b6939da31215174e2fce20cbc47de10b4e4", "tests/test_revenue.yaml": "sha256:8d40f988f3bcb99ffeeab93f966e3a24a72a0573cc1c15165fbb66140c32705d"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:f746af2873d94582a3cf495442302e6e961e789e3bd8cf577eef1798f6592a03	{"config.yaml": "sha256:a6ff07e5420477013a9b28e110a63121bd4d61b23980982912ed78a95f50b542", "governance.yaml": "sha256:373597834a52ba93d53dac4254fbb4db62a207c58869cac6c41712f39906ac53", "models/days.sql": "sha256:f1742faa67d9b3bfb814c053e4cfd2ffc1705d29d09b36542f6be6c3a9fbf6df", "models/paid.sql": "sha256:53834f472bea100b042d09ee5b56c3069f109493ca7b5b15805ddb77192b38a2", "seeds/zones.csv": "sha256:c0507847dc509224d968ae1921423881718ed4e490748f256b0baf210e241043", "models/homes.sql": "sha256:36f2573fa2398c1ab023998337b04880d9c4e0cbd9b41962adf39aa6d64123ba", "models/moves.sql": "sha256:694aaf1d3ba54f78be485aec9b09daea78b5d6308579a2702ff2d48d277ee7e8", "models/zones.sql": "sha256:8fd6b6b8fd165caac2d9c8e48af105d8f53c307b753f550fc8a08850fc36e023", "models/latest.sql": "sha256:1d03d7879f0b5ff84fcb7c280737391cf6d4b06f6e342cd5727b9b07d7a75d0f", "models/ledger.sql": "sha256:3e8085fe3a22290d849f027d1fc475ddc57d960b495dd0e4e4f8291dc0109738", "models/orders.sql": "sha256:4af1d9595ca1cded1499cc5934db5cb7e476eb0f04a3aca4284f380861df01d0", "audits/at_most.sql": "sha256:9bd1add52ffac315c23d827afbf9a34273ccd402cdaa3b4dc9cabdae5123fb2e", "models/regions.sql": "sha256:1898b9cf3a38372b1d5c3b196e1e23a041b05a5dae8139bd3339e525c56993c2", "models/revenue.sql": "sha256:57b167baee0b36f541d5e6199ac7703ad5bfaf18ab157037742d07752a493a6e", "external_models.yaml": "sha256:0711afa12424f9fe7807c5faba26d396329da99857ff6a538d39ee40473d27b1", "models/by_region.sql": "sha256:0ce720cedf889873330b5d711d7c4b24140a5b3f50eeea81093410d3c9a6df16", "models/customers.sql": "sha256:bf4efc4602ed8002b09d2140f3dbc50a7e9b51de89c93eff92290a52c60a7ba1", "models/headcount.sql": "sha256:2abb3b87b7407e78b52b7915b269c9f2e8ff052a22941f6e5fb3aca710dbf308", "contracts/revenue.yaml": "sha256:52e91ec02339e348a7741f11bd5c9b6939da31215174e2fce20cbc47de10b4e4", "tests/test_revenue.yaml": "sha256:8d40f988f3bcb99ffeeab93f966e3a24a72a0573cc1c15165fbb66140c32705d"}
\.
COPY public.deliveries ("position", subscription_id, sequence, status, sent, attempts, available_at, created_at) FROM stdin;
1	33907929-c5de-4288-8da7-96d30f8aafca	3	delivered	0	[{"at": "2025-01-01T12:00:03.138789Z", "error": null}]	2025-01-01 12:00:03.142451+00	2025-01-01 12:00:03.100141+00
2	33907929-c5de-4288-8da7-96d30f8aafca	6	delivered	0	[{"at": "2025-01-01T12:00:03.727384Z", "error": null}]	2025-01-01 12:00:03.731436+00	2025-01-01 12:00:03.694476+00
3	33907929-c5de-4288-8da7-96d30f8aafca	8	delivered	0	[{"at": "2025-01-01T12:00:04.090792Z", "error": null}]	2025-01-01 12:00:04.093381+00	2025-01-01 12:00:04.067019+00
4	33907929-c5de-4288-8da7-96d30f8aafca	13	delivered	0	[{"at": "2025-01-01T12:00:06.460581Z", "error": null}]	2025-01-01 12:00:06.465139+00	2025-01-01 12:00:06.426511+00
\.
COPY public.ejections (id, ejection) FROM stdin;
\.
COPY public.endpoints (project_id, name, "position", endpoint) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	helper	1	{"url": "http://subscriber.invalid/ask", "name": "helper", "role": null, "timeout_seconds": null}
\.
COPY public.environments (id, "position", project_id, name, protected, pinned, deleted, release, execution_time, next_run_at, "freeze", drift, touched_at, created_at) FROM stdin;
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	5	2df770a0-ae5f-4ac2-8fb9-822527485de7	dev	f	t	f	4	2024-01-04 00:00:00+00	2025-01-01 12:00:05.716323+00	\N	[]	2025-01-01 12:00:05.789696+00	2025-01-01 12:00:05.505301+00
c9884360-e414-4fa4-b548-5396c95d2593	1	2df770a0-ae5f-4ac2-8fb9-822527485de7	prod	t	f	f	5	2024-01-04 00:00:00+00	2025-01-01 12:00:06.426511+00	\N	[]	2025-01-01 12:00:06.726088+00	2025-01-01 12:00:01.90157+00
\.
COPY public.events (project_id, sequence, type, subject, environment, protected, audience, event) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	1	plan.review_needed	301f73b4-31c5-49e1-812d-db88a40db532	prod	t	{finance,role:steward,sales}	{"id": "2f0a7f1d-003c-4b8c-a580-d259b3ad0285", "data": {"digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "summary": "First release", "submitter": "ci", "waiting_for": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}, {"name": "stewardship", "owners": ["role:steward"]}]}, "type": "plan.review_needed", "project": "shop", "sequence": 1, "timestamp": "2025-01-01T12:00:02.690488+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	2	plan.approved	301f73b4-31c5-49e1-812d-db88a40db532	prod	t	{ana,ci}	{"id": "4f423c3f-d1aa-44da-87a0-8171072c9dac", "data": {"digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "summary": "First release", "submitter": "ci", "waiting_for": []}, "type": "plan.approved", "project": "shop", "sequence": 2, "timestamp": "2025-01-01T12:00:02.954596+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	3	release.published	301f73b4-31c5-49e1-812d-db88a40db532	prod	t	{finance,role:steward,sales}	{"id": "e3d1fa3d-b32c-4344-99b4-00f1a71dc0ac", "data": {"commit": "0123abc", "models": ["shop.customers", "shop.homes", "shop.moves", "shop.paid", "shop.zones", "shop.days", "shop.latest", "shop.ledger", "shop.orders", "shop.regions", "shop.by_region", "shop.headcount", "shop.revenue"], "number": 1, "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "summary": "First release", "affected": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}, {"name": "stewardship", "owners": ["role:steward"]}], "approvers": ["finance", "sales", "steward"], "model_count": 13, "rollback_of": null, "record_digest": "sha256:2fe930ef5c64352f0261d6cc5f976eb5c3878f04a2350d1bef5ac3c4e49cf137"}, "type": "release.published", "project": "shop", "sequence": 3, "timestamp": "2025-01-01T12:00:03.119352+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	4	plan.review_needed	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	prod	t	{finance}	{"id": "d9de8611-1604-4c81-a95c-5fe03c2114a9", "data": {"digest": "sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f", "plan_id": "f3f328f2-59e2-4795-b8aa-fb3aa9811af1", "summary": "Leave out a test order", "submitter": "ci", "waiting_for": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}]}, "type": "plan.review_needed", "project": "shop", "sequence": 4, "timestamp": "2025-01-01T12:00:03.431102+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	5	plan.approved	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	prod	t	{ci}	{"id": "05c19325-c023-4859-9d38-2fe0bf7f2b3a", "data": {"digest": "sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f", "plan_id": "f3f328f2-59e2-4795-b8aa-fb3aa9811af1", "summary": "Leave out a test order", "submitter": "ci", "waiting_for": []}, "type": "plan.approved", "project": "shop", "sequence": 5, "timestamp": "2025-01-01T12:00:03.540423+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	6	release.published	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	prod	t	{finance}	{"id": "4952c657-f469-4b67-9d2b-2c88b2062102", "data": {"commit": null, "models": ["shop.revenue"], "number": 2, "plan_id": "f3f328f2-59e2-4795-b8aa-fb3aa9811af1", "summary": "Leave out a test order", "affected": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}], "approvers": ["finance"], "model_count": 1, "rollback_of": null, "record_digest": "sha256:4390f55cd4262ed0ee4aafbe8539c683eff4ef4a706538b14cfe3825e5592a11"}, "type": "release.published", "project": "shop", "sequence": 6, "timestamp": "2025-01-01T12:00:03.712913+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	7	plan.approved	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	prod	t	{ci}	{"id": "43401886-6f90-4b14-9577-1dce71f76871", "data": {"digest": "sha256:04c78d1f33efae8dcb707b52a7d07edb81c8949ecd656a105f42abb4e78a7bbf", "plan_id": "e123a2cd-a2ae-40a1-bb67-cef3d5be0238", "summary": "It was a real order", "submitter": "ci", "waiting_for": []}, "type": "plan.approved", "project": "shop", "sequence": 7, "timestamp": "2025-01-01T12:00:03.925274+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	8	release.published	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	prod	t	{finance}	{"id": "0e8d1489-5de5-4062-8ec6-7574042f775c", "data": {"commit": null, "models": ["shop.revenue"], "number": 3, "plan_id": "e123a2cd-a2ae-40a1-bb67-cef3d5be0238", "summary": "It was a real order", "affected": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}], "approvers": [], "model_count": 1, "rollback_of": 2, "record_digest": "sha256:1daab29216d4bac79e8c5d48045873c63c5382556f27b91734251de0402877be"}, "type": "release.published", "project": "shop", "sequence": 8, "timestamp": "2025-01-01T12:00:04.079906+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	9	run.succeeded	527f22b7-134c-4f3d-ac57-efaf1d68a76b	prod	t	{finance,sales}	{"id": "c4b5f555-91de-4c07-b0be-62a07e6a18ab", "data": {"failed": [], "run_id": "527f22b7-134c-4f3d-ac57-efaf1d68a76b", "release": 3, "affected": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}]}, "type": "run.succeeded", "project": "shop", "sequence": 9, "timestamp": "2025-01-01T12:00:05.42061+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	10	release.published	fe6a76da-9fc3-457b-a88d-cc6332451567	dev	f	{sales}	{"id": "c7005f76-95a3-4c97-a8e4-f838f3a756a9", "data": {"commit": null, "models": ["shop.headcount"], "number": 4, "plan_id": "fe6a76da-9fc3-457b-a88d-cc6332451567", "summary": null, "affected": [{"name": "sales", "owners": ["sales"]}], "approvers": [], "model_count": 1, "rollback_of": null, "record_digest": "sha256:85bb898a94dd031324c538749902b1daa2d07005145b29ec9944afea8ee63889"}, "type": "release.published", "project": "shop", "sequence": 10, "timestamp": "2025-01-01T12:00:05.730513+00:00", "environment": "dev"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	12	plan.approved	28a7c15b-6264-4739-9215-85c95e37bb40	prod	t	{ci}	{"id": "7b46e282-6ac0-4944-8be2-86875db1e45c", "data": {"digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "summary": "A late correction", "submitter": "ci", "waiting_for": []}, "type": "plan.approved", "project": "shop", "sequence": 12, "timestamp": "2025-01-01T12:00:06.267134+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	11	plan.review_needed	28a7c15b-6264-4739-9215-85c95e37bb40	prod	t	{finance,sales}	{"id": "8a313999-84b2-4b33-b4c5-312d7810aedd", "data": {"digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "summary": "A late correction", "submitter": "ci", "waiting_for": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}]}, "type": "plan.review_needed", "project": "shop", "sequence": 11, "timestamp": "2025-01-01T12:00:06.087789+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	13	release.published	28a7c15b-6264-4739-9215-85c95e37bb40	prod	t	{finance,sales}	{"id": "44104b9b-2fb9-4337-a3ba-0f49ac802e59", "data": {"commit": null, "models": ["shop.orders", "shop.revenue"], "number": 5, "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "summary": "A late correction", "affected": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}], "approvers": ["finance", "sales"], "model_count": 2, "rollback_of": null, "record_digest": "sha256:fa8f2d152417371eb2906b26c3165bb506d2cb195dfd04288dfedd58d25934c9"}, "type": "release.published", "project": "shop", "sequence": 13, "timestamp": "2025-01-01T12:00:06.444199+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	14	product.held	sales	prod	t	{finance,sales}	{"id": "f41ab134-1c6f-4ed0-b9e9-45002ea17316", "data": {"by": "ci", "reason": "Checking the correction", "product": "sales", "affected": [{"name": "consumer:helper", "owners": ["finance"]}, {"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}]}, "type": "product.held", "project": "shop", "sequence": 14, "timestamp": "2025-01-01T12:00:06.63853+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	15	plan.review_needed	0e7fb651-ab67-40a3-8636-b8cd4d28e119	prod	t	{finance,sales}	{"id": "e018e60d-cec4-4d21-a7cb-154416c99375", "data": {"digest": "sha256:d45c80cb215b51b05c6bcc052eef503b262c80579688bcca519f326ce7929024", "plan_id": "0e7fb651-ab67-40a3-8636-b8cd4d28e119", "summary": "Count the orders", "submitter": "ci", "waiting_for": [{"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}]}, "type": "plan.review_needed", "project": "shop", "sequence": 15, "timestamp": "2025-01-01T12:00:06.842992+00:00", "environment": "prod"}
2df770a0-ae5f-4ac2-8fb9-822527485de7	16	plan.review_needed	0e7fb651-ab67-40a3-8636-b8cd4d28e119	prod	t	{finance,sales}	{"id": "d325273c-51ce-4a27-8466-d60a68a415e8", "data": {"digest": "sha256:55498225efb967dc150f2ddf7c52c7377223f3a60943bce05af13b11fefb3546", "plan_id": "0e7fb651-ab67-40a3-8636-b8cd4d28e119", "summary": "Count the orders", "submitter": "ci", "waiting_for": [{"name": "revenue", "owners": ["finance"]}, {"name": "sales", "owners": ["sales"]}]}, "type": "plan.review_needed", "project": "shop", "sequence": 16, "timestamp": "2025-01-01T12:00:06.903623+00:00", "environment": "prod"}
\.
COPY public.failures (environment_id, model, run_id) FROM stdin;
\.
COPY public.files (project_id, digest, content) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:0711afa12424f9fe7807c5faba26d396329da99857ff6a538d39ee40473d27b1	- name: raw.customers\n  columns: {id: int, email: text, country: text, updated_at: timestamp}\n- name: raw.orders\n  columns: {id: int, customer_id: int, day: date, total: int}\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:0ce720cedf889873330b5d711d7c4b24140a5b3f50eeea81093410d3c9a6df16	MODEL (name shop.by_region, kind MANAGED, grain region);\nSELECT region, COUNT(*) AS customers FROM shop.regions GROUP BY region;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:1898b9cf3a38372b1d5c3b196e1e23a041b05a5dae8139bd3339e525c56993c2	MODEL (name shop.regions, kind FULL, grain id);\nSELECT c.id, z.region AS region FROM raw.customers AS c JOIN shop.zones AS z ON z.country = c.country;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:1d03d7879f0b5ff84fcb7c280737391cf6d4b06f6e342cd5727b9b07d7a75d0f	MODEL (name shop.latest, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key customer_id));\nSELECT customer_id, MAX(day) AS day FROM shop.paid WHERE day BETWEEN @start_date AND @end_date GROUP BY 1;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:2abb3b87b7407e78b52b7915b269c9f2e8ff052a22941f6e5fb3aca710dbf308	/* It reads no column but `id`, so an edit to `region` must leave it alone. */\nMODEL (name shop.headcount, kind FULL);\nSELECT COUNT(id) AS customers FROM shop.regions;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:36f2573fa2398c1ab023998337b04880d9c4e0cbd9b41962adf39aa6d64123ba	MODEL (name shop.homes, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns [country]));\nSELECT id, country FROM raw.customers;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:373597834a52ba93d53dac4254fbb4db62a207c58869cac6c41712f39906ac53	products:\n  revenue:\n    models: [shop.revenue]\n    owners: [finance]\n    version: 1.0.0\n    contract: contracts/revenue.yaml\n    require: [intent]\n\nmetrics:\n  revenue: {model: shop.revenue, expression: SUM(revenue), tolerance: 0.01}\n\ntags:\n  pii: {columns: [raw.customers.email], restricted: true, never_in: [shop.revenue]}\n\npolicies:\n  europe: {models: [shop.customers], role: released_analyst, rows: "country <> 'US'"}\n\nconsumers:\n  helper:\n    type: agent\n    owners: [finance]\n    reads: [shop.revenue.revenue]\n    evals:\n      - {name: first_day, sql: "SELECT COUNT(*) FROM shop.revenue WHERE day = '2024-01-01'", expect: 1}\n\nsources:\n  raw.orders: {ready: loader}\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:3e8085fe3a22290d849f027d1fc475ddc57d960b495dd0e4e4f8291dc0109738	MODEL (name shop.ledger, kind INCREMENTAL_UNMANAGED);\nSELECT id FROM shop.paid WHERE day BETWEEN @start_date AND @end_date;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:4af1d9595ca1cded1499cc5934db5cb7e476eb0f04a3aca4284f380861df01d0	/* One row for each order. */\nMODEL (\n  name shop.orders,\n  kind INCREMENTAL_BY_TIME_RANGE (time_column day),\n  grain id,\n  audits (not_null(columns := (id)), at_most(column := total))\n);\nSELECT id, customer_id, day, total FROM shop.paid WHERE day BETWEEN @start_date AND @end_date;\nCREATE INDEX ON @this_model (customer_id);\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:52e91ec02339e348a7741f11bd5c9b6939da31215174e2fce20cbc47de10b4e4	apiVersion: v3.1.0\nkind: DataContract\nid: shop-revenue\nversion: 1.0.0\nstatus: active\nschema:\n  - name: revenue\n    properties:\n      - {name: day, logicalType: date, primaryKey: true}\n      - {name: revenue, logicalType: number, required: true}\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:53834f472bea100b042d09ee5b56c3069f109493ca7b5b15805ddb77192b38a2	MODEL (name shop.paid, kind EMBEDDED);\nSELECT id, customer_id, day, total FROM raw.orders WHERE total > 0;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:694aaf1d3ba54f78be485aec9b09daea78b5d6308579a2702ff2d48d277ee7e8	MODEL (name shop.moves, kind SCD_TYPE_2_BY_TIME (unique_key id));\nSELECT id, country, updated_at FROM raw.customers;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:8874fee16685d3713e7d22cd695c40c499bc811fb752e2d7d842d195e52fbe9d	MODEL (name shop.zones, kind SEED (path '../seeds/zones.csv'), grain country);\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:8d40f988f3bcb99ffeeab93f966e3a24a72a0573cc1c15165fbb66140c32705d	test_revenue:\n  model: shop.revenue\n  inputs:\n    shop.orders: [{day: 2024-01-01, total: 5}, {day: 2024-01-01, total: 7}]\n  outputs:\n    partial: true\n    query: [{day: 2024-01-01, revenue: 12}]\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:9bd1add52ffac315c23d827afbf9a34273ccd402cdaa3b4dc9cabdae5123fb2e	AUDIT (name at_most);\nSELECT * FROM @this_model WHERE @column > @most;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:a6ff07e5420477013a9b28e110a63121bd4d61b23980982912ed78a95f50b542	project: shop\nmodel_defaults:\n  dialect: postgres\n  start: 2024-01-01\n  owner: sales\nvariables:\n  most: 1000\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:bf4efc4602ed8002b09d2140f3dbc50a7e9b51de89c93eff92290a52c60a7ba1	MODEL (name shop.customers, kind VIEW, grain id, grants (select = [released_analyst]));\nSELECT id, email, country FROM raw.customers;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:c0507847dc509224d968ae1921423881718ed4e490748f256b0baf210e241043	country,region\nDE,Europe\nFR,Europe\nUS,America\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:ef107dcb6d65e83ef3dcd038b12070519a031e1cd2e89a35b0c3d83fac217446	MODEL (name shop.revenue, kind FULL, grain day);\nSELECT day, SUM(total) AS revenue FROM shop.orders GROUP BY day;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:f1742faa67d9b3bfb814c053e4cfd2ffc1705d29d09b36542f6be6c3a9fbf6df	MODEL (name shop.days, kind INCREMENTAL_BY_PARTITION, partitioned_by day);\nSELECT day, COUNT(*) AS orders FROM shop.paid WHERE day BETWEEN @start_date AND @end_date GROUP BY 1;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:22451de567fdf57cf66c0ae1588884dfde503b94407169234ba75180171820df	MODEL (name shop.revenue, kind FULL, grain day);\nSELECT day, SUM(total) AS revenue FROM shop.orders WHERE id IS DISTINCT FROM 3 GROUP BY day;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:5e88f993d134d6460e1399e537a2380e771664a736630194e46a44c85d051586	/* It reads no column but `id`, so an edit to `region` must leave it alone. */\nMODEL (name shop.headcount, kind FULL);\nSELECT COUNT(DISTINCT id) AS customers FROM shop.regions;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:57b167baee0b36f541d5e6199ac7703ad5bfaf18ab157037742d07752a493a6e	MODEL (name shop.revenue, kind FULL, grain day);\nSELECT day, SUM(total) AS revenue, COUNT(*) AS orders FROM shop.orders GROUP BY day;\n
2df770a0-ae5f-4ac2-8fb9-822527485de7	sha256:8fd6b6b8fd165caac2d9c8e48af105d8f53c307b753f550fc8a08850fc36e023	MODEL (name shop.zones, kind SEED (path '../seeds/zones.csv'), grain country, description 'Countries by region');\n
\.
COPY public.github_links (project_id, link) FROM stdin;
\.
COPY public.github_users (id, "position", mapping) FROM stdin;
\.
COPY public.holds (environment_id, product, hold) FROM stdin;
c9884360-e414-4fa4-b548-5396c95d2593	sales	{"at": "2025-01-01T12:00:06.638928Z", "by": {"sub": "ci", "email": null, "groups": []}, "reason": "Checking the correction"}
\.
COPY public.inquiries (id, "position", project_id, kind, status, error, request, answer, starter, created_at, finished_at) FROM stdin;
20edc002-6698-49cc-a022-b1f18dd7ca6c	1	2df770a0-ae5f-4ac2-8fb9-822527485de7	diff	succeeded	\N	{"key": ["id"], "where": null, "ignore": [], "select": [], "source": "raw.orders", "target": "shop.orders", "columns": [], "tolerance": {}, "source_environment": null, "target_environment": null}	{"rows": {"added": 0, "changed": 0, "removed": 6, "unchanged": 6}, "tables": [{"diff": {"key": ["id"], "columns": [{"name": "id", "after": {"nulls": 0, "numbers": null, "null_share": 0.0}, "before": {"nulls": 0, "numbers": null, "null_share": 0.0}, "changed": 0, "tolerance": null, "restricted": false}, {"name": "customer_id", "after": {"nulls": 0, "numbers": {"max": "2", "min": "1", "sum": "9", "mean": "1.5"}, "null_share": 0.0}, "before": {"nulls": 0, "numbers": {"max": "2", "min": "1", "sum": "18", "mean": "1.5"}, "null_share": 0.0}, "changed": 0, "tolerance": null, "restricted": false}, {"name": "day", "after": {"nulls": 0, "numbers": null, "null_share": 0.0}, "before": {"nulls": 0, "numbers": null, "null_share": 0.0}, "changed": 0, "tolerance": null, "restricted": false}, {"name": "total", "after": {"nulls": 0, "numbers": {"max": "60", "min": "10", "sum": "215", "mean": "35.8333333333333333"}, "null_share": 0.0}, "before": {"nulls": 0, "numbers": {"max": "120", "min": "10", "sum": "785", "mean": "65.4166666666666667"}, "null_share": 0.0}, "changed": 0, "tolerance": null, "restricted": false}], "ignored": [], "samples": {"added": [], "changed": [], "removed": [["7", "2", "2024-01-04", "70"], ["8", "1", "2024-01-04", "80"], ["9", "2", "2024-01-05", "90"], ["10", "1", "2024-01-05", "100"], ["11", "2", "2024-01-06", "110"]]}, "upper_bound": false, "concentration": [{"kind": "period", "last": "2024-01-06", "rows": 6, "first": "2024-01-04", "column": "day", "differing": 6, "table_rows": 12, "table_differing": 6}], "repeated_keys": 0, "float_tolerance": 0.000000001, "repeated_keys_after": 0, "repeated_keys_before": 0}, "rows": {"added": 0, "changed": 0, "removed": 6, "unchanged": 6}, "schema": {"added": [], "removed": [], "renamed": [], "retyped": [], "reordered": false}, "source": {"name": "raw.orders", "environment": null}, "target": {"name": "shop.orders", "environment": "prod"}}]}	{"sub": "ci", "email": null, "groups": []}	2025-01-01 12:00:06.507033+00	2025-01-01 12:00:06.545709+00
f3ed2eca-6695-45ae-9981-ea84f6f47cf2	2	2df770a0-ae5f-4ac2-8fb9-822527485de7	audit	succeeded	\N	{"select": [], "environment": "prod"}	{"audits": [{"audit": "not_null(columns := (id))", "model": "shop.orders", "outcome": "passed", "blocking": true}, {"audit": "at_most(column := total)", "model": "shop.orders", "outcome": "passed", "blocking": true}], "passed": true}	{"sub": "ci", "email": null, "groups": []}	2025-01-01 12:00:06.581357+00	2025-01-01 12:00:06.602929+00
\.
COPY public.jobs (id, "position", project_id, task, environment_id, attempt, failures, available_at, leased, created_at) FROM stdin;
\.
COPY public.loaded (project_id, source, through) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	raw.orders	2024-01-07 00:00:00+00
\.
COPY public.log ("position", at, actor, project, action, subject, detail, refusal) FROM stdin;
1	2025-01-01 12:00:01.908506+00	{"sub": "admin", "email": null, "groups": []}	shop	create_project	2df770a0-ae5f-4ac2-8fb9-822527485de7	{"name": "shop", "scheduler": false, "warehouse": null, "allow_self_approval": null}	\N
2	2025-01-01 12:00:01.985109+00	{"sub": "admin", "email": null, "groups": []}	shop	subscribe	pager	{"address": "http://subscriber.invalid", "channel": "webhook"}	\N
3	2025-01-01 12:00:02.017426+00	{"sub": "admin", "email": null, "groups": []}	shop	register_endpoint	helper	null	\N
4	2025-01-01 12:00:02.047478+00	{"sub": "admin", "email": null, "groups": []}	shop	issue_token	86772464-2309-4bd3-bbd6-1e1ffc5c8a1f	{"sub": "shop/nightly", "email": null, "hours": null, "roles": ["shop:releaser"], "groups": []}	\N
5	2025-01-01 12:00:02.079011+00	{"sub": "admin", "email": null, "groups": []}	shop	issue_token	fe84d507-db54-4ec6-ba17-7edaca17414a	{"sub": "shop/leaked", "email": null, "hours": null, "roles": ["shop:releaser"], "groups": []}	\N
6	2025-01-01 12:00:02.125892+00	{"sub": "admin", "email": null, "groups": []}	shop	revoke_token	fe84d507-db54-4ec6-ba17-7edaca17414a	null	\N
7	2025-01-01 12:00:02.157493+00	{"sub": "ci", "email": null, "groups": []}	shop	mark_loaded	raw.orders	{"through": "2024-01-07T00:00:00Z"}	\N
8	2025-01-01 12:00:02.27402+00	{"sub": "ci", "email": null, "groups": []}	shop	submit_plan	301f73b4-31c5-49e1-812d-db88a40db532	{"key": null, "source": {"url": null, "commit": "0123abc", "authors": ["ana"], "repository": null}, "options": {"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}, "environment": "prod"}	\N
9	2025-01-01 12:00:02.816989+00	{"sub": "finance", "email": null, "groups": []}	shop	review_plan	301f73b4-31c5-49e1-812d-db88a40db532	{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "decision": "approve"}	\N
10	2025-01-01 12:00:02.883216+00	{"sub": "sales", "email": null, "groups": []}	shop	review_plan	301f73b4-31c5-49e1-812d-db88a40db532	{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "decision": "approve"}	\N
11	2025-01-01 12:00:02.955551+00	{"sub": "steward", "email": null, "groups": []}	shop	review_plan	301f73b4-31c5-49e1-812d-db88a40db532	{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "decision": "approve"}	\N
12	2025-01-01 12:00:02.99232+00	{"sub": "ci", "email": null, "groups": []}	shop	promote_plan	301f73b4-31c5-49e1-812d-db88a40db532	{"when_open": false}	\N
13	2025-01-01 12:00:03.127512+00	\N	shop	release	301f73b4-31c5-49e1-812d-db88a40db532	{"number": 1}	\N
14	2025-01-01 12:00:03.270008+00	{"sub": "ci", "email": null, "groups": []}	shop	submit_plan	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	{"key": "tidy", "source": {"url": null, "commit": null, "authors": [], "repository": null}, "options": {"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}, "environment": "prod"}	\N
15	2025-01-01 12:00:03.540963+00	{"sub": "finance", "email": null, "groups": []}	shop	review_plan	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f", "decision": "approve"}	\N
16	2025-01-01 12:00:03.577586+00	{"sub": "ci", "email": null, "groups": []}	shop	promote_plan	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	{"when_open": false}	\N
17	2025-01-01 12:00:03.720406+00	\N	shop	release	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	{"number": 2}	\N
18	2025-01-01 12:00:03.763277+00	{"sub": "admin", "email": null, "groups": []}	\N	rotate_key	\N	null	\N
19	2025-01-01 12:00:03.811156+00	{"sub": "ci", "email": null, "groups": []}	shop	roll_back_release	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	{"release": 2, "rollback": {"reason": "It was a real order", "execution_time": null}}	\N
20	2025-01-01 12:00:03.983506+00	{"sub": "ci", "email": null, "groups": []}	shop	promote_plan	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	{"when_open": false}	\N
21	2025-01-01 12:00:04.084757+00	\N	shop	release	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	{"number": 3}	\N
22	2025-01-01 12:00:04.174059+00	{"sub": "ci", "email": null, "groups": []}	shop	start_run	527f22b7-134c-4f3d-ac57-efaf1d68a76b	{"run": {"select": [], "execution_time": "2024-01-04T00:00:00Z"}, "environment": "prod"}	\N
23	2025-01-01 12:00:05.512973+00	{"sub": "ci", "email": null, "groups": []}	shop	submit_plan	fe6a76da-9fc3-457b-a88d-cc6332451567	{"key": null, "source": {"url": null, "commit": null, "authors": [], "repository": null}, "options": {"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}, "environment": "dev"}	\N
24	2025-01-01 12:00:05.629583+00	{"sub": "ci", "email": null, "groups": []}	shop	promote_plan	fe6a76da-9fc3-457b-a88d-cc6332451567	{"when_open": false}	\N
25	2025-01-01 12:00:05.735096+00	\N	shop	release	fe6a76da-9fc3-457b-a88d-cc6332451567	{"number": 4}	\N
26	2025-01-01 12:00:05.792471+00	{"sub": "admin", "email": null, "groups": []}	shop	configure_environment	dev	{"pinned": true, "protected": null}	\N
27	2025-01-01 12:00:05.903926+00	{"sub": "ci", "email": null, "groups": []}	shop	submit_plan	28a7c15b-6264-4739-9215-85c95e37bb40	{"key": null, "source": {"url": null, "commit": null, "authors": [], "repository": null}, "options": {"end": "2024-01-02", "start": "2024-01-02", "select": [], "restate": ["shop.orders"], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}, "environment": "prod"}	\N
28	2025-01-01 12:00:06.197368+00	{"sub": "finance", "email": null, "groups": []}	shop	review_plan	28a7c15b-6264-4739-9215-85c95e37bb40	{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "decision": "approve"}	\N
29	2025-01-01 12:00:06.267709+00	{"sub": "sales", "email": null, "groups": []}	shop	review_plan	28a7c15b-6264-4739-9215-85c95e37bb40	{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "decision": "approve"}	\N
30	2025-01-01 12:00:06.304604+00	{"sub": "ci", "email": null, "groups": []}	shop	promote_plan	28a7c15b-6264-4739-9215-85c95e37bb40	{"when_open": false}	\N
31	2025-01-01 12:00:06.451405+00	\N	shop	release	28a7c15b-6264-4739-9215-85c95e37bb40	{"number": 5}	\N
32	2025-01-01 12:00:06.508553+00	{"sub": "ci", "email": null, "groups": []}	shop	start_diff	20edc002-6698-49cc-a022-b1f18dd7ca6c	{"key": ["id"], "where": null, "ignore": [], "select": [], "source": "raw.orders", "target": "shop.orders", "columns": [], "tolerance": {}, "source_environment": null, "target_environment": null}	\N
33	2025-01-01 12:00:06.582975+00	{"sub": "ci", "email": null, "groups": []}	shop	start_audit	f3ed2eca-6695-45ae-9981-ea84f6f47cf2	{"select": [], "environment": "prod"}	\N
34	2025-01-01 12:00:06.639871+00	{"sub": "ci", "email": null, "groups": []}	shop	hold_product	sales	{"hold": {"reason": "Checking the correction"}, "environment": "prod"}	\N
35	2025-01-01 12:00:06.734095+00	{"sub": "ci", "email": null, "groups": []}	shop	submit_plan	0e7fb651-ab67-40a3-8636-b8cd4d28e119	{"key": "count", "source": {"url": null, "commit": null, "authors": [], "repository": null}, "options": {"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}, "environment": "prod"}	\N
36	2025-01-01 12:00:06.904213+00	{"sub": "ci", "email": null, "groups": []}	shop	attach_eval	0e7fb651-ab67-40a3-8636-b8cd4d28e119	{"url": null, "name": "smoke", "score": null, "passed": true, "summary": null}	\N
37	2025-01-01 12:00:06.985462+00	{"sub": "finance", "email": null, "groups": []}	shop	review_plan	0e7fb651-ab67-40a3-8636-b8cd4d28e119	{"note": "Read, and agreed", "accept": [], "digest": "sha256:55498225efb967dc150f2ddf7c52c7377223f3a60943bce05af13b11fefb3546", "decision": "approve"}	\N
\.
COPY public.patch_tables (relation, project_id, plan_id, expired) FROM stdin;
_assent_data.shop__orders__7a14ecfc7912442aa68fe1d64c2ede7a	2df770a0-ae5f-4ac2-8fb9-822527485de7	28a7c15b-6264-4739-9215-85c95e37bb40	f
_assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6	2df770a0-ae5f-4ac2-8fb9-822527485de7	28a7c15b-6264-4739-9215-85c95e37bb40	f
_assent_data.shop__revenue__178836ae88024319ab6d09b91208d545	2df770a0-ae5f-4ac2-8fb9-822527485de7	28a7c15b-6264-4739-9215-85c95e37bb40	f
_assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f	2df770a0-ae5f-4ac2-8fb9-822527485de7	28a7c15b-6264-4739-9215-85c95e37bb40	f
\.
COPY public.plans (id, "position", project_id, environment_id, status, digest, error, progress, base_release, rollback_of, bundle, options, intent, key, rebase_of, line, source, execution_time, submitter, promoter, auto_promote, break_glass, created_at, catalog, candidate, choices, packet) FROM stdin;
e123a2cd-a2ae-40a1-bb67-cef3d5be0238	3	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	released	sha256:04c78d1f33efae8dcb707b52a7d07edb81c8949ecd656a105f42abb4e78a7bbf	\N	\N	2	2	sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88	{"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}	{"expect": [], "summary": "It was a real order"}	\N	\N	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	{"url": null, "commit": null, "authors": [], "repository": null}	2024-01-03 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	{"sub": "ci", "email": null, "groups": []}	f	\N	2025-01-01 12:00:03.807575+00	{"views": {}, "functions": {"max": {"volatile": false, "aggregate": true, "returns_set": false}, "sum": {"volatile": false, "aggregate": true, "returns_set": false}, "count": {"volatile": false, "aggregate": true, "returns_set": false}}, "relations": {"raw.orders": [{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}], "raw.customers": [{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}]}}	{"shop.revenue": "1f5161fa-b597-48a5-858a-69573b52f9f0"}	{"roots": {}, "patches": {}, "decisions": [], "handovers": {}, "forward_only": []}	{"attached":[],"audits":[],"awaited":[],"backfills":[],"changes":[{"category":"breaking","change":"direct","columns":["day","revenue"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":{"max":"70","mean":"50","min":"30","sum":"100"}},"before":{"null_share":0.0,"nulls":0,"numbers":{"max":"40","mean":"35","min":"30","sum":"70"}},"changed":1,"name":"revenue","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["day"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[],"changed":[{"after":["2024-01-02","70"],"before":["2024-01-02","40"]}],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.revenue","preview":null,"product":"revenue","reasons":["its rows can change"],"rebuild":false,"row_set":true,"rows":{"added":0,"changed":1,"removed":0,"unchanged":1},"schema":null,"sql_diff":"--- a/models/revenue.sql\\n+++ b/models/revenue.sql\\n@@ -1,2 +1,2 @@\\n MODEL (name shop.revenue, kind FULL, grain day);\\n-SELECT day, SUM(total) AS revenue FROM shop.orders WHERE id IS DISTINCT FROM 3 GROUP BY day;\\n+SELECT day, SUM(total) AS revenue FROM shop.orders GROUP BY day;\\n","unmeasured":[]}],"cleared":[],"consumers":[{"moved":["shop.revenue"],"name":"helper","owners":["finance"],"reached":["shop.revenue"],"type":"agent"}],"contracts":[{"broken":[],"file":"contracts/revenue.yaml","held":7,"product":"revenue","unchecked":[],"version":{"after":"1.0.0","before":"1.0.0"}}],"decisions":[],"downstream":[],"environments":[],"evals":[{"after":[["1"]],"before":[["1"]],"consumer":"helper","name":"first_day","pass_rate":null,"passed":true,"question":"select count(*) from shop.revenue where day = '2024-01-01'","ranking":null,"released":false,"restricted":false,"verdict":"the answer is 1, as expected"}],"files":[],"findings":[{"asks":{"approvals":1,"name":"consumer:helper","owners":["finance"]},"check":"consumer","effects":[],"grade":"review","id":"consumer-00791c0f9b34","message":"what the consumer `helper` reads moves: 1 row changed in `revenue`, of 2 before","model":"shop.revenue"},{"asks":null,"check":"diff","effects":[],"grade":"review","id":"diff-c4014c264527","message":"1 row changed in `revenue`, of 2 before","model":"shop.revenue"},{"asks":{"approvals":1,"name":"revenue","owners":["finance"]},"check":"metric","effects":[],"grade":"review","id":"metric-64e98518a22d","message":"the metric `revenue` rises by 42.9%, from 70 to 100; its tolerance is 1%","model":"shop.revenue"}],"freshness":[],"metrics":[{"by":[],"definition":{"after":"SELECT sum(revenue) FROM shop.revenue","before":"SELECT sum(revenue) FROM shop.revenue"},"drifted":false,"model":"shop.revenue","moves_later":false,"name":"revenue","owners":["finance"],"restricted":false,"served":null,"tolerance":0.01,"total":{"after":"100","before":"70"}}],"policies":[],"requirements":[],"rollback":{"how":"For 7 days, `assent rollback` makes a plan that restores the code and the rows of release 2, which are kept. Once prod has a later release, that plan is reviewed as usual, and what the later one has reached is built afresh.","limits":["Whatever has come due since is computed from the sources as they are then: `shop.revenue`."],"restores":2},"tests":[{"failure":null,"file":"tests/test_revenue.yaml","model":"shop.revenue","name":"test_revenue"}],"told":[{"approvals":1,"name":"consumer:helper","owners":["finance"]},{"approvals":1,"name":"revenue","owners":["finance"]}]}
301f73b4-31c5-49e1-812d-db88a40db532	1	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	released	sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a	\N	\N	\N	\N	sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88	{"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}	{"expect": [], "summary": "First release"}	\N	\N	301f73b4-31c5-49e1-812d-db88a40db532	{"url": null, "commit": "0123abc", "authors": ["ana"], "repository": null}	2024-01-03 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	{"sub": "ci", "email": null, "groups": []}	f	\N	2025-01-01 12:00:02.266071+00	{"views": {}, "functions": {"max": {"volatile": false, "aggregate": true, "returns_set": false}, "sum": {"volatile": false, "aggregate": true, "returns_set": false}, "count": {"volatile": false, "aggregate": true, "returns_set": false}}, "relations": {"raw.orders": [{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}], "raw.customers": [{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}]}}	{"shop.days": "8c8fed4d-5755-4759-b3e6-5f2424e95c4d", "shop.homes": "7783409d-b29e-421e-a1ec-ac6a6bbfe477", "shop.moves": "f528bcf9-c2fc-49eb-977c-94feb6ed1e01", "shop.zones": "a59ed199-01ea-481c-babd-27310cfbef09", "shop.latest": "a1ed1494-01ac-48c5-bf08-c7f17055e784", "shop.ledger": "29740ff6-fcc5-40fd-aafb-8573eb53312e", "shop.orders": "eee8ca46-95c3-462c-800f-2f49425f0ed6", "shop.regions": "fd82007b-8af2-4223-8672-42d487b02c52", "shop.revenue": "1f5161fa-b597-48a5-858a-69573b52f9f0", "shop.by_region": "9d4bf295-6ec1-498a-9b06-af08a73c96be", "shop.customers": "d51f7769-8143-4297-9af2-aa399318e68e", "shop.headcount": "78d16a70-69ca-4b2f-b195-a46beafae647"}	{"roots": {}, "patches": {}, "decisions": [], "handovers": {}, "forward_only": []}	{"attached":[],"audits":[{"audit":"not_null(columns := (id))","blocking":true,"model":"shop.orders","outcome":"passed"},{"audit":"at_most(column := total)","blocking":true,"model":"shop.orders","outcome":"passed"}],"awaited":[],"backfills":[{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-01T00:00:00Z"}],"method":"built","model":"shop.homes"},{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-01T00:00:00Z"}],"method":"built","model":"shop.moves"},{"intervals":null,"method":"built","model":"shop.zones"},{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-01T00:00:00Z"}],"method":"built","model":"shop.days"},{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-01T00:00:00Z"}],"method":"built","model":"shop.latest"},{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-01T00:00:00Z"}],"method":"built","model":"shop.ledger"},{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-01T00:00:00Z"}],"method":"built","model":"shop.orders"},{"intervals":null,"method":"built","model":"shop.regions"},{"intervals":null,"method":"built","model":"shop.by_region"},{"intervals":null,"method":"built","model":"shop.headcount"},{"intervals":null,"method":"built","model":"shop.revenue"}],"changes":[{"category":null,"change":"added","columns":["id","email","country"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"email","restricted":true,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"country","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["id"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1","ana@example.com","DE"],["2","bo@example.com","US"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"VIEW","model":"shop.customers","preview":null,"product":"sales","reasons":["it is new"],"rebuild":false,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/customers.sql\\n+++ b/models/customers.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.customers, kind VIEW, grain id, grants (select = [released_analyst]));\\n+SELECT id, email, country FROM raw.customers;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["id","country","valid_from","valid_to"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"country","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"valid_from","restricted":false,"tolerance":null},{"after":{"null_share":1.0,"nulls":2,"numbers":null},"before":null,"changed":0,"name":"valid_to","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["id","valid_from"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1","DE","1970-01-01 00:00:00",null],["2","US","1970-01-01 00:00:00",null]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"SCD_TYPE_2_BY_COLUMN","model":"shop.homes","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/homes.sql\\n+++ b/models/homes.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.homes, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns [country]));\\n+SELECT id, country FROM raw.customers;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["id","country","updated_at","valid_from","valid_to"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"country","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"updated_at","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"valid_from","restricted":false,"tolerance":null},{"after":{"null_share":1.0,"nulls":2,"numbers":null},"before":null,"changed":0,"name":"valid_to","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["id","valid_from"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1","DE","2024-01-01 00:00:00","1970-01-01 00:00:00",null],["2","US","2024-01-01 00:00:00","1970-01-01 00:00:00",null]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"SCD_TYPE_2_BY_TIME","model":"shop.moves","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/moves.sql\\n+++ b/models/moves.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.moves, kind SCD_TYPE_2_BY_TIME (unique_key id));\\n+SELECT id, country, updated_at FROM raw.customers;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["id","customer_id","day","total"],"diff":null,"drift":null,"follows":null,"kind":"EMBEDDED","model":"shop.paid","preview":null,"product":"sales","reasons":["it is new"],"rebuild":false,"row_set":true,"rows":null,"schema":null,"sql_diff":"--- a/models/paid.sql\\n+++ b/models/paid.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.paid, kind EMBEDDED);\\n+SELECT id, customer_id, day, total FROM raw.orders WHERE total > 0;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["country","region"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"country","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"region","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["country"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["DE","Europe"],["FR","Europe"],["US","America"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"SEED","model":"shop.zones","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":3,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/zones.sql\\n+++ b/models/zones.sql\\n@@ -0,0 +1 @@\\n+MODEL (name shop.zones, kind SEED (path '../seeds/zones.csv'), grain country);\\n","unmeasured":[]},{"category":null,"change":"added","columns":["day","orders"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"orders","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":[],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["2024-01-01","2"],["2024-01-02","2"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"INCREMENTAL_BY_PARTITION","model":"shop.days","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/days.sql\\n+++ b/models/days.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.days, kind INCREMENTAL_BY_PARTITION, partitioned_by day);\\n+SELECT day, COUNT(*) AS orders FROM shop.paid WHERE day BETWEEN @start_date AND @end_date GROUP BY 1;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["customer_id","day"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"customer_id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"day","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["customer_id"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1","2024-01-02"],["2","2024-01-02"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"INCREMENTAL_BY_UNIQUE_KEY","model":"shop.latest","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/latest.sql\\n+++ b/models/latest.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.latest, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key customer_id));\\n+SELECT customer_id, MAX(day) AS day FROM shop.paid WHERE day BETWEEN @start_date AND @end_date GROUP BY 1;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["id"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"id","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":[],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1"],["2"],["3"],["4"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"INCREMENTAL_UNMANAGED","model":"shop.ledger","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":4,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/ledger.sql\\n+++ b/models/ledger.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.ledger, kind INCREMENTAL_UNMANAGED);\\n+SELECT id FROM shop.paid WHERE day BETWEEN @start_date AND @end_date;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["id","customer_id","day","total"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"customer_id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"total","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["id"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1","2","2024-01-01","10"],["2","1","2024-01-01","20"],["3","2","2024-01-02","30"],["4","1","2024-01-02","40"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"INCREMENTAL_BY_TIME_RANGE","model":"shop.orders","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":4,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/orders.sql\\n+++ b/models/orders.sql\\n@@ -0,0 +1,9 @@\\n+/* One row for each order. */\\n+MODEL (\\n+  name shop.orders,\\n+  kind INCREMENTAL_BY_TIME_RANGE (time_column day),\\n+  grain id,\\n+  audits (not_null(columns := (id)), at_most(column := total))\\n+);\\n+SELECT id, customer_id, day, total FROM shop.paid WHERE day BETWEEN @start_date AND @end_date;\\n+CREATE INDEX ON @this_model (customer_id);\\n","unmeasured":[]},{"category":null,"change":"added","columns":["id","region"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"region","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["id"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["1","Europe"],["2","America"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.regions","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/regions.sql\\n+++ b/models/regions.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.regions, kind FULL, grain id);\\n+SELECT c.id, z.region AS region FROM raw.customers AS c JOIN shop.zones AS z ON z.country = c.country;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["region","customers"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"region","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"customers","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["region"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["America","1"],["Europe","1"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"MANAGED","model":"shop.by_region","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/by_region.sql\\n+++ b/models/by_region.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.by_region, kind MANAGED, grain region);\\n+SELECT region, COUNT(*) AS customers FROM shop.regions GROUP BY region;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["customers"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"customers","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":[],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["2"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.headcount","preview":null,"product":"sales","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":1,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/headcount.sql\\n+++ b/models/headcount.sql\\n@@ -0,0 +1,3 @@\\n+/* It reads no column but `id`, so an edit to `region` must leave it alone. */\\n+MODEL (name shop.headcount, kind FULL);\\n+SELECT COUNT(id) AS customers FROM shop.regions;\\n","unmeasured":[]},{"category":null,"change":"added","columns":["day","revenue"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":null,"changed":0,"name":"revenue","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["day"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[["2024-01-01","30"],["2024-01-02","70"]],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.revenue","preview":null,"product":"revenue","reasons":["it is new"],"rebuild":true,"row_set":true,"rows":{"added":2,"changed":0,"removed":0,"unchanged":0},"schema":null,"sql_diff":"--- a/models/revenue.sql\\n+++ b/models/revenue.sql\\n@@ -0,0 +1,2 @@\\n+MODEL (name shop.revenue, kind FULL, grain day);\\n+SELECT day, SUM(total) AS revenue FROM shop.orders GROUP BY day;\\n","unmeasured":[]}],"cleared":[],"consumers":[],"contracts":[{"broken":[],"file":"contracts/revenue.yaml","held":7,"product":"revenue","unchecked":[],"version":{"after":"1.0.0","before":null}}],"decisions":[],"downstream":[],"environments":[],"evals":[{"after":[["1"]],"before":null,"consumer":"helper","name":"first_day","pass_rate":null,"passed":true,"question":"select count(*) from shop.revenue where day = '2024-01-01'","ranking":null,"released":false,"restricted":false,"verdict":"the answer is 1, as expected"}],"files":[{"diff":"--- a/audits/at_most.sql\\n+++ b/audits/at_most.sql\\n@@ -0,0 +1,2 @@\\n+AUDIT (name at_most);\\n+SELECT * FROM @this_model WHERE @column > @most;\\n","path":"audits/at_most.sql","restricted":false},{"diff":"--- a/config.yaml\\n+++ b/config.yaml\\n@@ -0,0 +1,7 @@\\n+project: shop\\n+model_defaults:\\n+  dialect: postgres\\n+  start: 2024-01-01\\n+  owner: sales\\n+variables:\\n+  most: 1000\\n","path":"config.yaml","restricted":false},{"diff":"--- a/contracts/revenue.yaml\\n+++ b/contracts/revenue.yaml\\n@@ -0,0 +1,10 @@\\n+apiVersion: v3.1.0\\n+kind: DataContract\\n+id: shop-revenue\\n+version: 1.0.0\\n+status: active\\n+schema:\\n+  - name: revenue\\n+    properties:\\n+      - {name: day, logicalType: date, primaryKey: true}\\n+      - {name: revenue, logicalType: number, required: true}\\n","path":"contracts/revenue.yaml","restricted":false},{"diff":"--- a/external_models.yaml\\n+++ b/external_models.yaml\\n@@ -0,0 +1,4 @@\\n+- name: raw.customers\\n+  columns: {id: int, email: text, country: text, updated_at: timestamp}\\n+- name: raw.orders\\n+  columns: {id: int, customer_id: int, day: date, total: int}\\n","path":"external_models.yaml","restricted":false},{"diff":"--- a/governance.yaml\\n+++ b/governance.yaml\\n@@ -0,0 +1,27 @@\\n+products:\\n+  revenue:\\n+    models: [shop.revenue]\\n+    owners: [finance]\\n+    version: 1.0.0\\n+    contract: contracts/revenue.yaml\\n+    require: [intent]\\n+\\n+metrics:\\n+  revenue: {model: shop.revenue, expression: SUM(revenue), tolerance: 0.01}\\n+\\n+tags:\\n+  pii: {columns: [raw.customers.email], restricted: true, never_in: [shop.revenue]}\\n+\\n+policies:\\n+  europe: {models: [shop.customers], role: released_analyst, rows: \\"country <> 'US'\\"}\\n+\\n+consumers:\\n+  helper:\\n+    type: agent\\n+    owners: [finance]\\n+    reads: [shop.revenue.revenue]\\n+    evals:\\n+      - {name: first_day, sql: \\"SELECT COUNT(*) FROM shop.revenue WHERE day = '2024-01-01'\\", expect: 1}\\n+\\n+sources:\\n+  raw.orders: {ready: loader}\\n","path":"governance.yaml","restricted":false},{"diff":"--- a/seeds/zones.csv\\n+++ b/seeds/zones.csv\\n@@ -0,0 +1,4 @@\\n+country,region\\n+DE,Europe\\n+FR,Europe\\n+US,America\\n","path":"seeds/zones.csv","restricted":false},{"diff":"--- a/tests/test_revenue.yaml\\n+++ b/tests/test_revenue.yaml\\n@@ -0,0 +1,7 @@\\n+test_revenue:\\n+  model: shop.revenue\\n+  inputs:\\n+    shop.orders: [{day: 2024-01-01, total: 5}, {day: 2024-01-01, total: 7}]\\n+  outputs:\\n+    partial: true\\n+    query: [{day: 2024-01-01, revenue: 12}]\\n","path":"tests/test_revenue.yaml","restricted":false}],"findings":[{"asks":{"approvals":1,"name":"stewardship","owners":["role:steward"]},"check":"tag","effects":[],"grade":"review","id":"tag-969f7ab07cc3","message":"the plan puts the tag `pii` on `raw.customers.email`","model":null},{"asks":{"approvals":1,"name":"stewardship","owners":["role:steward"]},"check":"policy","effects":[],"grade":"review","id":"policy-e20551f8974e","message":"the plan adds the policy `europe`: `released_analyst` sees only `country <> 'US'` in `shop.customers`","model":"shop.customers"},{"asks":{"approvals":1,"name":"stewardship","owners":["role:steward"]},"check":"tag","effects":[],"grade":"review","id":"tag-3d7b3324ae56","message":"the tag `pii` now reaches `email`","model":"shop.customers"},{"asks":{"approvals":1,"name":"consumer:helper","owners":["finance"]},"check":"consumer","effects":[],"grade":"review","id":"consumer-59c084bd7077","message":"the plan declares the consumer `helper`","model":"shop.revenue"},{"asks":{"approvals":1,"name":"revenue","owners":["finance"]},"check":"metric","effects":[],"grade":"review","id":"metric-d4f44c324e31","message":"the plan defines the metric `revenue` as `SELECT sum(revenue) FROM shop.revenue`","model":"shop.revenue"}],"freshness":[],"metrics":[{"by":[],"definition":{"after":"SELECT sum(revenue) FROM shop.revenue","before":null},"drifted":false,"model":"shop.revenue","moves_later":false,"name":"revenue","owners":["finance"],"restricted":false,"served":null,"tolerance":0.01,"total":{"after":"100","before":null}}],"policies":[{"after":{"of":2,"rows":1},"before":null,"model":"shop.customers","policies":["europe"],"role":"released_analyst"}],"requirements":[{"edits":"sha256:e3fd5319d42ad8d3bedfd0c9569046e5947285f6c18efee1e2c9411a1ed4966d","evidence":"sha256:1ef6635ebe67e7f1a3ba3fb8c408855ddd5759c4085e6d137054db75d28d6d95","findings":["consumer-59c084bd7077"],"models":["shop.revenue"],"must_accept":[],"needed":1,"owners":["finance"],"product":"consumer:helper","waived_by":null},{"edits":"sha256:6bc4af76bd6c1cfb18332c9757e1dfa1eefd3d37086062b796596ce119cfe732","evidence":"sha256:483e3326592cdb310635920a71a6cee67efefe2bd338ae779bfe999cf7ec2565","findings":["metric-d4f44c324e31"],"models":["shop.revenue"],"must_accept":[],"needed":1,"owners":["finance"],"product":"revenue","waived_by":null},{"edits":"sha256:c60147cfffa2076bdcc5d65bd52afd5c8c75fa548714285111d8f75ef0b22e45","evidence":"sha256:6735ceab0bdeb78b218ba20d519d47066a03b76e79ae2916c1b953637db34359","findings":[],"models":["shop.by_region","shop.customers","shop.days","shop.headcount","shop.homes","shop.latest","shop.ledger","shop.moves","shop.orders","shop.paid","shop.regions","shop.zones"],"must_accept":[],"needed":1,"owners":["sales"],"product":"sales","waived_by":null},{"edits":"sha256:3e3bd91484f6d145df61d419fd2b51e4d3f0ce2ed73bcbfa0f542e8943de259a","evidence":"sha256:f23d24227023317e3bda6a0b961df926911ed02ecefee6f0fd3e278ae72a41e1","findings":["policy-e20551f8974e","tag-3d7b3324ae56","tag-969f7ab07cc3"],"models":["shop.customers"],"must_accept":[],"needed":1,"owners":["role:steward"],"product":"stewardship","waived_by":null}],"rollback":{"how":"There is no earlier release to return to. To take a model away again, release the project without it.","limits":[],"restores":null},"tests":[{"failure":null,"file":"tests/test_revenue.yaml","model":"shop.revenue","name":"test_revenue"}],"told":[]}
f3f328f2-59e2-4795-b8aa-fb3aa9811af1	2	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	released	sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f	\N	\N	1	\N	sha256:c129c34ab45574f35adc5b2b17f62b80a9b52426817cd681371934a699d44085	{"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}	{"expect": [], "summary": "Leave out a test order"}	tidy	\N	key tidy	{"url": null, "commit": null, "authors": [], "repository": null}	2024-01-03 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	{"sub": "ci", "email": null, "groups": []}	f	\N	2025-01-01 12:00:03.264549+00	{"views": {}, "functions": {"max": {"volatile": false, "aggregate": true, "returns_set": false}, "sum": {"volatile": false, "aggregate": true, "returns_set": false}, "count": {"volatile": false, "aggregate": true, "returns_set": false}}, "relations": {"raw.orders": [{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}], "raw.customers": [{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}]}}	{"shop.revenue": "b1116846-78b6-4a29-b961-5b1ab0841c41"}	{"roots": {}, "patches": {}, "decisions": [], "handovers": {}, "forward_only": []}	{"attached":[],"audits":[],"awaited":[],"backfills":[{"intervals":null,"method":"built","model":"shop.revenue"}],"changes":[{"category":"breaking","change":"direct","columns":["day","revenue"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":{"max":"40","mean":"35","min":"30","sum":"70"}},"before":{"null_share":0.0,"nulls":0,"numbers":{"max":"70","mean":"50","min":"30","sum":"100"}},"changed":1,"name":"revenue","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["day"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[],"changed":[{"after":["2024-01-02","40"],"before":["2024-01-02","70"]}],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.revenue","preview":null,"product":"revenue","reasons":["its rows can change"],"rebuild":true,"row_set":true,"rows":{"added":0,"changed":1,"removed":0,"unchanged":1},"schema":null,"sql_diff":"--- a/models/revenue.sql\\n+++ b/models/revenue.sql\\n@@ -1,2 +1,2 @@\\n MODEL (name shop.revenue, kind FULL, grain day);\\n-SELECT day, SUM(total) AS revenue FROM shop.orders GROUP BY day;\\n+SELECT day, SUM(total) AS revenue FROM shop.orders WHERE id IS DISTINCT FROM 3 GROUP BY day;\\n","unmeasured":[]}],"cleared":[],"consumers":[{"moved":["shop.revenue"],"name":"helper","owners":["finance"],"reached":["shop.revenue"],"type":"agent"}],"contracts":[{"broken":[],"file":"contracts/revenue.yaml","held":7,"product":"revenue","unchecked":[],"version":{"after":"1.0.0","before":"1.0.0"}}],"decisions":[],"downstream":[],"environments":[],"evals":[{"after":[["1"]],"before":[["1"]],"consumer":"helper","name":"first_day","pass_rate":null,"passed":true,"question":"select count(*) from shop.revenue where day = '2024-01-01'","ranking":null,"released":false,"restricted":false,"verdict":"the answer is 1, as expected"}],"files":[],"findings":[{"asks":{"approvals":1,"name":"revenue","owners":["finance"]},"check":"metric","effects":[],"grade":"suspicious","id":"metric-64e98518a22d","message":"the metric `revenue` falls by 30%, from 100 to 70; its tolerance is 1%","model":"shop.revenue"},{"asks":{"approvals":1,"name":"consumer:helper","owners":["finance"]},"check":"consumer","effects":[],"grade":"review","id":"consumer-00791c0f9b34","message":"what the consumer `helper` reads moves: 1 row changed in `revenue`, of 2 before","model":"shop.revenue"},{"asks":null,"check":"diff","effects":[],"grade":"review","id":"diff-c4014c264527","message":"1 row changed in `revenue`, of 2 before","model":"shop.revenue"}],"freshness":[],"metrics":[{"by":[],"definition":{"after":"SELECT sum(revenue) FROM shop.revenue","before":"SELECT sum(revenue) FROM shop.revenue"},"drifted":false,"model":"shop.revenue","moves_later":false,"name":"revenue","owners":["finance"],"restricted":false,"served":null,"tolerance":0.01,"total":{"after":"70","before":"100"}}],"policies":[],"requirements":[{"edits":"sha256:1d31d4cbd79539eabf9e1c2f57ab4a937ddff3dac68fc7dc846e6732071df878","evidence":"sha256:7df1ede5f60f80255f4aab61c07e4896d5c38a3d97ac4d71fe52da58398f176d","findings":["consumer-00791c0f9b34"],"models":["shop.revenue"],"must_accept":[],"needed":1,"owners":["finance"],"product":"consumer:helper","waived_by":null},{"edits":"sha256:1d31d4cbd79539eabf9e1c2f57ab4a937ddff3dac68fc7dc846e6732071df878","evidence":"sha256:99be7fa9e722aeca652aef578dc32162e692dd1d28fa24c0a43980c1e8348b7f","findings":["diff-c4014c264527","metric-64e98518a22d"],"models":["shop.revenue"],"must_accept":["metric-64e98518a22d"],"needed":1,"owners":["finance"],"product":"revenue","waived_by":null}],"rollback":{"how":"For 7 days, `assent rollback` makes a plan that restores the code and the rows of release 1, which are kept. Once prod has a later release, that plan is reviewed as usual, and what the later one has reached is built afresh.","limits":["Whatever has come due since is computed from the sources as they are then: `shop.revenue`."],"restores":1},"tests":[{"failure":null,"file":"tests/test_revenue.yaml","model":"shop.revenue","name":"test_revenue"}],"told":[]}
0e7fb651-ab67-40a3-8636-b8cd4d28e119	6	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	in_review	sha256:55498225efb967dc150f2ddf7c52c7377223f3a60943bce05af13b11fefb3546	\N	\N	5	\N	sha256:f746af2873d94582a3cf495442302e6e961e789e3bd8cf577eef1798f6592a03	{"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}	{"expect": [], "summary": "Count the orders"}	count	\N	key count	{"url": null, "commit": null, "authors": [], "repository": null}	2024-01-04 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	\N	f	\N	2025-01-01 12:00:06.728178+00	{"views": {}, "functions": {"max": {"volatile": false, "aggregate": true, "returns_set": false}, "sum": {"volatile": false, "aggregate": true, "returns_set": false}, "count": {"volatile": false, "aggregate": true, "returns_set": false}}, "relations": {"raw.orders": [{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}], "raw.customers": [{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}]}}	{"shop.revenue": "8a27affb-4fe1-4afa-ac0a-4f5045f8e3bd"}	{"roots": {}, "patches": {}, "decisions": [], "handovers": {}, "forward_only": []}	{"attached":[{"attached_at":"2025-01-01T12:00:06.897740Z","attached_by":{"email":null,"groups":[],"sub":"ci"},"result":{"name":"smoke","passed":true,"score":null,"summary":null,"url":null}}],"audits":[],"awaited":[],"backfills":[{"intervals":null,"method":"built","model":"shop.revenue"}],"changes":[{"category":null,"change":"metadata","columns":[],"diff":null,"drift":null,"follows":null,"kind":"SEED","model":"shop.zones","preview":null,"product":"sales","reasons":["`description` changed"],"rebuild":false,"row_set":false,"rows":null,"schema":null,"sql_diff":"--- a/models/zones.sql\\n+++ b/models/zones.sql\\n@@ -1 +1 @@\\n-MODEL (name shop.zones, kind SEED (path '../seeds/zones.csv'), grain country);\\n+MODEL (name shop.zones, kind SEED (path '../seeds/zones.csv'), grain country, description 'Countries by region');\\n","unmeasured":[]},{"category":"non_breaking","change":"direct","columns":["orders"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"revenue","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["day"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.revenue","preview":null,"product":"revenue","reasons":["adds `orders`"],"rebuild":true,"row_set":false,"rows":{"added":0,"changed":0,"removed":0,"unchanged":3},"schema":{"added":[{"name":"orders","type":"bigint"}],"removed":[],"renamed":[],"reordered":false,"retyped":[]},"sql_diff":"--- a/models/revenue.sql\\n+++ b/models/revenue.sql\\n@@ -1,2 +1,2 @@\\n MODEL (name shop.revenue, kind FULL, grain day);\\n-SELECT day, SUM(total) AS revenue FROM shop.orders GROUP BY day;\\n+SELECT day, SUM(total) AS revenue, COUNT(*) AS orders FROM shop.orders GROUP BY day;\\n","unmeasured":[]}],"cleared":[],"consumers":[],"contracts":[{"broken":[],"file":"contracts/revenue.yaml","held":7,"product":"revenue","unchecked":[],"version":{"after":"1.0.0","before":"1.0.0"}}],"decisions":[],"downstream":[],"environments":[{"effect":"until its next plan, it shows the replaced tables of `shop.revenue`","name":"dev"}],"evals":[],"files":[],"findings":[{"asks":null,"check":"eval","effects":[],"grade":"expected","id":"eval-b2d7511ed7e3","message":"the eval `smoke`, which ci attached, passes","model":null},{"asks":null,"check":"schema","effects":[],"grade":"expected","id":"schema-70c5a7e8dba2","message":"it gains `orders`","model":"shop.revenue"}],"freshness":[],"metrics":[],"policies":[],"requirements":[{"edits":"sha256:098ffabfe267c39f479c1ef3474e17d530076e870b726b09f57942dfe198a9c9","evidence":"sha256:e93d59be63330417338caa39400f65f031da1609f119cf37b423ac526947a771","findings":[],"models":["shop.revenue"],"must_accept":[],"needed":1,"owners":["finance"],"product":"revenue","waived_by":null},{"edits":"sha256:707b6c99ca5b5a6c43fe5e2704501d60e8398351810ad757fbd3604adf4ad9fb","evidence":"sha256:f73fa8ca38fa56a20e6d44bbd651f0011d3ccbe00233698ef2e9095c210594de","findings":[],"models":["shop.zones"],"must_accept":[],"needed":1,"owners":["sales"],"product":"sales","waived_by":null}],"rollback":{"how":"For 7 days, `assent rollback` makes a plan that restores the code and the rows of release 5, which are kept. Once prod has a later release, that plan is reviewed as usual, and what the later one has reached is built afresh.","limits":["Whatever has come due since is computed from the sources as they are then: `shop.revenue`."],"restores":5},"tests":[{"failure":null,"file":"tests/test_revenue.yaml","model":"shop.revenue","name":"test_revenue"}],"told":[]}
fe6a76da-9fc3-457b-a88d-cc6332451567	4	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f	released	sha256:b7b7bc726431cf9b9214b376b34fdc2ea631231037981429990968ea71ac96f2	\N	\N	3	\N	sha256:7f42dfab9ebeb95ded9e292afa642ddc4fb61c5b9718f982cca2a765ec321038	{"end": null, "start": null, "select": [], "restate": [], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}	{"expect": [], "summary": null}	\N	\N	fe6a76da-9fc3-457b-a88d-cc6332451567	{"url": null, "commit": null, "authors": [], "repository": null}	2024-01-04 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	{"sub": "ci", "email": null, "groups": []}	f	\N	2025-01-01 12:00:05.507287+00	{"views": {}, "functions": {"max": {"volatile": false, "aggregate": true, "returns_set": false}, "sum": {"volatile": false, "aggregate": true, "returns_set": false}, "count": {"volatile": false, "aggregate": true, "returns_set": false}}, "relations": {"raw.orders": [{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}], "raw.customers": [{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}]}}	{"shop.headcount": "f5047101-4700-40d2-9b3a-bae5707e0517"}	{"roots": {}, "patches": {}, "decisions": [], "handovers": {}, "forward_only": []}	{"attached":[],"audits":[],"awaited":[],"backfills":[{"intervals":null,"method":"built","model":"shop.headcount"}],"changes":[{"category":"breaking","change":"direct","columns":["customers"],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"customers","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":[],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[],"changed":[],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.headcount","preview":null,"product":"sales","reasons":["the expression of `customers` changed"],"rebuild":true,"row_set":false,"rows":{"added":0,"changed":0,"removed":0,"unchanged":1},"schema":null,"sql_diff":"--- a/models/headcount.sql\\n+++ b/models/headcount.sql\\n@@ -1,3 +1,3 @@\\n /* It reads no column but `id`, so an edit to `region` must leave it alone. */\\n MODEL (name shop.headcount, kind FULL);\\n-SELECT COUNT(id) AS customers FROM shop.regions;\\n+SELECT COUNT(DISTINCT id) AS customers FROM shop.regions;\\n","unmeasured":[]}],"cleared":[],"consumers":[],"contracts":[],"decisions":[],"downstream":[],"environments":[],"evals":[],"files":[],"findings":[],"freshness":[],"metrics":[],"policies":[],"requirements":[],"rollback":{"how":"For 7 days, `assent rollback` makes a plan that restores the code and the rows of release 3, which are kept. Once dev has a later release, that plan is reviewed as usual, and what the later one has reached is built afresh.","limits":["Whatever has come due since is computed from the sources as they are then: `shop.headcount`."],"restores":3},"tests":[],"told":[]}
28a7c15b-6264-4739-9215-85c95e37bb40	5	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	released	sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b	\N	\N	3	\N	sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88	{"end": "2024-01-02", "start": "2024-01-02", "select": [], "restate": ["shop.orders"], "categories": {}, "forward_only": false, "min_intervals": null, "effective_from": null, "allow_destructive": []}	{"expect": [], "summary": "A late correction"}	\N	\N	28a7c15b-6264-4739-9215-85c95e37bb40	{"url": null, "commit": null, "authors": [], "repository": null}	2024-01-04 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	{"sub": "ci", "email": null, "groups": []}	f	\N	2025-01-01 12:00:05.898825+00	{"views": {}, "functions": {"max": {"volatile": false, "aggregate": true, "returns_set": false}, "sum": {"volatile": false, "aggregate": true, "returns_set": false}, "count": {"volatile": false, "aggregate": true, "returns_set": false}}, "relations": {"raw.orders": [{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}], "raw.customers": [{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}]}}	{}	{"roots": {"shop.orders": {"end": "2024-01-03T00:00:00Z", "start": "2024-01-02T00:00:00Z"}}, "patches": {"shop.orders": {"rows": "_assent_data.shop__orders__7a14ecfc7912442aa68fe1d64c2ede7a", "extent": {"window": {"end": "2024-01-03T00:00:00Z", "start": "2024-01-02T00:00:00Z"}}, "displaced": "_assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6"}, "shop.revenue": {"rows": "_assent_data.shop__revenue__178836ae88024319ab6d09b91208d545", "extent": "whole", "displaced": "_assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f"}}, "decisions": [], "handovers": {}, "forward_only": []}	{"attached":[],"audits":[{"audit":"not_null(columns := (id))","blocking":true,"model":"shop.orders","outcome":"passed"},{"audit":"at_most(column := total)","blocking":true,"model":"shop.orders","outcome":"passed"}],"awaited":[],"backfills":[{"intervals":[{"end":"2024-01-03T00:00:00Z","start":"2024-01-02T00:00:00Z"}],"method":"patched","model":"shop.orders"},{"intervals":null,"method":"patched","model":"shop.revenue"}],"changes":[{"category":null,"change":"restated","columns":[],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"customer_id","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":{"max":"60","mean":"35.8333333333333333","min":"10","sum":"215"}},"before":{"null_share":0.0,"nulls":0,"numbers":{"max":"60","mean":"35","min":"10","sum":"210"}},"changed":1,"name":"total","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["id"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[],"changed":[{"after":["3","2","2024-01-02","35"],"before":["3","2","2024-01-02","30"]}],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"INCREMENTAL_BY_TIME_RANGE","model":"shop.orders","preview":null,"product":"sales","reasons":["it is restated"],"rebuild":false,"row_set":true,"rows":{"added":0,"changed":1,"removed":0,"unchanged":5},"schema":null,"sql_diff":null,"unmeasured":[]},{"category":null,"change":"restated","columns":[],"diff":{"columns":[{"after":{"null_share":0.0,"nulls":0,"numbers":null},"before":{"null_share":0.0,"nulls":0,"numbers":null},"changed":0,"name":"day","restricted":false,"tolerance":null},{"after":{"null_share":0.0,"nulls":0,"numbers":{"max":"110","mean":"71.6666666666666667","min":"30","sum":"215"}},"before":{"null_share":0.0,"nulls":0,"numbers":{"max":"110","mean":"70","min":"30","sum":"210"}},"changed":1,"name":"revenue","restricted":false,"tolerance":null}],"concentration":[],"float_tolerance":1e-9,"ignored":[],"key":["day"],"repeated_keys":0,"repeated_keys_after":0,"repeated_keys_before":0,"samples":{"added":[],"changed":[{"after":["2024-01-02","75"],"before":["2024-01-02","70"]}],"removed":[]},"upper_bound":false},"drift":null,"follows":null,"kind":"FULL","model":"shop.revenue","preview":null,"product":"revenue","reasons":["it reads rows that are restated"],"rebuild":false,"row_set":true,"rows":{"added":0,"changed":1,"removed":0,"unchanged":2},"schema":null,"sql_diff":null,"unmeasured":[]}],"cleared":[],"consumers":[{"moved":["shop.revenue"],"name":"helper","owners":["finance"],"reached":["shop.revenue"],"type":"agent"}],"contracts":[{"broken":[],"file":"contracts/revenue.yaml","held":7,"product":"revenue","unchecked":[],"version":{"after":"1.0.0","before":"1.0.0"}}],"decisions":[],"downstream":[],"environments":[{"effect":"it shares the patched rows of `shop.orders`, `shop.revenue`","name":"dev"}],"evals":[{"after":[["1"]],"before":[["1"]],"consumer":"helper","name":"first_day","pass_rate":null,"passed":true,"question":"select count(*) from shop.revenue where day = '2024-01-01'","ranking":null,"released":false,"restricted":false,"verdict":"the answer is 1, as expected"}],"files":[],"findings":[{"asks":{"approvals":1,"name":"revenue","owners":["finance"]},"check":"metric","effects":[],"grade":"suspicious","id":"metric-64e98518a22d","message":"the metric `revenue` rises by 2.4%, from 210 to 215; its tolerance is 1%","model":"shop.revenue"},{"asks":null,"check":"diff","effects":[],"grade":"review","id":"diff-ccd38553091b","message":"1 row changed in `total`, of 6 before","model":"shop.orders"},{"asks":{"approvals":1,"name":"consumer:helper","owners":["finance"]},"check":"consumer","effects":[],"grade":"review","id":"consumer-00791c0f9b34","message":"what the consumer `helper` reads moves: 1 row changed in `revenue`, of 3 before","model":"shop.revenue"},{"asks":null,"check":"diff","effects":[],"grade":"review","id":"diff-c4014c264527","message":"1 row changed in `revenue`, of 3 before","model":"shop.revenue"}],"freshness":[],"metrics":[{"by":[],"definition":{"after":"SELECT sum(revenue) FROM shop.revenue","before":"SELECT sum(revenue) FROM shop.revenue"},"drifted":false,"model":"shop.revenue","moves_later":false,"name":"revenue","owners":["finance"],"restricted":false,"served":null,"tolerance":0.01,"total":{"after":"215","before":"210"}}],"policies":[],"requirements":[{"edits":"sha256:48e23f7a71716cd9282dfe292949a1b37e0a0c3829243560a75e507cabec2404","evidence":"sha256:960e3b77e27248b4531ed96761d9e3b53920c041aeeab7cd7e5642f558678081","findings":["consumer-00791c0f9b34"],"models":["shop.revenue"],"must_accept":[],"needed":1,"owners":["finance"],"product":"consumer:helper","waived_by":null},{"edits":"sha256:48e23f7a71716cd9282dfe292949a1b37e0a0c3829243560a75e507cabec2404","evidence":"sha256:1c7def945df452adf3509153fdb3cad61abfb1f9c9154e1d44692e06d24926c3","findings":["diff-c4014c264527","metric-64e98518a22d"],"models":["shop.revenue"],"must_accept":["metric-64e98518a22d"],"needed":1,"owners":["finance"],"product":"revenue","waived_by":null},{"edits":"sha256:ee3724372fa5e29eca97fa5ec45b62e0e6ddd3b1a78b520661a400e5435f01e2","evidence":"sha256:544a6a9279cb3ae326f18cc0b3e820b9569765c2251fcb45c300a8e5bd8c9482","findings":["diff-ccd38553091b"],"models":["shop.orders"],"must_accept":[],"needed":1,"owners":["sales"],"product":"sales","waived_by":null}],"rollback":{"how":"For 7 days, `assent rollback` makes a plan that restores the code and the rows of release 3, which are kept. Once prod has a later release, that plan is reviewed as usual, and what the later one has reached is built afresh.","limits":["Whatever has come due since is computed from the sources as they are then: `shop.orders`, `shop.revenue`."],"restores":3},"tests":[{"failure":null,"file":"tests/test_revenue.yaml","model":"shop.revenue","name":"test_revenue"}],"told":[]}
\.
COPY public.product_releases (environment_id, product, number, version, released_at, summary) FROM stdin;
c9884360-e414-4fa4-b548-5396c95d2593	revenue	1	1.0.0	2025-01-01 12:00:03.111319+00	First release
c9884360-e414-4fa4-b548-5396c95d2593	sales	1	\N	2025-01-01 12:00:03.111319+00	First release
c9884360-e414-4fa4-b548-5396c95d2593	revenue	2	1.0.0	2025-01-01 12:00:03.707172+00	Leave out a test order
c9884360-e414-4fa4-b548-5396c95d2593	revenue	3	1.0.0	2025-01-01 12:00:04.076275+00	It was a real order
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	sales	4	\N	2025-01-01 12:00:05.726905+00	\N
c9884360-e414-4fa4-b548-5396c95d2593	revenue	5	1.0.0	2025-01-01 12:00:06.438329+00	A late correction
c9884360-e414-4fa4-b548-5396c95d2593	sales	5	\N	2025-01-01 12:00:06.438329+00	A late correction
\.
COPY public.projects (id, "position", name, warehouse, scheduler, scheduler_select, allow_self_approval, swept_at, created_at) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	1	shop	default	f	{}	f	2025-01-01 12:00:01.90157+00	2025-01-01 12:00:01.901363+00
\.
COPY public.pull_requests (project_id, number, key, memory, due_at, leased_until) FROM stdin;
\.
COPY public.releases (project_id, number, environment_id, plan_id, record, envelope, released_at) FROM stdin;
2df770a0-ae5f-4ac2-8fb9-822527485de7	1	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	{"bundle": "sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88", "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "key_id": "ed25519:8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c", "number": 1, "source": {"url": null, "commit": "0123abc", "authors": ["ana"], "repository": null}, "changes": [{"kind": "VIEW", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.customers", "moved": {}, "change": "added", "schema": null, "columns": ["id", "email", "country"], "product": "sales", "rebuild": false, "row_set": true, "category": null}, {"kind": "SCD_TYPE_2_BY_COLUMN", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.homes", "moved": {}, "change": "added", "schema": null, "columns": ["id", "country", "valid_from", "valid_to"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "SCD_TYPE_2_BY_TIME", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.moves", "moved": {}, "change": "added", "schema": null, "columns": ["id", "country", "updated_at", "valid_from", "valid_to"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "EMBEDDED", "rows": null, "model": "shop.paid", "moved": {}, "change": "added", "schema": null, "columns": ["id", "customer_id", "day", "total"], "product": "sales", "rebuild": false, "row_set": true, "category": null}, {"kind": "SEED", "rows": {"added": 3, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.zones", "moved": {}, "change": "added", "schema": null, "columns": ["country", "region"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "INCREMENTAL_BY_PARTITION", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.days", "moved": {}, "change": "added", "schema": null, "columns": ["day", "orders"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "INCREMENTAL_BY_UNIQUE_KEY", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.latest", "moved": {}, "change": "added", "schema": null, "columns": ["customer_id", "day"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "INCREMENTAL_UNMANAGED", "rows": {"added": 4, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.ledger", "moved": {}, "change": "added", "schema": null, "columns": ["id"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "INCREMENTAL_BY_TIME_RANGE", "rows": {"added": 4, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.orders", "moved": {}, "change": "added", "schema": null, "columns": ["id", "customer_id", "day", "total"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "FULL", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.regions", "moved": {}, "change": "added", "schema": null, "columns": ["id", "region"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "MANAGED", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.by_region", "moved": {}, "change": "added", "schema": null, "columns": ["region", "customers"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "FULL", "rows": {"added": 1, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.headcount", "moved": {}, "change": "added", "schema": null, "columns": ["customers"], "product": "sales", "rebuild": true, "row_set": true, "category": null}, {"kind": "FULL", "rows": {"added": 2, "changed": 0, "removed": 0, "unchanged": 0}, "model": "shop.revenue", "moved": {}, "change": "added", "schema": null, "columns": ["day", "revenue"], "product": "revenue", "rebuild": true, "row_set": true, "category": null}], "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "project": {"id": "2df770a0-ae5f-4ac2-8fb9-822527485de7", "name": "shop"}, "reviews": [{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "decision": "approve", "evidence": ["sha256:1ef6635ebe67e7f1a3ba3fb8c408855ddd5759c4085e6d137054db75d28d6d95", "sha256:483e3326592cdb310635920a71a6cee67efefe2bd338ae779bfe999cf7ec2565"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:02.806435Z", "self_review": false}, {"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "decision": "approve", "evidence": ["sha256:6735ceab0bdeb78b218ba20d519d47066a03b76e79ae2916c1b953637db34359"], "reviewer": {"sub": "sales", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:02.875415Z", "self_review": false}, {"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "decision": "approve", "evidence": ["sha256:f23d24227023317e3bda6a0b961df926911ed02ecefee6f0fd3e278ae72a41e1"], "reviewer": {"sub": "steward", "email": null, "groups": []}, "standing": {"steward": true, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:02.944029Z", "self_review": false}], "summary": "First release", "evidence": {"evals": [{"name": "helper/first_day", "model": null, "passed": true}], "files": ["audits/at_most.sql", "config.yaml", "contracts/revenue.yaml", "external_models.yaml", "governance.yaml", "seeds/zones.csv", "tests/test_revenue.yaml"], "tests": [{"name": "test_revenue", "model": "shop.revenue", "passed": true}], "audits": [{"name": "not_null", "model": "shop.orders", "blocking": true, "failing_rows": 0}, {"name": "at_most", "model": "shop.orders", "blocking": true, "failing_rows": 0}], "metrics": [{"name": "revenue", "moved": true}], "unmoved": [], "attached": [], "findings": [{"id": "tag-969f7ab07cc3", "check": "tag", "grade": "review", "model": null, "effects": []}, {"id": "policy-e20551f8974e", "check": "policy", "grade": "review", "model": "shop.customers", "effects": []}, {"id": "tag-3d7b3324ae56", "check": "tag", "grade": "review", "model": "shop.customers", "effects": []}, {"id": "consumer-59c084bd7077", "check": "consumer", "grade": "review", "model": "shop.revenue", "effects": []}, {"id": "metric-d4f44c324e31", "check": "metric", "grade": "review", "model": "shop.revenue", "effects": []}], "policies": [{"role": "released_analyst", "model": "shop.customers", "rows_after": 1, "rows_before": null}], "consumers": [], "contracts": [{"name": "revenue", "model": null, "passed": true}], "freshness": [], "requirements": [{"models": ["shop.revenue"], "product": "consumer:helper", "must_accept": []}, {"models": ["shop.revenue"], "product": "revenue", "must_accept": []}, {"models": ["shop.by_region", "shop.customers", "shop.days", "shop.headcount", "shop.homes", "shop.latest", "shop.ledger", "shop.moves", "shop.orders", "shop.paid", "shop.regions", "shop.zones"], "product": "sales", "must_accept": []}, {"models": ["shop.customers"], "product": "stewardship", "must_accept": []}]}, "previous": null, "products": {"revenue": "1.0.0"}, "promoter": {"sub": "ci", "email": null, "groups": []}, "approvals": [{"needed": 1, "owners": ["finance"], "product": "consumer:helper", "evidence": "sha256:1ef6635ebe67e7f1a3ba3fb8c408855ddd5759c4085e6d137054db75d28d6d95", "satisfied": true, "waived_by": null, "approved_by": ["finance"], "rejected_by": []}, {"needed": 1, "owners": ["finance"], "product": "revenue", "evidence": "sha256:483e3326592cdb310635920a71a6cee67efefe2bd338ae779bfe999cf7ec2565", "satisfied": true, "waived_by": null, "approved_by": ["finance"], "rejected_by": []}, {"needed": 1, "owners": ["sales"], "product": "sales", "evidence": "sha256:6735ceab0bdeb78b218ba20d519d47066a03b76e79ae2916c1b953637db34359", "satisfied": true, "waived_by": null, "approved_by": ["sales"], "rejected_by": []}, {"needed": 1, "owners": ["role:steward"], "product": "stewardship", "evidence": "sha256:f23d24227023317e3bda6a0b961df926911ed02ecefee6f0fd3e278ae72a41e1", "satisfied": true, "waived_by": null, "approved_by": ["steward"], "rejected_by": []}], "backfills": [{"model": "shop.homes", "method": "built", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]}, {"model": "shop.moves", "method": "built", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]}, {"model": "shop.zones", "method": "built", "intervals": null}, {"model": "shop.days", "method": "built", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]}, {"model": "shop.latest", "method": "built", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]}, {"model": "shop.ledger", "method": "built", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]}, {"model": "shop.orders", "method": "built", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]}, {"model": "shop.regions", "method": "built", "intervals": null}, {"model": "shop.by_region", "method": "built", "intervals": null}, {"model": "shop.headcount", "method": "built", "intervals": null}, {"model": "shop.revenue", "method": "built", "intervals": null}], "decisions": [], "protected": true, "submitter": {"sub": "ci", "email": null, "groups": []}, "break_glass": null, "environment": "prod", "released_at": "2025-01-01T12:00:03.111319Z", "rollback_of": null, "base_release": null, "record_digest": "sha256:2fe930ef5c64352f0261d6cc5f976eb5c3878f04a2350d1bef5ac3c4e49cf137", "execution_time": "2024-01-03T00:00:00Z", "self_approval_allowed": false}	{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJwcmVkaWNhdGUiOnsiYXBwcm92YWxzIjpbeyJhcHByb3ZlZF9ieSI6WyJmaW5hbmNlIl0sImV2aWRlbmNlIjoic2hhMjU2OjFlZjY2MzVlYmU2N2U3ZjFhM2JhM2ZiOGM0MDg4NTVkZGQ1NzU5YzQwODVlNmQxMzcwNTRkYjc1ZDI4ZDZkOTUiLCJuZWVkZWQiOjEsIm93bmVycyI6WyJmaW5hbmNlIl0sInByb2R1Y3QiOiJjb25zdW1lcjpoZWxwZXIiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfSx7ImFwcHJvdmVkX2J5IjpbImZpbmFuY2UiXSwiZXZpZGVuY2UiOiJzaGEyNTY6NDgzZTMzMjY1OTJjZGIzMTA2MzU5MjBhNzFhNmNlZTY3ZWZlZmUyYmQzMzhhZTc3OWJmZTk5OWNmN2VjMjU2NSIsIm5lZWRlZCI6MSwib3duZXJzIjpbImZpbmFuY2UiXSwicHJvZHVjdCI6InJldmVudWUiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfSx7ImFwcHJvdmVkX2J5IjpbInNhbGVzIl0sImV2aWRlbmNlIjoic2hhMjU2OjY3MzVjZWFiMGJkZWI3OGIyMThiYTIwZDUxOWQ0NzA2NmEwM2I3NmU3OWFlMjkxNmMxYjk1MzYzN2RiMzQzNTkiLCJuZWVkZWQiOjEsIm93bmVycyI6WyJzYWxlcyJdLCJwcm9kdWN0Ijoic2FsZXMiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfSx7ImFwcHJvdmVkX2J5IjpbInN0ZXdhcmQiXSwiZXZpZGVuY2UiOiJzaGEyNTY6ZjIzZDI0MjI3MDIzMzE3ZTNiZGE2YTBiOTYxZGY5MjY5MTFlZDAyZWNlZmVlNmYwZmQzZTI3OGFlNzJhNDFlMSIsIm5lZWRlZCI6MSwib3duZXJzIjpbInJvbGU6c3Rld2FyZCJdLCJwcm9kdWN0Ijoic3Rld2FyZHNoaXAiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfV0sImJhY2tmaWxscyI6W3siaW50ZXJ2YWxzIjpbeyJlbmQiOiIyMDI0LTAxLTAzVDAwOjAwOjAwWiIsInN0YXJ0IjoiMjAyNC0wMS0wMVQwMDowMDowMFoifV0sIm1ldGhvZCI6ImJ1aWx0IiwibW9kZWwiOiJzaG9wLmhvbWVzIn0seyJpbnRlcnZhbHMiOlt7ImVuZCI6IjIwMjQtMDEtMDNUMDA6MDA6MDBaIiwic3RhcnQiOiIyMDI0LTAxLTAxVDAwOjAwOjAwWiJ9XSwibWV0aG9kIjoiYnVpbHQiLCJtb2RlbCI6InNob3AubW92ZXMifSx7ImludGVydmFscyI6bnVsbCwibWV0aG9kIjoiYnVpbHQiLCJtb2RlbCI6InNob3Auem9uZXMifSx7ImludGVydmFscyI6W3siZW5kIjoiMjAyNC0wMS0wM1QwMDowMDowMFoiLCJzdGFydCI6IjIwMjQtMDEtMDFUMDA6MDA6MDBaIn1dLCJtZXRob2QiOiJidWlsdCIsIm1vZGVsIjoic2hvcC5kYXlzIn0seyJpbnRlcnZhbHMiOlt7ImVuZCI6IjIwMjQtMDEtMDNUMDA6MDA6MDBaIiwic3RhcnQiOiIyMDI0LTAxLTAxVDAwOjAwOjAwWiJ9XSwibWV0aG9kIjoiYnVpbHQiLCJtb2RlbCI6InNob3AubGF0ZXN0In0seyJpbnRlcnZhbHMiOlt7ImVuZCI6IjIwMjQtMDEtMDNUMDA6MDA6MDBaIiwic3RhcnQiOiIyMDI0LTAxLTAxVDAwOjAwOjAwWiJ9XSwibWV0aG9kIjoiYnVpbHQiLCJtb2RlbCI6InNob3AubGVkZ2VyIn0seyJpbnRlcnZhbHMiOlt7ImVuZCI6IjIwMjQtMDEtMDNUMDA6MDA6MDBaIiwic3RhcnQiOiIyMDI0LTAxLTAxVDAwOjAwOjAwWiJ9XSwibWV0aG9kIjoiYnVpbHQiLCJtb2RlbCI6InNob3Aub3JkZXJzIn0seyJpbnRlcnZhbHMiOm51bGwsIm1ldGhvZCI6ImJ1aWx0IiwibW9kZWwiOiJzaG9wLnJlZ2lvbnMifSx7ImludGVydmFscyI6bnVsbCwibWV0aG9kIjoiYnVpbHQiLCJtb2RlbCI6InNob3AuYnlfcmVnaW9uIn0seyJpbnRlcnZhbHMiOm51bGwsIm1ldGhvZCI6ImJ1aWx0IiwibW9kZWwiOiJzaG9wLmhlYWRjb3VudCJ9LHsiaW50ZXJ2YWxzIjpudWxsLCJtZXRob2QiOiJidWlsdCIsIm1vZGVsIjoic2hvcC5yZXZlbnVlIn1dLCJiYXNlX3JlbGVhc2UiOm51bGwsImJyZWFrX2dsYXNzIjpudWxsLCJidW5kbGUiOiJzaGEyNTY6YjgyZGJkODdhZjIwYjMxOTEwMjdmM2JkZGE1ZWIxNThlMWJlMmZmYmRlNjE0OWU4MzM4MWE5OWE2MzYwMGM4OCIsImNoYW5nZXMiOlt7ImNhdGVnb3J5IjpudWxsLCJjaGFuZ2UiOiJhZGRlZCIsImNvbHVtbnMiOlsiaWQiLCJlbWFpbCIsImNvdW50cnkiXSwia2luZCI6IlZJRVciLCJtb2RlbCI6InNob3AuY3VzdG9tZXJzIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjpmYWxzZSwicm93X3NldCI6dHJ1ZSwicm93cyI6eyJhZGRlZCI6MiwiY2hhbmdlZCI6MCwicmVtb3ZlZCI6MCwidW5jaGFuZ2VkIjowfSwic2NoZW1hIjpudWxsfSx7ImNhdGVnb3J5IjpudWxsLCJjaGFuZ2UiOiJhZGRlZCIsImNvbHVtbnMiOlsiaWQiLCJjb3VudHJ5IiwidmFsaWRfZnJvbSIsInZhbGlkX3RvIl0sImtpbmQiOiJTQ0RfVFlQRV8yX0JZX0NPTFVNTiIsIm1vZGVsIjoic2hvcC5ob21lcyIsIm1vdmVkIjp7fSwicHJvZHVjdCI6InNhbGVzIiwicmVidWlsZCI6dHJ1ZSwicm93X3NldCI6dHJ1ZSwicm93cyI6eyJhZGRlZCI6MiwiY2hhbmdlZCI6MCwicmVtb3ZlZCI6MCwidW5jaGFuZ2VkIjowfSwic2NoZW1hIjpudWxsfSx7ImNhdGVnb3J5IjpudWxsLCJjaGFuZ2UiOiJhZGRlZCIsImNvbHVtbnMiOlsiaWQiLCJjb3VudHJ5IiwidXBkYXRlZF9hdCIsInZhbGlkX2Zyb20iLCJ2YWxpZF90byJdLCJraW5kIjoiU0NEX1RZUEVfMl9CWV9USU1FIiwibW9kZWwiOiJzaG9wLm1vdmVzIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjoyLCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJpZCIsImN1c3RvbWVyX2lkIiwiZGF5IiwidG90YWwiXSwia2luZCI6IkVNQkVEREVEIiwibW9kZWwiOiJzaG9wLnBhaWQiLCJtb3ZlZCI6e30sInByb2R1Y3QiOiJzYWxlcyIsInJlYnVpbGQiOmZhbHNlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjpudWxsLCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJjb3VudHJ5IiwicmVnaW9uIl0sImtpbmQiOiJTRUVEIiwibW9kZWwiOiJzaG9wLnpvbmVzIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjozLCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJkYXkiLCJvcmRlcnMiXSwia2luZCI6IklOQ1JFTUVOVEFMX0JZX1BBUlRJVElPTiIsIm1vZGVsIjoic2hvcC5kYXlzIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjoyLCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJjdXN0b21lcl9pZCIsImRheSJdLCJraW5kIjoiSU5DUkVNRU5UQUxfQllfVU5JUVVFX0tFWSIsIm1vZGVsIjoic2hvcC5sYXRlc3QiLCJtb3ZlZCI6e30sInByb2R1Y3QiOiJzYWxlcyIsInJlYnVpbGQiOnRydWUsInJvd19zZXQiOnRydWUsInJvd3MiOnsiYWRkZWQiOjIsImNoYW5nZWQiOjAsInJlbW92ZWQiOjAsInVuY2hhbmdlZCI6MH0sInNjaGVtYSI6bnVsbH0seyJjYXRlZ29yeSI6bnVsbCwiY2hhbmdlIjoiYWRkZWQiLCJjb2x1bW5zIjpbImlkIl0sImtpbmQiOiJJTkNSRU1FTlRBTF9VTk1BTkFHRUQiLCJtb2RlbCI6InNob3AubGVkZ2VyIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjo0LCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJpZCIsImN1c3RvbWVyX2lkIiwiZGF5IiwidG90YWwiXSwia2luZCI6IklOQ1JFTUVOVEFMX0JZX1RJTUVfUkFOR0UiLCJtb2RlbCI6InNob3Aub3JkZXJzIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjo0LCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJpZCIsInJlZ2lvbiJdLCJraW5kIjoiRlVMTCIsIm1vZGVsIjoic2hvcC5yZWdpb25zIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjoyLCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJyZWdpb24iLCJjdXN0b21lcnMiXSwia2luZCI6Ik1BTkFHRUQiLCJtb2RlbCI6InNob3AuYnlfcmVnaW9uIiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjoyLCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJjdXN0b21lcnMiXSwia2luZCI6IkZVTEwiLCJtb2RlbCI6InNob3AuaGVhZGNvdW50IiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0Ijp0cnVlLCJyb3dzIjp7ImFkZGVkIjoxLCJjaGFuZ2VkIjowLCJyZW1vdmVkIjowLCJ1bmNoYW5nZWQiOjB9LCJzY2hlbWEiOm51bGx9LHsiY2F0ZWdvcnkiOm51bGwsImNoYW5nZSI6ImFkZGVkIiwiY29sdW1ucyI6WyJkYXkiLCJyZXZlbnVlIl0sImtpbmQiOiJGVUxMIiwibW9kZWwiOiJzaG9wLnJldmVudWUiLCJtb3ZlZCI6e30sInByb2R1Y3QiOiJyZXZlbnVlIiwicmVidWlsZCI6dHJ1ZSwicm93X3NldCI6dHJ1ZSwicm93cyI6eyJhZGRlZCI6MiwiY2hhbmdlZCI6MCwicmVtb3ZlZCI6MCwidW5jaGFuZ2VkIjowfSwic2NoZW1hIjpudWxsfV0sImRlY2lzaW9ucyI6W10sImRpZ2VzdCI6InNoYTI1NjpiYzMwYjFmMjIwZjkxOGVlOWU1YmY2ODNlZmYzMWVmMTM3ODBjMWQzMWZmY2RkOGZhYTFmN2I3NzE1MGNlNzVhIiwiZW52aXJvbm1lbnQiOiJwcm9kIiwiZXZpZGVuY2UiOnsiYXR0YWNoZWQiOltdLCJhdWRpdHMiOlt7ImJsb2NraW5nIjp0cnVlLCJmYWlsaW5nX3Jvd3MiOjAsIm1vZGVsIjoic2hvcC5vcmRlcnMiLCJuYW1lIjoibm90X251bGwifSx7ImJsb2NraW5nIjp0cnVlLCJmYWlsaW5nX3Jvd3MiOjAsIm1vZGVsIjoic2hvcC5vcmRlcnMiLCJuYW1lIjoiYXRfbW9zdCJ9XSwiY29uc3VtZXJzIjpbXSwiY29udHJhY3RzIjpbeyJtb2RlbCI6bnVsbCwibmFtZSI6InJldmVudWUiLCJwYXNzZWQiOnRydWV9XSwiZXZhbHMiOlt7Im1vZGVsIjpudWxsLCJuYW1lIjoiaGVscGVyL2ZpcnN0X2RheSIsInBhc3NlZCI6dHJ1ZX1dLCJmaWxlcyI6WyJhdWRpdHMvYXRfbW9zdC5zcWwiLCJjb25maWcueWFtbCIsImNvbnRyYWN0cy9yZXZlbnVlLnlhbWwiLCJleHRlcm5hbF9tb2RlbHMueWFtbCIsImdvdmVybmFuY2UueWFtbCIsInNlZWRzL3pvbmVzLmNzdiIsInRlc3RzL3Rlc3RfcmV2ZW51ZS55YW1sIl0sImZpbmRpbmdzIjpbeyJjaGVjayI6InRhZyIsImVmZmVjdHMiOltdLCJncmFkZSI6InJldmlldyIsImlkIjoidGFnLTk2OWY3YWIwN2NjMyIsIm1vZGVsIjpudWxsfSx7ImNoZWNrIjoicG9saWN5IiwiZWZmZWN0cyI6W10sImdyYWRlIjoicmV2aWV3IiwiaWQiOiJwb2xpY3ktZTIwNTUxZjg5NzRlIiwibW9kZWwiOiJzaG9wLmN1c3RvbWVycyJ9LHsiY2hlY2siOiJ0YWciLCJlZmZlY3RzIjpbXSwiZ3JhZGUiOiJyZXZpZXciLCJpZCI6InRhZy0zZDdiMzMyNGFlNTYiLCJtb2RlbCI6InNob3AuY3VzdG9tZXJzIn0seyJjaGVjayI6ImNvbnN1bWVyIiwiZWZmZWN0cyI6W10sImdyYWRlIjoicmV2aWV3IiwiaWQiOiJjb25zdW1lci01OWMwODRiZDcwNzciLCJtb2RlbCI6InNob3AucmV2ZW51ZSJ9LHsiY2hlY2siOiJtZXRyaWMiLCJlZmZlY3RzIjpbXSwiZ3JhZGUiOiJyZXZpZXciLCJpZCI6Im1ldHJpYy1kNGY0NGMzMjRlMzEiLCJtb2RlbCI6InNob3AucmV2ZW51ZSJ9XSwiZnJlc2huZXNzIjpbXSwibWV0cmljcyI6W3sibW92ZWQiOnRydWUsIm5hbWUiOiJyZXZlbnVlIn1dLCJwb2xpY2llcyI6W3sibW9kZWwiOiJzaG9wLmN1c3RvbWVycyIsInJvbGUiOiJyZWxlYXNlZF9hbmFseXN0Iiwicm93c19hZnRlciI6MSwicm93c19iZWZvcmUiOm51bGx9XSwicmVxdWlyZW1lbnRzIjpbeyJtb2RlbHMiOlsic2hvcC5yZXZlbnVlIl0sIm11c3RfYWNjZXB0IjpbXSwicHJvZHVjdCI6ImNvbnN1bWVyOmhlbHBlciJ9LHsibW9kZWxzIjpbInNob3AucmV2ZW51ZSJdLCJtdXN0X2FjY2VwdCI6W10sInByb2R1Y3QiOiJyZXZlbnVlIn0seyJtb2RlbHMiOlsic2hvcC5ieV9yZWdpb24iLCJzaG9wLmN1c3RvbWVycyIsInNob3AuZGF5cyIsInNob3AuaGVhZGNvdW50Iiwic2hvcC5ob21lcyIsInNob3AubGF0ZXN0Iiwic2hvcC5sZWRnZXIiLCJzaG9wLm1vdmVzIiwic2hvcC5vcmRlcnMiLCJzaG9wLnBhaWQiLCJzaG9wLnJlZ2lvbnMiLCJzaG9wLnpvbmVzIl0sIm11c3RfYWNjZXB0IjpbXSwicHJvZHVjdCI6InNhbGVzIn0seyJtb2RlbHMiOlsic2hvcC5jdXN0b21lcnMiXSwibXVzdF9hY2NlcHQiOltdLCJwcm9kdWN0Ijoic3Rld2FyZHNoaXAifV0sInRlc3RzIjpbeyJtb2RlbCI6InNob3AucmV2ZW51ZSIsIm5hbWUiOiJ0ZXN0X3JldmVudWUiLCJwYXNzZWQiOnRydWV9XSwidW5tb3ZlZCI6W119LCJleGVjdXRpb25fdGltZSI6IjIwMjQtMDEtMDNUMDA6MDA6MDBaIiwia2V5X2lkIjoiZWQyNTUxOTo4YTg4ZTNkZDc0MDlmMTk1ZmQ1MmRiMmQzY2JhNWQ3MmNhNjcwOWJmMWQ5NDEyMWJmMzc0ODgwMWI0MGY2ZjVjIiwibnVtYmVyIjoxLCJwbGFuX2lkIjoiMzAxZjczYjQtMzFjNS00OWUxLTgxMmQtZGI4OGE0MGRiNTMyIiwicHJldmlvdXMiOm51bGwsInByb2R1Y3RzIjp7InJldmVudWUiOiIxLjAuMCJ9LCJwcm9qZWN0Ijp7ImlkIjoiMmRmNzcwYTAtYWU1Zi00YWMyLThmYjktODIyNTI3NDg1ZGU3IiwibmFtZSI6InNob3AifSwicHJvbW90ZXIiOnsiZW1haWwiOm51bGwsImdyb3VwcyI6W10sInN1YiI6ImNpIn0sInByb3RlY3RlZCI6dHJ1ZSwicmVsZWFzZWRfYXQiOiIyMDI1LTAxLTAxVDEyOjAwOjAzLjExMTMxOVoiLCJyZXZpZXdzIjpbeyJhY2NlcHQiOltdLCJhZnRlcndhcmRzIjpmYWxzZSwiY3JlYXRlZF9hdCI6IjIwMjUtMDEtMDFUMTI6MDA6MDIuODA2NDM1WiIsImRlY2lzaW9uIjoiYXBwcm92ZSIsImRpZ2VzdCI6InNoYTI1NjpiYzMwYjFmMjIwZjkxOGVlOWU1YmY2ODNlZmYzMWVmMTM3ODBjMWQzMWZmY2RkOGZhYTFmN2I3NzE1MGNlNzVhIiwiZXZpZGVuY2UiOlsic2hhMjU2OjFlZjY2MzVlYmU2N2U3ZjFhM2JhM2ZiOGM0MDg4NTVkZGQ1NzU5YzQwODVlNmQxMzcwNTRkYjc1ZDI4ZDZkOTUiLCJzaGEyNTY6NDgzZTMzMjY1OTJjZGIzMTA2MzU5MjBhNzFhNmNlZTY3ZWZlZmUyYmQzMzhhZTc3OWJmZTk5OWNmN2VjMjU2NSJdLCJub3RlIjoiUmVhZCwgYW5kIGFncmVlZCIsInBsYW5faWQiOiIzMDFmNzNiNC0zMWM1LTQ5ZTEtODEyZC1kYjg4YTQwZGI1MzIiLCJyZXZpZXdlciI6eyJlbWFpbCI6bnVsbCwiZ3JvdXBzIjpbXSwic3ViIjoiZmluYW5jZSJ9LCJzZWxmX3JldmlldyI6ZmFsc2UsInN0YW5kaW5nIjp7InJldmlld2VyIjp0cnVlLCJzdGV3YXJkIjpmYWxzZX19LHsiYWNjZXB0IjpbXSwiYWZ0ZXJ3YXJkcyI6ZmFsc2UsImNyZWF0ZWRfYXQiOiIyMDI1LTAxLTAxVDEyOjAwOjAyLjg3NTQxNVoiLCJkZWNpc2lvbiI6ImFwcHJvdmUiLCJkaWdlc3QiOiJzaGEyNTY6YmMzMGIxZjIyMGY5MThlZTllNWJmNjgzZWZmMzFlZjEzNzgwYzFkMzFmZmNkZDhmYWExZjdiNzcxNTBjZTc1YSIsImV2aWRlbmNlIjpbInNoYTI1Njo2NzM1Y2VhYjBiZGViNzhiMjE4YmEyMGQ1MTlkNDcwNjZhMDNiNzZlNzlhZTI5MTZjMWI5NTM2MzdkYjM0MzU5Il0sIm5vdGUiOiJSZWFkLCBhbmQgYWdyZWVkIiwicGxhbl9pZCI6IjMwMWY3M2I0LTMxYzUtNDllMS04MTJkLWRiODhhNDBkYjUzMiIsInJldmlld2VyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJzYWxlcyJ9LCJzZWxmX3JldmlldyI6ZmFsc2UsInN0YW5kaW5nIjp7InJldmlld2VyIjp0cnVlLCJzdGV3YXJkIjpmYWxzZX19LHsiYWNjZXB0IjpbXSwiYWZ0ZXJ3YXJkcyI6ZmFsc2UsImNyZWF0ZWRfYXQiOiIyMDI1LTAxLTAxVDEyOjAwOjAyLjk0NDAyOVoiLCJkZWNpc2lvbiI6ImFwcHJvdmUiLCJkaWdlc3QiOiJzaGEyNTY6YmMzMGIxZjIyMGY5MThlZTllNWJmNjgzZWZmMzFlZjEzNzgwYzFkMzFmZmNkZDhmYWExZjdiNzcxNTBjZTc1YSIsImV2aWRlbmNlIjpbInNoYTI1NjpmMjNkMjQyMjcwMjMzMTdlM2JkYTZhMGI5NjFkZjkyNjkxMWVkMDJlY2VmZWU2ZjBmZDNlMjc4YWU3MmE0MWUxIl0sIm5vdGUiOiJSZWFkLCBhbmQgYWdyZWVkIiwicGxhbl9pZCI6IjMwMWY3M2I0LTMxYzUtNDllMS04MTJkLWRiODhhNDBkYjUzMiIsInJldmlld2VyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJzdGV3YXJkIn0sInNlbGZfcmV2aWV3IjpmYWxzZSwic3RhbmRpbmciOnsicmV2aWV3ZXIiOnRydWUsInN0ZXdhcmQiOnRydWV9fV0sInJvbGxiYWNrX29mIjpudWxsLCJzZWxmX2FwcHJvdmFsX2FsbG93ZWQiOmZhbHNlLCJzb3VyY2UiOnsiYXV0aG9ycyI6WyJhbmEiXSwiY29tbWl0IjoiMDEyM2FiYyIsInJlcG9zaXRvcnkiOm51bGwsInVybCI6bnVsbH0sInN1Ym1pdHRlciI6eyJlbWFpbCI6bnVsbCwiZ3JvdXBzIjpbXSwic3ViIjoiY2kifSwic3VtbWFyeSI6IkZpcnN0IHJlbGVhc2UifSwicHJlZGljYXRlVHlwZSI6InVybjphc3NlbnQ6cmVsZWFzZTp2MSIsInN1YmplY3QiOlt7ImRpZ2VzdCI6eyJzaGEyNTYiOiJiODJkYmQ4N2FmMjBiMzE5MTAyN2YzYmRkYTVlYjE1OGUxYmUyZmZiZGU2MTQ5ZTgzMzgxYTk5YTYzNjAwYzg4In0sIm5hbWUiOiJidW5kbGUifSx7ImRpZ2VzdCI6eyJzaGEyNTYiOiJiYzMwYjFmMjIwZjkxOGVlOWU1YmY2ODNlZmYzMWVmMTM3ODBjMWQzMWZmY2RkOGZhYTFmN2I3NzE1MGNlNzVhIn0sIm5hbWUiOiJwYWNrZXQifV19","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"ed25519:8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","sig":"KcPIhhY1rTX52tjUBA35BhcbRbeeJQMsnNXSiNXoBmbs7odV/Uk+f7TiV/g+XHP4RYQM50719WOam6IF9WoaCw=="}]}	2025-01-01 12:00:03.111319+00
2df770a0-ae5f-4ac2-8fb9-822527485de7	2	c9884360-e414-4fa4-b548-5396c95d2593	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	{"bundle": "sha256:c129c34ab45574f35adc5b2b17f62b80a9b52426817cd681371934a699d44085", "digest": "sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f", "key_id": "ed25519:8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c", "number": 2, "source": {"url": null, "commit": null, "authors": [], "repository": null}, "changes": [{"kind": "FULL", "rows": {"added": 0, "changed": 1, "removed": 0, "unchanged": 1}, "model": "shop.revenue", "moved": {"revenue": 1}, "change": "direct", "schema": null, "columns": ["day", "revenue"], "product": "revenue", "rebuild": true, "row_set": true, "category": "breaking"}], "plan_id": "f3f328f2-59e2-4795-b8aa-fb3aa9811af1", "project": {"id": "2df770a0-ae5f-4ac2-8fb9-822527485de7", "name": "shop"}, "reviews": [{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f", "plan_id": "f3f328f2-59e2-4795-b8aa-fb3aa9811af1", "decision": "approve", "evidence": ["sha256:7df1ede5f60f80255f4aab61c07e4896d5c38a3d97ac4d71fe52da58398f176d", "sha256:99be7fa9e722aeca652aef578dc32162e692dd1d28fa24c0a43980c1e8348b7f"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:03.534302Z", "self_review": false}], "summary": "Leave out a test order", "evidence": {"evals": [{"name": "helper/first_day", "model": null, "passed": true}], "files": [], "tests": [{"name": "test_revenue", "model": "shop.revenue", "passed": true}], "audits": [], "metrics": [{"name": "revenue", "moved": true}], "unmoved": [], "attached": [], "findings": [{"id": "metric-64e98518a22d", "check": "metric", "grade": "suspicious", "model": "shop.revenue", "effects": []}, {"id": "consumer-00791c0f9b34", "check": "consumer", "grade": "review", "model": "shop.revenue", "effects": []}, {"id": "diff-c4014c264527", "check": "diff", "grade": "review", "model": "shop.revenue", "effects": []}], "policies": [], "consumers": [{"name": "helper", "moved": true}], "contracts": [{"name": "revenue", "model": null, "passed": true}], "freshness": [], "requirements": [{"models": ["shop.revenue"], "product": "consumer:helper", "must_accept": []}, {"models": ["shop.revenue"], "product": "revenue", "must_accept": ["metric-64e98518a22d"]}]}, "previous": "sha256:2fe930ef5c64352f0261d6cc5f976eb5c3878f04a2350d1bef5ac3c4e49cf137", "products": {"revenue": "1.0.0"}, "promoter": {"sub": "ci", "email": null, "groups": []}, "approvals": [{"needed": 1, "owners": ["finance"], "product": "consumer:helper", "evidence": "sha256:7df1ede5f60f80255f4aab61c07e4896d5c38a3d97ac4d71fe52da58398f176d", "satisfied": true, "waived_by": null, "approved_by": ["finance"], "rejected_by": []}, {"needed": 1, "owners": ["finance"], "product": "revenue", "evidence": "sha256:99be7fa9e722aeca652aef578dc32162e692dd1d28fa24c0a43980c1e8348b7f", "satisfied": true, "waived_by": null, "approved_by": ["finance"], "rejected_by": []}], "backfills": [{"model": "shop.revenue", "method": "built", "intervals": null}], "decisions": [], "protected": true, "submitter": {"sub": "ci", "email": null, "groups": []}, "break_glass": null, "environment": "prod", "released_at": "2025-01-01T12:00:03.707172Z", "rollback_of": null, "base_release": 1, "record_digest": "sha256:4390f55cd4262ed0ee4aafbe8539c683eff4ef4a706538b14cfe3825e5592a11", "execution_time": "2024-01-03T00:00:00Z", "self_approval_allowed": false}	{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJwcmVkaWNhdGUiOnsiYXBwcm92YWxzIjpbeyJhcHByb3ZlZF9ieSI6WyJmaW5hbmNlIl0sImV2aWRlbmNlIjoic2hhMjU2OjdkZjFlZGU1ZjYwZjgwMjU1ZjRhYWI2MWMwN2U0ODk2ZDVjMzhhM2Q5N2FjNGQ3MWZlNTJkYTU4Mzk4ZjE3NmQiLCJuZWVkZWQiOjEsIm93bmVycyI6WyJmaW5hbmNlIl0sInByb2R1Y3QiOiJjb25zdW1lcjpoZWxwZXIiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfSx7ImFwcHJvdmVkX2J5IjpbImZpbmFuY2UiXSwiZXZpZGVuY2UiOiJzaGEyNTY6OTliZTdmYTllNzIyYWVjYTY1MmFlZjU3OGRjMzIxNjJlNjkyZGQxZDI4ZmEyNGMwYTQzOTgwYzFlODM0OGI3ZiIsIm5lZWRlZCI6MSwib3duZXJzIjpbImZpbmFuY2UiXSwicHJvZHVjdCI6InJldmVudWUiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfV0sImJhY2tmaWxscyI6W3siaW50ZXJ2YWxzIjpudWxsLCJtZXRob2QiOiJidWlsdCIsIm1vZGVsIjoic2hvcC5yZXZlbnVlIn1dLCJiYXNlX3JlbGVhc2UiOjEsImJyZWFrX2dsYXNzIjpudWxsLCJidW5kbGUiOiJzaGEyNTY6YzEyOWMzNGFiNDU1NzRmMzVhZGM1YjJiMTdmNjJiODBhOWI1MjQyNjgxN2NkNjgxMzcxOTM0YTY5OWQ0NDA4NSIsImNoYW5nZXMiOlt7ImNhdGVnb3J5IjoiYnJlYWtpbmciLCJjaGFuZ2UiOiJkaXJlY3QiLCJjb2x1bW5zIjpbImRheSIsInJldmVudWUiXSwia2luZCI6IkZVTEwiLCJtb2RlbCI6InNob3AucmV2ZW51ZSIsIm1vdmVkIjp7InJldmVudWUiOjF9LCJwcm9kdWN0IjoicmV2ZW51ZSIsInJlYnVpbGQiOnRydWUsInJvd19zZXQiOnRydWUsInJvd3MiOnsiYWRkZWQiOjAsImNoYW5nZWQiOjEsInJlbW92ZWQiOjAsInVuY2hhbmdlZCI6MX0sInNjaGVtYSI6bnVsbH1dLCJkZWNpc2lvbnMiOltdLCJkaWdlc3QiOiJzaGEyNTY6Mzk4NWE1NjBhZGFkZDU0Zjg2YTZiYmJmZGRiMGE0NmU1OWQxNzkxZjU2NTdkZTMyZmJlZWMxNGFmNGNiYjI4ZiIsImVudmlyb25tZW50IjoicHJvZCIsImV2aWRlbmNlIjp7ImF0dGFjaGVkIjpbXSwiYXVkaXRzIjpbXSwiY29uc3VtZXJzIjpbeyJtb3ZlZCI6dHJ1ZSwibmFtZSI6ImhlbHBlciJ9XSwiY29udHJhY3RzIjpbeyJtb2RlbCI6bnVsbCwibmFtZSI6InJldmVudWUiLCJwYXNzZWQiOnRydWV9XSwiZXZhbHMiOlt7Im1vZGVsIjpudWxsLCJuYW1lIjoiaGVscGVyL2ZpcnN0X2RheSIsInBhc3NlZCI6dHJ1ZX1dLCJmaWxlcyI6W10sImZpbmRpbmdzIjpbeyJjaGVjayI6Im1ldHJpYyIsImVmZmVjdHMiOltdLCJncmFkZSI6InN1c3BpY2lvdXMiLCJpZCI6Im1ldHJpYy02NGU5ODUxOGEyMmQiLCJtb2RlbCI6InNob3AucmV2ZW51ZSJ9LHsiY2hlY2siOiJjb25zdW1lciIsImVmZmVjdHMiOltdLCJncmFkZSI6InJldmlldyIsImlkIjoiY29uc3VtZXItMDA3OTFjMGY5YjM0IiwibW9kZWwiOiJzaG9wLnJldmVudWUifSx7ImNoZWNrIjoiZGlmZiIsImVmZmVjdHMiOltdLCJncmFkZSI6InJldmlldyIsImlkIjoiZGlmZi1jNDAxNGMyNjQ1MjciLCJtb2RlbCI6InNob3AucmV2ZW51ZSJ9XSwiZnJlc2huZXNzIjpbXSwibWV0cmljcyI6W3sibW92ZWQiOnRydWUsIm5hbWUiOiJyZXZlbnVlIn1dLCJwb2xpY2llcyI6W10sInJlcXVpcmVtZW50cyI6W3sibW9kZWxzIjpbInNob3AucmV2ZW51ZSJdLCJtdXN0X2FjY2VwdCI6W10sInByb2R1Y3QiOiJjb25zdW1lcjpoZWxwZXIifSx7Im1vZGVscyI6WyJzaG9wLnJldmVudWUiXSwibXVzdF9hY2NlcHQiOlsibWV0cmljLTY0ZTk4NTE4YTIyZCJdLCJwcm9kdWN0IjoicmV2ZW51ZSJ9XSwidGVzdHMiOlt7Im1vZGVsIjoic2hvcC5yZXZlbnVlIiwibmFtZSI6InRlc3RfcmV2ZW51ZSIsInBhc3NlZCI6dHJ1ZX1dLCJ1bm1vdmVkIjpbXX0sImV4ZWN1dGlvbl90aW1lIjoiMjAyNC0wMS0wM1QwMDowMDowMFoiLCJrZXlfaWQiOiJlZDI1NTE5OjhhODhlM2RkNzQwOWYxOTVmZDUyZGIyZDNjYmE1ZDcyY2E2NzA5YmYxZDk0MTIxYmYzNzQ4ODAxYjQwZjZmNWMiLCJudW1iZXIiOjIsInBsYW5faWQiOiJmM2YzMjhmMi01OWUyLTQ3OTUtYjhhYS1mYjNhYTk4MTFhZjEiLCJwcmV2aW91cyI6InNoYTI1NjoyZmU5MzBlZjVjNjQzNTJmMDI2MWQ2Y2M1Zjk3NmViNWMzODc4ZjA0YTIzNTBkMWJlZjVhYzNjNGU0OWNmMTM3IiwicHJvZHVjdHMiOnsicmV2ZW51ZSI6IjEuMC4wIn0sInByb2plY3QiOnsiaWQiOiIyZGY3NzBhMC1hZTVmLTRhYzItOGZiOS04MjI1Mjc0ODVkZTciLCJuYW1lIjoic2hvcCJ9LCJwcm9tb3RlciI6eyJlbWFpbCI6bnVsbCwiZ3JvdXBzIjpbXSwic3ViIjoiY2kifSwicHJvdGVjdGVkIjp0cnVlLCJyZWxlYXNlZF9hdCI6IjIwMjUtMDEtMDFUMTI6MDA6MDMuNzA3MTcyWiIsInJldmlld3MiOlt7ImFjY2VwdCI6WyJtZXRyaWMtNjRlOTg1MThhMjJkIl0sImFmdGVyd2FyZHMiOmZhbHNlLCJjcmVhdGVkX2F0IjoiMjAyNS0wMS0wMVQxMjowMDowMy41MzQzMDJaIiwiZGVjaXNpb24iOiJhcHByb3ZlIiwiZGlnZXN0Ijoic2hhMjU2OjM5ODVhNTYwYWRhZGQ1NGY4NmE2YmJiZmRkYjBhNDZlNTlkMTc5MWY1NjU3ZGUzMmZiZWVjMTRhZjRjYmIyOGYiLCJldmlkZW5jZSI6WyJzaGEyNTY6N2RmMWVkZTVmNjBmODAyNTVmNGFhYjYxYzA3ZTQ4OTZkNWMzOGEzZDk3YWM0ZDcxZmU1MmRhNTgzOThmMTc2ZCIsInNoYTI1Njo5OWJlN2ZhOWU3MjJhZWNhNjUyYWVmNTc4ZGMzMjE2MmU2OTJkZDFkMjhmYTI0YzBhNDM5ODBjMWU4MzQ4YjdmIl0sIm5vdGUiOiJSZWFkLCBhbmQgYWdyZWVkIiwicGxhbl9pZCI6ImYzZjMyOGYyLTU5ZTItNDc5NS1iOGFhLWZiM2FhOTgxMWFmMSIsInJldmlld2VyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJmaW5hbmNlIn0sInNlbGZfcmV2aWV3IjpmYWxzZSwic3RhbmRpbmciOnsicmV2aWV3ZXIiOnRydWUsInN0ZXdhcmQiOmZhbHNlfX1dLCJyb2xsYmFja19vZiI6bnVsbCwic2VsZl9hcHByb3ZhbF9hbGxvd2VkIjpmYWxzZSwic291cmNlIjp7ImF1dGhvcnMiOltdLCJjb21taXQiOm51bGwsInJlcG9zaXRvcnkiOm51bGwsInVybCI6bnVsbH0sInN1Ym1pdHRlciI6eyJlbWFpbCI6bnVsbCwiZ3JvdXBzIjpbXSwic3ViIjoiY2kifSwic3VtbWFyeSI6IkxlYXZlIG91dCBhIHRlc3Qgb3JkZXIifSwicHJlZGljYXRlVHlwZSI6InVybjphc3NlbnQ6cmVsZWFzZTp2MSIsInN1YmplY3QiOlt7ImRpZ2VzdCI6eyJzaGEyNTYiOiJjMTI5YzM0YWI0NTU3NGYzNWFkYzViMmIxN2Y2MmI4MGE5YjUyNDI2ODE3Y2Q2ODEzNzE5MzRhNjk5ZDQ0MDg1In0sIm5hbWUiOiJidW5kbGUifSx7ImRpZ2VzdCI6eyJzaGEyNTYiOiIzOTg1YTU2MGFkYWRkNTRmODZhNmJiYmZkZGIwYTQ2ZTU5ZDE3OTFmNTY1N2RlMzJmYmVlYzE0YWY0Y2JiMjhmIn0sIm5hbWUiOiJwYWNrZXQifV19","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"ed25519:8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c","sig":"B76Y5XROZkPt5aPclOSx+dmH3+gkld0dBqQTYcl9ymrURnZsmUPVaT9P+N/ZyASxbMk1NE7j4bt/+HqK20akBA=="}]}	2025-01-01 12:00:03.707172+00
2df770a0-ae5f-4ac2-8fb9-822527485de7	3	c9884360-e414-4fa4-b548-5396c95d2593	e123a2cd-a2ae-40a1-bb67-cef3d5be0238	{"bundle": "sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88", "digest": "sha256:04c78d1f33efae8dcb707b52a7d07edb81c8949ecd656a105f42abb4e78a7bbf", "key_id": "ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394", "number": 3, "source": {"url": null, "commit": null, "authors": [], "repository": null}, "changes": [{"kind": "FULL", "rows": {"added": 0, "changed": 1, "removed": 0, "unchanged": 1}, "model": "shop.revenue", "moved": {"revenue": 1}, "change": "direct", "schema": null, "columns": ["day", "revenue"], "product": "revenue", "rebuild": false, "row_set": true, "category": "breaking"}], "plan_id": "e123a2cd-a2ae-40a1-bb67-cef3d5be0238", "project": {"id": "2df770a0-ae5f-4ac2-8fb9-822527485de7", "name": "shop"}, "reviews": [], "summary": "It was a real order", "evidence": {"evals": [{"name": "helper/first_day", "model": null, "passed": true}], "files": [], "tests": [{"name": "test_revenue", "model": "shop.revenue", "passed": true}], "audits": [], "metrics": [{"name": "revenue", "moved": true}], "unmoved": [], "attached": [], "findings": [{"id": "consumer-00791c0f9b34", "check": "consumer", "grade": "review", "model": "shop.revenue", "effects": []}, {"id": "diff-c4014c264527", "check": "diff", "grade": "review", "model": "shop.revenue", "effects": []}, {"id": "metric-64e98518a22d", "check": "metric", "grade": "review", "model": "shop.revenue", "effects": []}], "policies": [], "consumers": [{"name": "helper", "moved": true}], "contracts": [{"name": "revenue", "model": null, "passed": true}], "freshness": [], "requirements": []}, "previous": "sha256:4390f55cd4262ed0ee4aafbe8539c683eff4ef4a706538b14cfe3825e5592a11", "products": {"revenue": "1.0.0"}, "promoter": {"sub": "ci", "email": null, "groups": []}, "approvals": [], "backfills": [], "decisions": [], "protected": true, "submitter": {"sub": "ci", "email": null, "groups": []}, "break_glass": null, "environment": "prod", "released_at": "2025-01-01T12:00:04.076275Z", "rollback_of": 2, "base_release": 2, "record_digest": "sha256:1daab29216d4bac79e8c5d48045873c63c5382556f27b91734251de0402877be", "execution_time": "2024-01-03T00:00:00Z", "self_approval_allowed": false}	{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJwcmVkaWNhdGUiOnsiYXBwcm92YWxzIjpbXSwiYmFja2ZpbGxzIjpbXSwiYmFzZV9yZWxlYXNlIjoyLCJicmVha19nbGFzcyI6bnVsbCwiYnVuZGxlIjoic2hhMjU2OmI4MmRiZDg3YWYyMGIzMTkxMDI3ZjNiZGRhNWViMTU4ZTFiZTJmZmJkZTYxNDllODMzODFhOTlhNjM2MDBjODgiLCJjaGFuZ2VzIjpbeyJjYXRlZ29yeSI6ImJyZWFraW5nIiwiY2hhbmdlIjoiZGlyZWN0IiwiY29sdW1ucyI6WyJkYXkiLCJyZXZlbnVlIl0sImtpbmQiOiJGVUxMIiwibW9kZWwiOiJzaG9wLnJldmVudWUiLCJtb3ZlZCI6eyJyZXZlbnVlIjoxfSwicHJvZHVjdCI6InJldmVudWUiLCJyZWJ1aWxkIjpmYWxzZSwicm93X3NldCI6dHJ1ZSwicm93cyI6eyJhZGRlZCI6MCwiY2hhbmdlZCI6MSwicmVtb3ZlZCI6MCwidW5jaGFuZ2VkIjoxfSwic2NoZW1hIjpudWxsfV0sImRlY2lzaW9ucyI6W10sImRpZ2VzdCI6InNoYTI1NjowNGM3OGQxZjMzZWZhZThkY2I3MDdiNTJhN2QwN2VkYjgxYzg5NDllY2Q2NTZhMTA1ZjQyYWJiNGU3OGE3YmJmIiwiZW52aXJvbm1lbnQiOiJwcm9kIiwiZXZpZGVuY2UiOnsiYXR0YWNoZWQiOltdLCJhdWRpdHMiOltdLCJjb25zdW1lcnMiOlt7Im1vdmVkIjp0cnVlLCJuYW1lIjoiaGVscGVyIn1dLCJjb250cmFjdHMiOlt7Im1vZGVsIjpudWxsLCJuYW1lIjoicmV2ZW51ZSIsInBhc3NlZCI6dHJ1ZX1dLCJldmFscyI6W3sibW9kZWwiOm51bGwsIm5hbWUiOiJoZWxwZXIvZmlyc3RfZGF5IiwicGFzc2VkIjp0cnVlfV0sImZpbGVzIjpbXSwiZmluZGluZ3MiOlt7ImNoZWNrIjoiY29uc3VtZXIiLCJlZmZlY3RzIjpbXSwiZ3JhZGUiOiJyZXZpZXciLCJpZCI6ImNvbnN1bWVyLTAwNzkxYzBmOWIzNCIsIm1vZGVsIjoic2hvcC5yZXZlbnVlIn0seyJjaGVjayI6ImRpZmYiLCJlZmZlY3RzIjpbXSwiZ3JhZGUiOiJyZXZpZXciLCJpZCI6ImRpZmYtYzQwMTRjMjY0NTI3IiwibW9kZWwiOiJzaG9wLnJldmVudWUifSx7ImNoZWNrIjoibWV0cmljIiwiZWZmZWN0cyI6W10sImdyYWRlIjoicmV2aWV3IiwiaWQiOiJtZXRyaWMtNjRlOTg1MThhMjJkIiwibW9kZWwiOiJzaG9wLnJldmVudWUifV0sImZyZXNobmVzcyI6W10sIm1ldHJpY3MiOlt7Im1vdmVkIjp0cnVlLCJuYW1lIjoicmV2ZW51ZSJ9XSwicG9saWNpZXMiOltdLCJyZXF1aXJlbWVudHMiOltdLCJ0ZXN0cyI6W3sibW9kZWwiOiJzaG9wLnJldmVudWUiLCJuYW1lIjoidGVzdF9yZXZlbnVlIiwicGFzc2VkIjp0cnVlfV0sInVubW92ZWQiOltdfSwiZXhlY3V0aW9uX3RpbWUiOiIyMDI0LTAxLTAzVDAwOjAwOjAwWiIsImtleV9pZCI6ImVkMjU1MTk6ODEzOTc3MGVhODdkMTc1ZjU2YTM1NDY2YzM0YzdlY2NjYjhkOGE5MWI0ZWUzN2EyNWRmNjBmNWI4ZmM5YjM5NCIsIm51bWJlciI6MywicGxhbl9pZCI6ImUxMjNhMmNkLWEyYWUtNDBhMS1iYjY3LWNlZjNkNWJlMDIzOCIsInByZXZpb3VzIjoic2hhMjU2OjQzOTBmNTVjZDQyNjJlZDBlZTRhYWZiZTg1MzljNjgzZWZmNGVmNGE3MDY1MzhiMTRjZmUzODI1ZTU1OTJhMTEiLCJwcm9kdWN0cyI6eyJyZXZlbnVlIjoiMS4wLjAifSwicHJvamVjdCI6eyJpZCI6IjJkZjc3MGEwLWFlNWYtNGFjMi04ZmI5LTgyMjUyNzQ4NWRlNyIsIm5hbWUiOiJzaG9wIn0sInByb21vdGVyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJjaSJ9LCJwcm90ZWN0ZWQiOnRydWUsInJlbGVhc2VkX2F0IjoiMjAyNS0wMS0wMVQxMjowMDowNC4wNzYyNzVaIiwicmV2aWV3cyI6W10sInJvbGxiYWNrX29mIjoyLCJzZWxmX2FwcHJvdmFsX2FsbG93ZWQiOmZhbHNlLCJzb3VyY2UiOnsiYXV0aG9ycyI6W10sImNvbW1pdCI6bnVsbCwicmVwb3NpdG9yeSI6bnVsbCwidXJsIjpudWxsfSwic3VibWl0dGVyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJjaSJ9LCJzdW1tYXJ5IjoiSXQgd2FzIGEgcmVhbCBvcmRlciJ9LCJwcmVkaWNhdGVUeXBlIjoidXJuOmFzc2VudDpyZWxlYXNlOnYxIiwic3ViamVjdCI6W3siZGlnZXN0Ijp7InNoYTI1NiI6ImI4MmRiZDg3YWYyMGIzMTkxMDI3ZjNiZGRhNWViMTU4ZTFiZTJmZmJkZTYxNDllODMzODFhOTlhNjM2MDBjODgifSwibmFtZSI6ImJ1bmRsZSJ9LHsiZGlnZXN0Ijp7InNoYTI1NiI6IjA0Yzc4ZDFmMzNlZmFlOGRjYjcwN2I1MmE3ZDA3ZWRiODFjODk0OWVjZDY1NmExMDVmNDJhYmI0ZTc4YTdiYmYifSwibmFtZSI6InBhY2tldCJ9XX0=","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394","sig":"N3Kk6iwcfUfwoolESTxQ5yG1pNLGYwR82ZnwcbEP8pqwjUEC8bkw5VIOPqzKCR4Z5zM8GcbfDtJ79WKgEGX3CQ=="}]}	2025-01-01 12:00:04.076275+00
2df770a0-ae5f-4ac2-8fb9-822527485de7	4	ce59f1fb-98e5-4e45-b856-bf3a63ed575f	fe6a76da-9fc3-457b-a88d-cc6332451567	{"bundle": "sha256:7f42dfab9ebeb95ded9e292afa642ddc4fb61c5b9718f982cca2a765ec321038", "digest": "sha256:b7b7bc726431cf9b9214b376b34fdc2ea631231037981429990968ea71ac96f2", "key_id": "ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394", "number": 4, "source": {"url": null, "commit": null, "authors": [], "repository": null}, "changes": [{"kind": "FULL", "rows": {"added": 0, "changed": 0, "removed": 0, "unchanged": 1}, "model": "shop.headcount", "moved": {}, "change": "direct", "schema": null, "columns": ["customers"], "product": "sales", "rebuild": true, "row_set": false, "category": "breaking"}], "plan_id": "fe6a76da-9fc3-457b-a88d-cc6332451567", "project": {"id": "2df770a0-ae5f-4ac2-8fb9-822527485de7", "name": "shop"}, "reviews": [], "summary": null, "evidence": {"evals": [], "files": [], "tests": [], "audits": [], "metrics": [], "unmoved": [], "attached": [], "findings": [], "policies": [], "consumers": [], "contracts": [], "freshness": [], "requirements": []}, "previous": "sha256:1daab29216d4bac79e8c5d48045873c63c5382556f27b91734251de0402877be", "products": {"revenue": "1.0.0"}, "promoter": {"sub": "ci", "email": null, "groups": []}, "approvals": [], "backfills": [{"model": "shop.headcount", "method": "built", "intervals": null}], "decisions": [], "protected": false, "submitter": {"sub": "ci", "email": null, "groups": []}, "break_glass": null, "environment": "dev", "released_at": "2025-01-01T12:00:05.726905Z", "rollback_of": null, "base_release": 3, "record_digest": "sha256:85bb898a94dd031324c538749902b1daa2d07005145b29ec9944afea8ee63889", "execution_time": "2024-01-04T00:00:00Z", "self_approval_allowed": false}	{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJwcmVkaWNhdGUiOnsiYXBwcm92YWxzIjpbXSwiYmFja2ZpbGxzIjpbeyJpbnRlcnZhbHMiOm51bGwsIm1ldGhvZCI6ImJ1aWx0IiwibW9kZWwiOiJzaG9wLmhlYWRjb3VudCJ9XSwiYmFzZV9yZWxlYXNlIjozLCJicmVha19nbGFzcyI6bnVsbCwiYnVuZGxlIjoic2hhMjU2OjdmNDJkZmFiOWViZWI5NWRlZDllMjkyYWZhNjQyZGRjNGZiNjFjNWI5NzE4Zjk4MmNjYTJhNzY1ZWMzMjEwMzgiLCJjaGFuZ2VzIjpbeyJjYXRlZ29yeSI6ImJyZWFraW5nIiwiY2hhbmdlIjoiZGlyZWN0IiwiY29sdW1ucyI6WyJjdXN0b21lcnMiXSwia2luZCI6IkZVTEwiLCJtb2RlbCI6InNob3AuaGVhZGNvdW50IiwibW92ZWQiOnt9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjp0cnVlLCJyb3dfc2V0IjpmYWxzZSwicm93cyI6eyJhZGRlZCI6MCwiY2hhbmdlZCI6MCwicmVtb3ZlZCI6MCwidW5jaGFuZ2VkIjoxfSwic2NoZW1hIjpudWxsfV0sImRlY2lzaW9ucyI6W10sImRpZ2VzdCI6InNoYTI1NjpiN2I3YmM3MjY0MzFjZjliOTIxNGIzNzZiMzRmZGMyZWE2MzEyMzEwMzc5ODE0Mjk5OTA5NjhlYTcxYWM5NmYyIiwiZW52aXJvbm1lbnQiOiJkZXYiLCJldmlkZW5jZSI6eyJhdHRhY2hlZCI6W10sImF1ZGl0cyI6W10sImNvbnN1bWVycyI6W10sImNvbnRyYWN0cyI6W10sImV2YWxzIjpbXSwiZmlsZXMiOltdLCJmaW5kaW5ncyI6W10sImZyZXNobmVzcyI6W10sIm1ldHJpY3MiOltdLCJwb2xpY2llcyI6W10sInJlcXVpcmVtZW50cyI6W10sInRlc3RzIjpbXSwidW5tb3ZlZCI6W119LCJleGVjdXRpb25fdGltZSI6IjIwMjQtMDEtMDRUMDA6MDA6MDBaIiwia2V5X2lkIjoiZWQyNTUxOTo4MTM5NzcwZWE4N2QxNzVmNTZhMzU0NjZjMzRjN2VjY2NiOGQ4YTkxYjRlZTM3YTI1ZGY2MGY1YjhmYzliMzk0IiwibnVtYmVyIjo0LCJwbGFuX2lkIjoiZmU2YTc2ZGEtOWZjMy00NTdiLWE4OGQtY2M2MzMyNDUxNTY3IiwicHJldmlvdXMiOiJzaGEyNTY6MWRhYWIyOTIxNmQ0YmFjNzllOGM1ZDQ4MDQ1ODczYzYzYzUzODI1NTZmMjdiOTE3MzQyNTFkZTA0MDI4NzdiZSIsInByb2R1Y3RzIjp7InJldmVudWUiOiIxLjAuMCJ9LCJwcm9qZWN0Ijp7ImlkIjoiMmRmNzcwYTAtYWU1Zi00YWMyLThmYjktODIyNTI3NDg1ZGU3IiwibmFtZSI6InNob3AifSwicHJvbW90ZXIiOnsiZW1haWwiOm51bGwsImdyb3VwcyI6W10sInN1YiI6ImNpIn0sInByb3RlY3RlZCI6ZmFsc2UsInJlbGVhc2VkX2F0IjoiMjAyNS0wMS0wMVQxMjowMDowNS43MjY5MDVaIiwicmV2aWV3cyI6W10sInJvbGxiYWNrX29mIjpudWxsLCJzZWxmX2FwcHJvdmFsX2FsbG93ZWQiOmZhbHNlLCJzb3VyY2UiOnsiYXV0aG9ycyI6W10sImNvbW1pdCI6bnVsbCwicmVwb3NpdG9yeSI6bnVsbCwidXJsIjpudWxsfSwic3VibWl0dGVyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJjaSJ9LCJzdW1tYXJ5IjpudWxsfSwicHJlZGljYXRlVHlwZSI6InVybjphc3NlbnQ6cmVsZWFzZTp2MSIsInN1YmplY3QiOlt7ImRpZ2VzdCI6eyJzaGEyNTYiOiI3ZjQyZGZhYjllYmViOTVkZWQ5ZTI5MmFmYTY0MmRkYzRmYjYxYzViOTcxOGY5ODJjY2EyYTc2NWVjMzIxMDM4In0sIm5hbWUiOiJidW5kbGUifSx7ImRpZ2VzdCI6eyJzaGEyNTYiOiJiN2I3YmM3MjY0MzFjZjliOTIxNGIzNzZiMzRmZGMyZWE2MzEyMzEwMzc5ODE0Mjk5OTA5NjhlYTcxYWM5NmYyIn0sIm5hbWUiOiJwYWNrZXQifV19","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394","sig":"tOJ79nArG8s30oz9Zip5yzLHJP+8i0AWlQNYQabY/gIGZUADOzhEYvUzSH2yc9651yQF3gZA/0m5HDMVv6ZZBw=="}]}	2025-01-01 12:00:05.726905+00
2df770a0-ae5f-4ac2-8fb9-822527485de7	5	c9884360-e414-4fa4-b548-5396c95d2593	28a7c15b-6264-4739-9215-85c95e37bb40	{"bundle": "sha256:b82dbd87af20b3191027f3bdda5eb158e1be2ffbde6149e83381a99a63600c88", "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "key_id": "ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394", "number": 5, "source": {"url": null, "commit": null, "authors": [], "repository": null}, "changes": [{"kind": "INCREMENTAL_BY_TIME_RANGE", "rows": {"added": 0, "changed": 1, "removed": 0, "unchanged": 5}, "model": "shop.orders", "moved": {"total": 1}, "change": "restated", "schema": null, "columns": [], "product": "sales", "rebuild": false, "row_set": true, "category": null}, {"kind": "FULL", "rows": {"added": 0, "changed": 1, "removed": 0, "unchanged": 2}, "model": "shop.revenue", "moved": {"revenue": 1}, "change": "restated", "schema": null, "columns": [], "product": "revenue", "rebuild": false, "row_set": true, "category": null}], "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "project": {"id": "2df770a0-ae5f-4ac2-8fb9-822527485de7", "name": "shop"}, "reviews": [{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "decision": "approve", "evidence": ["sha256:1c7def945df452adf3509153fdb3cad61abfb1f9c9154e1d44692e06d24926c3", "sha256:960e3b77e27248b4531ed96761d9e3b53920c041aeeab7cd7e5642f558678081"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:06.189138Z", "self_review": false}, {"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "decision": "approve", "evidence": ["sha256:544a6a9279cb3ae326f18cc0b3e820b9569765c2251fcb45c300a8e5bd8c9482"], "reviewer": {"sub": "sales", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:06.257744Z", "self_review": false}], "summary": "A late correction", "evidence": {"evals": [{"name": "helper/first_day", "model": null, "passed": true}], "files": [], "tests": [{"name": "test_revenue", "model": "shop.revenue", "passed": true}], "audits": [{"name": "not_null", "model": "shop.orders", "blocking": true, "failing_rows": 0}, {"name": "at_most", "model": "shop.orders", "blocking": true, "failing_rows": 0}], "metrics": [{"name": "revenue", "moved": true}], "unmoved": [], "attached": [], "findings": [{"id": "metric-64e98518a22d", "check": "metric", "grade": "suspicious", "model": "shop.revenue", "effects": []}, {"id": "diff-ccd38553091b", "check": "diff", "grade": "review", "model": "shop.orders", "effects": []}, {"id": "consumer-00791c0f9b34", "check": "consumer", "grade": "review", "model": "shop.revenue", "effects": []}, {"id": "diff-c4014c264527", "check": "diff", "grade": "review", "model": "shop.revenue", "effects": []}], "policies": [], "consumers": [{"name": "helper", "moved": true}], "contracts": [{"name": "revenue", "model": null, "passed": true}], "freshness": [], "requirements": [{"models": ["shop.revenue"], "product": "consumer:helper", "must_accept": []}, {"models": ["shop.revenue"], "product": "revenue", "must_accept": ["metric-64e98518a22d"]}, {"models": ["shop.orders"], "product": "sales", "must_accept": []}]}, "previous": "sha256:85bb898a94dd031324c538749902b1daa2d07005145b29ec9944afea8ee63889", "products": {"revenue": "1.0.0"}, "promoter": {"sub": "ci", "email": null, "groups": []}, "approvals": [{"needed": 1, "owners": ["finance"], "product": "consumer:helper", "evidence": "sha256:960e3b77e27248b4531ed96761d9e3b53920c041aeeab7cd7e5642f558678081", "satisfied": true, "waived_by": null, "approved_by": ["finance"], "rejected_by": []}, {"needed": 1, "owners": ["finance"], "product": "revenue", "evidence": "sha256:1c7def945df452adf3509153fdb3cad61abfb1f9c9154e1d44692e06d24926c3", "satisfied": true, "waived_by": null, "approved_by": ["finance"], "rejected_by": []}, {"needed": 1, "owners": ["sales"], "product": "sales", "evidence": "sha256:544a6a9279cb3ae326f18cc0b3e820b9569765c2251fcb45c300a8e5bd8c9482", "satisfied": true, "waived_by": null, "approved_by": ["sales"], "rejected_by": []}], "backfills": [{"model": "shop.orders", "method": "patched", "intervals": [{"end": "2024-01-03T00:00:00Z", "start": "2024-01-02T00:00:00Z"}]}, {"model": "shop.revenue", "method": "patched", "intervals": null}], "decisions": [], "protected": true, "submitter": {"sub": "ci", "email": null, "groups": []}, "break_glass": null, "environment": "prod", "released_at": "2025-01-01T12:00:06.438329Z", "rollback_of": null, "base_release": 3, "record_digest": "sha256:fa8f2d152417371eb2906b26c3165bb506d2cb195dfd04288dfedd58d25934c9", "execution_time": "2024-01-04T00:00:00Z", "self_approval_allowed": false}	{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJwcmVkaWNhdGUiOnsiYXBwcm92YWxzIjpbeyJhcHByb3ZlZF9ieSI6WyJmaW5hbmNlIl0sImV2aWRlbmNlIjoic2hhMjU2Ojk2MGUzYjc3ZTI3MjQ4YjQ1MzFlZDk2NzYxZDllM2I1MzkyMGMwNDFhZWVhYjdjZDdlNTY0MmY1NTg2NzgwODEiLCJuZWVkZWQiOjEsIm93bmVycyI6WyJmaW5hbmNlIl0sInByb2R1Y3QiOiJjb25zdW1lcjpoZWxwZXIiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfSx7ImFwcHJvdmVkX2J5IjpbImZpbmFuY2UiXSwiZXZpZGVuY2UiOiJzaGEyNTY6MWM3ZGVmOTQ1ZGY0NTJhZGYzNTA5MTUzZmRiM2NhZDYxYWJmYjFmOWM5MTU0ZTFkNDQ2OTJlMDZkMjQ5MjZjMyIsIm5lZWRlZCI6MSwib3duZXJzIjpbImZpbmFuY2UiXSwicHJvZHVjdCI6InJldmVudWUiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfSx7ImFwcHJvdmVkX2J5IjpbInNhbGVzIl0sImV2aWRlbmNlIjoic2hhMjU2OjU0NGE2YTkyNzljYjNhZTMyNmYxOGNjMGIzZTgyMGI5NTY5NzY1YzIyNTFmY2I0NWMzMDBhOGU1YmQ4Yzk0ODIiLCJuZWVkZWQiOjEsIm93bmVycyI6WyJzYWxlcyJdLCJwcm9kdWN0Ijoic2FsZXMiLCJyZWplY3RlZF9ieSI6W10sInNhdGlzZmllZCI6dHJ1ZSwid2FpdmVkX2J5IjpudWxsfV0sImJhY2tmaWxscyI6W3siaW50ZXJ2YWxzIjpbeyJlbmQiOiIyMDI0LTAxLTAzVDAwOjAwOjAwWiIsInN0YXJ0IjoiMjAyNC0wMS0wMlQwMDowMDowMFoifV0sIm1ldGhvZCI6InBhdGNoZWQiLCJtb2RlbCI6InNob3Aub3JkZXJzIn0seyJpbnRlcnZhbHMiOm51bGwsIm1ldGhvZCI6InBhdGNoZWQiLCJtb2RlbCI6InNob3AucmV2ZW51ZSJ9XSwiYmFzZV9yZWxlYXNlIjozLCJicmVha19nbGFzcyI6bnVsbCwiYnVuZGxlIjoic2hhMjU2OmI4MmRiZDg3YWYyMGIzMTkxMDI3ZjNiZGRhNWViMTU4ZTFiZTJmZmJkZTYxNDllODMzODFhOTlhNjM2MDBjODgiLCJjaGFuZ2VzIjpbeyJjYXRlZ29yeSI6bnVsbCwiY2hhbmdlIjoicmVzdGF0ZWQiLCJjb2x1bW5zIjpbXSwia2luZCI6IklOQ1JFTUVOVEFMX0JZX1RJTUVfUkFOR0UiLCJtb2RlbCI6InNob3Aub3JkZXJzIiwibW92ZWQiOnsidG90YWwiOjF9LCJwcm9kdWN0Ijoic2FsZXMiLCJyZWJ1aWxkIjpmYWxzZSwicm93X3NldCI6dHJ1ZSwicm93cyI6eyJhZGRlZCI6MCwiY2hhbmdlZCI6MSwicmVtb3ZlZCI6MCwidW5jaGFuZ2VkIjo1fSwic2NoZW1hIjpudWxsfSx7ImNhdGVnb3J5IjpudWxsLCJjaGFuZ2UiOiJyZXN0YXRlZCIsImNvbHVtbnMiOltdLCJraW5kIjoiRlVMTCIsIm1vZGVsIjoic2hvcC5yZXZlbnVlIiwibW92ZWQiOnsicmV2ZW51ZSI6MX0sInByb2R1Y3QiOiJyZXZlbnVlIiwicmVidWlsZCI6ZmFsc2UsInJvd19zZXQiOnRydWUsInJvd3MiOnsiYWRkZWQiOjAsImNoYW5nZWQiOjEsInJlbW92ZWQiOjAsInVuY2hhbmdlZCI6Mn0sInNjaGVtYSI6bnVsbH1dLCJkZWNpc2lvbnMiOltdLCJkaWdlc3QiOiJzaGEyNTY6MzFkNmQ0YzZjY2IzZGVjN2RjOGRmOWIxZDg2NjI4NDg0Y2NjNjI0YjIzNmYxNjVlYTc1ZGYyYzZhNWUwZDIyYiIsImVudmlyb25tZW50IjoicHJvZCIsImV2aWRlbmNlIjp7ImF0dGFjaGVkIjpbXSwiYXVkaXRzIjpbeyJibG9ja2luZyI6dHJ1ZSwiZmFpbGluZ19yb3dzIjowLCJtb2RlbCI6InNob3Aub3JkZXJzIiwibmFtZSI6Im5vdF9udWxsIn0seyJibG9ja2luZyI6dHJ1ZSwiZmFpbGluZ19yb3dzIjowLCJtb2RlbCI6InNob3Aub3JkZXJzIiwibmFtZSI6ImF0X21vc3QifV0sImNvbnN1bWVycyI6W3sibW92ZWQiOnRydWUsIm5hbWUiOiJoZWxwZXIifV0sImNvbnRyYWN0cyI6W3sibW9kZWwiOm51bGwsIm5hbWUiOiJyZXZlbnVlIiwicGFzc2VkIjp0cnVlfV0sImV2YWxzIjpbeyJtb2RlbCI6bnVsbCwibmFtZSI6ImhlbHBlci9maXJzdF9kYXkiLCJwYXNzZWQiOnRydWV9XSwiZmlsZXMiOltdLCJmaW5kaW5ncyI6W3siY2hlY2siOiJtZXRyaWMiLCJlZmZlY3RzIjpbXSwiZ3JhZGUiOiJzdXNwaWNpb3VzIiwiaWQiOiJtZXRyaWMtNjRlOTg1MThhMjJkIiwibW9kZWwiOiJzaG9wLnJldmVudWUifSx7ImNoZWNrIjoiZGlmZiIsImVmZmVjdHMiOltdLCJncmFkZSI6InJldmlldyIsImlkIjoiZGlmZi1jY2QzODU1MzA5MWIiLCJtb2RlbCI6InNob3Aub3JkZXJzIn0seyJjaGVjayI6ImNvbnN1bWVyIiwiZWZmZWN0cyI6W10sImdyYWRlIjoicmV2aWV3IiwiaWQiOiJjb25zdW1lci0wMDc5MWMwZjliMzQiLCJtb2RlbCI6InNob3AucmV2ZW51ZSJ9LHsiY2hlY2siOiJkaWZmIiwiZWZmZWN0cyI6W10sImdyYWRlIjoicmV2aWV3IiwiaWQiOiJkaWZmLWM0MDE0YzI2NDUyNyIsIm1vZGVsIjoic2hvcC5yZXZlbnVlIn1dLCJmcmVzaG5lc3MiOltdLCJtZXRyaWNzIjpbeyJtb3ZlZCI6dHJ1ZSwibmFtZSI6InJldmVudWUifV0sInBvbGljaWVzIjpbXSwicmVxdWlyZW1lbnRzIjpbeyJtb2RlbHMiOlsic2hvcC5yZXZlbnVlIl0sIm11c3RfYWNjZXB0IjpbXSwicHJvZHVjdCI6ImNvbnN1bWVyOmhlbHBlciJ9LHsibW9kZWxzIjpbInNob3AucmV2ZW51ZSJdLCJtdXN0X2FjY2VwdCI6WyJtZXRyaWMtNjRlOTg1MThhMjJkIl0sInByb2R1Y3QiOiJyZXZlbnVlIn0seyJtb2RlbHMiOlsic2hvcC5vcmRlcnMiXSwibXVzdF9hY2NlcHQiOltdLCJwcm9kdWN0Ijoic2FsZXMifV0sInRlc3RzIjpbeyJtb2RlbCI6InNob3AucmV2ZW51ZSIsIm5hbWUiOiJ0ZXN0X3JldmVudWUiLCJwYXNzZWQiOnRydWV9XSwidW5tb3ZlZCI6W119LCJleGVjdXRpb25fdGltZSI6IjIwMjQtMDEtMDRUMDA6MDA6MDBaIiwia2V5X2lkIjoiZWQyNTUxOTo4MTM5NzcwZWE4N2QxNzVmNTZhMzU0NjZjMzRjN2VjY2NiOGQ4YTkxYjRlZTM3YTI1ZGY2MGY1YjhmYzliMzk0IiwibnVtYmVyIjo1LCJwbGFuX2lkIjoiMjhhN2MxNWItNjI2NC00NzM5LTkyMTUtODVjOTVlMzdiYjQwIiwicHJldmlvdXMiOiJzaGEyNTY6ODViYjg5OGE5NGRkMDMxMzI0YzUzODc0OTkwMmIxZGFhMmQwNzAwNTE0NWIyOWVjOTk0NGFmZWE4ZWU2Mzg4OSIsInByb2R1Y3RzIjp7InJldmVudWUiOiIxLjAuMCJ9LCJwcm9qZWN0Ijp7ImlkIjoiMmRmNzcwYTAtYWU1Zi00YWMyLThmYjktODIyNTI3NDg1ZGU3IiwibmFtZSI6InNob3AifSwicHJvbW90ZXIiOnsiZW1haWwiOm51bGwsImdyb3VwcyI6W10sInN1YiI6ImNpIn0sInByb3RlY3RlZCI6dHJ1ZSwicmVsZWFzZWRfYXQiOiIyMDI1LTAxLTAxVDEyOjAwOjA2LjQzODMyOVoiLCJyZXZpZXdzIjpbeyJhY2NlcHQiOlsibWV0cmljLTY0ZTk4NTE4YTIyZCJdLCJhZnRlcndhcmRzIjpmYWxzZSwiY3JlYXRlZF9hdCI6IjIwMjUtMDEtMDFUMTI6MDA6MDYuMTg5MTM4WiIsImRlY2lzaW9uIjoiYXBwcm92ZSIsImRpZ2VzdCI6InNoYTI1NjozMWQ2ZDRjNmNjYjNkZWM3ZGM4ZGY5YjFkODY2Mjg0ODRjY2M2MjRiMjM2ZjE2NWVhNzVkZjJjNmE1ZTBkMjJiIiwiZXZpZGVuY2UiOlsic2hhMjU2OjFjN2RlZjk0NWRmNDUyYWRmMzUwOTE1M2ZkYjNjYWQ2MWFiZmIxZjljOTE1NGUxZDQ0NjkyZTA2ZDI0OTI2YzMiLCJzaGEyNTY6OTYwZTNiNzdlMjcyNDhiNDUzMWVkOTY3NjFkOWUzYjUzOTIwYzA0MWFlZWFiN2NkN2U1NjQyZjU1ODY3ODA4MSJdLCJub3RlIjoiUmVhZCwgYW5kIGFncmVlZCIsInBsYW5faWQiOiIyOGE3YzE1Yi02MjY0LTQ3MzktOTIxNS04NWM5NWUzN2JiNDAiLCJyZXZpZXdlciI6eyJlbWFpbCI6bnVsbCwiZ3JvdXBzIjpbXSwic3ViIjoiZmluYW5jZSJ9LCJzZWxmX3JldmlldyI6ZmFsc2UsInN0YW5kaW5nIjp7InJldmlld2VyIjp0cnVlLCJzdGV3YXJkIjpmYWxzZX19LHsiYWNjZXB0IjpbIm1ldHJpYy02NGU5ODUxOGEyMmQiXSwiYWZ0ZXJ3YXJkcyI6ZmFsc2UsImNyZWF0ZWRfYXQiOiIyMDI1LTAxLTAxVDEyOjAwOjA2LjI1Nzc0NFoiLCJkZWNpc2lvbiI6ImFwcHJvdmUiLCJkaWdlc3QiOiJzaGEyNTY6MzFkNmQ0YzZjY2IzZGVjN2RjOGRmOWIxZDg2NjI4NDg0Y2NjNjI0YjIzNmYxNjVlYTc1ZGYyYzZhNWUwZDIyYiIsImV2aWRlbmNlIjpbInNoYTI1Njo1NDRhNmE5Mjc5Y2IzYWUzMjZmMThjYzBiM2U4MjBiOTU2OTc2NWMyMjUxZmNiNDVjMzAwYThlNWJkOGM5NDgyIl0sIm5vdGUiOiJSZWFkLCBhbmQgYWdyZWVkIiwicGxhbl9pZCI6IjI4YTdjMTViLTYyNjQtNDczOS05MjE1LTg1Yzk1ZTM3YmI0MCIsInJldmlld2VyIjp7ImVtYWlsIjpudWxsLCJncm91cHMiOltdLCJzdWIiOiJzYWxlcyJ9LCJzZWxmX3JldmlldyI6ZmFsc2UsInN0YW5kaW5nIjp7InJldmlld2VyIjp0cnVlLCJzdGV3YXJkIjpmYWxzZX19XSwicm9sbGJhY2tfb2YiOm51bGwsInNlbGZfYXBwcm92YWxfYWxsb3dlZCI6ZmFsc2UsInNvdXJjZSI6eyJhdXRob3JzIjpbXSwiY29tbWl0IjpudWxsLCJyZXBvc2l0b3J5IjpudWxsLCJ1cmwiOm51bGx9LCJzdWJtaXR0ZXIiOnsiZW1haWwiOm51bGwsImdyb3VwcyI6W10sInN1YiI6ImNpIn0sInN1bW1hcnkiOiJBIGxhdGUgY29ycmVjdGlvbiJ9LCJwcmVkaWNhdGVUeXBlIjoidXJuOmFzc2VudDpyZWxlYXNlOnYxIiwic3ViamVjdCI6W3siZGlnZXN0Ijp7InNoYTI1NiI6ImI4MmRiZDg3YWYyMGIzMTkxMDI3ZjNiZGRhNWViMTU4ZTFiZTJmZmJkZTYxNDllODMzODFhOTlhNjM2MDBjODgifSwibmFtZSI6ImJ1bmRsZSJ9LHsiZGlnZXN0Ijp7InNoYTI1NiI6IjMxZDZkNGM2Y2NiM2RlYzdkYzhkZjliMWQ4NjYyODQ4NGNjYzYyNGIyMzZmMTY1ZWE3NWRmMmM2YTVlMGQyMmIifSwibmFtZSI6InBhY2tldCJ9XX0=","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394","sig":"FUBsTxdvypju1Z8h+vifPK3FebeLkEHrpUc4Ud7GZ+wkvWWpORKEhIi61SelX0DRlzgb1CxgN8w57uvZl0RhAg=="}]}	2025-01-01 12:00:06.438329+00
\.
COPY public.replaced (environment_id, model, piece, fingerprint, release, replaced_at) FROM stdin;
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	"whole"	sha256:fe484f4278f6b14148f1e6c48112cb7549224ec32ecf2eefefe630d6833f4faa	2	2025-01-01 12:00:03.694476+00
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	"row_set"	sha256:2e063a39c3ba57c7fd35ef9c42e47fa3bfd692ba1a892115894d3719e69dc4ff	2	2025-01-01 12:00:03.694476+00
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	"whole"	sha256:9c8ae28b2fa285db57e1f3c4a80ffacb946ebadd7700020d31128a935e441d08	3	2025-01-01 12:00:04.067019+00
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	"row_set"	sha256:cec8528451aeff5a7d1b6cac4aa2729f0ce0fe98949c78672af556bb48cb7031	3	2025-01-01 12:00:04.067019+00
\.
COPY public.reviews ("position", plan_id, review) FROM stdin;
1	301f73b4-31c5-49e1-812d-db88a40db532	{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "decision": "approve", "evidence": ["sha256:1ef6635ebe67e7f1a3ba3fb8c408855ddd5759c4085e6d137054db75d28d6d95", "sha256:483e3326592cdb310635920a71a6cee67efefe2bd338ae779bfe999cf7ec2565"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:02.806435Z", "self_review": false}
2	301f73b4-31c5-49e1-812d-db88a40db532	{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "decision": "approve", "evidence": ["sha256:6735ceab0bdeb78b218ba20d519d47066a03b76e79ae2916c1b953637db34359"], "reviewer": {"sub": "sales", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:02.875415Z", "self_review": false}
3	301f73b4-31c5-49e1-812d-db88a40db532	{"note": "Read, and agreed", "accept": [], "digest": "sha256:bc30b1f220f918ee9e5bf683eff31ef13780c1d31ffcdd8faa1f7b77150ce75a", "plan_id": "301f73b4-31c5-49e1-812d-db88a40db532", "decision": "approve", "evidence": ["sha256:f23d24227023317e3bda6a0b961df926911ed02ecefee6f0fd3e278ae72a41e1"], "reviewer": {"sub": "steward", "email": null, "groups": []}, "standing": {"steward": true, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:02.944029Z", "self_review": false}
4	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:3985a560adadd54f86a6bbbfddb0a46e59d1791f5657de32fbeec14af4cbb28f", "plan_id": "f3f328f2-59e2-4795-b8aa-fb3aa9811af1", "decision": "approve", "evidence": ["sha256:7df1ede5f60f80255f4aab61c07e4896d5c38a3d97ac4d71fe52da58398f176d", "sha256:99be7fa9e722aeca652aef578dc32162e692dd1d28fa24c0a43980c1e8348b7f"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:03.534302Z", "self_review": false}
5	28a7c15b-6264-4739-9215-85c95e37bb40	{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "decision": "approve", "evidence": ["sha256:1c7def945df452adf3509153fdb3cad61abfb1f9c9154e1d44692e06d24926c3", "sha256:960e3b77e27248b4531ed96761d9e3b53920c041aeeab7cd7e5642f558678081"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:06.189138Z", "self_review": false}
6	28a7c15b-6264-4739-9215-85c95e37bb40	{"note": "Read, and agreed", "accept": ["metric-64e98518a22d"], "digest": "sha256:31d6d4c6ccb3dec7dc8df9b1d86628484ccc624b236f165ea75df2c6a5e0d22b", "plan_id": "28a7c15b-6264-4739-9215-85c95e37bb40", "decision": "approve", "evidence": ["sha256:544a6a9279cb3ae326f18cc0b3e820b9569765c2251fcb45c300a8e5bd8c9482"], "reviewer": {"sub": "sales", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:06.257744Z", "self_review": false}
7	0e7fb651-ab67-40a3-8636-b8cd4d28e119	{"note": "Read, and agreed", "accept": [], "digest": "sha256:55498225efb967dc150f2ddf7c52c7377223f3a60943bce05af13b11fefb3546", "plan_id": "0e7fb651-ab67-40a3-8636-b8cd4d28e119", "decision": "approve", "evidence": ["sha256:e93d59be63330417338caa39400f65f031da1609f119cf37b423ac526947a771"], "reviewer": {"sub": "finance", "email": null, "groups": []}, "standing": {"steward": false, "reviewer": true}, "afterwards": false, "created_at": "2025-01-01T12:00:06.979160Z", "self_review": false}
\.
COPY public.revocations (sub, revoked_at) FROM stdin;
\.
COPY public.runs (id, "position", project_id, environment_id, status, error, selectors, models, audits, execution_time, starter, cancelled_by, created_at, finished_at) FROM stdin;
527f22b7-134c-4f3d-ac57-efaf1d68a76b	1	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	succeeded	\N	{}	[{"rows": 1, "error": null, "model": "shop.days", "audits": [], "status": "built", "waiting": [], "intervals": [{"end": "2024-01-04T00:00:00Z", "start": "2024-01-03T00:00:00Z"}], "milliseconds": 26}, {"rows": 2, "error": null, "model": "shop.latest", "audits": [], "status": "built", "waiting": [], "intervals": [{"end": "2024-01-04T00:00:00Z", "start": "2024-01-03T00:00:00Z"}], "milliseconds": 25}, {"rows": 2, "error": null, "model": "shop.ledger", "audits": [], "status": "built", "waiting": [], "intervals": [{"end": "2024-01-04T00:00:00Z", "start": "2024-01-03T00:00:00Z"}], "milliseconds": 76}, {"rows": 2, "error": null, "model": "shop.orders", "audits": [{"audit": "not_null(columns := (id))", "model": "shop.orders", "outcome": "passed", "blocking": true}, {"audit": "at_most(column := total)", "model": "shop.orders", "outcome": "passed", "blocking": true}], "status": "built", "waiting": [], "intervals": [{"end": "2024-01-04T00:00:00Z", "start": "2024-01-03T00:00:00Z"}], "milliseconds": 118}, {"rows": 2, "error": null, "model": "shop.regions", "audits": [], "status": "built", "waiting": [], "intervals": [], "milliseconds": 16}, {"rows": 2, "error": null, "model": "shop.by_region", "audits": [], "status": "built", "waiting": [], "intervals": [], "milliseconds": 25}, {"rows": 1, "error": null, "model": "shop.headcount", "audits": [], "status": "built", "waiting": [], "intervals": [], "milliseconds": 70}, {"rows": 3, "error": null, "model": "shop.revenue", "audits": [], "status": "built", "waiting": [], "intervals": [], "milliseconds": 15}]	[]	2024-01-04 00:00:00+00	{"sub": "ci", "email": null, "groups": []}	\N	2025-01-01 12:00:04.172138+00	2025-01-01 12:00:05.415301+00
\.
COPY public.served (environment_id, model, snapshot_id, since, until) FROM stdin;
c9884360-e414-4fa4-b548-5396c95d2593	shop.days	8c8fed4d-5755-4759-b3e6-5f2424e95c4d	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.homes	7783409d-b29e-421e-a1ec-ac6a6bbfe477	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.moves	f528bcf9-c2fc-49eb-977c-94feb6ed1e01	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.zones	a59ed199-01ea-481c-babd-27310cfbef09	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.latest	a1ed1494-01ac-48c5-bf08-c7f17055e784	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.ledger	29740ff6-fcc5-40fd-aafb-8573eb53312e	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.orders	eee8ca46-95c3-462c-800f-2f49425f0ed6	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.regions	fd82007b-8af2-4223-8672-42d487b02c52	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.by_region	9d4bf295-6ec1-498a-9b06-af08a73c96be	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.customers	d51f7769-8143-4297-9af2-aa399318e68e	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.headcount	78d16a70-69ca-4b2f-b195-a46beafae647	1	\N
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	1f5161fa-b597-48a5-858a-69573b52f9f0	1	2
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	b1116846-78b6-4a29-b961-5b1ab0841c41	2	3
c9884360-e414-4fa4-b548-5396c95d2593	shop.revenue	1f5161fa-b597-48a5-858a-69573b52f9f0	3	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.days	8c8fed4d-5755-4759-b3e6-5f2424e95c4d	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.homes	7783409d-b29e-421e-a1ec-ac6a6bbfe477	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.moves	f528bcf9-c2fc-49eb-977c-94feb6ed1e01	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.zones	a59ed199-01ea-481c-babd-27310cfbef09	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.latest	a1ed1494-01ac-48c5-bf08-c7f17055e784	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.ledger	29740ff6-fcc5-40fd-aafb-8573eb53312e	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.orders	eee8ca46-95c3-462c-800f-2f49425f0ed6	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.regions	fd82007b-8af2-4223-8672-42d487b02c52	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.revenue	1f5161fa-b597-48a5-858a-69573b52f9f0	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.by_region	9d4bf295-6ec1-498a-9b06-af08a73c96be	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.customers	d51f7769-8143-4297-9af2-aa399318e68e	4	\N
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	shop.headcount	f5047101-4700-40d2-9b3a-bae5707e0517	4	\N
\.
COPY public.sessions (digest, is_link, credential, expires_at) FROM stdin;
sha256:afd9188521faea876c836dcc00e6a1fb1f3aad166529120ce18ae6fea287325d	t	{"actor": {"grants": ["*:admin", "*:submitter", "*:reviewer", "*:releaser"], "person": {"sub": "me", "email": null, "groups": []}}, "basis": "secret", "issued_at": "2025-01-01T12:00:01.504409Z"}	2025-01-02 12:00:01+00
sha256:8e612ba4391e2628164a92e576eae3fd9c44145b15819e8c15c6924921809ea4	t	{"actor": {"grants": ["*:admin", "*:submitter", "*:reviewer", "*:releaser"], "person": {"sub": "reviewer", "email": null, "groups": []}}, "basis": "secret", "issued_at": "2025-01-01T12:00:01.509117Z"}	2025-01-02 12:00:01+00
sha256:188e51f38d69210d5b2592dfbb72a83828fb412c1bfaba5f35ca34b0bdd11b02	t	{"actor": {"grants": ["*:admin", "*:submitter", "*:reviewer", "*:releaser", "*:steward"], "person": {"sub": "steward", "email": null, "groups": []}}, "basis": "secret", "issued_at": "2025-01-01T12:00:01.511353Z"}	2025-01-02 12:00:01+00
\.
COPY public.signing_keys ("position", public_key, endorsement, since) FROM stdin;
1	ed25519:8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c	\N	2025-01-01 12:00:01.500564+00
2	ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394	{"payload": "eyJoZWFkcyI6eyIyZGY3NzBhMC1hZTVmLTRhYzItOGZiOS04MjI1Mjc0ODVkZTciOnsiZGlnZXN0Ijoic2hhMjU2OjQzOTBmNTVjZDQyNjJlZDBlZTRhYWZiZTg1MzljNjgzZWZmNGVmNGE3MDY1MzhiMTRjZmUzODI1ZTU1OTJhMTEiLCJudW1iZXIiOjJ9fSwicmV0aXJlZCI6ImVkMjU1MTk6OGE4OGUzZGQ3NDA5ZjE5NWZkNTJkYjJkM2NiYTVkNzJjYTY3MDliZjFkOTQxMjFiZjM3NDg4MDFiNDBmNmY1YyIsInN1Y2Nlc3NvciI6ImVkMjU1MTk6ODEzOTc3MGVhODdkMTc1ZjU2YTM1NDY2YzM0YzdlY2NjYjhkOGE5MWI0ZWUzN2EyNWRmNjBmNWI4ZmM5YjM5NCJ9", "signatures": [{"sig": "oI8J72WialCgvXrv+7VtI4BZwqSQ/03hPFKXLN5DBI8Q4Kg0K+Ayx6T/oQfYMdE1ajkgSQqi6pckp9ugcvQ7Aw==", "keyid": "ed25519:8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c"}, {"sig": "Q8O/x9og2CdGW1Tdqdl2US8uYMN5+q/iXbZZNV//kKBGkKP+QyyqOAdhqb8HjjHiTch4dSQq02aCKDsirhL2Cw==", "keyid": "ed25519:8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394"}], "payloadType": "application/vnd.assent.endorsement.v1+json"}	2025-01-01 12:00:03.762768+00
\.
COPY public.snapshots (id, "position", project_id, environment_id, plan_id, model, kind, fingerprint, relation, columns, vestigial, inputs, basis, origin, preview_start, expired, dropped) FROM stdin;
9d4bf295-6ec1-498a-9b06-af08a73c96be	1	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.by_region	MANAGED	sha256:bac4c8235a1695640553b899e93e5b87ca838bcd91516fa089bd694449bf4ad9	_assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be	[{"name": "region", "type": "text"}, {"name": "customers", "type": "bigint"}]	{}	{fd82007b-8af2-4223-8672-42d487b02c52}	0	\N	\N	f	f
d51f7769-8143-4297-9af2-aa399318e68e	2	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.customers	VIEW	sha256:34347289fb0adfdff1633cd43f830fae4760ae5cebd35ece1023246d6c4c4407	_assent_data.shop__customers__d51f7769814342979af2aa399318e68e	[{"name": "id", "type": "integer"}, {"name": "email", "type": "text"}, {"name": "country", "type": "text"}]	{}	{}	0	\N	\N	f	f
8c8fed4d-5755-4759-b3e6-5f2424e95c4d	3	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.days	INCREMENTAL_BY_PARTITION	sha256:4ec0d30065424338887875cd54a5ce0ea5ba8b28084cdf1c23db5ac174370ff3	_assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d	[{"name": "day", "type": "date"}, {"name": "orders", "type": "bigint"}]	{}	{}	0	\N	\N	f	f
78d16a70-69ca-4b2f-b195-a46beafae647	4	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.headcount	FULL	sha256:1c1623fe98375087663b1f9396eb2f61b9b1be9c71316730284f9a0a32986f1a	_assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647	[{"name": "customers", "type": "bigint"}]	{}	{fd82007b-8af2-4223-8672-42d487b02c52}	0	\N	\N	f	f
7783409d-b29e-421e-a1ec-ac6a6bbfe477	5	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.homes	SCD_TYPE_2_BY_COLUMN	sha256:aa0720f3ceaeeda4d60a94b099c6b0f126bff4e6f783e000ef45f09828f4a605	_assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477	[{"name": "id", "type": "integer"}, {"name": "country", "type": "text"}, {"name": "valid_from", "type": "timestamp without time zone"}, {"name": "valid_to", "type": "timestamp without time zone"}]	{}	{}	0	\N	\N	f	f
a1ed1494-01ac-48c5-bf08-c7f17055e784	6	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.latest	INCREMENTAL_BY_UNIQUE_KEY	sha256:162866dc209b5057f1e7566d0c17db1a2ad0fbf5d03170fd2ac14685af5744fa	_assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784	[{"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}]	{}	{}	0	\N	\N	f	f
29740ff6-fcc5-40fd-aafb-8573eb53312e	7	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.ledger	INCREMENTAL_UNMANAGED	sha256:77dc3ad2989495443156a588102527d367c0f7cb2f1eb839302d01bcd0ec7955	_assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e	[{"name": "id", "type": "integer"}]	{}	{}	0	\N	\N	f	f
f528bcf9-c2fc-49eb-977c-94feb6ed1e01	8	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.moves	SCD_TYPE_2_BY_TIME	sha256:5c19b6ef4afed1c4293709666a49b784dd80b1188efac38f6e89aef42b22e3c5	_assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01	[{"name": "id", "type": "integer"}, {"name": "country", "type": "text"}, {"name": "updated_at", "type": "timestamp without time zone"}, {"name": "valid_from", "type": "timestamp without time zone"}, {"name": "valid_to", "type": "timestamp without time zone"}]	{}	{}	0	\N	\N	f	f
eee8ca46-95c3-462c-800f-2f49425f0ed6	9	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.orders	INCREMENTAL_BY_TIME_RANGE	sha256:cfdafc3164371bc09c9e228a767fd6a46299dcbb6b094001853a35bcc498e077	_assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6	[{"name": "id", "type": "integer"}, {"name": "customer_id", "type": "integer"}, {"name": "day", "type": "date"}, {"name": "total", "type": "integer"}]	{}	{}	0	\N	\N	f	f
fd82007b-8af2-4223-8672-42d487b02c52	10	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.regions	FULL	sha256:cd79b8871f06163392419098d54ce88c635b3d732f86e9bb5efa53de16a1ddc7	_assent_data.shop__regions__fd82007b8af24223867242d487b02c52	[{"name": "id", "type": "integer"}, {"name": "region", "type": "text"}]	{}	{a59ed199-01ea-481c-babd-27310cfbef09}	0	\N	\N	f	f
1f5161fa-b597-48a5-858a-69573b52f9f0	11	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.revenue	FULL	sha256:fe484f4278f6b14148f1e6c48112cb7549224ec32ecf2eefefe630d6833f4faa	_assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0	[{"name": "day", "type": "date"}, {"name": "revenue", "type": "bigint"}]	{}	{eee8ca46-95c3-462c-800f-2f49425f0ed6}	0	\N	\N	f	f
a59ed199-01ea-481c-babd-27310cfbef09	12	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	301f73b4-31c5-49e1-812d-db88a40db532	shop.zones	SEED	sha256:149f3df8c0c2dfc098bb88f74831128112a42ea782ec42a1023cac6a2675cb5a	_assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09	[{"name": "country", "type": "text"}, {"name": "region", "type": "text"}]	{}	{}	0	\N	\N	f	f
b1116846-78b6-4a29-b961-5b1ab0841c41	25	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	f3f328f2-59e2-4795-b8aa-fb3aa9811af1	shop.revenue	FULL	sha256:9c8ae28b2fa285db57e1f3c4a80ffacb946ebadd7700020d31128a935e441d08	_assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41	[{"name": "day", "type": "date"}, {"name": "revenue", "type": "bigint"}]	{}	{eee8ca46-95c3-462c-800f-2f49425f0ed6}	0	\N	\N	f	f
f5047101-4700-40d2-9b3a-bae5707e0517	27	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f	fe6a76da-9fc3-457b-a88d-cc6332451567	shop.headcount	FULL	sha256:a34372d34f82be3668d284f04f5a82ec967738dff9a3a4656b91c08e0928ebbb	_assent_data.shop__headcount__f5047101470040d29b3abae5707e0517	[{"name": "customers", "type": "bigint"}]	{}	{fd82007b-8af2-4223-8672-42d487b02c52}	0	\N	\N	f	f
8a27affb-4fe1-4afa-ac0a-4f5045f8e3bd	29	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593	0e7fb651-ab67-40a3-8636-b8cd4d28e119	shop.revenue	FULL	sha256:2a25d96cf9309954a656c72dfdef3796fd8b050069054b174d9d13bb99eeeee3	_assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd	[{"name": "day", "type": "date"}, {"name": "revenue", "type": "bigint"}, {"name": "orders", "type": "bigint"}]	{}	{eee8ca46-95c3-462c-800f-2f49425f0ed6}	1	\N	\N	f	f
\.
COPY public.spent_tokens (issuer, jti, expires_at) FROM stdin;
\.
COPY public.subscriptions (id, "position", project_id, name, channel, address, events, owners, environments, secrets, disabled, free_at, created_at) FROM stdin;
33907929-c5de-4288-8da7-96d30f8aafca	1	2df770a0-ae5f-4ac2-8fb9-822527485de7	pager	webhook	http://subscriber.invalid/hook	{release.published}	{}	{}	{"token": null, "secret": "whsec_HUYgNRQCGd/VJIbEa+C5Q1Xox5wl6M07M7BfdNuyFYI=", "replaced": null}	\N	2025-01-01 12:00:06.465139+00	2025-01-01 12:00:01.983139+00
\.
COPY public.tokens (id, "position", project, person, roles, created_at, expires_at, revoked_at) FROM stdin;
86772464-2309-4bd3-bbd6-1e1ffc5c8a1f	1	shop	{"sub": "shop/nightly", "email": null, "groups": [], "origin": {"issued_by": "admin"}, "aliases": ["admin"]}	["shop:releaser"]	2025-01-01 12:00:02.044776+00	2025-01-02 12:00:02.044776+00	\N
fe84d507-db54-4ec6-ba17-7edaca17414a	2	shop	{"sub": "shop/leaked", "email": null, "groups": [], "origin": {"issued_by": "admin"}, "aliases": ["admin"]}	["shop:releaser"]	2025-01-01 12:00:02.076061+00	2025-01-02 12:00:02.076061+00	2025-01-01 12:00:02.124771+00
\.
COPY public.warehouses (name, "position", key, engine, url, catalog, "user", concurrency, created_at) FROM stdin;
default	1	default	postgres	\N	\N	\N	\N	2025-01-01 12:00:01.261697+00
\.
SELECT pg_catalog.setval('public.bindings_position_seq', 1, false);
SELECT pg_catalog.setval('public.deliveries_position_seq', 4, true);
SELECT pg_catalog.setval('public.endpoints_position_seq', 1, true);
SELECT pg_catalog.setval('public.environments_position_seq', 8, true);
SELECT pg_catalog.setval('public.github_users_position_seq', 1, false);
SELECT pg_catalog.setval('public.inquiries_position_seq', 2, true);
SELECT pg_catalog.setval('public.jobs_position_seq', 14, true);
SELECT pg_catalog.setval('public.log_position_seq', 37, true);
SELECT pg_catalog.setval('public.plans_position_seq', 6, true);
SELECT pg_catalog.setval('public.projects_position_seq', 1, true);
SELECT pg_catalog.setval('public.reviews_position_seq', 7, true);
SELECT pg_catalog.setval('public.runs_position_seq', 1, true);
SELECT pg_catalog.setval('public.signing_keys_position_seq', 2, true);
SELECT pg_catalog.setval('public.snapshots_position_seq', 30, true);
SELECT pg_catalog.setval('public.subscriptions_position_seq', 1, true);
SELECT pg_catalog.setval('public.tokens_position_seq', 2, true);
SELECT pg_catalog.setval('public.warehouses_position_seq', 1, true);
ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (project_id, digest);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.ejections
    ADD CONSTRAINT ejections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (project_id, name);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_name_key UNIQUE (project_id, name);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (project_id, sequence);
ALTER TABLE ONLY public.failures
    ADD CONSTRAINT failures_environment_id_model_key UNIQUE NULLS NOT DISTINCT (environment_id, model);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (project_id, digest);
ALTER TABLE ONLY public.github_links
    ADD CONSTRAINT github_links_pkey PRIMARY KEY (project_id);
ALTER TABLE ONLY public.github_users
    ADD CONSTRAINT github_users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (environment_id, product);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.inquiries
    ADD CONSTRAINT inquiries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.loaded
    ADD CONSTRAINT loaded_pkey PRIMARY KEY (project_id, source);
ALTER TABLE ONLY public.log
    ADD CONSTRAINT log_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.patch_tables
    ADD CONSTRAINT patch_tables_pkey PRIMARY KEY (relation);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.product_releases
    ADD CONSTRAINT product_releases_pkey PRIMARY KEY (environment_id, product, number);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_name_key UNIQUE (name);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_position_key UNIQUE ("position");
ALTER TABLE ONLY public.pull_requests
    ADD CONSTRAINT pull_requests_pkey PRIMARY KEY (project_id, number);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (project_id, number);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_plan_id_key UNIQUE (plan_id);
ALTER TABLE ONLY public.reviews
    ADD CONSTRAINT reviews_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY (sub);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.served
    ADD CONSTRAINT served_pkey PRIMARY KEY (environment_id, model, since);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT signing_keys_public_key_key UNIQUE (public_key);
ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.spent_tokens
    ADD CONSTRAINT spent_tokens_pkey PRIMARY KEY (issuer, jti);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_project_id_name_key UNIQUE (project_id, name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_key_key UNIQUE (key);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_position_key UNIQUE ("position");
CREATE UNIQUE INDEX bindings_issuer_key_coalesce_role_holder_idx ON public.bindings USING btree (issuer, key, COALESCE(project, '*'::text), role, holder);
CREATE INDEX deliveries_subscription_id_position_idx ON public.deliveries USING btree (subscription_id, "position");
CREATE INDEX deliveries_subscription_id_position_idx1 ON public.deliveries USING btree (subscription_id, "position") WHERE (status = 'pending'::text);
CREATE INDEX deliveries_subscription_id_sequence_idx ON public.deliveries USING btree (subscription_id, sequence);
CREATE INDEX events_project_id_subject_sequence_idx ON public.events USING btree (project_id, subject, sequence);
CREATE INDEX idempotency_keys_created_at_idx ON public.idempotency_keys USING btree (created_at);
CREATE INDEX inquiries_project_id_kind_position_idx ON public.inquiries USING btree (project_id, kind, "position");
CREATE INDEX jobs_environment_id_position_idx ON public.jobs USING btree (environment_id, "position");
CREATE INDEX log_project_position_idx ON public.log USING btree (project, "position");
CREATE UNIQUE INDEX one_job_holds_the_lock ON public.jobs USING btree (environment_id) WHERE (attempt > 0);
CREATE UNIQUE INDEX one_promotion_at_a_time ON public.plans USING btree (environment_id) WHERE (status = 'promoting'::text);
CREATE INDEX plans_environment_id_position_idx ON public.plans USING btree (environment_id, "position");
CREATE INDEX plans_position_idx ON public.plans USING btree ("position");
CREATE INDEX plans_project_id_bundle_idx ON public.plans USING btree (project_id, bundle);
CREATE INDEX plans_project_id_idx ON public.plans USING btree (project_id) WHERE (break_glass IS NOT NULL);
CREATE INDEX plans_project_id_idx1 ON public.plans USING btree (project_id) WHERE (auto_promote AND (status = 'approved'::text));
CREATE INDEX plans_project_id_key_idx ON public.plans USING btree (project_id, key) WHERE (key IS NOT NULL);
CREATE INDEX plans_project_id_line_idx ON public.plans USING btree (project_id, line);
CREATE INDEX plans_project_id_position_idx ON public.plans USING btree (project_id, "position");
CREATE INDEX plans_project_id_rollback_of_idx ON public.plans USING btree (project_id, rollback_of) WHERE (rollback_of IS NOT NULL);
CREATE INDEX plans_status_project_id_position_idx ON public.plans USING btree (status, project_id, "position");
CREATE INDEX pull_requests_due_at_idx ON public.pull_requests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX pull_requests_project_id_key_idx ON public.pull_requests USING btree (project_id, key);
CREATE INDEX releases_environment_id_number_idx ON public.releases USING btree (environment_id, number);
CREATE INDEX releases_project_id_released_at_idx ON public.releases USING btree (project_id, released_at);
CREATE INDEX replaced_environment_id_model_idx ON public.replaced USING btree (environment_id, model);
CREATE INDEX reviews_plan_id_idx ON public.reviews USING btree (plan_id);
CREATE INDEX runs_environment_id_position_idx ON public.runs USING btree (environment_id, "position");
CREATE INDEX runs_project_id_position_idx ON public.runs USING btree (project_id, "position");
CREATE INDEX served_environment_id_coalesce_idx ON public.served USING btree (environment_id, COALESCE(until, 2147483647));
CREATE UNIQUE INDEX served_environment_id_model_idx ON public.served USING btree (environment_id, model) WHERE (until IS NULL);
CREATE INDEX sessions_expires_at_idx ON public.sessions USING btree (expires_at);
CREATE INDEX snapshots_environment_id_idx ON public.snapshots USING btree (environment_id) WHERE (NOT dropped);
CREATE INDEX snapshots_plan_id_idx ON public.snapshots USING btree (plan_id);
CREATE INDEX snapshots_project_id_position_idx ON public.snapshots USING btree (project_id, "position");
CREATE INDEX spent_tokens_expires_at_idx ON public.spent_tokens USING btree (expires_at);
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON public.deliveries FOR EACH ROW EXECUTE FUNCTION public.announce('deliveries');
CREATE TRIGGER announce AFTER UPDATE ON public.ejections FOR EACH ROW EXECUTE FUNCTION public.announce();
CREATE TRIGGER announce AFTER UPDATE OF next_run_at, protected ON public.environments FOR EACH ROW WHEN ((new.next_run_at IS NOT NULL)) EXECUTE FUNCTION public.announce('clock');
CREATE TRIGGER announce AFTER INSERT ON public.events FOR EACH STATEMENT EXECUTE FUNCTION public.announce('events');
CREATE TRIGGER announce AFTER UPDATE OF status ON public.inquiries FOR EACH ROW EXECUTE FUNCTION public.announce();
CREATE TRIGGER announce AFTER INSERT OR DELETE OR UPDATE OF failures ON public.jobs FOR EACH ROW EXECUTE FUNCTION public.announce('jobs');
CREATE TRIGGER announce AFTER UPDATE OF status ON public.plans FOR EACH ROW EXECUTE FUNCTION public.announce();
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON public.projects FOR EACH ROW EXECUTE FUNCTION public.announce('clock');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OF due_at ON public.pull_requests FOR EACH ROW EXECUTE FUNCTION public.announce('pulls');
CREATE TRIGGER announce AFTER UPDATE OF status ON public.runs FOR EACH ROW EXECUTE FUNCTION public.announce();
CREATE TRIGGER announce_waiting AFTER UPDATE OF status, auto_promote ON public.plans FOR EACH ROW WHEN ((new.auto_promote AND (new.status = 'approved'::text))) EXECUTE FUNCTION public.announce('clock');
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.log FOR EACH STATEMENT EXECUTE FUNCTION public.append_only();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.releases FOR EACH STATEMENT EXECUTE FUNCTION public.append_only();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.reviews FOR EACH STATEMENT EXECUTE FUNCTION public.append_only();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.signing_keys FOR EACH STATEMENT EXECUTE FUNCTION public.append_only();
CREATE TRIGGER wake_bot AFTER UPDATE OF status, digest ON public.plans FOR EACH ROW WHEN ((new.key ~~ 'github:%'::text)) EXECUTE FUNCTION public.wake_bot();
ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_project_fkey FOREIGN KEY (project) REFERENCES public.projects(name);
ALTER TABLE ONLY public.bundles
    ADD CONSTRAINT bundles_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscriptions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_release_fkey FOREIGN KEY (project_id, release) REFERENCES public.releases(project_id, number);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.failures
    ADD CONSTRAINT failures_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.failures
    ADD CONSTRAINT failures_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.github_links
    ADD CONSTRAINT github_links_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.inquiries
    ADD CONSTRAINT inquiries_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.loaded
    ADD CONSTRAINT loaded_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.patch_tables
    ADD CONSTRAINT patch_tables_plan_id_fkey FOREIGN KEY (plan_id) REFERENCES public.plans(id);
ALTER TABLE ONLY public.patch_tables
    ADD CONSTRAINT patch_tables_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_project_id_base_release_fkey FOREIGN KEY (project_id, base_release) REFERENCES public.releases(project_id, number);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_project_id_bundle_fkey FOREIGN KEY (project_id, bundle) REFERENCES public.bundles(project_id, digest);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_project_id_rollback_of_fkey FOREIGN KEY (project_id, rollback_of) REFERENCES public.releases(project_id, number);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_rebase_of_fkey FOREIGN KEY (rebase_of) REFERENCES public.plans(id);
ALTER TABLE ONLY public.product_releases
    ADD CONSTRAINT product_releases_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_warehouse_fkey FOREIGN KEY (warehouse) REFERENCES public.warehouses(name);
ALTER TABLE ONLY public.pull_requests
    ADD CONSTRAINT pull_requests_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.github_links(project_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_plan_id_fkey FOREIGN KEY (plan_id) REFERENCES public.plans(id);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.replaced
    ADD CONSTRAINT replaced_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.reviews
    ADD CONSTRAINT reviews_plan_id_fkey FOREIGN KEY (plan_id) REFERENCES public.plans(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.served
    ADD CONSTRAINT served_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.served
    ADD CONSTRAINT served_snapshot_id_fkey FOREIGN KEY (snapshot_id) REFERENCES public.snapshots(id);
ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_environment_id_fkey FOREIGN KEY (environment_id) REFERENCES public.environments(id);
ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_plan_id_fkey FOREIGN KEY (plan_id) REFERENCES public.plans(id);
ALTER TABLE ONLY public.snapshots
    ADD CONSTRAINT snapshots_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_project_fkey FOREIGN KEY (project) REFERENCES public.projects(name);
