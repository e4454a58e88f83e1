//! Small steps over tokens that headers, macros and statements all take.

use std::ops::Range;

use super::lexer::{self, Token, TokenKind};
use super::name::show_identifier;

pub fn opens(token: &Token) -> bool {
    token.is_symbol("(") || token.is_symbol("[")
}

pub fn closes(token: &Token) -> bool {
    token.is_symbol(")") || token.is_symbol("]")
}

pub fn is_any(token: &Token, words: &[&str]) -> bool {
    words.iter().any(|word| token.is_word(word))
}

/// Whether a statement that is no query starts with this word.
pub fn starts_statement(token: &Token) -> bool {
    #[rustfmt::skip]
    const VERBS: &[&str] = &[
        "alter", "analyze", "create", "delete", "drop", "grant", "insert", "revoke", "set",
        "truncate", "update", "vacuum",
    ];
    is_any(token, VERBS)
}

/// The tokens outside all brackets, the outermost brackets included, with their indexes.
pub fn outer<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        depth = depth.saturating_sub(closes(token).into());
        let is_outer = depth == 0;
        depth += usize::from(opens(token));
        is_outer
    })
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let rest = tokens.get(open..).filter(|rest| rest.first().is_some_and(opens))?;
    outer(rest).nth(1).map(|(at, _)| open + at)
}

/// What is between the brackets, if one pair encloses all of `tokens`.
pub fn inside<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    closing(tokens, 0).filter(|close| close + 1 == tokens.len()).map(|close| &tokens[1..close])
}

/// Splits at the commas outside brackets. Empty items are left out.
pub fn split_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let commas = outer(tokens).filter(|(_, token)| token.is_symbol(",")).map(|(at, _)| at);
    let mut start = 0;
    let items = commas
        .chain([tokens.len()])
        .map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end]);
    items.filter(|item| !item.is_empty()).collect()
}

/// The tokens of the type in each `CAST(… AS type)` and `TRY_CAST(… AS type)`.
pub fn cast_types(tokens: &[Token]) -> Vec<Range<usize>> {
    // For each open bracket, whether it is a cast's, and where its type starts.
    let mut open: Vec<(bool, Option<usize>)> = Vec::new();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if opens(token) {
            open.push((at > 0 && is_any(&tokens[at - 1], &["cast", "try_cast"]), None));
        } else if closes(token) {
            // No type holds a cast, so none of those that are found overlap.
            let is_apart = |start: &usize| found.last().is_none_or(|last| last.end < *start);
            let start = open.pop().and_then(|(_, start)| start).filter(is_apart);
            found.extend(start.map(|start| start..at).filter(|range| !range.is_empty()));
        } else if let Some((true, start)) = open.last_mut().filter(|_| token.is_word("as")) {
            *start = Some(at + 1);
        }
    }
    found
}

/// The parts of the dotted name that `tokens` start with, and the tokens after it.
pub fn dotted<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let mut parts = vec![tokens.first()?.identifier()?.into_owned()];
    let mut rest = &tokens[1..];
    while let [dot, part, after @ ..] = rest
        && dot.is_symbol(".")
        && let Some(part) = part.identifier()
    {
        parts.push(part.into_owned());
        rest = after;
    }
    Some((parts, rest))
}

/// The tokens after `phrase`, a run of keywords such as `if not exists`, if they start with it.
pub fn after<'t, 'a>(tokens: &'t [Token<'a>], phrase: &str) -> Option<&'t [Token<'a>]> {
    phrase.split(' ').try_fold(tokens, |rest, word| {
        rest.split_first().filter(|(first, _)| first.is_word(word)).map(|(_, rest)| rest)
    })
}

/// Like [`after`], for a phrase that may be left out.
pub fn skip<'t, 'a>(tokens: &'t [Token<'a>], phrase: &str) -> &'t [Token<'a>] {
    after(tokens, phrase).unwrap_or(tokens)
}

/// The text that a string token stands for.
pub fn string_value(token: &Token) -> Option<String> {
    let text = (token.kind == TokenKind::String).then_some(token.text)?;
    Some(match text.as_bytes()[0] {
        b'\'' => text[1..text.len() - 1].replace("''", "'"),
        b'$' => {
            let tag = text[1..].find('$')? + 2;
            text[tag..text.len() - tag].to_owned()
        }
        _ => unescape(&text[2..text.len() - 1]),
    })
}

fn unescape(text: &str) -> String {
    let mut chars = text.chars();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        value.extend(match c {
            '\'' => chars.next(),
            '\\' => chars.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }),
            _ => Some(c),
        });
    }
    value
}

/// SQL on one line, spelt the same whatever its comments, spacing and letter case.
pub fn normalise(sql: &str) -> String {
    const SPACED: &[&str] = &["and", "or", "not", "in", "as", "using", "where", "from", "include"];
    let mut line = String::new();
    let mut previous: Option<Token> = None;
    for token in lexer::lex(sql).filter(|token| !token.is_trivia()) {
        let joins = |token: &Token| token.is_symbol(".") || token.is_symbol("::");
        let tight = previous.is_none_or(|previous| {
            let is_call = previous.identifier().is_some() && !is_any(&previous, SPACED);
            // `x'ff'` and `U&'…'` are single literals to PostgreSQL.
            let is_prefix = previous.span().end == token.start
                && (previous.text.len() == 1 && previous.kind == TokenKind::Word
                    || previous.is_symbol("&"))
                && (token.is_symbol("&") || token.text.starts_with(['\'', '"']));
            opens(&previous) || joins(&previous) || is_prefix || is_call && opens(&token)
        });
        if !(tight || closes(&token) || joins(&token) || token.is_symbol(",")) {
            line.push(' ');
        }
        match token.kind {
            TokenKind::Word | TokenKind::Macro => line.push_str(&token.text.to_ascii_lowercase()),
            _ => line.push_str(token.text),
        }
        previous = Some(token);
    }
    line
}

/// Names for a message: `` `a`, `b` ``.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names = names.into_iter().map(|name| format!("`{}`", show_identifier(name.as_ref())));
    names.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_inside_brackets_do_not_split() {
        let tokens = lexer::significant("a, f(b, [c, d]),, e,");
        let lengths: Vec<_> = split_commas(&tokens).iter().map(|item| item.len()).collect();
        assert_eq!(lengths, [1, 10, 1]);
    }

    #[test]
    fn strings_lose_their_quoting() {
        let values: Vec<_> =
            lexer::significant(r"'a''b' E'\t\'' $q$'$q$").iter().filter_map(string_value).collect();
        assert_eq!(values, ["a'b", "\t'", "'"]);
    }

    #[test]
    fn one_spelling_for_one_meaning() {
        let sql = "LENGTH ( T . \"A\" ) /* why */>0 AND b IN('X',x'ff')";
        assert_eq!(normalise(sql), "length(t.\"A\") > 0 and b in ('X', x'ff')");
    }
}
