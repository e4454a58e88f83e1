//! How a tag spreads: from its columns, along every edge that says something about their values.
//! A column that only filters, joins, sorts or is counted passes nothing on.

use std::collections::{BTreeMap, BTreeSet};

use super::code::Code;
use super::governance::Tag;
use crate::compiler::{ANY_COLUMN, ColumnName, Model, Name};

/// The columns that carry one tag in one version of the code.
#[derive(Clone, Debug, Default)]
pub struct Spread {
    /// `*` stands for all of a relation's columns but those that are cleared.
    carriers: BTreeMap<Name, BTreeSet<String>>,
    cleared: BTreeSet<ColumnName>,
}

impl Spread {
    /// `tag` is a rule of `rules`, which may be another release than `code`. A steward cleared a
    /// column as it was there, so a clearance lapses where `code` computes it otherwise.
    pub fn of(tag: &Tag, rules: &Code, code: &Code) -> Self {
        let mut spread = Self::default();
        spread
            .cleared
            .extend(tag.cleared.iter().filter(|it| !is_redefined(it, rules, code)).cloned());
        for ColumnName { relation, column } in &tag.columns {
            spread.add(code, relation, column);
        }
        spread.pass_through(&code.catalog.views, code);
        for model in code.models() {
            // A model that reads itself can pass the tag on from column to column.
            while spread.follow(code, model) {}
        }
        spread
    }

    /// Follows it into views of the warehouse, given by their queries, that are no models.
    pub fn pass_through(&mut self, views: &BTreeMap<Name, String>, code: &Code) {
        let edges = views.iter().flat_map(|(view, query)| {
            let edges = code.project.graph.query_edges(query).0.into_iter();
            edges.filter(|it| it.transformation.reveals()).map(move |edge| (view, edge))
        });
        let mut pending: Vec<_> = edges.collect();
        while let Some(at) =
            pending.iter().position(|(_, it)| self.covers(&it.from, &it.from_column))
        {
            let (view, edge) = pending.swap_remove(at);
            self.add(code, view, edge.to_column.as_deref().unwrap_or(ANY_COLUMN));
        }
    }

    pub fn covers(&self, relation: &Name, column: &str) -> bool {
        let Some(carriers) = self.carriers.get(relation) else { return false };
        (column == ANY_COLUMN || carriers.contains(column) || carriers.contains(ANY_COLUMN))
            && !self.is_cleared(relation, column)
    }

    /// The columns of `relation` that carry it.
    pub fn within(&self, relation: &Name) -> impl Iterator<Item = &String> {
        self.carriers.get(relation).into_iter().flatten()
    }

    /// Whether that is news.
    fn follow(&mut self, code: &Code, model: &Model) -> bool {
        let (graph, name) = (&code.project.graph, &model.name);
        let mut inputs = graph.parents(name).into_iter().chain(graph.sources(name)).chain([name]);
        if !model.reads_blindly && !inputs.any(|input| self.carriers.contains_key(input)) {
            return false;
        }
        let edges = graph.column_edges(name).into_iter();
        let carrying = edges
            .filter(|it| it.transformation.reveals() && self.covers(&it.from, &it.from_column));
        let mut columns: Vec<_> = carrying.filter_map(|edge| edge.to_column).collect();
        // A statement can copy whatever it reads into any column.
        let copied = model.depends_on.iter().chain([name]).filter(|_| model.has_statements());
        if model.reads_blindly || copied.into_iter().any(|read| self.covers(read, ANY_COLUMN)) {
            columns.push(ANY_COLUMN.into());
        }
        let before = self.within(name).count();
        columns.iter().for_each(|column| self.add(code, name, column));
        self.within(name).count() > before
    }

    fn add(&mut self, code: &Code, relation: &Name, column: &str) {
        let all = code.project.graph.columns_of(relation).filter(|_| column == ANY_COLUMN);
        for column in all.unwrap_or(vec![column]) {
            if !self.is_cleared(relation, column) {
                self.carriers.entry(relation.clone()).or_default().insert(column.into());
            }
        }
    }

    fn is_cleared(&self, relation: &Name, column: &str) -> bool {
        [column, ANY_COLUMN]
            .iter()
            .any(|column| self.cleared.contains(&ColumnName::new(relation, column)))
    }
}

/// Whether `after` computes a column of `before` in another way, or from other values.
pub fn is_redefined(
    ColumnName { relation, column }: &ColumnName,
    before: &Code,
    after: &Code,
) -> bool {
    let [old, new] = [before, after].map(|code| {
        let graph = &code.project.graph;
        let is_whole =
            column == ANY_COLUMN || code.model(relation).is_some_and(Model::has_statements);
        if is_whole {
            graph.fingerprint(relation)
        } else {
            graph.column_fingerprint(relation, column)
        }
    });
    new.is_some() && old != new
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The columns of `s.m` that carry the tag of `raw.people.email`.
    fn carriers(body: &str) -> String {
        let code = Code::of(&[
            ("external_models.yaml", "- name: raw.people\n  columns: {id: int, email: text}"),
            (
                "models/p.sql",
                "MODEL (name s.people); SELECT id, lower(email) AS address FROM raw.people",
            ),
            ("models/m.sql", &format!("MODEL (name s.m, kind FULL); {body}")),
            ("governance.yaml", "tags:\n  pii: {columns: [raw.people.email]}"),
        ]);
        let code = code.unwrap();
        let spread = Spread::of(&code.governance.tags["pii"], &code, &code);
        crate::domain::words::list(spread.within(&Name::new("s", "m")), " ")
    }

    #[test]
    fn it_goes_where_values_go() {
        for (body, expected) in [
            ("SELECT * FROM s.people", "address"),
            (
                "WITH c AS (SELECT address AS a FROM s.people) SELECT md5(a) AS b, 1 AS n FROM c",
                "b",
            ),
            ("SELECT to_json(p) AS j, id FROM s.people p", "j"),
            ("SELECT 'x' AS a UNION ALL SELECT address FROM s.people", "a"),
            ("SELECT max(address) AS a, count(*) AS n FROM s.people", "a"),
            ("SELECT CASE WHEN address LIKE 'a%' THEN 1 END AS a FROM s.people", "a"),
            ("SELECT c FROM s.people, unnest(string_to_array(address, '@')) AS c", "c"),
            ("SELECT (SELECT min(email) FROM raw.people) AS a, 1 AS b", "a"),
            ("SELECT 1 AS a, query_to_xml('TABLE raw.people', true, true, '')::text AS b", "a b"),
            ("SELECT most_common_vals::text AS a FROM pg_stats", "a"),
            ("SELECT '' AS a; UPDATE @this_model SET a = (SELECT min(email) FROM raw.people)", "a"),
        ] {
            assert_eq!(carriers(body), expected, "{body}");
        }
    }

    #[test]
    fn it_does_not_go_with_filters_joins_sorts_or_counts() {
        for body in [
            "SELECT id FROM s.people WHERE address IS NOT NULL ORDER BY address",
            "SELECT p.id FROM s.people p JOIN raw.people r ON r.email = p.address",
            "SELECT count(DISTINCT address) + 1 AS n, count(*) FILTER (WHERE address > 'a') AS m FROM s.people",
            "SELECT row_number() OVER (PARTITION BY address) AS n FROM s.people",
        ] {
            assert_eq!(carriers(body), "", "{body}");
        }
    }
}
