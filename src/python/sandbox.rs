//! `assent sandbox`: confines its own process, and then becomes the interpreter.
//!
//! Landlock leaves it its libraries and one folder, and keeps it out of other processes' memory
//! and environment. seccomp leaves it a list of calls, none of which starts a process, signals
//! another, or opens a socket on this machine's file system. It takes no privilege to set up.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::OsStr;
use std::os::unix::process::CommandExt as _;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use landlock::{
    ABI, Access as _, AccessFs, Ruleset, RulesetAttr as _, RulesetCreatedAttr as _, RulesetStatus,
    path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::{Confinement, Limits};

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/dev/urandom", "/dev/zero", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/lib", "/lib64",
    "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/usr/lib", "/usr/lib64",
    "/usr/local/lib", "/usr/share",
];
#[rustfmt::skip]
const FOR_THE_NETWORK: &[&str] = &[
    "/etc/gai.conf", "/etc/host.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/pki/ca-trust",
    "/etc/pki/tls/certs", "/etc/resolv.conf", "/etc/services", "/etc/ssl/certs", "/etc/ssl/openssl.cnf",
];

/// A call is allowed if all the tests of any one way hold. Each is of an argument, by its place.
type Ways = Vec<Vec<(u8, SeccompCmpOp, u64)>>;

/// Returns only if it fails.
pub fn enter(
    confinement: &str,
    program: &OsStr,
    arguments: &[impl AsRef<OsStr>],
) -> Result<Infallible> {
    let confinement: Confinement = serde_json::from_str(confinement)?;
    let mut command = Command::new(program);
    command.args(arguments);
    let calls = allowed_calls(confinement.limits)?;

    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    restrict_files(&confinement)?;
    let bytes = confinement.limits.mebibytes << 20;
    for (resource, limit) in [(Resource::Core, 0), (Resource::Fsize, bytes), (Resource::As, bytes)]
    {
        setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?;
    }
    seccompiler::apply_filter(&calls).context("this kernel has no seccomp")?;
    Err(command.exec()).context("cannot run the interpreter")
}

fn restrict_files(Confinement { limits, readable, writable }: &Confinement) -> Result<()> {
    let abi = ABI::V5;
    let system = SYSTEM.iter().chain(FOR_THE_NETWORK.iter().filter(|_| limits.network));
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(system, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules([writable, &"/dev/null".into()], AccessFs::from_all(abi)))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "this kernel has no Landlock");
    Ok(())
}

/// Any other call fails as if the kernel lacked it, which makes libc fall back to an older one.
fn allowed_calls(limits: Limits) -> Result<BpfProgram> {
    use libc::*;
    #[rustfmt::skip]
    let mut always = vec![
        SYS_brk, SYS_chdir, SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_close, SYS_dup,
        SYS_dup3, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_execve, SYS_exit,
        SYS_exit_group, SYS_faccessat, SYS_faccessat2, SYS_fchdir, SYS_fdatasync, SYS_flock, SYS_fstat,
        SYS_fstatfs, SYS_fsync, SYS_ftruncate, SYS_futex, SYS_getcpu, SYS_getcwd, SYS_getdents64,
        SYS_getegid, SYS_geteuid, SYS_getgid, SYS_getpeername, SYS_getpid, SYS_getppid, SYS_getrandom,
        SYS_getrusage, SYS_getsockname, SYS_getsockopt, SYS_gettid, SYS_gettimeofday, SYS_getuid,
        SYS_lseek, SYS_madvise, SYS_membarrier, SYS_mkdirat, SYS_mmap, SYS_mprotect, SYS_mremap,
        SYS_munmap, SYS_nanosleep, SYS_newfstatat, SYS_pipe2, SYS_ppoll, SYS_pread64, SYS_pselect6,
        SYS_pwrite64, SYS_read, SYS_readlinkat, SYS_readv, SYS_recvfrom, SYS_recvmsg, SYS_renameat,
        SYS_renameat2, SYS_restart_syscall, SYS_rseq, SYS_rt_sigaction, SYS_rt_sigprocmask,
        SYS_rt_sigreturn, SYS_sched_getaffinity, SYS_sched_yield, SYS_sendmmsg, SYS_sendmsg, SYS_sendto,
        SYS_set_robust_list, SYS_set_tid_address, SYS_setsockopt, SYS_shutdown, SYS_sigaltstack,
        SYS_statx, SYS_sysinfo, SYS_times, SYS_umask, SYS_uname, SYS_unlinkat, SYS_write, SYS_writev,
    ];
    #[cfg(target_arch = "x86_64")]
    #[rustfmt::skip]
    always.extend([
        SYS_access, SYS_arch_prctl, SYS_dup2, SYS_epoll_wait, SYS_lstat, SYS_mkdir, SYS_pipe, SYS_poll,
        SYS_readlink, SYS_rename, SYS_rmdir, SYS_select, SYS_stat, SYS_time, SYS_unlink,
    ]);
    let mut calls: BTreeMap<_, _> = always.into_iter().map(|call| (call, vec![])).collect();

    // Older Landlock does not see a file being cut short that is opened only for reading.
    let opens = |flags| {
        let allowed = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
        allowed.map(|(mask, bits)| vec![(flags, MaskedEq(mask as u64), bits as u64)]).to_vec()
    };
    let one_of =
        |argument, values: &[u64]| values.iter().map(|it| vec![(argument, Eq, *it)]).collect();
    // Naming a file's owner would have the kernel send it signals.
    const F_SETOWN_EX: u64 = 15;
    let thread = CLONE_THREAD as u64;
    let mut limited: Vec<(c_long, Ways)> = vec![
        (SYS_clone, vec![vec![(0, MaskedEq(thread), thread)]]),
        (SYS_fcntl, vec![vec![(1, Ne, F_SETOWN as u64), (1, Ne, F_SETOWN_EX)]]),
        (SYS_ioctl, one_of(1, &[TCGETS, FIOCLEX, FIONCLEX, FIONBIO, FIONREAD].map(|it| it as _))),
        (SYS_openat, opens(2)),
        (SYS_prlimit64, vec![vec![(0, Eq, 0)]]),
        (SYS_socketpair, vec![vec![(1, MaskedEq(0xf), SOCK_STREAM as u64)]]),
        (SYS_tgkill, one_of(0, &[std::process::id().into()])),
    ];
    #[cfg(target_arch = "x86_64")]
    limited.push((SYS_open, opens(1)));
    if limits.network {
        calls.insert(SYS_connect, vec![]);
        limited.push((SYS_socket, one_of(0, &[AF_INET as u64, AF_INET6 as u64])));
    }
    for (call, ways) in limited {
        let condition =
            |(at, test, value)| SeccompCondition::new(at, SeccompCmpArgLen::Dword, test, value);
        let rule = |all: Vec<_>| {
            SeccompRule::new(all.into_iter().map(condition).collect::<Result<_, _>>()?)
        };
        calls.insert(call, ways.into_iter().map(rule).collect::<Result<_, _>>()?);
    }
    let (refuse, machine) =
        (SeccompAction::Errno(ENOSYS as u32), std::env::consts::ARCH.try_into()?);
    Ok(SeccompFilter::new(calls, refuse, SeccompAction::Allow, machine)?.try_into()?)
}
