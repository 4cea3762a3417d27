//! Runs a hook so that it fails open: an error, a panic or a passed deadline allows, and the cause
//! is kept for `doctor`.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::time::Duration;
use std::{env, panic, thread};

use sage_host::{Answer, Received, Reply, Role};
use sage_policy::{Fault, Millis};
use sage_state::now;

use crate::{Error, Result, Site};

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// The time for reading a payload and its command line.
const DEADLINE: Duration = Duration::from_secs(5);
/// A long list of commands is a deep tree. Only the part that is used takes up memory.
const STACK_BYTES: usize = 64 << 20;

static STARTED: OnceLock<Millis> = OnceLock::new();
static DUE: AtomicU64 = AtomicU64::new(0);
/// Where the event happened, once that is known.
static DIR: OnceLock<PathBuf> = OnceLock::new();
static PANIC: Mutex<String> = Mutex::new(String::new());

/// When this process began.
pub(crate) fn started() -> Millis {
    *STARTED.get_or_init(now)
}

/// Leaves at least `time` until the deadline, for work that is known to be slow.
pub(crate) fn allow(time: Duration) {
    let millis = Millis::try_from(time.as_millis()).unwrap_or(Millis::MAX);
    DUE.fetch_max(now().saturating_add(millis), Ordering::Relaxed);
}

/// Reads a host's payload from standard input, and answers what `handle` replies.
pub fn serve(
    program: &'static str,
    role: Role,
    handle: fn(&mut Received) -> Result<Reply>,
) -> ExitCode {
    fail_open(program, move || {
        let mut payload = Vec::new();
        let mut input = io::stdin().lock().take(MAX_PAYLOAD_BYTES + 1);
        if input.read_to_end(&mut payload)? as u64 > MAX_PAYLOAD_BYTES {
            return Err(Error::TooLarge(MAX_PAYLOAD_BYTES));
        }
        let mut received = sage_host::read(&payload, role)?;
        drop(payload);
        let given = received.event.dir.take().filter(|dir| dir.is_absolute());
        let dir = given.map_or_else(env::current_dir, Ok)?;
        received.event.dir = Some(DIR.get_or_init(|| dir).clone());
        let reply = handle(&mut received)?;
        Ok(received.answer(&reply))
    })
}

/// Prints the answer of `work` and gives its exit code, or gives 0 if it comes to none in time.
pub fn fail_open(
    program: &str,
    work: impl FnOnce() -> Result<Answer> + Send + 'static,
) -> ExitCode {
    started();
    sage_git::init();
    allow(DEADLINE);
    panic::set_hook(Box::new(|info| {
        if let Ok(mut cause) = PANIC.lock() {
            *cause = info.to_string();
        }
    }));
    match wait_for(work) {
        Ok(answer) => {
            let _ = io::stdout().write_all(answer.stdout.as_bytes());
            let _ = io::stderr().write_all(answer.stderr.as_bytes());
            ExitCode::from(answer.exit)
        }
        Err(cause) => give_up(program, cause),
    }
}

fn wait_for(work: impl FnOnce() -> Result<Answer> + Send + 'static) -> Result<Answer, String> {
    let (sender, receiver) = mpsc::channel();
    let worker = thread::Builder::new().stack_size(STACK_BYTES);
    let spawned = worker.spawn(move || sender.send(work()).is_ok());
    spawned.map_err(|error| format!("cannot start a thread: {error}"))?;
    loop {
        let left = DUE.load(Ordering::Relaxed).saturating_sub(now());
        match receiver.recv_timeout(Duration::from_millis(left)) {
            Ok(result) => return result.map_err(|error| error.to_string()),
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return Err(PANIC.lock().map(|cause| cause.clone()).unwrap_or_default());
            }
            Err(_) if DUE.load(Ordering::Relaxed) <= now() => {
                let seconds = now().saturating_sub(started()) / 1000;
                return Err(format!("gave up after {seconds} s"));
            }
            Err(_) => {}
        }
    }
}

/// Keeps `cause` for `doctor`, and allows. It prints nothing, since Gemini CLI would take that for
/// an answer.
pub fn give_up(program: &str, cause: String) -> ExitCode {
    let dir = DIR.get().cloned().or_else(|| env::current_dir().ok());
    if let Some(site) = dir.map(|dir| Site::at(&dir, None)).filter(Site::is_on) {
        let _ = site.ledger.note_fault(&Fault {
            at: now(),
            program: program.to_owned(),
            cause,
        });
    }
    ExitCode::SUCCESS
}
