//! A git repository that holds a world's files, as CI checks one out.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::{SECRET, World, assent, token};

pub struct Repo(TempDir);

impl Repo {
    pub fn new() -> Self {
        let repo = Self(tempfile::tempdir().unwrap());
        repo.git(&["init", "-q"]);
        repo
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Gives the commit's id.
    pub fn commit(&self, world: &World, email: &str, message: &str) -> String {
        for (path, text) in &world.files {
            let path = self.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        self.git(&["add", "-A"]);
        let email = format!("user.email={email}");
        self.git(&[
            "-c",
            "user.name=a",
            "-c",
            &email,
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            message,
        ]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// The binary, in this folder, with a token that can only submit.
    pub fn assent(&self, world: &World) -> Command {
        let token = token(SECRET, json!({"sub": "pipeline", "roles": ["*:submitter"]}));
        let mut command = assent();
        command.current_dir(self.path()).env("ASSENT_PROJECT", "shop");
        command.env("ASSENT_URL", &world.api.url).env("ASSENT_TOKEN", token);
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }
}
