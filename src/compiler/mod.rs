//! Files in; models, lineage and fingerprints out. Pure: no I/O, clock or async.

pub mod analysis;
pub mod catalog;
pub mod diagnostic;
pub mod digest;
pub mod lexer;
pub mod model;
pub mod name;

pub use analysis::{
    Category, ChangeKind, ColumnEdge, Comparison, Direction, Graph, ModelChange, Problem,
    ProblemKind, Spared, Transformation, Version, compare, dot, mermaid, output_columns, relations,
    retarget, select, token_digest, wants,
};
pub use catalog::{Catalog, Column, Function, Wants};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use digest::Digest;
pub use model::{Kind, Model};
pub use name::Name;
