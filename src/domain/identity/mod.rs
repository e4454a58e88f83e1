//! From what a token claims to who is calling, and with which roles.

pub mod binding;
pub mod claims;
pub mod credential;
pub mod issued;
pub mod issuer;
pub mod session;
pub mod workflow;
