//! Random choices that are made by name, so that an edit can change one and leave the rest.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest as _, Sha256};

pub struct Dice {
    seed: u64,
    /// How often each choice was thrown again.
    throws: BTreeMap<String, u64>,
    edits: u64,
    /// The choices made since the last edit.
    made: RefCell<BTreeSet<String>>,
}

/// A place in a project at which choices are made, such as `m03/from/on`.
#[derive(Clone)]
pub struct Place<'a> {
    dice: &'a Dice,
    path: String,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, throws: BTreeMap::new(), edits: 0, made: RefCell::default() }
    }

    pub fn at(&self, path: &str) -> Place<'_> {
        Place { dice: self, path: path.into() }
    }

    /// Throws one of the choices that were made again. It may fall as it did before.
    pub fn edit(&mut self, wanted: fn(&str) -> bool) {
        self.edits += 1;
        let mut made = self.made.take();
        made.retain(|path| wanted(path));
        let models: BTreeSet<_> = made.iter().filter_map(|path| path.split('/').next()).collect();
        // The earlier of two, since it is the early models that have children.
        let draw = |draw| models.iter().max_by_key(|it| self.hash(it, 2 * self.edits + draw));
        let model = draw(0).min(draw(1)).unwrap();
        let paths = made.iter().filter(|path| path.starts_with(model));
        let path = paths.max_by_key(|path| self.hash(&format!("edit {path}"), self.edits));
        *self.throws.entry(path.unwrap().clone()).or_default() += 1;
    }

    /// SHA-256, so that a seed means the same whatever the compiler's or a library's version.
    fn hash(&self, text: &str, throw: u64) -> u64 {
        let digest = Sha256::digest(format!("{} {text} {throw}", self.seed));
        u64::from_le_bytes(digest[..8].try_into().unwrap())
    }
}

impl Place<'_> {
    pub fn at(&self, step: impl std::fmt::Display) -> Self {
        Self { dice: self.dice, path: format!("{}/{step}", self.path) }
    }

    pub fn below(&self, choice: &str, limit: u64) -> u64 {
        self.throw(choice, "") % limit
    }

    pub fn one_in(&self, choice: &str, count: u64) -> bool {
        self.below(choice, count) == 0
    }

    /// The options bid for it, so that one more or fewer seldom changes the winner.
    pub fn pick<'o>(&self, choice: &str, options: &'o [impl AsRef<str>]) -> &'o str {
        options.iter().map(AsRef::as_ref).max_by_key(|option| self.throw(choice, option)).unwrap()
    }

    fn throw(&self, choice: &str, option: &str) -> u64 {
        let path = format!("{}/{choice}", self.path);
        let throws = self.dice.throws.get(&path).copied().unwrap_or_default();
        let value = self.dice.hash(&format!("{path} {option}"), throws);
        self.dice.made.borrow_mut().insert(path);
        value
    }
}
