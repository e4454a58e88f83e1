//! Looks at what stands under the names of an environment's views, and at what reads them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Trino, catalog, swap};
use crate::compiler::name::RESERVED_PREFIX;
use crate::compiler::{Name, lexer};
use crate::domain::drift::{DriftedView, Found, Grants};
use crate::domain::id::EnvironmentId;
use crate::domain::schema::SchemaDiff;
use crate::domain::suggestion::{self, Reader};
use crate::domain::swap::{Obstacle, Swap, ViewChange};
use crate::domain::takeover::{Incumbent, RelationKind};
use crate::domain::words;
use crate::warehouse::postgres::session::Session;
use crate::warehouse::{Error, Result};

/// The environment for which each of `names` is recorded, whatever stands there now.
async fn recorded(session: &mut Session, names: &[&Name]) -> Result<BTreeMap<Name, EnvironmentId>> {
    let sql = "SELECT json_build_array(schema, name, environment) FROM names
               WHERE (schema, name) IN (SELECT it->>0, it->>1 FROM jsonb_array_elements($1) it)";
    let names = names.iter().map(|name| json!([name.schema, name.table])).collect();
    let found: Vec<(String, String, _)> = session.fetch(sql, &names).await?;
    Ok(found.into_iter().map(|(schema, view, holder)| (Name::new(schema, view), holder)).collect())
}

/// What stands under each of `names` that is taken, and the environment whose view it is.
async fn occupants(
    warehouse: &Trino,
    names: &[&Name],
) -> Result<BTreeMap<Name, (RelationKind, Option<EnvironmentId>)>> {
    let kinds = catalog::kinds(&warehouse.publisher, names).await?;
    let recorded = recorded(&mut warehouse.books.session().await?, names).await?;
    let holder =
        |name: &Name, kind| recorded.get(name).copied().filter(|_| kind == RelationKind::View);
    Ok(kinds.into_iter().map(|(name, kind)| (name.clone(), (kind, holder(&name, kind)))).collect())
}

pub async fn holders(warehouse: &Trino, names: &[&Name]) -> Result<Vec<(Name, EnvironmentId)>> {
    // Most are sources, about which Trino need not be asked.
    let recorded = recorded(&mut warehouse.books.session().await?, names).await?;
    let found = occupants(warehouse, &Vec::from_iter(recorded.keys())).await?;
    Ok(found.into_iter().filter_map(|(name, (_, holder))| Some((name, holder?))).collect())
}

pub async fn incumbents(warehouse: &Trino, names: &[&Name]) -> Result<Vec<Incumbent>> {
    let mut found = occupants(warehouse, names).await?;
    found.retain(|_, (_, holder)| holder.is_none());
    let mut shapes = catalog::shapes(&warehouse.publisher, &Vec::from_iter(found.keys())).await?;
    let incumbents = found.into_iter().map(|(name, (kind, _))| Incumbent {
        columns: shapes.remove(&name).unwrap_or_default(),
        name,
        kind,
        owner: String::new(),
        writers: BTreeSet::new(),
        restoration: None,
    });
    Ok(incumbents.collect())
}

/// The changes that are Assent's to make, and what stands in their way.
pub async fn survey<'a>(
    warehouse: &Trino,
    swap: &'a Swap,
) -> Result<(Vec<&'a ViewChange>, Vec<Obstacle>)> {
    let names = Vec::from_iter(swap.changes.iter().map(|change| &change.name));
    let kinds = catalog::kinds(&warehouse.publisher, &names).await?;
    let recorded = recorded(&mut warehouse.books.session().await?, &names).await?;
    let (mut changes, mut obstacles) = (vec![], vec![]);
    for change @ ViewChange { name, model, after, .. } in &swap.changes {
        let is_own = recorded.get(name).map(|holder| *holder == swap.environment);
        let is_ours = is_own == Some(true) && kinds.get(name) == Some(&RelationKind::View);
        match (after, kinds.get(name)) {
            // Whatever stands there is not Assent's to drop.
            (None, _) if !is_ours => {}
            _ if is_own == Some(false) => {
                obstacles.push(Obstacle::new(model, &format!("view {name}"), anothers(name)));
            }
            (Some(_), Some(kind)) if !is_ours => {
                let object = format!("{kind} {name}");
                let message =
                    format!("the name `{name}` is held by {object}, which Assent does not own");
                obstacles.push(Obstacle::new(model, &object, message));
            }
            (Some(view), _) if !view.filters.is_empty() => {
                let message =
                    format!("`{name}` has row policies, which no view in Trino can enforce");
                obstacles.push(Obstacle::new(model, &format!("view {name}"), message));
            }
            _ => changes.push(change),
        }
    }

    let reshaped = changes.iter().filter(|it| {
        it.before
            .as_ref()
            .is_some_and(|old| it.after.as_ref().is_none_or(|new| new.columns != old.columns))
    });
    let reshaped = Vec::from_iter(reshaped.copied());
    for (view, query) in
        dependents(warehouse, &Vec::from_iter(reshaped.iter().map(|it| &it.name))).await?
    {
        let read = catalog::read_by(&view, &query);
        let broken = reshaped.iter().filter(|change| read.contains(&change.name));
        obstacles
            .extend(broken.filter_map(|change| damage(change, &format!("view {view}"), &query)));
    }
    Ok((changes, obstacles))
}

/// Refuses a name that another environment's swap has claimed since the survey.
pub async fn hold_names(session: &mut Session, swap: &Swap) -> Result<()> {
    let made = swap.changes.iter().filter(|change| change.after.is_some());
    let recorded = recorded(session, &Vec::from_iter(made.map(|change| &change.name))).await?;
    match recorded.iter().find(|(_, holder)| **holder != swap.environment) {
        Some((name, _)) => Err(Error::Refused(anothers(name))),
        None => Ok(()),
    }
}

fn anothers(name: &Name) -> String {
    format!("the name `{name}` is held by a view of another project or environment")
}

/// Views that may read one of `names`, each with the query that does. That of another project's VIEW
/// model is a snapshot's, and counts for as long as some view shows it.
async fn dependents(warehouse: &Trino, names: &[&Name]) -> Result<Vec<(Name, String)>> {
    let mut found = vec![];
    for (view, query) in catalog::views_on(&warehouse.publisher, names).await? {
        found.extend(shown_as(warehouse, view).await?.map(|view| (view, query)));
    }
    Ok(found)
}

/// The nearest view outside Assent's own schemas that is, or reads, this one.
async fn shown_as(warehouse: &Trino, view: Name) -> Result<Option<Name>> {
    let (mut level, mut seen) = (vec![view], BTreeSet::new());
    while !level.is_empty() {
        if let Some(open) = level.iter().find(|view| !is_reserved(view)) {
            return Ok(Some(open.clone()));
        }
        let above = catalog::views_on(&warehouse.publisher, &Vec::from_iter(&level)).await?;
        seen.extend(level);
        let above = above.into_iter().filter(|(view, query)| {
            !seen.contains(view) && !catalog::read_by(view, query).is_disjoint(&seen)
        });
        level = above.map(|(view, _)| view).collect();
    }
    Ok(None)
}

fn is_reserved(view: &Name) -> bool {
    view.schema.starts_with(RESERVED_PREFIX)
}

/// Trino would let the change through, and fail whoever reads the dependent view afterwards.
fn damage(change: &ViewChange, object: &str, query: &str) -> Option<Obstacle> {
    let name = &change.name;
    let message = match (&change.before, &change.after) {
        (Some(before), Some(after)) => {
            let (diff, words) =
                (SchemaDiff::between(&before.columns, &after.columns), spellings(query));
            let lost = Vec::from_iter(diff.lost().filter(|lost| words.iter().any(|it| it == lost)));
            let has_star = words.windows(2).any(|it| it[1] == "*" && is_before_star(&it[0]));
            match (&lost[..], has_star) {
                ([], false) => return None,
                ([], true) => format!("{object} reads whole rows, and `{name}` changes shape"),
                _ => format!(
                    "{object} uses {} of `{name}`, which this plan drops or retypes",
                    words::names(lost)
                ),
            }
        }
        _ => format!("{object} depends on `{name}`, which goes away"),
    };
    Some(Obstacle::new(&change.model, object, message))
}

fn is_before_star(word: &str) -> bool {
    ["select", "distinct", "all", ",", "."].contains(&word)
}

/// A query's tokens, whatever their case, quotes and spacing.
fn spellings(query: &str) -> Vec<String> {
    let tokens = lexer::significant(query);
    tokens
        .iter()
        .map(|it| it.spelling().map_or(it.text.into(), |name| name.to_lowercase()))
        .collect()
}

pub async fn readers(warehouse: &Trino, views: &[Name]) -> Result<Vec<Reader>> {
    let mut readers = vec![];
    let found = catalog::views_on(&warehouse.publisher, &Vec::from_iter(views)).await?;
    for (reader, query) in found.into_iter().filter(|(reader, _)| !is_reserved(reader)) {
        let (read, Name { schema, table: name }) = (catalog::read_by(&reader, &query), reader);
        let found = suggestion::Found::View { schema, name, owner: String::new() };
        let places = (0..views.len()).filter(|at| read.contains(&views[*at]));
        readers.extend(places.map(|view| Reader { view, found: found.clone(), columns: vec![] }));
    }
    Ok(readers)
}

pub async fn drift(warehouse: &Trino, released: &Swap) -> Result<Vec<DriftedView>> {
    let names = Vec::from_iter(released.changes.iter().map(|change| &change.name));
    let client = &warehouse.publisher;
    let (kinds, queries) =
        tokio::try_join!(catalog::kinds(client, &names), catalog::queries(client, &names))?;
    let mut drift = vec![];
    for change in &released.changes {
        let Some(view) = &change.after else { continue };
        let found = match (kinds.get(&change.name), queries.get(&change.name)) {
            (None, _) => Found::Nothing,
            (_, None) => Found::Foreign,
            (_, Some(query)) => Found::View {
                as_released: spellings(query) == spellings(&swap::query(view)),
                // Who may read it is for Trino's own access control to say.
                grants: Grants { readers: view.readers.clone(), ..Grants::default() },
            },
        };
        drift.extend(DriftedView::all(change, view, &found));
    }
    Ok(drift)
}
