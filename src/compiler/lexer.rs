//! A lossless lexer for model files: PostgreSQL's tokens, plus `@macro` sigils.
//!
//! Joining the tokens' texts gives back the input, so SQL can be edited by span and the warehouse
//! still gets the user's own text. Strings, quoted names and comments end exactly where
//! PostgreSQL ends them; that is what makes it safe to wrap a query in a larger statement.

use std::borrow::Cow;
use std::ops::Range;

use super::name::{MAX_IDENTIFIER_BYTES, cut};

/// A range of bytes in a text.
pub type Span = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Space,
    Comment,
    /// A keyword or a bare identifier.
    Word,
    /// `"An identifier"`.
    Quoted,
    /// `'text'`, `E'text'` or `$tag$text$tag$`.
    String,
    Number,
    /// `@name`.
    Macro,
    /// `@{name}`.
    Paste,
    /// Punctuation or an operator.
    Symbol,
    /// A string, quoted name or comment that the text ends inside.
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Token<'a> {
    pub fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }

    pub fn is_trivia(&self) -> bool {
        matches!(self.kind, TokenKind::Space | TokenKind::Comment)
    }

    #[inline]
    pub fn is_word(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text.eq_ignore_ascii_case(word)
    }

    #[inline]
    pub fn is_symbol(&self, symbol: &str) -> bool {
        self.kind == TokenKind::Symbol && self.text == symbol
    }

    /// The name that PostgreSQL reads here: its [`spelling`](Self::spelling), as far as that fits.
    pub fn identifier(&self) -> Option<Cow<'a, str>> {
        let name = self.spelling()?;
        Some(if name.len() > MAX_IDENTIFIER_BYTES { cut(&name).to_owned().into() } else { name })
    }

    /// A bare word folded, a quoted one as it stands.
    pub fn spelling(&self) -> Option<Cow<'a, str>> {
        match self.kind {
            TokenKind::Word if self.text.bytes().any(|b| b.is_ascii_uppercase()) => {
                Some(self.text.to_ascii_lowercase().into())
            }
            TokenKind::Word => Some(self.text.into()),
            TokenKind::Quoted => {
                Some(self.text[1..self.text.len() - 1].replace("\"\"", "\"").into())
            }
            _ => None,
        }
    }
}

/// Every token of `text`, trivia included.
pub fn lex(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || token_at(text, start).inspect(|token| start += token.text.len()))
}

#[inline(always)]
fn token_at(text: &str, start: usize) -> Option<Token<'_>> {
    let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
    let (kind, len) = scan(rest).unwrap_or((TokenKind::Unclosed, rest.len()));
    Some(Token { kind, text: &rest[..len], start })
}

/// The tokens of `text` without spaces and comments.
pub fn significant(text: &str) -> Vec<Token<'_>> {
    // SQL has about one in four bytes, so this seldom has to grow.
    let mut tokens = Vec::with_capacity((text.len() / 3).min(4096) + 1);
    let mut start = 0;
    loop {
        // Compiling spends much of its time here, and every other token is a space.
        start += run(&text.as_bytes()[start..], is_space);
        let Some(token) = token_at(text, start) else { return tokens };
        start += token.text.len();
        if token.kind != TokenKind::Comment {
            tokens.push(token);
        }
    }
}

/// The column that `sql` names, if it is nothing but a name.
pub fn lone_identifier(sql: &str) -> Option<Cow<'_, str>> {
    match significant(sql).as_slice() {
        [token] => token.identifier(),
        _ => None,
    }
}

/// The kind and length of the first token, or `None` where it is never closed.
#[inline(always)]
fn scan(text: &str) -> Option<(TokenKind, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [b, ..] if is_space(*b) => (TokenKind::Space, run(bytes, is_space)),
        [b',' | b'(' | b')', ..] => (TokenKind::Symbol, 1),
        [b'-', b'-', ..] => (TokenKind::Comment, line(bytes)),
        [b'/', b'*', ..] => (TokenKind::Comment, block_comment(bytes)?),
        [b'\'', ..] => (TokenKind::String, delimited(bytes, b'\'')?),
        [b'e' | b'E', b'\'', ..] => (TokenKind::String, escape_string(bytes)?),
        [b'"', ..] => (TokenKind::Quoted, delimited(bytes, b'"')?),
        [b'$', ..] => match dollar_tag(text) {
            Some(tag) => (TokenKind::String, text[tag.len()..].find(tag)? + 2 * tag.len()),
            None => (TokenKind::Symbol, 1),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number(bytes)),
        [b, ..] if starts_word(*b) => {
            (TokenKind::Word, run(bytes, |b| continues_word(b) || b == b'$'))
        }
        [b':', b':' | b'=', ..] => (TokenKind::Symbol, 2),
        _ => sigil(bytes).unwrap_or_else(|| (TokenKind::Symbol, operator(bytes))),
    })
}

fn is_space(b: u8) -> bool {
    b.is_ascii_whitespace() || b == 0x0b
}

fn starts_word(b: u8) -> bool {
    b.is_ascii_alphabetic() || b == b'_' || !b.is_ascii()
}

fn continues_word(b: u8) -> bool {
    starts_word(b) || b.is_ascii_digit()
}

#[inline]
fn run(bytes: &[u8], keep: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|b| keep(**b)).count()
}

fn line(bytes: &[u8]) -> usize {
    run(bytes, |b| b != b'\n' && b != b'\r')
}

fn sigil(bytes: &[u8]) -> Option<(TokenKind, usize)> {
    match bytes {
        [b'@', b, ..] if starts_word(*b) => {
            Some((TokenKind::Macro, 1 + run(&bytes[1..], continues_word)))
        }
        [b'@', b'{', rest @ ..] => {
            let name = run(rest, continues_word);
            (name > 0 && rest.get(name) == Some(&b'}')).then_some((TokenKind::Paste, name + 3))
        }
        _ => None,
    }
}

fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

/// A text between two `quote`s, in which a doubled quote stands for one.
fn delimited(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        at += bytes[at..].iter().position(|b| *b == quote)? + 1;
        if bytes.get(at) != Some(&quote) {
            return Some(at);
        }
        at += 1;
    }
}

fn escape_string(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        match (bytes.get(at)?, bytes.get(at + 1)) {
            (b'\\', _) | (b'\'', Some(b'\'')) => at += 2,
            (b'\'', _) => match continuation(&bytes[at + 1..]) {
                Some(len) => at += 1 + len,
                None => return Some(at + 1),
            },
            _ => at += 1,
        }
    }
}

/// A string that resumes on a later line keeps its escapes, so the two parts are one token.
fn continuation(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut new_line) = (0, false);
    loop {
        match &bytes[at..] {
            [b'\n' | b'\r', ..] => (at, new_line) = (at + 1, true),
            [b, ..] if is_space(*b) => at += 1,
            rest @ [b'-', b'-', ..] => at += line(rest),
            [b'\'', ..] if new_line => return Some(at + 1),
            _ => return None,
        }
    }
}

fn dollar_tag(text: &str) -> Option<&str> {
    let bytes = &text.as_bytes()[1..];
    let name = if starts_word(*bytes.first()?) { run(bytes, continues_word) } else { 0 };
    (bytes.get(name) == Some(&b'$')).then(|| &text[..name + 2])
}

fn number(bytes: &[u8]) -> usize {
    let digits = |from: usize| from + run(&bytes[from..], |b| b.is_ascii_digit());
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match &bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

/// PostgreSQL's rule: the longest run of operator characters that starts no comment, less any
/// trailing sign unless the operator has a character that standard SQL lacks.
fn operator(bytes: &[u8]) -> usize {
    let is_odd =
        |b: &u8| matches!(b, b'~' | b'!' | b'@' | b'#' | b'%' | b'^' | b'&' | b'|' | b'`' | b'?');
    let is_operator =
        |b: &u8| matches!(b, b'+' | b'-' | b'*' | b'/' | b'<' | b'=' | b'>') || is_odd(b);
    if !is_operator(&bytes[0]) {
        return 1;
    }
    // The limit is PostgreSQL's own, and keeps a long run of signs from being rescanned.
    let mut len = 1;
    while len < 64 && bytes.get(len).is_some_and(is_operator) {
        let rest = &bytes[len..];
        let opens = [b"--", b"/*", b"@'"].iter().any(|opener| rest.starts_with(*opener));
        if opens || sigil(rest).is_some() {
            break;
        }
        len += 1;
    }
    if !bytes[..len].iter().any(is_odd) {
        while len > 1 && matches!(bytes[len - 1], b'+' | b'-') {
            len -= 1;
        }
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(sql: &str) -> Vec<&str> {
        assert_eq!(lex(sql).map(|token| token.text).collect::<String>(), sql);
        significant(sql).iter().map(|token| token.text).collect()
    }

    #[test]
    fn strings_end_where_postgresql_ends_them() {
        assert_eq!(texts(r"'a''b;' 'c\' x"), ["'a''b;'", r"'c\'", "x"]);
        assert_eq!(texts(r"E'a\';' x"), [r"E'a\';'", "x"]);
        assert_eq!(texts("e'a' -- c\n '\\')' x"), ["e'a' -- c\n '\\')'", "x"]);
        assert_eq!(texts("$q$ a $$ ' $q$ a$b$ $1"), ["$q$ a $$ ' $q$", "a$b$", "$", "1"]);
    }

    #[test]
    fn comments_nest_and_interrupt_operators() {
        assert_eq!(texts("a /* b /* c */ d */ +-- e\rf"), ["a", "+", "f"]);
    }

    #[test]
    fn macros_are_told_from_operators() {
        assert_eq!(texts("a>=@x+@{y}_z"), ["a", ">=", "@x", "+", "@{y}", "_z"]);
        assert_eq!(texts("a @> b::int*-1.5e3"), ["a", "@>", "b", "::", "int", "*", "-", "1.5e3"]);
    }

    #[test]
    fn an_open_quote_takes_the_rest() {
        for sql in ["'a", "\"a", "/* a", "$$a", r"E'a\'"] {
            assert_eq!(lex(sql).map(|token| token.kind).collect::<Vec<_>>(), [TokenKind::Unclosed]);
        }
    }

    #[test]
    fn only_bare_ascii_is_folded() {
        let tokens = significant(r#"KÄufe "A""b""#);
        let names: Vec<_> = tokens.iter().filter_map(Token::identifier).collect();
        assert_eq!(names, ["kÄufe", "A\"b"]);
    }
}
