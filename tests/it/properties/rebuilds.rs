//! Skipping a rebuild is sound: whatever the edits, a release equals a clean build of its files.

use std::collections::BTreeSet;

use super::dice::Dice;
use super::project::{Model, Project, SOURCE_SQL};
use super::query::NAMES;
use super::{Case, seeds};
use crate::support::*;

/// Of each project, after its first. Each has two edits, which is twice the yield for its cost.
const RELEASES: usize = 15;

#[test]
fn every_release_equals_a_clean_build_and_spares_children() {
    let (mut spared, mut children) = (0, 0);
    for seed in seeds(0..3) {
        let (mut world, mut dice) = (World::new(), Dice::new(seed));
        let mut warehouse = world.connect("superuser");
        warehouse.run(SOURCE_SQL);
        let mut project = Project::new(&dice);
        let case = Case::new(seed, &project);
        release(&mut world, &mut warehouse, &project);
        drop(case);

        for number in 0..RELEASES {
            // Most other edits change the rows, and so spare nothing.
            let wanted = if number % 3 == 2 { |_: &str| true } else { is_in_a_column };
            let edited = project.edited(&mut dice, wanted).edited(&mut dice, wanted);
            let replaced =
                project.files.iter().filter(|(path, text)| edited.files[*path] != **text);
            let before: String =
                replaced.map(|(path, text)| format!("--- {path}, before\n{text}")).collect();
            let _case = Case::new(seed, format!("{edited}{before}"));
            let old = tables(&mut warehouse);
            let plan = release(&mut world, &mut warehouse, &edited);
            let new = tables(&mut warehouse);
            for child in children_of_changes(&edited, &plan)
                .into_iter()
                .filter(|it| project.models.contains(it))
            {
                let is_its = |line: &&String| line.starts_with(&child.name);
                spared += usize::from(old.contains(new.iter().find(is_its).unwrap()));
                children += 1;
            }
            project = edited;
        }
    }
    println!("{spared} of {children} children of changed models kept their tables");
    assert!(8 * spared >= children, "rebuilding everything is sound too");
}

fn is_in_a_column(path: &str) -> bool {
    path.rsplit('/').nth(1).is_some_and(|place| NAMES.contains(&place))
}

/// Releases the files, and compares each model with what PostgreSQL alone makes of its query.
fn release(world: &mut World, warehouse: &mut Sql, project: &Project) -> Value {
    world.files.extend(project.files.clone());
    let plan = world.release();
    let in_clean = |sql: &str| sql.replace("shop.", "clean.");
    warehouse.run("BEGIN; CREATE SCHEMA clean");
    for Model { name, kind, query } in &project.models {
        warehouse.run(&in_clean(&format!("CREATE TABLE {name} AS {query}; ANALYZE {name}")));
        if kind != "EMBEDDED" {
            let rows = format!("SELECT to_json(t)::text FROM {name} AS t ORDER BY 1");
            let (released, clean) = (warehouse.run(&rows), warehouse.run(&in_clean(&rows)));
            assert!(released == clean, "{name} holds\n{released}\nand not\n{clean}");
        }
    }
    warehouse.run("ROLLBACK");
    plan
}

/// Each released view with the table behind it.
fn tables(warehouse: &mut Sql) -> BTreeSet<String> {
    let usage = warehouse.run(
        "SELECT 'shop.' || view_name, table_name
         FROM information_schema.view_table_usage WHERE view_schema = 'shop'",
    );
    usage.lines().map(String::from).collect()
}

/// The tables that name a model whose output the plan changes.
fn children_of_changes<'a>(project: &'a Project, plan: &Value) -> Vec<&'a Model> {
    let changes = plan["changes"].as_array().unwrap().iter();
    let changed: Vec<_> = changes
        .filter(|change| change["change"] != "metadata")
        .map(|change| change["model"].as_str().unwrap())
        .collect();
    let is_child = |model: &&Model| changed.iter().any(|parent| model.query.contains(parent));
    project.models.iter().filter(|model| model.kind == "FULL").filter(is_child).collect()
}
