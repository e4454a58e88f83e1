//! Turns a contract's promises about rows into queries that each give one number.

use super::read::{Reader, list};
use super::{Bound, OBJECT, Rule, Sense, Term, keys};
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::tokens::listed;
use crate::compiler::yaml::{Node, Yaml};
use crate::compiler::{check_sql, normalise};

/// Where in the schema a rule stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub object: &'a Node,
    pub name: &'a str,
    pub column: Option<&'a str>,
}

pub fn required(column: &str) -> Term {
    let query = count(&format!("{} IS NULL", quote_identifier(column)));
    none(format!("`{column}` is never NULL"), &[column.into()], query, Sense::Opaque)
}

pub fn unique(columns: &[String]) -> Term {
    none(
        format!("{} is unique", listed(columns)),
        columns,
        repeats(columns, "count(*)"),
        Sense::Key,
    )
}

fn none(label: String, columns: &[String], query: String, sense: Sense) -> Term {
    Term::Rule(Rule {
        label,
        columns: columns.into(),
        query,
        bound: Bound::Is(0.0),
        blocking: true,
        sense,
    })
}

fn count(condition: &str) -> String {
    format!("SELECT count(*) FROM {OBJECT} WHERE {condition}")
}

/// A `measure` over the values that occur more than once, `n` times each. As in a unique index,
/// NULL is not one.
fn repeats(columns: &[String], measure: &str) -> String {
    let columns: Vec<_> = columns.iter().map(|column| quote_identifier(column)).collect();
    format!(
        "SELECT {measure} FROM (SELECT count(*) AS n FROM {OBJECT} WHERE {} IS NOT NULL GROUP BY {} HAVING count(*) > 1) AS repeated",
        columns.join(" IS NOT NULL AND "),
        columns.join(", ")
    )
}

impl Reader<'_> {
    /// A property's `logicalTypeOptions`.
    pub(super) fn options(&mut self, property: &Node, site: Site) -> Vec<Term> {
        let (Some(options), Some(name)) = (property.get("logicalTypeOptions"), site.column) else {
            return vec![];
        };
        let (column, mut terms) = (quote_identifier(name), vec![]);
        for entry in self.report.keep(options.entries(self.file)).unwrap_or_default() {
            let value = entry.node.text(self.file).unwrap_or_default();
            let limit = literal(&entry.node).unwrap_or_default();
            let broken = match entry.key.as_str() {
                // Version 3.0 has flags here, which go with `minimum` and `maximum`.
                "exclusiveMinimum" | "exclusiveMaximum" if value == "false" => continue,
                "exclusiveMinimum" if value == "true" => {
                    format!("{column} = {}", flagged(options, "minimum"))
                }
                "exclusiveMaximum" if value == "true" => {
                    format!("{column} = {}", flagged(options, "maximum"))
                }
                "minimum" => format!("{column} < {limit}"),
                "maximum" => format!("{column} > {limit}"),
                "exclusiveMinimum" => format!("{column} <= {limit}"),
                "exclusiveMaximum" => format!("{column} >= {limit}"),
                "multipleOf" => format!("mod(CAST({column} AS numeric), {limit}) <> 0"),
                "minLength" => format!("length(CAST({column} AS text)) < {limit}"),
                "maxLength" => format!("length(CAST({column} AS text)) > {limit}"),
                "pattern" => format!("NOT ({})", self.finds(&column, &value)),
                other => {
                    self.contract
                        .unchecked
                        .push(format!("the `{other}` of `{}.{name}`", site.name));
                    continue;
                }
            };
            let sign = if entry.key.to_lowercase().contains("max") { -1.0 } else { 1.0 };
            let is_limit = !matches!(entry.key.as_str(), "multipleOf" | "pattern");
            let floor = value.parse::<f64>().ok().filter(|_| is_limit);
            terms.push(none(
                format!("`{name}` keeps its {} of {value}", entry.key),
                &[name.into()],
                count(&broken),
                floor.map_or(Sense::Opaque, |limit| Sense::Floor(entry.key.clone(), sign * limit)),
            ));
        }
        terms
    }

    /// The `quality` of an object or a property.
    pub(super) fn quality(&mut self, element: &Node, site: Site) -> Vec<Term> {
        let place =
            site.column.map_or(site.name.into(), |column| format!("{}.{column}", site.name));
        if element.get("relationships").is_some() {
            self.contract.unchecked.push(format!("the relationships of `{place}`"));
        }
        let mut terms = vec![];
        for node in list(element, "quality") {
            self.only(node, keys::QUALITY);
            let kind = self.choice(node, "type", &["custom", "library", "sql", "text"]);
            let is_measured = ["metric", "rule", "query"].iter().any(|key| node.get(key).is_some());
            match kind.as_deref() {
                Some("text") => {}
                None if !is_measured && node.get("description").is_some() => {}
                Some("custom") => {
                    let engine = self.text(node, "engine").unwrap_or_default();
                    self.contract
                        .unchecked
                        .push(format!("a rule on `{place}` for the engine `{engine}`"));
                }
                _ => terms.extend(self.rule(node, site).map(Term::Rule)),
            }
        }
        terms
    }

    fn rule(&self, node: &Node, site: Site) -> Option<Rule> {
        let mut columns = Vec::from_iter(site.column.map(String::from));
        let (what, mut query) = match node.get("query") {
            Some(query) => self.sql(query, site)?,
            None => self.library(node, site, &mut columns)?,
        };
        let is_share = self.text(node, "unit").as_deref() == Some("percent");
        if is_share && node.get("query").is_none() {
            let count = self.target.fractional(&format!("({query})"));
            query =
                format!("SELECT 100.0 * {count} / greatest((SELECT count(*) FROM {OBJECT}), 1)");
        }
        let bound = self.bound(node)?;
        let what = self.text(node, "name").unwrap_or(what);
        let label = format!("{what} is {bound}{}", if is_share { "%" } else { "" });
        let severity = self.text(node, "severity").unwrap_or_default().to_lowercase();
        let blocking = !matches!(&*severity, "info" | "warn" | "warning");
        let arguments = node.get("arguments").filter(|it| it.get("pattern").is_none());
        let valid = arguments.map_or(&[][..], |it| list(it, "validValues"));
        let sense = match valid {
            [] => Sense::Opaque,
            _ => Sense::Among(valid.iter().filter_map(|it| it.text(self.file).ok()).collect()),
        };
        Some(Rule { label, columns, query, bound, blocking, sense })
    }

    fn sql(&self, node: &Node, site: Site) -> Option<(String, String)> {
        let column = site.column.map(quote_identifier);
        let mut query = self.report.keep(node.text(self.file))?.replace("${", "{");
        for word in
            ["{schema}.{table}", "{schema}.{model}", "{schema}.{object}", "{table}", "{model}"]
        {
            query = query.replace(word, OBJECT);
        }
        for (word, column) in
            ["{property}", "{column}", "{field}"].into_iter().zip(column.iter().cycle())
        {
            query = query.replace(word, column);
        }
        let query = query.trim().trim_end_matches(';').to_owned();
        let named = query.replace(OBJECT, &quote_identifier(site.name));
        self.report.keep(check_sql(&named).map_err(|cause| node.error(self.file, cause)))?;
        Some((format!("`{}`", normalise(&named)), query))
    }

    fn library(
        &self,
        node: &Node,
        site: Site,
        columns: &mut Vec<String>,
    ) -> Option<(String, String)> {
        let key = if node.get("rule").is_some() { "rule" } else { "metric" };
        self.required(node, key)?;
        let metric = self.choice(node, key, keys::METRICS)?;
        let arguments = |key: &str| node.get("arguments").map_or(&[][..], |it| list(it, key));
        let texts = |key| arguments(key).iter().filter_map(|it| it.text(self.file).ok());
        columns.extend(texts("properties").map(|property| self.column(site.object, &property)));
        let column = columns.first().map(|column| quote_identifier(column));
        // Numbers compare as numbers, so that 1 is 1.00; anything else as text, which cannot fail.
        let among = |column: &str, key| {
            let values = arguments(key).iter().filter(|it| !matches!(it.value, Yaml::Null));
            let (numbers, texts): (Vec<_>, Vec<_>) =
                values.partition(|it| matches!(it.value, Yaml::Number(_)));
            let text = |it: &&Node| {
                Some(format!(
                    "CAST({column} AS text) = {}",
                    quote_literal(&it.text(self.file).ok()?)
                ))
            };
            let number = |it: &&Node| Some(self.target.is_number(column, &literal(it)?));
            let tests: Vec<_> =
                texts.iter().filter_map(text).chain(numbers.iter().filter_map(number)).collect();
            (!tests.is_empty()).then(|| tests.join(" OR "))
        };
        let query = match (metric.as_str(), &column) {
            ("rowCount", _) => Some(count("true")),
            (_, None) => None,
            // A share is one of rows, so it counts those that repeat an earlier one.
            ("duplicateValues", _) if self.text(node, "unit").as_deref() == Some("percent") => {
                Some(repeats(columns, "coalesce(sum(n - 1), 0)"))
            }
            ("duplicateValues", _) => Some(repeats(columns, "count(*)")),
            ("nullValues", Some(column)) => Some(count(&format!("{column} IS NULL"))),
            ("missingValues", Some(column)) => {
                let listed = among(column, "missingValues").unwrap_or("false".into());
                Some(count(&format!("{column} IS NULL OR {listed}")))
            }
            (_, Some(column)) => {
                let pattern = texts("pattern").map(|it| self.finds(column, &it));
                let valid: Vec<_> =
                    among(column, "validValues").into_iter().chain(pattern).collect();
                (!valid.is_empty()).then(|| count(&format!("NOT (({}))", valid.join(") AND ("))))
            }
        };
        let needs = if column.is_some() { "`validValues` or `pattern`" } else { "`properties`" };
        let error =
            || node.error(self.file, format!("here, `{metric}` needs {needs} in `arguments`"));
        let query = self.report.keep(query.ok_or_else(error))?;
        let of =
            if columns.is_empty() { String::new() } else { format!(" of {}", listed(&*columns)) };
        Some((format!("{metric}{of}"), query))
    }

    fn finds(&self, column: &str, pattern: &str) -> String {
        self.target.finds(&format!("CAST({column} AS text)"), pattern)
    }

    fn bound(&self, node: &Node) -> Option<Bound> {
        let entries = node.entries(self.file).unwrap_or_default().iter();
        let comparisons: Vec<_> = entries.filter(|entry| entry.key.starts_with("must")).collect();
        let [entry] = comparisons.as_slice() else {
            self.report.add(
                node.error(self.file, "a rule needs exactly one comparison, such as `mustBe: 0`"),
            );
            return None;
        };
        let number = |it: &Node| match it.text(self.file).ok()?.as_str() {
            truth @ ("true" | "false") => Some(f64::from(truth == "true")),
            text => text.parse().ok().filter(|it: &f64| it.is_finite()),
        };
        let numbers: Option<Vec<f64>> = entry.node.list().iter().map(number).collect();
        Some(match (entry.key.as_str(), numbers.as_deref().unwrap_or_default()) {
            ("mustBe", [limit]) => Bound::Is(*limit),
            ("mustNotBe", [limit]) => Bound::IsNot(*limit),
            ("mustBeGreaterThan", [limit]) => Bound::Above(*limit),
            ("mustBeGreaterOrEqualTo", [limit]) => Bound::AtLeast(*limit),
            ("mustBeLessThan", [limit]) => Bound::Below(*limit),
            ("mustBeLessOrEqualTo", [limit]) => Bound::AtMost(*limit),
            ("mustBeBetween", [low, high]) => Bound::Between(*low, *high),
            ("mustNotBeBetween", [low, high]) => Bound::Outside(*low, *high),
            (key, _) => {
                let wanted = if key.ends_with("Between") { "two numbers" } else { "a number" };
                self.report.add(entry.node.error(self.file, format!("`{key}` takes {wanted}")));
                return None;
            }
        })
    }
}

fn literal(node: &Node) -> Option<String> {
    match &node.value {
        Yaml::Number(number) => Some(number.clone()),
        Yaml::Text(text) => Some(quote_literal(text)),
        _ => None,
    }
}

fn flagged(options: &Node, key: &str) -> String {
    options.get(key).and_then(literal).unwrap_or("NULL".into())
}
