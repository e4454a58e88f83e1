//! The record of releases: what is signed, by which key, and how an export of it is checked.

pub mod approvers;
pub mod envelope;
pub mod evidence;
pub mod key;
pub mod provenance;
pub mod statement;
pub mod succession;
#[cfg(test)]
mod tests;
pub mod verify;
