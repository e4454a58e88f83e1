//! An inquiry: a diff or a round of audits that someone asks for outside any plan. It only reads.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::Person;
use super::diff::{RowCounts, RowDiff};
use super::id::InquiryId;
use super::packet::AuditResult;
use super::run::RunStatus;
use super::schema::SchemaDiff;
use crate::compiler::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum InquiryKind {
    Diff,
    Audit,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Inquiry {
    pub id: InquiryId,
    pub project: String,
    /// Whether it was answered, whatever the answer.
    pub status: RunStatus,
    pub error: Option<String>,
    pub starter: Person,
    pub created_at: DateTime,
    pub finished_at: Option<DateTime>,
}

/// Either two tables, or two environments. Columns are named exactly, without quotes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewDiff {
    /// The rows before: a model, an environment's view of one, or a source table.
    pub source: Option<Name>,
    /// The rows after.
    pub target: Option<Name>,
    /// Where `source` is a model: the environment that serves it. `prod`, unless given.
    pub source_environment: Option<String>,
    pub target_environment: Option<String>,
    /// Between environments: only these models, as selectors.
    pub select: Vec<String>,
    /// The columns that rows match on. For a model, its grain or unique key, unless given.
    pub key: Vec<String>,
    /// A condition in SQL that the rows of both sides must meet.
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// Only these columns are compared, beside the key.
    pub columns: BTreeSet<String>,
    pub ignore: BTreeSet<String>,
    /// By column: numbers that differ by no more than this amount are equal.
    pub tolerance: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DiffSummary {
    #[serde(flatten)]
    pub inquiry: Inquiry,
    pub request: NewDiff,
    /// The sum over its tables, once it has succeeded.
    pub rows: Option<RowCounts>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DiffReport {
    #[serde(flatten)]
    pub summary: DiffSummary,
    /// One for two tables. For two environments, one for each model whose snapshot differs.
    #[serde(default)]
    pub tables: Vec<TableDiff>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TableDiff {
    /// Null for a model that only the other environment has.
    pub source: Option<ComparedTable>,
    pub target: Option<ComparedTable>,
    pub schema: SchemaDiff,
    pub rows: RowCounts,
    pub diff: RowDiff,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ComparedTable {
    /// The model or the source, and never an environment's view of it.
    pub name: Name,
    /// The environment that serves the model. Null for a source.
    pub environment: Option<String>,
}

impl fmt::Display for ComparedTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        self.environment.iter().try_for_each(|environment| write!(f, " in `{environment}`"))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewAudit {
    /// Only these models' audits, and the others that read them or guard their sources.
    pub select: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditScope {
    pub environment: String,
    /// Empty is every model.
    pub select: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditReport {
    #[serde(flatten)]
    pub inquiry: Inquiry,
    pub request: AuditScope,
    /// Whether every blocking audit passed, once it has succeeded.
    pub passed: Option<bool>,
    #[serde(default)]
    pub audits: Vec<AuditResult>,
}
