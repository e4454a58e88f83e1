//! Macros, and models that return SQL.

use nix::sys::signal::Signal;

use super::*;

const MACROS: &str = r#"
from __future__ import annotations
import typing as t
from datetime import date
from sqlglot import exp
from sqlmesh import SQL, macro
from sqlmesh.core.macros import MacroEvaluator, RuntimeStage

@macro()
def typed(evaluator: MacroEvaluator, n: int, word: str, flag: bool, day: date, items: t.List[float], code: SQL, last: str = "-"):
    return exp.Literal.string(repr((n, word, flag, day.day, items, code, last, evaluator.var("sizes"), evaluator.locals["own"].sql())))

@macro()
def upper_texts(evaluator, table: exp.Table):
    types = evaluator.columns_to_types(table).items()
    return [exp.func("UPPER", name).as_(name) if type.is_type("text") else exp.column(name) for name, type in types]

@macro("index_on")
def anything(evaluator, *columns):
    if evaluator.runtime_stage == RuntimeStage.CREATING:
        return f"CREATE INDEX i ON {evaluator.this_model} ({', '.join(it.sql() for it in columns)})"

@macro()
def weekday(evaluator):
    return f"'{evaluator.locals['start_date']:%a}'"

@macro()
def fails(evaluator):
    return {}["key"]
"#;

#[test]
fn a_macro_gets_its_arguments_its_variables_and_the_types_of_columns() {
    let mut world = world(&[]);
    world.file("config.yaml", "variables: {sizes: {s: [1, 2.5]}}");
    world.file("macros/__init__.py", MACROS);
    world.model(
        "s.typed",
        "kind FULL",
        "@DEF(own, 1 + 2); SELECT @typed(-3, abc, TRUE, '2024-01-09', [1, 2], a + b, last := 'z')::text AS a",
    );
    world.model("s.parent", "kind VIEW", "SELECT id + 1 AS id, kind FROM raw.events");
    world.model(
        "s.upper",
        "kind FULL",
        "SELECT @upper_texts(s.parent) FROM s.parent; @index_on(id, kind)",
    );
    let plan = world.release();
    assert_eq!(
        world.sql("TABLE s.typed"),
        "(-3, 'abc', True, 9, [1.0, 2.0], 'a + b', 'z', {'s': [1, 2.5]}, '1 + 2')"
    );
    assert_eq!(world.sql("SELECT * FROM s.upper WHERE id = 2"), "2,BUY");
    assert_eq!(world.sql("SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%(id, kind)'"), "1");
    assert_contains(&change(&plan, "s.upper")["sql_diff"], "UPPER(kind) AS kind");

    world.model("s.typed", "kind FULL", "SELECT @fails() AS a");
    assert_contains(
        refusal(&world),
        "models/s.typed.sql:2: `@fails`, from macros/__init__.py, fails: KeyError: 'key' (Traceback (most recent call last):
  File macros/__init__.py, line 29, in fails
    return {}[key])",
    );
}

#[test]
fn a_macro_is_called_again_only_where_it_depends_on_the_time() {
    let mut world = world(&[]);
    let random = "import random\nfrom sqlmesh import macro\n@macro()\ndef dice(evaluator): return random.getrandbits(60)\n";
    world.file("macros/random_.py", random);
    world.file("macros/all.py", MACROS);
    let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, batch_size 1)";
    world.model("s.reviewed", kind, "SELECT @start_date AS ds, @dice() AS dice");
    world.model("s.timed", kind, "SELECT @start_date AS ds, @weekday()::text AS day");
    let plan = world.release_at(DAY_2);
    world.restart(Signal::SIGTERM);
    assert_eq!(world.run("prod", DAY_3)["status"], "succeeded");
    assert_eq!(world.sql("SELECT string_agg(day, ' ' ORDER BY ds) FROM s.timed"), "Mon Tue Wed");
    assert_contains(
        &change(&plan, "s.reviewed")["sql_diff"],
        &format!(" {} AS dice", world.sql("SELECT DISTINCT dice FROM s.reviewed")),
    );
    assert_eq!(world.plan_with(json!({"execution_time": DAY_3}))["changes"], json!([]));

    // The stand-in for the time is a Wednesday, so only the code shows this edit.
    world.remove("s.reviewed");
    world.file("macros/all.py", &MACROS.replace(":%a}'\"", ":%a}'\".replace('Mon', 'M')"));
    let plan = world.plan_with(json!({"execution_time": DAY_3}));
    assert_eq!(change(&plan, "s.timed")["rebuild"], true);
}

#[test]
fn a_model_can_return_sql_for_each_blueprint() {
    let mut world = world(&[]);
    world.file(
        "models/kinds.py",
        r#"
from sqlglot import exp
from sqlmesh.core.model import ModelKindName, model

@model(
    "s.@{event}",
    is_sql=True,
    kind=dict(name=ModelKindName.INCREMENTAL_BY_TIME_RANGE, time_column="ds"),
    blueprints=[{"event": "buy", "keep": ["id", "ds"]}, {"event": "view", "keep": ["ds"]}],
    grants={"select": ["public"]},
    post_statements=["CREATE INDEX i ON @this_model (ds)"],
)
def entrypoint(evaluator):
    """Events of one kind."""
    rows = exp.select(*evaluator.blueprint_var("keep")).from_("raw.events")
    return rows.where(exp.column("kind").eq(evaluator.blueprint_var("event"))).where("ds >= @start_date")
"#,
    );
    world.release_at(DAY_2);
    assert_eq!(world.sql("SELECT * FROM s.buy ORDER BY 1"), "1,2024-01-01\n3,2024-01-02");
    assert_eq!(
        world.sql("SELECT *, obj_description('s.view'::regclass) FROM s.view"),
        "2024-01-01,Events of one kind."
    );
}
