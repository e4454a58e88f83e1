//! The file as it is written. Its JSON Schema is made from these types and their comments.
//!
//! A rule that is not enforced must not look as if it were, so unknown keys are errors.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize};
use serde_saphyr::{Location, Spanned};
use utoipa::ToSchema;

pub fn json_schema() -> serde_json::Value {
    schemars::schema_for!(File).into()
}

/// The rules of an Assent project.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "governance.yaml")]
pub struct File {
    /// Models that are owned, versioned and promised together.
    #[serde(deserialize_with = "or_empty")]
    pub products: BTreeMap<String, ProductRules>,
    /// Labels that follow columns downstream.
    #[serde(deserialize_with = "or_empty")]
    pub tags: BTreeMap<String, TagRules>,
    /// Row filters that the views enforce.
    #[serde(deserialize_with = "or_empty")]
    pub policies: BTreeMap<String, PolicyRules>,
    /// Numbers that are measured before and after a change.
    #[serde(deserialize_with = "or_empty")]
    pub metrics: BTreeMap<String, At<MetricRules>>,
    /// What reads the models from outside.
    #[serde(deserialize_with = "or_empty")]
    pub consumers: BTreeMap<String, ConsumerRules>,
    /// When each source's intervals are complete.
    #[serde(deserialize_with = "or_empty")]
    pub sources: BTreeMap<String, SourceRules>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProductRules {
    /// Names or globs.
    pub models: Vec<At<String>>,
    /// Each a token's `sub`, email or group. None means any reviewer.
    #[serde(default)]
    pub owners: BTreeSet<String>,
    /// How many distinct people must approve. 1 unless given.
    #[serde(default, deserialize_with = "given")]
    pub approvals: Option<At<u32>>,
    /// Such as `1.2.0`. That of its contract, unless given.
    #[schemars(with = "Option<Scalar>")]
    pub version: Option<At<String>>,
    /// The path of a contract in the Open Data Contract Standard.
    pub contract: Option<At<String>>,
    /// How old its data may be, such as `26h`.
    pub freshness: Option<At<String>>,
    /// Evidence that a plan must bring: `intent`, `diff`, `audits`, `tests`, `evals` or `eval:NAME`.
    #[serde(default)]
    pub require: Vec<At<String>>,
    /// Changes that need no approval.
    #[serde(default)]
    pub auto_approve: BTreeSet<Harmless>,
    pub diff: Option<DiffRules>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Harmless {
    /// Only descriptions, schedules and the like are edited.
    Metadata,
    /// SQL may be edited too, but the diff shows the same rows and columns.
    NoDataChange,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DiffRules {
    /// A share of the rows, changed or removed.
    #[serde(deserialize_with = "given")]
    pub suspicious_above: Option<At<f64>>,
    /// Likewise.
    #[serde(deserialize_with = "given")]
    pub blocked_above: Option<At<f64>>,
    /// Columns that are not compared.
    pub ignore: Vec<At<String>>,
    /// By column: numbers that differ by no more than this amount are equal.
    pub tolerance: BTreeMap<String, At<f64>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TagRules {
    /// Where it starts, as `schema.table.column`.
    pub columns: Vec<At<String>>,
    /// Whether only stewards may see the values.
    #[serde(default)]
    pub restricted: bool,
    /// Models that it must not reach: names or globs.
    #[serde(default)]
    pub never_in: Vec<At<String>>,
    /// Columns where it stops.
    #[serde(default)]
    pub cleared: Vec<At<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyRules {
    /// Names or globs.
    pub models: Vec<At<String>>,
    /// A role of the warehouse.
    pub role: String,
    /// The condition on the rows that its members see.
    #[schemars(with = "Scalar")]
    pub rows: At<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MetricRules {
    pub model: At<String>,
    /// An aggregate, such as `SUM(total)`.
    pub expression: At<String>,
    /// Columns or expressions. It is also measured for each value of each.
    #[serde(default)]
    pub by: Vec<At<String>>,
    /// Those of its model, unless given.
    #[serde(default)]
    pub owners: BTreeSet<String>,
    /// The share by which it may move without its owners being asked.
    #[serde(default, deserialize_with = "given")]
    pub tolerance: Option<At<f64>>,
    /// For those who read the file.
    #[serde(rename = "description")]
    _description: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConsumerRules {
    #[serde(rename = "type", default)]
    pub kind: ConsumerKind,
    /// None means any reviewer.
    #[serde(default)]
    pub owners: BTreeSet<String>,
    /// Models, globs of models, or columns as `schema.table.column`.
    #[serde(default)]
    pub reads: Vec<At<String>>,
    #[serde(default)]
    pub evals: Vec<At<EvalRules>>,
    /// For those who read the file.
    #[serde(rename = "description")]
    _description: Option<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ConsumerKind {
    Agent,
    Dashboard,
    #[default]
    Application,
    VectorIndex,
}

/// It has one of `sql`, `retrieval` and `endpoint`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EvalRules {
    pub name: String,
    /// A query with a known answer.
    pub sql: Option<At<String>>,
    /// Its answer: a value, a list or a list of rows. Without one, the answer must not move.
    #[serde(default, deserialize_with = "given")]
    pub expect: Option<serde_json::Value>,
    /// A query whose first column is ranked ids.
    pub retrieval: Option<At<String>>,
    /// The share of those ids that must stay.
    pub min_overlap: Option<At<f64>>,
    /// How many ranks count. All, unless given.
    pub k: Option<At<u32>>,
    /// The name under which an admin registered the agent.
    pub endpoint: Option<At<String>>,
    pub prompt: Option<String>,
    /// Text that its answer must hold, in any case.
    #[schemars(with = "Option<Scalar>")]
    pub contains: Option<String>,
    /// A regular expression that its answer must match.
    pub matches: Option<At<String>>,
    /// A number that its answer must hold.
    pub number: Option<f64>,
    /// The share by which a number may differ from `expect`, `number` or its value before.
    pub tolerance: Option<At<f64>>,
    /// How often the agent is asked. 1 unless given.
    pub repeats: Option<At<u32>>,
    /// The share of its answers that must match. 1 unless given.
    pub pass_rate: Option<At<f64>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceRules {
    /// `loader`, or a condition with time variables.
    pub ready: At<String>,
}

/// Left blank, a key is an error rather than its default: someone meant to say something.
fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

/// A section whose entries are all commented out is null.
fn or_empty<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    value: D,
) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// A value with its place in the file.
#[derive(Deserialize)]
#[serde(from = "Spanned<T>")]
pub struct At<T> {
    value: T,
    pub place: Location,
}

impl<T> At<T> {
    pub fn map<U>(&self, change: impl FnOnce(&T) -> U) -> At<U> {
        At { value: change(&self.value), place: self.place }
    }
}

impl<T> From<Spanned<T>> for At<T> {
    fn from(spanned: Spanned<T>) -> Self {
        Self { value: spanned.value, place: spanned.referenced }
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

/// Text that YAML may take for a number or a flag, like `1.2`.
struct Scalar;

impl JsonSchema for Scalar {
    fn schema_name() -> Cow<'static, str> {
        "Scalar".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({"type": ["string", "number", "boolean"]})
    }
}
