//! The settings by which the service reaches the world, and is reached by it.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context as _, Error, Result, ensure};
use clap::Args;
use ipnet::IpNet;
use url::Url;

use super::python::Python;
use crate::domain::links::Links;
use crate::integrations::github::App;
use crate::integrations::mail::Mailer;
use crate::integrations::outbound::Outbound;
use crate::service::Outside;

#[derive(Args)]
pub struct Reach {
    /// The service's address as people and agents reach it [default: the one that it listens on]
    #[arg(long, env = "ASSENT_PUBLIC_URL", value_name = "URL")]
    public_url: Option<Url>,
    /// Private networks in which an admin may register an address, such as 10.1.0.0/16
    #[arg(long, env = "ASSENT_PRIVATE_NETWORKS", value_delimiter = ',', value_name = "NETWORKS")]
    pub private_networks: Vec<IpNet>,
    /// The mail server, as smtps://USER:PASSWORD@HOST or smtp://HOST:587?tls=required
    #[arg(
        long,
        env = "ASSENT_SMTP_URL",
        hide_env_values = true,
        requires = "mail_from",
        value_name = "URL"
    )]
    smtp_url: Option<String>,
    /// The sender of mail
    #[arg(long, env = "ASSENT_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// The GitHub App's client id
    #[arg(long, env = "ASSENT_GITHUB_APP_ID", requires_all = ["github_key_file", "github_webhook_secret"], value_name = "ID")]
    github_app_id: Option<String>,
    /// Its private key
    #[arg(long, env = "ASSENT_GITHUB_KEY_FILE", value_name = "FILE")]
    github_key_file: Option<PathBuf>,
    /// The secret of its webhook: at least 16 bytes
    #[arg(
        long,
        env = "ASSENT_GITHUB_WEBHOOK_SECRET",
        hide_env_values = true,
        value_name = "SECRET"
    )]
    github_webhook_secret: Option<String>,
    /// For GitHub Enterprise Server: https://HOST/api/v3
    #[arg(
        long,
        env = "ASSENT_GITHUB_API_URL",
        default_value = "https://api.github.com",
        value_name = "URL"
    )]
    github_api_url: Url,
    #[command(flatten)]
    python: Python,
}

impl Reach {
    pub async fn outside(&self, listening: SocketAddr) -> Result<Outside> {
        let public = match &self.public_url {
            Some(url) => url.clone(),
            None => format!("http://{listening}").parse()?,
        };
        let is_origin = matches!(public.scheme(), "http" | "https") && public.path() == "/";
        ensure!(is_origin, "ASSENT_PUBLIC_URL is an http or https URL without a path");
        let mail = self.smtp_url.as_ref().zip(self.mail_from.as_ref());
        Ok(Outside {
            links: Links(public),
            outbound: Outbound::new(&self.private_networks),
            mailer: mail
                .map(|(url, from)| Mailer::new(url, from))
                .transpose()
                .map_err(Error::msg)?,
            github: self.github()?,
            python: self.python.confined().await?,
        })
    }

    fn github(&self) -> Result<Option<App>> {
        let (Some(id), Some(path), Some(secret)) =
            (&self.github_app_id, &self.github_key_file, &self.github_webhook_secret)
        else {
            return Ok(None);
        };
        let key = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        App::new(id, &key, secret, self.github_api_url.clone()).map(Some).map_err(Error::msg)
    }
}
