//! Holds the warehouse's rights and settings against what a project needs. It only reads the
//! catalog, and works before Assent's own schemas exist.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use super::{Postgres, catalog, handover, neighbours};
use crate::compiler::Name;
use crate::compiler::name::quote_identifier;
use crate::domain::checkup::{Ailment, Bearing, Needs};
use crate::domain::takeover::sqlmesh::STATE_SCHEMA;
use crate::domain::words;
use crate::warehouse::Result;

/// The most that a swap takes for one view, which is when it must drop it and make it again.
const LOCKS_PER_VIEW: u64 = 8;

#[derive(Deserialize)]
struct Server {
    database: String,
    is_read_only: bool,
    may_create: bool,
    without_temporary: Vec<String>,
    /// Whether a grant to the role for reading sources reaches every role that reads.
    has_reader: bool,
    locks_each: u64,
    connections: u64,
    closed_schemas: Vec<String>,
}

const SERVER: &str = "
    SELECT json_build_object(
        'database', current_database(),
        'is_read_only', current_setting('transaction_read_only')::boolean,
        'may_create', has_database_privilege(current_database(), 'CREATE'),
        'without_temporary', ARRAY(
            SELECT rolname FROM pg_roles WHERE $1->'logins' ? rolname
            AND NOT has_database_privilege(oid, current_database(), 'TEMPORARY')),
        'has_reader', coalesce((
            SELECT bool_and(pg_has_role(m.oid, r.oid, 'USAGE')) FROM pg_roles m, pg_roles r
            WHERE $1->'readers' ? m.rolname AND r.rolname::text = $1->>'reader'), false),
        'locks_each', current_setting('max_locks_per_transaction')::int,
        'connections', current_setting('max_connections')::int + current_setting('max_prepared_transactions')::int,
        'closed_schemas', ARRAY(
            SELECT nspname FROM pg_namespace WHERE $1->'schemas' ? nspname
            AND NOT (has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE'))))";

#[derive(Deserialize)]
struct Access {
    schema: String,
    name: String,
    owner: String,
    is_readable: bool,
    is_filtered: bool,
    is_writable: bool,
}

const ACCESS: &str = "
    SELECT json_build_object(
        'schema', w.schema, 'name', w.name, 'owner', pg_get_userbyid(c.relowner),
        'is_readable', bool_and(has_schema_privilege(r.oid, n.oid, 'USAGE')
                                AND has_any_column_privilege(r.oid, c.oid, 'SELECT')),
        'is_filtered', c.relrowsecurity AND NOT bool_and(r.rolbypassrls),
        'is_writable', n.nspname <> 'pg_catalog'
            AND bool_or(has_table_privilege(r.oid, c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')))
    FROM jsonb_to_recordset($1->'relations') w (schema text, name text)
    JOIN pg_namespace n ON n.nspname = w.schema::name
    JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)
    JOIN pg_roles r ON $1->'readers' ? r.rolname
    GROUP BY w.schema, w.name, n.nspname, c.relowner, c.relrowsecurity";

struct Doctor<'a> {
    warehouse: &'a Postgres,
    session: Session,
    server: Server,
    ailments: Vec<Ailment>,
}

pub async fn ailments(warehouse: &Postgres, needs: &Needs<'_>) -> Result<Vec<Ailment>> {
    let Postgres { publisher, builder, runner, view_owner, naming, .. } = warehouse;
    let mut session = publisher.session().await?;
    let parameters = json!({
        "logins": [publisher.role, builder.role, runner.role],
        "readers": [builder.role, runner.role, view_owner],
        "reader": naming.role("reader"),
        "schemas": BTreeSet::from_iter(needs.views.iter().map(|view| &view.schema)),
    });
    let server = session.fetch_one(SERVER, &parameters).await?;
    let ailments = neighbours::ailments(warehouse, &mut session).await?;
    let mut doctor = Doctor { warehouse, session, server, ailments };
    doctor.database();
    let Server { locks_each, connections, .. } = doctor.server;
    doctor.ailments.extend(locks(needs.views.len() as u64, locks_each, connections));
    doctor.schemas(needs);
    doctor.sources(&needs.sources).await?;
    doctor.incumbents(needs).await?;
    Ok(doctor.ailments)
}

impl Doctor<'_> {
    fn database(&mut self) {
        let Server { database, is_read_only, may_create, without_temporary, .. } = &self.server;
        let [database, publisher] =
            [database, &self.warehouse.publisher.role].map(|it| quote_identifier(it));
        let temporary = words::list(without_temporary.iter().map(|it| quote_identifier(it)), ", ");
        let found = [
            is_read_only.then(|| {
                Bearing::Work
                    .step("the warehouse is read-only", "Name the primary server, not a replica.")
            }),
            (!may_create).then(|| {
                let sql = format!("GRANT CREATE ON DATABASE {database} TO {publisher};");
                Bearing::Work.sql("the publisher may not create schemas", sql)
            }),
            (!temporary.is_empty()).then(|| {
                Bearing::Work.sql(
                    format!("{} may not make temporary tables", words::names(without_temporary)),
                    format!("GRANT TEMPORARY ON DATABASE {database} TO {temporary};"),
                )
            }),
        ];
        self.ailments.extend(found.into_iter().flatten());
    }

    fn schemas(&mut self, needs: &Needs) {
        let publisher = quote_identifier(&self.warehouse.publisher.role);
        for schema in &self.server.closed_schemas {
            let is_held =
                needs.claims.iter().any(|it| it.handover.incumbent.name.schema == *schema);
            self.ailments.push(if is_held { Bearing::Adoption } else { Bearing::Work }.sql(
                format!("the publisher may not create views in the schema `{schema}`"),
                format!(
                    "GRANT USAGE, CREATE ON SCHEMA {} TO {publisher};",
                    quote_identifier(schema)
                ),
            ));
        }
    }

    async fn sources(&mut self, sources: &BTreeSet<Name>) -> Result<()> {
        let found = self.access(sources, Bearing::Work, "which the project reads").await?;
        let missing = words::names(sources.iter().filter(|source| !found.contains_key(source)));
        if !missing.is_empty() {
            let message = format!("the project reads {missing}, which the warehouse does not have");
            self.ailments.push(Bearing::Work.step(message, "Load it, or correct the name."));
        }
        Ok(())
    }

    async fn incumbents(&mut self, Needs { claims, .. }: &Needs<'_>) -> Result<()> {
        if claims.is_empty() {
            return Ok(());
        }
        let names = claims.iter().map(|claim| claim.handover.incumbent.name.clone()).collect();
        let found =
            self.access(&names, Bearing::Work, "which a shadow or an adoption reads").await?;
        // dbt and SQLMesh drop and make these again, and their grants go with them.
        let makers = found.values().filter(|it| !it.is_readable).map(|it| [&it.owner, &it.schema]);
        for [owner, schema] in makers.collect::<BTreeSet<_>>() {
            let message =
                format!("what `{owner}` next makes in `{schema}` would not be readable either");
            let [owner, schema] = [owner, schema].map(|name| quote_identifier(name));
            self.ailments.push(Bearing::Work.sql(message, format!(
                "ALTER DEFAULT PRIVILEGES FOR ROLE {owner} IN SCHEMA {schema} GRANT SELECT ON TABLES TO {};",
                self.readers()
            )));
        }
        let state = ["_environments", "_intervals"].map(|table| Name::new(STATE_SCHEMA, table));
        self.access(&state.into(), Bearing::Adoption, "where SQLMesh records what it has built")
            .await?;

        let mut by_mend: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for obstacle in handover::survey(&mut self.session, claims).await?.1 {
            match obstacle.mend {
                Some(sql) => by_mend.entry(sql).or_default().push(obstacle.message),
                None => self.ailments.push(
                    Bearing::Adoption.step(obstacle.message, "An adoption is blocked until then."),
                ),
            }
        }
        self.ailments.extend(by_mend.into_iter().map(|(sql, messages)| {
            let more = Some(messages.len() - 1).filter(|more| *more > 0);
            let more = String::from_iter(more.map(|more| format!(" (and {more} more like it)")));
            Bearing::Adoption.sql(format!("{}{more}", messages[0]), sql)
        }));
        Ok(())
    }

    /// Gives those that exist.
    async fn access(
        &mut self,
        relations: &BTreeSet<Name>,
        bearing: Bearing,
        purpose: &str,
    ) -> Result<BTreeMap<Name, Access>> {
        let Postgres { builder, runner, view_owner, .. } = self.warehouse;
        let readers = [&builder.role, &runner.role, view_owner];
        let parameters = json!({"relations": catalog::parameters(relations), "readers": readers});
        let found: Vec<Access> = self.session.fetch(ACCESS, &parameters).await?;
        let found: BTreeMap<_, _> =
            found.into_iter().map(|it| (Name::new(&it.schema, &it.name), it)).collect();
        let such = |is: fn(&Access) -> bool| {
            Vec::from_iter(found.iter().filter(|(_, it)| is(it)).map(|(name, _)| name))
        };

        let to = self.readers();
        for names in such(|it| !it.is_readable).chunk_by(|a, b| a.schema == b.schema) {
            let schema = quote_identifier(&names[0].schema);
            let tables = words::list(names.iter().map(|name| name.sql()), ", ");
            self.ailments.push(bearing.sql(
                format!("Assent may not read {}, {purpose}", words::some_names(names)),
                format!(
                    "GRANT USAGE ON SCHEMA {schema} TO {to};\nGRANT SELECT ON {tables} TO {to};"
                ),
            ));
        }
        let [filtered, writable] =
            [such(|it| it.is_filtered), such(|it| it.is_writable)].map(words::some_names);
        if !filtered.is_empty() {
            self.ailments.push(bearing.step(
                format!(
                    "row security hides rows of {filtered}, and Assent refuses to build on a part"
                ),
                format!(
                    "Read it through a view of its owner's, or give {} BYPASSRLS.",
                    words::names(readers)
                ),
            ));
        }
        if !writable.is_empty() {
            self.ailments.push(Bearing::Risk.step(
                format!("submitted SQL could write {writable}"),
                format!("Revoke that right from PUBLIC and from {}.", words::names(readers)),
            ));
        }
        Ok(found)
    }

    /// Whom to grant reading to, as SQL.
    fn readers(&self) -> String {
        if self.server.has_reader {
            self.warehouse.naming.role("reader")
        } else {
            self.warehouse.readers()
        }
    }
}

/// All sessions share one table of locks. A swap should leave half of it to the others.
fn locks(views: u64, each: u64, connections: u64) -> Option<Ailment> {
    let (needed, room) = (views * LOCKS_PER_VIEW, each * connections);
    let enough = (needed * 2).div_ceil(connections).next_power_of_two();
    let message = format!(
        "a release of {} takes up to {} locks, and the server has room for {} in all; it must be \
         restarted for a new limit to count",
        words::count(views, "view"),
        words::number(needed),
        words::number(room)
    );
    let sql = format!("ALTER SYSTEM SET max_locks_per_transaction = {enough};");
    let bearing = if needed > room { Bearing::Work } else { Bearing::Risk };
    (needed * 2 > room).then(|| bearing.sql(message, sql))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_that_is_asked_for_holds_the_swap() {
        let bearing = |views, each| locks(views, each, 100).map(|it| it.bearing);
        assert_eq!(
            [300, 600, 1000].map(|views| bearing(views, 64)),
            [None, Some(Bearing::Risk), Some(Bearing::Work)]
        );
        assert!(locks(1000, 64, 100).unwrap().to_string().ends_with("= 256;"));
        assert_eq!(bearing(1000, 256), None);
    }
}
