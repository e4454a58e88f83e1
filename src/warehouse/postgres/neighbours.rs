//! Whether a warehouse's roles are kept apart from those of the others on its server.

use serde_json::json;

use super::Postgres;
use super::session::Session;
use crate::domain::checkup::{Ailment, Bearing};
use crate::domain::registration::DEFAULT_WAREHOUSE;
use crate::domain::words;
use crate::warehouse::Result;

/// Each warehouse in this database shows in its schema of snapshots, which its publisher owns and
/// its other roles may use. That holds whichever service it belongs to.
const SIDES: &str = "
    WITH ours AS (SELECT oid, rolname, rolsuper FROM pg_roles WHERE $1->'roles' ? rolname),
    theirs AS (
        SELECT DISTINCT r.oid, r.rolname, r.rolsuper, nullif(substring(nspname FROM '__(.*)'), '') AS warehouse
        FROM pg_namespace n, aclexplode(coalesce(nspacl, acldefault('n', nspowner))) g
        JOIN pg_roles r ON r.oid = g.grantee
        WHERE nspname ~ '^_assent_data(__|$)' AND nspname::text <> $1->>'data')";

/// A superuser is a member of everything, which `SWEEPING` says once.
const MEMBERSHIPS: &str = "
    SELECT json_build_array(member, role, t.warehouse)
    FROM ours o, theirs t,
         LATERAL (VALUES (o.rolname, t.rolname, o.rolsuper), (t.rolname, o.rolname, t.rolsuper)) p (member, role, is_super)
    WHERE NOT is_super AND pg_has_role(member, role, 'MEMBER') ORDER BY member, role";

const SWEEPING: &str = "
    SELECT json_build_array(r.rolname, min(g.rolname::text))
    FROM (TABLE ours UNION SELECT oid, rolname, rolsuper FROM theirs) r
    JOIN pg_roles g ON g.rolname IN ('pg_read_all_data', 'pg_read_all_stats', 'pg_write_all_data')
                   AND pg_has_role(r.oid, g.oid, 'MEMBER')
    WHERE EXISTS (TABLE theirs) GROUP BY r.rolname ORDER BY r.rolname";

const ELSEWHERE: &str = "
    SELECT to_json(rolname) FROM ours o
    WHERE EXISTS (SELECT FROM pg_shdepend d JOIN pg_database b ON b.oid = d.dbid
                  WHERE (d.refclassid, d.refobjid) = ('pg_authid'::regclass, o.oid) AND datname <> current_database())
    ORDER BY rolname";

pub async fn ailments(warehouse: &Postgres, session: &mut Session) -> Result<Vec<Ailment>> {
    let Postgres { publisher, builder, runner, view_owner, naming, .. } = warehouse;
    let roles = [&publisher.role, &builder.role, &runner.role, view_owner];
    let parameters = &json!({"roles": roles, "data": naming.data_schema()});
    // The default warehouse was there first.
    let bearing = if naming.is_default() { Bearing::Risk } else { Bearing::Work };
    let own_roles = format!("Give each warehouse roles of its own. {}", naming.how_to_create());
    let mut ailments = vec![];

    let memberships: Vec<(String, String, Option<String>)> =
        session.fetch(&format!("{SIDES} {MEMBERSHIPS}"), parameters).await?;
    ailments.extend(memberships.into_iter().map(|(member, role, other)| {
        let other = other.as_deref().unwrap_or(DEFAULT_WAREHOUSE);
        let message = match member == role {
            true => format!("`{role}` is a role of the warehouse `{other}` too"),
            false => format!(
                "`{member}` is a member of `{role}`, which joins this warehouse to `{other}`"
            ),
        };
        bearing.step(message, &own_roles)
    }));
    ailments.dedup();

    let sweeping: Vec<(String, String)> =
        session.fetch(&format!("{SIDES} {SWEEPING}"), parameters).await?;
    ailments.extend(sweeping.into_iter().map(|(role, right)| {
        bearing.step(
            format!("`{role}` has the rights of `{right}`, over every warehouse in this database"),
            "Grant sources one by one instead, or use another database.",
        )
    }));

    if !naming.is_default() {
        let shared: Vec<String> =
            session.fetch(&format!("{SIDES} {ELSEWHERE}"), parameters).await?;
        ailments.extend((!shared.is_empty()).then(|| {
            let message = format!(
                "another database of this server gives rights to {}, and the sessions of one role \
                 see each other's statements",
                words::names(shared)
            );
            bearing.step(message, &own_roles)
        }));
    }
    Ok(ailments)
}
