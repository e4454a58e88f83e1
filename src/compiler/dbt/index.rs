//! What each `ref` and `source` stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::node::Node;
use super::reading::Reading;
use super::settings::Settings;
use super::source::Source;
use crate::compiler::Name;
use crate::compiler::diagnostic::nearest;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Model { package: Option<String>, name: String, version: Option<String> },
    Source(String, String),
}

#[derive(Debug, Default)]
pub struct Index {
    project: String,
    /// By a model's name, or by a source's and its table's.
    known: BTreeMap<String, Vec<Known>>,
    disabled: BTreeSet<String>,
    /// Each model, with those that it refers to.
    parents: BTreeMap<Name, BTreeSet<Name>>,
}

#[derive(Debug)]
pub struct Known {
    pub name: Name,
    pub event_time: Option<String>,
    package: String,
    version: Option<String>,
    is_latest: bool,
}

impl Reference {
    pub fn name(&self) -> &str {
        let (Self::Model { name, .. } | Self::Source(_, name)) = self;
        name
    }

    fn key(&self) -> String {
        match self {
            Self::Model { name, .. } => name.clone(),
            Self::Source(source, table) => format!("{source}.{table}"),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self::Model { package, name, version } = self else {
            return write!(f, "source `{}`", self.key());
        };
        write!(f, "model `{name}`")?;
        version.iter().try_for_each(|version| write!(f, " of version {version}"))?;
        package.iter().try_for_each(|package| write!(f, " in `{package}`"))
    }
}

impl Index {
    pub fn new(
        reading: &Reading,
        nodes: &[Node],
        disabled: BTreeSet<String>,
        sources: &[Source],
    ) -> Self {
        let mut index =
            Self { project: reading.project().name.clone(), disabled, ..Self::default() };
        let known = |name: &Name, package: &str, settings: &Settings| Known {
            name: name.clone(),
            event_time: reading.report.keep(settings.text("event_time")).flatten(),
            package: package.into(),
            version: None,
            is_latest: true,
        };
        for node in nodes {
            let mut known = known(&node.relation, &node.package.name, &node.settings);
            if let Some(version) = &node.version {
                (known.version, known.is_latest) =
                    (Some(version.number.clone()), version.is_latest);
            }
            let namesakes = index.known.entry(node.name.clone()).or_default();
            if namesakes.iter().any(|it| {
                (&it.package, &it.version) == (&known.package, &known.version)
                    && it.name != known.name
            }) {
                reading.report.add(node.at.error(format!("two models are called `{}`", node.name)));
            }
            namesakes.push(known);
        }
        for Source { names: (source, table), relation, entry, settings, is_enabled } in sources {
            let key = Reference::Source(source.clone(), table.clone()).key();
            if *is_enabled {
                index.known.entry(key).or_default().push(known(
                    relation,
                    entry.package(),
                    settings,
                ));
            } else {
                index.disabled.insert(key);
            }
        }
        for node in nodes {
            let parents = index.names(&node.references, &node.package.name);
            index.parents.insert(node.relation.clone(), parents);
        }
        index
    }

    /// What `reference` means in `package`, or why it means nothing.
    pub fn find(&self, reference: &Reference, package: &str) -> Result<&Known, String> {
        let key = reference.key();
        let fits = |known: &&Known| match reference {
            Reference::Model { package, version, .. } => {
                package.as_ref().is_none_or(|package| *package == known.package)
                    && if version.is_some() { *version == known.version } else { known.is_latest }
            }
            Reference::Source(..) => true,
        };
        let found = self.known.get(&key).into_iter().flatten().filter(fits);
        found.min_by_key(|it| (it.package != self.project, it.package != package)).ok_or_else(
            || match nearest(&key, self.known.keys()).filter(|near| *near != key) {
                _ if self.is_disabled(reference) => format!("the {reference} is disabled"),
                Some(near) => format!("there is no {reference}; did you mean `{near}`?"),
                None => format!("there is no {reference}"),
            },
        )
    }

    pub fn is_disabled(&self, reference: &Reference) -> bool {
        self.disabled.contains(&reference.key()) && !self.known.contains_key(&reference.key())
    }

    /// Of those that mean something.
    pub fn names(&self, references: &BTreeSet<Reference>, package: &str) -> BTreeSet<Name> {
        let found = references.iter().filter_map(|reference| self.find(reference, package).ok());
        found.map(|known| known.name.clone()).collect()
    }

    pub fn is_model(&self, name: &Name) -> bool {
        self.parents.contains_key(name)
    }

    /// Whether `model` reads `other`, however indirectly.
    pub fn descends_from(&self, model: &Name, other: &Name) -> bool {
        let (mut pending, mut seen) = (vec![model], BTreeSet::new());
        while let Some(name) = pending.pop() {
            pending
                .extend(self.parents.get(name).into_iter().flatten().filter(|it| seen.insert(*it)));
        }
        seen.contains(other)
    }
}
