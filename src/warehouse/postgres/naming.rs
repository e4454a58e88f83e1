//! What a warehouse's variables, roles and schemas are called. They carry its name, so that
//! several can share a server, or a database.

use crate::compiler::name::RESERVED_PREFIX;
use crate::domain::registration::{self, DEFAULT_WAREHOUSE};

#[derive(Clone, Debug, Default)]
pub struct Naming {
    /// The default warehouse has none.
    key: Option<String>,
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

    /// Creates the roles.
    pub fn roles_sql(&self) -> String {
        super::ROLES_SQL.replace("assent_", &self.role(""))
    }

    /// The mend for roles that are missing or will not do.
    pub(super) fn how_to_create(&self) -> String {
        let flag = String::from_iter(self.key.iter().map(|key| format!(" --for {key}")));
        format!("`assent logins{flag}` prints the SQL that creates the roles.")
    }
}
