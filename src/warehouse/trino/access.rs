//! Where a coordinator is, and how each login proves itself there.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use reqwest::{Certificate, RequestBuilder};
use url::Url;

use crate::domain::registration;
use crate::warehouse::{Error, Naming, Result};

/// The coordinator holds a request for a second at most, so this only ever means an outage.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Access {
    pub url: Url,
    pub publisher: Account,
    pub builder: Account,
    pub runner: Account,
    /// Trusted in place of the system's.
    pub authorities: Option<Vec<Certificate>>,
}

#[derive(Clone)]
pub struct Account {
    pub user: String,
    pub credential: Option<Credential>,
}

#[derive(Clone)]
pub enum Credential {
    Password(String),
    Token(String),
    /// Read for each request, so that whatever issues tokens can renew it.
    TokenFile(PathBuf),
}

impl Access {
    /// A registered warehouse's, with what this process's environment says of it.
    pub fn of_variables(naming: &Naming, url: &str, user: &str) -> Result<Self> {
        Self::of(naming, url, user, &|name| env::var(name).ok().filter(|it| !it.is_empty()))
    }

    fn of(
        naming: &Naming,
        url: &str,
        user: &str,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let read = |setting: &str| variable(&naming.variable(setting));
        let credential = |login: &str| {
            let read = |kind| read(&format!("{login}{kind}"));
            let token = read("token").map(Credential::Token);
            let file = read("token_file").map(|path| Credential::TokenFile(path.into()));
            read("password").map(Credential::Password).or(token).or(file)
        };
        let publisher = Account { user: user.into(), credential: credential("") };
        // With a user but no credential of its own, a login is one that the publisher impersonates.
        let [builder, runner] = ["builder_", "runner_"].map(|login| Account {
            user: read(&format!("{login}user")).unwrap_or_else(|| user.into()),
            credential: credential(login),
        });
        let url =
            registration::coordinator(url).map_err(|rule| refuse(format!("its URL: {rule}")))?;

        let named = read("url").map(|text| registration::coordinator(&text).ok());
        let has_secret = [&publisher, &builder, &runner].iter().any(|it| it.credential.is_some());
        let is_same =
            |it: &Url| it.as_str().trim_end_matches('/') == url.as_str().trim_end_matches('/');
        if (has_secret || named.is_some()) && !named.flatten().as_ref().is_some_and(is_same) {
            return Err(refuse(format!(
                "its credentials go only to the address in {}, which is not {url}",
                naming.variable("url")
            )));
        }
        if has_secret && url.scheme() != "https" {
            return Err(refuse("its credentials go only over `https`".into()));
        }
        let authorities = read("ca_file").map(|path| {
            let fault = |cause: &dyn ToString| {
                refuse(format!("{}: {}", naming.variable("ca_file"), cause.to_string()))
            };
            let pem = fs::read(path).map_err(|error| fault(&error))?;
            let found = Certificate::from_pem_bundle(&pem).ok().filter(|it| !it.is_empty());
            found.ok_or_else(|| fault(&"it holds no certificate in PEM"))
        });
        Ok(Self { url, publisher, builder, runner, authorities: authorities.transpose()? })
    }

    pub(super) fn http(&self) -> Result<reqwest::Client> {
        let builder = reqwest::Client::builder()
            .user_agent(concat!("assent/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT);
        let builder = match (&self.authorities, self.url.scheme()) {
            (None, "https") => builder,
            (authorities, _) => builder.tls_certs_only(authorities.iter().flatten().cloned()),
        };
        builder.build().map_err(|error| refuse(format!("TLS cannot be set up: {error}")))
    }
}

impl Account {
    pub(super) fn sign(&self, request: RequestBuilder) -> Result<RequestBuilder> {
        Ok(match &self.credential {
            None => request,
            Some(Credential::Password(password)) => request.basic_auth(&self.user, Some(password)),
            Some(Credential::Token(token)) => request.bearer_auth(token.trim()),
            Some(Credential::TokenFile(path)) => {
                let fault = |error| Error::Unavailable(format!("its token's file: {error}"));
                request.bearer_auth(fs::read_to_string(path).map_err(fault)?.trim())
            }
        })
    }
}

fn refuse(cause: String) -> Error {
    Error::Refused(cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(url: &str, variables: &[(&str, &str)]) -> Result<Access, String> {
        let variable = |name: &str| {
            let name = name.strip_prefix("ASSENT_WAREHOUSE_LAKE_")?;
            variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned())
        };
        Access::of(&Naming::of("lake"), url, "assent", &variable).map_err(|it| it.to_string())
    }

    #[test]
    fn a_credential_goes_only_where_the_operator_says_and_never_in_the_clear() {
        let (own, secret) = (("URL", "https://trino.example/"), ("BUILDER_PASSWORD", "x"));
        assert!(access("http://anywhere.example", &[]).is_ok());
        assert!(access("https://trino.example", &[own, secret]).is_ok());
        for (url, variables, cause) in [
            ("https://other.example", vec![own, secret], "ASSENT_WAREHOUSE_LAKE_URL"),
            ("https://trino.example:8443", vec![own], "ASSENT_WAREHOUSE_LAKE_URL"),
            ("https://trino.example", vec![("TOKEN", "x")], "ASSENT_WAREHOUSE_LAKE_URL"),
            ("http://trino.example", vec![("URL", "http://trino.example"), secret], "`https`"),
        ] {
            let error = access(url, &variables).err().unwrap();
            assert!(error.contains(cause), "{error}");
        }
    }
}
