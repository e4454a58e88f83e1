//! The macros that choose, repeat and compute, and the lambdas they take.

use super::eval::{self, Constant};
use super::{Arguments, Call, Expander, time};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, tokens};

type Macro = fn(&mut Expander, &Call) -> Result<Text, Diagnostic>;

/// They get their arguments unexpanded.
pub(super) const MACROS: &[(&str, Macro)] = &[
    ("blueprint_var", var),
    ("each", each),
    ("eval", evaluate),
    ("filter", filter),
    ("if", choose),
    ("reduce", reduce),
    ("sql", sql),
    ("var", var),
];

/// `x -> body`, or `(a, b) -> body`.
pub(super) struct Lambda {
    parameters: Vec<String>,
    body: Text,
    /// The `@DEF` that it comes from.
    definition: Option<usize>,
}

impl Lambda {
    fn parse(text: &Text) -> Option<Self> {
        let tokens = text.tokens();
        let arrow = tokens::closing(&tokens, 0).unwrap_or(0) + 1;
        let body = tokens
            .get(arrow)
            .filter(|arrow| arrow.is_symbol("->"))
            .map(|_| &tokens[arrow + 1..])?;
        let parameters = text.covering(&tokens[..arrow]).list();
        let parameters =
            parameters.iter().map(|name| name.identifier().ok()).collect::<Option<_>>()?;
        Some(Self { parameters, body: text.covering(body), definition: None })
    }

    /// A tuple feeds several parameters.
    fn spread(&self, item: Text) -> Vec<Text> {
        if self.parameters.len() > 1 { item.list() } else { vec![item] }
    }
}

impl Expander<'_> {
    pub(super) fn defined_function(&self, name: &str) -> Option<Lambda> {
        let position = self.definition(name)?;
        let lambda = Lambda::parse(&self.locals.definitions[position].1)?;
        Some(Lambda { definition: Some(position), ..lambda })
    }

    pub(super) fn apply(
        &mut self,
        lambda: &Lambda,
        arguments: Vec<Text>,
        site: &Text,
    ) -> Result<Text, Diagnostic> {
        let is_named = |argument: &Text| {
            let name = argument.pair(&[":="]).and_then(|(key, _)| key.keyword().ok());
            name.is_some_and(|name| lambda.parameters.contains(&name))
        };
        let values =
            if arguments.len() == lambda.parameters.len() && !arguments.iter().any(is_named) {
                arguments
            } else {
                let arguments = Arguments::bind(site, &lambda.parameters, &arguments)?;
                let values = lambda.parameters.iter().map(|name| arguments.required(name).cloned());
                values.collect::<Result<_, _>>()?
            };
        let expand = |this: &mut Self| {
            let outer = this.bound.len();
            this.bound.extend(lambda.parameters.iter().cloned().zip(values));
            let expanded = this.expand(&lambda.body);
            this.bound.truncate(outer);
            expanded
        };
        match lambda.definition {
            Some(position) => self.within(position, expand),
            None => expand(self),
        }
    }

    /// Expands a condition or other expression, and works out its value.
    pub(super) fn compute(&mut self, expression: &Text) -> Result<Constant, Diagnostic> {
        let expanded = self.for_computing(|this| this.expand(expression))?;
        self.evaluate(&expanded)
    }

    fn for_computing<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let was = std::mem::replace(&mut self.computing, true);
        let result = action(self);
        self.computing = was;
        result
    }

    pub(super) fn evaluate(&mut self, expanded: &Text) -> Result<Constant, Diagnostic> {
        self.seen.time_decides |= time::holds_stand_in(expanded.as_str());
        eval::evaluate(expanded)
    }

    /// The items and the function of `@EACH`, `@FILTER` or `@REDUCE`.
    fn items_and_lambda(&mut self, call: &Call) -> Result<(Vec<Text>, Lambda), Diagnostic> {
        let Some((function, lists)) = call.arguments.split_last().filter(|(_, l)| !l.is_empty())
        else {
            return Err(call
                .site
                .error(format!("`{}` takes a list and a lambda", call.site.as_str())));
        };
        let defined =
            || self.defined_function(&function.as_str().strip_prefix('@')?.to_lowercase());
        let lambda = Lambda::parse(function).or_else(defined);
        let lambda = lambda.ok_or_else(|| function.expected("a lambda such as `x -> x + 1`"))?;
        let mut items = Vec::new();
        for list in lists {
            let first = list.tokens().first().map(|token| token.text.to_lowercase());
            // What these two give has no brackets, so a lone tuple from them is one item.
            let is_spliced =
                lists.len() > 1 || matches!(first.as_deref(), Some("@each" | "@filter"));
            let list = self.expand(list)?;
            items.extend(if is_spliced { list.items() } else { list.list() });
        }
        Ok((items, lambda))
    }
}

fn each(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let (items, lambda) = expander.items_and_lambda(call)?;
    let mut spliced = call.site.replaced("");
    for item in items {
        splice(&mut spliced, &expander.apply(&lambda, lambda.spread(item), &call.site)?);
    }
    Ok(spliced)
}

fn filter(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let (items, lambda) = expander.items_and_lambda(call)?;
    let mut spliced = call.site.replaced("");
    for item in items {
        let arguments = lambda.spread(item.clone());
        let condition =
            expander.for_computing(|this| this.apply(&lambda, arguments, &call.site))?;
        if expander.evaluate(&condition)?.holds() {
            splice(&mut spliced, &item);
        }
    }
    Ok(spliced)
}

fn splice(list: &mut Text, item: &Text) {
    if item.is_blank() {
        return;
    }
    if !list.as_str().is_empty() {
        list.push(", ");
    }
    list.append(item);
}

fn reduce(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let (items, lambda) = expander.items_and_lambda(call)?;
    let mut items = items.into_iter();
    let first = items.next().ok_or_else(|| call.site.error("`@REDUCE` was given an empty list"))?;
    items.try_fold(first, |left, right| expander.apply(&lambda, vec![left, right], &call.site))
}

fn choose(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let [condition, then, rest @ ..] = call.arguments.as_slice() else {
        return Err(call.site.error("`@IF` takes a condition and one or two branches"));
    };
    // A statement's own commas, as in `GRANT … TO a, b`, do not start another branch.
    let is_statement = |text: &Text| text.tokens().first().is_some_and(tokens::starts_statement);
    let mut branches = vec![then.clone()];
    for part in rest {
        match branches.last_mut() {
            Some(open)
                if is_statement(open)
                    && !is_statement(part)
                    && !part.as_str().starts_with('@')
                    && !part.as_str().eq_ignore_ascii_case("null") =>
            {
                splice(open, part)
            }
            _ => branches.push(part.clone()),
        }
    }
    if let Some(extra) = branches.get(2) {
        return Err(extra.error("too many arguments for `@IF`"));
    }
    match branches.get(usize::from(!expander.compute(condition)?.holds())) {
        Some(branch) => expander.expand(branch),
        None => Ok(call.site.replaced("")),
    }
}

fn evaluate(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let arguments = Arguments::bind(&call.site, &["expression"], &call.arguments)?;
    Ok(call.site.replaced(expander.compute(arguments.required("expression")?)?.sql()))
}

fn sql(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let arguments = Arguments::bind(&call.site, &["sql", "into"], &call.arguments)?;
    let template = expander.expand(arguments.required("sql")?)?.string()?;
    let filled = call.site.replaced(expander.fill(&template, &call.site, false)?);
    // Trimmed, since a comment at its end would swallow what follows the call.
    expander.expand(&filled.covering(&filled.tokens()))
}

fn var(expander: &mut Expander, call: &Call) -> Result<Text, Diagnostic> {
    let arguments = Arguments::bind(&call.site, &["var_name", "default"], &call.arguments)?;
    let name = expander.expand(arguments.required("var_name")?)?.keyword()?;
    let value = match call.name.as_str() {
        "var" => expander.variable(&name, &call.site)?,
        _ if expander.locals.blueprint.contains_key(&name) => {
            expander.variable(&name, &call.site)?
        }
        _ => None,
    };
    match (value, arguments.get("default")) {
        (Some(value), _) => Ok(expander.place(value, call.before.last())),
        (None, Some(default)) => expander.expand(default),
        (None, None) => Ok(call.site.replaced("NULL")),
    }
}
