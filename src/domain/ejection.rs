//! Leaving: production's views give way to tables and views that need nothing of Assent's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::Person;
use super::environment::shortened;
use super::id::{EjectionId, EnvironmentId};
use super::lineup::{self, Lineup};
use super::release::ReleaseNumber;
use super::run::RunStatus;
use super::swap::RowFilter;
use super::takeover::RelationKind;
use super::{DateTime, due};
use crate::compiler::model::Fittings;
use crate::compiler::{self, Column, Diagnostic, Model, Name};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEjection {
    /// The warehouse role that gets the tables. The publisher must be a member of it.
    pub owner: String,
    /// Refuses unless `prod` serves this release, as one whose code has been exported.
    pub release: Option<ReleaseNumber>,
    /// Only says what it would leave, or what stands in the way.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Ejection {
    pub id: EjectionId,
    pub project: String,
    pub status: RunStatus,
    pub error: Option<String>,
    /// A dry run is not stored.
    pub dry_run: bool,
    pub owner: String,
    /// The release whose rows it leaves.
    pub release: ReleaseNumber,
    pub relations: Vec<Left>,
    /// Names that something else holds by now. They stay as they are.
    pub skipped: BTreeSet<Name>,
    pub starter: Person,
    pub created_at: DateTime,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = LeftRelation)]
pub struct Left {
    pub name: Name,
    pub kind: RelationKind,
    /// The roles that its row policies hold to some of its rows.
    pub filtered_for: BTreeSet<String>,
}

/// What an environment is turned into.
pub struct Departure {
    pub environment: EnvironmentId,
    pub owner: String,
    /// Each after those that it reads.
    pub remains: Vec<Remainder>,
}

pub struct Remainder {
    pub model: Name,
    /// The model's, unless it holds the rows behind a view that filters them.
    pub name: Name,
    pub columns: Vec<Column>,
    pub form: Form,
    pub filters: Vec<RowFilter>,
}

pub enum Form {
    /// `rows` is the snapshot to copy.
    Table { rows: Name, fittings: Fittings },
    /// `sources` are what it reads outside the project.
    View { query: String, declared: Vec<Column>, sources: BTreeSet<Name> },
}

impl Departure {
    /// A VIEW model stays a view, over the public names, so that it goes on following its sources.
    pub fn of(
        environment: EnvironmentId,
        owner: &str,
        served: &Lineup,
        skipped: &BTreeSet<Name>,
        time: DateTime,
    ) -> Result<Self, Diagnostic> {
        let code = &served.code;
        let models = code.models().filter(|model| !skipped.contains(&model.name));
        let models: Vec<_> =
            models.filter_map(|it| Some((it, served.snapshots.get(&it.name)?))).collect();
        let in_policies: BTreeSet<_> =
            code.models().flat_map(|it| policy_reads(served, it)).collect();
        // A table's row security would also bind the views and policies that read it, and would
        // read other relations with each reader's rights. A filtering view does neither.
        let is_screened = |model: &Model| {
            !served.policies(&model.name).is_empty()
                && (!model.kind.has_table()
                    || in_policies.contains(&model.name)
                    || !policy_reads(served, model).is_empty()
                    || !served.views_above(&model.name).is_empty())
        };
        let mut public = served.clone();
        for (name, snapshot) in &mut public.snapshots {
            snapshot.relation =
                match code.model(name).is_some_and(is_screened) && !skipped.contains(name) {
                    true => Name::new(&name.schema, shortened(&name.table, "__unfiltered")),
                    false => name.clone(),
                };
        }

        let (mut remains, mut screens) = (vec![], vec![]);
        for (model, snapshot) in models {
            let name = public.relation(&model.name).unwrap_or(&model.name);
            let remainder = |name: &Name, form, filters| Remainder {
                model: model.name.clone(),
                name: name.clone(),
                columns: snapshot.columns.clone(),
                form,
                filters,
            };
            let form = match model.kind.has_table() {
                true => Form::Table {
                    rows: snapshot.relation.clone(),
                    fittings: lineup::fittings(model),
                },
                false => Form::View {
                    query: public.view_query(model, time)?,
                    declared: model.declared_columns.clone(),
                    sources: due::inputs(code, &model.name).1.into_iter().cloned().collect(),
                },
            };
            let mut filters = public.filters(&model.name);
            if *name != model.name {
                let mut sources = policy_reads(served, model);
                sources.retain(|read| code.model(read).is_none());
                let query = format!("SELECT * FROM {}", name.sql());
                let screen = Form::View { query, declared: vec![], sources };
                screens.push(remainder(&model.name, screen, std::mem::take(&mut filters)));
            }
            remains.push(remainder(name, form, filters));
        }
        remains.append(&mut screens);
        Ok(Self { environment, owner: owner.into(), remains })
    }

    pub fn relations(&self) -> Vec<Left> {
        let left = self.remains.iter().map(|Remainder { name, form, filters, .. }| Left {
            name: name.clone(),
            kind: match form {
                Form::Table { .. } => RelationKind::Table,
                Form::View { .. } => RelationKind::View,
            },
            filtered_for: filters.iter().map(|filter| filter.role.clone()).collect(),
        });
        left.collect()
    }
}

fn policy_reads(served: &Lineup, model: &Model) -> BTreeSet<Name> {
    let is_model = |name: &Name| served.code.model(name).is_some();
    let policies = served.policies(&model.name).into_iter();
    policies
        .flat_map(|(_, it)| compiler::relations(&format!("SELECT {}", it.rows), &is_model))
        .collect()
}
