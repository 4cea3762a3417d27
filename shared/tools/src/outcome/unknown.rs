//! Judges a program that no table knows by what it printed.
//!
//! If its output has a known runner's summary, it ran tests. The danger is a summary that tells of
//! another time or place, so a line that may be showing one of those has no such run.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use sage_policy::{Language, Scope};

use super::LineEnd;
use crate::names::{is_test_dir, listed, promises_tests, tool};
use crate::output::LineKind::{Red, Verdict};
use crate::output::format::{FORMAT, Format, Shape};
use crate::output::{self, RunOutput, Status, shown_in};
use crate::paths::{expand, file_name, is_only_test_file, language_of_file, place};
use crate::{Action, Context, Invocation, Line, Step, TestCall, interpreters, runners};

/// Programs that show what happened elsewhere or earlier: on another machine, in a log or a pane, in
/// another agent's session.
const SHOW_OTHER_RUNS: &str = "ssh mosh vagrant kubectl oc adb gh glab tea act az aws gcloud fly flyctl heroku circleci \
    buildkite-agent curl wget http journalctl dmesg tmux screen zellij zcat zgrep zless bzcat xzcat gunzip unzip lnav pbpaste xclip \
    aider claude codex copilot cursor-agent gemini opencode";
/// Subcommands that do, whatever the program: `git log`, `docker logs`, `pm2 logs`.
const SHOW_HISTORY: &str = "log logs show view diff cat cat-file replay";

/// The counts that a home-made test script prints. Only a test file or a test script is read for them.
#[rustfmt::skip]
pub const HOME_MADE: Format = Format {
    name: "home-made",
    shape: Shape::Units,
    rules: &[
        (Verdict, r"(?:Failed|Failures|FAILED|failed) ?[:=] *(?<failed>[1-9]\d*)"),
        (Verdict, r"(?:^|[\s,(])(?<failed>[1-9]\d*) (?:(?:test|check|assertion)s? )?(?:failed|failures?|FAILED)(?:$|[^:=])"),
        (Verdict, r"(?:^|[\s(])(?<passed>\d+) ?/ ?(?<planned>\d+) (?:(?:test|check|assertion)s? )?(?:passed|PASSED)(?<rest_failed>)"),
        (Verdict, r"(?:Passed|PASSED|passed) ?[:=] *(?<passed>\d+)(?: ?/ ?(?<planned>\d+)(?<rest_failed>))?"),
        (Verdict, r"(?:^|[\s,(])(?<passed>\d+) (?:(?:test|check|assertion)s? )?(?:passed|PASSED)"),
        (Red, r"^\W*(?:FAIL|Traceback |\w*(?:Error|error|ERROR)\b)"),
        (Red, r"^\s*[✗✘✖❌]"),
    ],
    failure_lines: &["1 failed", "Failed: 1", "FAIL", "Error"],
    ..FORMAT
};

impl Line {
    pub fn has_unknown_step(&self) -> bool {
        self.steps.iter().any(Step::is_unknown)
    }

    /// The step that no table knows but whose output shows a test run, and that run.
    pub fn shown_run(&self, end: &LineEnd, context: &Context) -> Option<(usize, TestCall)> {
        // A summary on a line with a known run is that run's.
        let is_run = |step: &Step| step.is_test() || step.proves_tests();
        if self.steps.iter().any(is_run) {
            return None;
        }
        // The last that looks like tests, or else the last.
        let unknown = (0..self.steps.len()).filter(|at| self.steps[*at].is_unknown());
        let at = unknown.max_by_key(|at| self.steps[*at].action() != Some(&Action::UNKNOWN))?;
        let (step, text) = (&self.steps[at], self.without_own_lines(end.output));
        let behind = LazyCell::new(|| {
            step.dir()
                .map(|dir| crate::steps_behind(&step.typed, dir, context).1)
        });
        // A script such as `npm run smoke` may do nothing but start a test file.
        let in_script = || {
            shown_in(&text, &[&HOME_MADE]).first()?;
            let [inner, _] = &behind.as_ref()?[..] else {
                return None;
            };
            run_in(&text, &inner.call, context).filter(|_| inner.decides_status)
        };
        let mut test = run_in(&text, &step.call, context).or_else(in_script)?;
        let shown = self.output(at, &test.formats);
        let is_heard = [shown.stdout, shown.stderr] != [output::OutputFilter::Nothing; 2];
        let is_replay =
            output::read(&test.formats, &RunOutput::whole(&text, Status::Hidden)).replayed;
        let mut steps = self.steps.iter().chain(behind.as_ref()?);
        if !is_heard
            || is_replay
            || step.shows_old_file
            || steps.any(|it| it.may_show_another_run(end, context))
        {
            return None;
        }
        test.run_under(step.modifiers);
        Some((at, test))
    }
}

/// The run that `text` shows, if `call` printed it.
fn run_in(text: &str, call: &Invocation, context: &Context) -> Option<TestCall> {
    let dir = call.dir.as_ref().filter(|_| call.is_program())?;
    let shown = shown_in(text, &Format::all());
    if let Some(test) = wrapped_run(call, &shown, context) {
        return Some(test);
    }
    if let Some((file, language)) = test_file(call, context) {
        let formats = if shown.is_empty() {
            shown_in(text, &[&HOME_MADE])
        } else {
            shown
        };
        let is_all = call.path(call.words.last()?).as_ref() == Some(&file)
            && is_only_test_file(&file, language, context);
        let scope = if is_all { Scope::Full } else { Scope::Targeted };
        return (!formats.is_empty())
            .then(|| TestCall::new(&formats, scope, vec![place(file, Some(language), false)]));
    }
    let rows = shown
        .iter()
        .filter_map(|format| runners().find(|it| it.formats.contains(format)));
    let mut places = Vec::new();
    crate::add_new(&mut places, rows.map(|row| place(dir, row.language, false)));
    // Nothing tells which tests it chose, or how many suites it ran.
    (!places.is_empty()).then(|| TestCall {
        several_suites: true,
        ..TestCall::new(&shown, Scope::Targeted, places)
    })
}

/// The known run in the words of `call`, as in `withsecrets -- pytest -q`, if its summary is shown.
fn wrapped_run(call: &Invocation, shown: &[&Format], context: &Context) -> Option<TestCall> {
    let is_shown = |own: &&Format| {
        shown
            .iter()
            .any(|it| it == own || it.includes.contains(own))
    };
    let mut inner = call.inner_commands().filter(|_| !shown.is_empty());
    inner.find_map(|inner| {
        let inner = crate::unwrap(inner, context);
        let Action::Test(mut test) = crate::classify(&inner.call, context) else {
            return None;
        };
        test.run_under(inner.modifiers);
        (test.formats.is_empty() || test.formats.iter().any(is_shown)).then_some(test)
    })
}

/// The test file that `call` runs as a program, with its language.
fn test_file(call: &Invocation, context: &Context) -> Option<(PathBuf, Language)> {
    let file = interpreters::script_of(call).filter(|file| context.files.is_file(file))?;
    let language = language_of_file(file_name(&file))?;
    let is_test = promises_tests(file_name(&file)) || is_test_dir(file_name(file.parent()?));
    // A script that starts a runner of another language is no test of its own.
    (is_test && language != Language::Shell).then_some((file, language))
}

impl Step {
    /// Whether it runs, or shows, something on another machine or from an earlier time.
    pub fn shows_elsewhere(&self) -> bool {
        let first = self.call.args().iter().find(|it| !it.text.starts_with('-'));
        let is_program = !matches!(tool(&self.call), "echo" | "printf");
        listed(SHOW_OTHER_RUNS, self.call.program())
            || is_program && first.is_some_and(|arg| listed(SHOW_HISTORY, &arg.text))
    }

    fn may_show_another_run(&self, end: &LineEnd, context: &Context) -> bool {
        const MOST_FILES: usize = 16;
        let is_old_log = |file: &Path| {
            let text = context.files.read(file);
            let has_summary = |text: String| !shown_in(&text, &Format::all()).is_empty();
            // A log that is too large to read is still a log.
            context.files.is_file(file)
                && (end.is_stale)(file)
                && text.map_or(listed("*.log *.out *.txt", file_name(file)), has_summary)
        };
        let value = |arg: &crate::Word| arg.part(arg.text.rsplit('=').next().unwrap_or_default());
        let named = |arg| expand(&self.call, &value(arg), context);
        let files = self.call.args().iter().filter_map(named).flatten();
        self.shows_elsewhere()
            || interpreters::has_inline_code(&self.call)
            || files.take(MOST_FILES).any(|file| is_old_log(&file))
    }
}
