//! Files in; models, lineage and fingerprints out. Pure: no I/O, clock or async.

pub mod catalog;
pub mod diagnostic;
pub mod digest;
pub mod lexer;
pub mod model;
pub mod name;

pub use catalog::{Catalog, Column, Function, Wants};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use digest::Digest;
pub use model::{Kind, Model};
pub use name::Name;
