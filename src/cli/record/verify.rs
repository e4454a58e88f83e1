//! `assent verify`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::Args;

use crate::cli::Globals;
use crate::cli::exit::Exit;
use crate::cli::print::Text;
use crate::compiler::Digest;
use crate::domain::document::{Document, Tone};
use crate::domain::plan::PlanReport;
use crate::domain::record::key::PublicKey;
use crate::domain::record::verify::{Known, Verdict, verify};
use crate::domain::words;

#[derive(Args)]
pub struct Verify {
    /// What `assent export` wrote
    file: PathBuf,
    /// A public key that you trust, or a file that holds one. Several can be given
    #[arg(long, required = true, env = "ASSENT_PUBLIC_KEY", hide_env_values = true)]
    #[arg(value_delimiter = ',', value_name = "PUBLIC")]
    key: Vec<String>,
    /// The digest of a record that must be there, such as the head that was printed last time
    #[arg(long, value_name = "DIGEST")]
    head: Option<Digest>,
    /// What `assent show --json` wrote for a released plan: its record must name that packet
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
}

impl Verify {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let keys = self.key.iter().map(|key| read_key(key)).collect::<Result<Vec<_>>>()?;
        let plans = self.plan.iter().map(|path| read_plan(path)).collect::<Result<Vec<_>>>()?;
        let project = globals.project.as_deref();
        let known = Known { keys: &keys, project, head: self.head, plans: &plans };
        let verdict = verify(&read(&self.file)?, known);
        globals.print(&verdict, |verdict| describe(verdict, known));
        Ok(if verdict.verified { Exit::Passed } else { Exit::Failed })
    }
}

/// UTF-8, or what its byte order mark says: PowerShell's `>` writes UTF-16.
fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn read_key(given: &str) -> Result<PublicKey> {
    let text = if Path::new(given).exists() { read(given.as_ref())? } else { given.into() };
    text.trim().parse().context("--key is neither a public key nor a file that holds one")
}

fn read_plan(path: &Path) -> Result<PlanReport> {
    serde_json::from_str(&read(path)?).with_context(|| format!("{} is no plan", path.display()))
}

fn describe(verdict: &Verdict, known: Known) -> Text {
    let mut page = Document::default();
    if let (true, Some(project), Some(head)) = (verdict.verified, &verdict.project, verdict.head) {
        let releases = words::count(head.number.unsigned_abs().into(), "release");
        page.line(Tone::Good, format!("Verified {releases} of `{}`.", project.name));
        for report in known.plans {
            let id = report.plan.short_id();
            page.line(
                Tone::Plain,
                format!("The evidence and the reviews of plan {id} are those that were released."),
            );
        }
        page.line(Tone::Plain, format!("head: {}", head.digest));
        if known.head.is_none() {
            page.line(Tone::Faint, "Without --head, a cut-off tail would not show.");
        }
    } else {
        page.line(Tone::Bad, "The export does not verify.");
        verdict.faults.iter().for_each(|fault| page.item(Tone::Plain, &fault.message));
        if let Some(head) = verdict.head {
            let (number, digest) = (head.number, head.digest);
            page.line(Tone::Plain, format!("The chain holds up to release {number}, {digest}."));
        }
    }
    for (number, glass) in &verdict.break_glass {
        page.line(Tone::Odd, format!("Release {number} broke glass, {}", glass.declared));
        glass.passed.iter().for_each(|what| page.item(Tone::Plain, what));
    }
    Text::from(&page)
}
