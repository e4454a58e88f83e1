//! Jinja blocks and the macro files they share, under limits on depth, steps and output.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use minijinja::value::{Kwargs, Rest, ValueOrKwargs};
use minijinja::{
    AutoEscape, Environment, Error, ErrorKind, OutputSpan, OutputSpanKind, State, UndefinedBehavior,
};

use super::time::Times;
use super::{Columns, Expander, Value, Variables, eval, namespaces, time};
use crate::compiler::Diagnostic;
use crate::compiler::lexer::Span;
use crate::compiler::limits::{self, Limit};
use crate::compiler::text::{Report, Text};

/// An instruction costs one, and so do 64 bytes of any value.
const FUEL: u64 = limits::JINJA_STEPS.most as u64;
/// What one unit of fuel counts as, in an expander's work.
const FUEL_BYTES: usize = 4;
const MAX_RECURSION: usize = 200;
/// Jinja recurses over long expressions and over the values it builds. The pages of this stack
/// cost nothing until they are used.
pub const STACK_BYTES: usize = 256 << 20;
const LIBRARY: &str = "macros";

/// The macro files of a project as one template, so that they can call each other.
#[derive(Clone, Debug, Default)]
pub struct Library {
    source: String,
    /// Each file, and where it starts in `source`.
    files: Vec<(usize, Text)>,
    names: BTreeSet<String>,
    /// Every word in its tags, since any may be a variable.
    words: BTreeSet<String>,
    /// Holds the compiled template.
    environment: Option<Environment<'static>>,
}

impl Library {
    /// A file with a fault is left out.
    pub fn new(files: impl Iterator<Item = Text>, report: &Report) -> Self {
        let mut library = Self::default();
        for file in files.filter(|file| report.keep(compile(file)).is_some()) {
            for tag in tags(file.as_str()).map(|tag| &file.as_str()[tag]) {
                if tag.starts_with("{%") && words(tag).next() == Some("macro") {
                    library.names.extend(words(tag).nth(1).map(String::from));
                }
                library.words.extend(words(tag).map(String::from));
            }
            library.files.push((library.source.len(), file.clone()));
            library.source.extend([file.as_str(), "\n"]);
        }
        if let Some((_, first)) = library.files.first() {
            library.environment = report.keep(compile(&first.replaced(&library.source)));
        }
        library
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The error at its place: in one of these files, or else in `template`.
    fn blame(&self, error: &Error, template: &Text) -> Diagnostic {
        let at = error.range().unwrap_or_default().start;
        let file = self.files.iter().rfind(|(start, _)| *start <= at);
        match file.filter(|_| error.name() == Some(LIBRARY)) {
            Some((start, file)) => explain(error, file, *start),
            None => explain(error, template, 0),
        }
    }
}

fn compile(macros: &Text) -> Result<Environment<'static>, Diagnostic> {
    check_tags(macros).and_then(|()| namespaces::check(macros))?;
    let mut environment = environment();
    stacker::grow(STACK_BYTES, || {
        let added = environment.add_template_owned(LIBRARY, macros.as_str().to_owned());
        added.map_err(|error| explain(&error, macros, 0))
    })?;
    Ok(environment)
}

impl Expander<'_> {
    /// Renders a Jinja block. The `@` macros in its output are still to be expanded.
    pub fn jinja(&mut self, block: &Text) -> Result<Text, Diagnostic> {
        self.spend(block)?;
        check_tags(block).and_then(|()| namespaces::check(block))?;
        let library = &self.globals.jinja;
        let code = block.as_str();
        let mut mentioned: BTreeSet<_> = tags(code).flat_map(|tag| words(&code[tag])).collect();
        let imports: Vec<_> =
            mentioned.iter().copied().filter(|name| library.names.contains(*name)).collect();
        let mut source = block.replaced("");
        if !imports.is_empty() {
            source.push(&format!("{{% from '{LIBRARY}' import {} %}}", imports.join(", ")));
            mentioned.extend(library.words.iter().map(String::as_str));
            self.seen.time_decides |= library.words.iter().any(|word| time::is_variable(word));
        }
        self.seen.time_decides |= computes_with_time(code);
        source.append(block);
        source.push("{{ _meter() }}");

        let mut environment = library.environment.clone().unwrap_or_else(environment);
        self.expose(&mut environment, &mentioned, block)?;
        // A block that does not reach its end is taken to have burnt all of its fuel.
        let burnt = Arc::new(AtomicU64::new(FUEL));
        let meter = burnt.clone();
        environment.add_function("_meter", move |state: &State| {
            meter.store(state.fuel_levels().map_or(0, |(burnt, _)| burnt), Ordering::Relaxed);
            ""
        });
        let render = || environment.template_from_str(source.as_str())?.render_with_spans(());
        let rendered =
            stacker::grow(STACK_BYTES, || render().map_err(|error| library.blame(&error, &source)));
        self.burn(burnt.load(Ordering::Relaxed), block)?;
        let (output, spans) = rendered?;

        let text = traced(&source, &output, spans);
        self.spend(&text)?;
        Ok(text)
    }

    /// Accounts for the fuel of a template.
    pub fn burn(&mut self, fuel: u64, template: &Text) -> Result<(), Diagnostic> {
        self.charge(fuel as usize * FUEL_BYTES + template.as_str().len(), template)
    }

    pub fn times(&self) -> Option<&Times> {
        self.runtime.as_ref().map(|runtime| &runtime.times)
    }

    pub fn columns(&self) -> Columns<'_> {
        self.columns
    }

    /// The variables that it was [given](Self::given).
    pub fn overrides(&self) -> &Variables {
        &self.given
    }

    /// Gives Jinja its functions, and those of `names` that are variables.
    fn expose(
        &mut self,
        environment: &mut Environment,
        names: &BTreeSet<&str>,
        block: &Text,
    ) -> Result<(), Diagnostic> {
        for name in names.iter().copied() {
            let value = self.given.get(name).cloned().or_else(|| Some(self.runtime_value(name)?.0));
            if let Some(value) = value.as_ref().or(self.locals.blueprint.get(name)) {
                environment.add_global(name.to_owned(), convert(value, block));
            }
        }
        let gateway = self.gateway().to_owned();
        environment.add_function("gateway", move || gateway.clone());
        if names.contains("var") {
            self.charge(self.values().flat_map(Variables::values).map(Value::size).sum(), block)?;
            environment.add_function("var", lookup(self.values(), block));
        }
        environment
            .add_function("blueprint_var", lookup([&self.locals.blueprint].into_iter(), block));
        Ok(())
    }
}

/// The `output` of `source`, with each part blamed on what made it.
pub fn traced(source: &Text, output: &str, spans: Vec<OutputSpan>) -> Text {
    let mut text = source.replaced("");
    for span in spans {
        let (from, part) = (span.source_range(), &output[span.output_range()]);
        if span.kind() == OutputSpanKind::Raw && source.as_str().get(from.clone()) == Some(part) {
            text.copy(source, from);
        } else {
            text.append(&source.generate(from, part));
        }
    }
    text
}

/// Whether a time variable is used for anything but being printed where it stands.
fn computes_with_time(block: &str) -> bool {
    let tags = || tags(block).map(|tag| &block[tag]);
    let captures = tags()
        .flat_map(words)
        .any(|word| ["endset", "endmacro", "endfilter", "endcall"].contains(&word));
    tags()
        .filter(|tag| words(tag).any(time::is_variable))
        .any(|tag| captures || !time::is_variable(tag.trim_matches(['{', '}', '-', ' '])))
}

pub fn environment<'a>() -> Environment<'a> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_recursion_limit(MAX_RECURSION);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment
}

/// Renders a whole file, such as a config.
pub fn render(
    environment: &Environment,
    file: &Text,
) -> Result<(String, Vec<OutputSpan>), Diagnostic> {
    check_tags(file).and_then(|()| namespaces::check(file))?;
    // Jinja drops a template's last line break.
    let source = format!("{}\n", file.as_str());
    let render = || environment.template_from_str(&source)?.render_with_spans(());
    stacker::grow(STACK_BYTES, || render().map_err(|error| explain(&error, file, 0)))
}

/// What follows the name in `var('name', default)`.
pub type Fallback = Rest<ValueOrKwargs>;

pub fn fallback(rest: &Fallback) -> minijinja::Value {
    let Some(given) = rest.first().cloned().map(minijinja::Value::from) else { return ().into() };
    match Kwargs::try_from(given.clone()) {
        Ok(named) => named.get("default").unwrap_or_else(|_| ().into()),
        Err(_) => given,
    }
}

fn lookup<'v>(
    scopes: impl Iterator<Item = &'v Variables>,
    block: &Text,
) -> impl Fn(&str, Fallback) -> minijinja::Value + 'static {
    let mut values = BTreeMap::new();
    for (name, value) in scopes.flatten() {
        values.entry(name.clone()).or_insert_with(|| convert(value, block));
    }
    move |name, rest| values.get(&name.to_lowercase()).cloned().unwrap_or_else(|| fallback(&rest))
}

fn convert(value: &Value, block: &Text) -> minijinja::Value {
    match value {
        Value::Null => ().into(),
        Value::Bool(value) => (*value).into(),
        Value::Text(text) => text.into(),
        Value::List(items) => {
            items.iter().map(|item| convert(item, block)).collect::<Vec<_>>().into()
        }
        Value::Map(entries) => minijinja::Value::from_pairs(
            entries.iter().map(|(key, value)| (key, convert(value, block))),
        ),
        Value::Number(sql) | Value::Sql(sql) => {
            eval::evaluate(&block.replaced(sql)).map_or_else(|_| sql.into(), constant)
        }
    }
}

fn constant(value: eval::Constant) -> minijinja::Value {
    match value {
        eval::Constant::Null => ().into(),
        eval::Constant::Bool(value) => value.into(),
        eval::Constant::Integer(value) => value.into(),
        eval::Constant::Float(value) => value.into(),
        eval::Constant::Text(text) => text.into(),
        eval::Constant::List(items) => items.into_iter().map(constant).collect::<Vec<_>>().into(),
    }
}

/// The error in `text`, which starts at `offset` of the template.
fn explain(error: &Error, text: &Text, offset: usize) -> Diagnostic {
    explain_within(limits::JINJA_STEPS, error, text, offset)
}

/// The same where it had as much fuel as `steps` allows.
pub fn explain_within(steps: Limit, error: &Error, text: &Text, offset: usize) -> Diagnostic {
    let span = error
        .range()
        .map_or(0..0, |span| span.start.saturating_sub(offset)..span.end.saturating_sub(offset));
    let written = text.as_str().get(span.clone()).unwrap_or_default();
    let cause = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => steps.passed(),
        (ErrorKind::UndefinedError, _) if !written.is_empty() => {
            format!("`{written}` is undefined")
        }
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    };
    let is_space = text.as_str().get(span.start..).is_some_and(|rest| rest.starts_with('\u{a0}'));
    let error = text.error_at(span, format!("cannot render the Jinja: {cause}"));
    if is_space { error.hint("this is a no-break space") } else { error }
}

pub fn check_tags(text: &Text) -> Result<(), Diagnostic> {
    let is_code = |tag: &Span| !text.as_str()[tag.clone()].starts_with("{#");
    match tags(text.as_str()).filter(is_code).find(|tag| tag.len() > limits::TAG_BYTES.most) {
        Some(tag) => Err(text.error_at(tag, limits::TAG_BYTES.passed())),
        None => Ok(()),
    }
}

/// Where `{{ … }}`, `{% … %}` and `{# … #}` are.
pub fn tags(text: &str) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let opener = |pair: &[u8]| matches!(pair, [b'{', b'{' | b'%' | b'#']);
        let start = at + bytes.get(at..)?.windows(2).position(opener)?;
        let closer = if bytes[start + 1] == b'{' { *b"}}" } else { [bytes[start + 1], b'}'] };
        let (mut quote, mut depth) = (None, 0_usize);
        at = start + 2;
        while at < bytes.len()
            && !(quote.is_none() && depth == 0 && bytes[at..].starts_with(&closer))
        {
            match (bytes[at], quote) {
                _ if closer[0] == b'#' => {}
                (b'\\', Some(_)) => at += 1,
                (byte, Some(open)) => quote = (byte != open).then_some(open),
                (byte @ (b'\'' | b'"'), None) => quote = Some(byte),
                (b'{', None) => depth += 1,
                (b'}', None) => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        at = (at + 2).min(bytes.len());
        Some(start..at)
    })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
