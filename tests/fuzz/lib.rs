//! The compiler without the service, and what must hold of it for any input.

#[path = "../../src/compiler/mod.rs"]
pub mod compiler;
pub mod properties;
