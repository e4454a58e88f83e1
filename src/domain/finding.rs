//! Findings: one graded fact from any check.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::governance::Product;
use super::words;
use crate::compiler::{Digest, Name};

/// From harmless to fatal. The gate knows nothing else about a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// Harmless by rule, or declared in the plan's intent.
    Expected,
    /// A real change that its owner must approve.
    Review,
    /// The owner's approval must accept it by its id, with a note.
    Suspicious,
    /// No approval can pass it.
    Blocked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Analysis,
    Audit,
    Consumer,
    Contract,
    Destructive,
    Diff,
    Eval,
    Freshness,
    Intervals,
    Lint,
    Metric,
    Policy,
    Require,
    Revert,
    Rule,
    Schema,
    Tag,
    Takeover,
    Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    /// The same in every plan that finds the same thing.
    pub id: String,
    pub check: Check,
    pub grade: Grade,
    /// The model on which its owner sees the effect.
    pub model: Option<Name>,
    pub message: String,
    /// Whose it is, where that is not the model's owner: a metric's, a consumer's, the stewards.
    pub asks: Option<Product>,
    /// What the same cause does further down, among the same owner's models.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Effect {
    pub model: Name,
    pub message: String,
}

impl Finding {
    /// How a closed gate names it.
    pub fn blocks(&self, why: &str) -> String {
        match &self.model {
            Some(model) => format!("`{model}` is blocked: {why}"),
            None => format!("the plan is blocked: {why}"),
        }
    }

    /// As a sentence, with its place.
    pub fn said(&self) -> String {
        let place = String::from_iter(self.model.iter().map(|model| format!("in `{model}`, ")));
        format!("{place}{}.", self.message.trim_end_matches('.'))
    }

    /// `subject` tells it from the check's other findings on that model.
    pub fn new(
        check: Check,
        grade: Grade,
        model: Option<&Name>,
        subject: &str,
        message: impl Into<String>,
    ) -> Self {
        let place = model.map(Name::to_string).unwrap_or_default();
        let id =
            format!("{}-{}", words::label(&check), Digest::of_parts([&place, subject]).short());
        Self {
            id,
            check,
            grade,
            model: model.cloned(),
            message: message.into(),
            asks: None,
            effects: vec![],
        }
    }

    pub fn asking(self, owners: &Product) -> Self {
        Self { asks: Some(owners.clone()), ..self }
    }
}
