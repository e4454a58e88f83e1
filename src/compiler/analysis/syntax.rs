//! Parses a query with `sqlparser`, and makes sure that the tree holds all of it.
//!
//! The parser is fed this crate's tokens, so strings, comments and operators end where PostgreSQL
//! ends them, and words arrive already folded.

use std::any::TypeId;
use std::collections::HashMap;

use sqlparser::ast::{Ident, Query};
use sqlparser::dialect::{Dialect, GenericDialect, PostgreSqlDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{self, Location, Token as Parsed, TokenWithSpan, Word};

use super::outline;
use super::problem::{Fault, ProblemKind};
use super::tokens::{is_glued, is_label};
use crate::compiler::lexer::{Span, Token, TokenKind};
use crate::compiler::name::cut;
use crate::compiler::target::Grammar;
use crate::compiler::tokens::{cast_types, is_any};

/// A longer query is not parsed: its tree would take hundreds of megabytes.
const MAX_TOKENS: usize = 100_000;
const MAX_NESTING: usize = 100;

/// How deep a tree is walked. A run of operators is as deep as it is long.
pub(super) const MAX_DEPTH: usize = 1000;

/// Why a query has no analysis.
pub(super) enum Unread {
    /// PostgreSQL would refuse it too.
    Broken(Fault),
    /// It may well be valid.
    Unsupported(Fault),
}

impl Unread {
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported(Fault::new(ProblemKind::Syntax, None, reason))
    }
}

/// Parses the query and lends its tree to `read`, on a stack that is deep enough for it.
pub(super) fn with_tree<T>(
    tokens: &[Token],
    grammar: &Grammar,
    read: impl FnOnce(&mut Query) -> Result<T, Unread>,
) -> Result<T, Unread> {
    outline::check(tokens).map_err(Unread::Broken)?;
    if tokens.len() > MAX_TOKENS {
        return Err(Unread::unsupported(format!("it is longer than {MAX_TOKENS} tokens")));
    }
    // Joins can nest without parentheses, which the parser's own limit does not see.
    let joins = tokens.iter().filter(|token| token.is_word("join")).count();
    if joins > MAX_DEPTH {
        return Err(Unread::unsupported(format!("it has more than {MAX_DEPTH} joins")));
    }
    let stack = 1024 * (512 + 2 * tokens.len() + 32 * tokens.len().min(MAX_DEPTH) + 128 * joins);
    stacker::maybe_grow(stack, stack, || {
        // The parser makes and drops an error for nearly every name. On line 0 these name no place,
        // which is cheaper, so places are asked for only once the query has failed.
        let parsed = parse(tokens, grammar, 0).or_else(|_| parse(tokens, grammar, 1));
        let mut query = parsed.map_err(Unread::Unsupported)?;
        if let Some(token) = dropped(tokens, &query) {
            return Err(Unread::Unsupported(unreadable(Some(token))));
        }
        read(&mut query)
    })
}

/// Where an identifier of the tree stands in the query's text.
pub(super) fn span_of(ident: &Ident) -> Span {
    ident.span.start.column as usize..ident.span.end.column as usize
}

/// A column's or an alias's name as PostgreSQL keeps it.
pub(super) fn name_of(ident: &Ident) -> &str {
    &ident.value
}

/// Standard SQL with lambdas. Being given tokens, it is never asked about characters.
#[derive(Debug)]
struct WithLambdas;

impl Dialect for WithLambdas {
    fn dialect(&self) -> TypeId {
        TypeId::of::<GenericDialect>()
    }

    fn is_identifier_start(&self, character: char) -> bool {
        GenericDialect.is_identifier_start(character)
    }

    fn is_identifier_part(&self, character: char) -> bool {
        GenericDialect.is_identifier_part(character)
    }

    fn supports_lambda_functions(&self) -> bool {
        true
    }

    fn supports_lambda_keyword_syntax(&self) -> bool {
        false
    }

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    fn supports_group_by_expr(&self) -> bool {
        true
    }

    fn supports_comma_separated_trim(&self) -> bool {
        true
    }
}

fn parse(tokens: &[Token], grammar: &Grammar, line: u64) -> Result<Box<Query>, Fault> {
    let dialect: &dyn Dialect = if grammar.lambdas { &WithLambdas } else { &PostgreSqlDialect {} };
    let mut parser = Parser::new(dialect)
        .with_recursion_limit(MAX_NESTING)
        .with_tokens_with_locations(translate(tokens, grammar, line)?);
    let parsed = parser.parse_query();
    let stop = parser.peek_token_ref();
    let offset = match parsed {
        Ok(query) if stop.token == Parsed::EOF => return Ok(query),
        Ok(_) => Some(stop.span.start.column as usize),
        Err(ParserError::RecursionLimitExceeded) => {
            return Err(Fault::new(ProblemKind::Syntax, None, "it is nested too deeply"));
        }
        Err(error) => error.to_string().rsplit("Column: ").next().and_then(|it| it.parse().ok()),
    };
    Err(unreadable(tokens.iter().find(|token| Some(token.start) == offset)))
}

fn unreadable(token: Option<&Token>) -> Fault {
    let message = match token {
        Some(token) => format!("the SQL at `{:.40}` is not understood", token.text),
        None => "its SQL is not understood".to_owned(),
    };
    Fault::new(ProblemKind::Syntax, token.map(Token::span), message)
}

/// The parser's tokens. All are on one `line`, with byte offsets for columns.
fn translate(tokens: &[Token], grammar: &Grammar, line: u64) -> Result<Vec<TokenWithSpan>, Fault> {
    let mut translated = Vec::with_capacity(tokens.len());
    let types = grammar.row_fields.then(|| cast_types(tokens)).into_iter().flatten();
    let nested = types.filter(|it| is_any(&tokens[it.start], &["array", "map", "row"]));
    let nested: HashMap<_, _> = nested.map(|it| (it.start, &tokens[it])).collect();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let location = |offset: usize| Location::new(line, offset as u64);
        let span = tokenizer::Span::new(location(token.start), location(token.span().end));
        let mut push = |parsed| translated.push(TokenWithSpan::new(parsed, span));
        match token.kind {
            // The parser reads few of these types, so it gets each as one name.
            _ if let Some(data_type) = nested.get(&at) => {
                let words = Vec::from_iter(data_type.iter().map(|token| token.text));
                push(Parsed::make_word(&words.join(" "), Some('"')));
                at += data_type.len() - 1;
            }
            TokenKind::Symbol if grammar.lambdas && token.text == "->" => push(Parsed::Arrow),
            TokenKind::Symbol if grammar.lambdas && token.text == "||" => {
                push(Parsed::StringConcat)
            }
            _ if is_glued(tokens, at) => {
                at += if token.is_word("u") { 2 } else { 1 };
                if tokens[at].kind != TokenKind::String {
                    return Err(unreadable(Some(token)));
                }
                push(Parsed::EscapedStringLiteral(
                    token.text.to_ascii_lowercase() + tokens[at].text,
                ));
            }
            TokenKind::Word if is_any(token, &["isnull", "notnull"]) && !is_label(tokens, at) => {
                let words = if token.is_word("isnull") { "is null" } else { "is not null" };
                words.split(' ').for_each(|word| push(Parsed::make_word(word, None)));
            }
            TokenKind::Word => push(word(tokens, at)),
            TokenKind::Quoted => {
                push(Parsed::make_word(&token.identifier().unwrap_or_default(), Some('"')));
            }
            TokenKind::String => push(string(token.text)),
            TokenKind::Number => push(Parsed::Number(token.text.to_owned(), false)),
            _ => push(symbol(token).ok_or_else(|| unreadable(Some(token)))?),
        }
        at += 1;
    }
    Ok(translated)
}

fn word(tokens: &[Token], at: usize) -> Parsed {
    let neighbours = [tokens[..at].last(), tokens.get(at + 1)];
    // A part of a dotted name is no keyword, whatever other dialects reserve.
    let mut parsed = if neighbours.iter().flatten().any(|token| token.is_symbol(".")) {
        Parsed::Word(Word {
            value: tokens[at].text.to_owned(),
            quote_style: None,
            keyword: Keyword::NoKeyword,
        })
    } else {
        Parsed::make_word(tokens[at].text, None)
    };
    if let Parsed::Word(word) = &mut parsed {
        word.value.truncate(cut(&word.value).len());
        word.value.make_ascii_lowercase();
    }
    parsed
}

fn string(text: &str) -> Parsed {
    if text.starts_with('\'') {
        return Parsed::SingleQuotedString(text[1..text.len() - 1].replace("''", "'"));
    }
    match text.strip_prefix('$').and_then(|rest| rest.find('$')) {
        Some(tag) => Parsed::SingleQuotedString(text[tag + 2..text.len() - tag - 2].to_owned()),
        // Escapes stay as written: two spellings of one text only cost a rebuild.
        None => Parsed::EscapedStringLiteral(text[1..].to_owned()),
    }
}

fn symbol(token: &Token) -> Option<Parsed> {
    Some(match token.text {
        "(" => Parsed::LParen,
        ")" => Parsed::RParen,
        "[" => Parsed::LBracket,
        "]" => Parsed::RBracket,
        "," => Parsed::Comma,
        "." => Parsed::Period,
        ":" => Parsed::Colon,
        "::" => Parsed::DoubleColon,
        ":=" | "=>" => Parsed::RArrow,
        "=" => Parsed::Eq,
        "<>" | "!=" => Parsed::Neq,
        "<" => Parsed::Lt,
        ">" => Parsed::Gt,
        "<=" => Parsed::LtEq,
        ">=" => Parsed::GtEq,
        "+" => Parsed::Plus,
        "-" => Parsed::Minus,
        "*" => Parsed::Mul,
        "/" => Parsed::Div,
        "%" => Parsed::Mod,
        "^" => Parsed::Caret,
        "~" => Parsed::Tilde,
        "~*" => Parsed::TildeAsterisk,
        "!~" => Parsed::ExclamationMarkTilde,
        "!~*" => Parsed::ExclamationMarkTildeAsterisk,
        "@" => Parsed::AtSign,
        "|/" => Parsed::PGSquareRoot,
        "||/" => Parsed::PGCubeRoot,
        // PostgreSQL gives all other operators one precedence, and so does the parser this way.
        text if text.bytes().all(|b| b"+-*/<>=~!@#%^&|`?".contains(&b)) => {
            Parsed::CustomBinaryOperator(text.to_owned())
        }
        _ => return None,
    })
}

/// A word or number that the parser took in and left out of its tree. The printed tree is only a
/// witness here: a false alarm costs precision, never correctness.
fn dropped<'t, 'a>(tokens: &'t [Token<'a>], query: &Query) -> Option<&'t Token<'a>> {
    const NOISE: &[&str] =
        &["as", "outer", "all", "row", "rows", "first", "next", "isnull", "notnull", "array"];
    // How often each word is printed, by a hash of it.
    let mut kept = vec![0_u32; (8 * tokens.len()).next_power_of_two()];
    let slots = kept.len();
    words(&query.to_string()).for_each(|word| kept[word % slots] += 1);
    let mut is_lost = |word: usize| {
        let left = kept[word % slots].checked_sub(1);
        kept[word % slots] = left.unwrap_or(0);
        left.is_none()
    };
    // Other strings are printed with other quotes and escapes.
    let is_printed = |token: &Token| match token.kind {
        TokenKind::String => token.text.starts_with('\''),
        kind => kind != TokenKind::Symbol,
    };
    let mut written =
        tokens.iter().enumerate().filter(|(at, it)| is_printed(it) && !is_glued(tokens, *at));
    written.find(|(_, it)| words(it.text).any(&mut is_lost) && !is_any(it, NOISE)).map(|(_, it)| it)
}

/// A hash of each run of letters and digits, blind to case.
fn words(text: &str) -> impl Iterator<Item = usize> {
    let mix = |hash: u32, byte: &u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    let words = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(move |word| word.iter().fold(0x811c_9dc5, mix) as usize)
}
