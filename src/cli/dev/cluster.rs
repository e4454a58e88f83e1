//! The embedded PostgreSQL: made once, started or taken over, and stopped. It keeps `fsync` on.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsRawFd as _;
use std::os::unix::fs::{DirBuilderExt as _, lchown};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid, User};
use sqlx::Connection as _;
use tokio::process::{Child, Command};

use super::{programs, provision, write_private};

const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(50);

const SETTINGS: [&str; 6] = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "timezone=UTC",
    "shared_buffers=256MB",
    "max_connections=200",
    // One swap can lock a thousand views.
    "max_locks_per_transaction=1024",
];

pub struct Cluster {
    programs: PathBuf,
    folder: PathBuf,
    /// Set when we are root, as which PostgreSQL refuses to run.
    stand_in: Option<StandIn>,
}

struct StandIn {
    user: User,
    /// The folder, held open for children to inherit. Through it the user gets in even where the
    /// folders above are closed to them, as root's home is, without those being opened up.
    door: File,
}

impl Cluster {
    pub async fn create(folder: &Path, password: &str) -> Result<Self> {
        let version = fs::read_to_string(folder.join("data/PG_VERSION")).ok();
        let programs =
            programs::find(version.as_ref().and_then(|version| version.trim().parse().ok()))?;
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let stand_in = Uid::effective().is_root().then(|| StandIn::new(folder)).transpose()?;
        let cluster = Self { programs, folder: folder.into(), stand_in };
        if version.is_none() {
            cluster.initialize(password).await?;
        }
        Ok(cluster)
    }

    /// Works under another name, so that being killed halfway leaves no half-made `data`.
    async fn initialize(&self, password: &str) -> Result<()> {
        let (draft, password_file) =
            (format!("draft-{}", std::process::id()), self.folder.join("password"));
        write_private(&password_file, password)?;
        self.stand_in.iter().try_for_each(|stand_in| stand_in.own(&password_file))?;
        let mut complaint = String::new();
        for locale in ["C.UTF-8", "en_US.UTF-8", "C"] {
            let mut initdb = self.command("initdb", &draft);
            initdb.args([
                "--username=postgres",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale",
                locale,
            ]);
            let output = initdb.arg("--pwfile").arg(self.inside("password")).output().await;
            let output = output
                .with_context(|| format!("cannot run initdb in {}", self.programs.display()))?;
            if output.status.success() {
                fs::remove_file(password_file)?;
                return Ok(fs::rename(self.folder.join(draft), self.folder.join("data"))?);
            }
            complaint = String::from_utf8_lossy(&output.stderr).into();
        }
        bail!("initdb failed: {}", complaint.trim())
    }

    /// Gives its port. A server that outlived a killed `assent dev` is taken over as it is.
    pub async fn start(&self, last_port: u16, password: &str) -> Result<u16> {
        let deadline = Instant::now() + PATIENCE;
        let (mut child, mut launches): (Option<Child>, u32) = (None, 0);
        while Instant::now() < deadline {
            if let Some((_, port)) = self.postmaster() {
                let url = provision::url("postgres", password, port, "postgres");
                if let Ok(connection) = sqlx::PgConnection::connect(&url).await {
                    connection.close().await?;
                    return Ok(port);
                }
            } else if child.as_mut().is_none_or(|child| !matches!(child.try_wait(), Ok(None))) {
                // A launch can lose a race for its port, or meet a killed server's last processes.
                if launches == 5 {
                    break;
                }
                tokio::time::sleep(Duration::from_millis(500) * launches).await;
                child = Some(self.launch(last_port)?);
                launches += 1;
            }
            tokio::time::sleep(PAUSE).await;
        }
        let log = fs::read_to_string(self.folder.join("log")).unwrap_or_default();
        let last: Vec<_> = log.lines().rev().take(5).collect();
        bail!(
            "PostgreSQL did not start. Its log ends:\n{}",
            last.into_iter().rev().collect::<Vec<_>>().join("\n")
        )
    }

    fn launch(&self, last_port: u16) -> Result<Child> {
        let free = |port| {
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|socket| socket.local_addr())
        };
        let port = free(last_port).or_else(|_| free(0))?.port();
        // It names no live server, but PostgreSQL would trust it if its number had been reused.
        fs::remove_file(self.pid_file()).ok();
        let log = File::options().create(true).append(true).open(self.folder.join("log"))?;
        let mut postgres = self.command("postgres", "data");
        postgres
            .args(["-p", &port.to_string()])
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        // In a group of its own, so that Ctrl-C stops the service first and the database after it.
        Ok(postgres.stdout(log.try_clone()?).stderr(log).process_group(0).spawn()?)
    }

    pub async fn stop(&self) -> Result<()> {
        let Some((pid, _)) = self.postmaster() else { return Ok(()) };
        kill(pid, Signal::SIGINT)?;
        let deadline = Instant::now() + PATIENCE;
        while self.postmaster().is_some() {
            if Instant::now() > deadline {
                bail!("PostgreSQL, process {pid}, has not stopped");
            }
            tokio::time::sleep(PAUSE).await;
        }
        Ok(())
    }

    /// The process and port of this folder's server, if it is alive.
    fn postmaster(&self) -> Option<(Pid, u16)> {
        let text = fs::read_to_string(self.pid_file()).ok()?;
        let mut lines = text.lines();
        let pid = Pid::from_raw(lines.next()?.parse().ok().filter(|pid| *pid > 0)?);
        let port: u16 = lines.nth(2)?.parse().ok()?;
        let is_alive = match fs::read(format!("/proc/{pid}/cmdline")) {
            Ok(command) => String::from_utf8_lossy(&command).contains(&format!("\0-p\0{port}\0")),
            Err(_) => kill(pid, None).is_ok(),
        };
        is_alive.then_some((pid, port))
    }

    fn pid_file(&self) -> PathBuf {
        self.folder.join("data/postmaster.pid")
    }

    fn command(&self, program: &str, data: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command
            .arg("-D")
            .arg(self.inside(data))
            .current_dir("/")
            .stdin(Stdio::null())
            .env("LC_ALL", "C");
        if let Some(StandIn { user, .. }) = &self.stand_in {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    /// A file in the folder, by a path that PostgreSQL's user can follow.
    fn inside(&self, name: &str) -> PathBuf {
        let door = self
            .stand_in
            .as_ref()
            .map(|s| PathBuf::from(format!("/proc/self/fd/{}", s.door.as_raw_fd())));
        door.filter(|door| door.exists()).unwrap_or_else(|| self.folder.clone()).join(name)
    }
}

impl StandIn {
    fn new(folder: &Path) -> Result<Self> {
        let user =
            ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
        let user = user.context(
            "PostgreSQL does not run as root, and there is no user `postgres` or `nobody`",
        )?;
        let door = File::open(folder)?;
        fcntl(&door, FcntlArg::F_SETFD(FdFlag::empty()))?;
        let stand_in = Self { user, door };
        // All of it, since a folder that was copied or restored belongs to whoever did that.
        for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
            stand_in.own(entry.path()).ok();
        }
        Ok(stand_in)
    }

    fn own(&self, path: &Path) -> std::io::Result<()> {
        lchown(path, Some(self.user.uid.as_raw()), Some(self.user.gid.as_raw()))
    }
}
