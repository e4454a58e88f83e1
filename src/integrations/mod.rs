//! What talks to systems outside Assent.

pub mod agent;
pub mod outbound;
