//! What `scripts/fuzz` has found, and that its targets still fit the compiler.

#[path = "../fuzz/properties.rs"]
mod properties;

use assent::compiler;

use crate::support::*;

#[test]
fn the_conformance_cases_have_its_properties() {
    for case in ["format_macros", "format_jinja", "change_union", "kind_seed"] {
        let path = repository().join(format!("tests/conformance/{case}.case"));
        properties::project(&std::fs::read_to_string(path).unwrap());
    }
    properties::lexer("SELECT E'a\\'' /* b */, $q$;$q$");
    properties::header("name s.m, kind FULL, audits (not_null(columns := nope))");
    properties::macros("SELECT @EACH(@list, x -> x AS c_@x) FROM raw.t");
    properties::lineage("SELECT t.a, max(c) AS c FROM raw.t JOIN raw.u USING (a) GROUP BY 1");
}

#[test]
fn its_crate_has_the_dependencies_that_the_compiler_uses() {
    let read = |path: &std::path::Path| std::fs::read_to_string(repository().join(path)).unwrap();
    let sources = walkdir::WalkDir::new(repository().join("src/compiler")).into_iter().flatten();
    let code: String = sources.filter(|it| it.path().is_file()).map(|it| read(it.path())).collect();
    let dependencies = |manifest: &str| -> Vec<String> {
        let manifest = read(manifest.as_ref());
        let lines = manifest.lines().skip_while(|line| *line != "[dependencies]").skip(1);
        lines.take_while(|line| !line.is_empty()).map(String::from).collect()
    };
    let mut used = dependencies("Cargo.toml");
    used.retain(|line| {
        let path = line.split(' ').next().unwrap().replace('-', "_") + "::";
        [" ", "(", "<"].iter().any(|before| code.contains(&format!("{before}{path}")))
    });
    assert_eq!(dependencies("tests/fuzz/Cargo.toml")[1..], used);
}
