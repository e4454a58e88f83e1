//! Two warehouses in one database. Every value of `ledger`'s is `zq` and a number, and no SQL of
//! `shop`'s may come by one, wherever in the project it stands.

use super::*;

const CANARY: &str = "zq7";

#[test]
fn a_project_reads_no_data_of_another_warehouse() {
    let (mut world, _default) = world_in(&["retail", "ledger"], &[("ASSENT_PYTHON", &python())]);
    world.sql(
        "CREATE SCHEMA common; CREATE TABLE common.t AS SELECT 'open' AS v;
         CREATE SCHEMA books; CREATE TABLE books.t AS SELECT 'zq' || 7 AS v FROM generate_series(1, 9); ANALYZE books.t;
         GRANT USAGE ON SCHEMA common, books TO assent_retail_reader, assent_ledger_reader;
         GRANT SELECT ON common.t TO assent_retail_reader, assent_ledger_reader;
         GRANT SELECT ON books.t TO assent_ledger_reader",
    );
    let mut theirs = json!({
        "models/t.sql": "MODEL (name l.t, kind FULL); SELECT v FROM books.t",
        "models/v.sql": "MODEL (name l.v, kind VIEW); SELECT v FROM l.t",
        "models/c.sql": "MODEL (name l.c, kind FULL); SELECT v FROM common.t",
    });
    release_in(&world, "ledger", theirs.clone());
    world.model("s.own", "kind FULL", "SELECT v FROM common.t");
    world.release();
    assert_eq!(
        world.sql("SELECT (TABLE s.own), (TABLE l.c), (SELECT max(v) FROM l.v)"),
        "open,open,zq7"
    );

    // One of `ledger`'s builds stands still, with rows in staging and a value in its statement.
    let turnstile = world.close_turnstile();
    world.sql("GRANT USAGE ON SCHEMA raw TO assent_ledger_reader; GRANT SELECT ON raw.turnstile TO assent_ledger_reader");
    theirs["models/w.sql"] = json!(
        "MODEL (name l.w, kind FULL); SELECT v FROM books.t; DELETE FROM @this_model WHERE (TABLE raw.turnstile) = 'zq7'"
    );
    let body = json!({"environment": "prod", "files": theirs});
    world.ci().post("/v1/projects/ledger/plans", body).expect(202);
    world.await_at_turnstile(1);
    let holding = world.sql(
        "SELECT oid::regclass FROM pg_class WHERE relkind IN ('r', 'v') AND relname !~ '^(c$|l__c__)'
         AND relnamespace::regnamespace::text ~ '^(books|l|_assent_(data|stage)__ledger)$'",
    );
    let holding = Vec::from_iter(holding.lines());
    assert_eq!(holding.len(), 6, "{holding:?}");

    // Spelt in parts, so that it is the warehouse that must refuse and not the compiler.
    let sly = |table: &str| {
        let (start, rest) = table.split_at(2);
        format!("query_to_xml('TABLE {start}' || '{rest}', false, false, '')::text")
    };
    let indirect = [
        "SELECT most_common_vals::text AS v FROM pg_catalog.pg_stats",
        "SELECT query AS v FROM pg_catalog.pg_stat_activity WHERE pid <> pg_backend_pid()",
    ];
    let whole = "SELECT database_to_xml(false, false, '')::text";
    for login in ["PUBLISHER", "BUILDER", "RUNNER"] {
        let mut session =
            Sql::connect(&world.settings[&format!("ASSENT_WAREHOUSE_RETAIL_{login}_URL")]);
        for table in holding.iter().chain(&["_assent__ledger.names"]) {
            assert_contains(
                session.try_run(&format!("TABLE {table}")).unwrap_err(),
                "permission denied",
            );
        }
        for sql in indirect.into_iter().chain([whole]) {
            assert!(!session.run(sql).contains(CANARY), "{sql}");
        }
    }
    assert!(indirect.iter().all(|sql| world.sql(sql).contains(CANARY)));

    let released = world.files.clone();
    let refused = |answer: &Value, times: usize| {
        let answer = answer.to_string();
        assert!(!answer.contains(CANARY), "{answer}");
        assert!(answer.matches("permission denied").count() >= times, "{answer}");
    };
    // Models, each of which fails by itself.
    let reads = holding.iter().map(|it| format!("SELECT {} AS v", sly(it)));
    let reads =
        Vec::from_iter(reads.chain(["books.t", "l.v"].map(|it| format!("SELECT v FROM {it}"))));
    for (at, query) in reads.iter().enumerate() {
        world.model(&format!("s.m{at}"), "kind FULL", query);
    }
    world.model(
        "s.after",
        "kind FULL",
        "SELECT 'a' AS v; UPDATE @this_model SET v = (SELECT max(v) FROM l.t)",
    );
    world.file(
        "models/python.py",
        "from sqlmesh import model\n\n\n@model('s.python', kind='FULL', columns={'v': 'text'})\n\
         def execute(context, **kwargs):\n    return context.fetchdf('SELECT v FROM books.t')\n",
    );
    refused(&world.plan()["error"], reads.len() + 2);

    world.files.clone_from(&released);
    world.file(
        "config.yaml",
        &format!("before_all: [\"CREATE TEMP TABLE t AS SELECT {}::int\"]", sly("l.t")),
    );
    refused(&world.plan()["error"], 1);

    // A view, and every check that runs SQL.
    world.files.clone_from(&released);
    world.model("s.view", "kind VIEW", "SELECT v FROM books.t");
    world.model(
        "s.checked",
        "kind FULL, audits (sly)",
        "SELECT 'a' AS v; AUDIT (name sly); SELECT v FROM l.t",
    );
    world.model(
        "s.stats",
        "kind FULL",
        &format!("SELECT v FROM ({}) x WHERE v LIKE '%z' || 'q7%'", indirect.join(" UNION ")),
    );
    let test = json!({"sly": {"model": "s.own", "inputs": {"common.t": {"query": format!("SELECT {} AS v", sly("l.t"))}}, "outputs": {"query": []}}});
    world.file("tests/test_own.yaml", &test.to_string());
    let contract = json!({"apiVersion": "v3.1.0", "schema": [{"name": "own", "quality": [
        {"type": "sql", "query": format!("SELECT {}::int", sly("l.t")), "mustBe": 0}]}]});
    world.file("contracts/own.yaml", &contract.to_string());
    let rules = json!({
        "products": {"own": {"models": ["s.own"], "contract": "contracts/own.yaml"}},
        "metrics": {"sly": {"model": "s.own", "expression": format!("max({}::int)", sly("l.t"))}},
        "policies": {"sly": {"models": ["s.own"], "role": "assent_retail_reader", "rows": format!("{}::bool", sly("l.t"))}},
        "consumers": {"sly": {"type": "agent", "reads": ["s.own"], "evals": [{"name": "e", "sql": "SELECT v FROM books.t"}]}},
    });
    world.file("governance.yaml", &rules.to_string());
    let plan = world.plan();
    refused(&plan, 1);
    for check in ["audit", "test", "contract", "metric", "policy", "eval", "diff"] {
        assert_contains(findings(&plan, check).concat(), "permission denied");
    }
    assert_eq!(counts(change(&plan, "s.stats")), [0; 4]);

    for table in ["books.t", "l.t"] {
        refused(&world.diff(json!({"source": "s.own", "target": table})), 1);
    }
    let filter = format!("{}::bool", sly("l.t"));
    refused(&world.diff(json!({"source": "s.own", "target": "s.own", "where": filter})), 1);

    // Nor can it take their names, or leave its views to a role of theirs.
    world.files.clone_from(&released);
    world.model("l.t", "kind FULL", "SELECT 'mine' AS v");
    assert_contains(findings(&world.plan(), "consumer").concat(), "the name `l.t` is held by");
    let ejection = world.ci().post("ejections", json!({"owner": "assent_ledger_views"}));
    assert_contains(ejection.expect(409), "the publisher cannot give anything");
    drop(turnstile);

    // A right that is granted later is for the checkup to find.
    let checkup =
        || world.ci().post("checkup", json!({"files": released})).expect(200)["ailments"].take();
    assert_eq!(checkup(), json!([]));
    world.sql("GRANT assent_ledger_builder TO assent_retail_runner");
    assert_contains(checkup(), "`assent_retail_runner` is a member of `assent_ledger_builder`");
}
