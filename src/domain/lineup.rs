//! A lineup: code, with a snapshot for each of its models. An environment serves one; a plan
//! proposes another. It turns the code into SQL over those snapshots.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::DateTime;
use super::code::Code;
use super::governance::Policy;
use super::interval::Interval;
use super::snapshot::Snapshots;
use super::swap::RowFilter;
use super::words;
use crate::compiler::incremental::{Scd, Strategy};
use crate::compiler::lexer;
use crate::compiler::model::{Fittings, Index};
use crate::compiler::name::quote_identifier;
use crate::compiler::{
    self, Column, Context, Diagnostic, Kind, LooseAudit, Model, Name, Rendered, RenderedAudit,
};

#[derive(Clone, Default)]
pub struct Lineup {
    pub code: Arc<Code>,
    pub snapshots: Snapshots,
    /// Where a plan's patches show, before they are applied.
    pub overlays: Overlays,
    /// For an unprotected environment, production's code: its row policies hold there too.
    pub inherited: Option<Arc<Code>>,
}

/// Rows that are not published yet. For a table: SQL for it as it would look with them. For a view
/// above one: nothing, as its query is inlined to see them.
pub type Overlays = BTreeMap<Name, Option<String>>;

/// The times that SQL is rendered for.
#[derive(Clone, Copy, Debug)]
pub struct When {
    pub time: DateTime,
    pub interval: Interval,
}

impl When {
    /// For SQL that covers all time so far.
    pub fn at(time: DateTime) -> Self {
        Self { time, interval: Interval { start: DateTime::UNIX_EPOCH, end: time } }
    }

    pub fn context<'a>(
        self,
        relations: &'a dyn Fn(&Name) -> Option<String>,
        this_model: &'a str,
    ) -> Context<'a> {
        Context {
            execution_time: self.time,
            interval: Some(self.interval.start..self.interval.end),
            relations,
            this_model,
        }
    }
}

impl Lineup {
    pub fn relation(&self, model: &Name) -> Option<&Name> {
        self.snapshots.get(model).map(|snapshot| &snapshot.relation)
    }

    /// The overlays that make `model`, and the views above it, show `rows`.
    pub fn overlay(&self, model: &Name, rows: String) -> Overlays {
        let views = self.views_above(model).into_iter().map(|view| (view.name.clone(), None));
        views.chain([(model.clone(), Some(rows))]).collect()
    }

    /// Renders SQL over this lineup, with `extra` overlays on top of its own.
    pub fn renderer<'a>(&'a self, when: When, extra: &'a Overlays) -> Renderer<'a> {
        Renderer { lineup: self, when, extra, error: RefCell::new(None) }
    }

    /// A view's query as it is stored: over the snapshots themselves, which outlast any patch.
    pub fn view_query(&self, view: &Model, time: DateTime) -> Result<String, Diagnostic> {
        let relations = |name: &Name| self.relation(name).map(Name::sql);
        let rendered = self
            .code
            .project
            .render(view, &When::at(time).context(&relations, &view.name.sql()))?;
        Ok(rendered.query.unwrap_or_default())
    }

    /// The row policies on a model's view, by name.
    pub fn policies<'a>(&'a self, model: &'a Name) -> Vec<(&'a String, &'a Policy)> {
        let mut policies: Vec<_> = self.code.governance.policies_on(model).collect();
        let inherited = self.inherited.iter().flat_map(|code| code.governance.policies_on(model));
        let inherited: Vec<_> = inherited.filter(|policy| !policies.contains(policy)).collect();
        policies.extend(inherited);
        policies
    }

    /// Those policies as a view stores them: over the snapshots themselves.
    pub fn filters(&self, model: &Name) -> Vec<RowFilter> {
        let filters = self.policies(model).into_iter().map(|(_, policy)| {
            // As part of a query, so that a column's name is not taken for a table's.
            let query = compiler::retarget(&format!("SELECT {}", policy.rows), &|name| {
                self.relation(name).map(Name::sql)
            });
            RowFilter { role: policy.role.clone(), condition: query["SELECT ".len()..].into() }
        });
        filters.collect()
    }

    /// The views whose rows change with `model`'s, at once and with no build between.
    pub fn views_above(&self, model: &Name) -> Vec<&Model> {
        let mut found = BTreeMap::new();
        let mut pending = self.code.project.graph.children(model);
        while let Some(child) = pending.pop() {
            if let Some(child) = self.code.model(child).filter(|child| !child.kind.has_table())
                && found.insert(&child.name, child).is_none()
            {
                pending.extend(self.code.project.graph.children(&child.name));
            }
        }
        found.into_values().filter(|view| view.kind == Kind::View).collect()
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

/// What the model puts on its table, and the index that keeps a batch's cost in proportion to the batch.
pub fn fittings(model: &Model) -> Fittings {
    let is_column = |sql: &&String| lexer::lone_identifier(sql).is_some();
    let columns = match model.kind.strategy() {
        Some(Strategy::TimeRange { column, .. }) => quote_identifier(column),
        Some(
            Strategy::UniqueKey { key, .. }
            | Strategy::DeleteInsert { key, .. }
            | Strategy::Partition { by: key }
            | Strategy::Unmanaged { overwrite: Some(key) }
            | Strategy::Scd(Scd { key, .. }),
        ) => words::list(key.iter().filter(is_column), ", "),
        _ => String::new(),
    };
    let mut fittings = model.fittings.clone();
    fittings.indexes.extend(
        (!columns.is_empty()).then(|| Index { unique: false, definition: format!("({columns})") }),
    );
    fittings
}

pub struct Renderer<'a> {
    lineup: &'a Lineup,
    when: When,
    extra: &'a Overlays,
    /// The compiler's callback cannot fail, so an error waits here until rendering is over.
    error: RefCell<Option<Diagnostic>>,
}

impl Renderer<'_> {
    /// The SQL that builds `model` into `staging`.
    pub fn model(&self, model: &Model, staging: &str) -> Result<Rendered, Diagnostic> {
        self.with(staging, |context| self.lineup.code.project.render(model, context))
    }

    /// The same for a batch that is not its table's first.
    pub fn later_batch(&self, model: &Model, staging: &str) -> Result<Rendered, Diagnostic> {
        self.with(staging, |context| self.lineup.code.project.render_later(model, context))
    }

    pub fn fragment(&self, model: &Model, sql: &str) -> Result<String, Diagnostic> {
        self.with("", |context| self.lineup.code.project.render_fragment(model, sql, context))
    }

    /// The audits that `code`, which may be another release's, puts on `model`. They look at
    /// `rows`, or else at all of the model's.
    pub fn audits(
        &self,
        code: &Code,
        model: &Name,
        rows: Option<String>,
    ) -> Result<Vec<RenderedAudit>, Diagnostic> {
        let Some((model, this)) = code.model(model).zip(rows.or_else(|| self.resolve(model)))
        else {
            return Ok(vec![]);
        };
        self.with(&this, |context| code.project.render_audits(model, context))
    }

    /// SQL from the rules, such as a metric's.
    pub fn sql(&self, sql: &str) -> Result<String, Diagnostic> {
        self.with("", |context| self.lineup.code.project.render_sql(sql, context))
    }

    pub fn loose_audits(&self) -> Result<Vec<LooseAudit>, Diagnostic> {
        self.with("", |context| self.lineup.code.project.render_loose_audits(context))
    }

    /// What stands for `model` in a `FROM`.
    pub fn rows(&self, model: &Name) -> Result<Option<String>, Diagnostic> {
        self.with("", |_| Ok(self.resolve(model)))
    }

    fn with<T>(
        &self,
        this_model: &str,
        render: impl FnOnce(&Context) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let rendered = render(&self.when.context(&|name| self.resolve(name), this_model));
        self.error.take().map_or(rendered, Err)
    }

    fn resolve(&self, name: &Name) -> Option<String> {
        let stored = self.lineup.relation(name)?.sql();
        match self.extra.get(name).or(self.lineup.overlays.get(name)) {
            None => Some(stored),
            Some(Some(rows)) => Some(rows.clone()),
            Some(None) => match self.model(self.lineup.code.model(name)?, &stored) {
                Ok(rendered) => rendered.query.map(|query| format!("(\n{query}\n)")),
                Err(error) => {
                    self.error.replace(Some(error));
                    Some(stored)
                }
            },
        }
    }
}
