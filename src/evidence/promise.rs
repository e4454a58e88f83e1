//! Edits to what a product promises and demands. Its present owners judge them.

use std::collections::BTreeSet;

use super::Subject;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::{DiffLimits, Promises};
use crate::domain::words;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let (released, proposed, none) = (subject.released(), subject.proposed(), Promises::default());
    let findings = released.governance.products.iter().filter_map(|old| {
        let (name, before) = (&old.product.name, &old.promises);
        let after = proposed.governance.named(name).map_or(&none, |new| &new.promises);
        let model =
            released.models().map(|model| &model.name).find(|model| old.models.matches(model));
        let (check, message) = match weakenings(before, after) {
            _ if before == after => return None,
            weakened if !weakened.is_empty() => (
                Check::Rule,
                format!("the plan weakens `{name}`: it {}", words::list(weakened, ", ")),
            ),
            _ if (before.version, &before.contract) != (after.version, &after.contract) => {
                let version = after
                    .version
                    .map(|version| format!(", as version {version}"))
                    .unwrap_or_default();
                (Check::Contract, format!("the plan edits what `{name}` promises{version}"))
            }
            // Returning to stricter rules needs nobody's leave.
            _ if subject.plan.rollback_of.is_some() => return None,
            _ => (Check::Rule, format!("the plan makes the rules of `{name}` stricter")),
        };
        Some(
            Finding::new(check, Grade::Review, model, &format!("promises {name}"), message)
                .asking(&old.product),
        )
    });
    findings.collect()
}

fn weakenings(old: &Promises, new: &Promises) -> Vec<String> {
    let dropped =
        old.contract.iter().flat_map(|contract| contract.dropped_in(new.contract.as_ref()));
    let dropped: Vec<_> =
        dropped.map(|(object, term)| format!("{term} in `{}`", object.name)).collect();
    let listed = |what: &str, names: String| (!names.is_empty()).then(|| format!("{what} {names}"));
    let labels = new.auto_approve.difference(&old.auto_approve).map(words::label);
    let edits = [
        listed("no longer promises that", words::list(dropped, " or that ")),
        (old.version.is_some() && new.version.is_none()).then(|| "drops its version".into()),
        loosens(old.freshness, new.freshness).then(|| "loosens `freshness`".into()),
        listed("no longer requires", words::names(old.require.difference(&new.require))),
        listed("approves by itself", words::names(labels)),
        loosens(old.diff.suspicious_above, new.diff.suspicious_above)
            .then(|| "loosens `suspicious_above`".into()),
        loosens(old.diff.blocked_above, new.diff.blocked_above)
            .then(|| "loosens `blocked_above`".into()),
        listed("lets the diff pass over more of", words::names(overlooked(&old.diff, &new.diff))),
    ];
    edits.into_iter().flatten().collect()
}

/// Whether an upper limit goes or rises.
pub fn loosens<T: PartialOrd>(old: Option<T>, new: Option<T>) -> bool {
    old.is_some_and(|old| new.is_none_or(|new| new > old))
}

fn overlooked<'a>(old: &'a DiffLimits, new: &'a DiffLimits) -> BTreeSet<&'a String> {
    let tolerated = new
        .tolerance
        .iter()
        .filter(|(column, amount)| old.tolerance.get(*column).is_none_or(|old| *amount > old));
    new.ignore.difference(&old.ignore).chain(tolerated.map(|(column, _)| column)).collect()
}
