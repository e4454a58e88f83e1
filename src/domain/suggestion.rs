//! Consumers that nobody declared, going by what the warehouse knows of a view's readers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::endpoint::Endpoint;
use super::governance::{Governance, Question};
use crate::compiler::{ColumnName, Name};

/// Something outside Assent that reads, or may read, one of an environment's views.
#[derive(Clone, Debug, Deserialize)]
pub struct Reader {
    /// The view's place among those that were asked about.
    pub view: usize,
    pub found: Found,
    /// Empty is all of them.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schema(as = FoundConsumer)]
pub enum Found {
    /// A view or a materialized view, and the role that owns it.
    View { schema: String, name: String, owner: String },
    /// A role that has been granted SELECT.
    Role { name: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SuggestedConsumer {
    /// Declared under this name, it is no longer suggested.
    pub name: String,
    pub found: Found,
    /// Models and columns, as `governance.yaml` takes them.
    pub reads: BTreeSet<String>,
}

/// What each reader reads that no consumer of its name declares. An agent is also known by the
/// role of the endpoint that its evals ask.
pub fn suggest(
    rules: &Governance,
    endpoints: &[Endpoint],
    models: &[&Name],
    readers: Vec<Reader>,
) -> Vec<SuggestedConsumer> {
    let mut suggested: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Reader { view, found, columns } in readers {
        let declared = rules.consumers.iter().filter(|(name, consumer)| {
            let asked = consumer.evals.values().filter_map(|eval| match &eval.question {
                Question::Prompt(prompt) => endpoints.iter().find(|it| it.name == prompt.endpoint),
                _ => None,
            });
            let mut roles = asked.filter_map(|endpoint| endpoint.role.clone());
            **name == found.name() || roles.any(|name| found == Found::Role { name })
        });
        let declared: Vec<_> = declared.map(|(_, consumer)| &consumer.reads).collect();
        let Some(model) = models.get(view) else { continue };
        let mut reads = vec![];
        if columns.is_empty() && !declared.iter().any(|it| it.relations().any(|it| it == *model)) {
            reads.push(model.to_string());
        }
        let columns = columns.iter().filter(|it| !declared.iter().any(|d| d.has(model, it)));
        reads.extend(columns.map(|column| ColumnName::new(model, column).to_string()));
        if !reads.is_empty() {
            suggested.entry(found).or_default().extend(reads);
        }
    }
    let suggested = suggested.into_iter();
    suggested.map(|(found, reads)| SuggestedConsumer { name: found.name(), found, reads }).collect()
}

impl Found {
    fn name(&self) -> String {
        match self {
            Self::View { schema, name, .. } => format!("{schema}_{name}"),
            Self::Role { name } => name.clone(),
        }
    }
}
