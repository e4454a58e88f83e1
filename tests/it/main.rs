//! The built binary, on real PostgreSQL, as its users meet it. One binary, so that it links once.

// The lint spares only functions that are marked as tests, and not their helpers.
#![allow(clippy::unwrap_used)]

mod api;
mod architecture;
mod audits;
mod catalog;
mod checks;
mod ci;
mod cli;
mod clients;
mod conformance;
mod consumers;
mod dbt;
mod dev;
mod diff;
mod environments;
mod events;
mod evidence;
mod faults;
mod fuzz;
mod gate;
mod github;
mod histories;
mod housekeeping;
mod identity;
mod inquiries;
mod isolation;
mod kinds;
mod limits;
mod lineage;
mod mcp;
mod moving;
mod names;
mod operating;
mod pages;
mod patches;
mod plans;
mod properties;
mod python;
mod record;
mod recovery;
mod released;
mod runs;
mod serve;
mod speed;
mod statements;
mod support;
mod swap;
mod trino;
mod warehouses;
