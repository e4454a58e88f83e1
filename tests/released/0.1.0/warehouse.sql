-- Made by scripts/freeze. Every key and secret in it is a throw-away.
DO $$ BEGIN CREATE ROLE released_analyst; EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$;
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
CREATE SCHEMA _assent;
ALTER SCHEMA _assent OWNER TO assent_publisher;
CREATE SCHEMA _assent_data;
ALTER SCHEMA _assent_data OWNER TO assent_publisher;
CREATE SCHEMA _assent_shown;
ALTER SCHEMA _assent_shown OWNER TO assent_publisher;
CREATE SCHEMA _assent_stage;
ALTER SCHEMA _assent_stage OWNER TO assent_publisher;
CREATE SCHEMA raw;
ALTER SCHEMA raw OWNER TO postgres;
CREATE SCHEMA shop;
ALTER SCHEMA shop OWNER TO assent_publisher;
CREATE SCHEMA shop__dev;
ALTER SCHEMA shop__dev OWNER TO assent_publisher;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE _assent.fences (
    job uuid NOT NULL,
    attempt integer NOT NULL,
    raised_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE _assent.fences OWNER TO assent_publisher;
CREATE TABLE _assent.markers (
    environment uuid NOT NULL,
    project uuid NOT NULL,
    plan uuid NOT NULL,
    swapped_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE _assent.markers OWNER TO assent_publisher;
CREATE TABLE _assent.migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
ALTER TABLE _assent.migrations OWNER TO assent_publisher;
CREATE TABLE _assent.names (
    schema text NOT NULL,
    name text NOT NULL,
    project uuid NOT NULL,
    environment uuid NOT NULL
);
ALTER TABLE _assent.names OWNER TO assent_publisher;
CREATE TABLE _assent.snapshots (
    name text NOT NULL,
    intervals jsonb NOT NULL,
    computed_at timestamp with time zone,
    restated_at timestamp with time zone,
    generation bigint NOT NULL,
    writes bigint NOT NULL,
    copied_at bigint
);
ALTER TABLE _assent.snapshots OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be (
    region text,
    customers bigint
);
ALTER TABLE _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be OWNER TO assent_publisher;
CREATE TABLE raw.customers (
    id integer,
    email text,
    country text,
    updated_at timestamp without time zone
);
ALTER TABLE raw.customers OWNER TO postgres;
CREATE VIEW _assent_data.shop__customers__d51f7769814342979af2aa399318e68e AS
 SELECT customers.id,
    customers.email,
    customers.country
   FROM raw.customers;
ALTER TABLE _assent_data.shop__customers__d51f7769814342979af2aa399318e68e OWNER TO assent_views;
CREATE TABLE _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d (
    day date,
    orders bigint
);
ALTER TABLE _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 (
    customers bigint
);
ALTER TABLE _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 (
    customers bigint
);
ALTER TABLE _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 (
    id integer,
    country text,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
ALTER TABLE _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 (
    customer_id integer,
    day date
);
ALTER TABLE _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e (
    id integer
);
ALTER TABLE _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 (
    id integer,
    country text,
    updated_at timestamp without time zone,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
ALTER TABLE _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6 (
    id integer,
    customer_id integer,
    day date,
    total integer
);
ALTER TABLE _assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 (
    id integer,
    customer_id integer,
    day date,
    total integer
);
ALTER TABLE _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 (
    id integer,
    region text
);
ALTER TABLE _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f (
    day date,
    revenue bigint
);
ALTER TABLE _assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 (
    day date,
    revenue bigint
);
ALTER TABLE _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd (
    day date,
    revenue bigint,
    orders bigint
);
ALTER TABLE _assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41 (
    day date,
    revenue bigint
);
ALTER TABLE _assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 (
    country text,
    region text
);
ALTER TABLE _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 OWNER TO assent_publisher;
CREATE TABLE raw.orders (
    id integer,
    customer_id integer,
    day date,
    total integer
);
ALTER TABLE raw.orders OWNER TO postgres;
CREATE VIEW shop.by_region AS
 SELECT by_region.region,
    by_region.customers
   FROM _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be by_region;
ALTER TABLE shop.by_region OWNER TO assent_publisher;
CREATE VIEW shop.customers WITH (security_barrier='true') AS
 SELECT customers.id,
    customers.email,
    customers.country
   FROM _assent_data.shop__customers__d51f7769814342979af2aa399318e68e customers
  WHERE ((NOT (EXISTS ( SELECT
           FROM pg_roles me,
            pg_roles them
          WHERE ((me.rolname = CURRENT_USER) AND (NOT me.rolsuper) AND (them.rolname = 'released_analyst'::name) AND pg_has_role(me.oid, them.oid, 'MEMBER'::text))))) OR (customers.country <> 'US'::text));
ALTER TABLE shop.customers OWNER TO assent_publisher;
CREATE VIEW shop.days AS
 SELECT days.day,
    days.orders
   FROM _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d days;
ALTER TABLE shop.days OWNER TO assent_publisher;
CREATE VIEW shop.headcount AS
 SELECT headcount.customers
   FROM _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 headcount;
ALTER TABLE shop.headcount OWNER TO assent_publisher;
COMMENT ON VIEW shop.headcount IS 'It reads no column but `id`, so an edit to `region` must leave it alone.';
CREATE VIEW shop.homes AS
 SELECT homes.id,
    homes.country,
    homes.valid_from,
    homes.valid_to
   FROM _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 homes;
ALTER TABLE shop.homes OWNER TO assent_publisher;
CREATE VIEW shop.latest AS
 SELECT latest.customer_id,
    latest.day
   FROM _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 latest;
ALTER TABLE shop.latest OWNER TO assent_publisher;
CREATE VIEW shop.ledger AS
 SELECT ledger.id
   FROM _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e ledger;
ALTER TABLE shop.ledger OWNER TO assent_publisher;
CREATE VIEW shop.moves AS
 SELECT moves.id,
    moves.country,
    moves.updated_at,
    moves.valid_from,
    moves.valid_to
   FROM _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 moves;
ALTER TABLE shop.moves OWNER TO assent_publisher;
CREATE VIEW shop.orders AS
 SELECT orders.id,
    orders.customer_id,
    orders.day,
    orders.total
   FROM _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 orders;
ALTER TABLE shop.orders OWNER TO assent_publisher;
COMMENT ON VIEW shop.orders IS 'One row for each order.';
CREATE VIEW shop.regions AS
 SELECT regions.id,
    regions.region
   FROM _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 regions;
ALTER TABLE shop.regions OWNER TO assent_publisher;
CREATE VIEW shop.revenue AS
 SELECT revenue.day,
    revenue.revenue
   FROM _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 revenue;
ALTER TABLE shop.revenue OWNER TO assent_publisher;
CREATE VIEW shop.zones AS
 SELECT zones.country,
    zones.region
   FROM _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 zones;
ALTER TABLE shop.zones OWNER TO assent_publisher;
CREATE VIEW shop__dev.by_region AS
 SELECT by_region.region,
    by_region.customers
   FROM _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be by_region;
ALTER TABLE shop__dev.by_region OWNER TO assent_publisher;
CREATE VIEW shop__dev.customers WITH (security_barrier='true') AS
 SELECT customers.id,
    customers.email,
    customers.country
   FROM _assent_data.shop__customers__d51f7769814342979af2aa399318e68e customers
  WHERE ((NOT (EXISTS ( SELECT
           FROM pg_roles me,
            pg_roles them
          WHERE ((me.rolname = CURRENT_USER) AND (NOT me.rolsuper) AND (them.rolname = 'released_analyst'::name) AND pg_has_role(me.oid, them.oid, 'MEMBER'::text))))) OR (customers.country <> 'US'::text));
ALTER TABLE shop__dev.customers OWNER TO assent_publisher;
CREATE VIEW shop__dev.days AS
 SELECT days.day,
    days.orders
   FROM _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d days;
ALTER TABLE shop__dev.days OWNER TO assent_publisher;
CREATE VIEW shop__dev.headcount AS
 SELECT headcount.customers
   FROM _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 headcount;
ALTER TABLE shop__dev.headcount OWNER TO assent_publisher;
COMMENT ON VIEW shop__dev.headcount IS 'It reads no column but `id`, so an edit to `region` must leave it alone.';
CREATE VIEW shop__dev.homes AS
 SELECT homes.id,
    homes.country,
    homes.valid_from,
    homes.valid_to
   FROM _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 homes;
ALTER TABLE shop__dev.homes OWNER TO assent_publisher;
CREATE VIEW shop__dev.latest AS
 SELECT latest.customer_id,
    latest.day
   FROM _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 latest;
ALTER TABLE shop__dev.latest OWNER TO assent_publisher;
CREATE VIEW shop__dev.ledger AS
 SELECT ledger.id
   FROM _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e ledger;
ALTER TABLE shop__dev.ledger OWNER TO assent_publisher;
CREATE VIEW shop__dev.moves AS
 SELECT moves.id,
    moves.country,
    moves.updated_at,
    moves.valid_from,
    moves.valid_to
   FROM _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 moves;
ALTER TABLE shop__dev.moves OWNER TO assent_publisher;
CREATE VIEW shop__dev.orders AS
 SELECT orders.id,
    orders.customer_id,
    orders.day,
    orders.total
   FROM _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 orders;
ALTER TABLE shop__dev.orders OWNER TO assent_publisher;
COMMENT ON VIEW shop__dev.orders IS 'One row for each order.';
CREATE VIEW shop__dev.regions AS
 SELECT regions.id,
    regions.region
   FROM _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 regions;
ALTER TABLE shop__dev.regions OWNER TO assent_publisher;
CREATE VIEW shop__dev.revenue AS
 SELECT revenue.day,
    revenue.revenue
   FROM _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 revenue;
ALTER TABLE shop__dev.revenue OWNER TO assent_publisher;
CREATE VIEW shop__dev.zones AS
 SELECT zones.country,
    zones.region
   FROM _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 zones;
ALTER TABLE shop__dev.zones OWNER TO assent_publisher;
COPY _assent.fences (job, attempt, raised_at) FROM stdin;
fb9c3029-a16d-4649-8f6b-267f6a906465	1	2025-01-01 12:00:02.666306+00
38ad4766-fe04-4eb1-b5ef-4008dbd37833	1	2025-01-01 12:00:03.091205+00
6f36f741-2652-4676-82df-111c68d5a9fc	1	2025-01-01 12:00:03.412168+00
1842b8e6-3b58-4936-bc82-a1c1e7e5e2a9	1	2025-01-01 12:00:03.679159+00
38695762-658c-47b8-8d10-cd5e3c9350ee	1	2025-01-01 12:00:03.911079+00
c7b6fbb1-22c3-486e-869c-75ae6a4df852	1	2025-01-01 12:00:04.052716+00
4b2b0421-dec0-45cf-943a-4ce6d74b9201	2	2025-01-01 12:00:05.26124+00
53768740-8c98-40f9-9949-b545aabc2ba0	1	2025-01-01 12:00:05.588518+00
179aa584-194d-43aa-a3f8-b7164c51cbf0	1	2025-01-01 12:00:05.700447+00
e70cd77f-2dc2-48f3-8175-1b7c088fff4c	1	2025-01-01 12:00:06.070933+00
077c4de6-8dad-495e-9623-8ca643a3b295	1	2025-01-01 12:00:06.407806+00
35a70a08-1271-4230-b41a-5f7ffdcef5a9	1	2025-01-01 12:00:06.517419+00
f38579c3-fa27-4f92-9cea-be711a10f7bf	1	2025-01-01 12:00:06.590713+00
4e899598-44df-463d-8156-b82c1ab76e8d	1	2025-01-01 12:00:06.827832+00
\.
COPY _assent.markers (environment, project, plan, swapped_at) FROM stdin;
ce59f1fb-98e5-4e45-b856-bf3a63ed575f	2df770a0-ae5f-4ac2-8fb9-822527485de7	fe6a76da-9fc3-457b-a88d-cc6332451567	2025-01-01 12:00:05.684685+00
c9884360-e414-4fa4-b548-5396c95d2593	2df770a0-ae5f-4ac2-8fb9-822527485de7	28a7c15b-6264-4739-9215-85c95e37bb40	2025-01-01 12:00:06.388612+00
\.
COPY _assent.migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1	bookkeeping	2025-01-01 12:00:01.485799+00	t	\\x8502091e982d287f3e6f60dbe8070cf359fbbce5ab07586b97abb9271aebcfa45ab44df666043ac3b8f989d1ca606680	6211344
\.
COPY _assent.names (schema, name, project, environment) FROM stdin;
shop	by_region	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	customers	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	days	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	headcount	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	homes	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	latest	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	ledger	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	moves	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	orders	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	regions	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	zones	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop	revenue	2df770a0-ae5f-4ac2-8fb9-822527485de7	c9884360-e414-4fa4-b548-5396c95d2593
shop__dev	by_region	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	customers	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	days	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	headcount	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	homes	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	latest	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	ledger	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	moves	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	orders	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	regions	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	revenue	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
shop__dev	zones	2df770a0-ae5f-4ac2-8fb9-822527485de7	ce59f1fb-98e5-4e45-b856-bf3a63ed575f
\.
COPY _assent.snapshots (name, intervals, computed_at, restated_at, generation, writes, copied_at) FROM stdin;
shop__customers__d51f7769814342979af2aa399318e68e	[]	\N	\N	0	1	\N
shop__zones__a59ed19901ea481cbabd27310cfbef09	[{"end": "2024-01-03T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-03 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__revenue__b111684678b64a29b9615b1ab0841c41	[{"end": "2024-01-03T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-03 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__homes__7783409db29e421ea1ecac6a6bbfe477	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__latest__a1ed149401ac48c5bf08c7f17055e784	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__days__8c8fed4d57554759b3e65f2424e95c4d	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__regions__fd82007b8af24223867242d487b02c52	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__by_region__9d4bf2956ec1498a9b06af08a73c96be	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__ledger__29740ff6fcc540fdaafb8573eb53312e	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__headcount__78d16a7069ca4b2fb195a46beafae647	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__headcount__f5047101470040d29b3abae5707e0517	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-04 00:00:00+00	0	1	\N
shop__orders__ece5c9b2576147d0b82a7c83ea1707f6	[{"end": "2024-01-03T00:00:00Z", "start": "2024-01-02T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__orders__eee8ca4695c3462c800f2f49425f0ed6	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	1	3	\N
shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__revenue__1f5161fab59748a5858a69573b52f9f0	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	1	3	\N
shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-04 00:00:00+00	0	1	\N
\.
COPY _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be (region, customers) FROM stdin;
America	1
Europe	1
\.
COPY _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d (day, orders) FROM stdin;
2024-01-01	2
2024-01-02	2
2024-01-03	2
\.
COPY _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 (customers) FROM stdin;
2
\.
COPY _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 (customers) FROM stdin;
2
\.
COPY _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 (id, country, valid_from, valid_to) FROM stdin;
2	US	1970-01-01 00:00:00	\N
1	DE	1970-01-01 00:00:00	2024-01-04 00:00:00
1	FR	2024-01-04 00:00:00	\N
\.
COPY _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 (customer_id, day) FROM stdin;
2	2024-01-03
1	2024-01-03
\.
COPY _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e (id) FROM stdin;
1
2
3
4
5
6
\.
COPY _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 (id, country, updated_at, valid_from, valid_to) FROM stdin;
2	US	2024-01-01 00:00:00	1970-01-01 00:00:00	\N
1	DE	2024-01-01 00:00:00	1970-01-01 00:00:00	2024-01-03 00:00:00
1	FR	2024-01-03 00:00:00	2024-01-03 00:00:00	\N
\.
COPY _assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6 (id, customer_id, day, total) FROM stdin;
3	2	2024-01-02	30
4	1	2024-01-02	40
\.
COPY _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 (id, customer_id, day, total) FROM stdin;
1	2	2024-01-01	10
2	1	2024-01-01	20
5	2	2024-01-03	50
6	1	2024-01-03	60
4	1	2024-01-02	40
3	2	2024-01-02	35
\.
COPY _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 (id, region) FROM stdin;
2	America
1	Europe
\.
COPY _assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f (day, revenue) FROM stdin;
2024-01-01	30
2024-01-03	110
2024-01-02	70
\.
COPY _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 (day, revenue) FROM stdin;
2024-01-02	75
2024-01-01	30
2024-01-03	110
\.
COPY _assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd (day, revenue, orders) FROM stdin;
2024-01-01	30	2
2024-01-03	110	2
2024-01-02	75	2
\.
COPY _assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41 (day, revenue) FROM stdin;
2024-01-02	40
2024-01-01	30
\.
COPY _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 (country, region) FROM stdin;
DE	Europe
FR	Europe
US	America
\.
COPY raw.customers (id, email, country, updated_at) FROM stdin;
2	bo@example.com	US	2024-01-01 00:00:00
1	ana@example.com	FR	2024-01-03 00:00:00
\.
COPY raw.orders (id, customer_id, day, total) FROM stdin;
1	2	2024-01-01	10
2	1	2024-01-01	20
4	1	2024-01-02	40
5	2	2024-01-03	50
6	1	2024-01-03	60
7	2	2024-01-04	70
8	1	2024-01-04	80
9	2	2024-01-05	90
10	1	2024-01-05	100
11	2	2024-01-06	110
12	1	2024-01-06	120
3	2	2024-01-02	35
\.
ALTER TABLE ONLY _assent.fences
    ADD CONSTRAINT fences_pkey PRIMARY KEY (job);
ALTER TABLE ONLY _assent.markers
    ADD CONSTRAINT markers_pkey PRIMARY KEY (environment);
ALTER TABLE ONLY _assent.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY _assent.names
    ADD CONSTRAINT names_pkey PRIMARY KEY (schema, name);
ALTER TABLE ONLY _assent.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (name);
CREATE INDEX fitting_0fd1582322eafbc1f79ae776cd9e4ff8 ON _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 USING btree (id);
CREATE INDEX fitting_148ea67cf354542329af4c6463581e26 ON _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 USING btree (customer_id);
CREATE INDEX fitting_46c639fc022bc7b76c05e94d1c152b12 ON _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 USING btree (day);
CREATE INDEX fitting_53eec7118370f00581273e4f144ff9d0 ON _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 USING btree (id);
CREATE INDEX fitting_6aeafddcb575f273f5540ea412e65221 ON _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d USING btree (day);
CREATE INDEX fitting_c1f532f3f50599afafb9d827e00fc8e8 ON _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 USING btree (customer_id);
GRANT USAGE ON SCHEMA _assent_data TO assent_builder;
GRANT USAGE ON SCHEMA _assent_data TO assent_runner;
GRANT ALL ON SCHEMA _assent_data TO assent_views;
GRANT CREATE ON SCHEMA _assent_shown TO assent_views;
GRANT USAGE ON SCHEMA _assent_stage TO assent_builder;
GRANT USAGE ON SCHEMA _assent_stage TO assent_runner;
GRANT USAGE ON SCHEMA _assent_stage TO assent_views;
GRANT ALL ON SCHEMA public TO assent_publisher;
GRANT ALL ON SCHEMA raw TO assent_publisher;
GRANT USAGE ON SCHEMA shop TO released_analyst;
GRANT USAGE ON SCHEMA shop__dev TO released_analyst;
GRANT SELECT ON TABLE _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__by_region__9d4bf2956ec1498a9b06af08a73c96be TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__customers__d51f7769814342979af2aa399318e68e TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__customers__d51f7769814342979af2aa399318e68e TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__days__8c8fed4d57554759b3e65f2424e95c4d TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__headcount__78d16a7069ca4b2fb195a46beafae647 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__headcount__f5047101470040d29b3abae5707e0517 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__homes__7783409db29e421ea1ecac6a6bbfe477 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__latest__a1ed149401ac48c5bf08c7f17055e784 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__ledger__29740ff6fcc540fdaafb8573eb53312e TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__moves__f528bcf9c2fc49eb977c94feb6ed1e01 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__orders__ece5c9b2576147d0b82a7c83ea1707f6 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__orders__eee8ca4695c3462c800f2f49425f0ed6 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__regions__fd82007b8af24223867242d487b02c52 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__1d4db3b6fb2347878ddcaf8c8840089f TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__1f5161fab59748a5858a69573b52f9f0 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__8a27affb4fe14afaac0a4f5045f8e3bd TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__b111684678b64a29b9615b1ab0841c41 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__zones__a59ed19901ea481cbabd27310cfbef09 TO assent_views;
GRANT SELECT ON TABLE shop.customers TO released_analyst;
GRANT SELECT ON TABLE shop__dev.customers TO released_analyst;
ALTER DEFAULT PRIVILEGES FOR ROLE postgres GRANT ALL ON SCHEMAS  TO assent_publisher;
