//! Lineage names the columns that PostgreSQL records a view as depending on.

use std::collections::BTreeSet;

use assent::compiler::{Bundle, Catalog, Column, Draft};

use super::dice::Dice;
use super::project::{Project, SOURCE, SOURCE_SQL};
use super::query::{NAMES, WHOLE_ROW};
use super::{Case, seeds};
use crate::support::*;

#[test]
fn lineage_reads_the_columns_that_postgresql_does() {
    let databases = Databases::create();
    let mut warehouse = Sql::connect(&CLUSTER.url("superuser", &databases.warehouse));
    warehouse.run(SOURCE_SQL);
    let columns = NAMES.map(|name| Column { name: name.into(), data_type: "integer".into() });
    let relations = [(SOURCE.parse().unwrap(), columns.into())].into();
    let catalog = Catalog { relations, ..Catalog::default() };

    let (mut exact, mut all) = (0, 0);
    for seed in seeds(0..40) {
        let project = Project::new(&Dice::new(seed));
        let _case = Case::new(seed, &project);
        let bundle = Bundle::new(project.files.clone()).unwrap();
        let graph = Draft::load(&bundle).compile(&catalog).unwrap().graph;
        warehouse.run("BEGIN; CREATE SCHEMA shop");
        for model in &project.models {
            warehouse.run(&format!("CREATE VIEW {} AS {}", model.name, model.query));
            let recorded = dependencies(&mut warehouse, &model.name);
            let name = model.name.parse().unwrap();
            let edges = graph.column_edges(&name).into_iter();
            let found: BTreeSet<_> =
                edges.map(|edge| format!("{}.{}", edge.from, edge.from_column)).collect();
            let is_vague = graph.unanalysed(&name).is_some()
                || graph.parents(&name).into_iter().any(|parent| graph.columns(parent).is_none());
            // PostgreSQL records no columns for a whole row, and what is not analysed reads all.
            if model.query.contains(WHOLE_ROW) || is_vague {
                let mut missed = recorded.difference(&found);
                let is_covered =
                    |it: &String| found.contains(&format!("{}.*", it.rsplit_once('.').unwrap().0));
                assert!(missed.all(is_covered), "{name} reads {recorded:?}, not only {found:?}");
            } else {
                assert_eq!(found, recorded, "what {name} reads");
                exact += 1;
            }
            all += 1;
        }
        warehouse.run("ROLLBACK");
    }
    println!("{exact} of {all} models were compared exactly");
    assert!(2 * exact >= all);
}

fn dependencies(warehouse: &mut Sql, view: &str) -> BTreeSet<String> {
    let columns = warehouse.run(&format!(
        "SELECT attrelid::regclass || '.' || attname
         FROM pg_rewrite AS rule
         JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = rule.oid
         JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
         WHERE ev_class = '{view}'::regclass AND refclassid = 'pg_class'::regclass"
    ));
    columns.lines().map(String::from).collect()
}
