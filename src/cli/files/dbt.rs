//! Finds a dbt project's profile, and asks the team's own dbt about what only it can render.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};

use crate::compiler::Bundle;
use crate::compiler::dbt::{Compilation, Errand, PROFILES_FILE};

const PROGRAM: &str = "ASSENT_DBT";

/// Where dbt would look for it.
pub fn profiles(folder: &Path) -> Option<PathBuf> {
    let named = std::env::var_os("DBT_PROFILES_DIR").map(PathBuf::from);
    let folders = [named, Some(folder.into()), dirs::home_dir().map(|home| home.join(".dbt"))];
    folders
        .into_iter()
        .flatten()
        .map(|folder| folder.join(PROFILES_FILE))
        .find(|file| file.is_file())
}

/// The bundle with the SQL that dbt compiles for it. Without dbt, compiling it says what is lacking.
pub fn complete(folder: &Path, bundle: Bundle) -> Result<Bundle> {
    let Some(errand) = Errand::of(&bundle) else { return Ok(bundle) };
    let Some(first) = compile(folder, &errand, false)? else { return Ok(bundle) };
    let later = if first.has_increments() { compile(folder, &errand, true)? } else { None };
    let mut files = bundle.files().clone();
    files.extend(first.files(&errand.files, false));
    files.extend(later.into_iter().flat_map(|later| later.files(&errand.files, true)));
    Ok(Bundle::new(files)?)
}

/// It works on a copy, so that the project's folder stays as it is. `None` if there is no dbt.
fn compile(folder: &Path, errand: &Errand, is_incremental: bool) -> Result<Option<Compilation>> {
    let copy = tempfile::tempdir()?;
    for (path, text) in errand.project(is_incremental) {
        let path = copy.path().join(path);
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(path, text)?;
    }
    let named = std::env::var_os(PROGRAM).filter(|name| !name.is_empty());
    let mut dbt = Command::new(named.clone().unwrap_or("dbt".into()));
    dbt.args(["compile", "--quiet", "--no-use-colors", "--indirect-selection", "empty"]);
    dbt.arg("--project-dir").arg(copy.path()).arg("--vars").arg(errand.vars.to_string());
    let written = copy.path().join("target");
    dbt.arg("--target-path").arg(&written).arg("--log-path").arg(&written);
    if let Some(profiles) = profiles(folder).map(std::path::absolute).transpose()? {
        dbt.arg("--profiles-dir").args(profiles.parent());
    }
    let names = errand.files.iter().filter_map(|path| path.rsplit('/').next());
    dbt.arg("--select").args(names.map(|name| format!("file:{name}")));

    let output = match dbt.current_dir(folder).stdin(Stdio::null()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => return Ok(None),
        output => output.with_context(|| format!("cannot run dbt; {PROGRAM} says where it is"))?,
    };
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let files = Vec::from_iter(errand.files.iter().cloned()).join(", ");
    ensure!(
        output.status.success(),
        "only dbt can compile {files}, and it failed:\n{}",
        said.trim()
    );
    let manifest = std::fs::read(written.join("manifest.json")).context("dbt wrote no manifest")?;
    Ok(Some(serde_json::from_slice(&manifest).context("cannot read dbt's manifest")?))
}
