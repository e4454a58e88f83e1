//! The `select` option: a plan of only some models' edits.

use std::collections::{BTreeMap, BTreeSet};

use super::code::Code;
use super::options::select_either;
use crate::compiler::{Kind, Name};

/// The proposed files, but with those of every model that is not selected as they were released.
/// Files that belong to no model, such as macros, are the proposed ones.
pub fn files(
    released: &Code,
    proposed: &Code,
    selectors: &[String],
) -> Result<BTreeMap<String, String>, String> {
    // Selecting a model that only the release has is how its removal is taken.
    let selected = select_either(released, proposed, selectors)?;
    let belonging = |is_selected: bool| -> BTreeSet<&String> {
        let owned = [released, proposed].into_iter().flat_map(owned_files);
        owned
            .filter(|(model, _)| selected.contains(model) == is_selected)
            .map(|(_, path)| path)
            .collect()
    };
    let mut files = proposed.files.clone();
    for path in belonging(false).difference(&belonging(true)) {
        match released.files.get(*path) {
            Some(text) => files.insert(path.to_string(), text.clone()),
            None => files.remove(*path),
        };
    }
    Ok(files)
}

/// Each model's own file, its seed's and its tests'.
fn owned_files(code: &Code) -> impl Iterator<Item = (&Name, &String)> {
    let own = code.models().flat_map(|model| {
        let seed = if let Kind::Seed(seed) = &model.kind { Some(&seed.file) } else { None };
        seed.into_iter().chain([&model.file]).map(|path| (&model.name, path))
    });
    own.chain(code.project.tests.iter().map(|test| (&test.model, &test.file)))
}
