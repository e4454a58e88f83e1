//! Just enough of Python's syntax to find imports and decorators, and to tell a cosmetic edit.
//!
//! A fingerprint cannot be left to Python, since the code that it covers could forge it.

use crate::compiler::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// With its prefix and quotes.
    String(&'a str),
    Symbol(char),
    /// The start of a statement's line, with its indentation.
    Line(&'a str),
}

impl<'a> Token<'a> {
    /// What stands between the quotes of a string that holds no code.
    pub fn text(self) -> Option<&'a str> {
        let Self::String(string) = self else { return None };
        let quoted = string.trim_start_matches(['r', 'R', 'u', 'U']);
        quoted.starts_with(['"', '\'']).then(|| quoted.trim_matches(['"', '\'']))
    }
}

pub fn lex(source: &str) -> Vec<Token<'_>> {
    let is_break = |c| matches!(c, '\n' | '\r');
    let (mut tokens, mut rest, mut depth) = (vec![], source, 0_usize);
    let mut line = Some(source);
    while let Some(c) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let is_prefix = word <= 2 && rest[..word].chars().all(|c| "bfrtuBFRTU".contains(c));
        let (token, length) = match c {
            '#' => (None, rest.find(is_break).unwrap_or(rest.len())),
            '\\' if rest[1..].starts_with(is_break) => (None, 2),
            _ if c.is_whitespace() => {
                line = if is_break(c) && depth == 0 { Some(&rest[1..]) } else { line };
                (None, c.len_utf8())
            }
            _ if is_prefix && rest[word..].starts_with(['"', '\'']) => {
                let length = word + string_length(&rest[word..]);
                (Some(Token::String(&rest[..length])), length)
            }
            _ if word > 0 => (Some(Token::Word(&rest[..word])), word),
            _ => {
                depth = (depth + usize::from("([{".contains(c)))
                    .saturating_sub(")]}".contains(c).into());
                (Some(Token::Symbol(c)), c.len_utf8())
            }
        };
        if token.is_some() {
            tokens.extend(line.take().map(|line| Token::Line(&line[..line.len() - rest.len()])));
        }
        tokens.extend(token);
        rest = &rest[length..];
    }
    tokens
}

fn string_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let quote = if bytes.starts_with(&[bytes[0]; 3]) { &bytes[..3] } else { &bytes[..1] };
    let mut at = quote.len();
    while at < bytes.len() && !bytes[at..].starts_with(quote) {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + quote.len())
}

/// Blind to comments, blank lines, and the constants in `@model(…)`, which its header accounts for.
pub fn fingerprint(source: &str) -> Digest {
    let tokens = lex(source);
    let names_encoding = source.lines().take(2).any(|line| line.contains("coding"));
    let is_plain = source.contains("coding: utf-8") && source.matches("coding").count() == 1;
    if names_encoding && !is_plain || tokens.iter().any(may_be_misread) {
        return Digest::of(source);
    }
    // A decorator of the project's own could make anything of its arguments.
    let is_sqlmesh = tokens.split(|token| matches!(token, Token::Line(_))).any(|statement| {
        statement.starts_with(&[Token::Word("from"), Token::Word("sqlmesh")])
            && statement
                .rsplit(|it| *it == Token::Word("import"))
                .take(1)
                .flatten()
                .any(|it| *it == Token::Word("model"))
            && !statement.contains(&Token::Word("as"))
    });
    let (mut kept, mut rest) = (vec![], &tokens[..]);
    while let [first, after @ ..] = rest {
        kept.push(spelling(*first));
        rest = after;
        if let (Token::Symbol('@'), [Token::Word("model"), Token::Symbol('('), inner @ ..]) =
            (first, after)
            && is_sqlmesh
        {
            let arguments = arguments(inner);
            let computed = arguments.iter().filter(|argument| !is_constant(argument));
            kept.extend(computed.map(|argument| format!("{argument:?}")));
            rest = inner.get(arguments.iter().map(|it| it.len() + 1).sum()..).unwrap_or_default();
        }
    }
    Digest::of_parts(kept)
}

/// The same for `'a'` and `"a"`.
fn spelling(token: Token) -> String {
    match token {
        Token::String(string) if string.matches(['"', '\'', '\\']).count() == 2 => {
            string.replace('\'', "\"")
        }
        _ => format!("{token:?}"),
    }
}

/// Since Python 3.12 an f-string may hold its own kind of quote, and so end later than it seems to.
fn may_be_misread(token: &Token) -> bool {
    let Token::String(string) = token else { return false };
    let (prefix, quoted) = string.split_at(string.find(['"', '\'']).unwrap_or_default());
    if !prefix.contains(['f', 'F', 't', 'T']) {
        return false;
    }
    let (mut chars, mut depth, mut inner) = (quoted.chars().peekable(), 0, None);
    while let Some(c) = chars.next() {
        match (c, depth, inner) {
            ('{', 0, _) => depth += usize::from(chars.next_if_eq(&'{').is_none()),
            (_, 0, _) => {}
            ('#' | '\\', ..) | ('{' | '}', _, Some(_)) => return true,
            (_, _, Some(quote)) => inner = inner.filter(|_| c != quote),
            ('"' | '\'', ..) => inner = Some(c),
            ('{', ..) => depth += 1,
            ('}', ..) => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

/// The arguments of a call, given what follows its `(`.
fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let (mut found, mut start, mut depth) = (vec![], 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        match (token, depth) {
            (Token::Symbol(',' | ')'), 0) => {
                found.push(&tokens[start..at]);
                start = at + 1;
                if *token == Token::Symbol(')') {
                    break;
                }
            }
            (Token::Symbol('(' | '[' | '{'), _) => depth += 1,
            (Token::Symbol(')' | ']' | '}'), _) => depth -= 1,
            _ => {}
        }
    }
    found
}

/// Whether evaluating it runs none of the project's code.
fn is_constant(argument: &[Token]) -> bool {
    const PLAIN: [&str; 6] = ["True", "False", "None", "exp", "column", "to_column"];
    let value = if let [Token::Word(_), Token::Symbol('='), value @ ..] = argument {
        value
    } else {
        argument
    };
    value.iter().all(|token| match token {
        Token::Word(word) => PLAIN.contains(word) || word.parse::<u64>().is_ok(),
        Token::Symbol(symbol) => "()[]{},:.".contains(*symbol),
        _ => token.text().is_some(),
    })
}

#[cfg(test)]
mod tests {
    use super::fingerprint;

    const MODEL: &str = "from sqlmesh import model\n@model('s.m', owner='a')\ndef f():\n    x = f\"{d['k']}\"\n    return g(x, 1, 'z')\n";

    #[test]
    fn comments_layout_and_a_header_s_constants_change_nothing() {
        for (old, new) in [
            ("owner='a'", "owner='b', audits=[('not_null', {'columns': [exp.column('a')]})],\n"),
            ("'s.m'", "\"s.m\""),
            ("def f():\n", "def f():  # why\n\n"),
            ("g(x, 1, 'z')", "g(\n  x,\n  1, \"z\")"),
        ] {
            assert_eq!(fingerprint(MODEL), fingerprint(&MODEL.replace(old, new)), "{new}");
        }
    }

    #[test]
    fn whatever_could_run_changes_it() {
        for (old, new) in [
            ("owner='a'", "owner=run()"),
            ("owner='a'", "owner=f'{run()}'"),
            ("    return", "return"),
            ("g(x, 1", "g(x, 2"),
            ("'z')", "'z') # fine\rrun()"),
            ("'k'", "'K'"),
        ] {
            assert_ne!(fingerprint(MODEL), fingerprint(&MODEL.replace(old, new)), "{new}");
        }
        let own = MODEL.replace("sqlmesh", "helpers");
        assert_ne!(fingerprint(&own), fingerprint(&own.replace("'a'", "'b'")));
        for seeming_comment in
            ["x = f\"{d[\"#\"]}\"; ", "x = f\"{'}' + \"#\"}\"; ", "# coding: utf-7\n# +AAo-"]
        {
            let [a, b] =
                ["a()", "b()"].map(|code| fingerprint(&format!("{seeming_comment}{code}")));
            assert_ne!(a, b, "{seeming_comment}");
        }
    }
}
