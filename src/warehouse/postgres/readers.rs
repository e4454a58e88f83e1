//! Finds who reads an environment's views: other people's views on them, and roles with a grant.

use serde_json::json;

use super::{Postgres, catalog};
use crate::compiler::Name;
use crate::compiler::name::RESERVED_PREFIX;
use crate::domain::suggestion::Reader;
use crate::warehouse::Result;

const READERS: &str = "
    WITH asked AS (
        SELECT place - 1 AS view, c.oid, c.relacl
        FROM jsonb_array_elements($1->'views') WITH ORDINALITY w (site, place)
        JOIN pg_namespace n ON n.nspname = (site->>'schema')::name
        JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, (site->>'name')::name))
    SELECT json_build_object('view', a.view,
        -- A reference to a whole row leaves no dependency, and shows only in the view's tree.
        'columns', CASE WHEN bool_or(r.ev_action::text ~ ':varattno 0 ') THEN '{}'
                        ELSE array_remove(array_agg(t.attname), NULL) END,
        'found', json_build_object('type', 'view', 'schema', n.nspname, 'name', c.relname,
                                   'owner', pg_get_userbyid(c.relowner)))
    FROM asked a
    JOIN pg_depend d ON (d.classid, d.refclassid, d.refobjid) = ('pg_rewrite'::regclass, 'pg_class'::regclass, a.oid)
    JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> a.oid
    JOIN pg_class c ON c.oid = r.ev_class AND c.relkind IN ('v', 'm') AND c.relpersistence = 'p'
    JOIN pg_namespace n ON n.oid = c.relnamespace AND NOT starts_with(n.nspname, $1->>'reserved')
    LEFT JOIN pg_attribute t ON (t.attrelid, t.attnum) = (a.oid, d.refobjsubid)
    GROUP BY a.view, n.nspname, c.relname, c.relowner
    UNION ALL
    SELECT json_build_object('view', a.view,
        'columns', CASE WHEN bool_or(g.attname IS NULL) THEN '{}' ELSE array_agg(g.attname) END,
        'found', json_build_object('type', 'role', 'name', r.rolname))
    FROM asked a,
    LATERAL (SELECT NULL::name, a.relacl UNION ALL
             SELECT attname, attacl FROM pg_attribute WHERE attrelid = a.oid) g (attname, acl),
    aclexplode(g.acl) e JOIN pg_roles r ON r.oid = e.grantee
    WHERE e.privilege_type = 'SELECT' AND NOT $1->'ours' ? r.rolname
    GROUP BY a.view, r.rolname";

pub async fn readers(warehouse: &Postgres, views: &[Name]) -> Result<Vec<Reader>> {
    let Postgres { publisher, builder, runner, view_owner, .. } = warehouse;
    let ours = [&publisher.role, &builder.role, &runner.role, view_owner];
    let parameters =
        json!({"views": catalog::parameters(views), "reserved": RESERVED_PREFIX, "ours": ours});
    publisher.session().await?.fetch(READERS, &parameters).await
}
