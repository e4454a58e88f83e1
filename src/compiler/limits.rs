//! How large a project may be, and how much work a small one may cause. `docs/limits.md` lists these.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::diagnostic::{Diagnostic, number};

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

macro_rules! limits {
    ($($name:ident: $most:expr, $unit:ident, $what:literal;)*) => {
        $(pub const $name: Limit = Limit { most: $most, unit: Unit::$unit, what: $what };)*
        pub const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    FILES: 200_000, Count, "files in a project";
    PROJECT_BYTES: 64 * MB, Bytes, "in a project";
    FILE_BYTES: 32 * MB, Bytes, "in a file";
    PATH_BYTES: KB, Bytes, "in a path";
    MODELS: 50_000, Count, "models in a project";
    BLUEPRINTS: 1000, Count, "blueprints in a file";
    STATEMENTS: 1000, Count, "statements in a file";
    SQL_BYTES: 4 * MB, Bytes, "of SQL in a file, or after its macros";
    INLINED_BYTES: 64 * MB, Bytes, "of embedded models inlined for one query";
    REPEATED_BYTES: 128 * MB, Bytes, "repeated by blueprints, defaults and shared files";
    COLUMNS: 1600, Count, "columns in a table";
    INTERVALS: 2_000_000, Count, "intervals since an incremental model's start";

    MACRO_DEPTH: 64, Count, "levels of macros, or of a macro's condition";
    CONDITION_BYTES: 64 * KB, Bytes, "in a macro's condition";
    UNION_TABLES: 500, Count, "tables in one `@UNION`";
    MODEL_MACRO_BYTES: 16 * MB, Bytes, "that the macros of one model go through";
    PROJECT_MACRO_BYTES: 256 * MB, Bytes, "that the macros of a project go through";
    TAG_BYTES: 32 * KB, Bytes, "in a Jinja tag";
    JINJA_STEPS: 500_000, Count, "steps in a Jinja block";
    DBT_STEPS: 2_000_000, Count, "steps in a dbt template";
    DBT_PROJECT_STEPS: 100_000_000, Count, "steps of Jinja to parse a dbt project";
    DBT_MACRO_DEPTH: 100, Count, "levels of dbt macros";

    YAML_DEPTH: 64, Count, "levels of YAML";
    ALIASED_VALUES: 500_000, Count, "values that anchors and aliases repeat in a file";
    YAML_VALUES: 5_000_000, Count, "YAML values in a project";
    RULE_VALUES: 250_000, Count, "YAML values in governance.yaml";
    PATTERNS: 2000, Count, "wildcards and regular expressions in a file";
    PATTERN_BYTES: KB, Bytes, "in a pattern";

    SEED_ROWS: 1_000_000, Count, "rows in a CSV file";
    CELLS: 5_000_000, Count, "cells in a project's seeds and fixtures";
    LINEAGE: 10_000_000, Count, "columns and reads of columns in a project";
    ANALYSIS_STEPS: 20_000_000, Count, "steps to analyse a project";
}

/// These grow with the project, so that they stop only what is out of proportion to its files.
const GROWING: [Limit; 4] =
    [REPEATED_BYTES, PROJECT_MACRO_BYTES, DBT_PROJECT_STEPS, ANALYSIS_STEPS];
const GROWTH_PER_BYTE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub most: usize,
    unit: Unit,
    what: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Count,
    Bytes,
}

impl Limit {
    pub fn check(self, amount: usize) -> Result<(), String> {
        if amount <= self.most { Ok(()) } else { Err(self.passed()) }
    }

    /// The message for whatever goes past it.
    pub fn passed(self) -> String {
        format!("this passes the limit of {self}")
    }
}

/// "1,000 blueprints in a file".
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.unit, self.most) {
            (Unit::Bytes, most @ MB..) => write!(f, "{} MiB", most / MB)?,
            (Unit::Bytes, most) => write!(f, "{} KiB", most / KB)?,
            (Unit::Count, most) => f.write_str(&number(most as u64))?,
        }
        write!(f, " {}", self.what)
    }
}

/// Counts what a whole project uses. Once one limit is passed, all further work is refused with the
/// same error. Clones share the count, and the default counts nothing.
#[derive(Clone, Debug, Default)]
pub struct Budget(Option<Arc<Mutex<Account>>>);

#[derive(Debug, Default)]
struct Account {
    growth: usize,
    spent: Vec<(Limit, usize)>,
    refusal: Option<Diagnostic>,
}

impl Budget {
    /// For a project whose files hold so many bytes.
    pub fn new(bytes: usize) -> Self {
        let account = Account { growth: bytes * GROWTH_PER_BYTE, ..Account::default() };
        Self(Some(Arc::new(Mutex::new(account))))
    }

    /// `blame` puts a message at the place that causes the work.
    pub fn spend(
        &self,
        limit: Limit,
        amount: usize,
        blame: impl FnOnce(String) -> Diagnostic,
    ) -> Result<(), Diagnostic> {
        let Some(mut account) = self.account() else { return Ok(()) };
        if account.refusal.is_none() && !account.has_room(limit, amount) {
            account.refusal = Some(blame(limit.passed()));
        }
        account.refusal.clone().map_or(Ok(()), Err)
    }

    /// Fails if a limit has been passed.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.account().and_then(|account| account.refusal.clone()).map_or(Ok(()), Err)
    }

    fn account(&self) -> Option<MutexGuard<'_, Account>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Account {
    fn has_room(&mut self, limit: Limit, amount: usize) -> bool {
        let at = self.spent.iter().position(|(known, _)| *known == limit).unwrap_or_else(|| {
            self.spent.push((limit, 0));
            self.spent.len() - 1
        });
        let (_, spent) = &mut self.spent[at];
        *spent = spent.saturating_add(amount);
        *spent <= limit.most || GROWING.contains(&limit) && *spent <= limit.most + self.growth
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_limit_that_is_passed_refuses_all_that_follows() {
        let budget = Budget::new(10);
        let spend = |limit, amount, file| {
            let spent = budget.clone().spend(limit, amount, |it| Diagnostic::in_file(file, it));
            spent.map_err(|error| error.to_string())
        };
        assert_eq!(spend(ANALYSIS_STEPS, ANALYSIS_STEPS.most + 80, "a"), Ok(()));
        assert_eq!(spend(MODELS, MODELS.most, "a"), Ok(()));
        let refusal = Err("b:1:1: this passes the limit of 50,000 models in a project".into());
        assert_eq!(spend(MODELS, 1, "b"), refusal);
        assert_eq!(spend(CELLS, 1, "c"), refusal);
    }
}
