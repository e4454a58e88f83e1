//! One page of a list.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Items, newest first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` that gives the next page, or null on the last one.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// A list that is short enough to come whole.
    pub fn whole(items: impl IntoIterator<Item = T>) -> Self {
        Self { items: items.into_iter().collect(), next: None }
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(change).collect(), next: self.next }
    }
}

/// Which page is wanted. A position stays valid while newer items arrive.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Only items at earlier positions than this.
    pub before: i64,
    pub limit: u16,
}

impl Window {
    pub fn first(limit: u16) -> Self {
        Self { before: i64::MAX, limit }
    }
}
