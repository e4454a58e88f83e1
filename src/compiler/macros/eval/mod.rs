//! Works out the constant expressions that macros branch on, without a database.

use std::cmp::Ordering;

use crate::compiler::Diagnostic;
use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::limits;
use crate::compiler::name::quote_literal;
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, string_value};

mod operations;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Constant>),
}

pub fn evaluate(text: &Text) -> Result<Constant, Diagnostic> {
    text.within(limits::CONDITION_BYTES, text.as_str().len())?;
    let tokens = text.tokens();
    let mut parser = Parser { text, rest: &tokens, depth: 0 };
    let value = parser.expression(0)?;
    if parser.rest.is_empty() { Ok(value) } else { Err(parser.stuck()) }
}

impl Constant {
    /// Whether it counts as true: anything but NULL, false, zero and what is empty.
    pub fn holds(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(value) => *value,
            Self::Integer(value) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
        }
    }

    pub fn sql(&self) -> String {
        match self {
            Self::Null => "NULL".into(),
            Self::Bool(value) => value.to_string().to_uppercase(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) => quote_literal(text),
            Self::List(items) => {
                format!("({})", items.iter().map(Self::sql).collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn truth(&self) -> Option<bool> {
        (*self != Self::Null).then(|| self.holds())
    }
}

struct Parser<'t> {
    text: &'t Text,
    rest: &'t [Token<'t>],
    depth: usize,
}

/// How tightly `NOT`, comparisons and signs bind.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 8;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "or" => 1,
        "and" => 2,
        "=" | "==" | "<>" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "is" | "in" | "between" | "like" | "ilike" | "not" => COMPARISON,
        "||" => 5,
        "+" | "-" => 6,
        "*" | "/" | "%" => 7,
        "::" => 9,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Reads on while operators bind tighter than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Constant, Diagnostic> {
        self.text.within(limits::MACRO_DEPTH, self.depth + 1)?;
        self.depth += 1;
        let mut value = self.operand()?;
        while let Some(token) = self.rest.first()
            && let operator = token.text.to_lowercase()
            && let Some(level) = precedence(&operator).filter(|level| *level > floor)
        {
            self.rest = &self.rest[1..];
            value = self.infix(value, &operator, level, token)?;
        }
        self.depth -= 1;
        Ok(value)
    }

    fn infix(
        &mut self,
        left: Constant,
        operator: &str,
        level: u8,
        token: &Token,
    ) -> Result<Constant, Diagnostic> {
        let result = match operator {
            "not" => {
                let negated =
                    ["in", "between", "like", "ilike"].into_iter().find(|word| self.take(word));
                let negated = negated.ok_or_else(|| self.stuck())?;
                return Ok(not(&self.infix(left, negated, level, token)?));
            }
            "is" => {
                let negated = self.take("not") != (self.take("distinct") && self.take("from"));
                Ok(Constant::Bool((left == self.expression(level)?) != negated))
            }
            "between" => {
                let low = self.expression(level)?;
                self.expect("and")?;
                let high = self.expression(level)?;
                operations::binary(&left, ">=", &low).and_then(|above| {
                    operations::binary(&above, "and", &operations::binary(&left, "<=", &high)?)
                })
            }
            "::" => operations::cast(left, &self.word()?),
            _ => operations::binary(&left, operator, &self.expression(level)?),
        };
        result.map_err(|message| self.text.error_at(token.span(), message))
    }

    fn operand(&mut self) -> Result<Constant, Diagnostic> {
        let Some((token, rest)) = self.rest.split_first() else { return Err(self.stuck()) };
        let start = std::mem::replace(&mut self.rest, rest);
        let word = token.text.to_lowercase();
        let result = match (token.kind, word.as_str()) {
            (TokenKind::String, _) => Ok(Constant::Text(string_value(token).unwrap_or_default())),
            (TokenKind::Number, _) => operations::number(token.text),
            (_, "null") => Ok(Constant::Null),
            (_, "true" | "false") => Ok(Constant::Bool(word == "true")),
            (_, "not") => Ok(not(&self.expression(NOT)?)),
            (_, "-" | "+") => {
                operations::binary(&Constant::Integer(0), &word, &self.expression(SIGN)?)
            }
            (_, "array") if self.take("[") => Ok(Constant::List(self.list("]")?)),
            (_, "[") => Ok(Constant::List(self.list("]")?)),
            (_, "(") => Ok(match <[Constant; 1]>::try_from(self.list(")")?) {
                Ok([only]) => only,
                Err(items) => Constant::List(items),
            }),
            (_, "case") => return self.case(),
            (_, "cast") if self.take("(") => {
                let value = self.expression(0)?;
                self.expect("as")?;
                let data_type = self.word()?;
                self.expect(")")?;
                operations::cast(value, &data_type)
            }
            (TokenKind::Word, _) if self.take("(") => operations::function(&word, self.list(")")?),
            _ => {
                self.rest = start;
                return Err(self.stuck());
            }
        };
        result.map_err(|message| self.text.error_at(token.span(), message))
    }

    fn list(&mut self, close: &str) -> Result<Vec<Constant>, Diagnostic> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.expression(0)?);
            if !self.take(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn case(&mut self) -> Result<Constant, Diagnostic> {
        let is_simple = tokens::after(self.rest, "when").is_none();
        let subject = if is_simple { Some(self.expression(0)?) } else { None };
        let mut chosen = None;
        while self.take("when") {
            let test = self.expression(0)?;
            self.expect("then")?;
            let value = self.expression(0)?;
            let equals = |subject| operations::compare(subject, &test) == Some(Ordering::Equal);
            chosen = chosen.or(subject.as_ref().map_or(test.holds(), equals).then_some(value));
        }
        let otherwise = if self.take("else") { self.expression(0)? } else { Constant::Null };
        self.expect("end")?;
        Ok(chosen.unwrap_or(otherwise))
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.rest.first().is_some_and(|token| token.text.eq_ignore_ascii_case(text));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.take(text) { Ok(()) } else { Err(self.stuck()) }
    }

    fn word(&mut self) -> Result<String, Diagnostic> {
        let word = self.rest.first().and_then(Token::identifier).ok_or_else(|| self.stuck())?;
        self.rest = &self.rest[1..];
        Ok(word.into_owned())
    }

    fn stuck(&self) -> Diagnostic {
        let Some(token) = self.rest.first() else {
            return self.text.error("this expression is incomplete");
        };
        self.text
            .error_at(token.span(), format!("`{}` has no value before the query runs", token.text))
            .hint("a macro's condition is made of literals and variables; for rows, use CASE")
    }
}

fn not(value: &Constant) -> Constant {
    value.truth().map_or(Constant::Null, |truth| Constant::Bool(!truth))
}
