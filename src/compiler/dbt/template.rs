//! A model's, a hook's or a test's Jinja, which is rendered each time that its SQL is wanted.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::compiled::{Compiled, NEEDS_DBT};
use super::data_test::Threshold;
use super::jinja::{Engine, Fault, Outcome, Scene};
use super::snapshot::Snapshot;
use crate::compiler::format::script::{self, Piece};
use crate::compiler::macros::{Expander, Value, Variables};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Name, analysis, guard, tokens};

/// No variable of a project can have this name.
const INCREMENT: &str = "is incremental";

#[derive(Clone, Debug)]
pub struct Template {
    pub engine: Arc<Engine>,
    pub scene: Scene,
    pub role: Role,
    /// Whether its model's table is built in batches, so that `is_incremental()` can be true.
    pub has_batches: bool,
    /// Whether it sees its batch's interval.
    pub is_by_time: bool,
    /// What it was seen to read when it was parsed.
    pub reads: BTreeSet<Name>,
    pub compiled: Option<Compiled>,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// With the columns of its contract, if it has one.
    Model(Vec<String>),
    Snapshot(Box<Snapshot>),
    Hook,
    Test(Threshold),
}

/// The variables under which a model is expanded for a batch that is not its table's first.
pub fn increment() -> Variables {
    [(INCREMENT.into(), Value::Bool(true))].into()
}

/// One query that reads and gives whatever a model's first batch or a later one does.
pub fn either(first: &Text, later: &Text) -> Text {
    if analysis::token_digest(first.as_str()) == analysis::token_digest(later.as_str()) {
        return first.clone();
    }
    let mut both = first.replaced("-- The first batch\n(\n");
    both.append(first);
    both.push("\n)\nUNION ALL\n-- Later batches\n(\n");
    both.append(later);
    both.push("\n)");
    both
}

impl Template {
    pub fn new(engine: &Arc<Engine>, scene: Scene, role: Role) -> Self {
        let (engine, reads) = (engine.clone(), BTreeSet::new());
        Self { engine, scene, role, has_batches: false, is_by_time: false, reads, compiled: None }
    }

    pub fn piece(self, text: Text) -> Piece {
        Piece::dbt(text, self)
    }

    /// All that decides what it gives, besides its text.
    pub fn inputs(&self, text: &Text) -> String {
        let reads: Vec<_> = self.reads.iter().map(Name::sql).collect();
        format!(" {} {} {:?}", self.engine.digest(text), reads.join(" "), self.scene.locals)
    }

    pub fn render(&self, text: &Text, expander: &mut Expander) -> Result<Text, Diagnostic> {
        let mut scene = self.scene.clone();
        scene.overrides = expander.overrides().clone();
        let is_later = self.has_batches && scene.overrides.contains_key(INCREMENT);
        // A model that is written for SQLMesh too has a branch of its own for an interval.
        let has_own_branch = self.is_by_time && text.as_str().contains("sqlmesh_incremental");
        scene.is_incremental =
            is_later && !has_own_branch && !matches!(self.role, Role::Snapshot(_));
        if let Some(times) = expander.times() {
            scene.time = times.execution;
            scene.interval = times.interval.clone().filter(|_| self.is_by_time);
        }
        let Outcome { text: rendered, undescribed, .. } =
            self.describing(text, &mut scene, expander)?;
        let sql = match (rendered, undescribed.first()) {
            (Err(Fault { error, needs_dbt: true }), _)
                if self.is_watermark(text, &scene, &error) =>
            {
                return Err(error.hint(
                    "its answer would stay the same for every run; use a subquery, such as `(select max(id) from {{ this }})`",
                ));
            }
            (Err(Fault { error, needs_dbt: true }), _) => match &self.compiled {
                Some(_) if self.is_by_time => {
                    return Err(error.hint("dbt cannot compile it for each batch"));
                }
                Some(compiled) => {
                    let outcome = self
                        .engine
                        .render(&text.replaced(compiled.sql(scene.is_incremental)), scene.clone());
                    outcome.text.map_err(|fault| fault.error)?
                }
                None if matches!(self.role, Role::Hook) => return Err(error),
                None => return Err(error.hint(NEEDS_DBT)),
            },
            (_, Some(relation)) => return Ok(self.stand_in(text, relation, expander)),
            (rendered, None) => rendered.map_err(|fault| fault.error)?,
        };
        match &self.role {
            Role::Model(contract) => check_contract(&sql, contract, expander).map(|()| sql),
            Role::Hook => self.check_hook(&sql).map(|()| sql),
            Role::Test(threshold) => Ok(threshold.apply(query(&sql)?)),
            Role::Snapshot(snapshot) => {
                let query = query(&sql)?;
                let columns =
                    || analysis::columns_within(&query, expander.columns(), expander.globals());
                let sql = snapshot.sql(&query, scene.time, is_later, columns);
                Ok(sql.unwrap_or_else(|| self.stand_in(text, &snapshot.table, expander)))
            }
        }
    }

    /// Whether it queries the warehouse for later batches alone, as one does to find where to go on.
    fn is_watermark(&self, text: &Text, scene: &Scene, error: &Diagnostic) -> bool {
        let first = || self.engine.render(text, Scene { is_incremental: false, ..scene.clone() });
        scene.is_incremental
            && ["`run_query`", "`statement`"].iter().any(|it| error.message.contains(it))
            && first().text.is_ok()
    }

    /// Renders it again for as long as it asks for columns that are to be had.
    fn describing(
        &self,
        text: &Text,
        scene: &mut Scene,
        expander: &mut Expander,
    ) -> Result<Outcome, Diagnostic> {
        loop {
            let outcome = self.engine.render(text, scene.clone());
            expander.seen.time_decides |= outcome.uses_time;
            expander.burn(outcome.fuel, text)?;
            let known = scene.columns.len();
            for name in outcome.undescribed.iter().chain(&outcome.absent) {
                scene.columns.extend(expander.columns()(name).map(|it| (name.clone(), it)));
            }
            if scene.columns.len() == known {
                return Ok(outcome);
            }
        }
    }

    /// A query that reads the same, for analysis while the columns of `unknown` are not known.
    fn stand_in(&self, text: &Text, unknown: &Name, expander: &mut Expander) -> Text {
        let error = text.error_at(
            0..0,
            format!("the columns of `{unknown}` are not known, and this needs them"),
        );
        expander.seen.unknown_columns = Some(error.hint("a plan looks up those of a source"));
        let adapter = self.engine.target.adapter;
        let others = self.reads.iter().filter(|name| *name != unknown);
        let tables = [unknown].into_iter().chain(others).enumerate();
        let tables = tables.map(|(at, name)| format!("{} AS t{at}", adapter.path(name)));
        text.replaced(format!("SELECT t0.* FROM {}", tables.collect::<Vec<_>>().join(", ")))
    }

    /// Statements see only the batch, where dbt's hooks see the whole table.
    fn check_hook(&self, sql: &Text) -> Result<(), Diagnostic> {
        let Some(this) = self.scene.this.as_ref().filter(|_| self.has_batches) else {
            return Ok(());
        };
        for piece in script::split(sql)? {
            let writes = ["delete", "insert", "merge", "update"];
            let writes = piece.text.tokens().iter().any(|token| tokens::is_any(token, &writes));
            if writes && analysis::relations(piece.text.as_str(), &|it| it == this).contains(this) {
                let error =
                    piece.text.error("a hook cannot change the rows of an incremental model");
                return Err(error.hint("`delete+insert` replaces the rows whose keys a batch has"));
            }
        }
        Ok(())
    }
}

/// Fit to be put in parentheses.
fn query(sql: &Text) -> Result<Text, Diagnostic> {
    match script::split(sql)?.as_slice() {
        [only] => guard::check_closed(&only.text, &only.text.tokens()).map(|()| only.text.clone()),
        _ => Err(sql.error("expected one query")),
    }
}

/// Declared columns would drop another without a word, where dbt refuses the model.
fn check_contract(sql: &Text, contract: &[String], expander: &Expander) -> Result<(), Diagnostic> {
    if contract.is_empty() {
        return Ok(());
    }
    let query = query(sql)?;
    let Some(given) = analysis::columns_within(&query, expander.columns(), expander.globals())
    else {
        return Ok(());
    };
    let extra = given.iter().find(|name| !contract.contains(name));
    let extra =
        extra.map(|name| format!("the query gives `{name}`, which its contract does not have"));
    let missing = contract.iter().find(|name| !given.contains(name));
    let missing =
        missing.map(|name| format!("the contract has `{name}`, which the query does not give"));
    missing.or(extra).map_or(Ok(()), |message| Err(query.error_at(0..0, message)))
}
