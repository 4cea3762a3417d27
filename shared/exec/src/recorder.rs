//! The process that stands in for an intercepted program. It prints nothing, and whatever goes
//! wrong with the recording, the program runs and its status is ours.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::{CommandExt, parent_id};
use std::path::Path;
use std::process::{self, Command};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, panic, thread};

use sage_policy::text::shell_word;

use crate::intercept::FLAG;
use crate::{Intercepted, Relayed, command_of, relay};

/// How long the recording may hold the line up, at each end of the run.
const PATIENCE: Duration = Duration::from_secs(20);
const STACK_BYTES: usize = 16 << 20;

/// The shell in which the line runs.
struct Shell {
    id: Option<u32>,
    program: OsString,
    /// How it names itself in messages.
    name: OsString,
}

/// If this process was started by an intercept's function, runs the program and never returns.
///
/// `begin` gives what is to be called at the end of the run, or `None` if it is of no interest.
pub fn serve_if_recorder<End: FnOnce(&Relayed) + 'static>(begin: fn(Intercepted) -> Option<End>) {
    let mut args = env::args_os().skip(1);
    if args.next().is_none_or(|flag| flag != FLAG) {
        return;
    }
    // The words that `ShellFile` puts in the function, and then the program's own.
    let mut next = || args.next().unwrap_or_else(|| process::exit(2));
    let (session, detached, variables) = (next(), next(), next());
    let shell = Shell {
        id: next().to_str().and_then(|id| id.parse().ok()),
        program: next(),
        name: next(),
    };
    let (program, args) = (&next(), &Vec::from_iter(args));
    let intercepted = Intercepted {
        session: session.to_string_lossy().into_owned(),
        detached: detached == "true",
        name: program.to_string_lossy().into_owned(),
        line: typed(&variables.to_string_lossy(), program, args),
    };
    // On a terminal a program behaves in other ways than on our pipe.
    let has_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
    let recording = (!has_terminal).then(|| Recording::begin(move || begin(intercepted)));
    let direct = || as_the_shell_would(program, args);
    if let Some(recording) = recording.flatten()
        && let Ok(ended) = relay(direct()).or_else(|_| relay(shell.starting(program, args)))
    {
        recording.end(ended.clone());
        // A subshell would report the signal, where that of a program in a pipeline is silent.
        ended.exit_alike(shell.id == Some(parent_id()));
    }
    let _ = direct().exec();
    let error = shell.starting(program, args).exec();
    process::exit(Relayed::not_started(&error).exit_code)
}

fn typed(variables: &str, program: &OsString, args: &[OsString]) -> String {
    let word = |word: &OsString| shell_word(&word.to_string_lossy());
    let names = variables.split(',').filter(|name| !name.is_empty());
    let set = names.filter_map(|name| Some(format!("{name}={}", word(&env::var_os(name)?))));
    let words = set.chain([program].into_iter().chain(args).map(word));
    words.collect::<Vec<_>>().join(" ")
}

fn as_the_shell_would(program: &OsString, args: &[OsString]) -> Command {
    let mut command = command_of(program, args);
    // The shell sets `_` to the path of the program that it starts.
    match Path::new(program).components().count() {
        1 => command.envs(which::which(program).map(|path| ("_", path))),
        _ => command.env("_", program),
    };
    command
}

impl Shell {
    /// For what the system cannot start: the shell runs a script with no `#!`, or has its own
    /// words for what is wrong.
    fn starting(&self, program: &OsString, args: &[OsString]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["-c", r#"eval '"$@"'"#]);
        command.arg(&self.name).arg(program).args(args);
        command
    }
}

/// A thread that records the run, so that a panic or a hang in it costs only the record.
struct Recording {
    ended: mpsc::Sender<Relayed>,
    /// At each end of the run, whether that was recorded.
    progress: mpsc::Receiver<bool>,
}

impl Recording {
    fn begin<End: FnOnce(&Relayed)>(
        begin: impl FnOnce() -> Option<End> + Send + 'static,
    ) -> Option<Self> {
        let ((ended, endings), (report, progress)) = (mpsc::channel(), mpsc::channel());
        let (report_panic, main) = (report.clone(), thread::current().id());
        panic::set_hook(Box::new(move |_| {
            let _ = report_panic.send(false);
            // A release build aborts once this returns.
            while thread::current().id() != main {
                thread::park();
            }
        }));
        let record = move || {
            let end = begin();
            let _ = report.send(end.is_some());
            if let Some((end, ended)) = end.and_then(|end| Some((end, endings.recv().ok()?))) {
                end(&ended);
                let _ = report.send(true);
            }
        };
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(record)
            .ok()?;
        let has_begun = progress.recv_timeout(PATIENCE) == Ok(true);
        has_begun.then_some(Self { ended, progress })
    }

    fn end(self, ended: Relayed) {
        if self.ended.send(ended).is_ok() {
            let _ = self.progress.recv_timeout(PATIENCE);
        }
    }
}
