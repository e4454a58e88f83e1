//! Connects to the warehouse, and refuses one whose logins could not keep the promises.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use sqlx::Connection as _;
use sqlx::postgres::{PgConnectOptions, PgConnection};

use super::session::Pool;
use super::{DATA_SCHEMA, Postgres, SHOWN_SCHEMA, STAGE_SCHEMA};
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier};
use crate::domain::DateTime;
use crate::warehouse::{Error, Result};

/// The first with `MERGE`.
pub const OLDEST_VERSION: i32 = 15;

pub struct Settings {
    pub publisher_url: String,
    pub builder_url: String,
    pub runner_url: String,
    pub view_owner: String,
    /// How many statements the builder, and the runner, may have going at once.
    pub concurrency: u32,
    /// The limit on one statement of submitted SQL.
    pub statement_timeout: Duration,
}

/// One login, as the server sees it.
struct Probe {
    purpose: &'static str,
    options: PgConnectOptions,
    role: String,
    /// When the server started, which tells it from any other, and the database's name.
    database: (DateTime, String),
    connection: PgConnection,
}

impl Postgres {
    /// `state` identifies the state database, which no login here may be able to reach.
    pub async fn connect(settings: &Settings, state: &(DateTime, String)) -> Result<Self> {
        let timeout = format!("{}ms", settings.statement_timeout.as_millis());
        let submitted = [("search_path", DEFAULT_SCHEMA), ("statement_timeout", &timeout)];
        // A stalled replica must not keep a fence, or a view, locked against everyone else.
        let own =
            [("search_path", "pg_catalog,pg_temp"), ("idle_in_transaction_session_timeout", "30s")];

        let mut publisher = Probe::open("publisher", &settings.publisher_url, &own).await?;
        let builder = Probe::open("builder", &settings.builder_url, &submitted).await?;
        let runner = Probe::open("runner", &settings.runner_url, &submitted).await?;
        for other in [&builder, &runner] {
            if other.database != publisher.database {
                return refuse(format!(
                    "the {} and the publisher name different databases",
                    other.purpose
                ));
            }
        }
        let mut migrator = sqlx::migrate!("migrations/warehouse");
        migrator.create_schema("_assent");
        migrator.dangerous_set_table_name("_assent.migrations");

        let size = settings.concurrency;
        let warehouse = Self {
            publisher: Pool::new(publisher.options, publisher.role, 2 * size + 2, false),
            builder: Pool::new(builder.options, builder.role, size, true),
            runner: Pool::new(runner.options, runner.role, size, true),
            view_owner: settings.view_owner.clone(),
        };
        warehouse.check_roles((publisher.database.0 == state.0).then_some(&state.1)).await?;
        if let Err(error) = migrator.run(&mut publisher.connection).await {
            return refuse(format!("the publisher cannot set up Assent's schemas: {error}"));
        }
        warehouse.open_schemas(&mut publisher.connection).await?;
        for connection in [publisher.connection, builder.connection, runner.connection] {
            connection.close().await?;
        }
        Ok(warehouse)
    }

    /// `state` is the state database's name, if it is on this server.
    async fn check_roles(&self, state: Option<&String>) -> Result<()> {
        #[derive(Deserialize)]
        struct Role {
            name: String,
            privileged: bool,
            member_of: Vec<String>,
            reaches_state: bool,
        }
        let (publisher, views) = (&self.publisher.role, &self.view_owner);
        let names = [publisher, &self.builder.role, &self.runner.role, views];
        let sql = "
            SELECT json_build_object(
                'name', r.rolname,
                'privileged', EXISTS (
                    SELECT FROM pg_roles g WHERE pg_has_role(r.oid, g.oid, 'MEMBER')
                    AND (g.rolsuper OR g.rolcreaterole OR g.rolname IN ('pg_write_all_data',
                         'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))),
                'member_of', ARRAY(SELECT g.rolname FROM pg_roles g WHERE $1->'names' ? g.rolname
                                   AND g.oid <> r.oid AND pg_has_role(r.oid, g.oid, 'MEMBER')),
                'reaches_state', r.rolcanlogin
                    AND coalesce(has_database_privilege(r.oid, $1->>'state', 'CONNECT'), false))
            FROM pg_roles r WHERE $1->'names' ? r.rolname";
        let parameters = json!({"names": names, "state": state});
        let roles: Vec<Role> = self.publisher.session().await?.fetch(sql, &parameters).await?;

        if roles.iter().all(|role| role.name != *views) {
            return refuse(format!("the role `{views}`, which owns VIEW models, does not exist"));
        }
        if roles.len() < names.len() {
            return refuse(
                "the publisher, builder, runner and view owner must be four different roles",
            );
        }
        for Role { name, privileged, member_of, reaches_state } in &roles {
            if name == publisher {
                if !member_of.contains(views) {
                    return refuse(format!("the publisher `{name}` must be a member of `{views}`"));
                }
            } else if *privileged {
                return refuse(format!(
                    "`{name}` stands behind submitted SQL, so it must not be a superuser, create \
                     roles, write all data or use the server's files"
                ));
            } else if let Some(other) = member_of.first() {
                return refuse(format!("`{name}` must not be a member of `{other}`"));
            }
            if let Some(state) = state.filter(|_| *reaches_state) {
                return refuse(format!(
                    "`{name}` can connect to the state database. Keep the state in a database of \
                     its own, and run: REVOKE CONNECT ON DATABASE {} FROM PUBLIC, {}",
                    quote_identifier(state),
                    quote_identifier(name)
                ));
            }
        }
        Ok(())
    }

    async fn open_schemas(&self, publisher: &mut PgConnection) -> Result<()> {
        // Replicas that start together would otherwise collide in the catalog. A role must be able
        // to create in a schema to be handed a view there.
        let sql = format!(
            "SELECT pg_advisory_xact_lock(hashtext('_assent'));
             GRANT USAGE ON SCHEMA {DATA_SCHEMA}, {STAGE_SCHEMA} TO {};
             GRANT CREATE ON SCHEMA {DATA_SCHEMA}, {SHOWN_SCHEMA} TO {}",
            self.readers(),
            quote_identifier(&self.view_owner)
        );
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(publisher).await?;
        Ok(())
    }
}

impl Probe {
    async fn open(purpose: &'static str, url: &str, settings: &[(&str, &str)]) -> Result<Self> {
        let fault =
            |error: sqlx::Error| Error::Refused(format!("the {purpose} cannot connect: {error}"));
        // sqlx itself pins UTC and ISO dates. Statements are not cached, as most run only once.
        let options = url
            .parse::<PgConnectOptions>()
            .map_err(fault)?
            .application_name(&format!("assent {purpose}"))
            .statement_cache_capacity(0)
            .options([
                ("row_security", "off"),
                ("standard_conforming_strings", "on"),
                ("default_transaction_isolation", "read committed"),
                ("client_min_messages", "error"),
                ("jit", "off"),
            ])
            .options(settings.iter().copied());
        let mut connection = PgConnection::connect_with(&options).await.map_err(fault)?;
        let sql = "SELECT session_user::text, pg_postmaster_start_time(), current_database()::text,
                          current_setting('server_version_num')::int / 10000";
        let (role, started, name, version): (_, _, _, i32) =
            sqlx::query_as(sql).fetch_one(&mut connection).await?;
        if version < OLDEST_VERSION {
            return refuse(format!(
                "it is PostgreSQL {version}; {OLDEST_VERSION} or later is needed"
            ));
        }
        // Makes the server stop a statement whose client has gone. Not every platform can.
        let watch = sqlx::raw_sql("SET client_connection_check_interval = '1s'");
        let options = match watch.execute(&mut connection).await {
            Ok(_) => options.options([("client_connection_check_interval", "1s")]),
            Err(_) => options,
        };
        Ok(Self { purpose, options, role, database: (started, name), connection })
    }
}

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Refused(cause.into()))
}
