//! Reads a person from the claims of an outside issuer's token.

use serde_json::Value;

use super::binding::Holder;
use super::credential::{Basis, Credential};
use super::issuer::{Issuer, Kind};
use crate::domain::DateTime;
use crate::domain::access::{Actor, Grant, Origin, Person};

/// The claims of a token whose signature has been checked.
pub struct Claims(pub Value);

impl Claims {
    pub fn credential(&self, issuer: &Issuer) -> Result<Credential, String> {
        let paths = &issuer.claims;
        let subject_path = paths.subject.as_deref().unwrap_or(match issuer.kind {
            // Entra's `sub` differs from one application to the next.
            Kind::Entra => "oid",
            // In a user's access token, Okta's `sub` is their login, which can pass to someone else.
            Kind::Okta if self.at("uid").is_some() => "uid",
            _ => "sub",
        });
        let subject =
            self.text(subject_path).ok_or_else(|| format!("the token has no `{subject_path}`"))?;
        let email = self.verified_email(issuer);
        let groups = self.groups(issuer);
        let known_groups = || groups.iter().flatten().copied();

        let as_owner =
            |group: &str| if issuer.plain_groups { group.into() } else { issuer.qualify(group) };
        let login = paths.github_login.as_deref().and_then(|path| self.text(path));
        let person = Person {
            sub: issuer.qualify(subject),
            email: email.map(String::from),
            groups: known_groups().map(as_owner).collect(),
            origin: Some(Origin::Issuer(issuer.name.clone())),
            aliases: login.map(|login| format!("@{login}")).into_iter().collect(),
        };
        let roles = paths.roles.iter().flat_map(|path| self.texts(path));
        let holders = known_groups()
            .map(|group| Holder::Group(group.into()))
            .chain([Holder::Subject(subject.into())])
            .chain(email.map(|email| Holder::Email(email.into())));
        Ok(Credential {
            actor: Actor { person, grants: roles.filter_map(Grant::parse).collect() },
            issued_at: self.time("iat"),
            basis: Basis::Provider {
                issuer: issuer.name.clone(),
                holders: holders.collect(),
                groups_known: groups.is_some(),
            },
        })
    }

    pub fn time(&self, path: &str) -> Option<DateTime> {
        self.at(path).and_then(instant)
    }

    /// Many issuers let a user type in any address.
    fn verified_email(&self, issuer: &Issuer) -> Option<&str> {
        let email = self.text(issuer.claims.email.as_deref().unwrap_or("email"))?;
        let (_, domain) = email.rsplit_once('@').filter(|(user, _)| !user.is_empty())?;
        let usual = if issuer.kind == Kind::Entra { "xms_edov" } else { "email_verified" };
        let is_verified = match self.at(issuer.claims.email_verified.as_deref().unwrap_or(usual)) {
            Some(verdict) => *verdict == true || *verdict == "true",
            None => issuer.trust_email,
        };
        let is_theirs = (issuer.email_domains.as_ref())
            .is_none_or(|domains| domains.iter().any(|own| own.eq_ignore_ascii_case(domain)));
        (is_verified && is_theirs).then_some(email)
    }

    /// `None` where there were too many for the token, which then only says where to ask.
    fn groups(&self, issuer: &Issuer) -> Option<Vec<&str>> {
        let path = issuer.claims.groups.as_deref().unwrap_or("groups");
        let left_out = self.0["_claim_names"].get(path).is_some()
            || (path == "groups" && self.at("hasgroups").is_some());
        (!left_out).then(|| self.texts(path).map(|group| issuer.group(group)).collect())
    }

    /// A claim of that very name, as a URL with its dots may be; or else a path such as `realm.roles`.
    fn at(&self, path: &str) -> Option<&Value> {
        let nested = || path.split('.').try_fold(&self.0, |value, key| value.get(key));
        self.0.get(path).or_else(nested)
    }

    fn text(&self, path: &str) -> Option<&str> {
        self.at(path).and_then(name)
    }

    /// Some issuers write a list of one as that one.
    fn texts(&self, path: &str) -> impl Iterator<Item = &str> {
        let items = self.at(path).map(|value| match value {
            Value::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        });
        items.into_iter().flatten().filter_map(name)
    }
}

/// Seconds since 1970, which may have a fraction.
pub fn instant(value: &Value) -> Option<DateTime> {
    let seconds = value.as_f64().filter(|seconds| *seconds >= 0.0)?;
    DateTime::from_timestamp_micros((seconds * 1e6).round() as i64)
}

/// PostgreSQL cannot store a NUL.
fn name(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty() && !text.contains('\0'))
}
