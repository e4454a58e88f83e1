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
CREATE TABLE _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 (
    region text,
    customers bigint
);
ALTER TABLE _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 OWNER TO assent_publisher;
CREATE TABLE raw.customers (
    id integer,
    email text,
    country text,
    updated_at timestamp without time zone
);
ALTER TABLE raw.customers OWNER TO postgres;
CREATE VIEW _assent_data.shop__customers__656cb04ebc354402935ea8b1f0507e59 AS
 SELECT customers.id,
    customers.email,
    customers.country
   FROM raw.customers;
ALTER TABLE _assent_data.shop__customers__656cb04ebc354402935ea8b1f0507e59 OWNER TO assent_views;
CREATE TABLE _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 (
    day date,
    orders bigint
);
ALTER TABLE _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 (
    customers bigint
);
ALTER TABLE _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 (
    customers bigint
);
ALTER TABLE _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e (
    id integer,
    country text,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
ALTER TABLE _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 (
    customer_id integer,
    day date
);
ALTER TABLE _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be (
    id integer
);
ALTER TABLE _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 (
    id integer,
    country text,
    updated_at timestamp without time zone,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
ALTER TABLE _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__orders__4a5cc5689bf44543bf655a9fca794254 (
    id integer,
    customer_id integer,
    day date,
    total integer
);
ALTER TABLE _assent_data.shop__orders__4a5cc5689bf44543bf655a9fca794254 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 (
    id integer,
    customer_id integer,
    day date,
    total integer
);
ALTER TABLE _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e (
    id integer,
    region text
);
ALTER TABLE _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e (
    day date,
    revenue bigint,
    orders bigint
);
ALTER TABLE _assent_data.shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__53cc098327cf41e4813ee61de080cd5d (
    day date,
    revenue bigint
);
ALTER TABLE _assent_data.shop__revenue__53cc098327cf41e4813ee61de080cd5d OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf (
    day date,
    revenue bigint
);
ALTER TABLE _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__revenue__df593dec1a9a4688850882044a94a124 (
    day date,
    revenue bigint
);
ALTER TABLE _assent_data.shop__revenue__df593dec1a9a4688850882044a94a124 OWNER TO assent_publisher;
CREATE TABLE _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 (
    country text,
    region text
);
ALTER TABLE _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 OWNER TO assent_publisher;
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
   FROM _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 by_region;
ALTER TABLE shop.by_region OWNER TO assent_publisher;
CREATE VIEW shop.customers WITH (security_barrier='true') AS
 SELECT customers.id,
    customers.email,
    customers.country
   FROM _assent_data.shop__customers__656cb04ebc354402935ea8b1f0507e59 customers
  WHERE ((NOT (EXISTS ( SELECT
           FROM pg_roles me,
            pg_roles them
          WHERE ((me.rolname = CURRENT_USER) AND (NOT me.rolsuper) AND (them.rolname = 'released_analyst'::name) AND pg_has_role(me.oid, them.oid, 'MEMBER'::text))))) OR (customers.country <> 'US'::text));
ALTER TABLE shop.customers OWNER TO assent_publisher;
CREATE VIEW shop.days AS
 SELECT days.day,
    days.orders
   FROM _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 days;
ALTER TABLE shop.days OWNER TO assent_publisher;
CREATE VIEW shop.headcount AS
 SELECT headcount.customers
   FROM _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 headcount;
ALTER TABLE shop.headcount OWNER TO assent_publisher;
COMMENT ON VIEW shop.headcount IS 'It reads no column but `id`, so an edit to `region` must leave it alone.';
CREATE VIEW shop.homes AS
 SELECT homes.id,
    homes.country,
    homes.valid_from,
    homes.valid_to
   FROM _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e homes;
ALTER TABLE shop.homes OWNER TO assent_publisher;
CREATE VIEW shop.latest AS
 SELECT latest.customer_id,
    latest.day
   FROM _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 latest;
ALTER TABLE shop.latest OWNER TO assent_publisher;
CREATE VIEW shop.ledger AS
 SELECT ledger.id
   FROM _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be ledger;
ALTER TABLE shop.ledger OWNER TO assent_publisher;
CREATE VIEW shop.moves AS
 SELECT moves.id,
    moves.country,
    moves.updated_at,
    moves.valid_from,
    moves.valid_to
   FROM _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 moves;
ALTER TABLE shop.moves OWNER TO assent_publisher;
CREATE VIEW shop.orders AS
 SELECT orders.id,
    orders.customer_id,
    orders.day,
    orders.total
   FROM _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 orders;
ALTER TABLE shop.orders OWNER TO assent_publisher;
COMMENT ON VIEW shop.orders IS 'One row for each order.';
CREATE VIEW shop.regions AS
 SELECT regions.id,
    regions.region
   FROM _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e regions;
ALTER TABLE shop.regions OWNER TO assent_publisher;
CREATE VIEW shop.revenue AS
 SELECT revenue.day,
    revenue.revenue
   FROM _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf revenue;
ALTER TABLE shop.revenue OWNER TO assent_publisher;
CREATE VIEW shop.zones AS
 SELECT zones.country,
    zones.region
   FROM _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 zones;
ALTER TABLE shop.zones OWNER TO assent_publisher;
CREATE VIEW shop__dev.by_region AS
 SELECT by_region.region,
    by_region.customers
   FROM _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 by_region;
ALTER TABLE shop__dev.by_region OWNER TO assent_publisher;
CREATE VIEW shop__dev.customers WITH (security_barrier='true') AS
 SELECT customers.id,
    customers.email,
    customers.country
   FROM _assent_data.shop__customers__656cb04ebc354402935ea8b1f0507e59 customers
  WHERE ((NOT (EXISTS ( SELECT
           FROM pg_roles me,
            pg_roles them
          WHERE ((me.rolname = CURRENT_USER) AND (NOT me.rolsuper) AND (them.rolname = 'released_analyst'::name) AND pg_has_role(me.oid, them.oid, 'MEMBER'::text))))) OR (customers.country <> 'US'::text));
ALTER TABLE shop__dev.customers OWNER TO assent_publisher;
CREATE VIEW shop__dev.days AS
 SELECT days.day,
    days.orders
   FROM _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 days;
ALTER TABLE shop__dev.days OWNER TO assent_publisher;
CREATE VIEW shop__dev.headcount AS
 SELECT headcount.customers
   FROM _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 headcount;
ALTER TABLE shop__dev.headcount OWNER TO assent_publisher;
COMMENT ON VIEW shop__dev.headcount IS 'It reads no column but `id`, so an edit to `region` must leave it alone.';
CREATE VIEW shop__dev.homes AS
 SELECT homes.id,
    homes.country,
    homes.valid_from,
    homes.valid_to
   FROM _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e homes;
ALTER TABLE shop__dev.homes OWNER TO assent_publisher;
CREATE VIEW shop__dev.latest AS
 SELECT latest.customer_id,
    latest.day
   FROM _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 latest;
ALTER TABLE shop__dev.latest OWNER TO assent_publisher;
CREATE VIEW shop__dev.ledger AS
 SELECT ledger.id
   FROM _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be ledger;
ALTER TABLE shop__dev.ledger OWNER TO assent_publisher;
CREATE VIEW shop__dev.moves AS
 SELECT moves.id,
    moves.country,
    moves.updated_at,
    moves.valid_from,
    moves.valid_to
   FROM _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 moves;
ALTER TABLE shop__dev.moves OWNER TO assent_publisher;
CREATE VIEW shop__dev.orders AS
 SELECT orders.id,
    orders.customer_id,
    orders.day,
    orders.total
   FROM _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 orders;
ALTER TABLE shop__dev.orders OWNER TO assent_publisher;
COMMENT ON VIEW shop__dev.orders IS 'One row for each order.';
CREATE VIEW shop__dev.regions AS
 SELECT regions.id,
    regions.region
   FROM _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e regions;
ALTER TABLE shop__dev.regions OWNER TO assent_publisher;
CREATE VIEW shop__dev.revenue AS
 SELECT revenue.day,
    revenue.revenue
   FROM _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf revenue;
ALTER TABLE shop__dev.revenue OWNER TO assent_publisher;
CREATE VIEW shop__dev.zones AS
 SELECT zones.country,
    zones.region
   FROM _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 zones;
ALTER TABLE shop__dev.zones OWNER TO assent_publisher;
COPY _assent.fences (job, attempt, raised_at) FROM stdin;
63d4068b-f202-4248-9e92-bc9c6bc33f2f	1	2025-01-01 12:00:07.02988+00
db3bfcc0-86d4-4a7e-81e7-8f9d51b77a65	1	2025-01-01 12:00:08.10851+00
dc3f47b8-47f6-4af2-852e-a6b81641ba8c	2	2025-01-01 12:00:10.395235+00
619ad7a5-9fe9-4880-8c09-aeac2252c002	1	2025-01-01 12:00:11.315658+00
0742f149-b579-4f25-b272-718c301f21e4	1	2025-01-01 12:00:11.986572+00
79d48b73-0cfa-4899-898f-f170e5099dd1	1	2025-01-01 12:00:12.564766+00
0c7579d6-6fb6-4e9f-aad2-37af913e8bf0	1	2025-01-01 12:00:13.012365+00
7ff7928c-388f-450e-861d-81e6fb930c24	1	2025-01-01 12:00:14.201782+00
512c38bf-03a4-4670-ba53-dcca3e6532aa	1	2025-01-01 12:00:14.652759+00
22575790-8af2-4d26-a884-4636dc4552d9	1	2025-01-01 12:00:16.509869+00
09024c9b-1647-4d03-b546-90674a5b84ff	1	2025-01-01 12:00:17.996518+00
bad8bb98-4789-410f-b61b-9eef21848569	1	2025-01-01 12:00:18.486004+00
99267769-8185-4040-8c57-e9f2a4b24759	1	2025-01-01 12:00:19.15622+00
8a0d94f2-ab6d-4c50-9e84-2f4a85a73cbf	1	2025-01-01 12:00:20.577956+00
\.
COPY _assent.markers (environment, project, plan, swapped_at) FROM stdin;
b66569fb-3632-456b-93ac-058d77f64bc1	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	3619e433-b710-49e2-ba10-62dfe5191b15	2025-01-01 12:00:14.582132+00
66bd0888-8bd4-4e78-b63a-4b66173f18d2	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	a6144a75-1681-48b6-a141-9bec60044790	2025-01-01 12:00:17.922156+00
\.
COPY _assent.migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1	bookkeeping	2025-01-01 12:00:03.695867+00	t	\\x8502091e982d287f3e6f60dbe8070cf359fbbce5ab07586b97abb9271aebcfa45ab44df666043ac3b8f989d1ca606680	21066808
\.
COPY _assent.names (schema, name, project, environment) FROM stdin;
shop	by_region	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	customers	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	days	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	headcount	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	homes	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	latest	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	ledger	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	moves	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	orders	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	regions	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	zones	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop	revenue	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	66bd0888-8bd4-4e78-b63a-4b66173f18d2
shop__dev	by_region	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	customers	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	days	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	headcount	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	homes	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	latest	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	ledger	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	moves	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	orders	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	regions	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	revenue	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
shop__dev	zones	8e3bdaea-086f-41e4-8f8c-a50ba1925c30	b66569fb-3632-456b-93ac-058d77f64bc1
\.
COPY _assent.snapshots (name, intervals, computed_at, restated_at, generation, writes, copied_at) FROM stdin;
shop__customers__656cb04ebc354402935ea8b1f0507e59	[]	\N	\N	0	1	\N
shop__zones__370b1d8b012847108516d298d61e3ac5	[{"end": "2024-01-03T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-03 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__revenue__53cc098327cf41e4813ee61de080cd5d	[{"end": "2024-01-03T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-03 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__homes__49503a206e3f41cc9d2530e9d0d56d3e	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__moves__9b8d440df5a44e1da29bd33464b29919	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__ledger__9c97ad7c9eb344c695c7ab90425a21be	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__latest__fd135ebed92445049e697bbe1bb534e2	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__days__261db9a19c594a37bf9e1967e972a634	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__by_region__47453fb664b744588edc8b2f3e69e298	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__headcount__ded4d74e779f45afa9d191ce35776d68	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	2	\N
shop__headcount__8c99534c5183420f98431f37944d50a8	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-04 00:00:00+00	0	1	\N
shop__orders__4a5cc5689bf44543bf655a9fca794254	[{"end": "2024-01-03T00:00:00Z", "start": "2024-01-02T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__orders__c1b64ffc1238492aba0b6b86cbf225d3	[{"end": "2024-01-04T00:00:00Z", "start": "2024-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	1	3	\N
shop__revenue__df593dec1a9a4688850882044a94a124	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	0	1	\N
shop__revenue__6f0fe81b29984857ada1326a576a61cf	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-03 00:00:00+00	1	3	\N
shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e	[{"end": "2024-01-04T00:00:00Z", "start": "0001-01-01T00:00:00Z"}]	2024-01-04 00:00:00+00	2024-01-04 00:00:00+00	0	1	\N
\.
COPY _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 (region, customers) FROM stdin;
America	1
Europe	1
\.
COPY _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 (day, orders) FROM stdin;
2024-01-01	2
2024-01-02	2
2024-01-03	2
\.
COPY _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 (customers) FROM stdin;
2
\.
COPY _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 (customers) FROM stdin;
2
\.
COPY _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e (id, country, valid_from, valid_to) FROM stdin;
2	US	1970-01-01 00:00:00	\N
1	DE	1970-01-01 00:00:00	2024-01-04 00:00:00
1	FR	2024-01-04 00:00:00	\N
\.
COPY _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 (customer_id, day) FROM stdin;
2	2024-01-03
1	2024-01-03
\.
COPY _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be (id) FROM stdin;
1
2
3
4
5
6
\.
COPY _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 (id, country, updated_at, valid_from, valid_to) FROM stdin;
2	US	2024-01-01 00:00:00	1970-01-01 00:00:00	\N
1	DE	2024-01-01 00:00:00	1970-01-01 00:00:00	2024-01-03 00:00:00
1	FR	2024-01-03 00:00:00	2024-01-03 00:00:00	\N
\.
COPY _assent_data.shop__orders__4a5cc5689bf44543bf655a9fca794254 (id, customer_id, day, total) FROM stdin;
3	2	2024-01-02	30
4	1	2024-01-02	40
\.
COPY _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 (id, customer_id, day, total) FROM stdin;
1	2	2024-01-01	10
2	1	2024-01-01	20
5	2	2024-01-03	50
6	1	2024-01-03	60
4	1	2024-01-02	40
3	2	2024-01-02	35
\.
COPY _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e (id, region) FROM stdin;
2	America
1	Europe
\.
COPY _assent_data.shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e (day, revenue, orders) FROM stdin;
2024-01-01	30	2
2024-01-03	110	2
2024-01-02	75	2
\.
COPY _assent_data.shop__revenue__53cc098327cf41e4813ee61de080cd5d (day, revenue) FROM stdin;
2024-01-02	40
2024-01-01	30
\.
COPY _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf (day, revenue) FROM stdin;
2024-01-02	75
2024-01-01	30
2024-01-03	110
\.
COPY _assent_data.shop__revenue__df593dec1a9a4688850882044a94a124 (day, revenue) FROM stdin;
2024-01-01	30
2024-01-03	110
2024-01-02	70
\.
COPY _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 (country, region) FROM stdin;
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
CREATE INDEX fitting_2b2c54fc526081048ed3e27e5f7227f9 ON _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 USING btree (customer_id);
CREATE INDEX fitting_483785e89b518ad0bb0d432e339e1e24 ON _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e USING btree (id);
CREATE INDEX fitting_ad4965d3776a193942ad509c77c87cec ON _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 USING btree (day);
CREATE INDEX fitting_c78a50ffd19656a9bac3379b6996a8d3 ON _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 USING btree (customer_id);
CREATE INDEX fitting_cb6ec943505376cbf72846dd41829f02 ON _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 USING btree (id);
CREATE INDEX fitting_e1a0c739c9ccb7df2c5cd19b926c4688 ON _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 USING btree (day);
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
GRANT SELECT ON TABLE _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__by_region__47453fb664b744588edc8b2f3e69e298 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__customers__656cb04ebc354402935ea8b1f0507e59 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__customers__656cb04ebc354402935ea8b1f0507e59 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__days__261db9a19c594a37bf9e1967e972a634 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__headcount__8c99534c5183420f98431f37944d50a8 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__headcount__ded4d74e779f45afa9d191ce35776d68 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__homes__49503a206e3f41cc9d2530e9d0d56d3e TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__latest__fd135ebed92445049e697bbe1bb534e2 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__ledger__9c97ad7c9eb344c695c7ab90425a21be TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__moves__9b8d440df5a44e1da29bd33464b29919 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__orders__4a5cc5689bf44543bf655a9fca794254 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__orders__4a5cc5689bf44543bf655a9fca794254 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__orders__4a5cc5689bf44543bf655a9fca794254 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__orders__c1b64ffc1238492aba0b6b86cbf225d3 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__regions__6f1f1af14f314cfaaa559bfb4f6cd43e TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__2af12e469af34c5f95adc8dbd0e6ad5e TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__53cc098327cf41e4813ee61de080cd5d TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__53cc098327cf41e4813ee61de080cd5d TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__53cc098327cf41e4813ee61de080cd5d TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__6f0fe81b29984857ada1326a576a61cf TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__revenue__df593dec1a9a4688850882044a94a124 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__revenue__df593dec1a9a4688850882044a94a124 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__revenue__df593dec1a9a4688850882044a94a124 TO assent_views;
GRANT SELECT ON TABLE _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 TO assent_builder;
GRANT SELECT ON TABLE _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 TO assent_runner;
GRANT SELECT ON TABLE _assent_data.shop__zones__370b1d8b012847108516d298d61e3ac5 TO assent_views;
GRANT SELECT ON TABLE shop.customers TO released_analyst;
GRANT SELECT ON TABLE shop__dev.customers TO released_analyst;
ALTER DEFAULT PRIVILEGES FOR ROLE postgres GRANT ALL ON SCHEMAS  TO assent_publisher;
