//! The macros that keep or drop a whole clause: `@WHERE(condition) …` and its kin.

use super::{Arguments, Call, Edit, Expander};
use crate::compiler::Diagnostic;
use crate::compiler::lexer::Token;
use crate::compiler::tokens::{self, is_any};

pub(super) const MACROS: &[(&str, &str)] = &[
    ("group_by", "GROUP BY"),
    ("having", "HAVING"),
    ("join", "JOIN"),
    ("limit", "LIMIT"),
    ("order_by", "ORDER BY"),
    ("where", "WHERE"),
    ("with", "WITH"),
];

#[rustfmt::skip]
const CLAUSE_WORDS: &[&str] = &[
    "except", "fetch", "for", "group", "having", "intersect", "limit", "offset", "order", "union",
    "where", "window",
];
const JOIN_WORDS: &[&str] = &["cross", "full", "inner", "left", "natural", "outer", "right"];

impl Expander<'_> {
    /// The edit for `call`, if it is one of these. Its clause goes on at the token `body`.
    pub(super) fn clause(
        &mut self,
        call: &Call,
        tokens: &[Token],
        body: usize,
    ) -> Result<Option<Edit>, Diagnostic> {
        let Some(&(name, mut keyword)) = MACROS.iter().find(|(name, _)| *name == call.name) else {
            return Ok(None);
        };
        let arguments = Arguments::bind(&call.site, &["condition"], &call.arguments)?;
        let holds = self.compute(arguments.required("condition")?)?.holds();
        let continues =
            |token: &Token| token.is_symbol(",") || is_any(token, &["with", "recursive"]);
        if name == "with" && call.before.last().is_some_and(continues) {
            keyword = "";
        }
        let (at, rest) = (call.before.len(), &tokens[body..]);
        let (edited, with) = match name {
            _ if holds => (at..body, keyword),
            // Other CTEs may follow; a `WITH` that is left with none is tidied away.
            "with" => (at..body + cte_length(rest), keyword),
            "join" => {
                let kind = call.before.iter().rev().take_while(|token| is_any(token, JOIN_WORDS));
                (at - kind.count()..body + clause_length(rest, true), "")
            }
            _ => (at..body + clause_length(rest, false), ""),
        };
        Ok(Some(Edit { tokens: edited, with: call.site.replaced(with) }))
    }
}

/// The tokens of `name [(columns)] AS (query)`, with the comma after it.
fn cte_length(rest: &[Token]) -> usize {
    let mut outer = tokens::outer(rest).skip_while(|(_, token)| !token.is_word("as"));
    let end = outer.find(|(_, token)| tokens::closes(token)).map_or(0, |(at, _)| at + 1);
    end + usize::from(rest.get(end).is_some_and(|token| token.is_symbol(",")))
}

fn clause_length(rest: &[Token], is_join: bool) -> usize {
    let mut at = 0;
    while let Some(token) = rest.get(at) {
        let is_macro =
            |name: &str| token.text.strip_prefix('@').is_some_and(|n| n.eq_ignore_ascii_case(name));
        let is_keyword =
            !rest[..at].last().is_some_and(|p| p.is_symbol(".") || p.is_word("within"));
        let is_function = rest.get(at + 1).is_some_and(|next| next.is_symbol("("));
        let starts_join = token.is_word("join") || is_any(token, JOIN_WORDS) && !is_function;
        let ends = is_any(token, CLAUSE_WORDS) || is_join && starts_join;
        if tokens::closes(token)
            || is_keyword && ends
            || MACROS.iter().any(|(name, _)| is_macro(name))
        {
            break;
        }
        at = tokens::closing(rest, at).unwrap_or(at) + 1;
    }
    at
}
