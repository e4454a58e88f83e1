//! `METRIC (…)` files: named aggregates over models, and arithmetic on those.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use super::format::header::Header;
use super::format::{self, Reader, Role, script};
use super::lexer::{self, Token};
use super::limits::{self, Budget};
use super::macros::{Expander, Locals};
use super::name::quote_identifier;
use super::python::Part;
use super::text::{Report, Text};
use super::tokens::{self, is_any};
use super::{Diagnostic, Graph, Name, Project, guard};

/// Metrics that are made of metrics multiply.
const MAX_DEPTH: usize = 16;
const MAX_QUERY_BYTES: usize = 1 << 20;

const KEYS: &[&str] = &["description", "dialect", "expression", "name", "owner"];
/// What arithmetic on other metrics may hold besides their names and functions.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "and", "as", "between", "case", "else", "end", "false", "in", "is", "not", "null", "or",
    "precision", "then", "true", "when",
];

#[derive(Clone, Debug)]
pub struct Metric {
    /// In lower case.
    pub name: String,
    /// Its columns carry their model's name, and a bare name is another metric.
    pub expression: String,
    pub owner: Option<String>,
    pub description: Option<String>,
    /// The relations that it reads, through other metrics too.
    pub models: BTreeSet<Name>,
    /// The metrics that its expression names.
    pub metrics: BTreeSet<String>,
    text: Text,
}

/// The project's metrics, in order of their names.
pub fn read(reader: &Reader) -> Vec<Metric> {
    let report = reader.report;
    let mut metrics = BTreeMap::<String, Metric>::new();
    for file in format::files(reader.bundle, reader.config, Role::Metrics) {
        for piece in report.keep(script::split(&file)).unwrap_or_default() {
            if piece.opening() != "metric" {
                report.add(piece.text.error("expected `METRIC (name …, expression …);`"));
            } else if let Some(metric) = Metric::read(reader, &piece.text)
                && let Some(first) = metrics.insert(metric.name.clone(), metric)
            {
                report.add(piece.text.error(format!(
                    "the metric `{}` is already defined in {}",
                    first.name,
                    first.text.path()
                )));
            }
        }
    }
    let names: BTreeSet<_> = metrics.keys().cloned().collect();
    let mut metrics: Vec<_> = metrics.into_values().collect();
    metrics.iter_mut().for_each(|metric| metric.resolve(&names, report));
    inherit_models(&mut metrics, report);
    metrics
}

impl Metric {
    fn read(reader: &Reader, text: &Text) -> Option<Self> {
        let mut header = Header::parse(text, KEYS, reader.report)?;
        header.expand(&mut Expander::new(reader.globals, &Locals::default(), &|_| None), &[]);
        let locals = Locals { dialect: header.dialect(reader.config), ..Locals::default() };
        let name = header.require("name", Text::keyword);
        let text = header.require("expression", |value| {
            let quoted = match value.tokens().as_slice() {
                [token] => tokens::string_value(token),
                _ => None,
            };
            let text = quoted.map_or(value.clone(), |sql| value.replaced(sql));
            let text = Expander::new(reader.globals, &locals, &|_| None)
                .translate(Part::Expression, &text)?;
            guard::check(&text).map(|()| text.covering(&text.tokens()))
        })?;
        Some(Self {
            name: name?,
            expression: text.as_str().to_owned(),
            owner: header.get("owner", Text::string),
            description: header.get("description", Text::string),
            models: BTreeSet::new(),
            metrics: BTreeSet::new(),
            text,
        })
    }

    /// Each name in its expression that is no function or type, by its parts.
    fn names(&self) -> Vec<(Vec<String>, Text)> {
        let tokens = self.text.tokens();
        let name = |at: usize| {
            let is_inner = tokens[..at]
                .last()
                .is_some_and(|it| matches!(it.text, "." | "::") || it.is_word("as"));
            let (parts, rest) = (!is_inner).then(|| tokens::dotted(&tokens[at..]))??;
            let is_call = rest.first().is_some_and(|next| next.is_symbol("("));
            let is_keyword = parts.len() == 1 && is_any(&tokens[at], KEYWORDS);
            (!is_call && !is_keyword)
                .then(|| (parts, self.text.covering(&tokens[at..tokens.len() - rest.len()])))
        };
        (0..tokens.len()).filter_map(name).collect()
    }

    fn resolve(&mut self, known: &BTreeSet<String>, report: &Report) {
        let (bare, columns): (Vec<_>, Vec<_>) =
            self.names().into_iter().partition(|(parts, _)| parts.len() == 1);
        self.models = columns
            .iter()
            .filter_map(|(parts, _)| Name::from_parts(&parts[..parts.len() - 1]))
            .collect();
        // Beside columns, a bare name may be one of theirs, or a keyword.
        let is_derived = columns.is_empty();
        if is_derived && bare.is_empty() {
            report.add(
                self.text
                    .error("the metric reads no model")
                    .hint("name a column as `schema.table.column`"),
            );
        }
        for (parts, at) in bare {
            let name = parts.concat().to_lowercase();
            if known.contains(&name) && (is_derived || name != self.name) {
                self.metrics.insert(name);
            } else if is_derived {
                let error = at.error(format!("unknown metric `{name}`"));
                report.add(
                    error.hint("name a column as `schema.table.column`").suggest(&name, known),
                );
            }
        }
    }

    /// Warns of columns that their models lack.
    pub(super) fn check_columns(&self, graph: &Graph, report: &Report) {
        for (mut parts, at) in self.names() {
            if let Some((column, model)) = parts.pop().zip(Name::from_parts(&parts))
                && let Some(columns) =
                    graph.columns(&model).filter(|columns| !columns.contains(&column.as_str()))
            {
                report.add(
                    at.error(format!("`{model}` has no column `{column}`"))
                        .suggest(&column, columns)
                        .warning(),
                );
            }
        }
    }

    /// The query that gives its value, over models under their own names.
    pub fn query(&self, project: &Project, budget: &Budget) -> Result<String, String> {
        self.query_at(project, budget, 0)
    }

    /// An error at its expression.
    pub fn error(&self, message: String) -> Diagnostic {
        self.text.error(message)
    }

    /// Unless it reads just one model, each aggregate and each other metric becomes a query of its own.
    fn query_at(&self, project: &Project, budget: &Budget, depth: usize) -> Result<String, String> {
        let cost = self.expression.len() + size_of::<Self>();
        let spent = budget.spend(limits::REPEATED_BYTES, cost, |message| self.error(message));
        spent.map_err(|error| error.message)?;
        if let (Some(model), 1, 0) = (self.models.first(), self.models.len(), self.metrics.len()) {
            return Ok(format!("SELECT {} FROM {model}", self.expression));
        }
        let (sql, tokens) = (self.expression.as_str(), lexer::significant(&self.expression));
        let (mut query, mut done, mut at) = ("SELECT ".to_owned(), 0, 0);
        while let Some(token) = tokens.get(at) {
            let name = token.identifier().unwrap_or_default().to_lowercase();
            let is_dotted = |at: Option<usize>| {
                at.and_then(|at| tokens.get(at)).is_some_and(|it| it.is_symbol("."))
            };
            let call = tokens::closing(&tokens, at + 1);
            let other = project.metrics.binary_search_by(|it| it.name.cmp(&name)).ok();
            let other =
                other.filter(|_| self.metrics.contains(&name)).map(|at| &project.metrics[at]);
            let (last, part) = match (call, other) {
                (Some(close), _) if project.graph.is_aggregate(&name) => {
                    let last = end_of_aggregate(&tokens, close);
                    let call = &sql[token.start..tokens[last].span().end];
                    (
                        last,
                        format!("SELECT {call} FROM {}", self.joined(&tokens[at..=last], project)?),
                    )
                }
                (None, Some(other))
                    if !is_dotted(at.checked_sub(1)) && !is_dotted(Some(at + 1)) =>
                {
                    if depth == MAX_DEPTH || query.len() > MAX_QUERY_BYTES {
                        return Err("it is made of too many other metrics".into());
                    }
                    (at, other.query_at(project, budget, depth + 1)?)
                }
                _ => {
                    at += 1;
                    continue;
                }
            };
            query += &format!("{}({part})", &sql[done..token.start]);
            (done, at) = (tokens[last].span().end, last + 1);
        }
        Ok(query + &sql[done..])
    }

    /// The models that an aggregate names, joined to the one whose references hold their grains.
    fn joined(&self, call: &[Token], project: &Project) -> Result<String, String> {
        let columns = (0..call.len()).filter_map(|at| tokens::dotted(&call[at..]));
        let named: BTreeSet<_> = columns
            .filter_map(|(parts, _)| Name::from_parts(&parts[..parts.len() - 1]))
            .filter(|model| self.models.contains(model))
            .collect();
        let models = if named.is_empty() { &self.models } else { &named };
        let join = |base: &Name, other: &Name| {
            let (from, to) = project.models.get(base).zip(project.models.get(other))?;
            let key = to
                .grains
                .iter()
                .find(|key| from.references.contains(key) || from.grains.contains(key))?;
            let on = key
                .iter()
                .map(|it| quote_identifier(it))
                .map(|it| format!("{base}.{it} = {other}.{it}"));
            Some(format!(" LEFT JOIN {other} ON {}", on.collect::<Vec<_>>().join(" AND ")))
        };
        let from = models.iter().find_map(|base| {
            let others = models.iter().filter(|other| *other != base);
            Some(format!(
                "{base}{}",
                others.map(|other| join(base, other)).collect::<Option<String>>()?
            ))
        });
        from.ok_or_else(|| {
            "none of its models has `references` that hold the others' grains".into()
        })
    }
}

/// The last token of a call whose arguments end at `close`: it may go on with `WITHIN GROUP` and `FILTER`.
fn end_of_aggregate(tokens: &[Token], close: usize) -> usize {
    ["within group", "filter"].into_iter().fold(close, |last, clause| {
        let open = tokens::after(&tokens[last + 1..], clause).map(|rest| tokens.len() - rest.len());
        open.and_then(|open| tokens::closing(tokens, open)).unwrap_or(last)
    })
}

/// Refuses `METRIC(name)` in a query, which the warehouse would take for an unknown function.
pub fn refuse_calls(metrics: &[Metric], query: &Text) -> Result<(), Diagnostic> {
    if metrics.is_empty() {
        return Ok(());
    }
    for call in query.tokens().windows(4) {
        if let [word, open, name, close] = call
            && word.is_word("metric")
            && (open.text, close.text) == ("(", ")")
            && let Some(metric) = metrics.iter().find(|metric| name.is_word(&metric.name))
        {
            let error =
                query.covering(call).error("Assent does not rewrite `METRIC(…)` in a query");
            return Err(error.hint(format!("write out what it stands for: {}", metric.expression)));
        }
    }
    Ok(())
}

fn inherit_models(metrics: &mut [Metric], report: &Report) {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: BTreeMap<_, _> =
        metrics.iter().map(|metric| (metric.name.clone(), graph.add_node(()))).collect();
    for metric in metrics.iter() {
        graph.extend_with_edges(
            metric.metrics.iter().map(|used| (nodes[used], nodes[&metric.name])),
        );
    }
    match toposort(&graph, None) {
        Ok(order) => {
            for at in order.into_iter().map(|node| node.index()) {
                let used = metrics[at].metrics.iter().map(|name| &metrics[nodes[name].index()]);
                let inherited: Vec<_> = used.flat_map(|metric| metric.models.clone()).collect();
                metrics[at].models.extend(inherited);
            }
        }
        Err(cycle) => {
            let metric = &metrics[cycle.node_id().index()];
            report.add(
                metric
                    .text
                    .error(format!("the metric `{}` is defined by way of itself", metric.name)),
            );
        }
    }
}
