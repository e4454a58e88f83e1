//! Reads a project from its folder.

mod dbt;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read as _;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::python;
use crate::compiler::dbt::{IGNORE_FILE, PROFILES_FILE, PROJECT_FILE};
use crate::compiler::python::{CONFIG_FILE, Files, Surroundings, settle_config};
use crate::compiler::{self, Bundle, Destination, Diagnostics, limits};

const CONFIGS: [&str; 6] =
    ["config.yaml", "config.yml", "sqlmesh.yaml", "sqlmesh.yml", CONFIG_FILE, PROJECT_FILE];

/// Only the files that the project uses, with no connection settings in them.
pub fn bundle(folder: &Path) -> Result<Bundle> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    ensure!(
        folder.join("models").is_dir()
            || CONFIGS.iter().any(|config| folder.join(config).is_file()),
        "{} has neither `models/` nor a config file. Name the project's folder, or start one with `assent init`",
        folder.canonicalize()?.display()
    );
    let mut paths = paths(folder)?;
    paths.extend(dbt::profiles(folder).map(|_| PROFILES_FILE.into()));
    dbt::complete(folder, gather(folder, &paths)?)
}

/// The config's `project`, or else the folder's name in the characters that a project's may have.
pub fn project_name(folder: &Path) -> Result<String> {
    let configs = CONFIGS.iter().chain(&[".env"]).filter(|config| folder.join(config).is_file());
    let bundle = gather(folder, &configs.map(|config| config.to_string()).collect::<Vec<_>>())?;
    if let Some(name) = compiler::Draft::load(&bundle).name() {
        return Ok(name.into());
    }
    let folder =
        folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let name = folder.file_name().context("name the project with --project")?.to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c), "_");
    Ok(name.trim_start_matches(['.', '-']).into())
}

/// What the connection in the project's config, which no bundle holds, leads to.
pub fn destination(folder: &Path, bundle: &Bundle) -> Destination {
    let text = |path: &str| compiler::decode(path, &read(&folder.join(path)).ok()?).ok();
    compiler::configured_destination(bundle, &text, &variables())
}

fn variables() -> BTreeMap<String, String> {
    std::env::vars_os()
        .filter_map(|(key, value)| key.into_string().ok().zip(value.into_string().ok()))
        .collect()
}

fn gather(folder: &Path, paths: &[String]) -> Result<Bundle> {
    let variables = variables();
    let settled = python_config(folder, &variables)?;
    let read = |path: &str| match settled.get(path) {
        Some(text) => Ok(text.clone().into_bytes()),
        None => {
            let elsewhere = (path == PROFILES_FILE).then(|| dbt::profiles(folder)).flatten();
            read(&elsewhere.unwrap_or_else(|| folder.join(path))).map_err(|error| error.to_string())
        }
    };
    let paths = paths.iter().filter(|path| *path != CONFIG_FILE).chain(settled.keys());
    Ok(compiler::gather(&Vec::from_iter(paths.cloned()), &read, &variables)?)
}

/// No more of it than shows that it is past the limit.
fn read(file: &Path) -> std::io::Result<Vec<u8>> {
    // Room for most, which are then read at once.
    let mut bytes = Vec::with_capacity(8192);
    File::open(file)?.take(limits::FILE_BYTES.most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The YAML config that stands for a `config.py`. It runs here, so that its secrets stay here.
fn python_config(folder: &Path, variables: &BTreeMap<String, String>) -> Result<Files> {
    if !folder.join(CONFIG_FILE).is_file() {
        return Ok(Files::new());
    }
    let mut files = Files::from([(CONFIG_FILE.into(), String::new())]);
    for name in CONFIGS.into_iter().chain([".env"]).filter(|name| *name != CONFIG_FILE) {
        let Ok(bytes) = read(&folder.join(name)) else { continue };
        // `gather` reports a file that is no text.
        files.extend(compiler::decode(name, &bytes).ok().map(|text| (name.into(), text)));
    }
    let (folder, interpreter) = (folder.canonicalize()?, python::own()?.map(|it| it.interpreter()));
    let surroundings = Surroundings { folder: folder.to_str(), variables: variables.clone() };
    settle_config(&mut files, interpreter.as_deref(), surroundings).map_err(Diagnostics::from)?;
    Ok(files)
}

fn paths(folder: &Path) -> Result<Vec<String>> {
    let is_foreign = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        (name.starts_with('.') && name != ".env" && name != IGNORE_FILE)
            || matches!(&*name, "node_modules" | "__pycache__")
            || (entry.file_type().is_dir() && entry.path().join("pyvenv.cfg").exists())
    };
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name();
    let mut paths = vec![];
    for entry in walk.into_iter().filter_entry(|entry| !is_foreign(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                paths.push(entry.path().strip_prefix(folder)?.to_string_lossy().into_owned());
            }
            // A model that cannot be read must not look as if it had been removed.
            Err(error) if error.path().is_some_and(|path| is_model_path(folder, path)) => {
                return Err(error.into());
            }
            Ok(_) | Err(_) => {}
        }
    }
    Ok(paths)
}

fn is_model_path(folder: &Path, path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    path.starts_with(folder.join("models")) && !is_hidden
}
