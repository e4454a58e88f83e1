//! Named places at which a test can kill or pause the process. Only the tests' build has any.

/// A test arms a point by making the file `NAME.SIGKILL` or `NAME.SIGSTOP` in the folder that
/// `ASSENT_FAILURE_POINTS` names. The first process to arrive renames it to `struck-PID`.
#[cfg(feature = "failure-points")]
pub fn point(name: &str) {
    use nix::sys::signal::{Signal, raise};

    let Some(folder) = std::env::var_os("ASSENT_FAILURE_POINTS") else { return };
    let folder = std::path::Path::new(&folder);
    tracing::info!(point = name, "at a failure point");
    for signal in [Signal::SIGKILL, Signal::SIGSTOP] {
        let struck = folder.join(format!("struck-{}", std::process::id()));
        if std::fs::rename(folder.join(format!("{name}.{signal}")), struck).is_ok() {
            raise(signal).ok();
        }
    }
}

#[cfg(not(feature = "failure-points"))]
pub fn point(_: &str) {}
