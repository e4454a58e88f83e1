//! Looks at the relations that other tools have under models' names.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use super::{bookkeeping, catalog, view};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name};
use crate::domain::takeover::{Incumbent, RelationKind};
use crate::warehouse::Result;

#[derive(Deserialize)]
struct Found {
    schema: String,
    name: String,
    kind: RelationKind,
    owner: String,
    writers: BTreeSet<String>,
    query: Option<String>,
    options: Option<String>,
}

/// A view's own rules and triggers would come to act with the publisher's rights, and grants that
/// were passed on could not be revoked. One that has either is not redefined where it stands.
const FIND: &str = "
    SELECT json_build_object(
        'schema', w.schema, 'name', w.name,
        'kind', CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view' ELSE 'table' END,
        'owner', pg_get_userbyid(c.relowner),
        'writers', ARRAY(SELECT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END
                         FROM aclexplode(c.relacl)
                         WHERE grantee <> c.relowner AND privilege_type IN ('INSERT', 'UPDATE', 'DELETE')),
        'query', CASE WHEN c.relkind = 'v'
                       AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid)
                       AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND rulename <> '_RETURN')
                       AND NOT EXISTS (SELECT FROM aclexplode(c.relacl) WHERE grantor <> c.relowner)
                 THEN rtrim(pg_get_viewdef(c.oid), ';') END,
        'options', array_to_string(c.reloptions, ', '))
    FROM jsonb_to_recordset($1) w (schema text, name text)
    JOIN pg_namespace n ON n.nspname = w.schema::name
    JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)
    WHERE c.relkind IN ('r', 'p', 'v', 'm')";

pub async fn find(session: &mut Session, names: &[&Name]) -> Result<Vec<Incumbent>> {
    let ours = match bookkeeping::is_set_up(session).await? {
        true => bookkeeping::holders(session, names).await?,
        false => vec![],
    };
    let ours: BTreeSet<_> = ours.into_iter().map(|(name, _)| name).collect();
    let names = Vec::from_iter(names.iter().copied().filter(|name| !ours.contains(name)));
    let mut attributes = catalog::attributes(session, &names).await?;
    let found: Vec<Found> = session.fetch(FIND, &catalog::parameters(names)).await?;
    let found = found.into_iter().map(|Found { schema, name, kind, owner, writers, query, options }| {
        let name = Name::new(schema, name);
        let restoration = query.map(|query| {
            let (view, options) = (name.sql(), view::with_options(options.as_deref()));
            let query = query.trim();
            let owner = quote_identifier(&owner);
            format!("CREATE OR REPLACE VIEW {view} {options} AS\n{query};\nALTER VIEW {view} OWNER TO {owner};")
        });
        let columns = catalog::columns(attributes.remove(&name).unwrap_or_default());
        Incumbent { name, kind, owner, columns, writers, restoration }
    });
    Ok(found.collect())
}

/// It does not depend on the order of the rows.
pub async fn checksum(session: &mut Session, relation: &Name, columns: &[Column]) -> Result<i64> {
    let sql = format!(
        "SELECT to_json(hashtextextended(concat(count(*), ' ', sum(hashtextextended(ROW({})::text, 0))), 0))
         FROM {}",
        catalog::column_list(columns.iter().map(|column| &column.name)),
        relation.sql()
    );
    session.fetch_one(&sql, &json!(null)).await
}

pub async fn has_rows(session: &mut Session, relation: &Name, condition: &str) -> Result<bool> {
    let sql = format!("SELECT to_json(EXISTS (SELECT FROM {} WHERE {condition}))", relation.sql());
    session.fetch_one(&sql, &json!(null)).await
}
