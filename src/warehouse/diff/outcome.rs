//! What an engine measures for a diff, and how that becomes one.

use serde::Deserialize;

use super::{Field, Form, Sides};
use crate::domain::diff::{
    ColumnDiff, ColumnProfile, Concentration, FLOAT_TOLERANCE, Row, RowCounts, RowDiff, Samples,
    Segment,
};

/// The keys that a plain join would get wrong.
#[derive(Default, Deserialize)]
pub struct Census {
    pub repeated: u64,
    pub repeated_before: u64,
    pub repeated_after: u64,
    pub has_nulls: bool,
}

impl Census {
    pub fn is_plain(&self) -> bool {
        self.repeated == 0 && !self.has_nulls
    }
}

#[derive(Default, Deserialize)]
pub struct Summary {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
    /// For each field, the matched rows in which it differs.
    pub columns: Vec<u64>,
    pub upper_bound: bool,
    pub samples: Samples,
    pub clusters: Vec<Cluster>,
}

/// A segment that holds many differing rows. That means little until its size is known.
#[derive(Deserialize)]
pub struct Cluster {
    /// That of its field.
    pub place: usize,
    pub segment: Segment,
    pub differing: u64,
    pub added: u64,
}

impl Summary {
    pub fn differing(&self) -> u64 {
        self.added + self.removed + self.changed
    }
}

/// The statistics of one side.
#[derive(Clone, Default)]
pub struct Profile {
    pub rows: u64,
    /// One for each field.
    pub columns: Vec<ColumnProfile>,
    /// For each cluster, the rows of its segment.
    pub segments: Vec<u64>,
}

impl<F: Form> Sides<'_, F> {
    /// The columns whose sums can have moved. A tolerance can hide a drift that the sum shows.
    pub fn measures(&self, summary: &Summary) -> Vec<&Field<F>> {
        let can_shift = |field: &Field<F>| {
            summary.added + summary.removed + summary.columns[field.place] > 0
                || field.tolerance.is_some()
        };
        self.fields.iter().filter(|field| field.is_measure() && can_shift(field)).collect()
    }

    pub fn outcome(
        &self,
        census: &Census,
        summary: Summary,
        old: &Profile,
        new: &Profile,
    ) -> (RowCounts, RowDiff) {
        let Summary { added, removed, changed, .. } = summary;
        let parts =
            summary.clusters.into_iter().zip(&old.segments).map(|(cluster, rows)| Concentration {
                column: self.fields[cluster.place].name.clone(),
                segment: cluster.segment,
                differing: cluster.differing,
                rows: rows + cluster.added,
                table_differing: added + removed + changed,
                table_rows: old.rows + added,
            });
        let mut diff = RowDiff {
            repeated_keys: census.repeated,
            repeated_keys_before: census.repeated_before,
            repeated_keys_after: census.repeated_after,
            upper_bound: summary.upper_bound,
            concentration: Concentration::clearest(parts),
            samples: summary.samples,
            ..self.frame(Some(old), Some(new))
        };
        for (column, changed) in diff.columns.iter_mut().zip(summary.columns) {
            column.changed = changed;
        }
        let unchanged = old.rows.saturating_sub(removed + changed);
        (RowCounts { added, removed, changed, unchanged }, diff)
    }

    /// For a table that is added or removed whole, and so is both of the sides.
    pub fn whole(
        &self,
        profile: &Profile,
        samples: Vec<Row>,
        is_added: bool,
    ) -> (RowCounts, RowDiff) {
        let mut rows = RowCounts::default();
        let mut diff = self.frame((!is_added).then_some(profile), is_added.then_some(profile));
        match is_added {
            true => (rows.added, diff.samples.added) = (profile.rows, samples),
            false => (rows.removed, diff.samples.removed) = (profile.rows, samples),
        }
        (rows, diff)
    }

    /// A diff in which nothing has changed yet.
    fn frame(&self, before: Option<&Profile>, after: Option<&Profile>) -> RowDiff {
        let columns = self.fields.iter().map(|field| {
            let [before, after] = [before, after].map(|it| Some(it?.columns[field.place].clone()));
            let Field { restricted, tolerance, .. } = *field;
            ColumnDiff {
                name: field.name.clone(),
                changed: 0,
                restricted,
                tolerance,
                before,
                after,
            }
        });
        RowDiff {
            key: self.key().map(|field| field.name.clone()).collect(),
            ignored: self.ignored.clone(),
            float_tolerance: FLOAT_TOLERANCE,
            columns: columns.collect(),
            ..RowDiff::default()
        }
    }
}
