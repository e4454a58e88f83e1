//! Consumers: what reads the models from outside, and the evals that say whether it still works.

use std::collections::BTreeMap;

use regex::RegexBuilder;
use serde_json::Value;

use super::Product;
use super::file::{At, ConsumerKind, ConsumerRules, EvalRules};
use super::read::{Reader, Reading};
use crate::compiler::dbt::Exposure;
use crate::compiler::{self, ColumnName, limits};
use crate::domain::finding::Check;
use crate::domain::reads::{Query, Reads};

const MAX_REPEATS: u32 = 50;
/// Once it is compiled.
const MAX_REGEX_BYTES: usize = 2 << 20;

#[derive(Clone, Debug)]
pub struct Consumer {
    pub kind: ConsumerKind,
    pub owners: Product,
    pub reads: Reads,
    pub evals: BTreeMap<String, Eval>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Eval {
    pub question: Question,
    /// The share by which a number may be off.
    pub tolerance: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// `expect` is its values, row after row. Without that, the answer must not move.
    Sql {
        query: Query,
        expect: Option<Vec<Option<String>>>,
    },
    Retrieval {
        query: Query,
        k: Option<u32>,
        min_overlap: Option<f64>,
    },
    Prompt(Prompt),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub endpoint: String,
    pub text: String,
    /// An answer must satisfy all of them.
    pub matchers: Vec<Matcher>,
    pub repeats: u32,
    pub pass_rate: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Matcher {
    Contains(String),
    /// A regular expression that compiles.
    Pattern(String),
    Number(f64),
}

impl Consumer {
    /// With what its evals read.
    pub fn all_reads(&self) -> Reads {
        self.evals.values().map(|eval| self.inputs(eval)).chain([&self.reads]).collect()
    }

    /// An agent may look at anything that its consumer reads.
    pub fn inputs<'a>(&'a self, eval: &'a Eval) -> &'a Reads {
        match &eval.question {
            Question::Sql { query, .. } | Question::Retrieval { query, .. } => &query.reads,
            Question::Prompt(_) => &self.reads,
        }
    }
}

impl Reading<'_> {
    /// A consumer of the same name in the file takes its place.
    pub(super) fn exposure(&mut self, exposure: &Exposure) {
        let Exposure { name, is_dashboard, owners, reads } = exposure;
        let consumer = Consumer {
            kind: if *is_dashboard { ConsumerKind::Dashboard } else { ConsumerKind::Application },
            owners: Product::new(format!("consumer:{name}"), owners.clone()),
            reads: Reads::whole(reads),
            evals: BTreeMap::new(),
        };
        self.rules.consumers.insert(name.clone(), consumer);
    }

    pub(super) fn consumer(&mut self, name: &str, rules: &ConsumerRules) {
        let owners = Product::new(format!("consumer:{name}"), rules.owners.clone());
        let reader = Reader { check: Check::Consumer, name: name.into(), owners: owners.clone() };
        let reads: Vec<_> = rules.reads.iter().map(|written| self.read(&reader, written)).collect();
        let mut evals = BTreeMap::new();
        for eval in &rules.evals {
            let Some(question) = self.question(&reader, eval) else { continue };
            if matches!(question, Question::Prompt(_)) && reads.is_empty() {
                self.refuse(
                    eval,
                    "an agent is shown only what its consumer `reads`, and that is empty",
                );
            }
            let tolerance = self.number(eval.tolerance.as_ref(), f64::MAX).unwrap_or_default();
            if evals.insert(eval.name.clone(), Eval { question, tolerance }).is_some() {
                self.refuse(eval, format!("the consumer has two evals named `{}`", eval.name));
            }
        }
        let consumer = Consumer { kind: rules.kind, owners, reads: reads.iter().collect(), evals };
        self.rules.consumers.insert(name.into(), consumer);
    }

    fn read(&mut self, reader: &Reader, written: &At<String>) -> Reads {
        let column = ColumnName::parse(written);
        let found = match &column {
            Some(_) => self.column(written).map(Reads::from),
            None => match written.parse().ok().filter(|name| self.project.graph.knows(name)) {
                Some(relation) => Ok(Reads::whole([&relation])),
                None => self.pattern(written).and_then(|pattern| {
                    let models = self.models(&pattern);
                    self.spend(limits::LINEAGE, 4 * models.len(), written)?;
                    Ok(Reads::whole(models))
                }),
            },
        };
        let model = column.map(|column| column.relation).or_else(|| written.parse().ok());
        self.refer(reader, written, model.as_ref(), found.as_ref().err().cloned());
        found.unwrap_or_default()
    }

    fn question(&mut self, reader: &Reader, eval: &At<EvalRules>) -> Option<Question> {
        let mut query = |sql: &At<String>| {
            // A pasted query often ends in a semicolon.
            let sql = sql.map(|sql| sql.trim_end().trim_end_matches(';').to_owned());
            self.query(reader, &sql, compiler::normalise(&sql))
        };
        let (question, allowed) = match (&eval.sql, &eval.retrieval, &eval.endpoint) {
            (Some(sql), None, None) => (
                Question::Sql { query: query(sql), expect: eval.expect.as_ref().map(values) },
                "expect tolerance",
            ),
            (None, Some(sql), None) => {
                let (query, k) = (query(sql), self.count(eval.k.as_ref(), u32::MAX));
                (
                    Question::Retrieval {
                        query,
                        k,
                        min_overlap: self.number(eval.min_overlap.as_ref(), 1.0),
                    },
                    "k min_overlap",
                )
            }
            (None, None, Some(endpoint)) => (
                Question::Prompt(self.prompt(eval, endpoint)),
                "prompt contains matches number tolerance repeats pass_rate",
            ),
            _ => {
                self.refuse(eval, "an eval has exactly one of `sql`, `retrieval` and `endpoint`");
                return None;
            }
        };
        let given = [
            ("expect", eval.expect.is_some()),
            ("k", eval.k.is_some()),
            ("min_overlap", eval.min_overlap.is_some()),
            ("prompt", eval.prompt.is_some()),
            ("contains", eval.contains.is_some()),
            ("matches", eval.matches.is_some()),
            ("number", eval.number.is_some()),
            ("tolerance", eval.tolerance.is_some()),
            ("repeats", eval.repeats.is_some()),
            ("pass_rate", eval.pass_rate.is_some()),
        ];
        for (key, _) in given
            .iter()
            .filter(|(key, is_given)| *is_given && allowed.split(' ').all(|it| it != *key))
        {
            self.refuse(eval, format!("`{key}` means nothing for this kind of eval"));
        }
        Some(question)
    }

    fn prompt(&mut self, eval: &At<EvalRules>, endpoint: &At<String>) -> Prompt {
        if endpoint.contains("://") {
            self.refuse(
                endpoint,
                "give the name under which an admin registered the endpoint, and not its URL",
            );
        }
        if let Some(pattern) = &eval.matches
            && self.spend(limits::PATTERNS, 1, pattern).is_ok()
            && let Err(error) = RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).build()
        {
            let cause = error.to_string();
            self.refuse(
                pattern,
                format!(
                    "this is no regular expression: {}",
                    cause.rsplit("error: ").next().unwrap_or(&cause)
                ),
            );
        }
        let matchers = [
            eval.contains.clone().map(Matcher::Contains),
            eval.matches.as_deref().cloned().map(Matcher::Pattern),
            eval.number.map(Matcher::Number),
        ];
        let matchers: Vec<_> = matchers.into_iter().flatten().collect();
        if eval.prompt.is_none() || matchers.is_empty() {
            self.refuse(eval, "it needs a `prompt`, and one of `contains`, `matches` and `number`");
        }
        Prompt {
            endpoint: endpoint.to_string(),
            text: eval.prompt.clone().unwrap_or_default(),
            matchers,
            repeats: self.count(eval.repeats.as_ref(), MAX_REPEATS).unwrap_or(1),
            pass_rate: self.number(eval.pass_rate.as_ref(), 1.0).unwrap_or(1.0),
        }
    }

    fn count(&mut self, count: Option<&At<u32>>, most: u32) -> Option<u32> {
        match count? {
            zero if **zero == 0 => self.refuse(zero, "it must be at least 1"),
            many if **many > most => self.refuse(many, format!("it may be at most {most}")),
            _ => {}
        }
        count.map(|count| **count)
    }
}

fn values(expected: &Value) -> Vec<Option<String>> {
    match expected {
        Value::Null => vec![None],
        Value::String(text) => vec![Some(text.clone())],
        Value::Array(items) => items.iter().flat_map(values).collect(),
        other => vec![Some(other.to_string())],
    }
}
