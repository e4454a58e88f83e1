//! The invariants of `docs/architecture.md` that can be read off the source.

use crate::support::repository;

/// A module may use only those in lower layers.
const LAYERS: [&[&str]; 9] = [
    &["cli"],
    &["api", "mcp", "ui", "worker"],
    &["service"],
    &["evidence"],
    &["python"],
    &["store", "warehouse", "integrations"],
    &["turns"],
    &["domain"],
    &["compiler"],
];

/// Each source file's top module, path and code, without its comments.
fn sources() -> Vec<(String, String, String)> {
    let root = repository().join("src");
    let files = walkdir::WalkDir::new(&root)
        .min_depth(2)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let sources = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| {
            let relative = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            let text = std::fs::read_to_string(&path).unwrap();
            assert!(text.starts_with("//!"), "{relative} does not say what it is for");
            let code: Vec<_> =
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            (relative.split('/').next().unwrap().to_owned(), relative, code.join("\n"))
        });
    sources.collect()
}

/// The top modules that `code` names, as `crate::a`, `crate::{a, b::c}` or by climbing to the root.
fn imports(path: &str, code: &str) -> Vec<String> {
    let depth = path.matches('/').count() + usize::from(!path.ends_with("/mod.rs"));
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let word = |text: &str| {
        text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
    };
    let mut found = vec![];
    for rest in code.split("crate::").skip(1) {
        let Some(group) = rest.strip_prefix('{') else {
            found.push(word(rest));
            continue;
        };
        found.push(word(group));
        let mut open = 1;
        for (at, c) in group.char_indices() {
            open += i32::from(c == '{') - i32::from(c == '}');
            match (c, open) {
                (_, 0) => break,
                (',', 1) => found.push(word(&group[at + 1..])),
                _ => {}
            }
        }
    }
    found
}

#[test]
fn imports_point_downward() {
    assert_eq!(
        imports("a/b.rs", "use crate::{x::{y, z}, w}; super::super::v::f()"),
        ["x", "w", "v"]
    );
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    for (module, path, code) in sources() {
        let own = layer(&module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for used in imports(&path, &code).iter().filter(|used| **used != module) {
            assert!(layer(used).is_none_or(|theirs| theirs > own), "{path} imports {used}");
        }
    }
}

#[test]
fn entrances_reach_the_databases_only_through_the_service() {
    for (_, path, code) in
        sources().iter().filter(|(module, ..)| LAYERS[1].contains(&module.as_str()))
    {
        for used in imports(path, code) {
            assert!(
                !["store", "warehouse", "evidence"].contains(&used.as_str()),
                "{path} imports {used}"
            );
        }
    }
}

#[test]
fn the_core_is_pure() {
    let impure = [
        "std::fs",
        "std::env",
        "std::net",
        "std::process",
        "tokio",
        "async fn",
        "::now()",
        "new_v4",
    ];
    for (_, path, code) in
        sources().iter().filter(|(module, ..)| module == "compiler" || module == "domain")
    {
        assert_eq!(impure.iter().find(|sign| code.contains(**sign)), None, "in {path}");
    }
}

#[test]
fn sql_stays_with_its_database() {
    let homes = ["store/", "warehouse/postgres/", "cli/dev/"];
    for (_, path, _) in sources().iter().filter(|(.., code)| code.contains("sqlx::")) {
        assert!(homes.iter().any(|home| path.starts_with(home)), "{path} uses sqlx");
    }
}
