//! Finds PostgreSQL's programs on this machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::warehouse::postgres::OLDEST_VERSION;

/// Where packages put one folder for each version, and how such a folder's name starts.
const VERSIONED: [(&str, &str); 5] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/Applications/Postgres.app/Contents/Versions", ""),
];

/// The folder that holds `initdb` and `postgres`: of `version`, since a data directory opens under
/// no other, or else of any that is new enough.
pub fn find(version: Option<i32>) -> Result<PathBuf> {
    let chosen = std::env::var_os("ASSENT_PG_BIN").map(PathBuf::from);
    let folders = chosen.clone().map_or_else(usual_folders, |folder| vec![folder]);
    let suits = |found: i32| version.map_or(found >= OLDEST_VERSION, |version| found == version);
    // A folder on PATH may hold only a link to `initdb`, without its siblings.
    let real =
        |folder: PathBuf| Some(folder.join("initdb").canonicalize().ok()?.parent()?.to_owned());
    if let Some(folder) =
        folders.into_iter().filter_map(real).find(|folder| version_in(folder).is_some_and(suits))
    {
        return Ok(folder);
    }
    let wanted = match version {
        Some(version) => format!("PostgreSQL {version}, which made this data directory,"),
        None => format!("PostgreSQL {OLDEST_VERSION} or later"),
    };
    let place = chosen.map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
    bail!(
        "{wanted} was not found{place}. Install it with one of:
  sudo apt-get install postgresql      (Debian, Ubuntu)
  sudo dnf install postgresql-server   (Fedora, RHEL)
  brew install postgresql@17           (macOS)
or set ASSENT_PG_BIN to the folder that holds `initdb`"
    )
}

fn usual_folders() -> Vec<PathBuf> {
    let mut folders: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    folders.extend(output(Path::new("pg_config"), "--bindir").map(|folder| folder.trim().into()));
    for (parent, prefix) in VERSIONED {
        let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
        let entries =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let mut versions: Vec<_> = entries.map(|entry| entry.path().join("bin")).collect();
        versions.sort();
        folders.extend(versions.into_iter().rev());
    }
    folders
}

fn version_in(folder: &Path) -> Option<i32> {
    let text = output(&folder.join("postgres"), "--version")?;
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

fn output(program: &Path, argument: &str) -> Option<String> {
    let output = Command::new(program)
        .arg(argument)
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
