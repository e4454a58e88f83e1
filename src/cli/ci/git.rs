//! What git knows of the change. Without git, or in a shallow clone, it knows less.

use std::path::Path;
use std::process::Command;

use crate::cli::print;

pub struct History<'a>(&'a Path);

impl<'a> History<'a> {
    pub fn of(folder: &'a Path) -> Self {
        Self(folder)
    }

    pub fn head(&self) -> Option<String> {
        self.log("%H", &["-1"], "HEAD")
    }

    pub fn subject(&self) -> Option<String> {
        self.log("%s", &["-1"], "HEAD")
    }

    /// The addresses of the authors and co-authors of the commits since `base`. Merging is not writing.
    pub fn authors(&self, base: Option<&str>, commit: Option<&str>) -> Vec<String> {
        const FORMAT: &str = "%ae%n%(trailers:key=Co-authored-by,valueonly)";
        let commit = commit.unwrap_or("HEAD");
        // A new branch's first push has a base of zeros.
        let base = base.filter(|base| base.bytes().any(|byte| byte != b'0'));
        let bases = base.map_or(["origin/HEAD".into(), "origin/main".into()], |it| {
            [format!("origin/{it}"), it.into()]
        });
        let since = bases
            .iter()
            .find_map(|base| self.log(FORMAT, &["--no-merges"], &format!("{base}..{commit}")));
        if since.is_none() && base.is_some() {
            print::note(
                "The clone lacks the change's history, so some of its authors may be missing.",
            );
        }
        let lines = since
            .or_else(|| self.log(FORMAT, &["-1"], commit))
            .or_else(|| self.log(FORMAT, &["-1"], "HEAD"));
        let address =
            |line: &str| Some(line.rsplit('<').next()?.trim_end_matches('>').to_lowercase());
        lines
            .iter()
            .flat_map(|it| it.lines())
            .filter_map(address)
            .filter(|it| it.contains('@'))
            .collect()
    }

    fn log(&self, format: &str, options: &[&str], revisions: &str) -> Option<String> {
        let mut git = Command::new("git");
        git.current_dir(self.0).args(["log", &format!("--format={format}")]).args(options);
        let output = git.args(["--end-of-options", revisions, "--"]).output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        (output.status.success() && !text.is_empty()).then_some(text)
    }
}
