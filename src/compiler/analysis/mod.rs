//! What each query reads, and from that: the model graph, lineage, fingerprints and what to rebuild.
//!
//! `references` finds relations in tokens, which orders the models. Each query is then parsed once
//! (`syntax`) and reduced (`resolve`) to a `Trace` for each column and one for its rows. Everything
//! after that works on traces; no syntax tree is kept.

mod compare;
mod diagram;
mod functions;
mod graph;
mod lineage;
mod node;
mod outline;
mod problem;
mod references;
mod resolve;
mod retarget;
mod selector;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod times;
mod tokens;
mod trace;

pub use compare::{Category, ChangeKind, Comparison, ModelChange, Spared, Version, compare};
pub use diagram::{dot, mermaid};
pub use graph::Graph;
pub use lineage::{ANY_COLUMN, ColumnEdge, Direction};
pub use problem::{Problem, ProblemKind};
pub(super) use references::catalogs;
pub use references::{reads_blindly, relations, wants};
pub(super) use resolve::columns_within;
pub use resolve::output_columns;
pub use retarget::retarget;
pub use selector::select;
pub use tokens::token_digest;
pub use trace::Transformation;
