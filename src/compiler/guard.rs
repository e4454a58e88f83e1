//! What must hold of any text before it is pasted into a larger statement.

use super::Diagnostic;
use super::lexer::{Token, TokenKind};
use super::name::RESERVED_PREFIX;
use super::text::Text;
use super::tokens::{self, closes, opens};

/// Settings that Assent's sessions rely on.
const PINNED_SETTINGS: &[&str] = &[
    "authorization",
    "backslash_quote",
    "characteristics",
    "client_encoding",
    "default_transaction_isolation",
    "default_transaction_read_only",
    "names",
    "path",
    "role",
    "row_security",
    "schema",
    "search_path",
    "session_authorization",
    "session_replication_role",
    "standard_conforming_strings",
    "time",
    "time_zone_id",
    "timezone",
    "transaction",
    "transaction_isolation",
    "transaction_read_only",
];

/// Checks that `text` is at most one statement, is closed, and keeps out of Assent's schemas.
pub fn check(text: &Text) -> Result<(), Diagnostic> {
    check_tokens(text, &text.tokens())
}

/// The same, for SQL that comes from no file.
pub fn check_sql(sql: &str) -> Result<(), String> {
    check(&Text::of_file("", sql)).map_err(|diagnostic| diagnostic.message)
}

pub fn check_tokens(text: &Text, tokens: &[Token]) -> Result<(), Diagnostic> {
    check_closed(text, tokens)?;
    for (at, token) in tokens.iter().enumerate() {
        let error = |message: &str| text.error_at(token.span(), message);
        let rest = &tokens[at + 1..];
        let qualifies = rest.first().is_some_and(|next| next.is_symbol("."));
        if token.is_symbol(";") {
            return Err(error("a `;` ends the statement too early"));
        }
        if token.is_symbol("{") {
            return Err(error("`{` is not SQL")
                .hint("Jinja goes between `JINJA_QUERY_BEGIN;` and `JINJA_END;`"));
        }
        if qualifies && token.identifier().is_some_and(|name| is_reserved(&name)) {
            let message = format!("schemas that start with `{RESERVED_PREFIX}` are Assent's own");
            return Err(error(&message).hint("read a model by its name"));
        }
        if let [and, name, next, ..] = rest
            && token.is_word("u")
            && and.is_symbol("&")
            && name.kind == TokenKind::Quoted
            && and.span() == (token.span().end..name.start)
            && (next.is_symbol(".") || next.is_word("uescape"))
        {
            return Err(error("a schema cannot be named with Unicode escapes")
                .hint("write its characters as they are"));
        }
        if let [open, setting, next, ..] = rest
            && open.is_symbol("(")
            && (token.is_word("set_config") || token.text == "\"set_config\"")
            && !(next.is_symbol(",") && tokens::string_value(setting).is_some_and(may_set))
        {
            return Err(error(
                "`set_config` must name, as a string, a setting that models may change",
            ));
        }
    }
    Ok(())
}

/// In any letter case, as some engines are blind to it even between quotes.
fn is_reserved(name: &str) -> bool {
    name.get(..RESERVED_PREFIX.len()).is_some_and(|it| it.eq_ignore_ascii_case(RESERVED_PREFIX))
}

pub fn may_set(setting: impl AsRef<str>) -> bool {
    let setting = setting.as_ref();
    setting.bytes().all(|b| b.is_ascii_alphabetic() || b"._".contains(&b))
        && !PINNED_SETTINGS.iter().any(|pinned| pinned.eq_ignore_ascii_case(setting))
}

/// Checks that every quote, comment and bracket is closed.
pub fn check_closed(text: &Text, tokens: &[Token]) -> Result<(), Diagnostic> {
    let mut open: Vec<&Token> = Vec::new();
    for token in tokens {
        if token.kind == TokenKind::Unclosed {
            let what = match token.text.as_bytes()[0] {
                b'/' => "comment",
                b'"' => "quoted name",
                _ => "string",
            };
            return Err(text.error_at(token.span(), format!("this {what} is never closed")));
        }
        if opens(token) {
            open.push(token);
        } else if closes(token)
            && open.pop().is_none_or(|opener| (opener.text == "(") != (token.text == ")"))
        {
            return Err(text.error_at(token.span(), format!("nothing opens this `{}`", token.text)));
        }
    }
    match open.pop() {
        Some(token) => {
            Err(text.error_at(token.span(), format!("this `{}` is never closed", token.text)))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_can_leave_its_parentheses_or_name_a_reserved_schema() {
        for sql in [
            "SELECT 1) UNION (SELECT 2",
            "SELECT (1]",
            "SELECT 1; SELECT 2",
            "SELECT 1 /* open",
            "SELECT * FROM _ASSENT_data /**/ . t",
            "SELECT * FROM db.\"_assent\".t",
            "SELECT * FROM U&\"\\005fassent\".t",
            "SELECT * FROM u&\"!005fassent\" UESCAPE '!'.t",
            "SELECT pg_catalog.set_config('search_' || 'path', 'x', false)",
        ] {
            assert!(check(&Text::of_file("m.sql", sql)).is_err(), "{sql}");
        }
        let fine = "SELECT ';)', t._assent, set_config('work_mem', '1GB', true) FROM t";
        assert_eq!(check(&Text::of_file("m.sql", fine)), Ok(()));
    }
}
