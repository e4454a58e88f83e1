//! `assent token`.

use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use clap::Args;
use serde_json::json;

use super::exit::Exit;
use super::local::Local;
use super::{Globals, print};
use crate::domain::access::{Actor, Grant, Person, Role};
use crate::service::identity::token::Tokens;

const ROLES: &str = "viewer, catalog, submitter, reviewer, steward, releaser, emergency or admin";

#[derive(Args)]
pub struct Issue {
    /// Who it is for
    sub: String,
    /// A role, as PROJECT:ROLE or *:ROLE
    #[arg(long, required = true, value_parser = grant)]
    role: Vec<Grant>,
    /// A group, which can be a product's owner
    #[arg(long)]
    group: Vec<String>,
    /// Their address, which can be a product's owner or a change's author
    #[arg(long)]
    email: Option<String>,
    /// How long it lasts
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..))]
    hours: u32,
    /// The shared secret [default: that of `assent dev`]
    #[arg(long, env = "ASSENT_JWT_SECRET", hide_env_values = true)]
    jwt_secret: Option<String>,
}

impl Issue {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let secret = self.jwt_secret.or_else(|| Local::find().map(|local| local.jwt_secret));
        let secret = secret.context("set ASSENT_JWT_SECRET, or start `assent dev`")?;
        let groups = self.group.into_iter().collect();
        let person = Person { sub: self.sub, email: self.email, groups, ..Person::default() };
        let (actor, lifetime) =
            (Actor { person, grants: self.role }, Duration::from_hours(self.hours.into()));
        let token = Tokens::new(&secret)
            .and_then(|tokens| tokens.issue(&actor, lifetime))
            .map_err(|e| anyhow!(e))?;
        globals.print(&json!({"token": token}), |_| print::Text::of(&token));
        Ok(Exit::Passed)
    }
}

pub fn grant(text: &str) -> Result<Grant> {
    Grant::parse(text).with_context(|| format!("write PROJECT:ROLE, where ROLE is {ROLES}"))
}

pub fn role(text: &str) -> Result<Role> {
    Role::named(text).with_context(|| format!("a role is {ROLES}"))
}
