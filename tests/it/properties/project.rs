//! Generates a project, and the plain SQL that says what it means.

use std::collections::BTreeMap;

use super::dice::{Dice, Place};
use super::query::{Generator, NAMES, Relation, names};

pub const SOURCE: &str = "raw.events";
pub const SOURCE_SQL: &str = "CREATE SCHEMA raw;
    CREATE TABLE raw.events (a, b, c, d, e) AS VALUES
      (0, 1, 2, 3, 4), (1, 1, 0, NULL, 2), (2, 4, 4, 1, 0), (3, 0, NULL, 2, 2),
      (4, 3, 1, 1, NULL), (1, 2, 3, 0, 1), (1, 2, 3, 0, 1)";

/// How many models each layer has, and how many columns they name. A model reads the layer before
/// it, and the first of all is a seed. Narrow children are the ones that an edit can spare.
const LAYERS: [(usize, usize); 3] = [(3, 5), (5, 4), (10, 1)];

#[derive(PartialEq)]
pub struct Project {
    /// Parents first.
    pub models: Vec<Model>,
    pub files: BTreeMap<String, String>,
}

#[derive(PartialEq)]
pub struct Model {
    pub name: String,
    pub kind: String,
    /// For a seed, a query that gives its rows.
    pub query: String,
}

impl Project {
    pub fn new(dice: &Dice) -> Self {
        let mut project = Self { models: vec![], files: BTreeMap::new() };
        let columns = NAMES.map(String::from).into();
        let source = Relation { sql: SOURCE.into(), columns, max_rows: 7 };
        let mut tables = vec![source.clone()];
        for (models, width) in LAYERS {
            let layer = (0..models)
                .map(|_| project.add(dice, Generator { tables: &tables, depth: 2, width }));
            tables = [source.clone()].into_iter().chain(layer).collect();
        }
        project
    }

    /// The project after the next edit that changes a file, to a choice whose path is `wanted`.
    pub fn edited(&self, dice: &mut Dice, wanted: fn(&str) -> bool) -> Self {
        loop {
            dice.edit(wanted);
            let edited = Self::new(dice);
            if edited != *self {
                return edited;
            }
        }
    }

    fn add(&mut self, dice: &Dice, generator: Generator) -> Relation {
        let table = format!("m{:02}", self.models.len());
        let (at, name) = (dice.at(&table), format!("shop.{table}"));
        let (kind, query, text) = if self.models.is_empty() {
            let (query, csv) = seed(&at);
            self.files.insert("seeds/rows.csv".into(), csv);
            let types: Vec<_> = query.columns.iter().map(|name| format!("{name} int")).collect();
            let rest = format!("(path '../seeds/rows.csv'), columns ({}));", types.join(", "));
            ("SEED", query, rest)
        } else {
            let query = generator.query(&at);
            let kind = match at.below("kind", 6) {
                0 => "VIEW",
                1 => "EMBEDDED",
                _ => "FULL",
            };
            let rest = format!(");\n{}", query.sql);
            (kind, query, rest)
        };
        let text = format!("MODEL (name {name}, kind {kind} {text}\n");
        self.files.insert(format!("models/{table}.sql"), text);
        self.models.push(Model { name: name.clone(), kind: kind.into(), query: query.sql });
        Relation { sql: name, ..query }
    }
}

impl std::fmt::Display for Project {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.files.iter().try_for_each(|(path, text)| write!(out, "--- {path}\n{text}"))
    }
}

/// The same rows as a query and as a file.
fn seed(at: &Place) -> (Relation, String) {
    let (columns, max_rows) = (names(at, NAMES.len()), 5 + at.below("rows", 3));
    let row = |row| {
        let cells = columns.iter().map(|name| at.at(row).below(name, 5).to_string());
        cells.collect::<Vec<_>>().join(",")
    };
    let (header, rows) = (columns.join(","), (0..max_rows).map(row).collect::<Vec<_>>());
    let sql = format!("SELECT * FROM (VALUES ({})) AS seed ({header})", rows.join("), ("));
    (Relation { sql, columns, max_rows }, format!("{header}\n{}\n", rows.join("\n")))
}
