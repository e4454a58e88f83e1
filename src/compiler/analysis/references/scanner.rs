//! One pass over the tokens, which keeps track of the clause and the visible CTEs at each depth.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Place, Qualified, Reference, References};
use crate::compiler::Name;
use crate::compiler::analysis::tokens::{dotted, is_label};
use crate::compiler::lexer::{Span, Token, TokenKind};
use crate::compiler::tokens::is_any;

/// Words that end a `FROM` list.
const AFTER_FROM: &[&str] = &[
    "where",
    "group",
    "having",
    "window",
    "order",
    "limit",
    "offset",
    "fetch",
    "for",
    "union",
    "intersect",
    "except",
    "returning",
];

/// Other words that can follow a relation's name and are not its alias.
const AFTER_RELATION: &[&str] = &[
    "join",
    "inner",
    "left",
    "right",
    "full",
    "cross",
    "natural",
    "on",
    "using",
    "tablesample",
    "with",
];

/// Functions without parentheses, which can stand in a `FROM` too.
const CONSTANTS: &[&str] = &[
    "current_catalog",
    "current_date",
    "current_role",
    "current_schema",
    "current_time",
    "current_timestamp",
    "current_user",
    "localtime",
    "localtimestamp",
    "session_user",
    "user",
];

pub(super) fn scan<'a>(tokens: &[Token<'a>]) -> References<'a> {
    let mut scanner = Scanner {
        tokens,
        found: References { scopes: vec![0], ..References::default() },
        level: Level::default(),
        outer: Vec::new(),
        ctes: HashMap::new(),
        closers: closers(tokens),
    };
    let mut at = 0;
    while at < tokens.len() {
        at = scanner.step(at);
    }
    scanner.found
}

struct Scanner<'t, 'a> {
    tokens: &'t [Token<'a>],
    found: References<'a>,
    level: Level<'a>,
    outer: Vec<Level<'a>>,
    /// How many visible CTEs bear each name.
    ctes: HashMap<Cow<'a, str>, usize>,
    closers: Vec<usize>,
}

/// The state inside one pair of brackets.
#[derive(Default)]
struct Level<'a> {
    clause: Clause,
    scope: usize,
    /// Inside a query, at any depth.
    in_query: bool,
    /// These brackets are a `FROM` item, so an alias may follow them.
    is_item: bool,
    ctes: Vec<Cow<'a, str>>,
    /// CTEs that are not visible yet, last first, each with the token that ends its body.
    pending: Vec<(usize, Cow<'a, str>)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Clause {
    /// No query has begun, so a `FROM` belongs to something like `EXTRACT`.
    #[default]
    None,
    Other,
    /// A `FROM` item comes next.
    Item,
    From,
    /// The table that a statement writes comes next.
    Target,
}

impl<'a> Scanner<'_, 'a> {
    /// Takes in the token at `at`, and gives the next one to look at.
    fn step(&mut self, at: usize) -> usize {
        let token = &self.tokens[at];
        match (token.kind, token.text) {
            (TokenKind::Symbol, "(" | "[") => self.open(at),
            (TokenKind::Symbol, ")" | "]") => self.close(at),
            (TokenKind::Symbol, ",") if self.level.clause == Clause::From => {
                self.level.clause = Clause::Item;
            }
            (TokenKind::Symbol, ";") => {
                self.level = Level::default();
                self.ctes.clear();
            }
            (TokenKind::Word | TokenKind::Quoted, _) => {
                return self.keyword(at).unwrap_or_else(|| self.name(at));
            }
            _ => {}
        }
        at + 1
    }

    fn open(&mut self, at: usize) {
        let is_item = self.level.clause == Clause::Item;
        let is_call = self.before(at, 1).is_some_and(|word| {
            is_identifier(word) && !is_any(word, &["from", "join", "lateral", "using"])
        });
        if is_item {
            self.level.clause = Clause::From;
        }
        let clause = if is_item && !is_call { Clause::Item } else { Clause::None };
        let Level { scope, in_query, .. } = self.level;
        let inner = Level { clause, scope, in_query, is_item, ..Level::default() };
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    fn close(&mut self, at: usize) {
        let Some(outer) = self.outer.pop() else { return };
        let inner = std::mem::replace(&mut self.level, outer);
        for name in inner.ctes {
            self.ctes.entry(name).and_modify(|count| *count = count.saturating_sub(1));
        }
        if let Some((_, name)) = self.level.pending.pop_if(|(end, _)| *end == at) {
            self.declare(name);
        }
        if inner.is_item {
            self.alias(at + 1);
        }
    }

    fn keyword(&mut self, at: usize) -> Option<usize> {
        let token = &self.tokens[at];
        let begins_query = !self.level.in_query && !self.before(at, 1).is_some_and(is_dot);
        let is_name = token.kind != TokenKind::Word || self.is(at + 1, ".");
        if is_name || (!begins_query && is_label(self.tokens, at)) {
            return None;
        }
        // Folded on the stack: this runs for every word, and no keyword here is longer.
        let mut folded = [0; 9];
        let folded = folded.get_mut(..token.text.len())?;
        folded.copy_from_slice(token.text.as_bytes());
        folded.make_ascii_lowercase();
        let clause = self.level.clause;
        let opens = self.before(at, 1).is_some_and(|before| before.is_symbol("("));
        let starts_statement = self.starts_statement(at);
        match str::from_utf8(folded).ok()? {
            "select" if self.level.in_query || !self.is_privilege(at) => self.begin(Clause::Other),
            "values" if self.is(at + 1, "(") => self.begin(Clause::Other),
            "update" if starts_statement && clause == Clause::None => self.begin(Clause::Target),
            "delete" if self.word(at + 1, "from") && starts_statement => self.begin(Clause::Other),
            "insert" | "merge" if self.word(at + 1, "into") => {
                self.begin(Clause::Target);
                return Some(at + 2);
            }
            "with" => self.with(at + 1),
            "table" if self.level.in_query && self.is(at + 1, "(") => return self.argument(at + 2),
            "table" if self.tokens.get(at + 1).is_none_or(ends_select_list) => return None,
            "table"
                if self.level.in_query
                    || opens
                    || starts_statement
                    || is_label(self.tokens, at) =>
            {
                return Some(self.table(at));
            }
            "from" if clause == Clause::Item => {}
            "from" if clause != Clause::None && !self.is_distinct_from(at) => {
                self.level.clause = Clause::Item;
            }
            "join" if clause == Clause::From => self.level.clause = Clause::Item,
            "using" if clause != Clause::None && self.using_names_relation(at) => {
                self.level.clause = Clause::Item;
            }
            "lateral" if clause == Clause::Item => {}
            "rows" if clause == Clause::Item && self.word(at + 1, "from") => {}
            "set" if clause == Clause::From && self.before(at, 1)?.is_word("update") => {
                self.level.clause = Clause::Other;
            }
            // `FOR VERSION AS OF` is part of an item, and more may follow it.
            "for" if self.word(at + 2, "as") && self.word(at + 3, "of") => return Some(at + 4),
            word if clause == Clause::From && AFTER_FROM.contains(&word) => {
                self.level.clause = Clause::Other;
            }
            _ => return None,
        }
        Some(at + 1)
    }

    fn begin(&mut self, clause: Clause) {
        self.found.scopes.push(self.outer.last().map_or(0, |outer| outer.scope));
        self.level.scope = self.found.scopes.len() - 1;
        self.level.clause = clause;
        self.level.in_query = true;
    }

    /// Reads the names of a `WITH` list. Their bodies are scanned in their turn.
    fn with(&mut self, mut at: usize) {
        let recursive = self.word(at, "recursive") && !self.word(at + 1, "as");
        at += usize::from(recursive);
        let mut names = Vec::new();
        while let Some((end, name)) = self.cte(at) {
            names.push((end, name));
            at = end + 1;
            // SEARCH and CYCLE hold commas of their own, and end one name after SET or USING.
            for (first, last) in [("search", "set"), ("cycle", "using")] {
                if self.word(at, first) {
                    let mut clause = self.tokens[at..].iter().take_while(|it| !it.is_word("as"));
                    at += clause.position(|it| it.is_word(last)).map_or(0, |length| length + 2);
                }
            }
            if !self.is(at, ",") {
                break;
            }
            at += 1;
        }
        if names.is_empty() {
            return;
        }
        self.level.clause = Clause::None;
        self.level.in_query = true;
        if recursive {
            names.into_iter().for_each(|(_, name)| self.declare(name));
        } else {
            self.level.pending = names.into_iter().rev().collect();
        }
    }

    /// `name [(columns)] AS [[NOT] MATERIALIZED] (body)`: where it ends, and its name.
    fn cte(&self, mut at: usize) -> Option<(usize, Cow<'a, str>)> {
        let name = self.tokens.get(at)?.identifier()?;
        at = if self.is(at + 1, "(") { self.closers[at + 1] + 1 } else { at + 1 };
        if !self.word(at, "as") {
            return None;
        }
        for word in ["as", "not", "materialized"] {
            at += usize::from(self.word(at, word));
        }
        self.is(at, "(").then(|| (self.closers[at], name))
    }

    fn declare(&mut self, name: Cow<'a, str>) {
        *self.ctes.entry(name.clone()).or_default() += 1;
        self.level.ctes.push(name);
    }

    fn table(&mut self, at: usize) -> usize {
        self.begin(Clause::Other);
        let (parts, end) = self.relation_name(at + 1);
        if !self.is_cte(&parts) {
            self.record(&parts, at..end, Place::Table);
        }
        end
    }

    /// The relation at `at` in `TABLE(name)`, which is an argument of a table function.
    fn argument(&mut self, at: usize) -> Option<usize> {
        let (parts, end) = self.relation_name(at);
        if !self.is(end, ")") || self.is_cte(&parts) {
            return None;
        }
        self.record(&parts, at..end, Place::From { aliased: true });
        Some(end + 1)
    }

    fn name(&mut self, at: usize) -> usize {
        if matches!(self.level.clause, Clause::Item | Clause::Target) {
            return self.item(at);
        }
        let scope = self.level.scope;
        let is_name = |at| self.tokens.get(at).is_some_and(is_identifier);
        let mut end = at + 1;
        while self.is(end, ".") && is_name(end + 1) {
            end += 2;
        }
        if !self.is(at + 1, ".") {
            return end;
        }
        if self.level.in_query {
            self.found.columns.push(Qualified { at, scope });
        } else {
            let parts = dotted(self.tokens, at);
            let is_column = self.before(at, 1).is_some_and(|before| before.is_word("column"));
            let length = parts.len() - usize::from(is_column);
            if length > 1 {
                self.record(&parts[..length], at..at + 2 * length - 1, Place::Loose);
            }
        }
        end
    }

    fn item(&mut self, at: usize) -> usize {
        let (parts, end) = self.relation_name(at);
        let is_target = self.level.clause == Clause::Target;
        if self.is(end, "(") && !is_target {
            return end;
        }
        self.level.clause = if is_target { Clause::Other } else { Clause::From };
        let opens_clause = ["set", "select", "values", "default", "overriding", "table"];
        let is_bare = self.tokens.get(end).is_some_and(|next| is_any(next, &opens_clause));
        let aliased = !(is_target && is_bare) && self.alias(end);
        if is_target || !(self.is_cte(&parts) || is_any(&self.tokens[at], CONSTANTS)) {
            self.record(&parts, at..end, Place::From { aliased });
        } else if !aliased {
            self.found.aliases.extend(parts.into_iter().map(|name| (self.level.scope, name)));
        }
        end
    }

    /// Reads `name`, `name *`, `ONLY name` or `ONLY (name)`, and gives the token after it.
    fn relation_name(&self, at: usize) -> (Vec<Cow<'a, str>>, usize) {
        let only = usize::from(self.word(at, "only"));
        let bracket = only * usize::from(self.is(at + 1, "("));
        let parts = dotted(self.tokens, at + only + bracket);
        let end = at + only + 2 * bracket + (2 * parts.len()).saturating_sub(1);
        (parts, (end + usize::from(self.is(end, "*"))).min(self.tokens.len()))
    }

    /// Notes the alias at `at`, if there is one.
    fn alias(&mut self, at: usize) -> bool {
        let token = self.tokens.get(at + usize::from(self.word(at, "as")));
        let token = token.filter(|it| !is_any(it, AFTER_FROM) && !is_any(it, AFTER_RELATION));
        let alias = token.and_then(Token::identifier);
        alias.map(|alias| self.found.aliases.push((self.level.scope, alias))).is_some()
    }

    fn record(&mut self, parts: &[Cow<str>], tokens: Span, place: Place) {
        if let Some(name) = Name::from_parts(parts) {
            let span = self.tokens[tokens.start].start..self.tokens[tokens.end - 1].span().end;
            let catalog = (parts.len() == 3).then(|| parts[0].to_string());
            self.found.relations.push(Reference {
                catalog,
                name,
                span,
                place,
                scope: self.level.scope,
            });
        }
    }

    fn is_cte(&self, parts: &[Cow<str>]) -> bool {
        matches!(parts, [name] if self.ctes.get(&**name).is_some_and(|count| *count > 0))
    }

    /// At the very start, after a `WITH` list, or as the body of a CTE.
    fn starts_statement(&self, at: usize) -> bool {
        match &self.tokens[..at] {
            [.., word, open] if open.is_symbol("(") => is_any(word, &["as", "materialized"]),
            before => before.last().is_none_or(|last| last.is_symbol(";") || last.is_symbol(")")),
        }
    }

    fn is_distinct_from(&self, at: usize) -> bool {
        self.before(at, 1).is_some_and(|word| word.is_word("distinct"))
            && self.before(at, 2).is_some_and(|word| is_any(word, &["is", "not"]))
    }

    fn is_privilege(&self, at: usize) -> bool {
        self.before(at, 1).is_some_and(|before| {
            before.is_symbol(",") || is_any(before, &["grant", "revoke", "for"])
        })
    }

    /// `DELETE … USING t` and `MERGE … USING t`, as against a join's or a sort's `USING`.
    fn using_names_relation(&self, at: usize) -> bool {
        let Some(next) = self.tokens.get(at + 1) else { return false };
        let opens_query = |it: &Token| is_any(it, &["select", "with", "table"]);
        let is_subquery = next.is_symbol("(") && self.tokens.get(at + 2).is_some_and(opens_query);
        is_subquery || (is_identifier(next) && !next.is_word("operator"))
    }

    fn before(&self, at: usize, distance: usize) -> Option<&Token<'a>> {
        self.tokens.get(at.checked_sub(distance)?)
    }

    fn is(&self, at: usize, symbol: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_symbol(symbol))
    }

    fn word(&self, at: usize, word: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_word(word))
    }
}

fn ends_select_list(token: &Token) -> bool {
    token.kind == TokenKind::Symbol || token.is_word("from") || is_any(token, AFTER_FROM)
}

fn is_identifier(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Word | TokenKind::Quoted)
}

fn is_dot(token: &Token) -> bool {
    token.is_symbol(".")
}

/// For each `(`, where its `)` is; the end of the text if it has none.
fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers = vec![tokens.len(); tokens.len()];
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.is_symbol("(") {
            open.push(at);
        } else if token.is_symbol(")")
            && let Some(opener) = open.pop()
        {
            closers[opener] = at;
        }
    }
    closers
}
