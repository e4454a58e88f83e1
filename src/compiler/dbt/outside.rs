//! What belongs to no one model: the hooks around a run, groups and exposures.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::People;
use super::index::Index;
use super::jinja::Scene;
use super::properties::{Document, Entry, section};
use super::reading::Reading;
use super::template::{Role, Template};
use super::unit_test::relation;
use crate::compiler::format::script::Piece;
use crate::compiler::format::statement::Sorter;
use crate::compiler::macros::{Expander, Locals};
use crate::compiler::yaml::Node;
use crate::compiler::{Diagnostic, Name};

/// Something outside the project that reads its models.
#[derive(Clone, Debug)]
pub struct Exposure {
    pub name: String,
    pub is_dashboard: bool,
    pub owners: BTreeSet<String>,
    pub reads: BTreeSet<Name>,
}

/// Those that Assent can run. The others keep books or make objects outside the project, and
/// change no model's rows, so each is only a warning.
pub fn hooks(reading: &Reading, index: &Arc<Index>, key: &str) -> Vec<Piece> {
    let (mut pieces, mut sorter) = (Vec::new(), Sorter::new(None, reading.reader.target()));
    for package in reading.packages[1..].iter().chain([reading.project()]) {
        for hook in package.root.get(key).map_or(&[][..], Node::list) {
            let Some(text) = reading.report.keep(hook.sql(&package.file)) else { continue };
            let scene = Scene { index: Some(index.clone()), ..Scene::of(&package.name) };
            let piece = Template::new(&reading.engine, scene, Role::Hook).piece(text.clone());
            let locals = Locals::default();
            let mut expander = Expander::new(reading.reader.globals, &locals, &|_| None);
            let statements = piece.expand(&mut expander);
            match statements.and_then(|all| {
                all.iter().try_for_each(|it| sorter.sort(it).map(drop)).map(|()| all)
            }) {
                Ok(_) if expander.seen.time_decides => pieces.push(piece),
                Ok(statements) => pieces.extend(statements.into_iter().map(Piece::sql)),
                Err(Diagnostic { message, hint, .. }) => {
                    let warning = text.error(format!("this hook is not run: {message}")).warning();
                    reading.report.add(Diagnostic { hint, ..warning });
                }
            }
        }
    }
    pieces
}

pub fn people(reading: &Reading, index: &Arc<Index>, documents: &[Document]) -> People {
    let mut people = People::default();
    for group in section(reading, documents, "groups") {
        people.groups.extend(group.name().map(|name| (name.as_str().into(), owners(group))));
    }
    for entry in section(reading, documents, "exposures") {
        let Some(name) = entry.name() else { continue };
        let path = entry.path(&[name.as_str()]);
        let settings =
            reading.layered(entry.document.package, &["exposures"], &path, entry.settings(&[]));
        if reading.report.keep(settings.flag("enabled")).flatten() == Some(false) {
            continue;
        }
        let scene = Scene { index: Some(index.clone()), ..Scene::of(entry.package()) };
        let read = |it: Entry| {
            let written = it.node.sql(it.file())?;
            if written.as_str().trim_start().starts_with("metric") {
                return Err(written.error("the models behind a metric are not followed").warning());
            }
            relation(reading, &written, &scene)
        };
        people.exposures.push(Exposure {
            name: name.as_str().into(),
            is_dashboard: entry.text("type").is_some_and(|it| it == "dashboard"),
            owners: owners(entry),
            reads: entry
                .list("depends_on")
                .filter_map(|it| reading.report.keep(read(it)))
                .collect(),
        });
    }
    people
}

/// The name and the addresses of its `owner`.
fn owners(entry: Entry) -> BTreeSet<String> {
    let fields = ["name", "email"].map(|key| entry.child("owner")?.get(key)?.texts().ok());
    fields.into_iter().flatten().flatten().collect()
}
