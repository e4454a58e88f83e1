//! `assent dev`: the service on loopback, with one embedded PostgreSQL for state and warehouse.

mod cluster;
mod programs;
mod provision;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write as _;
use std::net::Ipv4Addr;
use std::os::unix::fs::OpenOptionsExt as _;
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use clap::Args;
use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::cluster::Cluster;
use self::provision::Secrets;
use super::exit::Exit;
use super::local::{self, ENV_FILE, Local};
use super::logins::Logins;
use super::print::Text;
use super::serve::{self, Connections, Server, Tuning};
use crate::warehouse::postgres::Settings;

const PUBLIC_KEY_FILE: &str = "signing-key.pub";

#[derive(Args)]
pub struct Dev {
    /// Where the databases are kept [default: a folder in your home]
    #[arg(long, env = "ASSENT_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The port on loopback; 0 picks a free one
    #[arg(long, env = "ASSENT_PORT", default_value_t = 7420)]
    port: u16,
    /// Work on the warehouse that the three URLs name, and keep only the state here
    #[arg(long, requires = "data_dir")]
    own_warehouse: bool,
    #[command(flatten)]
    logins: Logins,
    #[command(flatten)]
    tuning: Tuning,
}

impl Dev {
    pub async fn run(mut self) -> Result<Exit> {
        // Whoever can reach this service is on the machine already.
        self.tuning
            .reach
            .private_networks
            .extend(["127.0.0.0/8".parse::<IpNet>()?, "::1/128".parse()?]);
        self.tuning.start_logging("warn,assent=info")?;
        let stopping = serve::on_signal()?;
        let folder = self.data_dir.clone().or_else(|| Some(local::home()?.join("dev")));
        let folder = folder.context("name a folder with --data-dir")?;
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let folder = folder.canonicalize()?;

        let lock = File::create(folder.join("lock"))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        lock.try_lock()
            .map_err(|_| anyhow!("`assent dev` is already running on {}", folder.display()))?;
        // Its coming back is the sign that the service answers.
        fs::remove_file(folder.join(ENV_FILE)).ok();
        let listener = serve::bind((Ipv4Addr::LOCALHOST, self.port).into()).await?;

        let mut secrets = Secrets::load(&folder)?;
        let cluster = Cluster::create(&folder.join("postgres"), &secrets.superuser).await?;
        let served = async {
            secrets.port = cluster.start(secrets.port, &secrets.superuser).await?;
            secrets.save(&folder)?;
            self.serve(&folder, &secrets, listener, &stopping).await
        };
        let served = served.await;
        cluster.stop().await?;
        served.map(|()| Exit::Passed)
    }

    async fn serve(
        &self,
        folder: &Path,
        secrets: &Secrets,
        listener: TcpListener,
        stopping: &CancellationToken,
    ) -> Result<()> {
        provision::provision(secrets).await.context("cannot set up the databases")?;
        let (mut connections, mut warehouse_url) = (secrets.connections(), secrets.warehouse_url());
        if self.own_warehouse {
            let Settings { publisher_url, builder_url, runner_url, view_owner, .. } =
                self.logins.settings()?;
            warehouse_url.clone_from(&builder_url);
            connections =
                Connections { publisher_url, builder_url, runner_url, view_owner, ..connections };
        }
        let server =
            Server::open(connections, &self.tuning, listener.local_addr()?, stopping).await?;
        // The folder's lock shows that whoever held a job before is gone.
        server.store.lapse_leases().await?;

        let local = Local {
            url: format!("http://{}", listener.local_addr()?),
            jwt_secret: secrets.jwt.clone(),
            warehouse_url,
        };
        if let Err(error) = local::remember(folder) {
            tracing::warn!(%error, "other commands will need the variables of {ENV_FILE} to find this service");
        }
        let key = secrets.public_key()?;
        write_private(&folder.join(PUBLIC_KEY_FILE), &format!("{key}\n"))?;
        let env = format!("{}ASSENT_PUBLIC_KEY={key}\n", local.to_env()?);
        let mut links = String::new();
        for (who, persona) in
            [("you", None), ("a reviewer", Some("reviewer")), ("the steward", Some("steward"))]
        {
            let link = server.service.sign_in_link(&local.token_for(persona)?).await?;
            links += &format!("  as {who:<12} {}\n", link.url);
        }
        write_private(&folder.join(ENV_FILE), &env)?;
        Text::of(format!(
            "Assent is running at {0}, with its API docs at {0}/docs/.\nEach of these links signs in to its pages once; `assent sign-in --as NAME` makes more.\n{links}Its addresses and secrets are in {1}. Ctrl-C stops it.",
            local.url,
            folder.join(ENV_FILE).display()
        ))
        .print();
        server.run(listener).await
    }
}

/// Readable by its owner alone, and never seen half written.
pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let draft = path.with_extension("new");
    let write = || {
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

#[derive(Args)]
pub struct Psql {
    /// Passed on to psql, as in: -c 'SELECT 1'
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Psql {
    pub fn run(self) -> Result<Exit> {
        let mut url: url::Url =
            Local::find().context("start `assent dev` first")?.warehouse_url.parse()?;
        // Other users can read a command line, but not its environment.
        let password = url.password().unwrap_or_default().to_owned();
        url.set_password(None).ok();
        let psql = Some(programs::find(None)?.join("psql"))
            .filter(|psql| psql.exists())
            .unwrap_or("psql".into());
        let mut command = std::process::Command::new(&psql);
        let error = command
            .args(["--dbname", url.as_str()])
            .args(self.arguments)
            .env("PGPASSWORD", password)
            .exec();
        Err(error).with_context(|| format!("cannot run {}", psql.display()))
    }
}
