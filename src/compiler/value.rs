//! Reads a piece of text as a list, a name, a string and so on, as headers and macros write them.

use std::collections::BTreeMap;

use super::lexer::{Token, TokenKind};
use super::name::cut;
use super::text::Text;
use super::tokens::{self, string_value};
use super::{Diagnostic, Name};

impl Text {
    /// The items of `(a, b)`, `[a, b]` or `ARRAY[a, b]`. Anything else is its own items.
    pub fn list(&self) -> Vec<Text> {
        let tokens = self.tokens();
        self.items_of(tokens::inside(tokens::skip(&tokens, "array")).unwrap_or(&tokens))
    }

    /// The parts between its outermost commas.
    pub fn items(&self) -> Vec<Text> {
        self.items_of(&self.tokens())
    }

    pub fn items_of(&self, tokens: &[Token]) -> Vec<Text> {
        tokens::split_commas(tokens).into_iter().map(|item| self.covering(item)).collect()
    }

    /// `'text'`, `"text"`, or text without spaces.
    pub fn string(&self) -> Result<String, Diagnostic> {
        let tokens = self.tokens();
        let is_joined = tokens.windows(2).all(|pair| pair[0].span().end == pair[1].start);
        match tokens.as_slice() {
            [token] if token.kind == TokenKind::Quoted => token.spelling().map(String::from),
            [first, ..] if first.kind == TokenKind::String => {
                tokens.iter().map(string_value).collect()
            }
            [first, ..] if is_joined && !tokens::opens(first) => {
                Some(self.covering(&tokens).as_str().to_owned())
            }
            _ => None,
        }
        .ok_or_else(|| self.expected("text such as 'abc'"))
    }

    /// Text whose letter case means nothing.
    pub fn keyword(&self) -> Result<String, Diagnostic> {
        Ok(self.string()?.to_lowercase())
    }

    /// The value that goes with the keyword written here.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
        let written = self.keyword()?;
        let names = || choices.iter().map(|(name, _)| name);
        let chosen = choices.iter().find(|(name, _)| *name == written);
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            self.error(format!("`{written}` is not one of {}", tokens::listed(names())))
                .suggest(&written, names())
        })
    }

    pub fn boolean(&self) -> Result<bool, Diagnostic> {
        match self.keyword().as_deref() {
            Ok("true" | "yes" | "1") => Ok(true),
            Ok("false" | "no" | "0") => Ok(false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    pub fn count(&self) -> Result<u32, Diagnostic> {
        let count = self.string().ok().and_then(|text| text.parse().ok());
        count.ok_or_else(|| self.expected("a whole number"))
    }

    pub fn positive(&self) -> Result<u32, Diagnostic> {
        let count = self.count().ok().filter(|count| *count > 0);
        count.ok_or_else(|| self.expected("a whole number above 0"))
    }

    /// A column's or a role's name, folded as PostgreSQL folds it. It may be given as a string.
    pub fn identifier(&self) -> Result<String, Diagnostic> {
        let tokens = self.tokens();
        match tokens::inside(&tokens).unwrap_or(&tokens) {
            [token] => token
                .identifier()
                .map(String::from)
                .or_else(|| string_value(token).map(|name| cut(&name).to_ascii_lowercase())),
            _ => None,
        }
        .filter(|name| !name.is_empty())
        .ok_or_else(|| self.expected("a name"))
    }

    /// A relation's name. It may be given as a string.
    pub fn name(&self) -> Result<Name, Diagnostic> {
        let quoted = match self.tokens().as_slice() {
            [token] => string_value(token),
            _ => None,
        };
        let name = quoted.as_deref().unwrap_or(self.as_str()).parse();
        name.map_err(|_| self.expected("a name like `schema.table`"))
    }

    /// `name`, or `name(arguments)`: the name, and the text between the brackets.
    pub fn call(&self) -> Result<(Text, Text), Diagnostic> {
        match self.tokens().as_slice() {
            [name, rest @ ..] if name.kind != TokenKind::Symbol => {
                let arguments = if rest.is_empty() { Some(rest) } else { tokens::inside(rest) };
                arguments.map(|arguments| (self.slice(name.span()), self.covering(arguments)))
            }
            _ => None,
        }
        .ok_or_else(|| self.expected("a name, with any options in parentheses"))
    }

    /// `key := value`, or with another of `signs` between them.
    pub fn pair(&self, signs: &[&str]) -> Option<(Text, Text)> {
        match self.tokens().as_slice() {
            [key, sign, value @ ..] if signs.contains(&sign.text) && !value.is_empty() => {
                Some((self.slice(key.span()), self.covering(value)))
            }
            _ => None,
        }
    }

    /// A list of `key = value` or `key := value`.
    pub fn pairs(&self) -> Result<Vec<(Text, Text)>, Diagnostic> {
        let pair = |item: Text| {
            item.pair(&["=", ":=", "=>"]).ok_or_else(|| item.expected("`name := value`"))
        };
        self.list().into_iter().map(pair).collect()
    }

    /// Like [`Text::pairs`], by their keys in lower case.
    pub fn named(&self) -> Result<BTreeMap<String, Text>, Diagnostic> {
        self.pairs()?.into_iter().map(|(key, value)| Ok((key.keyword()?, value))).collect()
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let tokens = self.tokens();
        let outer: Vec<_> = tokens::outer(&tokens).map(|(_, token)| token).collect();
        let runs_on = outer.windows(2).any(|pair| {
            let is_end = pair[0].kind != TokenKind::Symbol || tokens::closes(pair[0]);
            is_end && pair[1].kind == TokenKind::Word && pair[0].span().end < pair[1].start
        });
        let error = self.error(format!("expected {what}"));
        if runs_on { error.hint("is a comma missing?") } else { error }
    }
}
