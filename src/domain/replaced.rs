//! The fingerprints that releases have replaced, by which a return to old code is known.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::code::Code;
use super::release::ReleaseNumber;
use crate::compiler::{Digest, Name};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replaced {
    pub model: Name,
    pub piece: Piece,
    /// `None` where the release added the model.
    pub fingerprint: Option<Digest>,
    pub release: ReleaseNumber,
    /// Whether that release can still be rolled back.
    pub is_recent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Whole,
    RowSet,
    Column(String),
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => f.write_str("the model"),
            Self::RowSet => f.write_str("its set of rows"),
            Self::Column(name) => write!(f, "`{name}`"),
        }
    }
}

pub fn pieces(code: &Code, model: &Name) -> BTreeMap<Piece, Digest> {
    let graph = &code.project.graph;
    let columns = graph.columns(model).into_iter().flatten();
    let columns = columns.map(|it| (Piece::Column(it.into()), graph.column_fingerprint(model, it)));
    let own = [
        (Piece::Whole, graph.fingerprint(model)),
        (Piece::RowSet, graph.row_set_fingerprint(model)),
    ];
    let all = own.into_iter().chain(columns).filter(|_| code.model(model).is_some());
    all.filter_map(|(piece, fingerprint)| Some((piece, fingerprint?))).collect()
}

impl Replaced {
    /// What `release` replaces in these models, by putting `after` in the place of `before`.
    pub fn by<'a>(
        release: ReleaseNumber,
        [before, after]: [&Code; 2],
        models: impl Iterator<Item = &'a Name>,
    ) -> Vec<Self> {
        let mut replaced = vec![];
        for model in models {
            let (old, new) = (pieces(before, model), pieces(after, model));
            let added = old.is_empty().then_some((Piece::Whole, None));
            let gone = old.into_iter().filter(|(piece, was)| new.get(piece) != Some(was));
            let all = gone.map(|(piece, was)| (piece, Some(was))).chain(added);
            replaced.extend(all.map(|(piece, fingerprint)| Self {
                model: model.clone(),
                piece,
                fingerprint,
                release,
                is_recent: true,
            }));
        }
        replaced
    }
}
