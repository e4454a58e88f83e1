//! Python models, macros, signals and configs, and other dialects, on a real interpreter.

mod dialects;
mod frames;
mod macros;
mod sandbox;

use crate::support::*;

const DAY_2: &str = "2024-01-03T00:30:00Z";
const DAY_3: &str = "2024-01-04T00:30:00Z";

/// With Python on, and a few events.
fn world(settings: &[(&str, &str)]) -> World {
    let world = World::with(&[&[("ASSENT_PYTHON", &*python())], settings].concat());
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.events (id int, ds date, kind text, amount numeric);
         INSERT INTO raw.events VALUES (1, '2024-01-01', 'buy', 10), (2, '2024-01-01', 'view', NULL),
             (3, '2024-01-02', 'buy', 30), (4, '2024-01-03', 'buy', 5)",
    );
    world
}

/// `body` is that of a function with `context`, `start` and `end`. It starts on line 7.
fn frames(world: &mut World, name: &str, properties: &str, body: &str) {
    let body = body.replace('\n', "\n    ");
    let file = format!(
        "import pandas as pd\nfrom sqlmesh import model\n\n\n@model('s.{name}', {properties})\n\
         def execute(context, start, end, **kwargs):\n    {body}\n"
    );
    world.file(&format!("models/{name}.py"), &file);
}

/// The diagnostics of a project that does not compile.
#[track_caller]
fn refusal(world: &World) -> String {
    let body = world.submit(json!({})).expect(422);
    let show =
        |it: &Value| format!("{}:{}: {} ({})", it["file"], it["line"], it["message"], it["hint"]);
    let errors = body["errors"].as_array().unwrap_or_else(|| panic!("{body:#}"));
    Vec::from_iter(errors.iter().map(show)).join("\n").replace("\\n", "\n").replace(['"', '\\'], "")
}

#[track_caller]
fn failure(plan: &Value) -> String {
    assert_eq!(plan["status"], "failed", "{plan:#}");
    plan["error"].as_str().unwrap().to_owned()
}

#[test]
fn with_python_off_each_file_that_needs_it_is_named() {
    let mut world = World::new();
    frames(&mut world, "m", "columns={'a': 'int'}", "pass");
    world.file("macros/f.py", "from sqlmesh import macro\n@macro()\ndef f(evaluator): return 1\n");
    world.file("models/helpers.py", "def unused(): pass\n");
    world.model("s.calls", "kind FULL", "SELECT @f() AS a");
    world.model("s.foreign", "dialect snowflake", "SELECT IFF(TRUE, 1, 2) AS a");
    let refusal = refusal(&world);
    let off = "needs Python, which is off (set ASSENT_PYTHON to an interpreter";
    assert_eq!(refusal.lines().count(), 3, "{refusal}");
    assert_contains(&refusal, &format!("models/m.py:5: this file {off}"));
    assert_contains(&refusal, &format!("models/s.calls.sql:2: `@f`, from macros/f.py, {off}"));
    assert_contains(&refusal, &format!("models/s.foreign.sql:1: translating `snowflake` {off}"));
}

const CONFIG: &str = r#"
import os
from datetime import date
from sqlmesh.core.config import *

config = Config(
    model_defaults=ModelDefaultsConfig(dialect="postgres", start=date(2024, 1, 1), owner="finance"),
    gateways={"main": GatewayConfig(connection=PostgresConnectionConfig(password="hunter2"))},
    plan=PlanConfig(auto_categorize_changes=CategorizerConfig(sql=AutoCategorizationMode.FULL)),
    variables={"region": os.environ.get("REGION", "{{eu}}")},
)
"#;

#[test]
fn a_config_in_python_is_run_and_never_stored() {
    let mut world = world(&[("REGION", "the service's")]);
    world.files = [("config.py".into(), CONFIG.into())].into();
    world.model("s.m", "kind FULL", "SELECT @region::text AS region");
    let plan = world.release();
    assert_eq!(plan["approvals"][0]["owners"], json!(["finance"]));
    assert_eq!(world.sql("TABLE s.m"), "{{eu}}");

    let repo = Repo::new();
    repo.commit(&world, "a@example.com", "A config in Python");
    let mut client = repo.assent(&world);
    client.args(["plan", "dev"]).env("ASSENT_PYTHON", python()).env("REGION", "us");
    let output = client.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(world.sql("TABLE s__dev.m"), "us");
    assert_eq!(
        world.state().run("SELECT count(*) FROM files f WHERE f::text LIKE '%hunter2%'"),
        "0"
    );
    assert_ne!(
        world.state().run("SELECT count(*) FROM files f WHERE f::text LIKE '%finance%'"),
        "0"
    );

    world.file("config.py", "password = 'hunter2' + missing\n");
    let refusal = refusal(&world);
    assert_eq!(refusal, "config.py:1: it fails: NameError: name 'missing' is not defined (null)");
}
