//! Contracts, checked on the candidate: the proposed terms, and the released ones that the plan drops.

use std::time::Duration;

use super::{Subject, freshness, gather, preview};
use crate::compiler::contract::{Bound, Contract, OBJECT, Rule, Term};
use crate::compiler::name::DEFAULT_SCHEMA;
use crate::compiler::{self, Column, Name};
use crate::domain::code::Code;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::Declared;
use crate::domain::lineup::Lineup;
use crate::domain::measure::{ContractResult, Shift};
use crate::domain::schema::type_parts;
use crate::domain::words;
use crate::warehouse::{Result, refusal};

enum Outcome {
    Held,
    /// With how.
    Broken(String),
    /// With why it could not be checked.
    Unknown(String),
}

/// A product's contract in one version of the rules.
#[derive(Clone, Copy)]
struct Party<'a> {
    code: &'a Code,
    product: &'a Declared,
    contract: &'a Contract,
}

impl<'a> Party<'a> {
    fn of(code: &'a Code, name: &str) -> Option<Self> {
        let product = code.governance.named(name)?;
        Some(Self { code, product, contract: product.promises.contract.as_ref()? })
    }

    /// A rule's query, over models under their full names.
    fn query(&self, rule: &Rule, model: &Name) -> String {
        let sql = rule.query.replace(OBJECT, &model.to_string());
        // What the warehouse would not take is reported when it is measured.
        let sql = self.code.project.destination().admit_sql(&sql).unwrap_or(sql);
        compiler::retarget(&sql, &|name| {
            let is_bare = name.schema == DEFAULT_SCHEMA && !self.code.project.graph.knows(name);
            Some(
                self.product.model_of(&name.table, self.code).ok().filter(|_| is_bare)?.to_string(),
            )
        })
    }
}

pub async fn check(subject: &Subject<'_>) -> Result<(Vec<ContractResult>, Vec<Finding>)> {
    let work = subject
        .proposed()
        .governance
        .products
        .iter()
        .map(|it| of_product(subject, &it.product.name));
    let (results, mut findings) = gather(subject, work.collect()).await?;
    for product in &subject.released().governance.products {
        findings.extend(dropped(subject, &product.product.name).await?);
    }
    Ok((results.into_iter().flatten().collect(), findings))
}

async fn of_product(
    subject: &Subject<'_>,
    name: &str,
) -> Result<(Option<ContractResult>, Vec<Finding>)> {
    let Some(party) = Party::of(subject.proposed(), name) else { return Ok((None, vec![])) };
    let released = Party::of(subject.released(), name);
    let (mut held, mut broken, mut findings) = (0, vec![], vec![]);
    for object in &party.contract.objects {
        let model = party.product.model_of(&object.name, party.code);
        let mut troubles = vec![];
        match &model {
            Err(cause) => troubles.push((Grade::Blocked, cause.clone())),
            Ok(model) => {
                let known = released
                    .iter()
                    .filter(|it| it.product.model_of(&object.name, it.code) == Ok(*model));
                let known: Vec<_> =
                    known.flat_map(|it| it.contract.terms_of(&object.name)).collect();
                for term in &object.terms {
                    let is_new = !known.contains(&term);
                    if let Some(trouble) = in_preview(subject, party, model, term).await? {
                        troubles.push(trouble);
                    } else if is_new || is_reached(subject, party, model, term) {
                        match trouble(subject, party, model, term, is_new).await? {
                            Some(trouble) => troubles.push(trouble),
                            None => held += 1,
                        }
                    }
                }
            }
        }
        // Every term about a column that is missing says just that.
        let mut seen = std::collections::BTreeSet::new();
        troubles.retain(|trouble| seen.insert(trouble.1.clone()));
        if let Some(grade) = troubles.iter().map(|(grade, _)| *grade).max() {
            let message = format!(
                "against the contract of `{name}`: {}",
                words::list(troubles.iter().map(|it| &it.1), "; ")
            );
            let seen_on = model
                .ok()
                .or_else(|| released?.product.model_of(&object.name, subject.released()).ok());
            findings.push(Finding::new(
                Check::Contract,
                grade,
                seen_on,
                &format!("{name} {}", object.name),
                message,
            ));
        }
        broken.extend(troubles.into_iter().map(|(_, what)| format!("{}: {what}", object.name)));
    }
    let version = |code: &Code| Some(code.governance.named(name)?.promises.version?.to_string());
    let result = ContractResult {
        product: name.into(),
        file: party.contract.file.clone(),
        version: Shift { before: version(subject.released()), after: version(party.code) },
        held,
        broken,
        unchecked: party.contract.unchecked.clone(),
    };
    let is_news = released.is_none_or(|it| it.contract.unchecked != result.unchecked)
        && !result.unchecked.is_empty();
    findings.extend(is_news.then(|| {
        let message = format!(
            "no query can check these parts of the contract of `{name}`: {}",
            words::list(&result.unchecked, ", ")
        );
        Finding::new(Check::Contract, Grade::Expected, None, &format!("unchecked {name}"), message)
    }));
    Ok(((held > 0 || !result.broken.is_empty()).then_some(result), findings))
}

/// Released terms that the plan drops, and that its candidate would break.
async fn dropped(subject: &Subject<'_>, name: &str) -> Result<Option<Finding>> {
    let Some(party) = Party::of(subject.released(), name).filter(|_| subject.is_proposal()) else {
        return Ok(None);
    };
    let (mut first, mut broken) = (None, vec![]);
    for (object, term) in
        party.contract.dropped_in(Party::of(subject.proposed(), name).map(|it| it.contract))
    {
        let Ok(model) = party.product.model_of(&object.name, party.code) else { continue };
        if let Outcome::Broken(how) = test(subject, subject.candidate, party, model, term).await?
            && !broken.contains(&how)
        {
            first = first.or(Some(model));
            broken.push(how);
        }
    }
    let message = format!(
        "against the released contract of `{name}`, which the plan weakens: {}",
        words::list(broken, "; ")
    );
    Ok(first.map(|model| {
        Finding::new(
            Check::Contract,
            Grade::Suspicious,
            Some(model),
            &format!("released {name}"),
            message,
        )
    }))
}

fn is_reached(subject: &Subject, party: Party, model: &Name, term: &Term) -> bool {
    let reads_new_rows = |rule| {
        compiler::relations(&party.query(rule, model), &|_| false)
            .iter()
            .any(|it| subject.replaces(it))
    };
    subject.replaces(model) || matches!(term, Term::Rule(rule) if reads_new_rows(rule))
}

/// A forward-only change has no new rows yet, so its preview stands in for them. Only a rule that
/// allows no offending row says anything about one interval, and only if the released code keeps it there.
async fn in_preview(
    subject: &Subject<'_>,
    party: Party<'_>,
    model: &Name,
    term: &Term,
) -> Result<Option<(Grade, String)>> {
    let (Term::Rule(rule @ Rule { bound: Bound::Is(0.0), .. }), Some(interval)) =
        (term, preview::interval(subject, model))
    else {
        return Ok(None);
    };
    let outcome = async |lineup: &Lineup| match refusal(
        preview::rows(subject, lineup, model, interval).await,
    )? {
        Ok(Some(rows)) => {
            let previewed = Lineup { overlays: lineup.overlay(model, rows.sql), ..lineup.clone() };
            test(subject, &previewed, party, model, term).await
        }
        _ => Ok(Outcome::Held),
    };
    let Outcome::Broken(how) = outcome(subject.candidate).await? else { return Ok(None) };
    let grade = if rule.blocking { Grade::Blocked } else { Grade::Review };
    let is_news = matches!(outcome(subject.served).await?, Outcome::Held);
    Ok(is_news.then(|| (grade, format!("in a preview of {interval}, {how}"))))
}

async fn trouble(
    subject: &Subject<'_>,
    party: Party<'_>,
    model: &Name,
    term: &Term,
    is_new: bool,
) -> Result<Option<(Grade, String)>> {
    let how = match test(subject, subject.candidate, party, model, term).await? {
        Outcome::Held => return Ok(None),
        Outcome::Unknown(cause) => {
            return Ok(Some((
                Grade::Suspicious,
                format!("whether {term} could not be checked: {cause}"),
            )));
        }
        Outcome::Broken(how) => how,
    };
    let is_warning = matches!(term, Term::Rule(rule) if !rule.blocking);
    // A late source, or a warning that the owner lives with, must not hold up every other change.
    if !is_new
        && (is_warning || matches!(term, Term::Latency { .. } | Term::Retention { .. }))
        && matches!(test(subject, subject.served, party, model, term).await?, Outcome::Broken(today) if today == how)
    {
        return Ok(Some((Grade::Expected, format!("{how}, as today"))));
    }
    Ok(Some((if is_warning { Grade::Review } else { Grade::Blocked }, how)))
}

async fn test(
    subject: &Subject<'_>,
    lineup: &Lineup,
    party: Party<'_>,
    model: &Name,
    term: &Term,
) -> Result<Outcome> {
    let Some(columns) = lineup.snapshots.get(model).map(|snapshot| &snapshot.columns) else {
        return Ok(Outcome::Broken(format!("`{model}` has no view")));
    };
    let mut found = vec![];
    for name in term.columns() {
        let Some(column) = columns.iter().find(|column| column.name == *name) else {
            let hint = words::did_you_mean(name, columns.iter().map(|column| &column.name));
            return Ok(Outcome::Broken(format!("there is no column `{name}`{hint}")));
        };
        found.push(column);
    }
    let judge = |holds: bool, how: String| if holds { Outcome::Held } else { Outcome::Broken(how) };
    let mistyped = |column: &Column, promised: &str| {
        format!("`{}` is {}, and not {promised}", column.name, column.data_type)
    };
    Ok(match (term, found.first()) {
        (Term::Rule(rule), _) => measure(subject, lineup, rule, &party.query(rule, model)).await?,
        (Term::LogicalType { logical, .. }, Some(column)) => {
            judge(is_of(logical, &column.data_type), mistyped(column, logical))
        }
        (Term::PhysicalType { physical, .. }, Some(column)) => {
            let spelt = subject.warehouse.target().data_type(physical);
            let spelt = spelt.as_deref().unwrap_or(physical);
            match refusal(subject.warehouse.type_named(spelt).await)? {
                Ok(promised) => {
                    let ((name, sizes), actual) =
                        (type_parts(&promised), type_parts(&column.data_type));
                    let holds = actual.0 == name && (!physical.contains('(') || sizes == actual.1);
                    judge(holds, mistyped(column, physical))
                }
                Err(cause) => Outcome::Unknown(cause),
            }
        }
        (Term::Latency { age, .. }, Some(column)) => {
            aged(subject, lineup, (model, column), "max", *age, term).await?
        }
        (Term::Retention { age, .. }, Some(column)) => {
            aged(subject, lineup, (model, column), "min", *age, term).await?
        }
        _ => Outcome::Held,
    })
}

async fn measure(
    subject: &Subject<'_>,
    lineup: &Lineup,
    rule: &Rule,
    query: &str,
) -> Result<Outcome> {
    let value = match subject.value(lineup, query).await? {
        Ok(value) => value,
        Err(cause) => return Ok(Outcome::Unknown(cause)),
    };
    let number = value.as_deref().and_then(|text| match text {
        "true" | "false" => Some(f64::from(text == "true")),
        _ => text.parse().ok(),
    });
    if number.is_some_and(|number| rule.bound.holds(number)) {
        return Ok(Outcome::Held);
    }
    let shown = if subject.secrets.show_in(query) {
        "restricted".into()
    } else {
        words::value(value.as_deref())
    };
    Ok(Outcome::Broken(format!("it promises that {}, and the measure is {shown}", rule.label)))
}

async fn aged(
    subject: &Subject<'_>,
    lineup: &Lineup,
    (model, column): (&Name, &Column),
    end: &str,
    limit: Duration,
    term: &Term,
) -> Result<Outcome> {
    Ok(match freshness::extreme(subject, lineup, model, column, end).await? {
        Err(cause) => Outcome::Unknown(cause),
        Ok(None) if end == "min" => Outcome::Held,
        Ok(None) => Outcome::Broken(format!("it promises that {term}, and there is none")),
        Ok(Some(time)) if time + limit >= subject.time => Outcome::Held,
        Ok(Some(_)) if subject.secrets.covers(model, &column.name) => {
            Outcome::Broken(format!("it promises that {term}"))
        }
        Ok(Some(time)) => Outcome::Broken(format!(
            "it promises that {term}, and that is {} old",
            words::age(subject.time - time)
        )),
    })
}

/// Whether a warehouse's type is of one of the standard's logical types.
fn is_of(logical: &str, data_type: &str) -> bool {
    let name = type_parts(data_type).0;
    let family: &[&str] = match name.as_str() {
        _ if name.ends_with("[]") || name.starts_with("array(") => &["array"],
        "smallint" | "integer" | "bigint" => &["integer", "number"],
        "numeric" if type_parts(data_type).1.get(1) == Some(&0) => &["integer", "number"],
        "numeric" | "real" | "double precision" | "money" => &["number"],
        "boolean" => &["boolean"],
        "date" => &["date"],
        // Version 3.0 has only `date` for all of these.
        _ if name.starts_with("timestamp") => &["timestamp", "date"],
        _ if name.starts_with("time ") => &["time"],
        "json" | "jsonb" => &["object", "array"],
        _ if name.starts_with("map(") || name.starts_with("row(") => &["object"],
        "text" | "character" | "character varying" => &["string"],
        // An enum, a uuid or a composite.
        _ => &["string", "object"],
    };
    family.contains(&logical)
}
