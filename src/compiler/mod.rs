//! Files in; models, lineage and fingerprints out. Pure: no I/O, clock or async.

pub mod analysis;
mod audit;
mod bundle;
pub mod catalog;
pub mod contract;
pub mod dbt;
pub mod diagnostic;
pub mod digest;
mod format;
pub mod glob;
mod guard;
pub mod incremental;
pub mod lexer;
pub mod limits;
mod macros;
mod metric;
pub mod model;
pub mod name;
mod parallel;
mod project;
pub mod python;
pub mod schedule;
mod target;
mod text;
mod tokens;
mod unit_test;
mod value;
mod yaml;

pub use analysis::{
    ANY_COLUMN, Category, ChangeKind, ColumnEdge, Comparison, Direction, Graph, ModelChange,
    Problem, ProblemKind, Spared, Transformation, Version, compare, dot, mermaid, output_columns,
    reads_blindly, relations, retarget, select, token_digest, wants,
};
pub use bundle::{Bundle, configured_destination, decode, gather};
pub use catalog::{Catalog, Column, Function, Wants};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use digest::Digest;
pub use format::external::external_models_yaml;
pub use format::{BotSettings, MergeMethod, SuffixTarget};
pub use guard::check_sql;
pub use metric::Metric;
pub use model::{Kind, Model};
pub use name::{ColumnName, Name};
pub use project::{
    Context, Draft, Hook, HookContext, Lint, LooseAudit, Project, Rendered, RenderedAudit,
    Statement,
};
pub use schedule::Schedule;
pub use target::{Destination, Target};
pub use tokens::normalise;
pub use unit_test::{Fixture, FixtureData, TestCase, UnitTest};
pub use yaml::check_yaml;
