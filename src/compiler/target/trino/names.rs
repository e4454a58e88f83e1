//! Spells each name so that the rest of the compiler takes it for what Trino does.

use super::types;
use crate::compiler::Diagnostic;
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::name::{MAX_IDENTIFIER_BYTES, quote_identifier};
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, closes, is_any};

/// Keywords that Trino also takes for names.
const UNRESERVED: &[&str] =
    &["fetch", "limit", "offset", "only", "returning", "session_user", "user", "window"];
#[rustfmt::skip]
const BEFORE_A_NAME: &[&str] = &[
    "and", "as", "between", "by", "case", "distinct", "else", "from", "having", "join", "like",
    "not", "on", "or", "select", "then", "when", "where",
];

/// Puts quoted names in lower case, as Trino is blind to it, and quotes keywords that are names.
pub fn respell(sql: &Text) -> Result<Text, Diagnostic> {
    let tokens = sql.tokens();
    // The fields of a row keep their case, which shows in its JSON.
    let mut is_type = vec![false; tokens.len()];
    for written in tokens::cast_types(&tokens) {
        let is_whole = matches!(types::read(&tokens[written.clone()]), Some((_, [])));
        is_type[written].fill(is_whole);
    }
    let mut edits = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(at, _)| !is_type[*at]) {
        let Some(name) = token.spelling() else { continue };
        if name.len() > MAX_IDENTIFIER_BYTES {
            let message = format!("a name has at most {MAX_IDENTIFIER_BYTES} bytes");
            return Err(sql.error_at(token.span(), message));
        }
        if token.kind == TokenKind::Quoted || is_any(token, UNRESERVED) && is_name(&tokens, at) {
            edits.push((token.span(), quote_identifier(&name.to_lowercase())));
        }
    }
    edits.retain(|(span, name)| sql.as_str()[span.clone()] != *name);
    Ok(sql.edited(edits))
}

/// Trino takes no alias for the table of an `INSERT`, a `DELETE` or an `UPDATE`, so that table's
/// own name qualifies its columns instead. `None` if `sql` is none of those, or has no alias.
pub fn without_alias(sql: &str) -> Option<String> {
    let tokens = lexer::significant(sql);
    let verbs = ["insert into", "delete from", "update"];
    let (mut parts, after) =
        tokens::dotted(verbs.iter().find_map(|it| tokens::after(&tokens, it))?)?;
    let (alias, rest) = tokens::skip(after, "as").split_first()?;
    let clauses = ["select", "set", "table", "values", "where", "with"];
    let name = alias.identifier().filter(|_| !is_any(alias, &clauses))?;

    let is_dot =
        |at: Option<usize>| at.and_then(|at| rest.get(at)).is_some_and(|it| it.is_symbol("."));
    let uses = (0..rest.len()).filter(|at| rest[*at].identifier().as_ref() == Some(&name));
    let uses = Vec::from_iter(uses.filter(|at| !is_dot(at.checked_sub(1))));
    let mut edited = sql.to_owned();
    // Where a subquery may give the name to something else, it is left to mean that.
    if uses.iter().all(|at| is_dot(Some(at + 1))) {
        let table = quote_identifier(&parts.pop()?);
        uses.iter().rev().for_each(|at| edited.replace_range(rest[*at].span(), &table));
    }
    edited.replace_range(after[0].start..alias.span().end, "");
    Some(edited)
}

fn is_name(tokens: &[Token], at: usize) -> bool {
    let Some(previous) = tokens[..at].last() else { return false };
    // SQLMesh lets a comma stand before the next clause.
    let starts_clause = match &tokens[at..] {
        [word, next, ..] if is_any(word, &["limit", "offset"]) => {
            next.kind == TokenKind::Number || next.is_word("all")
        }
        [word, _, as_, open, ..] => word.is_word("window") && as_.is_word("as") && open.text == "(",
        _ => false,
    };
    let is_operator = previous.kind == TokenKind::Symbol && !closes(previous);
    (is_operator && previous.text != "." || is_any(previous, BEFORE_A_NAME)) && !starts_clause
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_table_loses_its_alias() {
        for (sql, expected) in [
            (r#"INSERT INTO s.x AS "m" (a) SELECT 1"#, Some("INSERT INTO s.x  (a) SELECT 1")),
            ("UPDATE s.x m SET a = m.b + t.m", Some(r#"UPDATE s.x  SET a = "x".b + t.m"#)),
            (
                "DELETE FROM s.x AS m WHERE a < (SELECT max(m.a) FROM s.x AS m)",
                Some("DELETE FROM s.x  WHERE a < (SELECT max(m.a) FROM s.x AS m)"),
            ),
            ("DELETE FROM s.x WHERE a", None),
            ("MERGE INTO s.x AS m USING t ON true", None),
        ] {
            assert_eq!(without_alias(sql).as_deref(), expected);
        }
    }
}
