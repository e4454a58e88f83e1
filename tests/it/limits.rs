//! Each limit of a project refuses, by name, an input that is made to pass it.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Instant;

use assent::compiler::limits::{self, Limit};

use crate::support::*;

/// Of all that the process maps for writing, stacks that it never touches included.
const MEMORY_MEBIBYTES: usize = 2048;

type Files = BTreeMap<String, String>;
/// The limit, how the path of the file at fault starts, and the project.
type Case = (Limit, &'static str, fn() -> Files);

const QUICK: &[Case] = &[
    (limits::FILE_BYTES, "models/m.sql", || model("", &" ".repeat(33 << 20))),
    (limits::PROJECT_BYTES, "models/2.sql", || numbered(3, "models/#.sql", &" ".repeat(22 << 20))),
    (limits::PATH_BYTES, "models/a/", || file(&format!("models/{}m.sql", "a/".repeat(600)), "")),
    (limits::BLUEPRINTS, "models/b0.sql", || blueprints(1, 1001, "SELECT 1")),
    (limits::STATEMENTS, "models/m.sql", || model("", &"ANALYZE;".repeat(1000))),
    (limits::SQL_BYTES, "models/m.sql", || {
        let (column, values) = ("c".repeat(5000), list(1000, "#"));
        model("", &format!("SELECT @PIVOT({column}, [{values}])"))
    }),
    (limits::INLINED_BYTES, "models/", || {
        let text = "x".repeat(1 << 20);
        let embedded = |at: usize| {
            let query = format!("SELECT * FROM s.e{}", at + 1);
            let query = if at == 70 { format!("SELECT '{text}' AS a") } else { query };
            (format!("models/{at}.sql"), format!("MODEL (name s.e{at}, kind EMBEDDED); {query}"))
        };
        (0..=70).map(embedded).chain(model("", "SELECT * FROM s.e0")).collect()
    }),
    (limits::REPEATED_BYTES, "models/b0.sql", || {
        blueprints(1, 1000, &format!("SELECT 1 -- {}", "x".repeat(200_000)))
    }),
    (limits::COLUMNS, "a.csv", || seeds(1, &",".repeat(1 << 20))),
    (limits::INTERVALS, "models/m.sql", || {
        let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column t, batch_size 1)";
        model(&format!("{kind}, start '0001-01-01', cron '*/5 * * * *'"), "SELECT now() AS t")
    }),
    (limits::MACRO_DEPTH, "models/m.sql", || model("", &nested("@IF(TRUE, ", 1000, ")"))),
    (limits::CONDITION_BYTES, "models/m.sql", || {
        model("", &format!("SELECT @EVAL('{}')", "x".repeat(70_000)))
    }),
    (limits::UNION_TABLES, "models/m.sql", || model("", &format!("@UNION({})", list(501, "s.t#")))),
    (limits::MODEL_MACRO_BYTES, "models/m.sql", || model("", &doubling(40))),
    (limits::TAG_BYTES, "models/m.sql", || {
        jinja(&format!("{{{{ {} }}}}", nested("(", 20_000, ")")))
    }),
    (limits::JINJA_STEPS, "models/m.sql", || jinja(FOREVER)),
    (limits::DBT_STEPS, "models/m.sql", || dbt(file("models/m.sql", FOREVER))),
    (limits::DBT_MACRO_DEPTH, "", || {
        let deep = file("macros/a.sql", "{% macro a() %}{{ a() }}{% endmacro %}");
        dbt(joined([deep, file("models/m.sql", "{{ a() }}")]))
    }),
    (limits::YAML_DEPTH, "config.yaml", || file("config.yaml", &nested("[", 200, "]"))),
    (limits::ALIASED_VALUES, "config.yaml", || file("config.yaml", &aliases(40))),
    (limits::RULE_VALUES, "governance.yaml", || {
        joined([model("", "SELECT 1"), file("governance.yaml", &aliases(40))])
    }),
    (limits::PATTERNS, "config.yaml", || {
        file("config.yaml", &format!("ignore_patterns: [{}]", list(2001, "a#")))
    }),
    (limits::PATTERN_BYTES, "governance.yaml", || {
        let rules = format!("products: {{p: {{models: ['{}']}}}}", nested("{", 100_000, "}"));
        joined([model("", "SELECT 1"), file("governance.yaml", &rules)])
    }),
];

/// These take as long as a large project does, which is too long for an unoptimised build.
const SLOW: &[Case] = &[
    (limits::FILES, "models/", || numbered(200_001, "models/#.sql", "")),
    (limits::MODELS, "models/", || blueprints(501, 100, "SELECT 1")),
    (limits::PROJECT_MACRO_BYTES, "models/b0.sql", || blueprints(1, 1000, &doubling(13))),
    (limits::DBT_PROJECT_STEPS, "models/", || dbt(numbered(100, "models/m#.sql", FOREVER))),
    (limits::YAML_VALUES, "models/", || dbt(numbered(1000, "models/#.yml", &aliases(15)))),
    (limits::SEED_ROWS, "a.csv", || seeds(1, &"1\n".repeat(1_000_002))),
    (limits::CELLS, "a.csv", || seeds(1000, &format!("{}\n", list(1000, "c#")).repeat(20))),
    (limits::LINEAGE, "models/m.sql", || {
        let wide = format!("- {{name: raw.t, columns: {{{}}}}}", list(7000, "c#: int"));
        let header = format!(
            "name s.m@{{i}}, blueprints ({}), columns ({})",
            list(10, "(i := #)"),
            list(1600, "d# int")
        );
        let model = file("models/m.sql", &format!("MODEL ({header}); SELECT * FROM raw.t"));
        joined([model, file("external_models.yaml", &wide)])
    }),
    (limits::ANALYSIS_STEPS, "models/b0.sql", || {
        let double = |at: usize| format!(", t{} AS (SELECT * FROM t{at}, t{at} AS u)", at + 1);
        let doubled: String = (0..40).map(double).collect();
        blueprints(1, 1000, &format!("WITH t0 AS (SELECT 1 AS a){doubled} SELECT * FROM t40"))
    }),
];

const FOREVER: &str =
    "{% for a in range(9999) %}{% for b in range(9999) %}{{ a * b }}{% endfor %}{% endfor %}";

#[test]
fn each_is_refused_under_a_cap_on_memory() {
    QUICK.iter().for_each(refuse);
}

#[test]
#[ignore = "it takes minutes, unless it is built with --release"]
fn so_are_the_totals_of_a_project() {
    SLOW.iter().for_each(refuse);
}

#[test]
fn each_has_a_case_and_is_in_the_manual() {
    let manual = std::fs::read_to_string(repository().join("docs/limits.md")).unwrap();
    for limit in limits::ALL {
        assert!(QUICK.iter().chain(SLOW).any(|(own, ..)| own == limit), "{limit}");
        assert_contains(&manual, &format!(" {limit}"));
    }
}

#[test]
fn the_api_refuses_them_too() {
    let mut world = World::new();
    let posted = [limits::INTERVALS, limits::FILES, limits::PATH_BYTES, limits::PATTERN_BYTES];
    for (limit, path, files) in QUICK.iter().chain(SLOW).filter(|it| posted.contains(&it.0)) {
        world.files = files();
        assert_refused(&world.submit(json!({})).expect(422), *limit, path);
    }
}

fn refuse((limit, path, files): &Case) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("models")).unwrap();
    for (path, text) in files() {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let verb = if *limit == limits::INLINED_BYTES { "render s.m" } else { "check" };
    let script = format!("ulimit -d {} && exec \"$0\" --json {verb}", MEMORY_MEBIBYTES << 10);
    let mut command = Command::new("/bin/sh");
    command.env_clear().args(["-c", &script]).arg(assent().get_program()).current_dir(&folder);
    let started = Instant::now();
    let output = command.output().unwrap();
    println!("{:5.2} s  {limit}", started.elapsed().as_secs_f64());
    assert_eq!(output.status.code(), Some(1), "{limit}: {output:?}");
    assert_refused(&serde_json::from_slice(&output.stdout).unwrap(), *limit, path);
}

fn assert_refused(problem: &Value, limit: Limit, path: &str) {
    let detail = problem["detail"].as_str().unwrap();
    assert_contains(detail, &limit.passed());
    assert_contains(detail, path);
}

fn file(path: &str, text: &str) -> Files {
    [(path.into(), text.into())].into()
}

fn joined(parts: [Files; 2]) -> Files {
    parts.into_iter().flatten().collect()
}

/// Each with its number in place of a `#`.
fn numbered(count: usize, path: &str, text: &str) -> Files {
    (0..count).map(|at| (path.replace('#', &at.to_string()), text.into())).collect()
}

fn list(count: usize, item: &str) -> String {
    Vec::from_iter((0..count).map(|at| item.replace('#', &at.to_string()))).join(",")
}

fn nested(open: &str, depth: usize, close: &str) -> String {
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

fn model(properties: &str, query: &str) -> Files {
    file("models/m.sql", &format!("MODEL (name s.m, {properties});\n{query}"))
}

fn jinja(block: &str) -> Files {
    model("", &format!("JINJA_QUERY_BEGIN;\n{block}\nJINJA_END;"))
}

fn dbt(files: Files) -> Files {
    joined([files, file("dbt_project.yml", "name: p")])
}

fn blueprints(files: usize, each: usize, query: &str) -> Files {
    let one = |at: usize| {
        let header =
            format!("name s{at}.m@{{i}}, blueprints (@EACH([{}], n -> (i := n)))", list(each, "#"));
        (format!("models/b{at}.sql"), format!("MODEL ({header});\n{query}"))
    };
    (0..files).map(one).collect()
}

/// So many models that load one file.
fn seeds(count: usize, csv: &str) -> Files {
    let kind = "kind SEED (path '../a.csv')";
    let header =
        format!("MODEL (name s.m@{{i}}, {kind}, blueprints ({}));", list(count, "(i := #)"));
    joined([file("models/m.sql", &header), file("a.csv", csv)])
}

/// Macros that each stand for twice the one before.
fn doubling(levels: usize) -> String {
    let level = |at: usize| format!("@DEF(d{}, @d{at} || @d{at});", at + 1);
    let all: String = (0..levels).map(level).collect();
    format!("@DEF(d0, '{}'); {all} SELECT @d{levels}", "x".repeat(20))
}

fn aliases(levels: usize) -> String {
    let level = |at: usize| format!("a{0}: &a{0} [*a{at}, *a{at}]\n", at + 1);
    format!("a0: &a0 [x, x]\n{}", (0..levels).map(level).collect::<String>())
}
