//! Process trees on POSIX systems.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use libc::{c_int, pid_t};

use super::Pace;

/// How long a tree has to end after each signal.
const GRACE: Duration = Duration::from_secs(5);

/// Ends a process group if its input closes, which happens when we are killed outright.
const WATCHDOG: &str = r#"read _; kill -TERM "-$0" && sleep 5 && kill -KILL "-$0""#;

/// `line` as a command of the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

/// The exit code, or as in a shell 128 and the signal's number.
pub fn exit_code(status: ExitStatus) -> i32 {
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// A process and all that it starts. Dropping it ends them.
pub struct Tree {
    leader: Child,
    watchdog: Option<Child>,
    /// When the leader began. No older process is of the tree.
    started: u64,
    /// A variable that they all inherit, which gives away those that left both the session and
    /// their parent. It has a new name for each tree, so that it survives a run inside a run.
    mark: String,
}

impl Tree {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        let mark = format!("SAGE_VERIFY_TREE_{}_{count}", std::process::id());
        let leader = in_new_session(command.env(&mark, "1")).spawn()?;
        let started = in_proc(leader.id().cast_signed()).map_or(u64::MAX, |it| it.started);

        let mut watchdog = shell(WATCHDOG);
        watchdog.arg(leader.id().to_string()).current_dir("/");
        watchdog
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let watchdog = watchdog.process_group(0).spawn().ok();
        Ok(Self {
            leader,
            watchdog,
            started,
            mark,
        })
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }

    /// The tree's living processes. Those in `known` were seen in it a moment ago.
    fn members(&self, known: &BTreeSet<pid_t>) -> BTreeSet<pid_t> {
        let leader = self.leader.id().cast_signed();
        let mut all = processes();
        all.retain(|it| it.is_alive);
        let is_ours = |it: &&Process| {
            it.group == leader
                || it.session == leader
                || known.contains(&it.id)
                || (it.started >= self.started && has_mark(it.id, &self.mark))
        };
        let mut members: BTreeSet<_> = all.iter().filter(is_ours).map(|it| it.id).collect();
        while let Some(child) = all
            .iter()
            .find(|it| members.contains(&it.parent) && !members.contains(&it.id))
        {
            members.insert(child.id);
        }
        members
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let leader = self.leader.id().cast_signed();
        let mut members = BTreeSet::new();
        'signals: for signal in [libc::SIGTERM, libc::SIGKILL] {
            let pace = Pace::start();
            let mut told = BTreeSet::new();
            while pace.elapsed() < GRACE {
                members = self.members(&members);
                if self.status().is_none() {
                    members.insert(leader);
                }
                if members.is_empty() {
                    break 'signals;
                }
                // Once each: a second SIGTERM tells many servers to skip their own cleaning up.
                members
                    .iter()
                    .filter(|id| told.insert(**id))
                    .for_each(|id| send(*id, signal));
                pace.pause();
            }
        }
        // For a system on which processes cannot be listed.
        send(-leader, libc::SIGKILL);
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill().and_then(|()| watchdog.wait());
        }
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

fn send(target: pid_t, signal: c_int) {
    // SAFETY: `kill` takes no pointers. It fails only for a process that is gone or not ours.
    unsafe { libc::kill(target, signal) };
}

#[derive(Default)]
struct Process {
    id: pid_t,
    parent: pid_t,
    group: pid_t,
    is_alive: bool,
    /// These two are known only on Linux.
    session: pid_t,
    started: u64,
}

fn processes() -> Vec<Process> {
    if cfg!(target_os = "linux") {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        return ids.filter_map(in_proc).collect();
    }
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
    Some(Process {
        id,
        parent: number(1)?,
        group: number(2)?,
        // A zombie's other threads may still hold its sockets.
        is_alive: fields[0] != "Z" || number(17)? > 1,
        session: number(3)?,
        started: fields.get(19)?.parse().ok()?,
    })
}

fn in_listing(line: &str) -> Option<Process> {
    let mut fields = line.split_whitespace();
    let mut number = || fields.next()?.parse().ok();
    let (id, parent, group) = (number()?, number()?, number()?);
    let is_alive = !fields.next()?.starts_with('Z');
    Some(Process {
        id,
        parent,
        group,
        is_alive,
        ..Process::default()
    })
}

fn has_mark(id: pid_t, mark: &str) -> bool {
    let variables = std::fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
    let mut variables = variables.split(|byte| *byte == 0);
    variables.any(|variable| variable.strip_suffix(b"=1") == Some(mark.as_bytes()))
}

/// The signals that ask us to end, without those that our parent has us ignore, as `nohup` does.
pub fn ending_signals() -> impl Iterator<Item = c_int> {
    let is_heeded = |signal: &c_int| {
        // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(*signal, std::ptr::null(), &mut action);
            action.sa_sigaction != libc::SIG_IGN
        }
    };
    let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    signals.into_iter().filter(is_heeded)
}

/// Whether a read would return at once, after waiting for that for at most `limit`.
pub fn is_readable(pipe: &PipeReader, limit: Duration) -> bool {
    let mut asked = libc::pollfd {
        fd: pipe.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    let millis = limit.as_millis().try_into().unwrap_or(c_int::MAX);
    // SAFETY: the pointer is to the one `pollfd` that the call is told of.
    unsafe { libc::poll(&mut asked, 1, millis) > 0 }
}

/// Our standard output and standard error, with no buffer.
pub fn own_streams() -> io::Result<(File, File)> {
    let stdout = io::stdout().as_fd().try_clone_to_owned()?;
    let stderr = io::stderr().as_fd().try_clone_to_owned()?;
    Ok((stdout.into(), stderr.into()))
}
