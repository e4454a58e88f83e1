//! A breaking change needs a product's major version raised, and a change to its history the minor.

use super::Subject;
use crate::compiler::{ChangeKind, Name};
use crate::domain::change::Change;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::Declared;

pub fn check(subject: &Subject, changes: &[Change]) -> Vec<Finding> {
    let products = subject.released().governance.products.iter().filter(|_| subject.is_proposal());
    products.filter_map(|product| of_product(subject, product, changes)).collect()
}

fn of_product(subject: &Subject, old: &Declared, changes: &[Change]) -> Option<Finding> {
    let (name, version) = (&old.product.name, old.promises.version?);
    let new = subject.proposed().governance.named(name).map(|new| &new.promises);
    let proposed = new.and_then(|new| new.version);
    let own = || {
        changes.iter().filter(|it| old.models.matches(&it.model) && it.change != ChangeKind::Added)
    };

    let dropped = || {
        let (object, term) = old
            .promises
            .contract
            .as_ref()?
            .dropped_in(new.and_then(|it| it.contract.as_ref()))
            .next()?;
        let model = old.model_of(&object.name, subject.released()).ok();
        Some((
            model,
            format!("the contract no longer promises that {term}, which is a breaking change"),
        ))
    };
    let breaking = own()
        .find_map(|change| Some((Some(&change.model), breach(subject, old, change)?)))
        .or_else(dropped);
    let ((model, why), needed) = match breaking {
        Some(cause) => (cause, version.next_major()),
        None => match own().find(|change| rewrites_history(subject, change)) {
            Some(change) => (
                (Some(&change.model), "the backfill changes its history".into()),
                version.next_minor(),
            ),
            None => ((None, "a version never goes down".into()), version),
        },
    };
    let grade = match proposed {
        Some(proposed) if proposed >= needed => return None,
        None if needed == version => return None,
        Some(_) => Grade::Blocked,
        // The plan removes the rule that it would fail.
        None => Grade::Suspicious,
    };
    let message = format!(
        "{why}, so the version of `{name}`, released as {version}, must be at least {needed}"
    );
    Some(
        Finding::new(Check::Contract, grade, model, &format!("version {name}"), message)
            .asking(&old.product),
    )
}

/// What a reader could rely on is what the contract lists; or, without one, everything.
fn breach(subject: &Subject, product: &Declared, change: &Change) -> Option<String> {
    let is_promised = |model: &Name, column: Option<&str>| {
        let Some(contract) = &product.promises.contract else { return true };
        let mut objects = contract
            .objects
            .iter()
            .filter(|it| product.model_of(&it.name, subject.released()) == Ok(model));
        objects.any(|it| {
            column.is_none_or(|name| {
                it.terms.iter().flat_map(|term| term.columns()).any(|it| it == name)
            })
        })
    };
    if change.change == ChangeKind::Removed {
        return is_promised(&change.model, None)
            .then(|| "removing the model is a breaking change".into());
    }
    let column =
        change.schema.as_ref()?.broken().find(|column| is_promised(&change.model, Some(column)))?;
    Some(format!("`{column}` goes or loses its type, which is a breaking change"))
}

/// A table that is computed whole has only a present.
fn rewrites_history(subject: &Subject, change: &Change) -> bool {
    subject.released().model(&change.model).is_some_and(|model| model.kind.incremental().is_some())
        && change.preview.is_none()
        && change.rows.is_some_and(|rows| rows.moved())
}
