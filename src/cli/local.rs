//! How the other commands find the service that `assent dev` started last.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::domain::access::{Actor, Grant, Person, Role};
use crate::service::identity::token::Tokens;

pub const ENV_FILE: &str = "dev.env";

/// What `dev.env` says, less the admin's token.
pub struct Local {
    pub url: String,
    pub jwt_secret: String,
    pub warehouse_url: String,
}

impl Local {
    pub fn find() -> Option<Self> {
        let data_dir = std::fs::read_to_string(pointer()?).ok()?;
        let lines = dotenvy::from_path_iter(Path::new(&data_dir).join(ENV_FILE)).ok()?;
        let mut values: BTreeMap<_, _> = lines.flatten().collect();
        Some(Self {
            url: values.remove("ASSENT_URL")?,
            jwt_secret: values.remove("ASSENT_JWT_SECRET")?,
            warehouse_url: values.remove("WAREHOUSE_URL")?,
        })
    }

    /// The text of `dev.env`.
    pub fn to_env(&self) -> Result<String> {
        let roles = [Role::Admin, Role::Submitter, Role::Releaser];
        let token = self.sign("admin", &roles, Duration::from_hours(365 * 24))?;
        let Self { url, jwt_secret, warehouse_url } = self;
        Ok(format!(
            "ASSENT_URL={url}\nASSENT_TOKEN={token}\nASSENT_JWT_SECRET={jwt_secret}\nWAREHOUSE_URL={warehouse_url}\n"
        ))
    }

    /// Whoever can read the secret can be anyone. Only `steward` is one all the same, so that the
    /// others see what they would on a real service.
    pub fn token_for(&self, persona: Option<&str>) -> Result<String> {
        let user = std::env::var("USER").ok().filter(|user| !user.is_empty());
        let mut roles = vec![Role::Admin, Role::Submitter, Role::Reviewer, Role::Releaser];
        roles.extend((persona == Some("steward")).then_some(Role::Steward));
        self.sign(persona.or(user.as_deref()).unwrap_or("me"), &roles, Duration::from_hours(24))
    }

    fn sign(&self, sub: &str, roles: &[Role], lifetime: Duration) -> Result<String> {
        let person = Person { sub: sub.into(), ..Person::default() };
        let grants = roles.iter().map(|role| Grant { project: None, role: *role }).collect();
        let tokens = Tokens::new(&self.jwt_secret);
        tokens
            .and_then(|tokens| tokens.issue(&Actor { person, grants }, lifetime))
            .map_err(|e| anyhow!(e))
    }
}

/// The user's own folder for Assent's data.
pub fn home() -> Option<PathBuf> {
    let chosen = std::env::var_os("ASSENT_HOME").map(PathBuf::from);
    chosen.or_else(|| dirs::data_local_dir().map(|dir| dir.join("assent")))
}

fn pointer() -> Option<PathBuf> {
    home().map(|home| home.join("last-dev"))
}

pub fn remember(data_dir: &Path) -> std::io::Result<()> {
    let (home, pointer) = home().zip(pointer()).ok_or(std::io::ErrorKind::NotFound)?;
    std::fs::create_dir_all(home)?;
    std::fs::write(pointer, data_dir.as_os_str().as_encoded_bytes())
}
