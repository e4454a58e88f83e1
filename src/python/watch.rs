//! Ends a Python that fills its folder or starts threads without end. The kernel limits neither
//! for one process without privilege, so this looks twice a second.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio_util::task::AbortOnDropHandle;

const PAUSE: Duration = Duration::from_millis(500);
const MAX_THREADS: usize = 256;
/// What an empty file is taken to cost.
const BLOCK_BYTES: u64 = 4096;

pub struct Watch {
    offence: Arc<OnceLock<String>>,
    _task: AbortOnDropHandle<()>,
}

impl Watch {
    pub fn start(process: u32, folder: PathBuf, mebibytes: u64) -> Self {
        let offence = Arc::new(OnceLock::new());
        let found = offence.clone();
        let task = tokio::spawn(async move {
            loop {
                tokio::time::sleep(PAUSE).await;
                let folder = folder.clone();
                let look = tokio::task::spawn_blocking(move || look(process, &folder, mebibytes));
                if let Ok(Some(offence)) = look.await {
                    found.get_or_init(|| offence);
                    kill(Pid::from_raw(process as i32), Signal::SIGKILL).ok();
                    return;
                }
            }
        });
        Self { offence, _task: AbortOnDropHandle::new(task) }
    }

    /// Why it ended the process, if it has. It must stop before the process is waited for, which
    /// frees that number for another.
    pub fn stop(self) -> Option<String> {
        self.offence.get().cloned()
    }
}

fn look(process: u32, folder: &Path, mebibytes: u64) -> Option<String> {
    let listed = |what| fs::read_dir(format!("/proc/{process}/{what}")).into_iter().flatten();
    if listed("task").nth(MAX_THREADS).is_some() {
        return Some(format!("it started more than {MAX_THREADS} threads"));
    }
    // A temporary file has no name, and is found only among those that are open.
    let open = listed("fd").flatten().flat_map(|it| fs::metadata(it.path()));
    let unnamed = open.filter(|it| it.is_file() && it.nlink() == 0).map(Ok);
    let named = walkdir::WalkDir::new(folder).into_iter();
    let named = named.map(|it| fs::symlink_metadata(it?.path()));
    let mut bytes = 0;
    for file in unnamed.chain(named) {
        match file {
            Ok(file) => bytes += file.len().max(BLOCK_BYTES),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(_) => return Some("it wrote files that cannot be measured".into()),
        }
        if bytes > mebibytes << 20 {
            return Some(format!(
                "it wrote more than {mebibytes} MiB of files, the limit of ASSENT_PYTHON_MEBIBYTES"
            ));
        }
    }
    None
}
