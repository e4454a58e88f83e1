//! Which edits of a query count as a change, and of what.

use super::*;

/// `…` stands for `FROM raw.events`.
fn compiled(query: &str) -> Fixture {
    let fixture = single(&query.replace('…', "FROM raw.events"));
    assert_eq!(fixture.problems, [], "{query}");
    fixture
}

fn change(before: &str, after: &str) -> Option<ModelChange> {
    compare(compiled(before).version(), compiled(after).version(), &BTreeMap::new()).changes.pop()
}

/// Each case is `before => after`.
fn cases(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.trim().lines().map(|line| line.trim().split_once(" => ").unwrap())
}

#[test]
fn another_spelling_is_no_change_at_all() {
    let same = r#"
        SELECT id::int AS a … => SELECT CAST(id AS INTEGER) a …
        SELECT id::int4, amount::decimal(5, 0) … => SELECT id::INT, amount::numeric(5) …
        SELECT ds::timestamptz … => SELECT ds::timestamp with time zone …
        SELECT kind::varchar(3)[] … => SELECT CAST(kind AS character varying(3)[]) …
        SELECT DATE '2024-01-01' AS a => SELECT '2024-01-01'::date AS a
        SELECT INTERVAL '1 day' AS a => SELECT '1 day'::interval AS a
        SELECT 'it''s' AS a => SELECT $q$it's$q$ AS a
        SELECT id … => SELECT raw.events."id" AS id …
        SELECT id … => SELECT ALL e.id … e
        SELECT * … => SELECT id, ds, kind, amount …
        SELECT id … => (SELECT id …)
        SELECT id + (amount * 2) AS a … => SELECT ((id) + amount * 2) AS a …
        SELECT (id + 1)::text AS a … => SELECT CAST(id + 1 AS text) AS a …
        SELECT id … WHERE id != 1 => SELECT id … WHERE id <> 1
        SELECT id … WHERE id > 1 AND (id < 5 AND (kind = 'a')) => SELECT id … WHERE id > 1 AND id < 5 AND kind = 'a'
        SELECT id … WHERE NOT (id = 1) OR (id IS NULL) => SELECT id … WHERE NOT id = 1 OR id ISNULL
        SELECT name … e JOIN raw.users u ON e.id = u.id => SELECT x.name … INNER JOIN raw.users x ON (events.id = x.id)
        SELECT name … LEFT JOIN raw.users USING (id) => SELECT name … LEFT OUTER JOIN raw.users USING (id)
        SELECT kind, ds … GROUP BY 1, 2 => SELECT kind, ds … GROUP BY ds, kind
        SELECT lower(kind) AS k … GROUP BY k => SELECT lower(kind) AS k … GROUP BY lower(kind)
        SELECT id AS a … ORDER BY a LIMIT 1 => SELECT id AS a … ORDER BY id ASC NULLS LAST FETCH FIRST ROW ONLY
        SELECT rank() OVER (ORDER BY id) … => SELECT rank() OVER w … WINDOW w AS (ORDER BY id)
        SELECT id … UNION SELECT 1 => (SELECT id …) UNION DISTINCT (SELECT 1)
        SELECT a AS id FROM (SELECT id AS a …) q => SELECT b AS id FROM (SELECT id …) r (b)
        WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT n FROM r => WITH RECURSIVE q(n) AS (SELECT 1 UNION SELECT q.n + 1 FROM q) SELECT n FROM q
    "#;
    for (before, after) in cases(same) {
        assert_eq!(change(before, after), None, "{before} => {after}");
    }
}

#[test]
fn these_edits_change_one_column_and_not_the_rows() {
    let edits = r#"
        SELECT id, (id + 1) * 2 AS a … => SELECT id, id + 1 * 2 AS a …
        SELECT id, id - (id - 1) AS a … => SELECT id, id - id - 1 AS a …
        SELECT id, -id ^ 2 AS a … => SELECT id, -(id ^ 2) AS a …
        SELECT id, ~id + 1 AS a … => SELECT id, (~id) + 1 AS a …
        SELECT id, kind ~ kind ~~ kind AS a … => SELECT id, kind ~ (kind ~~ kind) AS a …
        SELECT id, (tags[1:2])[1] AS a FROM raw.users => SELECT id, tags[1:2][1] AS a FROM raw.users
        SELECT id, 'a' AS a … => SELECT id, 'A' AS a …
        SELECT id, 1 AS a … => SELECT id, 1.0 AS a …
        SELECT id, B'1' AS a … => SELECT id, X'1' AS a …
        SELECT id, char 'ab' AS a … => SELECT id, 'ab'::char AS a …
        SELECT id, id::int AS a … => SELECT id, id::bigint AS a …
        SELECT id, kind COLLATE "C" AS a … => SELECT id, kind COLLATE "POSIX" AS a …
        SELECT id, make_interval(days=>1) AS a … => SELECT id, make_interval(weeks=>1) AS a …
        SELECT id, CASE WHEN id > 1 THEN 1 END AS a … => SELECT id, CASE WHEN id > 2 THEN 1 END AS a …
        SELECT x.id, x.kind AS a … x, raw.events y => SELECT x.id, y.kind AS a … x, raw.events y
        SELECT id, count(kind) AS a … GROUP BY 1 => SELECT id, count(DISTINCT kind) AS a … GROUP BY 1
        SELECT id, count(*) AS a … GROUP BY 1 => SELECT id, count(*) FILTER (WHERE amount > 0) AS a … GROUP BY 1
        SELECT id, array_agg(ds ORDER BY ds) AS a … GROUP BY 1 => SELECT id, array_agg(ds ORDER BY ds DESC) AS a … GROUP BY 1
        SELECT id, sum(id) OVER w AS a … WINDOW w AS (ORDER BY ds) => SELECT id, sum(id) OVER w AS a … WINDOW w AS (PARTITION BY ds)
        SELECT id, sum(id) OVER (ROWS 1 PRECEDING) AS a … => SELECT id, sum(id) OVER (ROWS 2 PRECEDING) AS a …
        SELECT id, (SELECT max(u.id + e.id) … u) AS a … e => SELECT id, (SELECT max(u.id + u.id) … u) AS a … e
        SELECT id, 1 AS a … UNION ALL SELECT 1, 2 => SELECT id, 1 AS a … UNION ALL SELECT 1, 3
        SELECT id … => SELECT id, sum(amount) OVER () AS a …
        SELECT id … => SELECT id, (SELECT count(*) FROM raw.users) AS a …
        SELECT DISTINCT ON (id) id … => SELECT DISTINCT ON (id) id, kind AS a …
    "#;
    for (before, after) in cases(edits) {
        let change = change(before, after).unwrap_or_else(|| panic!("{before} => {after}"));
        assert_eq!((change.columns, change.row_set), (vec!["a".into()], false), "{after}");
    }
}

#[test]
fn these_edits_change_the_rows() {
    let edits = r#"
        SELECT id … WHERE id = 1 OR id = 2 AND amount = 3 => SELECT id … WHERE (id = 1 OR id = 2) AND amount = 3
        SELECT name … JOIN raw.users USING (id) => SELECT name … LEFT JOIN raw.users USING (id)
        SELECT id … LIMIT 1 => SELECT id … OFFSET 1
        SELECT id, ds AS a … ORDER BY a LIMIT 1 => SELECT id, kind AS a … ORDER BY a LIMIT 1
        SELECT id … ORDER BY id DESC LIMIT 1 => SELECT id … ORDER BY id DESC NULLS LAST LIMIT 1
        SELECT id … ORDER BY id LIMIT 1 => SELECT id … ORDER BY id FETCH FIRST 1 ROW WITH TIES
        SELECT id, ds … ORDER BY 1 LIMIT 1 => SELECT ds, id … ORDER BY 1 LIMIT 1
        SELECT DISTINCT ON (a) id, ds AS a … => SELECT DISTINCT ON (a) id, kind AS a …
        SELECT id, ds … GROUP BY ROLLUP (id, ds) => SELECT id, ds … GROUP BY ROLLUP (ds, id)
        SELECT id, ds … GROUP BY ROLLUP (id, ds) => SELECT id, ds … GROUP BY CUBE (id, ds)
        SELECT id … GROUP BY id HAVING id > 1 => SELECT id … WHERE id > 1 GROUP BY id
        SELECT id … UNION SELECT 1 => SELECT id … UNION ALL SELECT 1
        SELECT id, 1 AS a … EXCEPT ALL SELECT 1, 1 => SELECT id, 2 AS a … EXCEPT ALL SELECT 1, 1
        SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 => (SELECT 1 UNION SELECT 2) INTERSECT SELECT 3
        SELECT id … => SELECT id FROM ONLY raw.events
        SELECT id … TABLESAMPLE SYSTEM (1) => SELECT id … TABLESAMPLE SYSTEM (2)
        SELECT 1 AS one … => SELECT 1 AS one, mystery(id) …
        SELECT 1 AS one … e => SELECT 1 AS one, (SELECT sum(e.id)) … e
        SELECT 1 AS one … e => SELECT 1 AS one, e.count … e
        SELECT 1 AS one … e => SELECT 1 AS one, (e).count … e
        SELECT 1 AS one … => SELECT 1 AS one, sum(sum(id)) OVER () …
        SELECT id FROM (SELECT id …) q => SELECT id FROM (SELECT id, unnest(ARRAY[1, 2]) …) q
        WITH RECURSIVE r(n, m) AS (SELECT 1, 1 UNION ALL SELECT n + m, m FROM r WHERE n < 9) SELECT 1 FROM r => WITH RECURSIVE r(n, m) AS (SELECT 1, 2 UNION ALL SELECT n + m, m FROM r WHERE n < 9) SELECT 1 FROM r
        WITH a AS (SELECT random() r), b AS (SELECT random() r) SELECT a.r = c.r FROM a, a c => WITH a AS (SELECT random() r), b AS (SELECT random() r) SELECT a.r = c.r FROM a, b c
    "#;
    for (before, after) in cases(edits) {
        assert!(change(before, after).is_some_and(|it| it.row_set), "{before} => {after}");
    }
}

#[test]
fn renaming_a_column_is_breaking_and_reordering_is_not() {
    let renamed = change("SELECT id, ds …", "SELECT id, ds AS day …").unwrap();
    assert_eq!(renamed.category, Some(Category::Breaking));
    assert_eq!(renamed.reasons, ["adds `day`", "drops `ds`"]);
    let reordered = change("SELECT DISTINCT id, ds …", "SELECT DISTINCT ds, id …").unwrap();
    assert_eq!((reordered.rebuild, reordered.category), (true, Some(Category::NonBreaking)));
    assert_eq!(reordered.reasons, ["its columns are in another order"]);
}

#[test]
fn an_edit_that_no_output_depends_on_is_shown_but_not_built() {
    let [before, after] = [1, 2].map(|n| format!("SELECT id FROM (SELECT id, {n} AS spare …) q"));
    let change = change(&before, &after).unwrap();
    assert_eq!((change.kind, change.rebuild), (ChangeKind::Metadata, false));
    assert_eq!(change.properties, ["query"]);
}

#[test]
fn tokens_are_blind_to_case_comments_and_spacing_only() {
    assert_eq!(token_digest("SELECT a!=1 -- b"), token_digest("select /* c */ A <> 1"));
    for (a, b) in [("'a'", "'A'"), ("\"a\"", "\"A\""), ("a b", "ab"), ("x'1'", "x '1'")] {
        assert_ne!(token_digest(a), token_digest(b));
    }
}
