//! Commands that compile a project without a service or a database.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::exit::Exit;
use super::{Globals, files, print};
use crate::compiler::{Catalog, Draft};
use crate::domain::code::Code;
use crate::domain::words;

#[derive(Args)]
pub struct Check {
    /// The project's folder [default: --dir]
    dir: Option<PathBuf>,
}

impl Check {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let code = compile(self.dir.as_ref().unwrap_or(&globals.folder))?;
        let (models, warnings) = (code.project.models.len(), &code.project.warnings);
        if !globals.json {
            print::diagnostics(warnings);
        }
        globals.print(&json!({"models": models, "warnings": warnings}), |_| {
            let counts = [(models, "model"), (warnings.len(), "warning")];
            let [models, warnings] = counts.map(|(count, noun)| words::count(count as u64, noun));
            print::Text::of(format!("Compiled {models}, with {warnings}."))
        });
        Ok(Exit::Passed)
    }
}

fn compile(folder: &Path) -> Result<Code> {
    let bundle = files::bundle(folder)?;
    Ok(Code::compile(&bundle, Draft::load(&bundle), Catalog::default())?)
}
