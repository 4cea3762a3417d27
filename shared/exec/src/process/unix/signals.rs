//! Passes our signals on to a child, including the one that cannot be caught.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, pid_t};

use super::shell;
use super::tree::with_descendants;
use crate::process::Interrupts;

/// Long enough for a signal that was sent to our whole group to have ended the watchdog.
const SETTLE: Duration = Duration::from_millis(100);

/// The signals that would end us, without those that our parent has us ignore, as `nohup` does.
pub fn ending_signals() -> impl Iterator<Item = c_int> {
    let is_not_ignored = |signal: &c_int| {
        // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(*signal, std::ptr::null(), &mut action);
            action.sa_sigaction != libc::SIG_IGN
        }
    };
    let signals = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];
    signals.into_iter().filter(is_not_ignored)
}

/// Waits for a child in our own process group. A signal that was sent to us alone goes on to it
/// and its descendants. One that was sent to the group, as Ctrl-C is, has reached them already.
pub fn wait_passing_signals(mut child: Child, interrupts: &Interrupts) -> io::Result<ExitStatus> {
    let id = child.id();
    let (running, ended) = mpsc::channel::<()>();
    let runs_after = move |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    let pass_on = move || {
        let mut watchdog = Watchdog::for_process(id);
        while runs_after(SETTLE) {
            let Some(signal) = interrupts.take() else {
                continue;
            };
            if !runs_after(SETTLE) {
                break;
            } else if watchdog.as_mut().is_some_and(Watchdog::has_ended) {
                watchdog = Watchdog::for_process(id);
            } else {
                let tree = with_descendants(|it| it.id == id.cast_signed());
                tree.into_iter().for_each(|member| send(member, signal));
            }
        }
    };
    thread::scope(|scope| {
        // Even with no thread to spare, the command must run to its end.
        let _ = thread::Builder::new().spawn_scoped(scope, pass_on);
        let status = child.wait();
        drop(running);
        status
    })
}

/// Ends this process by `signal`, and leaves no core dump.
pub fn die_by(signal: c_int) {
    // SAFETY: zeroes are a valid `rlimit`, and the other calls take no pointers.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &std::mem::zeroed());
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

pub fn send(target: pid_t, signal: c_int) {
    // SAFETY: `kill` takes no pointers. It fails only for a process that is gone or not ours.
    unsafe { libc::kill(target, signal) };
}

/// A shell that ends our child if we are killed outright: its input then closes.
pub struct Watchdog(Child);

impl Watchdog {
    /// It stays out of our process group, so that it outlives a kill of that.
    pub fn for_group(id: u32) -> Option<Self> {
        let script = format!("read _; kill -TERM -{id} && sleep 5 && kill -KILL -{id}");
        Self::start(shell(&script).process_group(0))
    }

    /// It stays in our process group, so that its end shows a signal that was sent to all of that.
    fn for_process(id: u32) -> Option<Self> {
        Self::start(&mut shell(&format!("read _; kill -KILL {id}")))
    }

    fn start(command: &mut Command) -> Option<Self> {
        command.current_dir("/").stdin(Stdio::piped());
        let silent = command.stdout(Stdio::null()).stderr(Stdio::null());
        silent.spawn().ok().map(Self)
    }

    fn has_ended(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(Some(_)))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
