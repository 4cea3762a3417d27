//! Observed runs: a test step whose status or content its line would hide goes through our recorder.
//!
//! Before the call the tracker asks the session's shell to intercept that step's program. The
//! recorder then makes the record by itself, and after the call the tracker finds it. Where there
//! is none, for whatever reason, the line's output is read as on any other host.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ::log::debug;
use sage_exec::{Intercept, Intercepted, Relayed, ShellFile};
use sage_host::Host;
use sage_policy::{Check, Outcome, Record, SessionId, UnknownReason};
use sage_state::{Background, Call, digest};
use sage_tools::{Line, Modifiers, Step};

use super::advice;
use super::ended::Ended;
use crate::{Result, Workspace, WrappedRun, steps};

/// A refused call never ends, so its intercepts stay until the next turn, or until this many follow.
const MAX_INTERCEPTS: usize = 32;
/// How the id of a detached recorder's call begins. Its process id follows.
const RECORDER: &str = "recorder-";
/// A runner prints its summary a moment before it ends, and the agent may act on that at once.
const LAST_MOMENTS: Duration = Duration::from_secs(2);

fn shell_file(workspace: &Workspace) -> Option<ShellFile> {
    ShellFile::of(workspace.session.as_ref()?.as_str())
}

fn observes(workspace: &Workspace) -> bool {
    workspace.is_on() && workspace.location.is_some() && workspace.config().observe
}

/// Has the session's shells read its intercepts, if the host lets us put text ahead of a line.
pub fn start_session(workspace: &Workspace, host: Host) {
    let env_file = sage_host::env_file(host).filter(|_| observes(workspace));
    if let Some((file, env_file)) = shell_file(workspace).zip(env_file)
        && let Err(error) = file.load_from(&env_file)
    {
        debug!("no run of this session will be observed: {error}");
    }
}

/// Intercepts the hidden test steps of a line that is about to run, and no other step of it.
pub fn arrange(home: &Workspace, call: &Call, line: &Line) {
    let file = shell_file(home);
    let Some((others, file)) = file.as_ref().and_then(ShellFile::intercepts).zip(file) else {
        return;
    };
    let own = intercepts(home, call, line);
    // Calls side by side share the file. Another's intercept gives way, and its output is read.
    let is_in_the_way = |other: &Intercept| {
        let program = other.program();
        !own.iter().any(|it| it.program() == program)
            && (line.may_run(program) || line.may_notice_function(program, &call.command))
    };
    if own.is_empty() && !others.iter().any(is_in_the_way) {
        return;
    }
    let updated = file.update(|all| {
        all.retain(|other| !is_in_the_way(other) && !own.contains(other));
        all.drain(..all.len().saturating_sub(MAX_INTERCEPTS));
        all.extend_from_slice(&own);
    });
    debug!("intercepts: {own:?}: {updated:?}");
}

/// Takes back the intercepts of a call that has ended, or with no call, all of them.
pub fn withdraw(workspace: &Workspace, call: Option<&Call>) {
    let is_over = |it: &Intercept| call.is_none_or(|call| it.call() == id_of(call));
    if let Some(file) = shell_file(workspace)
        && file.intercepts().is_some_and(|all| all.iter().any(is_over))
    {
        // One that stays behind changes nothing but how its program's runs are recorded.
        let _ = file.update(|all| all.retain(|it| !is_over(it)));
    }
}

fn id_of(call: &Call) -> String {
    digest(call.id.as_bytes())
}

fn intercepts(home: &Workspace, call: &Call, line: &Line) -> Vec<Intercept> {
    let steps = &line.steps;
    let writes = |step: &Step| steps::effect(home, step).is_some();
    let is_hidden = |index: usize| {
        let step = &steps[index];
        let is_written_around =
            || steps[..index].iter().any(writes) && steps[index..].iter().any(writes);
        step.test().is_some_and(|test| {
            !step.modifiers.recorded
                && (!step.decides_status || test.places.is_empty() || is_written_around())
        })
    };
    let is_wanted = |index: usize| {
        let other = steps[index].dir().and_then(|dir| home.other_at(dir));
        observes(other.as_ref().unwrap_or(home))
    };
    let hidden = (0..steps.len()).filter(|&index| is_hidden(index) && is_wanted(index));
    let programs: BTreeSet<_> = hidden
        .flat_map(|index| line.first_words(index))
        .flatten()
        .collect();
    let intercept = |program: &str| {
        let runs = steps
            .iter()
            .filter(|it| it.first_word.as_deref() == Some(program));
        let variables = runs.clone().flat_map(|step| &step.call.env);
        // Files can change under a run that is left running, and beside a writer that is.
        let mut beside = runs.chain(steps.iter().filter(|step| writes(step)));
        let detached = beside.any(|step| step.modifiers.detached);
        Intercept::new(
            &id_of(call),
            program,
            detached,
            variables.map(|it| it.0.as_str()),
        )
    };
    let unnoticed = programs.into_iter();
    let unnoticed = unnoticed.filter(|program| !line.may_notice_function(program, &call.command));
    unnoticed.filter_map(intercept).collect()
}

/// The recorder's part. Notes the content as the program starts, and gives what records its end.
pub fn begin_recording(program: Intercepted) -> Option<impl FnOnce(&Relayed)> {
    sage_git::init();
    let session = Some(SessionId::new(program.session));
    let mut run = WrappedRun::begin_in(session, &program.line)?;
    let workspace = &run.workspace;
    if !observes(workspace)
        || run.call.before.is_empty()
        || workspace.ledger.check_writable().is_err()
    {
        return None;
    }
    run.call.id = format!("{RECORDER}{}", std::process::id());
    if program.detached {
        // The host's call is soon over, and then only this shows that tests are running.
        run.call.background = Some(Background::default());
        workspace.ledger.begin_call(&run.call).ok()?;
    }
    Some(move |ended: &Relayed| {
        let (ledger, call) = (run.workspace.ledger.clone(), &mut run.call);
        let (session, id) = (call.session.clone(), call.id.clone());
        // The host may have moved the line to the background meanwhile.
        let in_background = ledger.background_calls(&session).unwrap_or_default();
        if in_background
            .iter()
            .any(|it| it.command.contains(&program.name))
        {
            call.background = Some(Background::default());
        }
        let key = format!("{}{id}@{}", key_prefix(&program.name), call.at);
        run.end_as(Some(&key), ended);
        if program.detached {
            let _ = ledger.take_call(&session, &id);
        }
    })
}

/// How the key of a record begins that the recorder made for this program.
fn key_prefix(program: &str) -> String {
    format!("observed/{}/", digest(program.as_bytes()))
}

/// What the recorder saw of a line that has ended.
#[derive(Default)]
pub struct Observed {
    /// By program.
    checks: Vec<(String, Check)>,
    /// The programs that the line was to have intercepted, and those that still are.
    asked: Vec<String>,
    intercepted: Vec<String>,
}

impl Observed {
    pub fn of(ended: &Ended) -> Result<Self> {
        let (workspace, call) = (ended.workspace, ended.call);
        if !ended.line.steps.iter().any(Step::is_test) {
            return Ok(Self::default());
        }
        let in_file = shell_file(workspace).and_then(|file| file.intercepts());
        let Some((in_file, began)) = in_file.zip(ended.began) else {
            return Ok(Self::default());
        };
        let own = intercepts(workspace, call, ended.line);
        let mut observed = Self::default();
        if own.is_empty() {
            return Ok(observed);
        }
        let mut entries = workspace.ledger.entries(&call.session)?;
        entries.retain(|entry| entry.at >= began);
        for intercept in own {
            let (program, prefix) = (intercept.program(), key_prefix(intercept.program()));
            for entry in &entries {
                if let (Record::Check(check), Some(key)) = (&entry.record, &entry.key)
                    && key.starts_with(&prefix)
                {
                    observed.checks.push((program.to_owned(), check.clone()));
                }
            }
            observed.asked.push(program.to_owned());
            if in_file.contains(&intercept) {
                observed.intercepted.push(program.to_owned());
            }
        }
        Ok(observed)
    }

    /// Whether a step went through the recorder. Then it did so each time that it ran.
    pub fn has(&self, line: &Line, index: usize) -> bool {
        let ran = |word| self.checks.iter().any(|it| Some(it.0.as_str()) == word);
        let is_asked = |word| self.asked.iter().any(|it| Some(it.as_str()) == word);
        line.first_words(index).any(ran) && line.first_words(index).all(is_asked)
    }

    /// Why runs did not count, which the recorder cannot say. Beside a red run it does not matter.
    pub fn advice(&self, ended: &Ended) -> Result<Vec<String>> {
        if (self.checks.iter()).any(|(_, check)| check.outcome == Outcome::Failed) {
            return Ok(Vec::new());
        }
        let any_passed = self.checks.iter().any(|it| it.1.outcome == Outcome::Passed);
        let advice = self.checks.iter().filter_map(|(program, check)| {
            let Outcome::Unknown(reason) = check.outcome else {
                return None;
            };
            if any_passed && reason == UnknownReason::NeverStarted {
                return None;
            }
            let mut steps = ended.line.steps.iter();
            let step = steps.find(|it| it.first_word.as_ref() == Some(program))?;
            let step = Step {
                typed: check.command.clone(),
                modifiers: Modifiers::default(),
                ..step.clone()
            };
            Some(advice::for_unknown(ended, &step, check, reason))
        });
        advice.collect()
    }

    /// Whether the step was left running, and will be recorded when it ends.
    pub fn is_pending(&self, step: &Step) -> bool {
        let program = step.first_word.as_ref();
        step.modifiers.detached && program.is_some_and(|it| self.intercepted.contains(it))
    }
}

/// Whether `call` stands for a detached recorder, and if so, whether that still runs.
pub fn recorder_runs(call: &Call) -> Option<bool> {
    let process = call.id.strip_prefix(RECORDER)?.parse().ok()?;
    Some(sage_exec::is_running(process))
}

/// Gives the session's detached runs a moment to end, ahead of a verdict.
pub fn await_recorders(workspace: &Workspace) {
    let any_runs = || {
        let calls = workspace.ledger.background_calls(&workspace.session_id());
        calls.is_ok_and(|calls| calls.iter().any(|call| recorder_runs(call) == Some(true)))
    };
    let began = Instant::now();
    while any_runs() && began.elapsed() < LAST_MOMENTS {
        std::thread::sleep(Duration::from_millis(20));
    }
}
