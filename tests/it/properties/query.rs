//! Generates queries. Every column is a small integer, and no result depends on the order of rows.

use super::dice::Place;

pub const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
/// A whole-row reference is always written as this function's argument.
pub const WHOLE_ROW: &str = "to_jsonb(";

/// Joins multiply, so none is made that could give more rows than this.
const MAX_ROWS: u64 = 3000;

/// A table's name, or a query.
#[derive(Clone)]
pub struct Relation {
    pub sql: String,
    pub columns: Vec<String>,
    pub max_rows: u64,
}

#[derive(Clone, Copy)]
pub struct Generator<'a> {
    /// The first is small.
    pub tables: &'a [Relation],
    /// How many more levels of queries may nest.
    pub depth: u8,
    /// How many columns it names at most.
    pub width: usize,
}

/// A `FROM` clause.
struct Scope {
    sql: String,
    aliases: Vec<String>,
    /// Every way to name one of its columns.
    references: Vec<String>,
    /// A star, and the columns that it gives.
    star: (String, Vec<String>),
    max_rows: u64,
}

impl Generator<'_> {
    pub fn query(self, at: &Place) -> Relation {
        match at.below("form", 8) {
            0 | 1 if self.depth > 0 => self.with(at),
            2 if self.depth > 0 => self.set_operation(at),
            3 => self.grouped(at),
            _ => self.plain(at),
        }
    }

    fn inner(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), width: NAMES.len(), ..self }
    }

    /// The body may well leave the CTE unread, and an inner one hides an outer one.
    fn with(self, at: &Place) -> Relation {
        let cte = self.inner().query(&at.at("cte"));
        let mut tables = vec![self.tables[0].clone(), Relation { sql: "w".into(), ..cte }];
        let other = self.table(&at.at("other"));
        tables.extend((other.sql != "w").then_some(other));
        let body =
            Generator { tables: &tables, depth: self.depth - 1, ..self }.plain(&at.at("body"));
        Relation { sql: format!("WITH w AS ({})\n{}", cte.sql, body.sql), ..body }
    }

    fn set_operation(self, at: &Place) -> Relation {
        let columns = &NAMES[..self.width.min(3)];
        let [(left, first), (right, second)] = ["left", "right"].map(|side| {
            let at = at.at(side);
            let scope = self.inner().scope(&at);
            let item = |name: &&str| format!("{} AS {name}", arithmetic(&at.at(name), &scope));
            let items: Vec<_> = columns.iter().map(item).collect();
            (format!("SELECT {} FROM {}", items.join(", "), scope.sql), scope.max_rows)
        });
        let operators = ["UNION", "UNION ALL", "EXCEPT", "EXCEPT ALL", "INTERSECT"];
        Relation {
            sql: format!("{left}\n{} {right}", at.pick("operator", &operators)),
            columns: columns.iter().map(ToString::to_string).collect(),
            max_rows: first + second,
        }
    }

    fn grouped(self, at: &Place) -> Relation {
        let scope = self.scope(at);
        let key = at.pick("key", &scope.references);
        let (first, grouping) = match at.below("grouping", 5) {
            0 => ("count(*)::int", String::new()),
            1 => (key, " GROUP BY 1".into()),
            2 => (key, format!(" GROUP BY ROLLUP ({key})")),
            3 => (key, format!(" GROUP BY {key} HAVING {} <> 1", aggregate(&at.at("has"), &scope))),
            _ => (key, format!(" GROUP BY {key}, {}", at.pick("hidden key", &scope.references))),
        };
        let mut items = vec![format!("{first} AS a")];
        let columns = names(at, self.width);
        for name in &columns[1..] {
            items.push(format!("({} % 7)::int AS {name}", aggregate(&at.at(name), &scope)));
        }
        let filter = self.filter(at, &scope);
        let sql = format!("SELECT {}\nFROM {}{filter}{grouping}", items.join(", "), scope.sql);
        Relation { sql, columns, max_rows: scope.max_rows.min(64) + 1 }
    }

    fn plain(self, at: &Place) -> Relation {
        let scope = self.scope(at);
        let (mut items, mut columns) = (vec![], vec![]);
        if at.one_in("star", 6) {
            items.push(scope.star.0.clone());
            columns.clone_from(&scope.star.1);
        }
        for name in names(at, self.width) {
            if !columns.contains(&name) {
                items.push(format!("{} AS {name}", self.value(&at.at(&name), &scope)));
                columns.push(name);
            }
        }
        let all: Vec<_> = (1..=columns.len()).map(|position| position.to_string()).collect();
        let (distinct, end) = match at.below("rows", 14) {
            0 | 1 => ("DISTINCT ", String::new()),
            2 => ("DISTINCT ON (1) ", format!(" ORDER BY {}", all.join(", "))),
            3 => ("", format!(" ORDER BY {} LIMIT 5", all.join(", "))),
            4 => {
                let keys = [&columns[..], &scope.references].concat();
                ("", format!(" ORDER BY {} FETCH FIRST 4 ROWS WITH TIES", at.pick("key", &keys)))
            }
            _ => ("", String::new()),
        };
        let (items, filter) = (items.join(", "), self.filter(at, &scope));
        let max_rows = scope.max_rows * if items.contains("generate_series") { 2 } else { 1 };
        let sql = format!("SELECT {distinct}{items}\nFROM {}{filter}{end}", scope.sql);
        Relation { sql, columns, max_rows }
    }

    fn table(self, at: &Place) -> Relation {
        let names: Vec<_> = self.tables.iter().map(|table| &table.sql).collect();
        // A second draw makes the first table, which no edit changes, the rare one.
        let name = match at.pick("table", &names) {
            first if first == names[0] => at.pick("table again", &names),
            name => name,
        };
        self.tables.iter().find(|table| table.sql == name).unwrap().clone()
    }

    fn table_or_subquery(self, at: &Place) -> Relation {
        if self.depth == 0 || !at.one_in("subquery", 4) {
            return self.table(at);
        }
        let query = self.inner().query(at);
        Relation { sql: format!("({})", query.sql), ..query }
    }

    fn scope(self, at: &Place) -> Scope {
        let at = at.at("from");
        let (left, right) = (self.table_or_subquery(&at.at("l")), at.at("r"));
        let mut scope = Scope::of(&left, "l");
        let right = at.one_in("join", 3).then(|| self.table_or_subquery(&right));
        let Some(right) = right.filter(|it| it.max_rows * left.max_rows <= MAX_ROWS) else {
            scope.references.extend(left.columns.clone());
            scope.star.0 = "*".into();
            return scope;
        };
        let joined = Scope::of(&right, "r");
        let join = at.pick("kind", &["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
        let (shared, mut bare): (Vec<_>, Vec<_>) = NAMES
            .map(String::from)
            .into_iter()
            .filter(|name| left.columns.contains(name) || right.columns.contains(name))
            .partition(|name| left.columns.contains(name) && right.columns.contains(name));
        let equality = || {
            format!("{} = {}", at.pick("l", &scope.references), at.pick("r", &joined.references))
        };
        scope.sql += &match at.below("condition", 6) {
            0 => {
                bare.extend(shared);
                format!(" NATURAL LEFT JOIN {}", joined.sql)
            }
            1 | 2 => {
                let key = at.pick("using", &shared);
                bare.push(key.into());
                format!(" {join} {} USING ({key})", joined.sql)
            }
            3 => format!(", LATERAL (SELECT * FROM {} WHERE {}) AS r", joined.sql, equality()),
            _ => format!(" {join} {} ON {}", joined.sql, equality()),
        };
        scope.aliases.extend(joined.aliases);
        scope.references.extend(joined.references.into_iter().chain(bare));
        Scope { max_rows: left.max_rows * right.max_rows, ..scope }
    }

    fn filter(self, at: &Place, scope: &Scope) -> String {
        let at = at.at("where");
        let column = || at.pick("column", &scope.references);
        match at.below("form", 9) {
            0 | 1 => format!(" WHERE {} IS DISTINCT FROM {}", column(), at.below("value", 5)),
            2 => {
                let (from, inner) = self.correlated(&at, scope);
                let list =
                    if at.one_in("star", 2) { "*" } else { at.pick("list", &inner.references) };
                format!(" WHERE EXISTS (SELECT {list} FROM {from})")
            }
            3 => {
                let table = self.table(&at);
                let inner = at.pick("inner", &table.columns);
                format!(" WHERE {} IN (SELECT {inner} FROM {})", column(), table.sql)
            }
            _ => String::new(),
        }
    }

    /// What follows `FROM` in a subquery that looks at `outer`'s row, and the subquery's own scope.
    fn correlated(self, at: &Place, outer: &Scope) -> (String, Scope) {
        let table = Some(self.table(at)).filter(|it| it.max_rows * outer.max_rows <= MAX_ROWS);
        let table = table.as_ref().unwrap_or(&self.tables[0]);
        let mut inner = Scope::of(table, "s");
        inner.references.extend(table.columns.clone());
        // A bare name is the inner table's if it has one, so a new column there can capture it.
        let (left, right) = (at.pick("in", &inner.references), at.pick("out", &outer.references));
        (format!("{} WHERE {left} <= {right}", inner.sql), inner)
    }

    fn value(self, at: &Place, scope: &Scope) -> String {
        let column = |choice| at.pick(choice, &scope.references);
        let over = || format!("OVER (PARTITION BY {} ORDER BY {})", column("by"), column("order"));
        let value = match at.below("value", 24) {
            0 | 1 => format!("{} {}", aggregate(at, scope), over()),
            2 => format!("rank() {}", over()),
            3 | 4 => {
                let (from, inner) = self.correlated(at, scope);
                format!("(SELECT {} FROM {from})", aggregate(at, &inner))
            }
            5 => format!("length({WHOLE_ROW}{})::text)", at.pick("row", &scope.aliases)),
            6 => format!("generate_series(0, coalesce({}, 0) % 2)", column("x")),
            _ => return arithmetic(at, scope),
        };
        format!("({value} % 7)::int")
    }
}

impl Scope {
    fn of(relation: &Relation, alias: &str) -> Self {
        Self {
            sql: format!("{} AS {alias}", relation.sql),
            aliases: vec![alias.into()],
            references: relation.columns.iter().map(|name| format!("{alias}.{name}")).collect(),
            star: (format!("{alias}.*"), relation.columns.clone()),
            max_rows: relation.max_rows,
        }
    }
}

/// Every relation has the column `a`, so that any two can be joined by name.
pub fn names(at: &Place, width: usize) -> Vec<String> {
    let is_kept = |name: &&str| *name == "a" || !at.at(name).one_in("dropped", 5);
    NAMES.into_iter().take(width).filter(is_kept).map(String::from).collect()
}

fn arithmetic(at: &Place, scope: &Scope) -> String {
    let column = |choice| at.pick(choice, &scope.references);
    let number = || at.below("number", 5);
    match at.below("arithmetic", 9) {
        0 => format!("({} + {}) % 5", column("x"), column("y")),
        1 | 2 => format!("({} + {}) % 5", column("x"), number()),
        3 => format!("coalesce({}, {})", column("x"), number()),
        4 => format!("CASE WHEN {} > {} THEN {} ELSE 0 END", column("y"), number(), column("x")),
        _ => column("x").into(),
    }
}

fn aggregate(at: &Place, scope: &Scope) -> String {
    let column = |choice| at.pick(choice, &scope.references);
    match at.pick("aggregate", &["sum", "min", "max", "count", "filter"]) {
        "filter" => format!("count(*) FILTER (WHERE {} > 1)", column("x")),
        function => format!("{function}({})", column("x")),
    }
}
