//! Evals: their results, and how an answer or a ranking is judged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::Person;
use super::diff::Row;
use super::finding::{Check, Finding, Grade};
use super::governance::Matcher;
use super::measure::Shift;
use super::packet::Packet;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EvalResult {
    pub consumer: String,
    pub name: String,
    /// Set on the released version of an eval that the plan changes or removes.
    pub released: bool,
    /// The SQL or the prompt.
    pub question: String,
    /// Null where it could not run.
    pub passed: Option<bool>,
    /// The result in words.
    pub verdict: String,
    /// The rows of an answer, ranked ids, or the agent's answers. Null where that side could not be asked.
    pub before: Option<Vec<Row>>,
    pub after: Option<Vec<Row>>,
    pub ranking: Option<Ranking>,
    /// The share of the agent's answers that match.
    pub pass_rate: Option<PassRate>,
    /// Whether only a steward sees `before` and `after`.
    pub restricted: bool,
}

impl EvalResult {
    pub fn redact(&mut self) {
        if self.restricted {
            (self.before, self.after) = (None, None);
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct PassRate {
    pub before: Option<f64>,
    pub after: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ranking {
    /// The longer of the two lists.
    pub k: u64,
    /// The ids in both, over `k`.
    pub overlap: f64,
    /// How many places those ids move.
    pub mean_shift: f64,
    pub max_shift: u64,
}

impl Ranking {
    /// An id that repeats counts at its first place.
    pub fn of<T: Ord>(before: &[T], after: &[T]) -> Self {
        let [old, new] = [before, after].map(|ids| {
            ids.iter()
                .enumerate()
                .rev()
                .map(|(at, id)| (id, at as u64))
                .collect::<BTreeMap<&T, u64>>()
        });
        let shifts: Vec<u64> =
            old.iter().filter_map(|(id, place)| Some(new.get(id)?.abs_diff(*place))).collect();
        let k = old.len().max(new.len());
        Self {
            k: k as u64,
            overlap: if k == 0 { 1.0 } else { shifts.len() as f64 / k as f64 },
            mean_shift: shifts.iter().sum::<u64>() as f64 / shifts.len().max(1) as f64,
            max_shift: shifts.into_iter().max().unwrap_or(0),
        }
    }
}

/// Whether two answers have the same values, with numbers equal within a share of the first's.
pub fn agree<'a>(
    first: impl IntoIterator<Item = &'a Option<String>>,
    second: impl IntoIterator<Item = &'a Option<String>>,
    tolerance: f64,
) -> bool {
    let (first, second) = (Vec::from_iter(first), Vec::from_iter(second));
    let shift = |(before, after): (&&Option<String>, &&Option<String>)| Shift {
        before: (*before).clone(),
        after: (*after).clone(),
    };
    first.len() == second.len()
        && !first.iter().zip(&second).map(shift).any(|it| it.exceeds(tolerance))
}

impl Matcher {
    pub fn accepts(&self, answer: &str, tolerance: f64) -> bool {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:\B-)?\d+(?:,\d{3})*(?:\.\d+)?").expect("it is a valid pattern")
        });
        match self {
            Self::Contains(text) => {
                let plain = |text: &str| {
                    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
                };
                let (answer, text) = (plain(answer), plain(text));
                // "114 days" does not say "14 days".
                let joins = |edge: Option<char>, next: Option<char>| {
                    [edge, next].iter().all(|c| c.is_some_and(char::is_numeric))
                };
                answer.match_indices(&text).any(|(at, _)| {
                    !joins(text.chars().next(), answer[..at].chars().next_back())
                        && !joins(
                            text.chars().next_back(),
                            answer[at + text.len()..].chars().next(),
                        )
                })
            }
            Self::Pattern(pattern) => {
                Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(answer))
            }
            Self::Number(number) => NUMBER.find_iter(answer).any(|found| {
                !Shift {
                    before: Some(number.to_string()),
                    after: Some(found.as_str().replace(',', "")),
                }
                .exceeds(tolerance)
            }),
        }
    }
}

/// A result from an outside harness.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEval {
    pub name: String,
    /// A failure blocks the plan, whatever is attached after it.
    pub passed: bool,
    pub score: Option<f64>,
    pub summary: Option<String>,
    /// Where its details are.
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttachedEval {
    pub result: NewEval,
    pub attached_by: Person,
    pub attached_at: DateTime,
}

/// A result whose absence is a finding.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Awaited {
    /// Null for any.
    pub eval: Option<String>,
    pub finding: String,
}

impl Packet {
    pub fn attach(&mut self, attached: AttachedEval) {
        let NewEval { name, passed, .. } = &attached.result;
        let met =
            self.awaited.extract_if(.., |it| it.eval.as_ref().is_none_or(|wanted| wanted == name));
        let met: BTreeSet<_> = met.map(|awaited| awaited.finding).collect();
        self.findings.retain(|finding| !met.contains(&finding.id));
        let (grade, verb) =
            if *passed { (Grade::Expected, "passes") } else { (Grade::Blocked, "fails") };
        let message =
            format!("the eval `{name}`, which {} attached, {verb}", attached.attached_by.sub);
        self.add([Finding::new(Check::Eval, grade, None, &format!("attached {name}"), message)]);
        self.attached.push(attached);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ranking_has_an_overlap_and_a_shift() {
        let ranking =
            |k, overlap, mean_shift, max_shift| Ranking { k, overlap, mean_shift, max_shift };
        assert_eq!(Ranking::of(&[1, 2, 3, 4], &[3, 1, 2, 9]), ranking(4, 0.75, 4.0 / 3.0, 2));
        assert_eq!(Ranking::of(&[1, 2], &[1, 1]), ranking(2, 0.5, 0.0, 0));
        assert_eq!(Ranking::of(&[1], &[]), ranking(1, 0.0, 0.0, 0));
        assert_eq!(Ranking::of::<u8>(&[], &[]), ranking(0, 1.0, 0.0, 0));
    }

    #[test]
    fn matchers_read_an_answer_as_a_person_would() {
        let days = Matcher::Contains("14 days".into());
        for (matcher, answer, accepted) in [
            (&days, "Within 14\nDays.", true),
            (&days, "Within 114 days.", false),
            (&Matcher::Pattern(r"^\d+ orders$".into()), "12 orders", true),
            (&Matcher::Number(1200.0), "It is $1,205.50, or so.", true),
            (&Matcher::Number(1200.0), "It is -1200.", false),
            (&Matcher::Number(14.0), "10-14 days", true),
        ] {
            assert_eq!(matcher.accepts(answer, 0.01), accepted, "{answer}");
        }
    }
}
