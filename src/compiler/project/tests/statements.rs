//! Pre- and post-statements, and hooks: what runs, what is carried over, and what is refused.

use super::*;
use crate::compiler::{Hook, HookContext};

fn project(pre: &str, post: &str) -> String {
    format!(
        "MODEL (name s.m, kind FULL);\n{pre};\nSELECT 1 AS id, 2 AS n;\n{post}\n--- models/o.sql\nMODEL (name s.o); SELECT 1 AS id"
    )
}

#[test]
fn statements_act_on_staging() {
    let text = project(
        "SET work_mem = '1GB'; DROP TABLE IF EXISTS t; CREATE TEMP TABLE t AS SELECT * FROM s.o",
        "DELETE FROM s.m WHERE m.id IN (SELECT id FROM t); @IF(@runtime_stage = 'evaluating', ANALYZE @this_model); VACUUM s.m",
    );
    let rendered = render(&text);
    let run =
        rendered.pre.iter().chain(&rendered.post).map(|it| (it.sql.as_str(), it.uses_this_model));
    let expected = [
        ("SET work_mem = '1GB'", false),
        ("DROP TABLE IF EXISTS t", false),
        ("CREATE TEMP TABLE t AS SELECT * FROM built.o AS \"o\"", false),
        ("DELETE FROM staging AS \"m\" WHERE m.id IN (SELECT id FROM t)", true),
        ("ANALYZE staging", true),
    ];
    assert_eq!(run.collect::<Vec<_>>(), expected);
    assert_eq!(Vec::from_iter(model(&text).depends_on), [name("s.o")]);
}

#[test]
fn only_statements_that_can_change_rows_are_data() {
    let data = |post| model(&project("", post)).data_properties;
    assert_eq!(data("ANALYZE s.m; SET enable_seqscan = off; CREATE INDEX ON s.m (id)"), data(""));
    assert_ne!(data("UPDATE s.m SET n = 1"), data("UPDATE s.m SET n = 2"));
    assert_ne!(data("SET datestyle = 'DMY'"), data(""));
}

#[test]
fn what_should_last_becomes_a_fitting() {
    let text = project(
        "DROP INDEX IF EXISTS i",
        "@IF(@runtime_stage = 'creating', CREATE UNIQUE INDEX IF NOT EXISTS i ON @this_model USING btree (n) WHERE n > 0);
         ALTER TABLE s.m DROP CONSTRAINT IF EXISTS k, ADD CONSTRAINT k PRIMARY KEY (id), ADD CHECK (n < 9);
         COMMENT ON TABLE s.m IS 'It''s all'; COMMENT ON COLUMN @this_model.n IS 'A count';
         ON_VIRTUAL_UPDATE_BEGIN;
         @IF(TRUE, GRANT SELECT ON @this_model TO Analyst, \"BI\");
         JINJA_STATEMENT_BEGIN; GRANT SELECT ON VIEW {{ this_model }} TO ROLE auditor; JINJA_END;
         ON_VIRTUAL_UPDATE_END;",
    );
    let fittings = model(&text).fittings;
    let indexes: Vec<_> =
        fittings.indexes.iter().map(|it| (it.unique, it.definition.as_str())).collect();
    assert_eq!(indexes, [(true, "(id)"), (true, "using btree(n) where n > 0")]);
    assert_eq!(fittings.checks, ["\"id\" IS NOT NULL", "n < 9"]);
    assert_eq!(fittings.description.unwrap(), "It's all");
    assert_eq!(fittings.column_descriptions["n"], "A count");
    assert_eq!(Vec::from_iter(fittings.readers), ["BI", "analyst", "auditor"]);
    let rendered = render(&text);
    assert!(rendered.pre.is_empty() && rendered.post.is_empty());
}

#[test]
fn anything_else_is_refused() {
    for statement in [
        "CREATE TABLE s.log (a int)",
        "SELECT 1 AS a INTO s.log",
        "CREATE FUNCTION f() RETURNS int RETURN 1",
        "CREATE INDEX ON s.o (id)",
        "CREATE INDEX ON s.m id",
        "CREATE INDEX ON s.m (id))",
        "INSERT INTO s.o VALUES (1)",
        "WITH gone AS (DELETE FROM raw.t RETURNING id) INSERT INTO s.m SELECT id FROM gone",
        "CREATE TEMP TABLE t AS WITH u AS (UPDATE raw.t SET a = 1 RETURNING a) TABLE u",
        "TRUNCATE raw.t",
        "DROP TABLE IF EXISTS raw.t",
        "ALTER TABLE s.m ADD COLUMN x int",
        "ALTER TABLE s.m ADD FOREIGN KEY (id) REFERENCES s.o",
        "GRANT ALL ON s.m TO x",
        "GRANT SELECT ON s.m TO x WITH GRANT OPTION",
        "DO $$ BEGIN END $$",
        "COMMIT",
        "SET ROLE x",
        "SET SESSION AUTHORIZATION x",
        "SET LOCAL \"Search_Path\" = x",
        "SET TIME ZONE 'Asia/Tokyo'",
        "RESET ALL",
        "COPY s.m TO '/tmp/x'",
        "INSERT INTO s.m SELECT * FROM _assent_data.t",
        "@IF(@runtime_stage = 'creating', INSERT INTO s.m VALUES (1, 1))",
    ] {
        assert!(errors(&project("", statement)).starts_with("models/m.sql:4:"), "{statement}");
    }
}

#[test]
fn a_statement_that_appears_only_later_is_checked_then() {
    let project = compile(&project("", "@IF(@execution_ds > '2000-01-01', DROP TABLE raw.t)"));
    let rendered =
        with_context(&project, |context| project.render(&project.models[&name("s.m")], context));
    assert_eq!(rendered.unwrap_err().message, "Assent does not run this DROP statement");
}

#[test]
fn hooks_see_the_environment() {
    let text = "\n--- config.yaml\nafter_all:\n  - \"@IF(@this_env = 'prod', SELECT f(@this_env, @EACH(@views, v -> v)))\"";
    let project = compile(text);
    let hook = |hook, environment| {
        let views = [name("s.a"), name("s.b")];
        let context = HookContext {
            environment,
            schemas: &[],
            views: &views,
            execution_time: Default::default(),
        };
        project.render_hook(hook, &context).unwrap()
    };
    assert_eq!(hook(Hook::AfterAll, "prod"), ["SELECT f('prod', 's.a', 's.b')"]);
    assert!(hook(Hook::AfterAll, "dev").is_empty() && hook(Hook::BeforeAll, "prod").is_empty());
    assert_eq!(Vec::from_iter(project.properties.keys()), ["after_all"]);
    let lasting = errors("\n--- config.yaml\nbefore_all:\n  - CREATE TABLE log (a int)");
    assert!(
        lasting.starts_with("config.yaml:2:5: Assent does not run this CREATE statement"),
        "{lasting}"
    );
}
