//! Carries an edit of some files over to another version of the project.

use std::collections::{BTreeMap, BTreeSet};

/// Path to text.
pub type Files = BTreeMap<String, String>;

/// `onto`, with whatever turned `from` into `to`. Fails with the paths that both changed, and
/// differently.
pub fn replay(from: &Files, to: &Files, onto: &Files) -> Result<Files, Vec<String>> {
    let (mut merged, mut conflicts) = (onto.clone(), vec![]);
    for path in from.keys().chain(to.keys()).collect::<BTreeSet<_>>() {
        // Two checkouts of one file may differ in their line endings.
        let [old, new, theirs] =
            [from, to, onto].map(|files| files.get(path).map(|text| Vec::from_iter(text.lines())));
        if new == old || new == theirs {
            continue;
        }
        match (theirs == old, to.get(path)) {
            (true, Some(text)) => drop(merged.insert(path.clone(), text.clone())),
            (true, None) => drop(merged.remove(path)),
            (false, _) => conflicts.push(path.clone()),
        }
    }
    if conflicts.is_empty() { Ok(merged) } else { Err(conflicts) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(text: &str) -> Files {
        let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.map(|(path, text)| (path.into(), text.into())).collect()
    }

    #[test]
    fn edits_to_different_files_combine() {
        let (from, to) = (files("a=1 b=1\n c=1 d=1"), files("a=2 b=1\r\n d=2 e=1"));
        let merged = replay(&from, &to, &files("a=1 b=2 c=1 d=2 f=1"));
        assert_eq!(merged, Ok(files("a=2 b=2 d=2 e=1 f=1")));
    }

    #[test]
    fn edits_to_one_file_do_not() {
        let merged = replay(&files("a=1 b=1 c=1"), &files("a=2 c=2 d=1"), &files("a=3 b=2 d=2"));
        assert_eq!(merged, Err(["a", "b", "c", "d"].map(String::from).into()));
    }
}
