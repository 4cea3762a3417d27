//! A process and all that it starts.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use libc::pid_t;

use super::signals::{Watchdog, send};
use crate::process::Pace;

/// How long a tree has to end after each signal.
const GRACE: Duration = Duration::from_secs(5);

/// An orphan does not show which tree it came from, so there is one tree at a time.
static ONE_TREE: Mutex<()> = Mutex::new(());

/// Dropping it ends every process in it.
pub struct ProcessTree {
    leader: Child,
    _watchdog: Option<Watchdog>,
    _only: MutexGuard<'static, ()>,
}

impl ProcessTree {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let only = ONE_TREE.lock().unwrap_or_else(PoisonError::into_inner);
        adopt_orphans(true);
        let leader = in_new_session(&mut command).spawn();
        let leader = leader.inspect_err(|_| adopt_orphans(false))?;
        Ok(Self {
            _watchdog: Watchdog::for_group(leader.id()),
            leader,
            _only: only,
        })
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        reap_orphans(self.leader.id().cast_signed());
        self.leader.try_wait().ok().flatten()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let leader = self.leader.id().cast_signed();
        let mut members = BTreeSet::new();
        'signals: for signal in [libc::SIGTERM, libc::SIGKILL] {
            let pace = Pace::start();
            let mut signalled = BTreeSet::new();
            while pace.elapsed() < GRACE {
                let is_ours =
                    |it: &Process| it.group == leader || it.is_adopted || members.contains(&it.id);
                members = with_descendants(is_ours);
                if self.status().is_none() {
                    members.insert(leader);
                }
                if members.is_empty() {
                    break 'signals;
                }
                // Once each: a second SIGTERM tells many servers to skip their own cleaning up.
                for id in members.iter().filter(|id| signalled.insert(**id)) {
                    send(*id, signal);
                }
                pace.pause();
            }
        }
        // For a system on which processes cannot be listed.
        send(-leader, libc::SIGKILL);
        adopt_orphans(false);
    }
}

/// Gives the command a process group of its own, and no terminal to ask questions on.
fn in_new_session(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` is async-signal-safe, and the closure touches no memory.
    unsafe {
        command.pre_exec(|| match libc::setsid() {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        })
    }
}

/// On Linux a daemon whose parent ends becomes our child, and so cannot leave the tree.
fn adopt_orphans(_is_on: bool) {
    // SAFETY: this option takes no pointers.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, libc::c_ulong::from(_is_on));
    }
}

/// Collects the adopted processes that have ended. Until then a script that stops its own daemon
/// would find it still there.
fn reap_orphans(leader: pid_t) {
    // SAFETY: zeroes are a valid `siginfo_t`, and `waitpid` accepts null for the status.
    unsafe {
        loop {
            let mut ended: libc::siginfo_t = std::mem::zeroed();
            let only_look = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            libc::waitid(libc::P_ALL, 0, &mut ended, only_look);
            let id = ended.si_pid();
            if id == 0 || id == leader || !is_in_other_session(id) {
                return;
            }
            libc::waitpid(id, std::ptr::null_mut(), libc::WNOHANG);
        }
    }
}

/// Of our children, only those from a tree are in another session than ours.
fn is_in_other_session(id: pid_t) -> bool {
    // SAFETY: `getsid` takes no pointers.
    let (theirs, ours) = unsafe { (libc::getsid(id), libc::getsid(0)) };
    theirs != -1 && theirs != ours
}

pub struct Process {
    pub id: pid_t,
    parent: pid_t,
    group: pid_t,
    is_adopted: bool,
}

/// The living processes that `is_root` picks, and all that descend from them.
pub fn with_descendants(is_root: impl Fn(&Process) -> bool) -> BTreeSet<pid_t> {
    let all = living_processes();
    let roots = all.iter().filter(|it| is_root(it));
    let mut found: BTreeSet<_> = roots.map(|it| it.id).collect();
    while let Some(child) = all
        .iter()
        .find(|it| found.contains(&it.parent) && !found.contains(&it.id))
    {
        found.insert(child.id);
    }
    found
}

fn living_processes() -> Vec<Process> {
    if cfg!(target_os = "linux") {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        return ids.filter_map(in_proc).collect();
    }
    listed_by_ps()
}

fn listed_by_ps() -> Vec<Process> {
    let listing = Command::new("ps")
        .args(["-Ao", "pid=,ppid=,pgid=,stat="])
        .output();
    let listing = listing.map(|listing| listing.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(in_listing)
        .collect()
}

fn in_proc(id: pid_t) -> Option<Process> {
    let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The fields after the program's name, as proc(5) lists them.
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let number = |at: usize| fields.get(at)?.parse::<pid_t>().ok();
    let (parent, group, threads) = (number(1)?, number(2)?, number(17)?);
    // A zombie's other threads may still hold its sockets.
    (fields[0] != "Z" || threads > 1).then(|| Process {
        id,
        parent,
        group,
        is_adopted: parent == std::process::id().cast_signed() && is_in_other_session(id),
    })
}

fn in_listing(line: &str) -> Option<Process> {
    let mut fields = line.split_whitespace();
    let mut number = || fields.next()?.parse().ok();
    let (id, parent, group) = (number()?, number()?, number()?);
    (!fields.next()?.starts_with('Z')).then_some(Process {
        id,
        parent,
        group,
        is_adopted: false,
    })
}

/// Linux has no use for `ps`, so nothing else tries it there.
#[test]
fn ps_lists_a_process_with_its_parent_and_group() {
    // SAFETY: these calls take no pointers.
    let own = unsafe { (libc::getpid(), libc::getppid(), libc::getpgrp()) };
    let mut listed = listed_by_ps().into_iter();
    assert!(listed.any(|it| (it.id, it.parent, it.group) == own));
}
