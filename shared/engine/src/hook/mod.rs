//! Runs a hook so that it fails open: an error, a panic, a crash or a passed deadline allows.
//!
//! The cause is kept for `doctor`. For a crash or a deadline that takes a watching thread, which
//! would add a tenth to the cost of an ordinary call. So it starts only with work that may be slow.

mod deliver;
mod powershell;
#[cfg(unix)]
mod signals;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{env, panic, thread};

use sage_host::{Dialect, EventKind, HookOutput, HookRole, Received, Tool};
use sage_policy::Millis;
use sage_state::{Fault, now};

use self::deliver::{Handler, deliver};
use crate::{Error, Result, Workspace};

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// The time for reading a payload and its command line.
const DEADLINE: Duration = Duration::from_secs(5);
/// A command no longer than this is read in no time, whatever it holds.
const PLAIN_COMMAND_BYTES: usize = 200;
/// A long list of commands is a deep tree, so a command longer than this gets a larger stack.
const SHORT_COMMAND_BYTES: usize = 2 << 10;
/// Only the part that is used takes up memory.
const LARGE_STACK_BYTES: usize = 64 << 20;

/// Set only in a hook: nothing else has a deadline.
static PROGRAM: OnceLock<&str> = OnceLock::new();
static STARTED: OnceLock<Millis> = OnceLock::new();
static CRASHED: AtomicBool = AtomicBool::new(false);
static DUE: AtomicU64 = AtomicU64::new(0);
/// Where the event happened, once that is known.
static DIR: OnceLock<PathBuf> = OnceLock::new();

/// When this process began.
pub(crate) fn started() -> Millis {
    *STARTED.get_or_init(now)
}

/// Leaves at least `time` until the deadline, for work that is known to be slow.
pub(crate) fn extend_deadline(time: Duration) {
    static WATCHED: Once = Once::new();
    let Some(program) = PROGRAM.get() else {
        return;
    };
    set_deadline(time);
    WATCHED.call_once(|| drop(thread::Builder::new().spawn(|| watch(program))));
}

fn set_deadline(time: Duration) {
    let millis = Millis::try_from(time.as_millis()).unwrap_or(Millis::MAX);
    let due = now().saturating_add(millis);
    if DUE.fetch_max(due, Ordering::Relaxed) < due {
        #[cfg(unix)]
        signals::set_alarm(time);
    }
}

fn watch(program: &str) {
    let cause = loop {
        thread::sleep(Duration::from_millis(100));
        if CRASHED.load(Ordering::Relaxed) {
            break "crashed, most likely on deep nesting".to_owned();
        } else if now() >= DUE.load(Ordering::Relaxed) {
            break overdue();
        }
    };
    give_up(program, cause);
    process::exit(0)
}

fn overdue() -> String {
    let seconds = (now().saturating_sub(started()) + 500) / 1000;
    format!("gave up after {seconds} s")
}

/// Standard input, whose reads end when the alarm interrupts them.
struct StandardInput;

impl Read for StandardInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin()
            .read(buffer)
            .map_err(|error| match error.kind() {
                io::ErrorKind::Interrupted => io::Error::other(overdue()),
                _ => error,
            })
    }
}

/// Reads a host's payload from standard input, and answers what `handle` replies.
pub fn serve(program: &'static str, role: HookRole, handle: Handler) -> ExitCode {
    fail_open(program, move || {
        let mut received = sage_host::read(&read_payload()?, role)?;
        let given = received.event.dir.take().filter(|dir| dir.is_absolute());
        let dir = given.map_or_else(env::current_dir, Ok)?;
        received.event.dir = Some(DIR.get_or_init(|| dir).clone());
        if command_length(&received) > PLAIN_COMMAND_BYTES {
            extend_deadline(DEADLINE);
        }
        let is_powershell = received.event.shell == Dialect::PowerShell;
        if is_powershell {
            powershell::wrap_line(&mut received.event);
        }
        let mut reply = match command_length(&received) > SHORT_COMMAND_BYTES {
            true => on_large_stack(|| deliver(program, &mut received, handle))?,
            false => deliver(program, &mut received, handle)?,
        };
        if is_powershell {
            powershell::respell_advice(&mut reply);
        }
        Ok(received.answer(&reply))
    })
}

fn read_payload() -> Result<Vec<u8>> {
    let mut payload = Vec::new();
    let mut input = StandardInput.take(MAX_PAYLOAD_BYTES + 1);
    if input.read_to_end(&mut payload)? as u64 > MAX_PAYLOAD_BYTES {
        // A host whose write fails may take that for a failure of the hook.
        io::copy(&mut input.into_inner(), &mut io::sink())?;
        return Err(Error::TooLarge(MAX_PAYLOAD_BYTES));
    }
    Ok(payload)
}

fn command_length(received: &Received) -> usize {
    match &received.event.kind {
        EventKind::Before(call) | EventKind::After(call, _) => match &call.tool {
            Tool::Shell { command } => command.len(),
            _ => 0,
        },
        _ => 0,
    }
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    extend_deadline(DEADLINE);
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(LARGE_STACK_BYTES);
        let ended = worker.spawn_scoped(scope, work)?.join();
        ended.unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

/// Prints the answer of `work` and gives its exit code, or gives 0 if it comes to none in time.
pub fn fail_open(
    program: &'static str,
    work: impl FnOnce() -> Result<HookOutput> + Send + 'static,
) -> ExitCode {
    started();
    sage_git::init();
    sage_config::log_to_file(program);
    PROGRAM.get_or_init(|| program);
    exit_on_panic(program);
    #[cfg(unix)]
    signals::catch();
    set_deadline(DEADLINE);
    // Elsewhere there is no alarm, and the first thread's stack is too small to use.
    let answer = if cfg!(unix) {
        work()
    } else {
        on_large_stack(work)
    };
    match answer {
        Ok(answer) => {
            ::log::debug!("answer: {answer:?}");
            // An answer that is half printed must not be cut short.
            set_deadline(DEADLINE);
            let _ = io::stdout().write_all(answer.stdout.as_bytes());
            let _ = io::stderr().write_all(answer.stderr.as_bytes());
            ExitCode::from(answer.exit)
        }
        Err(error) => give_up(program, error.to_string()),
    }
}

/// A release build does not unwind, so a panic is dealt with where it happens.
fn exit_on_panic(program: &'static str) {
    panic::set_hook(Box::new(move |info| {
        give_up(program, info.to_string());
        process::exit(0)
    }));
}

/// Keeps `cause` for `doctor`, and allows. It prints nothing, since Gemini CLI would take that for
/// an answer.
pub fn give_up(program: &str, cause: String) -> ExitCode {
    #[cfg(unix)]
    signals::catch();
    set_deadline(DEADLINE);
    ::log::debug!("failing open: {cause}");
    crate::unrecorded::note_loss(&cause);
    let dir = DIR.get().cloned().or_else(|| env::current_dir().ok());
    if let Some(workspace) = dir
        .map(|dir| Workspace::at(&dir, None))
        .filter(Workspace::is_on)
    {
        let _ = workspace.ledger.note_fault(&Fault {
            at: now(),
            program: program.to_owned(),
            cause,
        });
    }
    ExitCode::SUCCESS
}
