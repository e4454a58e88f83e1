//! What a warehouse's variables, roles, schemas and tables are called. They carry its name, so
//! that several can share a server, or a database.

use uuid::Uuid;

use crate::compiler::Name;
use crate::compiler::name::RESERVED_PREFIX;
use crate::domain::environment::shortened;
use crate::domain::id::SnapshotId;
use crate::domain::job::Fence;
use crate::domain::registration::{self, DEFAULT_WAREHOUSE};

#[derive(Clone, Debug, Default)]
pub struct Naming {
    /// The default warehouse has none.
    pub(super) key: Option<String>,
}

impl Naming {
    pub fn of(warehouse: &str) -> Self {
        Self { key: Some(registration::key(warehouse)).filter(|key| key != DEFAULT_WAREHOUSE) }
    }

    pub fn is_default(&self) -> bool {
        self.key.is_none()
    }

    pub fn variable(&self, setting: &str) -> String {
        let infix = String::from_iter(self.key.iter().map(|key| format!("WAREHOUSE_{key}_")));
        format!("ASSENT_{infix}{setting}").to_uppercase()
    }

    /// As [`roles_sql`](Self::roles_sql) has it. An operator's own roles may be called anything.
    pub fn role(&self, purpose: &str) -> String {
        let infix = String::from_iter(self.key.iter().map(|key| format!("{key}_")));
        format!("assent_{infix}{purpose}")
    }

    /// It holds the fences, markers, names and intervals. It is on the publisher's `search_path`,
    /// so those tables are named without it.
    pub(super) fn records_schema(&self) -> String {
        self.schema("")
    }

    /// For snapshots.
    pub(super) fn data_schema(&self) -> String {
        self.schema("_data")
    }

    /// For rows that are not audited yet.
    pub(super) fn stage_schema(&self) -> String {
        self.schema("_stage")
    }

    /// For an agent's views, while it is being evaluated.
    pub(super) fn shown_schema(&self) -> String {
        self.schema("_shown")
    }

    /// It never needs quotes.
    fn schema(&self, purpose: &str) -> String {
        let suffix = String::from_iter(self.key.iter().map(|key| format!("__{key}")));
        format!("{RESERVED_PREFIX}{purpose}{suffix}")
    }

    pub(super) fn snapshot(&self, model: &Name, id: SnapshotId) -> Name {
        let readable = format!("{}__{}", model.schema, model.table);
        Name::new(self.data_schema(), shortened(&readable, &format!("__{}", id.0.simple())))
    }

    pub(super) fn staging(&self, fence: Fence, id: SnapshotId) -> Name {
        Name::new(self.stage_schema(), attempts_table(fence, id))
    }

    pub(super) fn aside(&self, fence: Fence, id: SnapshotId) -> Name {
        Name::new(self.data_schema(), attempts_table(fence, id) + "_a")
    }

    /// Another each time.
    pub(super) fn shown(&self, fence: Fence) -> Name {
        let unique = Uuid::new_v4().simple().to_string();
        Name::new(self.shown_schema(), format!("{}{unique:.16}", prefix(fence)))
    }
}

/// The names of all that a job makes for itself start with this.
pub fn prefix(fence: Fence) -> String {
    format!("{}_", fence.job.0.simple())
}

/// The id is cut to leave room for a suffix; what is left is still far too long to collide.
fn attempts_table(fence: Fence, id: SnapshotId) -> String {
    format!("{}{}_{:.16}", prefix(fence), fence.attempt, id.0.simple().to_string())
}

/// A table that helps to fill a staging table, and goes with it.
pub fn beside(staging: &Name, letter: char) -> Name {
    Name::new(&staging.schema, format!("{}_{letter}", staging.table))
}
