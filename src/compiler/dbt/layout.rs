//! Where a project and its installed packages keep their files.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::jinja::{Engine, Library, Scene};
use super::target::Target;
use crate::compiler::bundle::resolve_path;
use crate::compiler::glob::Globs;
use crate::compiler::limits::{self, Budget};
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node, Yaml};
use crate::compiler::{Bundle, Diagnostic};

pub const PROJECT_FILE: &str = "dbt_project.yml";
pub const IGNORE_FILE: &str = ".dbtignore";
/// These list the packages that should be installed.
pub const PACKAGE_LISTS: [&str; 2] = ["packages.yml", "dependencies.yml"];

pub type Files = BTreeMap<String, String>;

/// The project itself, or a package in it.
pub struct Package {
    pub name: String,
    pub file: Text,
    pub root: Node,
    ignored: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folder {
    Models,
    Seeds,
    Snapshots,
    Tests,
    Macros,
    Functions,
    Docs,
}

/// A file, and the folders between its kind's own and it.
pub struct Found {
    pub file: Text,
    pub folders: Vec<String>,
    pub stem: String,
}

impl Folder {
    pub const ALL: [Self; 7] = [
        Self::Models,
        Self::Seeds,
        Self::Snapshots,
        Self::Tests,
        Self::Macros,
        Self::Functions,
        Self::Docs,
    ];

    /// Its key in the project's file, an older one, and its default.
    fn keys(self) -> [&'static str; 3] {
        match self {
            Self::Models => ["model-paths", "source-paths", "models"],
            Self::Seeds => ["seed-paths", "data-paths", "seeds"],
            Self::Snapshots => ["snapshot-paths", "", "snapshots"],
            Self::Tests => ["test-paths", "", "tests"],
            Self::Macros => ["macro-paths", "", "macros"],
            Self::Functions => ["function-paths", "", "functions"],
            Self::Docs => ["docs-paths", "analysis-paths", "analyses"],
        }
    }

    /// Besides YAML and Markdown, which any may hold.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Models | Self::Functions => &["sql", "py"],
            Self::Seeds => &["csv"],
            Self::Snapshots | Self::Macros => &["sql"],
            Self::Tests => &["sql", "csv"],
            Self::Docs => &[],
        }
    }
}

/// The name of the bundle's dbt project, if it is one.
pub fn name(bundle: &Bundle) -> Option<String> {
    Some(Package::own(bundle.files())?.name)
}

/// The project, then its packages. None if its own file cannot be read.
pub fn packages(files: &Files, budget: &Budget, report: &Report) -> Vec<Package> {
    let Some(project) = Package::read(files, PROJECT_FILE, budget, report) else {
        return Vec::new();
    };
    let installed = files.keys().filter(|path| project.installs(path));
    let mut packages: Vec<_> =
        installed.filter_map(|path| Package::read(files, path, budget, report)).collect();
    // A package may hold a copy of the project that uses it.
    packages.retain(|package| package.name != project.name);
    packages.insert(0, project);
    packages
}

impl Package {
    /// The project itself. Its faults are left for `packages`.
    pub fn own(files: &Files) -> Option<Self> {
        Self::read(files, PROJECT_FILE, &Budget::new(0), &Report::default())
    }

    fn read(files: &Files, path: &str, budget: &Budget, report: &Report) -> Option<Self> {
        let file = Text::of_file(path, files.get(path)?);
        let mut root = report.keep(yaml::parse_for_dbt(&file, budget, report))?;
        let name = root.get("name").ok_or_else(|| Diagnostic::in_file(path, "it needs a `name`"));
        let name = report.keep(name.and_then(|name| name.text(&file)))?;
        render_paths(&mut root, &file, files, &name, budget, report);
        let patterns = files.get(IGNORE_FILE).filter(|_| path == PROJECT_FILE);
        let ignored = patterns.and_then(|text| report.keep(ignored(text))).unwrap_or_default();
        Some(Self { name, file, root, ignored })
    }

    /// The folders that `key` names, each ending in `/`.
    fn named(&self, keys: &[&str], default: &str) -> Vec<String> {
        let written = keys.iter().find_map(|key| self.root.get(key)).map(Node::list);
        let written = written.map(|list| list.iter().filter_map(|it| it.text(&self.file).ok()));
        let folders = written.map_or(vec![default.to_owned()], Iterator::collect);
        let folders = folders.iter().filter_map(|folder| resolve_path(self.file.path(), folder));
        folders.map(|folder| if folder.is_empty() { folder } else { folder + "/" }).collect()
    }

    pub fn folders(&self, folder: Folder) -> Vec<String> {
        let [key, older, default] = folder.keys();
        self.named(&[key, older], default)
    }

    pub fn package_folder(&self) -> String {
        self.named(&["packages-install-path", "modules-path"], "dbt_packages").concat()
    }

    /// Whether `path` is the project file of one of its packages.
    pub fn installs(&self, path: &str) -> bool {
        let Some(folder) = path.strip_suffix(PROJECT_FILE) else { return false };
        let name = folder.strip_prefix(&self.package_folder());
        name.is_some_and(|name| name.ends_with('/') && name.matches('/').count() == 1)
    }

    /// Says of a path whether it is one of the package's files.
    pub fn uses(&self) -> impl Fn(&str) -> bool {
        let folders = Folder::ALL.map(|folder| (folder, self.folders(folder)));
        move |path| {
            let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
            let is_read = |folder: &Folder| {
                ["yml", "yaml", "md"].iter().chain(folder.extensions()).any(|it| *it == extension)
            };
            let mut folders = folders.iter().filter(|(folder, _)| is_read(folder));
            folders.any(|(_, all)| all.iter().any(|it| path.starts_with(it))) && self.admits(path)
        }
    }

    fn admits(&self, path: &str) -> bool {
        // Editors and operating systems leave hidden copies beside the real files.
        !path.split('/').any(|part| part.starts_with(['.', '#', '~']))
            && !self.ignored.matches(path)
    }

    /// Each file once, even where the folders overlap.
    pub fn files(&self, files: &Files, folders: &[Folder], extensions: &[&str]) -> Vec<Found> {
        let mut found = BTreeMap::new();
        for folder in folders.iter().flat_map(|folder| self.folders(*folder)) {
            let inside = files.range(folder.clone()..);
            for (path, text) in inside.take_while(|(path, _)| path.starts_with(&folder)) {
                let Some((rest, extension)) = path[folder.len()..].rsplit_once('.') else {
                    continue;
                };
                if extensions.contains(&extension) && self.admits(path) {
                    let mut folders: Vec<_> = rest.split('/').map(String::from).collect();
                    let (stem, file) =
                        (folders.pop().unwrap_or_default(), Text::of_file(path, text));
                    found.entry(path).or_insert(Found { file, folders, stem });
                }
            }
        }
        found.into_values().collect()
    }
}

/// Settings such as `packages-install-path` may come from `env_var`.
fn render_paths(
    root: &mut Node,
    file: &Text,
    files: &Files,
    name: &str,
    budget: &Budget,
    report: &Report,
) {
    let Yaml::Map(entries) = &mut root.value else { return };
    for entry in entries.iter_mut().filter(|entry| entry.key.contains("-path")) {
        let paths = match &mut entry.node {
            Node { value: Yaml::List(paths), .. } => paths.as_mut_slice(),
            path => std::slice::from_mut(path),
        };
        for path in paths {
            let Some(text) = path.sql(file).ok().filter(|it| it.as_str().contains('{')) else {
                continue;
            };
            let target = Target::read(files, name, &Report::default());
            let engine = Arc::new(Engine::new(name.into(), target, Library::default()));
            let (rendered, fuel) = engine.evaluate(&text, Scene::of(name));
            let blame = |message| text.error(message);
            let Ok(()) = budget.spend(limits::DBT_PROJECT_STEPS, fuel as usize, blame) else {
                return;
            };
            let rendered = report.keep(rendered);
            path.value = rendered.and_then(|it| it.text()).map_or(Yaml::Null, Yaml::Text);
        }
    }
}

/// As in `.gitignore`, a pattern without a `/` inside matches at any depth.
fn ignored(patterns: &str) -> Result<Globs, Diagnostic> {
    let mut globs = Globs::default();
    let lines = (1..).zip(patterns.lines().map(str::trim));
    for (line, pattern) in lines.filter(|(_, it)| !it.is_empty() && !it.starts_with(['#', '!'])) {
        let anywhere = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
        let forms =
            ["", "/**"].map(|below| format!("{anywhere}{}{below}", pattern.trim_matches('/')));
        let blame = |message| Diagnostic { line, ..Diagnostic::in_file(IGNORE_FILE, message) };
        globs.add_paths(pattern, forms).map_err(blame)?;
    }
    Ok(globs)
}
