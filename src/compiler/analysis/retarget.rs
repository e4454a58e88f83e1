//! Points SQL at other tables by editing the user's own text.

use std::collections::{BTreeMap, HashMap};

use super::references::{Place, Qualified, Reference, References};
use super::tokens::dotted;
use crate::compiler::lexer::{self, Span, Token};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Digest, Name};

/// Scopes further out than this are not searched for a qualifier; PostgreSQL then reports it.
const MAX_SCOPES: usize = 256;

/// Replaces each relation's name with what `relations` gives for it. In a `FROM` the name stays on
/// as an alias, so the replacement may be a parenthesised query.
pub fn retarget(sql: &str, relations: &dyn Fn(&Name) -> Option<String>) -> String {
    let tokens = lexer::significant(sql);
    let found = References::find(&tokens);
    let mut targets = BTreeMap::new();
    for reference in &found.relations {
        targets.entry(&reference.name).or_insert_with(|| relations(&reference.name));
    }
    let names = Names::new(&found, &tokens);

    let mut edits: Vec<(Span, String)> = Vec::new();
    for Reference { name, span, place, .. } in &found.relations {
        let Some(Some(target)) = targets.get(name) else { continue };
        let text = match place {
            Place::From { aliased: true } | Place::Loose => target.clone(),
            Place::From { aliased: false } => format!("{target} AS {}", names.alias(name)),
            Place::Table => format!("SELECT * FROM {target} AS {}", names.alias(name)),
        };
        edits.push((span.clone(), text));
    }
    for column in &found.columns {
        if let Some((name, parts)) = names.qualifier(column)
            && targets.get(name).is_some_and(Option::is_some)
            && (parts > 1 || names.is_contested(name))
        {
            let span = tokens[column.at].start..tokens[column.at + 2 * parts - 2].span().end;
            edits.push((span, names.alias(name)));
        }
    }
    apply(sql, edits)
}

fn apply(sql: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let mut text = String::with_capacity(sql.len() + 64 * edits.len());
    let mut done = 0;
    for (span, replacement) in edits {
        let Some(between) = sql.get(done..span.start) else { continue };
        text.push_str(between);
        text.push_str(&replacement);
        // `FROM t"x"` needs no space until the name turns into a quoted one.
        if sql[span.end..].starts_with('"') {
            text.push(' ');
        }
        done = span.end;
    }
    text + &sql[done..]
}

/// What each qualifier means in each scope.
struct Names<'a> {
    tokens: &'a [Token<'a>],
    scopes: &'a [usize],
    /// By scope and visible name: relations without an alias, and `None` for any other item.
    items: HashMap<(usize, &'a str), Vec<Option<&'a Name>>>,
    /// Relations that only their schema tells from another item, as in `FROM a.t, b.t`.
    contested: Vec<&'a Name>,
}

impl<'a> Names<'a> {
    fn new(found: &'a References, tokens: &'a [Token]) -> Self {
        let mut items: HashMap<_, Vec<_>> = HashMap::new();
        for Reference { name, place, scope, .. } in &found.relations {
            if *place == (Place::From { aliased: false }) {
                items.entry((*scope, &*name.table)).or_default().push(Some(name));
            }
        }
        for (scope, alias) in &found.aliases {
            items.entry((*scope, &**alias)).or_default().push(None);
        }
        let shared = items.values().filter(|items| items.len() > 1);
        let mut contested: Vec<_> = shared.flatten().flatten().copied().collect();
        let mut names = Self { tokens, scopes: &found.scopes, items, contested: Vec::new() };
        for column in &found.columns {
            if let Some((name, 2..)) = names.qualifier(column)
                && names.visible(column.scope, &name.table).next() != Some(Some(name))
            {
                contested.push(name);
            }
        }
        contested.sort();
        names.contested = contested;
        names
    }

    /// The relation without an alias that a column is qualified by, and how many parts name it.
    fn qualifier(&self, column: &Qualified) -> Option<(&'a Name, usize)> {
        let mut parts = dotted(self.tokens, column.at);
        let next = self.tokens.get(column.at + 2 * parts.len() - 1);
        if next.is_some_and(|next| next.is_symbol("(")) {
            return None;
        }
        if !next.is_some_and(|next| next.is_symbol(".")) {
            parts.pop();
        }
        let written = Name::from_parts(&parts)?;
        let mut visible = self.visible(column.scope, &written.table);
        let name = match parts.len() {
            1 => visible.next().flatten(),
            _ => visible.flatten().find(|name| **name == written),
        };
        Some((name?, parts.len()))
    }

    /// The items that go by `name`, nearest first.
    fn visible<'s>(
        &'s self,
        scope: usize,
        name: &'s str,
    ) -> impl Iterator<Item = Option<&'a Name>> + 's {
        let outward = |scope: &usize| (*scope > 0).then(|| self.scopes[*scope]);
        let scopes = std::iter::successors(Some(scope), outward).take(MAX_SCOPES);
        let items = scopes.filter_map(move |scope| self.items.get(&(scope, name)));
        items.flatten().copied()
    }

    fn is_contested(&self, name: &Name) -> bool {
        self.contested.binary_search(&name).is_ok()
    }

    fn alias(&self, name: &Name) -> String {
        if self.is_contested(name) {
            return quote_identifier(&format!("{}_{}", Digest::of(name.sql()).short(), name.table));
        }
        quote_identifier(&name.table)
    }
}
