//! Moving in from another tool, and out again.

mod adopt;
mod doctor;
mod eject;
mod shadow;

use crate::support::*;

const JANUARY_4: &str = "2024-01-04T01:00:00Z";
const EVENTS: &str = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds), grain id";
const EVENTS_QUERY: &str =
    "SELECT id, ds FROM raw.events WHERE ds BETWEEN @start_date AND @end_date";

/// A production that another tool has built through January 3, and the project that describes it.
/// The sources have since lost January 1, and the first version of the customer.
struct Production {
    world: World,
    /// The other tool's role, and a consumer's, which has a view in the schema `bi`.
    tool: String,
    analyst: String,
}

impl Production {
    /// Plain tables under the public names, and a view on one of them.
    fn of_dbt() -> Self {
        Self::new("s", "CREATE VIEW s.latest AS SELECT max(ds) AS ds FROM s.events")
    }

    /// Views on tables in a schema of the tool's own, and its state.
    fn of_sqlmesh() -> Self {
        let views = ["events", "customers", "totals"]
            .map(|name| format!("CREATE VIEW s.{name} AS SELECT * FROM sqlmesh__s.{name};"));
        let production = Self::new(
            "sqlmesh__s",
            &format!(
                r#"{} CREATE VIEW s.latest AS SELECT max(ds) AS ds FROM sqlmesh__s.events;
                CREATE TABLE sqlmesh._environments AS SELECT 'prod' AS name, 1 AS finalized_ts,
                    json_agg(json_build_object('name', format('"w"."s"."%s"', m), 'version', '7'))::text AS snapshots
                FROM unnest('{{events, customers}}'::text[]) m;
                CREATE TABLE sqlmesh._intervals (
                    created_ts serial, name text, version text, start_ts int8, end_ts int8, is_dev bool,
                    is_removed bool DEFAULT false, is_pending_restatement bool DEFAULT false)"#,
                views.concat()
            ),
        );
        production.record("events", "01", "04", "'7', false");
        production.record("customers", "01", "04", "'7', false");
        // Neither another version nor development's intervals are production's.
        production.record("events", "01", "09", "'8', false");
        production.record("events", "01", "09", "'7', true");
        production
    }

    fn new(tables: &str, rest: &str) -> Self {
        let id = uuid::Uuid::new_v4().simple();
        let (mut world, tool, analyst) = (World::new(), format!("tool_{id}"), format!("bi_{id}"));
        world.sql(&format!(
            "CREATE ROLE {tool}; CREATE ROLE {analyst}; CREATE SCHEMA raw;
             CREATE TABLE raw.events AS SELECT n AS id, DATE '2023-12-31' + n AS ds FROM generate_series(2, 6) n;
             CREATE TABLE raw.customers AS SELECT 1 AS id, 'gold' AS tier;
             CREATE SCHEMA s AUTHORIZATION {tool}; CREATE SCHEMA bi AUTHORIZATION {analyst};
             CREATE SCHEMA sqlmesh AUTHORIZATION {tool}; CREATE SCHEMA sqlmesh__s AUTHORIZATION {tool};
             SET ROLE {tool};
             CREATE TABLE {tables}.events (id int PRIMARY KEY, ds date);
             INSERT INTO {tables}.events SELECT n, DATE '2023-12-31' + n FROM generate_series(1, 3) n;
             CREATE TABLE {tables}.customers (id int, tier text, valid_from timestamp, valid_to timestamp);
             INSERT INTO {tables}.customers VALUES (1, 'new', '1970-01-01', '2024-01-02'), (1, 'gold', '2024-01-02', NULL);
             CREATE TABLE {tables}.totals AS SELECT 'all'::varchar AS label, 3::int8 AS n;
             {rest};
             COMMENT ON COLUMN s.events.id IS 'By hand';
             GRANT USAGE ON SCHEMA s TO {analyst}; GRANT SELECT ON s.events, s.totals TO {analyst};
             GRANT SELECT (tier) ON s.customers TO {analyst};
             SET ROLE {analyst};
             CREATE VIEW bi.report AS SELECT label, n, (SELECT count(*) FROM s.events) AS events FROM s.totals;
             CREATE MATERIALIZED VIEW bi.above AS TABLE bi.report"
        ));
        world.model("s.events", EVENTS, EVENTS_QUERY);
        let history = "kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns (tier))";
        world.model("s.customers", history, "SELECT id, tier FROM raw.customers");
        let totals = "SELECT 'all' AS label, count(*) AS n FROM s.events";
        world.model("s.totals", "kind FULL, grain label", totals);
        world.model("s.latest", "kind VIEW", "SELECT max(ds) AS ds FROM s.events");
        Self { world, tool, analyst }
    }

    /// `rest` is the version, and whether it is development's.
    fn record(&self, model: &str, from: &str, until: &str, rest: &str) {
        let [from, until] =
            [from, until].map(|day| format!("extract(epoch FROM DATE '2024-01-{day}') * 1000"));
        self.world.sql(&format!(
            r#"INSERT INTO sqlmesh._intervals (name, start_ts, end_ts, version, is_dev)
               VALUES ('"w"."s"."{model}"', {from}, {until}, {rest})"#
        ));
    }

    fn entrust(&self, role: &str) {
        self.world.sql(&format!("GRANT {role} TO assent_publisher"));
    }

    fn plan(&self, mode: &str, from: Value) -> Value {
        let environment = if mode == "adopt" { "prod" } else { "shadow" };
        let options = json!({"takeover": {"mode": mode, "from": from}});
        self.world.plan_with(
            json!({"environment": environment, "options": options, "execution_time": JANUARY_4}),
        )
    }

    #[track_caller]
    fn as_analyst(&self, sql: &str) -> String {
        self.world.sql(&format!("SET ROLE {}; {sql}", self.analyst))
    }
}
