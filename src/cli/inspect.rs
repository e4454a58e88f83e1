//! `assent test` and `external-models`: the files go to the warehouse, and nothing is stored.

use anyhow::{Context as _, Result, ensure};
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, files, print, projects};
use crate::domain::environment::PRODUCTION;
use crate::domain::source::{ProjectFiles, SourcesFile};
use crate::domain::unit_test::{NewTests, TestReport};
use crate::domain::words;

#[derive(Args)]
pub struct Test {
    /// Only the tests whose name or file holds this text
    name: Option<String>,
    /// Only the tests of these models
    #[arg(short, long, value_name = "SELECTOR")]
    select: Vec<String>,
}

impl Test {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let mut files = files::bundle(&globals.folder)?.files().clone();
        let client = Client::new(globals)?;
        projects::ensure(&client).await?;
        let base = client.spare(PRODUCTION, &mut files).await;
        let new = NewTests { files, base, select: self.select, name: self.name.clone() };
        let report: TestReport = client.post(&["tests"], &new).await?;
        ensure!(
            !report.tests.is_empty() || self.name.is_none(),
            "no test's name or file holds that text"
        );
        globals.print(&report, |report| print::tests(&report.tests));
        Ok(if report.tests.iter().all(|test| test.failure.is_none()) {
            Exit::Passed
        } else {
            Exit::Failed
        })
    }
}

pub async fn external_models(globals: &Globals) -> Result<Exit> {
    let files = files::bundle(&globals.folder)?.files().clone();
    let client = Client::new(globals)?;
    projects::ensure(&client).await?;
    let file: SourcesFile = client.post(&["external-models"], &ProjectFiles { files }).await?;
    ensure!(
        std::path::Path::new(&file.path).file_name() == Some(file.path.as_ref()),
        "the service named a strange file"
    );
    let path = globals.folder.join(&file.path);
    std::fs::write(&path, &file.text)
        .with_context(|| format!("cannot write {}", path.display()))?;
    if !file.missing.is_empty() {
        print::note(&format!("The warehouse has no {}.", words::names(&file.missing)));
    }
    let count = words::count(file.sources.len() as u64, "source");
    globals.print(&file, |file| print::Text::of(format!("Wrote {count} to {}.", file.path)));
    Ok(if file.missing.is_empty() { Exit::Passed } else { Exit::Failed })
}
