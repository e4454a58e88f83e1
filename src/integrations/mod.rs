//! What talks to systems outside Assent.

pub mod agent;
pub mod oidc;
pub mod outbound;
