//! Variables in all their forms: `@x`, `@{x}_id`, `"@{x}"`, `@'@{x}'`, and a lambda's bare `x`.

use super::{Edit, Expander, Value, time};
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::name::{MAX_IDENTIFIER_BYTES, quote_identifier, quote_literal};
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, string_value};
use crate::compiler::{Diagnostic, Digest, Name, limits};

const HOOK_VARIABLES: [&str; 3] = ["this_env", "schemas", "views"];

impl<'a> Expander<'a> {
    /// The edit for a variable at the token `at`, if there is one.
    pub(super) fn substitute(
        &mut self,
        text: &Text,
        tokens: &[Token],
        at: usize,
    ) -> Result<Option<Edit>, Diagnostic> {
        let token = &tokens[at];
        let previous = tokens[..at].last();
        let next = tokens.get(at + 1);
        let glued = glued(&tokens[at..]);
        let site = |count: usize| text.covering(&tokens[at..at + count]);
        let edit = |count: usize, with: Text| Ok(Some(Edit { tokens: at..at + count, with }));
        match token.kind {
            _ if !glued.is_empty() => {
                let site = site(glued.len());
                let name = self.fill(site.as_str(), &site, true)?;
                let is_alias = previous.is_some_and(|previous| previous.is_word("as"));
                edit(glued.len(), site.replaced(as_name(&name, is_alias)))
            }
            TokenKind::Macro => {
                let site = site(1);
                match self.variable(&token.text[1..], &site)? {
                    Some(value) => edit(1, self.place(value, previous)),
                    None if is_operator(tokens, at) => Ok(None),
                    None if self.runtime.is_none() && is_runtime(&token.text[1..]) => Ok(None),
                    None => Err(self.undefined(&token.text[1..], &site)),
                }
            }
            TokenKind::Word if !self.bound.is_empty() => {
                let is_name = previous.is_some_and(|p| p.is_symbol(".") || p.is_symbol("::"))
                    || next.is_some_and(|next| next.is_symbol("(") || next.is_symbol(":="));
                match self.parameter(token.text).filter(|_| !is_name) {
                    Some(value) => edit(1, self.place(value, previous)),
                    None => Ok(None),
                }
            }
            TokenKind::Quoted if token.text.contains('@') => {
                let site = site(1);
                let name = self.fill(&token.spelling().unwrap_or_default(), &site, false)?;
                edit(1, site.replaced(quote_identifier(&name)))
            }
            TokenKind::Symbol if token.text == "@" => {
                match next.filter(|next| next.start == token.span().end).and_then(string_value) {
                    Some(template) => {
                        let site = site(2);
                        edit(2, site.replaced(quote_literal(&self.fill(&template, &site, false)?)))
                    }
                    None => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// A value in the form that its place needs.
    pub(super) fn place(&self, value: Text, previous: Option<&Token>) -> Text {
        let tokens = value.tokens();
        let follows = |word| previous.is_some_and(|previous| previous.is_word(word));
        let sql = match (tokens.as_slice(), tokens::inside(&tokens)) {
            ([token], _) if follows("as") && token.identifier().is_none() => {
                let name = plain(&value);
                if is_word(&name) { name } else { quote_identifier(&name) }
            }
            ([open, ..], Some(items)) if open.is_symbol("[") && follows("in") => {
                format!("({})", value.covering(items).as_str())
            }
            _ if self.computing && is_name(&tokens) => quote_literal(&plain(&value)),
            _ => return value,
        };
        value.replaced(sql)
    }

    /// Fills in each `@x` and `@{x}` of `template` as plain text. Unless `strict`, an `@x` that is
    /// no variable stays, as it must in an email address.
    pub(super) fn fill(
        &mut self,
        template: &str,
        site: &Text,
        strict: bool,
    ) -> Result<String, Diagnostic> {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some(at) = rest.find('@') {
            let sigil = lexer::lex(&rest[at..]).next();
            let sigil = sigil.filter(|s| matches!(s.kind, TokenKind::Macro | TokenKind::Paste));
            let written = sigil.map_or("@", |sigil| sigil.text);
            let name = written.trim_matches(['@', '{', '}']);
            filled += &rest[..at];
            match self.variable(name, site)? {
                Some(value) if name.eq_ignore_ascii_case("this_model") => filled += value.as_str(),
                Some(value) => filled += &plain(&value),
                None if strict => return Err(self.undefined(name, site)),
                None => filled += written,
            }
            site.within(limits::SQL_BYTES, filled.len())?;
            rest = &rest[at + written.len()..];
        }
        Ok(filled + rest)
    }

    pub(super) fn is_variable(&self, name: &str) -> bool {
        let has_value = self.value(name).is_some() || self.parameter(name).is_some();
        let is_known = has_value || is_runtime(name) || self.definition(name).is_some();
        is_known && self.defined_function(name).is_none()
    }

    fn parameter(&self, name: &str) -> Option<Text> {
        let mut bound = self.bound.iter().rev();
        bound.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.clone())
    }

    /// The position of the `@DEF` that `name` means here.
    pub(super) fn definition(&self, name: &str) -> Option<usize> {
        let definitions = &self.locals.definitions;
        let open = self.defining.iter().filter(|at| definitions[**at].0 == name).min();
        let visible = &definitions[..open.copied().unwrap_or(definitions.len())];
        visible.iter().rposition(|(known, _)| known == name)
    }

    /// Runs `action` inside the `@DEF` at `position`, which sees none of its caller's parameters.
    pub(super) fn within<T>(&mut self, position: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        let bound = std::mem::take(&mut self.bound);
        self.defining.push(position);
        let result = action(self);
        self.defining.pop();
        self.bound = bound;
        result
    }

    /// The SQL that `@name` stands for.
    pub(super) fn variable(&mut self, name: &str, site: &Text) -> Result<Option<Text>, Diagnostic> {
        let name = name.to_lowercase();
        if let Some(value) = self.parameter(&name) {
            return Ok(Some(value));
        }
        if let Some(position) = self.definition(&name).filter(|_| !self.given.contains_key(&name)) {
            let (_, value) = &self.locals.definitions[position];
            return self.within(position, |this| this.expand(value)).map(Some);
        }
        let (value, cast) = match (self.runtime_value(&name), self.value(&name)) {
            (Some((value, cast)), _) => (self.given.get(&name).cloned().unwrap_or(value), cast),
            (None, Some(value)) => (value.clone(), None),
            (_, None) if name == "gateway" => (Value::Text(self.gateway().into()), None),
            (_, None) => return Ok(None),
        };
        let Some(sql) = value.sql() else {
            return Err(site
                .error(format!("the variable `{name}` holds a map, which has no form in SQL"))
                .hint(format!("read it in a Jinja block, with `var('{name}')`")));
        };
        Ok(Some(site.replaced(match cast {
            Some("TIMESTAMP") if !self.is_foreign() => {
                format!("CAST({sql} AS {})", self.target().fine_timestamp())
            }
            Some(data_type) => format!("CAST({sql} AS {data_type})"),
            None => sql,
        })))
    }

    pub(super) fn runtime_value(&mut self, name: &str) -> Option<(Value, Option<&'static str>)> {
        let runtime = self.runtime.as_ref()?;
        match name {
            "runtime_stage" => {
                self.seen.stage = true;
                Some((Value::Text(runtime.stage.name().into()), None))
            }
            "this_model" => {
                self.seen.this_model = true;
                let Name { schema, table } = runtime.model?;
                Some((Value::Sql(format!("{}.{}", self.quote(schema), self.quote(table))), None))
            }
            _ => {
                let found = runtime.times.get(name)?;
                // No stand-in for an hour differs from every literal.
                self.seen.time_decides |= name.ends_with("_hour");
                Some(found)
            }
        }
    }

    pub(super) fn gateway(&self) -> &'a str {
        self.locals.gateway.as_deref().unwrap_or(&self.globals.default_gateway)
    }

    /// Every variable that has a value, those that hide others first.
    pub(super) fn values(&self) -> impl Iterator<Item = &super::Variables> {
        let gateway = self.globals.gateways.get(self.gateway());
        [&self.given, &self.locals.blueprint]
            .into_iter()
            .chain(gateway)
            .chain([&self.globals.variables])
    }

    pub(super) fn value(&self, name: &str) -> Option<&Value> {
        self.values().find_map(|variables| variables.get(name))
    }

    /// A digest of all that the unexpanded `source` could draw on, in any branch.
    pub fn digest_of_inputs(&self, source: &str) -> Digest {
        let definitions = self.locals.definitions.iter();
        let definitions: String = definitions
            .map(|(name, value)| format!("{name} {};", tokens::normalise(value.as_str())))
            .collect();
        let library = if source.contains('{') { self.globals.jinja.source() } else { "" };
        let mentions = [source, &definitions, library].concat().to_lowercase();
        let (python, code) = self.python_inputs(&mentions);
        let mentions = mentions + &code.to_lowercase();
        let values = self.values().flatten().filter(|(name, _)| mentions.contains(name.as_str()));
        let values = values.flat_map(|(name, value)| [Digest::of(name), value.digest()]);
        Digest::of_parts(
            values.chain(python).chain([source, &definitions, library].map(Digest::of)),
        )
    }

    fn undefined(&self, name: &str, site: &Text) -> Diagnostic {
        let name = name.to_lowercase();
        let error = |fault: &str| site.error(format!("`@{name}` {fault}"));
        if HOOK_VARIABLES.contains(&name.as_str()) {
            return error("is known only in `before_all` and `after_all`")
                .hint("a model is the same in every environment");
        }
        if self.runtime.is_some() && time::is_variable(&name) {
            return error("has no value here: only incremental models are built by interval")
                .hint("the time of the build is `@execution_ds`, `@execution_ts` and so on");
        }
        if is_runtime(&name) {
            return error("has no value here");
        }
        let defined = self.locals.definitions.iter().chain(&self.bound).map(|(name, _)| name);
        let known = self.values().flat_map(|values| values.keys()).chain(defined).cloned();
        let known = known.chain(time::names()).chain(["this_model".into()]);
        site.error(format!("unknown variable `@{name}`"))
            .hint("set it under `variables` in the config, or with `@DEF`")
            .suggest(&format!("@{name}"), known.map(|name| format!("@{name}")))
    }
}

fn is_runtime(name: &str) -> bool {
    let name = name.to_lowercase();
    time::is_variable(&name) || name == "this_model" || name == "runtime_stage"
}

/// Whether the `@` of the token at `at` ends one of PostgreSQL's operators `@@` and `<@`.
pub fn is_operator(tokens: &[Token], at: usize) -> bool {
    tokens[..at].last().is_some_and(|previous| {
        previous.span().end == tokens[at].start
            && (previous.is_symbol("@")
                || previous.is_symbol("<") && tokens[at].text.eq_ignore_ascii_case("@array"))
    })
}

/// The tokens at the start that make one name with a variable pasted in: `@{x}`, `id_@x`.
fn glued<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    use TokenKind::{Macro, Number, Paste, Word};
    let is_part = |at: &usize| match tokens[*at].kind {
        Word | Paste => true,
        Number => *at > 0,
        Macro => !tokens.get(at + 1).is_some_and(|next| next.is_symbol("(")),
        _ => false,
    };
    let touches = |at: &usize| *at == 0 || tokens[at - 1].span().end == tokens[*at].start;
    // Each token of a run is tried in turn, and no name has this many parts.
    let most = tokens.len().min(2 * MAX_IDENTIFIER_BYTES);
    let run = &tokens[..(0..most).take_while(|at| is_part(at) && touches(at)).count()];
    let pastes = |token: &Token| token.kind == Paste || token.kind == Macro && run.len() > 1;
    if run.iter().any(pastes) { run } else { &[] }
}

/// Pasted text as a name, so that a value with spaces or quotes in it cannot become SQL.
fn as_name(text: &str, is_alias: bool) -> String {
    let is_number = !is_alias && !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    if is_number || is_word(text) || !is_alias && text.split('.').all(is_word) {
        return text.to_owned();
    }
    quote_identifier(&text.to_ascii_lowercase())
}

/// A value that stands beside a dot, where a string can only mean a name: `@schema.orders`.
pub fn as_part_of_name(value: Text) -> Text {
    match value.tokens().as_slice() {
        [token] if let Some(name) = string_value(token) => value.replaced(quote_identifier(&name)),
        _ => value,
    }
}

fn is_word(text: &str) -> bool {
    lexer::lex(text).next().is_some_and(|token| token.kind == TokenKind::Word && token.text == text)
}

fn is_name(tokens: &[Token]) -> bool {
    tokens::dotted(tokens).is_some_and(|(_, rest)| rest.is_empty())
        && !tokens::is_any(&tokens[0], &["true", "false", "null"])
}

/// A value without its quotes. Of `t.c` it is the last part, and of a cast what is cast.
pub fn plain(value: &Text) -> String {
    let tokens = value.tokens();
    let token = match tokens.as_slice() {
        [cast, _, literal, as_, _, _] if cast.is_word("cast") && as_.is_word("as") => literal,
        [.., last] if tokens.len() == 1 || is_name(&tokens) => last,
        _ => return value.as_str().to_owned(),
    };
    match token.kind {
        TokenKind::Quoted => token.spelling().unwrap_or_default().into_owned(),
        _ => string_value(token).unwrap_or_else(|| token.text.to_owned()),
    }
}
