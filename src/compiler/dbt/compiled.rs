//! SQL that dbt itself compiled on the client, for the templates that ask the warehouse.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::jinja::json;
use super::layout::{Files, Folder, Package};
use super::reading::Reading;
use super::target::Target;
use crate::compiler::macros::Value as Plain;
use crate::compiler::text::{Report, Text};
use crate::compiler::{Bundle, Catalog, Draft};

pub const NEEDS_DBT: &str = "plan with `assent` where `dbt` is installed, or named by ASSENT_DBT";

/// In a bundle.
const FOLDER: &str = "dbt_compiled";

#[derive(Clone, Debug)]
pub struct Compiled {
    first: String,
    later: Option<String>,
}

impl Compiled {
    /// `id` is the package and the name.
    pub(super) fn find(reading: &Reading, id: &str, at: &Text) -> Option<Self> {
        let file =
            |is_incremental| reading.reader.bundle.files().get(&path(id, is_incremental)).cloned();
        let compiled = Self { first: file(false)?, later: file(true) };
        let warning =
            at.error_at(0..0, "dbt compiled this for the plan, and runs do not ask it again");
        reading.report.add(warning.warning());
        Some(compiled)
    }

    pub fn sql(&self, is_incremental: bool) -> &str {
        self.later.as_ref().filter(|_| is_incremental).unwrap_or(&self.first)
    }
}

fn path(id: &str, is_incremental: bool) -> String {
    format!(
        "{FOLDER}/{}{}.sql",
        id.replace('/', "_"),
        if is_incremental { ".incremental" } else { "" }
    )
}

/// What the client needs to ask dbt about a bundle.
pub struct Errand {
    /// The files whose models or tests only dbt can render.
    pub files: BTreeSet<String>,
    /// For `--vars`.
    pub vars: Value,
    /// The project's files, and a macro that says whether models are compiled for a later batch.
    project: Files,
    macro_file: String,
}

impl Errand {
    /// `None` if dbt is not needed.
    pub fn of(bundle: &Bundle) -> Option<Self> {
        let (all, report) = (bundle.files(), &Report::default());
        let project = Package::own(all)?;
        let faults = Draft::load(bundle).compile(&Catalog::default()).err()?.into_vec().into_iter();
        let faults = faults.filter(|fault| fault.hint.as_deref() == Some(NEEDS_DBT));
        let files: BTreeSet<_> = faults.map(|fault| fault.file).collect();
        let vars = Target::read(all, &project.name, report).vars.into_iter().collect();
        let vars = serde_json::from_str(&json(&Plain::Map(vars))).unwrap_or(json!({}));
        let macro_file = format!("{}assent_batch.sql", project.folders(Folder::Macros).first()?);
        (!files.is_empty()).then(|| Self { files, vars, project: all.clone(), macro_file })
    }

    /// The files for dbt to compile. It would look in the warehouse to tell which batch this is.
    pub fn project(&self, is_incremental: bool) -> Files {
        let answer = format!(
            "{{% macro is_incremental() %}}{{{{ return({is_incremental} and execute \
             and model.config.materialized == 'incremental') }}}}{{% endmacro %}}"
        );
        self.project.clone().into_iter().chain([(self.macro_file.clone(), answer)]).collect()
    }
}

/// What is read of dbt's `manifest.json`.
#[derive(Deserialize)]
pub struct Compilation {
    nodes: BTreeMap<String, Node>,
    sources: BTreeMap<String, Node>,
}

#[derive(Deserialize)]
struct Node {
    name: String,
    package_name: String,
    source_name: Option<String>,
    original_file_path: String,
    relation_name: Option<String>,
    compiled_code: Option<String>,
    version: Option<Value>,
    config: Config,
}

#[derive(Deserialize)]
struct Config {
    materialized: Option<String>,
}

impl Compilation {
    /// Whether one of the compiled models has a second form.
    pub fn has_increments(&self) -> bool {
        self.nodes.values().any(|node| node.compiled_code.is_some() && node.is_incremental())
    }

    /// The bundle's files for what is defined in one of `paths`.
    pub fn files(&self, paths: &BTreeSet<String>, is_incremental: bool) -> Files {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for node in self.nodes.values().filter(|node| !is_incremental || node.is_incremental()) {
            let file = node.original_file_path.replace('\\', "/");
            let is_asked = |path: &String| *path == file || path.ends_with(&format!("/{file}"));
            if let Some(sql) = node.compiled_code.as_ref().filter(|_| paths.iter().any(is_asked)) {
                let version = node
                    .version
                    .as_ref()
                    .map(|it| format!(".v{}", it.to_string().trim_matches('"')));
                let id =
                    format!("{}.{}{}", node.package_name, node.name, version.unwrap_or_default());
                files.entry(path(&id, is_incremental)).or_default().push(self.template(sql));
            }
        }
        // Two tests of one name could not be told apart.
        let only =
            |(path, mut all): (_, Vec<_>)| Some((path, all.pop().filter(|_| all.is_empty())?));
        files.into_iter().filter_map(only).collect()
    }

    /// With `ref` and `source` put back, since dbt's target need not name things as the plan's does.
    fn template(&self, sql: &str) -> String {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut template = sql.replace('{', "{{ '{' }}");
        for node in self.nodes.values().chain(self.sources.values()) {
            let Some(name) = &node.relation_name else { continue };
            let places: Vec<_> =
                template.rmatch_indices(name).map(|(at, _)| at..at + name.len()).collect();
            for place in places {
                let is_text = template[..place.start].ends_with(|c| c == '\'' || is_word(c));
                if !is_text && !template[place.end..].starts_with(is_word) {
                    template.replace_range(place, &node.reference());
                }
            }
        }
        template
    }
}

impl Node {
    fn is_incremental(&self) -> bool {
        self.config.materialized.as_deref() == Some("incremental")
    }

    fn reference(&self) -> String {
        let (name, package) = (json!(self.name), json!(self.package_name));
        match (&self.source_name, &self.version) {
            (Some(source), _) => format!("{{{{ source({}, {name}) }}}}", json!(source)),
            (None, Some(version)) => format!("{{{{ ref({package}, {name}, v={version}) }}}}"),
            (None, None) => format!("{{{{ ref({package}, {name}) }}}}"),
        }
    }
}
