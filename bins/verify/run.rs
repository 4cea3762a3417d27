//! `sage-verify run`: a command with its output and status passed through, and its outcome recorded.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use sage_engine::WrappedRun;
use sage_host::Finished;
use sage_policy::text::{one_line, shell_word};

pub const EXAMPLES: &str = "\
Examples:
  sage-verify run -- pytest -q | grep FAILED   counts, although the pipe hides how pytest ended
  sage-verify run -- sh -c 'cd web && npm test'";

/// How much of the output is kept for its summary.
const TAIL_BYTES: usize = 1 << 20;
/// A process that the command leaves behind may hold its output open for ever.
const DRAIN: Duration = Duration::from_secs(2);
const PIECES_IN_PIPES: usize = 32;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The test command and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> ExitCode {
    let words: Vec<_> = args.command.iter().map(|w| w.to_string_lossy()).collect();
    let line: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    let recording = WrappedRun::begin(&line.join(" "), Path::new("."));
    let started = Command::new(&args.command[0])
        .args(&args.command[1..])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let finished = started.and_then(watch).unwrap_or_else(|error| {
        let program = one_line(&words[0]);
        let _ = writeln!(io::stderr(), "sage-verify: cannot run {program}: {error}");
        // The statuses that a shell gives.
        let missing = error.kind() == ErrorKind::NotFound;
        Finished {
            status: Some(if missing { 127 } else { 126 }),
            ..Finished::default()
        }
    });
    for note in recording.map(|run| run.end(&finished)).unwrap_or_default() {
        let _ = writeln!(io::stderr(), "{note}");
    }
    let status = finished.status.and_then(|code| u8::try_from(code).ok());
    ExitCode::from(status.unwrap_or(1))
}

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    cut: bool,
}

fn watch(mut child: Child) -> io::Result<Finished> {
    let tail = Arc::new(Mutex::new(Tail::default()));
    let (open, closed) = mpsc::channel::<()>();
    if let Some((stdout, stderr)) = child.stdout.take().zip(child.stderr.take()) {
        relay(stdout, io::stdout(), &tail, open.clone());
        relay(stderr, io::stderr(), &tail, open.clone());
    }
    drop(open);
    let status = child.wait()?;
    closed.try_iter().for_each(drop);
    // What is still in the pipes is at most this many pieces. Each renews the wait, so a slow
    // reader loses nothing, and a process that was left behind cannot keep us for long.
    let _ = std::iter::from_fn(|| closed.recv_timeout(DRAIN).ok()).nth(PIECES_IN_PIPES);
    let tail = tail.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    Ok(Finished {
        status: Some(code(status)),
        killed: status.code().is_none(),
        output: String::from_utf8_lossy(&tail.bytes).into_owned(),
        start_cut: tail.cut,
        end_cut: false,
    })
}

/// Copies a stream to its end, also after the reader has gone: `| head` must not kill the run.
fn relay(
    mut from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
    tail: &Arc<Mutex<Tail>>,
    open: mpsc::Sender<()>,
) {
    let tail = Arc::clone(tail);
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            // The lock is held while writing, so that the end of the run waits for a full pipe.
            let Ok(mut tail) = tail.lock() else { return };
            let _ = to.write_all(&buffer[..length]).and_then(|()| to.flush());
            tail.bytes.extend_from_slice(&buffer[..length]);
            if tail.bytes.len() > 2 * TAIL_BYTES {
                tail.bytes.drain(..TAIL_BYTES);
                tail.cut = true;
            }
            let _ = open.send(());
        }
    });
}

/// The exit status, or as in a shell 128 and the signal's number.
fn code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
