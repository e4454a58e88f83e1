//! What the compiler needs to know about the warehouse, handed to it as a value.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::python::Answers;
use super::{Destination, Name};

/// Sources and functions as they were when a project was compiled. A plan stores its catalog, so
/// that compiling its bundle again gives the same result whatever the warehouse has become.
/// Offline it is empty, and `external_models.yaml` and the built-in functions stand in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalog {
    #[serde(default, skip_serializing_if = "Destination::is_default")]
    pub destination: Destination,
    pub relations: BTreeMap<Name, Vec<Column>>,
    /// The query of each source that is a view, and of the views under it. Tags pass through them.
    pub views: BTreeMap<Name, String>,
    /// By bare name. Overloads and namesakes in other schemas are merged to the most cautious.
    pub functions: BTreeMap<String, Function>,
    /// What Python said: its macros' SQL, its models' headers, and translations.
    #[serde(default, skip_serializing_if = "Answers::is_empty")]
    pub answers: Answers,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub aggregate: bool,
    pub returns_set: bool,
    pub volatile: bool,
}

/// The part of the warehouse's catalog that a project refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wants {
    pub relations: BTreeSet<Name>,
    pub functions: BTreeSet<String>,
}
