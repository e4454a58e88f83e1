//! What talks to systems outside Assent.

pub mod agent;
pub mod github;
pub mod mail;
pub mod odcs;
pub mod oidc;
pub mod openlineage;
pub mod outbound;
pub mod webhook;
