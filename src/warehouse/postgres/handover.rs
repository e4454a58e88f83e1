//! The part of a swap that takes names over from incumbents. None of them is dropped.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::rebind::{self, Bound, OWNER, Owner, Passing};
use super::session::Session;
use super::{bookkeeping, catalog, incumbent};
use crate::compiler::Name;
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::domain::swap::{Obstacle, Swap};
use crate::domain::takeover::{Claim, Handover, Incumbent, RelationKind};
use crate::warehouse::{Error, Result};

#[derive(Deserialize)]
struct Site {
    owner: Option<Owner>,
    has_row_security: bool,
}

/// The views that must follow the names, and whatever stands in the way.
pub async fn survey(session: &mut Session, claims: &[Claim<'_>]) -> Result<(Bound, Vec<Obstacle>)> {
    let names = Vec::from_iter(claims.iter().map(|claim| &claim.handover.incumbent.name));
    if names.is_empty() {
        return Ok(Default::default());
    }
    let standing = incumbent::find(session, &names).await?;
    let sql = format!(
        "SELECT json_build_object('owner', {OWNER}, 'has_row_security', c.relrowsecurity IS TRUE)
         FROM jsonb_array_elements($1) WITH ORDINALITY w (site, place)
         LEFT JOIN pg_namespace n ON n.nspname = (site->>'schema')::name
         LEFT JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, (site->>'name')::name)
         ORDER BY place"
    );
    let sites: Vec<Site> = session.fetch(&sql, &catalog::parameters(names.clone())).await?;

    let mut obstacles = vec![];
    for (Claim { handover, has_filters, .. }, site) in claims.iter().zip(sites) {
        let Incumbent { name, kind, .. } = &handover.incumbent;
        let obstacle = |message| Obstacle::new(name, &format!("{kind} {name}"), message);
        if !standing.contains(&handover.incumbent) {
            let message = format!("the {kind} `{name}` has been altered since; make a new plan");
            obstacles.push(obstacle(message));
        } else if let Some((why, mend)) = site.owner.and_then(|owner| owner.withholds(name)) {
            obstacles.push(obstacle(format!("the {kind} `{name}` {why}")).mend(mend));
        } else if site.has_row_security && !has_filters {
            obstacles.push(obstacle(format!(
                "the {kind} `{name}` has row security, which its readers would escape; state that \
                 under `policies` in governance.yaml"
            )));
        }
    }
    let passing = set_aside(claims).map(|Claim { handover, columns, .. }| Passing {
        name: &handover.incumbent.name,
        before: &handover.incumbent.columns,
        after: columns,
    });
    let (bound, of_readers) = rebind::survey(session, &Vec::from_iter(passing), &names).await?;
    Ok((bound, [obstacles, of_readers].concat()))
}

fn set_aside<'a>(claims: &[Claim<'a>]) -> impl Iterator<Item = Claim<'a>> {
    claims.iter().copied().filter(|claim| !claim.handover.is_in_place(claim.columns))
}

/// Shuts writers out of the incumbents whose rows were copied, but not readers, and makes sure
/// that the copies still have every row. Locking a view locks the tables under it.
pub async fn hold(session: &mut Session, swap: &Swap) -> Result<()> {
    for (Handover { incumbent, .. }, view) in swap.handovers().filter(|(it, _)| it.keeps_rows) {
        let Incumbent { name, kind, columns, .. } = incumbent;
        if *kind != RelationKind::MaterializedView {
            let lock = format!(
                "SET LOCAL lock_timeout = '500ms'; LOCK TABLE {} IN SHARE MODE; RESET lock_timeout",
                name.sql()
            );
            session.script(&lock).await.map_err(|error| match error {
                Error::Unavailable(_) => Error::Busy(vec![format!("whatever is writing {name}")]),
                other => other,
            })?;
        }
        let copy = bookkeeping::published(session, &[&view.relation]).await?.remove(&view.relation);
        let present = incumbent::checksum(session, name, columns).await?;
        if copy.and_then(|copy| copy.copied_at) != Some(present) {
            return Err(Error::Unavailable(format!(
                "`{name}` is still being written by another tool, which must be stopped first"
            )));
        }
    }
    Ok(())
}

/// SQL that leaves the name to the publisher.
pub fn vacate(Handover { incumbent, aside, .. }: &Handover, is_in_place: bool) -> String {
    let name = incumbent.name.sql();
    match is_in_place {
        true => format!("ALTER VIEW {name} OWNER TO CURRENT_USER;"),
        false => format!("ALTER TABLE {name} SET SCHEMA {};", quote_identifier(&aside.schema)),
    }
}

/// SQL that makes the schemas which incumbents are set aside in. Only their owners are let in, so
/// that no reader can go around a row policy.
pub fn make_room(swap: &Swap) -> String {
    let rooms: BTreeSet<_> = set_aside(&swap.claims())
        .map(|it| [&it.handover.aside.schema, &it.handover.incumbent.owner])
        .collect();
    let statements = rooms.into_iter().map(|names| {
        let [schema, owner] = names.map(|name| quote_identifier(name));
        format!("CREATE SCHEMA IF NOT EXISTS {schema}; GRANT USAGE ON SCHEMA {schema} TO {owner};")
    });
    statements.collect()
}

/// It finds the views on the name when it is run, as more may have been made by then.
pub fn restoration(name: &Name, aside: &Name) -> String {
    let leaving = Name::new(&name.schema, "_assent_leaving");
    let block = format!(
        "DECLARE
    reader text;
    readers text[] := ARRAY(
        SELECT DISTINCT format('CREATE OR REPLACE VIEW %s %s AS %s', c.oid::regclass,
                               'WITH (' || array_to_string(c.reloptions, ',') || ')', pg_get_viewdef(c.oid))
        FROM pg_depend d JOIN pg_rewrite r ON (d.classid, d.objid) = (r.tableoid, r.oid)
        JOIN pg_class c ON c.oid = r.ev_class AND c.oid <> d.refobjid
        WHERE (d.refclassid, d.refobjid) = (c.tableoid, {}::regclass));
BEGIN
    ALTER VIEW {} RENAME TO {};
    ALTER TABLE {} SET SCHEMA {};
    FOREACH reader IN ARRAY readers LOOP EXECUTE reader; END LOOP;
    DROP VIEW {};
END",
        quote_literal(&name.sql()),
        name.sql(),
        leaving.table,
        aside.sql(),
        quote_identifier(&name.schema),
        leaving.sql()
    );
    format!("DO {};", quote_literal(&block))
}

/// Each incumbent, with its owner as SQL.
pub fn locks(swap: &Swap) -> impl Iterator<Item = (Name, String)> {
    swap.handovers()
        .map(|(it, _)| (it.incumbent.name.clone(), quote_identifier(&it.incumbent.owner)))
}
