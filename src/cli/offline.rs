//! Commands that compile a project without a service or a database.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::json;

use super::exit::Exit;
use super::{Globals, files, print, python};
use crate::compiler::python::Python;
use crate::compiler::schedule::Moment;
use crate::compiler::{
    Bundle, Catalog, Destination, Diagnostic, Diagnostics, Direction, Draft, Name,
};
use crate::domain::code::Code;
use crate::domain::due::Calendar;
use crate::domain::lineage::{ColumnLineage, Diagram, ModelGraph, RenderedModel};
use crate::domain::{DateTime, words};

#[derive(Args)]
pub struct Check {
    /// The project's folder [default: --dir]
    dir: Option<PathBuf>,
    /// Also fail on the linter's `rules`, as a plan would. Some need `external_models.yaml`
    #[arg(long)]
    lint: bool,
}

impl Check {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        // The process is about to end, and need not take all of this apart first.
        let code = ManuallyDrop::new(compile(self.dir.as_ref().unwrap_or(&globals.folder))?);
        let project = &code.project;
        let lints = project.lints.iter().map(|lint| {
            let found = Diagnostic {
                message: format!("{} [{}]", lint.diagnostic.message, lint.rule),
                ..lint.diagnostic.clone()
            };
            if self.lint { found } else { found.warning() }
        });
        let (models, warnings) = (
            project.models.len(),
            Diagnostics::check(lints.chain(project.warnings.clone()).collect())?,
        );
        if !globals.json {
            print::diagnostics(&warnings);
        }
        globals.print(&json!({"models": models, "warnings": warnings}), |_| {
            let counts = [(models, "model"), (warnings.len(), "warning")];
            let [models, warnings] = counts.map(|(count, noun)| words::count(count as u64, noun));
            print::Text::of(format!("Compiled {models}, with {warnings}."))
        });
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Render {
    model: Name,
    /// The batch's start [default: one interval before its end]
    #[arg(long, value_name = "TIME")]
    start: Option<Moment>,
    /// The batch's end; a date includes that day [default: that of the latest interval]
    #[arg(long, value_name = "TIME")]
    end: Option<Moment>,
    /// Stands in for the clock
    #[arg(long, value_name = "TIME")]
    execution_time: Option<DateTime>,
}

impl Render {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let now = self.execution_time.unwrap_or_else(chrono::Utc::now);
        let (start, end) =
            (self.start.map(|start| start.as_start(now)), self.end.map(|end| end.as_end(now)));
        let rendered = RenderedModel::of(&compile(&globals.folder)?, &self.model, now, start, end);
        globals.print(&rendered.map_err(|cause| anyhow!(cause))?, |sql| {
            let statements =
                sql.pre_statements.iter().chain(&sql.query).chain(&sql.post_statements);
            print::Text::of(words::list(
                statements.map(|statement| format!("{};", statement.trim())),
                "\n\n",
            ))
        });
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Lineage {
    /// A model or a source
    model: Name,
    /// Follow this column
    column: Option<String>,
    /// Look at what reads it, instead of what it reads
    #[arg(short, long)]
    downstream: bool,
}

impl Lineage {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let code = compile(&globals.folder)?;
        let direction = if self.downstream { Direction::Downstream } else { Direction::Upstream };
        let shown = match &self.column {
            Some(column) => ColumnLineage::of(&code, &self.model, column, direction)
                .map(|it| globals.print(&it, print::column_lineage)),
            None => ModelGraph::around(&code, &self.model, direction)
                .map(|it| globals.print(&it, print::model_graph)),
        };
        shown.map(|()| Exit::Passed).map_err(|cause| anyhow!(cause))
    }
}

#[derive(Args)]
pub struct Graph {
    /// Such as `+shop.orders`, `shop.orders+`, `tag:core` or `shop.*` [default: every model]
    selectors: Vec<String>,
    /// Print Graphviz's DOT instead of Mermaid
    #[arg(long)]
    dot: bool,
}

impl Graph {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let graph = ModelGraph::select(&compile(&globals.folder)?, &self.selectors)
            .map_err(|cause| anyhow!(cause))?;
        let diagram = if self.dot { Diagram::Dot } else { Diagram::Mermaid };
        globals.print(&graph, |graph| print::Text::of(graph.draw(diagram)));
        Ok(Exit::Passed)
    }
}

fn compile(folder: &Path) -> Result<Code> {
    let (bundle, draft) = load_for(folder, None)?;
    Ok(finish(&bundle, draft, Catalog::default())?)
}

/// Without a `destination`, for the warehouse that the project's own connection names.
pub fn load_for(folder: &Path, destination: Option<Destination>) -> Result<(Bundle, Draft)> {
    let bundle = files::bundle(folder)?;
    let destination = destination.unwrap_or_else(|| files::destination(folder, &bundle));
    let python =
        Python { interpreter: python::own()?.map(|it| it.interpreter()), ..Python::default() };
    let draft = Draft::load_with(&bundle, python, destination);
    Ok((bundle, draft))
}

pub fn finish(bundle: &Bundle, draft: Draft, catalog: Catalog) -> Result<Code, Diagnostics> {
    let code = Code::compile(bundle, draft, catalog)?;
    code.check_names(&Code::default())?;
    Calendar::new(&code, chrono::Utc::now()).check_starts()?;
    Ok(code)
}
