//! Turns a model into the SQL that builds and audits it, for given times and tables.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use chrono::{DateTime, Utc};

use super::Project;
use super::columns::{STACK_MARGIN, STACK_STEP};
use super::expand::{self, Run};
use crate::compiler::audit::{Checked, Setting};
use crate::compiler::format::script::Piece;
use crate::compiler::format::statement::Sorter;
use crate::compiler::macros::time::Times;
use crate::compiler::macros::{Expander, Locals, Runtime, Stage, Variables};
use crate::compiler::text::{Report, Text};
use crate::compiler::{Diagnostic, Digest, Kind, Model, Name, analysis, dbt, limits};

/// The times and the tables that a model is rendered for.
pub struct Context<'a> {
    pub execution_time: DateTime<Utc>,
    /// Half-open. `None` for the kinds that are not built by interval.
    pub interval: Option<Range<DateTime<Utc>>>,
    /// SQL to stand for a relation: a quoted table or a parenthesised query. `None` leaves its name
    /// as written, or inlines it if it is an embedded model.
    pub relations: &'a dyn Fn(&Name) -> Option<String>,
    /// Stands for `@this_model`, and for the model's own name in its statements and audits.
    pub this_model: &'a str,
}

/// Each query is one statement with balanced parentheses and no `;`, so that it can be wrapped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rendered {
    pub pre: Vec<Statement>,
    /// A seed has none.
    pub query: Option<String>,
    pub post: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub sql: String,
    pub uses_this_model: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RenderedAudit {
    /// `not_null`, for its non-blocking twin too.
    pub name: String,
    /// With its arguments, normalised, and without `blocking`: `not_null(columns := (id, ds))`.
    pub label: String,
    /// Its query and arguments: the same whatever the context, and whether it blocks.
    pub code: Digest,
    pub blocking: bool,
    /// Returns the failing rows.
    pub sql: String,
    /// The same, with models under their own names.
    pub written: String,
}

impl Project {
    pub fn render(&self, model: &Model, context: &Context) -> Result<Rendered, Diagnostic> {
        self.render_given(model, context, Variables::new())
    }

    /// For a batch that is not its table's first. Only a dbt model can tell the difference.
    pub fn render_later(&self, model: &Model, context: &Context) -> Result<Rendered, Diagnostic> {
        let is_dbt = self.recipe(model)?.body.query.iter().any(Piece::is_dbt);
        self.render_given(model, context, if is_dbt { dbt::increment() } else { Variables::new() })
    }

    fn render_given(
        &self,
        model: &Model,
        context: &Context,
        given: Variables,
    ) -> Result<Rendered, Diagnostic> {
        let recipe = self.recipe(model)?;
        let linker =
            Linker { given: given.clone(), ..Linker::new(self, context, Stage::Evaluating) };
        let columns = |relation: &Name| self.columns_of(relation);
        let runtime = linker.runtime(Some(&model.name), expand::has_interval(&model.kind));
        let mut expander =
            Expander::new(&self.globals, &recipe.locals, &columns).at(runtime).given(given);
        let (mut sorter, report) =
            (Sorter::new(Some(&model.name), expander.target()), Report::default());
        let mut statements = |pieces| expand::runs(pieces, &mut expander, &mut sorter, &report);
        let (pre, post) = (statements(&recipe.body.pre), statements(&recipe.body.post));
        if let Some(error) =
            report.into_vec().into_iter().chain(expander.seen.unknown_columns).next()
        {
            return Err(error);
        }
        let link = |runs: Vec<Run>| {
            let runs = runs.into_iter().filter(|_| model.kind.has_table());
            runs.map(|run| linker.link(&run.text, Some(&model.name))).collect::<Result<_, _>>()
        };
        let query = recipe.body.query.as_ref().map(|_| linker.query(model)).transpose()?;
        Ok(Rendered { pre: link(pre)?, query, post: link(post)? })
    }

    /// Fails if SQL that Python wrote for one batch reads what the model was not analysed to read.
    pub fn check_reads(
        &self,
        model: &Model,
        sql: &str,
        matters: impl Fn(&Name) -> bool,
    ) -> Result<(), String> {
        let known = [self.graph.parents(&model.name), self.graph.sources(&model.name)].concat();
        let admitted = self.destination().admit_sql(sql);
        let sql = admitted.as_deref().unwrap_or(sql);
        let mut reads = analysis::relations(sql, &|_| false).into_iter().filter(matters);
        match reads.find(|read| *read != model.name && !known.contains(&read)) {
            Some(read) => {
                Err(format!("it reads `{read}`, which is not in the model's `depends_on`"))
            }
            None => Ok(()),
        }
    }

    /// SQL that goes with a model's batch without being part of its query, such as `when_matched`.
    pub fn render_fragment(
        &self,
        model: &Model,
        sql: &str,
        context: &Context,
    ) -> Result<String, Diagnostic> {
        let recipe = self.recipe(model)?;
        let linker = Linker::new(self, context, Stage::Evaluating);
        let expander = Expander::new(&self.globals, &recipe.locals, &|_| None);
        let text = expander
            .at(linker.runtime(Some(&model.name), true))
            .expand(&recipe.at.replaced(sql))?;
        let text = self.destination().admit(&text)?;
        let text = self.graph.with_typed_times_in(text, &model.name);
        Ok(linker.link(&text, None)?.sql)
    }

    /// SQL that belongs to no model and has no macros, such as a metric's.
    pub fn render_sql(&self, sql: &str, context: &Context) -> Result<String, Diagnostic> {
        let text = self.destination().admit(&Text::of_file("SQL", sql))?;
        Ok(Linker::new(self, context, Stage::Evaluating).link(&text, None)?.sql)
    }

    pub fn render_audits(
        &self,
        model: &Model,
        context: &Context,
    ) -> Result<Vec<RenderedAudit>, Diagnostic> {
        let recipe = self.recipe(model)?;
        let linker = Linker::new(self, context, Stage::Auditing);
        let runtime = linker.runtime(Some(&model.name), expand::has_interval(&model.kind));
        let render =
            |audit| linker.audit(audit, &recipe.locals, runtime.clone(), Some(&model.name));
        recipe.audits.iter().map(render).collect()
    }
}

/// Points expanded SQL at the context's tables, and inlines the embedded models that it reads.
pub(super) struct Linker<'a> {
    project: &'a Project,
    context: &'a Context<'a>,
    stage: Stage,
    /// A unit test's variables, or those of a later batch.
    pub given: Variables,
    inlined: RefCell<BTreeMap<Name, Result<String, Diagnostic>>>,
    inlined_bytes: Cell<usize>,
}

impl<'a> Linker<'a> {
    pub fn new(project: &'a Project, context: &'a Context, stage: Stage) -> Self {
        Self {
            project,
            context,
            stage,
            given: Variables::new(),
            inlined: RefCell::default(),
            inlined_bytes: Cell::new(0),
        }
    }

    pub fn runtime(&self, model: Option<&'a Name>, has_interval: bool) -> Runtime<'a> {
        let Context { execution_time, interval, .. } = self.context;
        let times = Times {
            execution: *execution_time,
            interval: interval.clone().filter(|_| has_interval),
        };
        Runtime { stage: self.stage, times, model }
    }

    /// The model's query, with its models still under their own names, and whether it uses `@this_model`.
    pub fn expand(&self, model: &'a Model) -> Result<(Text, bool), Diagnostic> {
        let recipe = self.project.recipe(model)?;
        let piece =
            recipe.body.query.as_ref().ok_or_else(|| recipe.at.error("a seed has no query"))?;
        let columns = |relation: &Name| self.project.columns_of(relation);
        let mut runtime = self.runtime(Some(&model.name), expand::has_interval(&model.kind));
        // The query must be the one that was analysed, whatever it is rendered for.
        if self.stage != Stage::Testing {
            runtime.stage = Stage::Evaluating;
        }
        let expander = Expander::new(&self.project.globals, &recipe.locals, &columns);
        let mut expander = expander.at(runtime).given(self.given.clone());
        let query = piece.expand_query(&mut expander)?;
        if expander.seen.python && expander.seen.time_decides && self.stage != Stage::Testing {
            self.project
                .check_reads(model, query.as_str(), |_| true)
                .map_err(|cause| query.error(cause))?;
        }
        expander.seen.unknown_columns.map_or(Ok((query, expander.seen.this_model)), Err)
    }

    fn query(&self, model: &'a Model) -> Result<String, Diagnostic> {
        let (query, uses_this_model) = self.expand(model)?;
        Ok(self.link(&query, uses_this_model.then_some(&model.name))?.sql)
    }

    pub fn audit(
        &self,
        checked: &Checked,
        locals: &Locals,
        runtime: Runtime,
        this: Option<&Name>,
    ) -> Result<RenderedAudit, Diagnostic> {
        let columns = |relation: &Name| self.project.columns_of(relation);
        let setting =
            Setting { globals: &self.project.globals, locals, columns: &columns, runtime };
        let (query, seen) = checked.audit.expand(&setting)?;
        seen.unknown_columns.map_or(Ok(()), Err)?;
        Ok(RenderedAudit {
            name: checked.audit.name.clone(),
            label: checked.label.clone(),
            code: checked.code,
            blocking: checked.audit.blocking,
            sql: self.link(&query, this)?.sql,
            written: query.covering(&query.tokens()).as_str().to_owned(),
        })
    }

    /// `this` is the name that the context's `this_model` stands for.
    pub fn link(&self, text: &Text, this: Option<&Name>) -> Result<Statement, Diagnostic> {
        let (uses_this_model, failure) = (Cell::new(false), RefCell::new(None));
        let sql = self.project.graph.with_typed_times(text.covering(&text.tokens()));
        let sql = analysis::retarget(sql.as_str(), &|name| {
            if Some(name) == this {
                uses_this_model.set(true);
                return Some(self.context.this_model.to_owned());
            }
            (self.context.relations)(name).or_else(|| {
                let embedded =
                    self.project.models.get(name).filter(|model| model.kind == Kind::Embedded)?;
                self.inline(embedded).map_err(|error| failure.replace(Some(error))).ok()
            })
        });
        let sql = self.project.target().respell_write(sql);
        failure
            .into_inner()
            .map_or(Ok(Statement { sql, uses_this_model: uses_this_model.get() }), Err)
    }

    fn inline(&self, model: &'a Model) -> Result<String, Diagnostic> {
        if let Some(inlined) = self.inlined.borrow().get(&model.name) {
            return inlined.clone();
        }
        let query = stacker::maybe_grow(STACK_MARGIN, STACK_STEP, || self.query(model));
        let inlined = query.and_then(|query| {
            self.inlined_bytes.set(self.inlined_bytes.get() + query.len());
            let checked = limits::SQL_BYTES.check(query.len());
            let checked = checked.and(limits::INLINED_BYTES.check(self.inlined_bytes.get()));
            checked.map_err(|message| self.project.error_at(model, message))?;
            Ok(format!("(\n{query}\n)"))
        });
        self.inlined.borrow_mut().insert(model.name.clone(), inlined.clone());
        inlined
    }
}
