//! `assent serve`: puts the service together, and takes it apart again on a signal.

use std::io::IsTerminal as _;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use axum::serve::ListenerExt as _;
use clap::{Args, ValueEnum, value_parser};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::exit::Exit;
use super::limits::Limits;
use super::outside::Reach;
use crate::domain::housekeeping::Retention;
use crate::domain::record::key::PublicKey;
use crate::service::identity::Identity;
use crate::service::{self, Service};
use crate::store::Store;
use crate::warehouse::{Connector, Naming, postgres};
use crate::{api, mcp, ui, worker};

/// How long requests that are under way get to finish.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "ASSENT_LISTEN", default_value = "127.0.0.1:7420")]
    listen: SocketAddr,
    #[command(flatten)]
    connections: Box<Connections>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Args)]
pub struct Connections {
    /// The state database
    #[arg(long, env = "ASSENT_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: String,
    /// The warehouse, as the login that owns tables and views
    #[arg(long, env = "ASSENT_PUBLISHER_URL", hide_env_values = true, value_name = "URL")]
    pub publisher_url: String,
    /// The warehouse, as the login that runs unreviewed SQL
    #[arg(long, env = "ASSENT_BUILDER_URL", hide_env_values = true, value_name = "URL")]
    pub builder_url: String,
    /// The warehouse, as the login that runs released SQL
    #[arg(long, env = "ASSENT_RUNNER_URL", hide_env_values = true, value_name = "URL")]
    pub runner_url: String,
    /// The warehouse role that owns the queries of VIEW models
    #[arg(long, env = "ASSENT_VIEW_OWNER", default_value = postgres::VIEW_OWNER, value_name = "ROLE")]
    pub view_owner: String,
    /// The key that tokens are signed with: at least 32 bytes
    #[arg(long, env = "ASSENT_JWT_SECRET", hide_env_values = true, value_name = "SECRET")]
    pub jwt_secret: String,
    /// The key that releases are signed with, from `assent key generate`; to rotate, OLD,NEW
    #[arg(long, env = "ASSENT_SIGNING_KEY", hide_env_values = true, value_name = "SECRET")]
    pub signing_key: String,
    /// The public key whose secret is lost: the signing key takes its place, unendorsed
    #[arg(long, env = "ASSENT_LOST_KEY", value_name = "PUBLIC")]
    pub lost_key: Option<PublicKey>,
}

#[derive(Args)]
pub struct Tuning {
    /// How many statements the builder, and the runner, may have going at once, where a warehouse does not say
    #[arg(long, env = "ASSENT_CONCURRENCY", default_value_t = 4, value_parser = value_parser!(u32).range(1..=256))]
    concurrency: u32,
    /// How many plans, promotions and runs this process works on at once; 0 leaves them to others
    #[arg(long, env = "ASSENT_JOBS", default_value_t = 8, value_parser = value_parser!(u32).range(0..=256))]
    jobs: u32,
    /// How long a job stays with a process that has stopped answering
    #[arg(long, env = "ASSENT_LEASE_SECONDS", default_value_t = 30, value_parser = value_parser!(u64).range(1..=3600))]
    lease_seconds: u64,
    /// The limit on one statement of submitted SQL; 0 is none
    #[arg(long, env = "ASSENT_STATEMENT_SECONDS", default_value_t = 3600, value_parser = value_parser!(u64).range(..=2_000_000))]
    statement_seconds: u64,
    /// How long a promotion keeps trying for views that readers hold
    #[arg(long, env = "ASSENT_SWAP_SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(..=86_400))]
    swap_seconds: u64,
    /// How late the scheduler may start a run that has come due
    #[arg(long, env = "ASSENT_TICK_SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=3600))]
    tick_seconds: u64,
    /// How long a release can be undone
    #[arg(long, env = "ASSENT_ROLLBACK_HOURS", default_value_t = 168)]
    rollback_hours: u16,
    /// How long an unprotected environment lives after its last plan, unless it is pinned
    #[arg(long, env = "ASSENT_ENVIRONMENT_HOURS", default_value_t = 168)]
    environment_hours: u16,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    pub reach: Box<Reach>,
    /// A YAML file of the OIDC issuers whose tokens are accepted
    #[arg(long, env = "ASSENT_ISSUERS", value_name = "FILE")]
    issuers: Option<PathBuf>,
    /// How to write the log, on standard error
    #[arg(long, env = "ASSENT_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// What to log, such as `debug` or `warn,assent=info`
    #[arg(long, env = "ASSENT_LOG", value_name = "FILTER")]
    log: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Serve {
    pub async fn run(self) -> Result<Exit> {
        self.tuning.start_logging("info")?;
        let stopping = on_signal()?;
        let listener = bind(self.listen).await?;
        let opened = stopping
            .run_until_cancelled(Server::open(
                *self.connections,
                &self.tuning,
                listener.local_addr()?,
                &stopping,
            ))
            .await;
        if let Some(server) = opened {
            server?.run(listener).await?;
        }
        Ok(Exit::Passed)
    }
}

impl Tuning {
    pub fn start_logging(&self, default: &str) -> Result<()> {
        // These would log users' SQL, and MCP's requests with their files and tokens.
        const QUIET: &str = "sqlx=error,sqlparser=warn,rmcp=warn";
        let filter =
            EnvFilter::try_new(format!("{QUIET},{}", self.log.as_deref().unwrap_or(default)));
        let log = tracing_subscriber::fmt()
            .with_env_filter(filter.context("--log")?)
            .with_writer(std::io::stderr);
        match self.log_format {
            LogFormat::Text => {
                log.with_ansi(std::io::stderr().is_terminal()).with_target(false).init()
            }
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
        }
        Ok(())
    }
}

pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Cancelled by the first SIGTERM or SIGINT.
pub fn on_signal() -> Result<CancellationToken> {
    let stopping = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, stopping) = (signal(kind)?, stopping.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stopping.cancel();
        });
    }
    Ok(stopping)
}

pub struct Server {
    pub store: Store,
    pub service: Arc<Service>,
    worker: worker::Settings,
    stopping: CancellationToken,
}

impl Server {
    /// Checks every setting against the databases, and migrates them.
    pub async fn open(
        connections: Connections,
        tuning: &Tuning,
        listening: SocketAddr,
        stopping: &CancellationToken,
    ) -> Result<Self> {
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let issuers = tuning.issuers.as_ref().map(read).transpose()?;
        let identity = Identity::new(&connections.jwt_secret, issuers.as_deref())
            .map_err(|error| anyhow!(error))?;
        let outside = tuning.reach.outside(listening).await?;
        let keyring = connections.signing_key.parse().context("ASSENT_SIGNING_KEY")?;
        let store =
            Store::open(&connections.database_url).await.map_err(|error| anyhow!("{error}"))?;
        let default = postgres::Settings {
            naming: Naming::default(),
            publisher_url: connections.publisher_url,
            builder_url: connections.builder_url,
            runner_url: connections.runner_url,
            view_owner: connections.view_owner,
            concurrency: tuning.concurrency,
            statement_timeout: Duration::from_secs(tuning.statement_seconds),
        };
        let settings = service::Settings {
            limits: tuning.limits.into(),
            swap_patience: Duration::from_secs(tuning.swap_seconds),
            retention: Retention {
                environment: Duration::from_hours(tuning.environment_hours.into()),
                rollback: Duration::from_hours(tuning.rollback_hours.into()),
            },
        };
        let service = Service::new(
            store.clone(),
            Connector { default, state: store.options() },
            outside,
            identity,
            keyring,
            settings,
            stopping.clone(),
        );
        service.default_warehouse().await?;
        service.take_up_key(connections.lost_key).await?;
        let worker = worker::Settings {
            jobs: tuning.jobs as usize,
            lease: Duration::from_secs(tuning.lease_seconds),
            tick: Duration::from_secs(tuning.tick_seconds),
        };
        Ok(Self { store, service: Arc::new(service), worker, stopping: stopping.clone() })
    }

    pub async fn run(self, listener: TcpListener) -> Result<()> {
        let Self { service, worker, stopping, .. } = self;
        // What one step of a plan frees goes back to the system before the next step takes more.
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        tracing::info!(address = %listener.local_addr()?, "listening");
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let others = mcp::routes(&service, api::MAX_BODY_BYTES).merge(ui::routes(&service));
        let http = axum::serve(listener, api::router(service.clone(), others));
        let http = http.with_graceful_shutdown(stopping.clone().cancelled_owned());
        let both = async {
            tokio::join!(http.into_future(), worker::run(service.clone(), worker, stopping.clone()))
                .0
        };
        let overdue = async {
            let chores = async { tokio::join!(service.relay_news(), service.forget_unused()) };
            stopping.run_until_cancelled(chores).await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = both => served?,
            () = overdue => tracing::warn!("gave up waiting for requests to finish"),
        }
        tracing::info!("stopped");
        Ok(())
    }
}
