//! What must hold of the compiler for any text. Each public function is a target of `scripts/fuzz`,
//! and `tests/it/fuzz.rs` runs them too.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta};

use super::compiler::lexer::{self, TokenKind};
use super::compiler::{
    self, Bundle, Catalog, Context, Diagnostic, Digest, Direction, Draft, Name, Project,
};

type Files = BTreeMap<String, String>;

/// What the files of the other targets may use.
const SURROUNDINGS: &str = "
--- config.yaml
variables: {n: 3, word: a, list: [a, b], map: {k: v}}
--- external_models.yaml
- {name: raw.t, columns: {a: int, b: text, ds: date}}
- {name: raw.u, columns: {a: int, c: text}}
--- seeds/a.csv
a,b,ds
1,x,2024-01-31";

/// Nothing is lost, and SQL that is fit to be pasted stays so in its normal spelling.
pub fn lexer(text: &str) {
    let mut end = 0;
    for token in lexer::lex(text) {
        assert!(!token.text.is_empty());
        assert_eq!((token.start, token.text), (end, &text[token.span()]));
        end = token.span().end;
    }
    assert_eq!(end, text.len());

    if compiler::check_sql(text).is_ok() {
        let normal = compiler::normalise(text);
        assert_eq!(compiler::check_sql(&normal), Ok(()), "{normal}");
        assert_eq!(quoted(&normal), quoted(text), "{normal}");
    }
}

pub fn header(text: &str) {
    check(model(&format!("MODEL ({text});\nSELECT a, b, ds FROM raw.t")));
}

pub fn macros(text: &str) {
    let kind = "INCREMENTAL_UNMANAGED";
    check(model(&format!("MODEL (name s.m, kind {kind});\n{text}")));
}

/// Edges join what the graph joins, and comments change nothing.
pub fn lineage(text: &str) {
    let with_child = |query: &str| {
        let mut files = model(&format!("MODEL (name s.m, kind FULL);\n{query}"));
        files.insert("models/n.sql".into(), "MODEL (name s.n); SELECT * FROM s.m".into());
        files
    };
    let Some(project) = check(with_child(text)) else { return };
    let graph = &project.graph;
    for name in graph.order() {
        let inputs = [graph.parents(name), graph.sources(name), vec![name]].concat();
        for edge in graph.column_edges(name) {
            assert!(edge.to == *name && inputs.contains(&&edge.from), "{edge:?}");
        }
        for column in graph.columns(name).into_iter().flatten().take(4) {
            let upstream = graph.trace(name, column, Direction::Upstream);
            let is_own =
                |to: &Name, into: &Option<String>| to == name && into.as_deref() == Some(column);
            for edge in upstream.iter().filter(|edge| is_own(&edge.to, &edge.to_column)) {
                let downstream = graph.trace(&edge.from, &edge.from_column, Direction::Downstream);
                assert!(downstream.contains(edge), "{edge:?}");
            }
        }
    }

    // Macros and Jinja may print a comment, and a line break may join two strings.
    if text.is_ascii() && !text.contains(['@', '{']) {
        let spaced = lexer::lex(text).map(|token| match token.kind {
            TokenKind::Space if !token.text.contains(['\n', '\r']) => "  /**/ ",
            _ => token.text,
        });
        let again = compile(with_child(&spaced.collect::<String>())).0.expect("it compiles");
        assert_eq!(fingerprints(&again), fingerprints(&project));
    }
}

/// Any files, each after a line `--- file PATH`, as in `tests/conformance`.
pub fn project(text: &str) {
    let files = split(&text.replace("\n--- file ", "\n--- "));
    let Some(project) = check(files.clone()) else { return };
    if !text.contains('\r') {
        let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let again = compile(files.into_iter().map(|(path, text)| (path, saved(text))).collect());
        assert_eq!(fingerprints(&again.0.expect("it compiles")), fingerprints(&project));
    }
}

/// It compiles the same twice, every fault lies in its file, and every query can be wrapped.
fn check(files: Files) -> Option<Project> {
    let ((project, found), (twin, found_again)) = (compile(files.clone()), compile(files.clone()));
    assert_eq!(found, found_again);
    assert_eq!(project.as_ref().map(fingerprints), twin.as_ref().map(fingerprints));
    if let Ok(bundle) = Bundle::new(files) {
        found.iter().for_each(|diagnostic| check_place(diagnostic, bundle.files()));
    }

    let project = project?;
    let time = DateTime::UNIX_EPOCH + TimeDelta::days(20_000);
    let context = Context {
        execution_time: time,
        interval: Some(time - TimeDelta::days(1)..time),
        relations: &|_| None,
        this_model: "staging",
    };
    for model in project.models.values() {
        let query = project.render(model, &context).ok().and_then(|rendered| rendered.query);
        let audits = project.render_audits(model, &context).unwrap_or_default();
        for sql in audits.into_iter().map(|audit| audit.sql).chain(query) {
            assert_eq!(compiler::check_sql(&format!("({sql})")), Ok(()), "{sql}");
        }
    }
    Some(project)
}

fn check_place(diagnostic: &Diagnostic, files: &Files) {
    let Diagnostic { file, line, column, length, excerpt, .. } = diagnostic;
    let text = files.get(file).unwrap_or_else(|| panic!("no such file: {diagnostic}"));
    let written = line.checked_sub(1).and_then(|line| text.split('\n').nth(line as usize));
    let written = written.unwrap_or_else(|| panic!("no such line: {diagnostic}"));
    assert!(*column >= 1 && (column - 1 + length) as usize <= written.len(), "{diagnostic:?}");
    // A config is stored with its braces escaped.
    assert!(excerpt.is_empty() || excerpt == written || written.contains("{{'{"), "{diagnostic:?}");
}

fn compile(files: Files) -> (Option<Project>, Vec<Diagnostic>) {
    match Bundle::new(files).and_then(|bundle| Draft::load(&bundle).compile(&Catalog::default())) {
        Ok(mut project) => {
            let warnings = std::mem::take(&mut project.warnings);
            (Some(project), warnings)
        }
        Err(errors) => (None, errors.into_vec()),
    }
}

fn fingerprints(project: &Project) -> BTreeMap<Name, Option<Digest>> {
    project.models.keys().map(|name| (name.clone(), project.graph.fingerprint(name))).collect()
}

fn model(text: &str) -> Files {
    let mut files = split(SURROUNDINGS);
    files.insert("models/m.sql".into(), text.into());
    files
}

fn split(text: &str) -> Files {
    let parts = text.split("\n--- ").skip(1).filter_map(|part| part.split_once('\n'));
    parts.map(|(path, text)| (path.into(), text.into())).collect()
}

fn quoted(sql: &str) -> Vec<&str> {
    let is_quoted = |kind| matches!(kind, TokenKind::String | TokenKind::Quoted);
    lexer::lex(sql).filter(|token| is_quoted(token.kind)).map(|token| token.text).collect()
}
