//! The calls that the bot makes on one repository.

use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{App, Result};
use crate::compiler::MergeMethod;
use crate::domain::pull::{Account, Comment, Commit, Conclusion, Link, Pull, PullReview};

/// A comment takes 65,536 characters, and a check's summary 65,535 bytes.
pub const MAX_TEXT_BYTES: usize = 65_000;

pub struct Repository<'a> {
    app: &'a App,
    name: &'a str,
    installation: i64,
}

pub struct CheckRun<'a> {
    pub name: &'a str,
    pub commit: &'a str,
    pub conclusion: Conclusion,
    pub title: &'a str,
    pub summary: &'a str,
    pub url: Option<&'a str>,
}

#[derive(Deserialize)]
struct Identified {
    id: i64,
}

impl App {
    pub fn repository<'a>(&'a self, link: &'a Link) -> Repository<'a> {
        Repository { app: self, name: &link.repository, installation: link.installation_id }
    }

    /// The ids of a repository, and of the app's installation on it.
    pub async fn find(&self, name: &str) -> Result<(i64, i64)> {
        let path = path(name, &["installation"]);
        let Identified { id: installation } = self.call(None, Method::GET, &path, None).await?;
        let Identified { id } = Repository { app: self, name, installation }.get(&[]).await?;
        Ok((id, installation))
    }
}

impl Repository<'_> {
    pub async fn user(&self, login: &str) -> Result<Account> {
        self.app.call(Some(self.installation), Method::GET, &["users", login], None).await
    }

    pub async fn pull(&self, number: i32) -> Result<Pull> {
        self.get(&["pulls", &number.to_string()]).await
    }

    pub async fn reviews(&self, number: i32) -> Result<Vec<PullReview>> {
        self.list(&["pulls", &number.to_string(), "reviews"]).await
    }

    pub async fn commits(&self, number: i32) -> Result<Vec<Commit>> {
        self.list(&["pulls", &number.to_string(), "commits"]).await
    }

    pub async fn comments(&self, number: i32) -> Result<Vec<Comment>> {
        self.list(&["issues", &number.to_string(), "comments"]).await
    }

    /// In place of the comment `old`, if there is one.
    pub async fn comment(&self, number: i32, old: Option<i64>, text: &str) -> Result<Comment> {
        let body = json!({"body": text});
        match old {
            Some(id) => {
                self.write(Method::PATCH, &["issues", "comments", &id.to_string()], body).await
            }
            None => {
                self.write(Method::POST, &["issues", &number.to_string(), "comments"], body).await
            }
        }
    }

    /// Always a new run, since a completed one cannot be reopened. GitHub goes by the latest of a name.
    pub async fn check(&self, run: &CheckRun<'_>) -> Result<()> {
        let output = json!({"title": run.title, "summary": run.summary});
        let mut body = json!({"name": run.name, "head_sha": run.commit, "output": output});
        run.url.iter().for_each(|url| body["details_url"] = json!(url));
        match run.conclusion {
            Conclusion::Pending => body["status"] = json!("in_progress"),
            Conclusion::Success => body["conclusion"] = json!("success"),
            Conclusion::Failure => body["conclusion"] = json!("failure"),
        }
        self.write::<Value>(Method::POST, &["check-runs"], body).await.map(drop)
    }

    /// GitHub refuses if the head is no longer `commit`.
    pub async fn merge(&self, number: i32, commit: &str, method: MergeMethod) -> Result<()> {
        let body = json!({"sha": commit, "merge_method": method});
        self.write::<Value>(Method::PUT, &["pulls", &number.to_string(), "merge"], body)
            .await
            .map(drop)
    }

    async fn get<T: DeserializeOwned>(&self, rest: &[&str]) -> Result<T> {
        self.app.call(Some(self.installation), Method::GET, &path(self.name, rest), None).await
    }

    async fn list<T: DeserializeOwned>(&self, rest: &[&str]) -> Result<Vec<T>> {
        self.app.list(self.installation, &path(self.name, rest)).await
    }

    async fn write<T: DeserializeOwned>(
        &self,
        how: Method,
        rest: &[&str],
        body: Value,
    ) -> Result<T> {
        self.app.call(Some(self.installation), how, &path(self.name, rest), Some(&body)).await
    }
}

fn path<'a>(repository: &'a str, rest: &[&'a str]) -> Vec<&'a str> {
    ["repos"].into_iter().chain(repository.splitn(2, '/')).chain(rest.iter().copied()).collect()
}
