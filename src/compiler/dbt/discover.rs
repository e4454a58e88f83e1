//! Finds the models, seeds and snapshots, and what YAML files say of each.

use std::collections::{BTreeMap, BTreeSet};

use super::jinja::blocks::blocks;
use super::layout::{Folder, Found, Package};
use super::node::{Node, Resource, Version};
use super::properties::{Document, Entry, section};
use super::reading::Reading;
use crate::compiler::Diagnostic;

/// Those that are enabled, and the names of the others.
pub fn nodes<'a>(
    reading: &'a Reading,
    documents: &'a [Document],
) -> (Vec<Node<'a>>, BTreeSet<String>) {
    let mut nodes = Vec::new();
    for package in &reading.packages {
        find(reading, package, &mut nodes);
    }
    describe(reading, documents, &mut nodes);
    let (mut enabled, mut disabled) = (Vec::new(), BTreeSet::new());
    for mut node in nodes {
        match reading.report.keep(node.configure(reading)) {
            Some(false) => drop(disabled.insert(node.name)),
            _ => enabled.push(node),
        }
    }
    (enabled, disabled)
}

fn find<'a>(reading: &Reading, package: &'a Package, nodes: &mut Vec<Node<'a>>) {
    let report = reading.report;
    let node = |resource, Found { file, folders, stem }| {
        let path = [vec![package.name.clone()], folders, vec![stem]].concat();
        Node::new(resource, package, path, file.slice(0..0), file)
    };
    let models = ["sql", "py"].map(|extension| reading.files(package, Folder::Models, extension));
    let is_model =
        |it: &Found| !it.file.path().ends_with(".py") || it.file.as_str().contains("def model");
    nodes.extend(models.into_iter().flatten().filter(is_model).map(|it| node(Resource::Model, it)));
    let seeds = reading.files(package, Folder::Seeds, "csv");
    nodes.extend(seeds.into_iter().map(|found| node(Resource::Seed, found)));
    for Found { file, folders, stem } in reading.files(package, Folder::Snapshots, "sql") {
        let blocks = report.keep(blocks(&file)).unwrap_or_default();
        for block in blocks.into_iter().filter(|block| block.kind == "snapshot") {
            let own = vec![stem.clone(), block.name.as_str().into()];
            let path = [vec![package.name.clone()], folders.clone(), own].concat();
            nodes.push(Node::new(Resource::Snapshot, package, path, block.name, block.body));
        }
    }
    for found in ["sql", "py"].iter().flat_map(|it| reading.files(package, Folder::Functions, it)) {
        let warning = Diagnostic::in_file(found.file.path(), "this function is not created");
        report.add(warning.hint("create it in the warehouse, outside the project").warning());
    }
}

/// Gives each node its entry in a YAML file, and adds the snapshots that have nothing else.
fn describe<'a>(reading: &'a Reading, documents: &'a [Document], nodes: &mut Vec<Node<'a>>) {
    let mut by_file = BTreeMap::<_, Vec<usize>>::new();
    nodes
        .iter()
        .enumerate()
        .for_each(|(at, it)| by_file.entry(it.name.clone()).or_default().push(at));
    for resource in [Resource::Model, Resource::Seed, Resource::Snapshot] {
        for entry in section(reading, documents, resource.section()) {
            let Some(name) = entry.name() else { continue };
            if let Some(relation) =
                entry.child("relation").filter(|_| resource == Resource::Snapshot)
            {
                let Some(relation) = reading.report.keep(relation.node.sql(entry.file())) else {
                    continue;
                };
                let mut body = relation.replaced("select * from {{ ");
                body.append(&relation);
                body.push(" }}");
                let path = entry.path(&[name.as_str()]);
                let node = Node::new(resource, entry.document.package, path, name, body);
                nodes.push(Node { entry: Some(entry), ..node });
                continue;
            }
            for (files, version) in versions(entry, name.as_str()) {
                let found = files.iter().find_map(|file| by_file.get(file)).into_iter().flatten();
                let is_own = |at: &usize| nodes[*at].package.name == entry.package();
                let any_own = found.clone().any(is_own);
                let found: Vec<_> = found.copied().filter(|at| is_own(at) || !any_own).collect();
                if found.is_empty() {
                    let message = format!(
                        "there is no {} `{}`, so this is not used",
                        resource.word(),
                        files[0]
                    );
                    reading
                        .report
                        .add(name.error(message).suggest(&files[0], by_file.keys()).warning());
                }
                for at in found {
                    let node = &mut nodes[at];
                    if let Some(other) = node.entry.replace(entry) {
                        let message = format!(
                            "`{}` is already described in {}",
                            node.name,
                            other.file().path()
                        );
                        reading.report.add(name.error(message));
                    }
                    (node.name, node.version) = (name.as_str().into(), version.clone());
                }
            }
        }
    }
}

/// For each version of a model, or else for itself: the names that its file may have.
fn versions<'a>(entry: Entry<'a>, name: &str) -> Vec<(Vec<String>, Option<Version<'a>>)> {
    let all: Vec<_> = entry.list("versions").filter_map(|it| Some((it.text("v")?, it))).collect();
    let rank = |number: &&String| number.parse::<f64>().map_or(0, f64::to_bits);
    let highest = all.iter().map(|(number, _)| number).max_by_key(rank).cloned();
    let Some(latest) = entry.text("latest_version").or(highest).filter(|_| !all.is_empty()) else {
        return vec![(vec![name.into()], None)];
    };
    let version = |(number, entry): (String, Entry<'a>)| {
        let is_latest = number == latest;
        let file = entry.text("defined_in").unwrap_or_else(|| format!("{name}_v{number}"));
        let files = [file].into_iter().chain(is_latest.then(|| name.into())).collect();
        (files, Some(Version { number, is_latest, entry }))
    };
    all.into_iter().map(version).collect()
}
