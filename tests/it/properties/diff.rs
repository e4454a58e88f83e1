//! The diff in the warehouse agrees with a naive one in memory.

use super::dice::{Dice, Place};
use super::{Case, seeds};
use crate::diff::compare;
use crate::support::*;

/// A column's name, its type on each side, and its values. Each has a spelling for each side.
type Column = (&'static str, [&'static str; 2], &'static [[&'static str; 2]]);

#[rustfmt::skip]
const COLUMNS: [Column; 7] = [
    ("id", ["int", "bigint"], &[["0", "0"], ["1", "1"], ["2", "2"], ["3", "3"], ["4", "4"], ["5", "5"], ["6", "6"]]),
    ("part", ["varchar", "text"], &[["", ""], ["a", "a"], ["A", "A"]]),
    ("amount", ["int", "numeric"], &[["0", "0.0"], ["1", "1.0"], ["2", "2.00"], ["3", "3"], ["4", "4"]]),
    ("score", ["float8", "float8"], &[["0.3", "0.30000000000000004"], ["0", "-0"], ["NaN", "NaN"]]),
    ("document", ["json", "jsonb"], &[[r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#], ["null", "null"]]),
    ("list", ["int[]", "numeric[]"], &[["{}", "{}"], ["{NULL}", "{NULL}"], ["{{1}}", "{{1.0}}"]]),
    ("day", ["date", "timestamp"], &[["2024-01-01", "2024-01-01"], ["infinity", "infinity"]]),
];
/// The column with a tolerance. Each of its values is its own place in the list.
const AMOUNT: usize = 2;

/// For each column, the place of its value.
type Row = [Option<usize>; COLUMNS.len()];

struct Rules {
    /// How many of the first columns are the key.
    key: usize,
    ignored: Option<usize>,
    tolerance: usize,
}

#[derive(Default)]
struct Naive {
    counts: [u64; 4],
    changed: [u64; COLUMNS.len()],
    /// On either side, before and after.
    repeated: [u64; 3],
}

#[test]
fn the_diff_agrees_with_a_naive_one() {
    let world = World::new();
    let (mut seen, mut bounded, mut all) = ([0; 4], 0, 0);
    for seed in seeds(0..80) {
        let dice = Dice::new(seed);
        let (rules, sides) = (Rules::new(&dice.at("rules")), tables(&dice.at("rows")));
        let [before, after] = [0, 1].map(|side| query(&sides[side], side));
        let _case = Case::new(seed, format!("{before}\n{after}\n{}", rules.request()));
        let (counts, details) = compare(&world, &before, &after, rules.request());
        let naive = rules.diff(&sides);

        // Where it says that it may have missed pairs, it can have missed only whole pairs.
        let missed = match details["upper_bound"] == true {
            true => counts[0].checked_sub(naive.counts[0]).unwrap(),
            false => 0,
        };
        let [added, removed, changed, unchanged] = naive.counts;
        assert_eq!(counts, [added + missed, removed + missed, changed, unchanged - missed]);
        let repeated = ["", "_before", "_after"].map(|it| &details[format!("repeated_keys{it}")]);
        assert_eq!(repeated, naive.repeated);

        let columns = details["columns"].as_array().unwrap();
        assert_eq!(columns.len(), rules.compared().count());
        for (at, column) in rules.compared().zip(columns) {
            assert_eq!(column["changed"], naive.changed[at], "{column}");
            for (rows, profile) in sides.iter().zip([&column["before"], &column["after"]]) {
                let nulls = rows.iter().filter(|row| row[at].is_none()).count();
                let share = nulls as f64 / rows.len().max(1) as f64;
                assert_eq!(profile["nulls"], nulls, "{column}");
                assert!((profile["null_share"].as_f64().unwrap() - share).abs() < 1e-9, "{column}");
                if let Some(sum) = profile["numbers"]["sum"].as_str().filter(|_| at == AMOUNT) {
                    let expected: usize = rows.iter().filter_map(|row| row[at]).sum();
                    assert_eq!(sum.parse(), Ok(expected as f64));
                }
            }
        }
        seen.iter_mut().zip(counts).for_each(|(seen, count)| *seen += count);
        bounded += u32::from(details["upper_bound"] == true);
        all += 1;
    }
    println!("{seen:?} rows; {bounded} of {all} diffs were upper bounds");
    assert!(all < 20 || (!seen.contains(&0) && 10 * bounded <= all));
}

/// The second is the first with some rows lost, edited, doubled and added.
fn tables(place: &Place) -> [Vec<Row>; 2] {
    let value = |place: &Place, column: usize| {
        let (name, _, values) = COLUMNS[column];
        (place.below(name, values.len() as u64 + 1) as usize).checked_sub(1)
    };
    let row = |place: &Place| -> Row { std::array::from_fn(|column| value(place, column)) };
    let (mut before, mut after): (Vec<Row>, Vec<Row>) = (vec![], vec![]);
    for place in (0..place.below("count", 14)).map(|number| place.at(number)) {
        let mut old = row(&place);
        // A row that is like the last but for its amount is what makes pairing hard.
        if let Some(last) = before.last().filter(|_| place.one_in("twin", 4)) {
            old = std::array::from_fn(|at| if at == AMOUNT { old[at] } else { last[at] });
        }
        let (mut new, column) = (old, place.below("column", COLUMNS.len() as u64) as usize);
        match place.below("edit", 4) {
            0 => new[AMOUNT] = value(&place.at("new"), AMOUNT),
            1 => new[column] = value(&place.at("new"), column),
            _ => {}
        }
        let [old_copies, new_copies] = match place.below("fate", 10) {
            0 => [1, 0],
            1 => [0, 1],
            2 => [1, 2],
            _ => [1, 1],
        };
        before.extend(vec![old; old_copies]);
        after.extend(vec![new; new_copies]);
    }
    [before, after]
}

fn query(rows: &[Row], side: usize) -> String {
    let select = |row: &Row| {
        let values = COLUMNS.iter().zip(row).map(|((name, types, values), value)| {
            let value = value.map_or("NULL".into(), |at| format!("'{}'", values[at][side]));
            format!("{value}::{} AS {name}", types[side])
        });
        format!("SELECT {}", Vec::from_iter(values).join(", "))
    };
    let none = format!("{} WHERE false", select(&Row::default()));
    Vec::from_iter(rows.iter().map(select).chain([none])).join("\nUNION ALL ")
}

impl Rules {
    fn new(place: &Place) -> Self {
        let below = |choice, limit: usize| place.below(choice, limit as u64) as usize;
        let ignored = place.one_in("ignores", 3).then(|| below("ignored", COLUMNS.len()));
        Self { key: below("key", 3), ignored, tolerance: below("tolerance", 3) }
    }

    fn request(&self) -> Value {
        json!({
            "key": Vec::from_iter(COLUMNS[..self.key].iter().map(|column| column.0)),
            "ignore": Vec::from_iter(self.ignored.map(|at| COLUMNS[at].0)),
            "tolerance": if self.tolerance > 0 { json!({"amount": self.tolerance}) } else { json!({}) },
        })
    }

    fn compared(&self) -> impl Iterator<Item = usize> {
        (0..COLUMNS.len()).filter(|at| *at < self.key || Some(*at) != self.ignored)
    }

    fn differences(&self, old: &Row, new: &Row) -> Vec<usize> {
        let differs = |at: &usize| match (old[*at], new[*at]) {
            (Some(old), Some(new)) if *at == AMOUNT => old.abs_diff(new) > self.tolerance,
            (old, new) => old != new,
        };
        self.compared().filter(differs).collect()
    }

    fn diff(&self, sides: &[Vec<Row>; 2]) -> Naive {
        let mut naive = Naive::default();
        let keys: std::collections::BTreeSet<_> =
            sides.iter().flatten().map(|row| &row[..self.key]).collect();
        for key in keys {
            let [old, new] = sides.each_ref().map(|rows| {
                Vec::from_iter(rows.iter().filter(|row| row.starts_with(key)).copied())
            });
            if self.key > 0 {
                let repeats = [old.len().max(new.len()), old.len(), new.len()];
                naive
                    .repeated
                    .iter_mut()
                    .zip(repeats)
                    .for_each(|(n, rows)| *n += u64::from(rows > 1));
            }
            if let ([old], [new], 1..) = (&old[..], &new[..], self.key) {
                let differences = self.differences(old, new);
                naive.counts[if differences.is_empty() { 3 } else { 2 }] += 1;
                differences.iter().for_each(|at| naive.changed[*at] += 1);
            } else {
                let pairs = self.pairs(old.clone(), new.clone());
                naive.counts[0] += new.len() as u64 - pairs;
                naive.counts[1] += old.len() as u64 - pairs;
                naive.counts[3] += pairs;
            }
        }
        naive
    }

    /// Identical rows pair first, and then as many of the others as can. With one tolerant column,
    /// giving each row in turn the smallest partner that is left pairs the most.
    fn pairs(&self, mut old: Vec<Row>, mut new: Vec<Row>) -> u64 {
        let count = old.len();
        old.sort_by_key(|row| row[AMOUNT]);
        new.sort_by_key(|row| row[AMOUNT]);
        // Of the floats, only the first is spelt as another number on each side.
        let is_identical = |old: &Row, new: &Row| {
            self.compared()
                .all(|at| old[at] == new[at] && (COLUMNS[at].0, old[at]) != ("score", Some(0)))
        };
        let is_near = |old: &Row, new: &Row| self.differences(old, new).is_empty();
        for pairs in [&is_identical as &dyn Fn(&Row, &Row) -> bool, &is_near] {
            old.retain(|old| {
                new.iter().position(|new| pairs(old, new)).map(|at| new.remove(at)).is_none()
            });
        }
        (count - old.len()) as u64
    }
}
