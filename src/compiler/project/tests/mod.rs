//! Whole projects, from files to SQL.

mod audits;
mod headers;
mod seeds;
mod settings;
mod statements;
mod trino;
mod unit_tests;

use std::collections::BTreeMap;

use crate::compiler::{
    Bundle, Catalog, Context, Diagnostic, Draft, Model, Name, Project, Rendered, tokens,
};

/// Each file starts with `--- path`. Text before the first is `models/m.sql`.
pub fn files(text: &str) -> BTreeMap<String, String> {
    let text = format!("models/m.sql\n{text}");
    let file = |part: &str| {
        let (path, content) = part.split_once('\n').unwrap_or((part, ""));
        (path.to_owned(), content.to_owned())
    };
    text.split("\n--- ").map(file).collect()
}

fn try_compile(text: &str) -> Result<Project, Vec<Diagnostic>> {
    let draft = Draft::load(&Bundle::new(files(text)).unwrap());
    draft.compile(&Catalog::default()).map_err(|errors| errors.errors().cloned().collect())
}

#[track_caller]
pub fn compile(text: &str) -> Project {
    try_compile(text).unwrap_or_else(|errors| panic!("{}", lines(&errors)))
}

#[track_caller]
pub fn errors(text: &str) -> String {
    lines(&try_compile(text).map(drop).expect_err("it compiles"))
}

pub fn lines(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
}

pub fn name(text: &str) -> Name {
    text.parse().unwrap()
}

/// The model `s.m`.
#[track_caller]
pub fn model(text: &str) -> Model {
    compile(text).models[&name("s.m")].clone()
}

/// A batch through 2 January, with each model in a table of the schema `built`.
pub fn with_context<T>(project: &Project, action: impl FnOnce(&Context) -> T) -> T {
    let time = |text: &str| text.parse().unwrap();
    let is_built =
        |name: &Name| project.models.get(name).is_some_and(|it| it.kind.name() != "EMBEDDED");
    action(&Context {
        execution_time: time("2024-01-06T00:30:00Z"),
        interval: Some(time("2024-01-01T00:00:00Z")..time("2024-01-03T00:00:00Z")),
        relations: &|name| is_built(name).then(|| format!("built.{}", name.table)),
        this_model: "staging",
    })
}

#[track_caller]
pub fn render(text: &str) -> Rendered {
    let project = compile(text);
    with_context(&project, |context| {
        project.render(&project.models[&name("s.m")], context).unwrap()
    })
}

/// The rendered query of `s.m`, on one line.
#[track_caller]
pub fn query(text: &str) -> String {
    tokens::normalise(&render(text).query.unwrap())
}

#[test]
fn projects_can_be_shared_between_threads() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let draft = shared(Draft::load(&shared(Bundle::default())));
    assert!(shared(draft.compile(&Catalog::default())).unwrap().models.is_empty());
}
