//! What a CI system says, in its usual variables, about the change that it has checked out.

use anyhow::{Context as _, Result};
use serde_json::Value;

use crate::compiler::BotSettings;
use crate::domain::pull::PullKey;

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, Default, PartialEq)]
pub struct Context {
    pub repository: Option<String>,
    pub commit: Option<String>,
    /// The commit, or the branch, that the change starts from.
    pub base: Option<String>,
    pub branch: Option<String>,
    /// Of its pull request.
    pub number: Option<u32>,
    pub key: Option<String>,
    pub url: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub authors: Vec<String>,
}

/// For each fact, the variables that may hold it, the best first.
struct System {
    name: &'static str,
    /// Set wherever this system runs a job.
    sign: &'static str,
    repository: &'static [&'static str],
    commit: &'static [&'static str],
    base: &'static [&'static str],
    branch: &'static [&'static str],
    number: &'static [&'static str],
    url: &'static [&'static str],
    title: &'static [&'static str],
    description: &'static [&'static str],
    /// All of these count.
    authors: &'static [&'static str],
}

#[rustfmt::skip]
const SYSTEMS: &[System] = &[
    System {
        name: "gitlab", sign: "GITLAB_CI", repository: &["CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_PATH"],
        commit: &["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "CI_COMMIT_SHA"],
        base: &["CI_MERGE_REQUEST_DIFF_BASE_SHA", "CI_COMMIT_BEFORE_SHA"], branch: &["CI_COMMIT_REF_NAME"],
        number: &["CI_MERGE_REQUEST_IID"], url: &["CI_PIPELINE_URL"],
        title: &["CI_MERGE_REQUEST_TITLE", "CI_COMMIT_TITLE"], description: &["CI_MERGE_REQUEST_DESCRIPTION"],
        authors: &["GITLAB_USER_EMAIL"],
    },
    System {
        name: "buildkite", sign: "BUILDKITE", repository: &["BUILDKITE_PIPELINE_SLUG"],
        commit: &["BUILDKITE_COMMIT"], base: &["BUILDKITE_PULL_REQUEST_BASE_BRANCH"], branch: &["BUILDKITE_BRANCH"],
        number: &["BUILDKITE_PULL_REQUEST"], url: &["BUILDKITE_BUILD_URL"], title: &[], description: &[],
        authors: &["BUILDKITE_BUILD_AUTHOR_EMAIL"],
    },
    System {
        name: "circleci", sign: "CIRCLECI", repository: &["CIRCLE_PROJECT_REPONAME"],
        commit: &["CIRCLE_SHA1"], base: &[], branch: &["CIRCLE_BRANCH"],
        number: &["CIRCLE_PR_NUMBER", "CIRCLE_PULL_REQUEST"], url: &["CIRCLE_PULL_REQUEST", "CIRCLE_BUILD_URL"],
        title: &[], description: &[], authors: &[],
    },
    System {
        name: "azure", sign: "TF_BUILD", repository: &["BUILD_REPOSITORY_NAME"],
        commit: &["SYSTEM_PULLREQUEST_SOURCECOMMITID", "BUILD_SOURCEVERSION"],
        base: &["SYSTEM_PULLREQUEST_TARGETBRANCH"], branch: &["SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"],
        number: &["SYSTEM_PULLREQUEST_PULLREQUESTNUMBER", "SYSTEM_PULLREQUEST_PULLREQUESTID"], url: &[],
        title: &[], description: &[], authors: &["BUILD_REQUESTEDFOREMAIL"],
    },
    System {
        name: "bitbucket", sign: "BITBUCKET_BUILD_NUMBER", repository: &["BITBUCKET_REPO_FULL_NAME"],
        commit: &["BITBUCKET_COMMIT"], base: &["BITBUCKET_PR_DESTINATION_BRANCH"], branch: &["BITBUCKET_BRANCH"],
        number: &["BITBUCKET_PR_ID"], url: &[], title: &[], description: &[], authors: &[],
    },
    System {
        name: "jenkins", sign: "JENKINS_URL", repository: &[],
        commit: &["GIT_COMMIT"], base: &["CHANGE_TARGET", "GIT_PREVIOUS_COMMIT"], branch: &["CHANGE_BRANCH", "BRANCH_NAME"],
        number: &["CHANGE_ID"], url: &["CHANGE_URL", "BUILD_URL"], title: &["CHANGE_TITLE"], description: &[],
        authors: &["CHANGE_AUTHOR_EMAIL"],
    },
];

impl Context {
    /// Outside any system that it knows, it is empty, and git and the flags say it all.
    pub fn read(variables: Variables) -> Result<Self> {
        if variables("GITHUB_ACTIONS").is_some() {
            let path = variables("GITHUB_EVENT_PATH").context("GITHUB_EVENT_PATH is not set")?;
            let event = std::fs::read(&path).with_context(|| format!("cannot read {path}"))?;
            let event =
                serde_json::from_slice(&event).with_context(|| format!("cannot read {path}"))?;
            return Ok(Self::of_github(variables, &event));
        }
        let Some(system) = SYSTEMS.iter().find(|it| variables(it.sign).is_some()) else {
            return Ok(Self::default());
        };
        let first = |names: &[&str]| names.iter().find_map(|name| variables(name));
        let branch = |names| Some(first(names)?.trim_start_matches("refs/heads/").to_owned());
        let context = Self {
            repository: first(system.repository),
            // Buildkite says `HEAD` where a person started the build.
            commit: first(system.commit).filter(|commit| commit != "HEAD"),
            base: branch(system.base),
            branch: branch(system.branch),
            number: first(system.number).and_then(|it| it.rsplit('/').next()?.parse().ok()),
            key: None,
            url: first(system.url),
            title: first(system.title),
            description: first(system.description),
            authors: system.authors.iter().filter_map(|name| variables(name)).collect(),
        };
        // GitLab's merge commit names its request, whose approvals the merged code can then have.
        let merged = variables("CI_COMMIT_MESSAGE").filter(|_| context.number.is_none());
        let merged = merged.and_then(|message| {
            let request =
                message.lines().rev().find_map(|it| it.strip_prefix("See merge request "))?;
            Some(format!("gitlab:{}", request.trim().replace('!', "#")))
        });
        let context = context.keyed(system.name);
        Ok(match merged {
            // Whoever merged it started this job, and may well be the owner who approved.
            Some(key) => Self {
                key: Some(key),
                authors: vec![],
                description: variables("CI_COMMIT_MESSAGE"),
                ..context
            },
            None => context,
        })
    }

    /// For a pull request, `GITHUB_SHA` is a trial merge, which no review names.
    fn of_github(variables: Variables, event: &Value) -> Self {
        let (pull, text) =
            (&event["pull_request"], |value: &Value| value.as_str().map(String::from));
        let logins = [text(&pull["user"]["login"]), variables("GITHUB_ACTOR")];
        let context = Self {
            repository: variables("GITHUB_REPOSITORY"),
            commit: text(&pull["head"]["sha"]).or_else(|| variables("GITHUB_SHA")),
            base: text(&pull["base"]["sha"]).or_else(|| text(&event["before"])),
            branch: text(&pull["head"]["ref"]).or_else(|| variables("GITHUB_REF_NAME")),
            number: pull["number"].as_u64().and_then(|number| number.try_into().ok()),
            key: None,
            url: text(&pull["html_url"]).or_else(|| text(&event["compare"])),
            title: text(&pull["title"]),
            description: text(&pull["body"]),
            authors: logins.into_iter().flatten().map(|login| format!("@{login}")).collect(),
        };
        match context.repository.clone().zip(context.number.and_then(|it| it.try_into().ok())) {
            Some((repository, number)) => {
                Self { key: Some(PullKey { repository, number }.key()), ..context }
            }
            None => context.keyed("github"),
        }
    }

    fn keyed(self, system: &str) -> Self {
        let line = self
            .number
            .map(|it| format!("#{it}"))
            .or(self.branch.as_ref().map(|it| format!("@{it}")));
        let repository = self.repository.as_deref().unwrap_or_default();
        Self { key: line.map(|line| format!("{system}:{repository}{line}")), ..self }
    }

    /// The environment of its pull request, under the name that SQLMesh's bot gives it.
    pub fn preview_name(&self, settings: &BotSettings) -> Option<String> {
        let repository = self.repository.as_deref().and_then(|it| it.rsplit('/').next());
        let stem = settings.pr_environment_name.as_deref().or(repository).unwrap_or("pr");
        Some(format!("{stem}_{}", self.number?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &str) -> Context {
        let find = |name: &str| {
            variables
                .split(' ')
                .find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        Context::read(&find).unwrap()
    }

    #[test]
    fn each_system_gives_a_key_and_a_commit() {
        for (variables, key) in [
            (
                "GITLAB_CI=true CI_PROJECT_PATH=a/b CI_MERGE_REQUEST_IID=7 CI_COMMIT_SHA=m CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=c",
                "gitlab:a/b#7",
            ),
            (
                "BUILDKITE=true BUILDKITE_PIPELINE_SLUG=b BUILDKITE_PULL_REQUEST=false BUILDKITE_BRANCH=main BUILDKITE_COMMIT=c",
                "buildkite:b@main",
            ),
            (
                "CIRCLECI=true CIRCLE_PROJECT_REPONAME=b CIRCLE_PULL_REQUEST=https://git.example/a/b/pull/7 CIRCLE_SHA1=c",
                "circleci:b#7",
            ),
            (
                "TF_BUILD=True BUILD_REPOSITORY_NAME=b BUILD_SOURCEBRANCH=refs/heads/x/y BUILD_SOURCEVERSION=c",
                "azure:b@x/y",
            ),
            (
                "BITBUCKET_BUILD_NUMBER=1 BITBUCKET_REPO_FULL_NAME=a/b BITBUCKET_PR_ID=7 BITBUCKET_COMMIT=c",
                "bitbucket:a/b#7",
            ),
            ("JENKINS_URL=u CHANGE_ID=7 GIT_COMMIT=c", "jenkins:#7"),
        ] {
            let context = read(variables);
            assert_eq!((context.key.as_deref(), context.commit.as_deref()), (Some(key), Some("c")));
        }
        let merged = |name: &str| match name {
            "GITLAB_CI" => Some("true".into()),
            "GITLAB_USER_EMAIL" => Some("merger@example.com".into()),
            "CI_COMMIT_MESSAGE" => Some("Merge branch 'x'\n\nSee merge request a/b!7".into()),
            _ => None,
        };
        let merged = Context::read(&merged).unwrap();
        assert_eq!((merged.key.unwrap().as_str(), merged.authors), ("gitlab:a/b#7", vec![]));
        assert_eq!(read("CI=true"), Context::default());
    }
}
