//! Finds the relations that SQL names, from its tokens.
//!
//! The keywords around a relation's name are all reserved, so this needs no parser, and holds for
//! statements and for queries that `sqlparser` cannot read.

mod scanner;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use crate::compiler::lexer::{self, Span, Token};
use crate::compiler::{Name, Wants};

/// Relations that a query or statement names. Outside a query a dotted name may be anything, so
/// there it counts only if it `is_model`.
pub fn relations(sql: &str, is_model: &dyn Fn(&Name) -> bool) -> BTreeSet<Name> {
    let found = References::find(&lexer::significant(sql)).relations.into_iter();
    found.filter(|it| it.place != Place::Loose || is_model(&it.name)).map(|it| it.name).collect()
}

/// The catalog of each relation that a query names in three parts, with the place of that name.
pub(in crate::compiler) fn catalogs(sql: &str) -> Vec<(String, Span)> {
    let found = References::find(&lexer::significant(sql)).relations.into_iter();
    let read = found.filter(|it| it.place != Place::Loose);
    read.filter_map(|it| Some((it.catalog?, it.span))).collect()
}

/// The relations and functions to look up in the warehouse. It may name too many.
pub fn wants(sql: &str) -> Wants {
    let tokens = lexer::significant(sql);
    // `t.name` is a call too, if `t` has no such column.
    let calls = tokens.windows(2).filter_map(|pair| match pair {
        [name, open] if open.is_symbol("(") => name.identifier(),
        [dot, name] if dot.is_symbol(".") => name.identifier(),
        _ => None,
    });
    let functions: HashSet<_> = calls.collect();
    Wants {
        relations: References::find(&tokens).relations.into_iter().map(|it| it.name).collect(),
        functions: functions.into_iter().map(String::from).collect(),
    }
}

/// Whether SQL can come by values without naming their table: by running a string, through
/// PostgreSQL's statistics, or by way of a setting or a large object.
pub fn reads_blindly<'a>(sql: impl IntoIterator<Item = &'a str>) -> bool {
    #[rustfmt::skip]
    const PREFIXES: &[&str] = &[
        "connectby", "crosstab", "cursor_to_xml", "database_to_xml", "dblink", "lo_get", "loread",
        "pg_largeobject", "pg_settings", "pg_show_all_settings", "pg_stat", "query_to_xml",
        "schema_to_xml", "table_to_xml", "ts_rewrite", "ts_stat", "xpath_table",
    ];
    let shortest = PREFIXES.iter().map(|prefix| prefix.len()).min().unwrap_or(0);
    let is_escaped =
        |at: &[Token]| at[0].is_word("u") && at[1].is_symbol("&") && at[2].text.starts_with('"');
    // A connector's own, as in `TABLE(lake.system.query('…'))`.
    let is_table_function =
        |at: &[Token]| at[0].is_word("system") && at[1].is_symbol(".") && at[3].is_symbol("(");
    let (mut sets, mut gets) = (false, false);
    for tokens in sql.into_iter().map(lexer::significant) {
        for name in
            tokens.iter().filter(|it| it.text.len() >= shortest).filter_map(Token::identifier)
        {
            if PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
                return true;
            }
            (sets, gets) = (sets || name == "set_config", gets || name == "current_setting");
        }
        if tokens.windows(3).any(is_escaped) || tokens.windows(4).any(is_table_function) {
            return true;
        }
    }
    sets && gets
}

#[derive(Default)]
pub(super) struct References<'a> {
    pub relations: Vec<Reference>,
    /// Dotted names in expressions.
    pub columns: Vec<Qualified>,
    /// Names that `FROM` items go by, other than those that a relation's name implies.
    pub aliases: Vec<(usize, Cow<'a, str>)>,
    /// For each `SELECT`, the one around it. Number 0 stands for the whole text.
    pub scopes: Vec<usize>,
}

pub(super) struct Reference {
    pub catalog: Option<String>,
    pub name: Name,
    pub span: Span,
    pub place: Place,
    pub scope: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Where an alias may follow.
    From { aliased: bool },
    /// The query `TABLE name`, keyword included.
    Table,
    /// In a statement such as `CREATE INDEX` or `GRANT`.
    Loose,
}

pub(super) struct Qualified {
    /// Its first token.
    pub at: usize,
    pub scope: usize,
}

impl<'a> References<'a> {
    pub fn find(tokens: &[Token<'a>]) -> Self {
        scanner::scan(tokens)
    }
}
