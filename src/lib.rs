//! Change control for data products. `docs/architecture.md` maps these modules.

pub mod api;
pub mod cli;
pub mod compiler;
pub mod domain;
pub mod evidence;
mod failure;
pub mod integrations;
pub mod mcp;
pub mod python;
pub mod service;
pub mod store;
pub mod turns;
pub mod ui;
pub mod warehouse;
pub mod worker;
