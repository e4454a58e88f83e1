//! What every route has in common.

mod conventions;
mod openapi;
mod projects;
mod roles;
