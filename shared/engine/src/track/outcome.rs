//! Puts together what a finished line shows of one of its test steps.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use sage_command::{Action, Blame, Does, Line, Step, TestCall, Witness};
use sage_host::Finished;
use sage_output::{Reading, Seen, Status, Suites, View};
use sage_policy::{Millis, Outcome, UnknownReason};

/// File times are coarser than the clock.
const CLOCK_SLACK: Millis = 20;

pub fn read(
    line: &Line,
    index: usize,
    test: &TestCall,
    finished: &Finished,
    began: Millis,
) -> Reading {
    let step = &line.steps[index];
    let status = match status(step, finished) {
        Status::Known(0) if !test.status_is_true => Status::Hidden,
        status => status,
    };
    let stale = |file: &PathBuf| modified(file).is_some_and(|at| at + CLOCK_SLACK < began);
    let shown = |view| match step.through.iter().any(stale) {
        true => View::Nothing,
        false => view,
    };
    let seen = Seen {
        text: &without_own_lines(&finished.output, &line.printed),
        start_cut: finished.start_cut,
        end_cut: finished.end_cut,
        status,
        stdout: shown(step.stdout),
        stderr: shown(step.stderr),
        scope: test.scope,
        suites: suites(line, index, test, status),
        may_be_killed: test.may_be_killed
            || step.manner.may_be_killed
            || step.manner.detached
            || finished.killed,
        coverage: step.manner.coverage || test.coverage,
    };
    let mut reading = sage_output::read(&test.formats, &seen);
    if finished.killed && reading.outcome == Outcome::Unknown(UnknownReason::Hidden) {
        reading.outcome = Outcome::Unknown(UnknownReason::Interrupted);
    }
    if step.fails_fast() {
        // The tests that never ran may fail too, so these failures cannot be shown to be old.
        reading.failing.clear();
    }
    reading
}

pub fn modified(file: &std::path::Path) -> Option<Millis> {
    let time = fs::symlink_metadata(file).ok()?.modified().ok()?;
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or(Duration::ZERO);
    elapsed.as_millis().try_into().ok()
}

pub fn failed_by_status(step: &Step, finished: &Finished) -> bool {
    matches!(status(step, finished), Status::Known(1..))
}

fn status(step: &Step, finished: &Finished) -> Status {
    let lines = || finished.output.lines().map(str::trim_end);
    let told = step.witnesses.iter().filter_map(|witness| match witness {
        Witness::Marker { text, passed } => {
            let printed = lines().any(|line| line.trim() == text);
            printed.then_some(Status::Known(i32::from(!passed)))
        }
        Witness::Status {
            printed,
            zero_proves_pass,
            otherwise,
        } => {
            let code = match printed {
                None => finished.status.filter(|_| !finished.killed)?,
                Some(_) if finished.end_cut => return None,
                Some((before, after)) => lines().rev().find_map(|line| {
                    let line = line.strip_suffix(after.trim_end())?;
                    let number = match before.trim().is_empty() {
                        true => line,
                        false => line.rsplit_once(before.trim())?.1,
                    };
                    number.trim().parse::<u8>().ok().map(i32::from)
                })?,
            };
            match (code, otherwise) {
                (0, _) => zero_proves_pass.then_some(Status::Known(0)),
                (_, Blame::Sole) => Some(Status::Known(code)),
                (_, Blame::Shared) => Some(Status::Perhaps(code)),
                (_, Blame::None) => None,
            }
        }
    });
    let best = told.min_by_key(|status| !matches!(status, Status::Known(_)));
    best.unwrap_or(Status::Hidden)
}

/// The output without what the line's own `echo` printed, which could pass for a summary.
fn without_own_lines(output: &str, printed: &[String]) -> String {
    let mut lines: Vec<_> = output.lines().collect();
    for own in printed.iter().filter(|own| !own.trim().is_empty()) {
        if let Some(at) = lines.iter().rposition(|line| line == own) {
            lines.remove(at);
        }
    }
    lines.join("\n")
}

/// How many runs' summaries the output may hold, as the step at `index` must reckon.
fn suites(line: &Line, index: usize, test: &TestCall, status: Status) -> Suites {
    let (earlier, later) = (&line.steps[..index], &line.steps[index + 1..]);
    if test.several_suites {
        return Suites::Within;
    } else if line.steps[index].manner.repeated {
        return Suites::Repeated;
    }
    // Runs before a write were of other content, and take nothing from the last one's own 0.
    let mut since_a_run = earlier.iter().skip_while(|step| !step.is_test());
    let stands_alone = since_a_run.any(Step::is_writer) && !later.iter().any(Step::is_test);
    if stands_alone && status == Status::Known(0) {
        return Suites::One;
    }
    let alike = line.steps.iter().filter(|other| {
        let Does::Tool(Action::Test(TestCall { formats, .. })) = &other.does else {
            return false;
        };
        let shows = other.stdout != View::Nothing || other.stderr != View::Nothing;
        let reads_alike = formats.is_empty()
            || test.formats.is_empty()
            || formats.iter().any(|format| test.formats.contains(format));
        shows && reads_alike
    });
    // The last summary in the output need not be this step's.
    let crowded = !matches!(status, Status::Known(_)) && later.iter().any(|s| s.prints_anything);
    match alike.count() {
        0 | 1 if crowded => Suites::Repeated,
        0 | 1 => Suites::One,
        count => Suites::Exactly(count),
    }
}
