//! Expands `@` macros, text to text. Whatever no macro touches is copied as it was written.

mod arguments;
mod clauses;
mod control;
mod dialect;
mod eval;
pub mod jinja;
mod namespaces;
mod python;
mod scope;
mod sql;
mod tidy;
pub mod time;
mod variables;

use std::ops::Range;

pub use arguments::Arguments;
pub use dialect::Dialect;
pub use scope::{Globals, Locals, Runtime, Stage, Value, Variables};

use super::lexer::{Token, TokenKind};
use super::python::Decorator;
use super::text::Text;
use super::{Diagnostic, Name, Target, limits, tokens};

/// Every text that is expanded costs its length, and this much more.
const STEP_BYTES: usize = 64;

/// The names of a relation's columns, where they are known.
pub type Columns<'a> = &'a dyn Fn(&Name) -> Option<Vec<String>>;

pub struct Expander<'a> {
    globals: &'a Globals,
    locals: &'a Locals,
    columns: Columns<'a>,
    runtime: Option<Runtime<'a>>,
    /// An audit's arguments, a test's `vars` or a hook's variables. They hide all others.
    given: Variables,
    /// The parameters of the lambdas being applied, innermost last.
    bound: Vec<(String, Text)>,
    /// The `@DEF`s being expanded. Inside one, its name means what it meant before.
    defining: Vec<usize>,
    /// Whether the text is a condition, in which a variable that holds a name counts as a string.
    computing: bool,
    /// Whether the text has been translated, and so is no longer in the model's dialect.
    is_translated: bool,
    depth: usize,
    work: usize,
    pub seen: Seen,
}

/// What the expansions so far depended on.
#[derive(Debug, Default)]
pub struct Seen {
    /// The result may take another shape at another time.
    pub time_decides: bool,
    pub stage: bool,
    pub this_model: bool,
    /// Python wrote or translated some of it.
    pub python: bool,
    /// A macro had to go on without a relation's columns. The result is fit only for analysis.
    pub unknown_columns: Option<Diagnostic>,
}

/// A run of tokens, and what replaces it.
struct Edit {
    tokens: Range<usize>,
    with: Text,
}

/// `@name(arguments)`, unexpanded.
struct Call<'t> {
    /// In lower case.
    name: String,
    site: Text,
    arguments: Vec<Text>,
    /// The tokens before it.
    before: &'t [Token<'t>],
}

impl<'a> Expander<'a> {
    /// For headers: it leaves time variables and `@this_model` for a later expansion.
    pub fn new(globals: &'a Globals, locals: &'a Locals, columns: Columns<'a>) -> Self {
        Self {
            globals,
            locals,
            columns,
            runtime: None,
            given: Variables::new(),
            bound: Vec::new(),
            defining: Vec::new(),
            computing: false,
            is_translated: false,
            depth: 0,
            work: 0,
            seen: Seen::default(),
        }
    }

    pub fn at(self, runtime: Runtime<'a>) -> Self {
        Self { runtime: Some(runtime), ..self }
    }

    pub fn given(self, given: Variables) -> Self {
        Self { given, ..self }
    }

    pub fn expand(&mut self, text: &Text) -> Result<Text, Diagnostic> {
        self.spend(text)?;
        if self.bound.is_empty() && !text.as_str().contains('@') {
            return Ok(text.clone());
        }
        text.within(limits::MACRO_DEPTH, self.depth + 1)?;
        self.depth += 1;
        let expanded = self.rewrite(text);
        self.depth -= 1;
        expanded
    }

    pub fn budget(&self) -> &'a limits::Budget {
        &self.globals.budget
    }

    pub fn globals(&self) -> &'a Globals {
        self.globals
    }

    pub fn target(&self) -> Target {
        self.globals.destination.target
    }

    /// A statement in the warehouse's dialect, mended and fit to be pasted into a larger one.
    pub fn checked(&self, statement: Text) -> Result<Text, Diagnostic> {
        tidy::checked(statement, &self.globals.destination)
    }

    fn spend(&mut self, text: &Text) -> Result<(), Diagnostic> {
        self.charge(text.as_str().len() + STEP_BYTES, text)?;
        text.within(limits::SQL_BYTES, text.as_str().len())
    }

    /// Accounts for work that `at` causes.
    fn charge(&mut self, bytes: usize, at: &Text) -> Result<(), Diagnostic> {
        self.work += bytes;
        self.budget().spend(limits::PROJECT_MACRO_BYTES, bytes, |message| at.error(message))?;
        at.within(limits::MODEL_MACRO_BYTES, self.work)
    }

    fn rewrite(&mut self, text: &Text) -> Result<Text, Diagnostic> {
        let tokens = text.tokens();
        let mut output = text.replaced("");
        let (mut at, mut copied) = (0, 0);
        while at < tokens.len() {
            let Some(Edit { tokens: mut edited, mut with }) = self.edit(text, &tokens, at)? else {
                at += 1;
                continue;
            };
            self.spend(&with)?;
            let next = tokens.get(edited.end);
            if with.is_blank() && next.is_some_and(|next| next.is_symbol(",")) {
                edited.end += 1;
            } else if next.is_some_and(|next| next.is_symbol("::")) && with.tokens().len() > 1 {
                with = with.replaced(format!("({})", with.as_str()));
            } else if next.into_iter().chain(tokens[..edited.start].last()).any(|it| it.text == ".")
            {
                with = variables::as_part_of_name(with);
            }
            join(&mut output, &text.slice(copied..tokens[edited.start].start.max(copied)));
            join(&mut output, &with);
            (at, copied) = (edited.end, tokens[edited.end - 1].span().end);
        }
        join(&mut output, &text.slice(copied..text.as_str().len()));
        self.spend(&output)?;
        Ok(output)
    }

    /// What to do at the token `at`, if anything.
    fn edit(
        &mut self,
        text: &Text,
        tokens: &[Token],
        at: usize,
    ) -> Result<Option<Edit>, Diagnostic> {
        let token = &tokens[at];
        if token.kind == TokenKind::Macro
            && let Some(open) = tokens.get(at + 1).filter(|next| next.is_symbol("("))
            && let name = token.text[1..].to_lowercase()
            && (!self.is_variable(&name)
                || open.start == token.span().end && built_in().any(|it| it == name))
            && !variables::is_operator(tokens, at)
        {
            let Some(close) = tokens::closing(tokens, at + 1) else {
                return Err(text.error_at(open.span(), "this `(` is never closed"));
            };
            let call = Call {
                name,
                site: text.slice(token.span()),
                arguments: text.items_of(&tokens[at + 2..close]),
                before: &tokens[..at],
            };
            if let Some(edit) = self.clause(&call, tokens, close + 1)? {
                return Ok(Some(edit));
            }
            return Ok(Some(Edit { tokens: at..close + 1, with: self.call(&call)? }));
        }
        self.substitute(text, tokens, at)
    }

    fn call(&mut self, call: &Call) -> Result<Text, Diagnostic> {
        let name = call.name.as_str();
        if let Some(function) = self.defined_function(name) {
            let arguments = self.expand_all(&call.arguments)?;
            return self.apply(&function, arguments, &call.site);
        }
        let python = &self.globals.python.sources;
        if let Some(file) = python.file_of(Decorator::Macro, name) {
            return self.python_macro(call, file);
        }
        if let Some((_, function)) = control::MACROS.iter().find(|(known, _)| *known == name) {
            return function(self, call);
        }
        if let Some((_, function)) = sql::MACROS.iter().find(|(known, _)| *known == name) {
            let arguments = self.expand_all(&call.arguments)?;
            let call = Call { name: name.into(), site: call.site.clone(), arguments, ..*call };
            if let Some(deferred) = self.deferred(&call) {
                return Ok(deferred);
            }
            return Ok(call.site.replaced(function(self, &call)?));
        }
        let defined = self.locals.definitions.iter().map(|(name, _)| name.as_str());
        let defined = defined.chain(python.declared(Decorator::Macro).map(|(name, _)| name));
        let defined = defined.map(|name| format!("@{name}"));
        let known = built_in().map(|name| format!("@{}", name.to_uppercase())).chain(defined);
        let written = call.site.as_str();
        Err(call.site.error(format!("unknown macro `{written}`")).suggest(written, known))
    }

    fn expand_all(&mut self, texts: &[Text]) -> Result<Vec<Text>, Diagnostic> {
        texts.iter().map(|text| self.expand(text)).collect()
    }
}

fn built_in() -> impl Iterator<Item = &'static str> {
    let names = control::MACROS.iter().map(|(name, _)| *name);
    let names = names.chain(sql::MACROS.iter().map(|(name, _)| *name));
    names.chain(clauses::MACROS.iter().map(|(name, _)| *name))
}

/// Appends `text`, with a space where two tokens would otherwise fuse, as `-` and `-1` would.
fn join(output: &mut Text, text: &Text) {
    let class = |c: char| match c {
        _ if c.is_alphanumeric() || "_$'\"".contains(c) => Some(true),
        _ => "+-*/<>=~!@#%^&|`?".contains(c).then_some(false),
    };
    let last = output.as_str().chars().next_back().and_then(class);
    if last.is_some() && last == text.as_str().chars().next().and_then(class) {
        output.push(" ");
    }
    output.append(text);
}

#[cfg(test)]
mod tests;
