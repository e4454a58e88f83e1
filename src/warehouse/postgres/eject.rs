//! An ejection: in one transaction, every view of an environment gives way to a plain relation.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::json;

use super::rebind::{self, Bound, Passing};
use super::session::Session;
use super::{Postgres, bookkeeping, catalog, policy, publish, swap, view};
use crate::compiler::Name;
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier};
use crate::domain::ejection::{Departure, Form, Remainder};
use crate::domain::job::Fence;
use crate::domain::swap::{Marker, Obstacle};
use crate::warehouse::{Error, Result, refusal};

#[derive(Default)]
pub struct Survey {
    /// The names that the environment's views hold now.
    standing: BTreeSet<Name>,
    /// Schemas that Assent made, and that go to the new owner too.
    schemas: Vec<String>,
    bound: Bound,
    pub obstacles: Vec<Obstacle>,
}

/// What the new owner may do.
#[derive(Deserialize)]
struct Heir {
    publisher: String,
    is_superuser: bool,
    is_held: bool,
    runs_submitted_sql: bool,
    our_schemas: Vec<String>,
    closed_schemas: BTreeSet<String>,
    unreadable: BTreeSet<(String, String)>,
}

const HEIR: &str = "
    SELECT json_build_object(
        'publisher', current_user,
        'is_superuser', r.rolsuper,
        'is_held', pg_has_role(r.oid, 'USAGE'),
        'runs_submitted_sql', EXISTS (SELECT FROM jsonb_array_elements_text($1->'ours') role
                                      WHERE pg_has_role(role::name, r.oid, 'MEMBER')),
        'our_schemas', ARRAY(SELECT nspname FROM pg_namespace
                             WHERE $1->'schemas' ? nspname AND pg_get_userbyid(nspowner) = current_user),
        'closed_schemas', ARRAY(
            SELECT nspname FROM pg_namespace n
            WHERE $1->'schemas' ? nspname AND pg_get_userbyid(nspowner) <> current_user
              AND NOT (has_schema_privilege(r.oid, n.oid, 'CREATE') AND has_schema_privilege(r.oid, n.oid, 'USAGE'))),
        'unreadable', ARRAY(
            SELECT json_build_array(w.schema, w.name) FROM jsonb_to_recordset($1->'sources') w (schema text, name text)
            JOIN pg_namespace n ON n.nspname = w.schema::name
            JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)
            WHERE NOT has_table_privilege(r.oid, c.oid, 'SELECT')))
    FROM pg_roles r WHERE r.rolname::text = $1->>'owner'";

pub async fn survey(
    warehouse: &Postgres,
    session: &mut Session,
    Departure { environment, owner, remains }: &Departure,
) -> Result<Survey> {
    let parameters = json!({
        "owner": owner,
        "ours": [warehouse.builder.role, warehouse.runner.role, warehouse.view_owner],
        "schemas": BTreeSet::from_iter(remains.iter().map(|it| &it.name.schema)),
        "sources": catalog::parameters(remains.iter().flat_map(sources)),
    });
    let heir: Option<Heir> = session.fetch(HEIR, &parameters).await?.pop();
    let heir = heir.ok_or_else(|| Error::Refused(format!("there is no role `{owner}`")))?;
    let [role, publisher] = [owner, &heir.publisher].map(|name| quote_identifier(name));
    if heir.runs_submitted_sql {
        return Err(Error::Refused(format!("submitted SQL runs with the rights of `{owner}`")));
    } else if !heir.is_held && heir.is_superuser {
        return Err(Error::Refused(format!("`{owner}` is a superuser; name an ordinary role")));
    } else if !heir.is_held {
        return Err(Error::Refused(format!(
            "the publisher cannot give anything to `{owner}`; to mend that, run `GRANT {role} TO {publisher};`"
        )));
    }

    let names = Vec::from_iter(remains.iter().map(|it| &it.name));
    let holders = bookkeeping::holders(session, &names).await?.into_iter();
    let standing: BTreeSet<_> =
        holders.filter(|(_, holder)| holder == environment).map(|(name, _)| name).collect();
    let taken = catalog::attributes(session, &names).await?;
    let leaving = remains.iter().filter(|it| is_table(it) && standing.contains(&it.name));
    let passing =
        leaving.map(|it| Passing { name: &it.name, before: &it.columns, after: &it.columns });
    let passing = Vec::from_iter(passing);
    let leaving = Vec::from_iter(passing.iter().map(|it| it.name));
    let (bound, mut obstacles) = rebind::survey(session, &passing, &leaving).await?;

    let mut closed = heir.closed_schemas;
    for remainder @ Remainder { model, name, .. } in remains {
        let obstacle = |message| Obstacle::new(model, &name.to_string(), message);
        if taken.contains_key(name) && !standing.contains(name) {
            obstacles.push(obstacle(format!("the name `{name}` is taken")));
        }
        if closed.remove(&name.schema) {
            let mend = format!(
                "GRANT USAGE, CREATE ON SCHEMA {} TO {role};",
                quote_identifier(&name.schema)
            );
            obstacles.push(
                obstacle(format!("`{owner}` may not create in `{}`", name.schema)).mend(mend),
            );
        }
        let is_unreadable =
            |it: &&Name| heir.unreadable.contains(&(it.schema.clone(), it.table.clone()));
        obstacles.extend(sources(remainder).filter(is_unreadable).map(|source| {
            obstacle(format!("the view `{name}` reads `{source}`, which `{owner}` may not"))
                .mend(format!("GRANT SELECT ON {} TO {role};", source.sql()))
        }));
    }
    Ok(Survey { standing, schemas: heir.our_schemas, bound, obstacles })
}

fn is_table(remainder: &Remainder) -> bool {
    matches!(remainder.form, Form::Table { .. })
}

fn sources(remainder: &Remainder) -> impl Iterator<Item = &Name> {
    let sources = match &remainder.form {
        Form::View { sources, .. } => Some(sources),
        Form::Table { .. } => None,
    };
    sources.into_iter().flatten()
}

/// `staged` has the copy of each table's rows, by the table's name.
pub async fn eject(
    warehouse: &Postgres,
    fence: Fence,
    departure: &Departure,
    staged: &BTreeMap<Name, Name>,
    from: Marker,
) -> Result<()> {
    let mut session = warehouse.begin_fenced(fence).await?;
    let session = &mut session;
    bookkeeping::move_marker(session, from, None).await?;
    let found = survey(warehouse, session, departure).await?;
    let ours = found.standing.iter().map(|name| (name.clone(), "CURRENT_USER".into()));
    swap::lock(session, &Vec::from_iter(found.bound.locks().chain(ours))).await?;
    // Now nothing new can come to depend on the views, so look once more.
    let Survey { standing, schemas, bound, obstacles } =
        survey(warehouse, session, departure).await?;
    if !obstacles.is_empty() {
        return Err(Error::Obstructed(obstacles));
    }

    let rebinding = bound.prepare(session).await?;
    let mut retired = vec![];
    for remainder @ Remainder { name, .. } in &departure.remains {
        let saved = match standing.contains(name) {
            true => view::save(session, name).await?,
            false => view::Saved::default(),
        };
        if let Some(rows) = staged.get(name) {
            if standing.contains(name) {
                // It cannot be dropped until its readers have been pointed at the table.
                let aside = Name::new(&rows.schema, format!("{}_v", rows.table));
                session.script(&relocate(name, &aside, &aside.table)).await?;
                retired.push(aside);
            }
            session.script(&relocate(rows, name, &rows.table)).await?;
        }
        let made =
            refusal(submitted(session, &statements(remainder, saved.options.as_deref())).await)?;
        made.map_err(|cause| Error::Refused(format!("`{name}`: {cause}")))?;
        if is_table(remainder) || !standing.contains(name) {
            saved.restore(session, name, |_| true).await?;
        }
    }
    rebinding.apply(session).await?;

    let owner = quote_identifier(&departure.owner);
    let schemas = schemas.iter().map(|it| format!("SCHEMA {}", quote_identifier(it)));
    let relations = departure.remains.iter().map(|it| format!("TABLE {}", it.name.sql()));
    let script = retired
        .iter()
        .map(|view| format!("DROP VIEW {};", view.sql()))
        .chain(schemas.chain(relations).map(|object| format!("ALTER {object} OWNER TO {owner};")));
    session.script(&String::from_iter(script)).await?;
    bookkeeping::forget_names(session, departure.environment).await?;
    session.commit().await
}

/// It changes schema under `passing`, a name that is free in both.
fn relocate(from: &Name, to: &Name, passing: &str) -> String {
    let rename = |relation: Name, name: &str| match relation.table == name {
        true => String::new(),
        false => format!("ALTER TABLE {} RENAME TO {};", relation.sql(), quote_identifier(name)),
    };
    format!(
        "{} ALTER TABLE {} SET SCHEMA {}; {}",
        rename(from.clone(), passing),
        Name::new(&from.schema, passing).sql(),
        quote_identifier(&to.schema),
        rename(Name::new(&to.schema, passing), &to.table)
    )
}

/// A view's definition, or a table's row security.
fn statements(remainder: &Remainder, options: Option<&str>) -> Vec<String> {
    let Remainder { model, name, columns, form, filters } = remainder;
    let Form::View { query, declared, .. } = form else {
        return policy::row_security(name, filters);
    };
    let rows = format!("(\n{}\n)", publish::shaped(query, declared));
    let options = policy::options(options, false, !filters.is_empty());
    vec![format!(
        "CREATE OR REPLACE VIEW {} {} AS {}",
        name.sql(),
        view::with_options(options.as_deref()),
        policy::query(model, &rows, columns, filters)
    )]
}

/// These hold released SQL, which is parsed here and not evaluated.
async fn submitted(session: &mut Session, statements: &[String]) -> Result<()> {
    for statement in statements {
        session.script(&format!("SET LOCAL search_path = {DEFAULT_SCHEMA}")).await?;
        session.execute(statement).await?;
        session.script("RESET search_path").await?;
    }
    Ok(())
}
