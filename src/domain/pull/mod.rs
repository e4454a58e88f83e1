//! Pull requests: what GitHub says of one, what the bot remembers of it, and what follows.
//!
//! CI only submits plans. Every fact about a review comes from GitHub's API, asked with the app's
//! own credentials, so no token that CI holds can assert one.

mod deploy;
mod facts;
mod link;
mod memory;
#[cfg(test)]
mod tests;

pub use self::deploy::{Conclusion, Situation};
pub use self::facts::{Account, Comment, Commit, Pull, PullReview, ReviewState, latest_decisions};
pub use self::link::{Link, Mapping, NewLink, NewMapping};
pub use self::memory::{Memory, Posted, Taken};

/// Names the plans of one pull request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullKey {
    /// `owner/name`.
    pub repository: String,
    pub number: i32,
}

impl PullKey {
    pub fn parse(key: &str) -> Option<Self> {
        let line = key.strip_suffix(PREVIEW).unwrap_or(key);
        let (repository, number) = line.strip_prefix("github:")?.rsplit_once('#')?;
        let parsed = Self { repository: repository.into(), number: number.parse().ok()? };
        (parsed.number > 0 && parsed.key() == line).then_some(parsed)
    }

    /// The key of its plans for the protected environment.
    pub fn key(&self) -> String {
        format!("github:{}#{}", self.repository.to_lowercase(), self.number)
    }
}

const PREVIEW: &str = "/preview";

/// The key of the plans that build a line of work in an environment of its own.
pub fn preview_key(key: &str) -> String {
    format!("{key}{PREVIEW}")
}

/// A pull request that the bot has taken for one look.
#[derive(serde::Deserialize)]
pub struct Turn {
    pub project: String,
    pub number: i32,
    pub key: String,
    pub link: Link,
    pub memory: Memory,
}
