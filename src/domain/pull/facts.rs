//! The parts of GitHub's answers that the bot goes by, under GitHub's names.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::domain::DateTime;

#[derive(Clone, Debug, Deserialize)]
pub struct Account {
    pub id: i64,
    pub login: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Pull {
    state: String,
    #[serde(default)]
    pub draft: bool,
    pub merged: bool,
    /// Null while GitHub works it out.
    pub mergeable: Option<bool>,
    pub mergeable_state: String,
    pub user: Option<Account>,
    pub head: Head,
    pub base: Base,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Head {
    pub sha: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Base {
    #[serde(rename = "ref")]
    pub branch: String,
    pub repo: Repository,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Repository {
    pub id: i64,
    pub private: bool,
    pub default_branch: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PullReview {
    pub id: i64,
    /// Null for an account that was deleted.
    pub user: Option<Account>,
    pub state: ReviewState,
    pub body: Option<String>,
    pub commit_id: Option<String>,
    pub submitted_at: Option<DateTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewState {
    Approved,
    ChangesRequested,
    Dismissed,
    /// A comment, or a draft.
    #[serde(other)]
    Undecided,
}

impl PullReview {
    /// The findings that its `/accept` lines name, and the rest of its text as the note.
    pub fn acceptance(&self) -> (BTreeSet<String>, Option<String>) {
        let (mut accept, mut note) = (BTreeSet::new(), vec![]);
        for line in self.body.iter().flat_map(|body| body.lines()) {
            match line.trim().trim_matches('`').strip_prefix("/accept ") {
                Some(ids) => accept
                    .extend(ids.split([' ', ',']).filter(|id| !id.is_empty()).map(String::from)),
                None => note.push(line),
            }
        }
        let note = note.join("\n").replace('\0', "");
        (accept, Some(note.trim().to_owned()).filter(|note| !note.is_empty()))
    }
}

/// Each user's last review that decides anything. `reviews` are oldest first.
pub fn latest_decisions(reviews: &[PullReview]) -> Vec<(&Account, &PullReview)> {
    let mut latest: Vec<(&Account, _)> = vec![];
    for review in reviews.iter().filter(|review| review.state != ReviewState::Undecided) {
        let Some(user) = &review.user else { continue };
        latest.retain(|(other, _)| other.id != user.id);
        latest.push((user, review));
    }
    latest
}

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub id: i64,
    pub user: Option<Account>,
    #[serde(default)]
    pub body: String,
    pub created_at: DateTime,
    pub updated_at: DateTime,
    pub performed_via_github_app: Option<Via>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Via {
    pub id: i64,
    pub client_id: Option<String>,
}

impl Comment {
    /// `app` is its id or its client id.
    pub fn is_from(&self, app: &str) -> bool {
        let via = self.performed_via_github_app.as_ref();
        via.is_some_and(|via| via.id.to_string() == app || via.client_id.as_deref() == Some(app))
    }

    /// Anyone with write access can edit a comment, so an edited one is not its author's word.
    pub fn says(&self, command: &str) -> bool {
        self.body.trim() == command && self.created_at == self.updated_at
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Commit {
    author: Option<Linked>,
    committer: Option<Linked>,
}

/// GitHub gives null, or an empty object, for an address that belongs to no account.
#[derive(Clone, Debug, Deserialize)]
struct Linked {
    id: Option<i64>,
}

impl Commit {
    pub fn is_by(&self, user: &Account) -> bool {
        self.author.iter().chain(&self.committer).any(|linked| linked.id == Some(user.id))
    }
}
