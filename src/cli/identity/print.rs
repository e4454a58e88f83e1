//! Profiles, bindings and tokens as people read them.

use anstyle::Style;

use crate::cli::print::Text;
use crate::domain::identity::binding::{Binding, Holder};
use crate::domain::identity::credential::Profile;
use crate::domain::identity::issued::{IssuedToken, Revocation};
use crate::domain::page::Page;
use crate::domain::words;

pub fn profile(Profile { person, roles, notes }: &Profile) -> Text {
    let facts = [
        ("email", person.email.clone().unwrap_or_default()),
        ("groups", words::list(&person.groups, ", ")),
        ("roles", if roles.is_empty() { "none".into() } else { words::list(roles, ", ") }),
    ];
    let facts = facts.into_iter().chain(notes.iter().map(|note| ("note", note.clone())));
    let facts = facts.filter(|(_, value)| !value.is_empty());
    let mut text = Text::of(person);
    text.table(2, facts.map(|(name, value)| row([name.into(), value])));
    text
}

pub fn binding(verb: &str, binding: &Binding) -> Text {
    let Binding { id, issuer, holder, .. } = binding;
    Text::of(format!("{verb} {id}: `{}` for {} at `{issuer}`.", binding.grant(), describe(holder)))
}

pub fn bindings(page: &Page<Binding>) -> Text {
    let rows = page.items.iter().map(|it| {
        row([it.id.to_string(), it.grant().to_string(), it.issuer.clone(), describe(&it.holder)])
    });
    Text::list(&["id", "role", "issuer", "for"], rows.collect(), "There are no bindings.")
}

pub fn tokens(page: &Page<IssuedToken>) -> Text {
    let rows = page.items.iter().map(|token| {
        row([
            token.id.to_string(),
            token.person.to_string(),
            words::list(&token.roles, ", "),
            words::minute(token.expires_at),
            token.revoked_at.map(words::minute).unwrap_or_default(),
        ])
    });
    Text::list(
        &["id", "for", "roles", "expires", "revoked"],
        rows.collect(),
        "There are no tokens.",
    )
}

pub fn revocation(Revocation { sub, tokens, .. }: &Revocation) -> Text {
    let on_record = words::count(tokens.len() as u64, "token");
    Text::of(format!("Revoked all that `{sub}` had or had issued, with {on_record} on record."))
}

fn describe(holder: &Holder) -> String {
    match holder {
        Holder::Group(group) => format!("the group {group}"),
        Holder::Subject(subject) => format!("the subject {subject}"),
        Holder::Email(email) => email.clone(),
        Holder::Workflow(rule) => {
            let limits = [
                ("ref", &rule.r#ref),
                ("environment", &rule.environment),
                ("workflow", &rule.workflow_ref),
            ];
            let limits = limits
                .iter()
                .filter_map(|(name, value)| Some(format!(", {name} {}", value.as_ref()?)));
            let (id, owner) = (&rule.repository_id, &rule.repository_owner_id);
            format!("the repository {id} of the owner {owner}{}", String::from_iter(limits))
        }
    }
}

fn row<const N: usize>(cells: [String; N]) -> Vec<(Style, String)> {
    cells.map(|cell| (Style::new(), cell)).into()
}
