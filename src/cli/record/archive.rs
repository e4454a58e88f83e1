//! A folder with all that the service holds of a project, for use without the service.

use std::fs::{self, File};
use std::path::{Component, Path};

use anyhow::{Context as _, Result, bail, ensure};

use crate::cli::client::Client;
use crate::cli::print;
use crate::domain::environment::PRODUCTION;
use crate::domain::page::Page;
use crate::domain::plan::PlanReport;
use crate::domain::record::succession::KeyTerm;
use crate::domain::record::verify::{Known, verify};
use crate::domain::release::{Release, ReleaseFiles, ReleaseNumber};
use crate::domain::words;

pub const RECORD: &str = "record.jsonl";
pub const KEY: &str = "signing-key.pub";

/// Writes it, and checks it as `assent verify` would. Gives the release whose code is in it.
pub async fn write(client: &Client, folder: &Path) -> Result<ReleaseNumber> {
    let is_unused = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    ensure!(is_unused, "{} is not empty", folder.display());
    let mut record = vec![];
    client.download(&["record"], &[], &mut record).await?;
    let record = String::from_utf8(record)?;
    let releases: Vec<Release> = client.all("releases").await?;
    let Some(latest) = releases.iter().find(|release| release.environment == PRODUCTION) else {
        bail!("`{PRODUCTION}` has had no release, so there is nothing to export");
    };

    let mut plans = vec![];
    for release in releases.iter().filter(|release| release.protected) {
        let plan: PlanReport = client.get(&["plans", &release.plan_id.to_string()], &[]).await?;
        put(
            folder,
            &format!("plans/{}.json", release.number),
            &serde_json::to_string_pretty(&plan)?,
        )?;
        plans.push(plan);
    }
    let ReleaseFiles { files, withheld } =
        client.get(&["releases", &latest.number.to_string(), "files"], &[]).await?;
    for (path, text) in &files {
        put(&folder.join("code"), path, text)?;
    }
    if !withheld.is_empty() {
        let paths = words::names(withheld);
        print::note(&format!(
            "Only a steward can export {paths}, for the restricted values in it."
        ));
    }
    // The first key vouches for its successors.
    let terms: Page<KeyTerm> = client.get(&["keys"], &[]).await?;
    let keys = Vec::from_iter(terms.items.last().map(|term| term.public_key));
    put(folder, KEY, &format!("{}\n", words::list(&keys, "")))?;
    put(folder, RECORD, &record)?;
    write_log(client, folder).await?;

    let project = Some(client.project.as_str());
    let verdict = verify(&record, Known { keys: &keys, project, head: None, plans: &plans });
    let faults = words::list(verdict.faults.iter().map(|fault| &fault.message), "; ");
    if !verdict.verified {
        print::note(&format!("The record does not verify by its first key: {faults}"));
    }
    Ok(latest.number)
}

pub async fn write_log(client: &Client, folder: &Path) -> Result<()> {
    let path = folder.join("log.jsonl");
    let mut file =
        File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    client.download(&["log", "export"], &[("format", "jsonl")], &mut file).await
}

fn put(folder: &Path, path: &str, text: &str) -> Result<()> {
    let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_inside, "the service named a file outside the folder");
    let path = folder.join(path);
    let written =
        fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
