//! Gives a type to each string that a query compares with a date or a timestamp.
//!
//! SQLMesh projects write `day BETWEEN @start_ds AND @end_ds` whether `day` is a date or text, and
//! not every engine reads a string as the type beside it.

use super::Graph;
use super::references::References;
use super::resolve::{TimeString, resolve};
use crate::compiler::Name;
use crate::compiler::lexer::{self, TokenKind};
use crate::compiler::text::Text;

impl Graph {
    /// `query` names models by their own names. What cannot be analysed stays as it is.
    pub(in crate::compiler) fn with_typed_times(&self, query: Text) -> Text {
        self.typed_within("", query, "")
    }

    /// The same for a condition, in which `source` and `target` may stand for rows of `model`.
    pub(in crate::compiler) fn with_typed_times_in(&self, condition: Text, model: &Name) -> Text {
        let from = format!("\nFROM {0} AS source, {0} AS target", model.sql());
        self.typed_within("SELECT ", condition, &from)
    }

    /// `before` and `after` make a query of `sql`.
    fn typed_within(&self, before: &str, sql: Text, after: &str) -> Text {
        let target = self.catalog.destination.target;
        if target.grammar().untyped_strings {
            return sql;
        }
        let query = [before, sql.as_str(), after].concat();
        let tokens = lexer::significant(&query);
        if !tokens.iter().any(|token| token.kind == TokenKind::String && is_time(&token.text[1..]))
        {
            return sql;
        }
        let found = References::find(&tokens).relations;
        let inputs = found.iter().map(|it| (&it.name, self.shape_of(&it.name))).collect();
        let Ok(resolution) = resolve(&tokens, &inputs, &self.catalog, &mut 0) else { return sql };
        let strings = resolution.time_strings.into_iter().filter(|string| is_time(&string.text));
        let edit = |TimeString { span, text, data_type }| {
            (span.start - before.len()..span.end - before.len(), target.time(&text, data_type))
        };
        sql.edited(strings.map(edit).collect())
    }
}

/// Whether it starts with a year and a dash.
fn is_time(text: &str) -> bool {
    matches!(text.as_bytes().get(..5), Some([year @ .., b'-']) if year.iter().all(u8::is_ascii_digit))
}
