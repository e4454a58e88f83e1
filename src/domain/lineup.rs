//! A lineup: code, with a snapshot for each of its models. An environment serves one; a plan
//! proposes another.

use std::cell::RefCell;
use std::sync::Arc;

use super::DateTime;
use super::code::Code;
use super::snapshot::Snapshots;
use crate::compiler::incremental::Strategy;
use crate::compiler::{
    Column, Context, Diagnostic, Kind, LooseAudit, Model, Name, Rendered, RenderedAudit,
};

#[derive(Clone, Default)]
pub struct Lineup {
    pub code: Arc<Code>,
    pub snapshots: Snapshots,
}

/// A model's rows that are not published yet.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    pub model: &'a Name,
    /// SQL for the table as it would look once they are.
    pub rows: &'a str,
}

impl Lineup {
    pub fn relation(&self, model: &Name) -> Option<&Name> {
        self.snapshots.get(model).map(|snapshot| &snapshot.relation)
    }

    /// The SQL that builds `model` into `target`. Where it reads itself, it reads `itself`.
    pub fn render(
        &self,
        model: &Model,
        time: DateTime,
        target: &Name,
        itself: &Name,
    ) -> Result<Rendered, Diagnostic> {
        let relations = |name: &Name| {
            if *name == model.name { Some(itself) } else { self.relation(name) }.map(Name::sql)
        };
        self.code.project.render(model, &context(time, &relations, &target.sql()))
    }

    /// The audits that `code` puts on `model`, as queries of this lineup's tables. The code may be
    /// another release's. With `staged` rows, they see those, also through any view above them.
    pub fn audits(
        &self,
        code: &Code,
        model: &Name,
        time: DateTime,
        staged: Option<Staged>,
    ) -> Result<Vec<RenderedAudit>, Diagnostic> {
        let resolver = Resolver { lineup: self, time, staged, error: RefCell::new(None) };
        let (Some(model), Some(this)) = (code.model(model), resolver.sql(model)) else {
            return resolver.finish(vec![]);
        };
        let audits =
            code.project.render_audits(model, &context(time, &|n| resolver.sql(n), &this))?;
        resolver.finish(audits)
    }

    pub fn loose_audits(&self, time: DateTime) -> Result<Vec<LooseAudit>, Diagnostic> {
        self.code.project.render_loose_audits(&context(
            time,
            &|name| self.relation(name).map(Name::sql),
            "",
        ))
    }

    /// The views whose rows change with `model`'s, at once and with no build between.
    pub fn views_above(&self, model: &Name) -> Vec<&Model> {
        let mut found: Vec<&Model> = vec![];
        let mut pending = self.code.project.graph.children(model);
        while let Some(child) = pending.pop() {
            let Some(child) = self.code.model(child).filter(|child| !child.kind.has_table()) else {
                continue;
            };
            if found.iter().all(|seen| seen.name != child.name) {
                found.push(child);
                pending.extend(self.code.project.graph.children(&child.name));
            }
        }
        found.retain(|view| view.kind == Kind::View);
        found
    }
}

/// Columns that a model's table has after those of its query.
pub fn added_columns(model: &Model) -> Vec<Column> {
    let Some(Strategy::Scd(scd)) = model.kind.strategy() else { return vec![] };
    let added = [&scd.valid_from, &scd.valid_to].into_iter();
    let added =
        added.filter(|name| model.declared_columns.iter().all(|declared| declared.name != **name));
    added.map(|name| Column { name: name.clone(), data_type: scd.time_type.clone() }).collect()
}

fn context<'a>(
    execution_time: DateTime,
    relations: &'a dyn Fn(&Name) -> Option<String>,
    this_model: &'a str,
) -> Context<'a> {
    Context { execution_time, interval: None, relations, this_model }
}

/// Finds the SQL that stands for each model. The compiler's callback cannot fail, so an error
/// waits here until rendering is over.
struct Resolver<'a> {
    lineup: &'a Lineup,
    time: DateTime,
    staged: Option<Staged<'a>>,
    error: RefCell<Option<Diagnostic>>,
}

impl Resolver<'_> {
    fn sql(&self, name: &Name) -> Option<String> {
        let stored = self.lineup.relation(name)?.sql();
        let Some(staged) = self.staged else { return Some(stored) };
        if name == staged.model {
            return Some(staged.rows.to_owned());
        }
        let above = self.lineup.views_above(staged.model);
        let Some(view) = above.iter().find(|view| view.name == *name) else { return Some(stored) };
        let project = &self.lineup.code.project;
        match project.render(view, &context(self.time, &|name| self.sql(name), &stored)) {
            Ok(rendered) => rendered.query.map(|query| format!("(\n{query}\n)")),
            Err(error) => {
                self.error.replace(Some(error));
                Some(stored)
            }
        }
    }

    fn finish<T>(self, value: T) -> Result<T, Diagnostic> {
        self.error.into_inner().map_or(Ok(value), Err)
    }
}
