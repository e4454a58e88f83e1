//! `assent logins`, and the flags of the commands that can do without the warehouse's logins.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use url::Url;

use super::dev::write_private;
use super::exit::Exit;
use super::print;
use crate::domain::registration;
use crate::warehouse::Naming;
use crate::warehouse::postgres::{self, Settings};

/// For a checkup's statements.
pub const STATEMENT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Create {
    /// Roles of its own for the warehouse that will be registered under this name
    #[arg(long = "for", value_name = "NAME", value_parser = naming)]
    naming: Option<Naming>,
    /// Also give them new passwords, for this database: postgresql://HOST/NAME
    #[arg(long, value_name = "URL", requires = "save")]
    warehouse: Option<Url>,
    /// A new file for their URLs, as variables for `assent doctor`, `dev` and `serve`
    #[arg(long, value_name = "FILE", requires = "warehouse")]
    save: Option<PathBuf>,
}

impl Create {
    pub fn run(self) -> Result<Exit> {
        let naming = self.naming.unwrap_or_default();
        let mut sql = naming.roles_sql();
        if let Some((mut url, file)) = self.warehouse.zip(self.save) {
            ensure!(
                !file.exists(),
                "{} exists, and may hold the only copy of passwords",
                file.display()
            );
            ensure!(
                url.path().len() > 1,
                "--warehouse must name the database: postgresql://HOST/NAME"
            );
            let mut variables = String::new();
            for login in ["publisher", "builder", "runner"] {
                let (role, password) =
                    (naming.role(login), hex::encode(rand::random::<[u8; 24]>()));
                let set = url.set_username(&role).and(url.set_password(Some(&password)));
                set.ok().context("--warehouse must name the host: postgresql://HOST/NAME")?;
                let value = url.as_str().replace('\'', "%27");
                variables += &format!("{}_URL='{value}'\n", naming.variable(login));
                sql += &postgres::password_sql(&role, &password);
            }
            write_private(&file, &variables)?;
        }
        print::sql(&sql);
        Ok(Exit::Passed)
    }
}

pub fn naming(name: &str) -> Result<Naming, String> {
    registration::check_name(name).map(|()| Naming::of(name))
}

#[derive(Args)]
#[group(skip)]
pub struct Logins {
    /// The warehouse, as the login that owns tables and views
    #[arg(long, env = "ASSENT_PUBLISHER_URL", hide_env_values = true, value_name = "URL")]
    publisher_url: Option<String>,
    /// The warehouse, as the login that runs unreviewed SQL
    #[arg(long, env = "ASSENT_BUILDER_URL", hide_env_values = true, value_name = "URL")]
    builder_url: Option<String>,
    /// The warehouse, as the login that runs released SQL
    #[arg(long, env = "ASSENT_RUNNER_URL", hide_env_values = true, value_name = "URL")]
    runner_url: Option<String>,
    /// The warehouse role that owns the queries of VIEW models
    #[arg(long, env = "ASSENT_VIEW_OWNER", default_value = postgres::VIEW_OWNER, value_name = "ROLE")]
    view_owner: String,
}

impl Logins {
    pub fn are_given(&self) -> bool {
        [&self.publisher_url, &self.builder_url, &self.runner_url].iter().any(|url| url.is_some())
    }

    /// For one session at a time.
    pub fn settings(&self) -> Result<Settings> {
        let given = |url: &Option<String>, login: &str| {
            url.clone().with_context(|| {
                format!("ASSENT_{login}_URL is not set; see `assent logins --help`")
            })
        };
        Ok(Settings {
            naming: Naming::default(),
            publisher_url: given(&self.publisher_url, "PUBLISHER")?,
            builder_url: given(&self.builder_url, "BUILDER")?,
            runner_url: given(&self.runner_url, "RUNNER")?,
            view_owner: self.view_owner.clone(),
            concurrency: 1,
            statement_timeout: STATEMENT_TIMEOUT,
        })
    }
}
