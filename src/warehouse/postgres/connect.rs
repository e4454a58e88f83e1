//! Connects to the warehouse, and refuses one whose logins could not keep the promises.

use std::env;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgConnection};
use sqlx::{AssertSqlSafe, Connection as _};

use super::session::Pool;
use super::{Naming, Postgres};
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier};
use crate::domain::checkup::{Ailment, Bearing, Needs};
use crate::domain::{DateTime, database_url, words};
use crate::warehouse::{Error, Result, Warehouse as _};

/// The first with `MERGE`.
pub const OLDEST_VERSION: i32 = 15;

#[derive(Clone)]
pub struct Settings {
    pub naming: Naming,
    pub publisher_url: String,
    pub builder_url: String,
    pub runner_url: String,
    pub view_owner: String,
    /// How many statements the builder, and the runner, may have going at once.
    pub concurrency: u32,
    /// The limit on one statement of submitted SQL.
    pub statement_timeout: Duration,
}

impl Settings {
    /// A registered warehouse's, from this process's environment, for one session at a time.
    pub fn of_variables(naming: Naming, statement_timeout: Duration) -> Result<Self> {
        let variables =
            ["publisher_url", "builder_url", "runner_url"].map(|it| naming.variable(it));
        let [Ok(publisher_url), Ok(builder_url), Ok(runner_url)] =
            variables.each_ref().map(env::var)
        else {
            let missing = words::names(variables.iter().filter(|it| env::var(it).is_err()));
            return refuse(format!("the environment lacks {missing}. {}", naming.how_to_create()));
        };
        let view_owner =
            env::var(naming.variable("view_owner")).unwrap_or_else(|_| naming.role("views"));
        Ok(Self {
            naming,
            publisher_url,
            builder_url,
            runner_url,
            view_owner,
            concurrency: 1,
            statement_timeout,
        })
    }
}

impl Naming {
    /// Creates the roles.
    pub fn roles_sql(&self) -> String {
        super::ROLES_SQL.replace("assent_", &self.role(""))
    }

    /// The mend for roles that are missing or will not do.
    pub(super) fn how_to_create(&self) -> String {
        let flag = String::from_iter(self.key.iter().map(|key| format!(" --for {key}")));
        format!("`assent logins{flag}` prints the SQL that creates the roles.")
    }
}

/// One login, as the server sees it.
struct Probe {
    purpose: &'static str,
    options: PgConnectOptions,
    role: String,
    database: Identity,
}

/// When a database's server started, which tells it from any other, and the database's name.
pub type Identity = (DateTime, String);

impl Postgres {
    /// `state` is the state database, which no login here may be able to reach.
    pub async fn connect(settings: &Settings, state: &Identity) -> Result<Self> {
        let (warehouse, ailments) = Self::inspect(settings, Some(state)).await?;
        let Some(warehouse) = warehouse.filter(|_| ailments.is_empty()) else {
            return refuse(words::list(ailments, "\n"));
        };
        warehouse.set_up().await.map(|()| warehouse)
    }

    /// Sets up a new one, unless a checkup finds anything wrong with it.
    pub async fn admit(settings: &Settings, state: &Identity) -> Result<()> {
        let (warehouse, mut ailments) = Self::inspect(settings, Some(state)).await?;
        if let Some(warehouse) = warehouse.filter(|_| ailments.is_empty()) {
            ailments = warehouse.ailments(&Needs::default()).await?;
            if ailments.is_empty() {
                return warehouse.set_up().await;
            }
        }
        refuse(words::list(ailments, "\n"))
    }

    async fn set_up(&self) -> Result<()> {
        let mut publisher = self.publisher.connection().await?;
        let migrator = sqlx::migrate!("migrations/warehouse");
        migrate(migrator, &self.naming, "migrations", &mut publisher).await?;
        self.open_schemas(&mut publisher).await?;
        Ok(publisher.close().await?)
    }

    /// All that is wrong with the logins, with the warehouse if they can be used at all. It sets
    /// nothing up, so that warehouse is good only for a checkup.
    pub async fn inspect(
        settings: &Settings,
        state: Option<&Identity>,
    ) -> Result<(Option<Self>, Vec<Ailment>)> {
        let timeout = format!("{}ms", settings.statement_timeout.as_millis());
        let submitted = [("search_path", DEFAULT_SCHEMA), ("statement_timeout", &timeout)];
        let path = format!("pg_catalog,{},pg_temp", settings.naming.records_schema());
        // A stalled replica must not keep a fence, or a view, locked against everyone else.
        let own = [("search_path", &*path), ("idle_in_transaction_session_timeout", "30s")];
        let probes = tokio::join!(
            Probe::open(&settings.naming, "publisher", &settings.publisher_url, &own),
            Probe::open(&settings.naming, "builder", &settings.builder_url, &submitted),
            Probe::open(&settings.naming, "runner", &settings.runner_url, &submitted)
        );
        let (publisher, builder, runner) = match probes {
            (Ok(publisher), Ok(builder), Ok(runner)) => (publisher, builder, runner),
            (a, b, c) => {
                let mut ailments = Vec::from_iter([a, b, c].into_iter().filter_map(Result::err));
                ailments.dedup();
                return Ok((None, ailments));
            }
        };
        if let Some(other) = [&builder, &runner].iter().find(|it| it.database != publisher.database)
        {
            let message =
                format!("the {} and the publisher name different databases", other.purpose);
            return Ok((
                None,
                vec![Bearing::Work.step(message, "Name the warehouse in all three URLs.")],
            ));
        }
        let state = state.filter(|state| state.0 == publisher.database.0).map(|state| &state.1);
        let size = settings.concurrency;
        let warehouse = Self {
            publisher: Pool::new(publisher.options, publisher.role, 2 * size + 2, false),
            builder: Pool::new(builder.options, builder.role, size, true),
            runner: Pool::new(runner.options, runner.role, size, true),
            view_owner: settings.view_owner.clone(),
            naming: settings.naming.clone(),
            concurrency: size as usize,
        };
        let ailments = warehouse.check_roles(state).await?;
        Ok((Some(warehouse), ailments))
    }

    /// `state` is the state database's name, if it is on this server.
    async fn check_roles(&self, state: Option<&String>) -> Result<Vec<Ailment>> {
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
            let message = format!("the role `{views}`, which owns VIEW models, does not exist");
            return Ok(vec![Bearing::Work.step(message, self.naming.how_to_create())]);
        }
        if roles.len() < names.len() {
            let message =
                "the publisher, builder, runner and view owner must be four different roles";
            return Ok(vec![Bearing::Work.step(message, self.naming.how_to_create())]);
        }
        let mut ailments = vec![];
        for Role { name, privileged, member_of, reaches_state } in &roles {
            let role = quote_identifier(name);
            if name == publisher {
                ailments.extend((!member_of.contains(views)).then(|| {
                    Bearing::Work.sql(
                        format!("the publisher `{name}` must be a member of `{views}`"),
                        format!("GRANT {} TO {role};", quote_identifier(views)),
                    )
                }));
            } else if *privileged {
                let message = format!(
                    "`{name}` stands behind submitted SQL, so it must not be a superuser, create \
                     roles, write all data or use the server's files"
                );
                // It is a member of every role and reaches every database, which need not be said.
                ailments.push(Bearing::Work.step(message, self.naming.how_to_create()));
                continue;
            } else {
                ailments.extend(member_of.iter().map(|other| {
                    Bearing::Work.sql(
                        format!("`{name}` must not be a member of `{other}`"),
                        format!("REVOKE {} FROM {role};", quote_identifier(other)),
                    )
                }));
            }
            ailments.extend(state.filter(|_| *reaches_state).map(|state| {
                Bearing::Work.sql(
                    format!(
                        "`{name}` can connect to the state database, which must be one of its own"
                    ),
                    format!(
                        "REVOKE CONNECT ON DATABASE {} FROM PUBLIC, {role};",
                        quote_identifier(state)
                    ),
                )
            }));
        }
        Ok(ailments)
    }

    async fn open_schemas(&self, publisher: &mut PgConnection) -> Result<()> {
        let Self { naming, .. } = self;
        let (data, stage, shown) =
            (naming.data_schema(), naming.stage_schema(), naming.shown_schema());
        // Replicas that start together would otherwise collide in the catalog. A role must be able
        // to create in a schema to be handed a view there.
        let sql = format!(
            "SELECT pg_advisory_xact_lock(hashtext('_assent'));
             CREATE SCHEMA IF NOT EXISTS {data};
             CREATE SCHEMA IF NOT EXISTS {stage};
             CREATE SCHEMA IF NOT EXISTS {shown};
             GRANT USAGE ON SCHEMA {data}, {stage} TO {};
             GRANT CREATE ON SCHEMA {data}, {shown} TO {}",
            self.readers(),
            quote_identifier(&self.view_owner)
        );
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(publisher).await?;
        Ok(())
    }
}

impl Probe {
    async fn open(
        naming: &Naming,
        purpose: &'static str,
        url: &str,
        settings: &[(&str, &str)],
    ) -> Result<Self, Ailment> {
        let refuse = |cause: String| {
            let step =
                format!("Check {}_URL. {}", naming.variable(purpose), naming.how_to_create());
            Bearing::Work.step(format!("the {purpose} cannot connect: {cause}"), step)
        };
        let fault = |error: sqlx::Error| refuse(database_url::explain(error));
        database_url::check(url).map_err(refuse)?;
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
            sqlx::query_as(sql).fetch_one(&mut connection).await.map_err(fault)?;
        if version < OLDEST_VERSION {
            let step = format!("Upgrade it to {OLDEST_VERSION} or later.");
            return Err(Bearing::Work.step(format!("the warehouse is PostgreSQL {version}"), step));
        }
        // Makes the server stop a statement whose client has gone. Not every platform can.
        let watch = sqlx::raw_sql("SET client_connection_check_interval = '1s'");
        let options = match watch.execute(&mut connection).await {
            Ok(_) => options.options([("client_connection_check_interval", "1s")]),
            Err(_) => options,
        };
        connection.close().await.map_err(fault)?;
        Ok(Self { purpose, options, role, database: (started, name) })
    }
}

/// Brings the schema of a warehouse's records up to date. `table` lists the migrations that it has had.
pub async fn migrate(
    mut migrator: Migrator,
    naming: &Naming,
    table: &str,
    connection: &mut PgConnection,
) -> Result<()> {
    let records = naming.records_schema();
    migrator.create_schema(records.clone());
    migrator.dangerous_set_table_name(format!("{records}.{table}"));
    let path = AssertSqlSafe(format!("SET search_path = {records}, pg_temp"));
    sqlx::raw_sql(path).execute(&mut *connection).await?;
    // The future of `run` is not `Send`, and this is what sqlx has for that.
    let done = migrator.run_direct(None, connection, false).await;
    done.or_else(|error| refuse(format!("the publisher cannot set up Assent's schemas: {error}")))
}

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Refused(cause.into()))
}
