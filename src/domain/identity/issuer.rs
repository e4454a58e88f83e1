//! The operator's file of OIDC issuers.

use serde::Deserialize;
use url::{Host, Url};

use crate::domain::project::is_valid_name;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    issuers: Vec<Issuer>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Issuer {
    /// What bindings call it, and what its subjects and groups start with.
    pub name: String,
    #[serde(default)]
    pub kind: Kind,
    /// Its tokens' `iss`, to the letter.
    pub issuer: String,
    pub audience: String,
    /// Found by discovery unless given.
    pub jwks_uri: Option<String>,
    #[serde(default = "both_algorithms")]
    pub algorithms: Vec<Algorithm>,
    /// The least time between two fetches of its keys.
    #[serde(default = "seconds::<60>")]
    pub refetch_seconds: u32,
    /// How long fetched keys are believed.
    #[serde(default = "seconds::<900>")]
    pub keys_expire_seconds: u32,
    #[serde(default)]
    pub claims: ClaimPaths,
    /// Its addresses count as verified, because its users cannot choose them.
    #[serde(default)]
    pub trust_email: bool,
    /// The only domains whose addresses it may vouch for.
    pub email_domains: Option<Vec<String>>,
    /// Its groups are owners without its name before them.
    #[serde(default)]
    pub plain_groups: bool,
    /// Lets its people sign in to the pages.
    pub sign_in: Option<SignIn>,
}

/// Assent as a client of the issuer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub client_id: String,
    /// The variable that holds its secret. A public client has none.
    pub client_secret_variable: Option<String>,
    #[serde(default = "usual_scopes")]
    pub scopes: Vec<String>,
}

fn usual_scopes() -> Vec<String> {
    vec!["email".into(), "profile".into()]
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Oidc,
    Okta,
    Entra,
    Keycloak,
    GithubActions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Algorithm {
    Rs256,
    Es256,
}

/// Where to look instead of where the issuer's kind says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClaimPaths {
    pub subject: Option<String>,
    pub email: Option<String>,
    pub email_verified: Option<String>,
    pub groups: Option<String>,
    /// With none, its tokens get roles from bindings alone.
    pub roles: Option<String>,
    pub github_login: Option<String>,
}

fn both_algorithms() -> Vec<Algorithm> {
    vec![Algorithm::Rs256, Algorithm::Es256]
}

fn seconds<const N: u32>() -> u32 {
    N
}

impl Issuer {
    pub fn read_all(text: &str) -> Result<Vec<Self>, String> {
        let File { issuers } = serde_saphyr::from_str(text).map_err(|error| error.to_string())?;
        for (at, issuer) in issuers.iter().enumerate() {
            if let Some((key, fault)) = issuer.fault(&issuers[..at]) {
                return Err(format!("issuers[{at}].{key}: {fault}"));
            }
        }
        Ok(issuers)
    }

    /// `name` as it is written outside this issuer, where another may have the same.
    pub fn qualify(&self, name: &str) -> String {
        format!("{}:{name}", self.name)
    }

    /// Keycloak gives paths. They stay whole, or `/eu/finance` would pass for `/finance`.
    pub fn group<'a>(&self, written: &'a str) -> &'a str {
        written.strip_prefix('/').filter(|_| self.kind == Kind::Keycloak).unwrap_or(written)
    }

    /// The first key that is wrong, and why.
    fn fault(&self, earlier: &[Self]) -> Option<(&'static str, &'static str)> {
        let repeats = |same: &dyn Fn(&Self) -> bool| earlier.iter().any(same);
        let is_unsafe = |url: &String| key_source(url).is_none();
        let unsafe_url = "it must be an https URL, or http on loopback, without credentials";
        let taken = "an earlier issuer has the same";
        let faults = [
            (!is_valid_name(&self.name), "name", "it is 1 to 63 letters, digits, `_`, `-` and `.`"),
            (repeats(&|other| other.name == self.name), "name", taken),
            (is_unsafe(&self.issuer), "issuer", unsafe_url),
            (repeats(&|other| other.issuer == self.issuer), "issuer", taken),
            (self.audience.is_empty(), "audience", "it is empty"),
            (self.jwks_uri.as_ref().is_some_and(is_unsafe), "jwks_uri", unsafe_url),
            (self.algorithms.is_empty(), "algorithms", "it is empty"),
            (
                self.keys_expire_seconds < self.refetch_seconds.max(1),
                "keys_expire_seconds",
                "it is at least 1, and at least `refetch_seconds`",
            ),
            (
                self.plain_groups && repeats(&|other| other.plain_groups),
                "plain_groups",
                "only one issuer can have them",
            ),
            (
                self.kind == Kind::GithubActions && self.claims != ClaimPaths::default(),
                "claims",
                "a workflow's claims are fixed",
            ),
            (
                self.kind == Kind::GithubActions && self.sign_in.is_some(),
                "sign_in",
                "a workflow has no browser",
            ),
        ];
        faults.into_iter().find_map(|(is_wrong, key, fault)| is_wrong.then_some((key, fault)))
    }
}

/// `text` as a URL, if nobody on the way could change the keys that come from it.
pub fn key_source(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let is_safe = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    (is_safe && url.username().is_empty() && url.password().is_none()).then_some(url)
}

pub fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_in_the_file_is_named_with_its_place() {
        let first =
            "issuers:\n- {name: a, issuer: 'https://a.example', audience: x, plain_groups: true}\n";
        assert_eq!(Issuer::read_all(first).unwrap()[0].refetch_seconds, 60);
        let valid = "name: b, issuer: 'https://b.example', audience: x";
        let with = |more: &str| format!("{valid}, {more}");
        for (second, expected) in [
            (with("audiences: y"), "`audiences`"),
            (with("claims: {group: g}"), "line 3"),
            (with("algorithms: [HS256]"), "HS256"),
            (with("jwks_uri: 'http://b.example/keys'"), "issuers[1].jwks_uri"),
            (with("keys_expire_seconds: 59"), "issuers[1].keys_expire_seconds"),
            (with("plain_groups: true"), "issuers[1].plain_groups"),
            (with("kind: github_actions, claims: {roles: r}"), "issuers[1].claims"),
            (valid.replace(", audience: x", ""), "`audience`"),
            (valid.replace("name: b", "name: a"), "issuers[1].name"),
            (valid.replace("name: b", "name: 'a:b'"), "issuers[1].name"),
            (valid.replace("b.example", "a.example"), "issuers[1].issuer"),
            (valid.replace("https://", "http://localhost."), "issuers[1].issuer"),
        ] {
            let error = Issuer::read_all(&format!("{first}- {{{second}}}")).unwrap_err();
            assert!(error.contains(expected), "{second}: {error}");
        }
    }
}
