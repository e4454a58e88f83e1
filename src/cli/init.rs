//! `assent init`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use serde_json::json;

use super::exit::Exit;
use super::{Globals, print};

macro_rules! starter {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("starter/", $path)))),*] };
}

/// It reads no source, so it builds on an empty warehouse.
const STARTER: [(&str, &str); 6] = starter!(
    "config.yaml",
    "audits/not_negative.sql",
    "models/sales.sql",
    "models/revenue.sql",
    "models/best_seller.sql",
    "seeds/sales.csv"
);

#[derive(Args)]
pub struct Init {
    /// Where to write it [default: --dir]
    dir: Option<PathBuf>,
}

impl Init {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let folder = self.dir.as_ref().unwrap_or(&globals.folder);
        if let Some((path, _)) = STARTER.iter().find(|(path, _)| folder.join(path).exists()) {
            bail!("{} exists already; nothing was written", folder.join(path).display());
        }
        for (path, text) in STARTER {
            let path = folder.join(path);
            let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            made.and_then(|()| std::fs::write(&path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        globals.print(&json!({"files": STARTER.map(|(path, _)| path)}), |_| {
            let mut text = print::Text::of(format!(
                "Wrote a project to {}. From that folder:",
                folder.display()
            ));
            text.commands(&[
                ("assent dev", "in another terminal: start the service"),
                ("assent plan", "build the project and print its packet"),
                ("assent approve PLAN --as reviewer", "approve it as someone else"),
                ("assent promote PLAN", "make it live"),
            ]);
            text
        });
        Ok(Exit::Passed)
    }
}
