//! The log: every act that changed state, and every one that was refused.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::DateTime;
use super::access::Person;

/// Something that is done or attempted.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Act {
    /// Null for what concerns the whole service.
    pub project: Option<String>,
    /// An operation of the API, such as `review_plan`; or the service's own `release`.
    pub action: String,
    /// The plan, run, environment or whatever else it was done to.
    pub subject: Option<String>,
    /// What was asked for. It holds no file, no secret and no value from the data.
    #[schema(value_type = Option<Object>)]
    pub detail: Value,
}

impl Act {
    pub fn new(action: &str) -> Self {
        Self { project: None, action: action.into(), subject: None, detail: Value::Null }
    }

    pub fn within(project: &str, action: &str) -> Self {
        Self { project: Some(project.into()), ..Self::new(action) }
    }

    pub fn on(self, subject: impl ToString) -> Self {
        Self { subject: Some(subject.to_string()), ..self }
    }

    pub fn with(self, detail: &impl Serialize) -> Self {
        Self { detail: serde_json::json!(detail), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    pub position: i64,
    pub at: DateTime,
    /// Null for the service itself.
    pub actor: Option<Person>,
    #[serde(flatten)]
    pub act: Act,
    /// Why it was refused. Null if it was done.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogFilter {
    /// A subject or an email address.
    pub actor: Option<String>,
    pub action: Option<String>,
    /// It starts with this.
    pub subject: Option<String>,
    pub refused: Option<bool>,
    #[serde(default, deserialize_with = "super::era::optional")]
    pub since: Option<DateTime>,
    /// Up to, and not including.
    #[serde(default, deserialize_with = "super::era::optional")]
    pub until: Option<DateTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Jsonl,
    Csv,
}

impl ExportFormat {
    /// What comes before the entries. The byte order mark tells a spreadsheet that it is UTF-8.
    pub fn header(self) -> &'static str {
        match self {
            Self::Jsonl => "",
            Self::Csv => {
                "\u{feff}position,at,actor,email,project,action,subject,refusal,detail\r\n"
            }
        }
    }

    pub fn line(self, entry: &Entry) -> String {
        if self == Self::Jsonl {
            return format!("{}\n", serde_json::json!(entry));
        }
        let Entry { position, at, actor, act, refusal } = entry;
        let fields = [
            Some(position.to_string()),
            Some(at.to_rfc3339()),
            actor.as_ref().map(|actor| actor.sub.clone()),
            actor.as_ref().and_then(|actor| actor.email.clone()),
            act.project.clone(),
            Some(act.action.clone()),
            act.subject.clone(),
            refusal.clone(),
            (!act.detail.is_null()).then(|| act.detail.to_string()),
        ];
        fields.map(|field| field.as_deref().map(csv_field).unwrap_or_default()).join(",") + "\r\n"
    }
}

/// Always quoted, as a spreadsheet may split on `;` too; and never a formula.
fn csv_field(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::csv_field;

    #[test]
    fn no_field_is_a_formula_or_ends_early() {
        assert_eq!(
            ["=1+1", " @a", "a\",=b", "1-2"].map(csv_field),
            [r#""'=1+1""#, r#""' @a""#, r#""a"",=b""#, r#""1-2""#]
        );
    }
}
