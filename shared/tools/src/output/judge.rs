//! Weighs the status against what the output shows.

use sage_policy::{Counts, Outcome, Scope, UnknownReason};

use crate::output::format::{INTERRUPTED, LineKind, NEVER_STARTED, NO_TESTS, Shape};
use crate::output::scan::{Risks, Scan};
use crate::output::text::Text;
use crate::output::{Format, OutputFilter, Reading, RunOutput, Status, Suites, names};

/// Reads a run's outcome. `formats` is empty for a script whose runner is not known.
pub fn read(formats: &[&'static Format], output: &RunOutput) -> Reading {
    let text = Text::new(output, line_prefix(formats, output.text));
    let run = Run::new(formats, output, &text);
    let outcome = match output.status {
        _ if run.has_red_summary() => Outcome::Failed,
        Status::Known(0) => run.pass(),
        Status::Known(status) => run
            .reason_for_no_result(Some(status))
            .map_or(Outcome::Failed, Outcome::Unknown),
        Status::Perhaps(_) | Status::Hidden => run.by_output(),
    };
    let failing = run.failing(outcome);
    let counts = run.counts();
    Reading {
        outcome,
        counts: (counts != Counts::default()).then_some(counts),
        stopped_early: !failing.is_empty() && run.runners.iter().any(names::stopped_early),
        failing,
        replayed: run.common.has(LineKind::Replayed),
    }
}

/// The prefix of a task runner that is among `formats`, or of mise behind an unknown script.
fn line_prefix(formats: &[&'static Format], text: &str) -> Option<&'static str> {
    if formats.is_empty() && text.contains("] Finished in ") {
        return crate::scripts::MISE.line_prefix;
    }
    formats.iter().find_map(|format| format.line_prefix)
}

/// Whether a text has one of the words without which no runner reports a passed test. Most other
/// programs' output has none, and is spared each format's patterns.
pub fn speaks_of_tests(text: &str) -> bool {
    const WORDS: &str = "pass ok test succe example spec check assert congratulations flaky [100%]";
    let text = text.to_ascii_lowercase();
    WORDS.split(' ').any(|word| text.contains(word))
}

/// Those of `formats` in which the end of `text` has a summary that counts a passed test.
pub fn shown_in(text: &str, formats: &[&'static Format]) -> Vec<&'static Format> {
    const SEARCHED_BYTES: usize = 16 << 10;
    let start = text.ceil_char_boundary(text.len().saturating_sub(SEARCHED_BYTES));
    if !speaks_of_tests(&text[start..]) {
        return Vec::new();
    }
    let output = RunOutput::whole(&text[start..], Status::Hidden);
    let text = Text::new(&output, line_prefix(&[], text));
    let ends =
        |scan: &Scan| scan.has(LineKind::Success) || scan.summaries.iter().any(|it| it.has_verdict);
    let scans = formats
        .iter()
        .map(|format| Scan::new(format, &text, &output));
    let mut shown: Vec<_> = scans
        .filter(|it| it.ran_tests() && ends(it))
        .map(|it| it.format)
        .collect();
    let included: Vec<_> = shown.iter().flat_map(|format| format.includes).collect();
    shown.retain(|format| !included.contains(&format) && !matches!(format.shape, Shape::Wrapper));
    shown
}

/// The reason that a shell's or `timeout`'s status stands for, whatever the runner.
fn reason_of_status(status: i32) -> Option<UnknownReason> {
    match status {
        126 | 127 => Some(UnknownReason::NeverStarted),
        // `timeout`, then SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM, as a shell or Python has them.
        124 | 129 | 130 | 137 | 141 | 143 | -1 | -2 | -9 | -13 | -15 => {
            Some(UnknownReason::Interrupted)
        }
        _ => None,
    }
}

fn finishes(scans: &[Scan]) -> usize {
    scans.iter().map(Scan::finishes).sum()
}

struct Run<'a> {
    formats: &'a [&'static Format],
    output: &'a RunOutput<'a>,
    text: &'a Text,
    suites: Suites,
    risks: Risks,
    runners: Vec<Scan>,
    /// tox, turbo and the like.
    wrappers: Vec<Scan>,
    /// The shell, make, npm and coverage tools.
    common: Scan,
}

impl<'a> Run<'a> {
    fn new(formats: &'a [&'static Format], output: &'a RunOutput, text: &'a Text) -> Self {
        let is_named = |format: &Format| formats.contains(&format);
        let is_wrapper = |format: &Format| matches!(format.shape, Shape::Wrapper);
        let guesses = formats.iter().all(|format| is_wrapper(format));
        let tried = if guesses { &Format::all() } else { formats };
        let mut scans: Vec<_> = tried.iter().map(|it| Scan::new(it, text, output)).collect();
        let active = scans.iter().filter(|scan| scan.is_active());
        let included: Vec<_> = active.flat_map(|scan| scan.format.includes).collect();
        scans.retain(|scan| !included.contains(&&scan.format));

        let (mut wrappers, mut runners): (Vec<_>, Vec<_>) =
            scans.into_iter().partition(|scan| is_wrapper(scan.format));
        wrappers
            .retain(|scan| is_named(scan.format) || scan.is_active() || scan.has(LineKind::Red));
        let suites = match output.suites {
            Suites::One if text.test_tasks > 1 || !wrappers.is_empty() => Suites::Within,
            suites => suites,
        };
        if suites == Suites::One {
            runners.iter_mut().for_each(Scan::keep_last_summary);
        }
        let line_status = match output.status {
            Status::Perhaps(status) => Some(status),
            _ => None,
        };
        Self {
            formats,
            output,
            text,
            suites,
            risks: Risks {
                killed: output.may_be_killed
                    || line_status.and_then(reason_of_status) == Some(UnknownReason::Interrupted),
                coverage: output.coverage || line_status.is_some(),
            },
            runners,
            wrappers,
            common: Scan::new(&super::common::COMMON, text, output),
        }
    }

    /// The runners and their wrappers.
    fn own(&self) -> impl Iterator<Item = &Scan> {
        self.runners.iter().chain(&self.wrappers)
    }

    /// The runners that are seen to have started.
    fn active(&self) -> impl Iterator<Item = &Scan> {
        self.runners.iter().filter(|scan| scan.is_active())
    }

    fn has(&self, kind: LineKind) -> bool {
        self.own().any(|scan| scan.has(kind)) || self.common.has(kind)
    }

    fn is_whole(&self) -> bool {
        [self.output.stdout, self.output.stderr].map(|filter| self.text.actual(filter))
            == [OutputFilter::Whole; 2]
    }

    fn counts(&self) -> Counts {
        self.runners.iter().map(Scan::counts).sum()
    }

    fn ran_tests(&self) -> bool {
        self.runners.iter().any(Scan::ran_tests)
    }

    fn has_red_summary(&self) -> bool {
        // With the end cut off, the runner's own summary is not among those in view.
        let is_overruled = self.output.end_cut && self.output.status == Status::Known(0);
        !is_overruled && self.runners.iter().any(Scan::is_red)
    }

    /// The outcome of a run that nothing shows to be red.
    fn pass(&self) -> Outcome {
        if self.output.end_cut {
            return Outcome::Passed;
        }
        if self.active().any(|scan| scan.has(INTERRUPTED)) {
            return Outcome::Unknown(UnknownReason::Interrupted);
        }
        // A filter that misses exits 0 in most runners, so a targeted run must show its counts.
        let counts_are_lost = !self.ran_tests()
            && self.wrappers.is_empty()
            && self.runners.iter().any(|scan| !scan.summaries.is_empty());
        let is_unproven = counts_are_lost && self.output.scope == Scope::Targeted;
        let unproven = is_unproven.then_some(UnknownReason::Hidden);
        let reason = self.no_tests_ran().or(unproven);
        reason.map_or(Outcome::Passed, Outcome::Unknown)
    }

    /// Whether the output shows that no test ran.
    fn no_tests_ran(&self) -> Option<UnknownReason> {
        let shown = self.runners.iter().any(Scan::shows_no_tests);
        let is_empty = match self.suites {
            // Each step will be credited with this reading, so each must have earned it.
            Suites::Exactly(_) => {
                let once = self.runners.iter().filter(|scan| scan.sums_up_once());
                let mut summaries = once.flat_map(|scan| &scan.summaries);
                shown || summaries.any(|summary| summary.is_counted && summary.counts().passed == 0)
            }
            _ if self.ran_tests() => false,
            _ if self.wrappers.iter().any(Scan::shows_no_tests) => true,
            _ if self.common.has(NO_TESTS) => true,
            Suites::One | Suites::Repeated => shown,
            Suites::Within => shown && self.is_whole(),
        };
        let all_skipped = self.counts().skipped > 0;
        is_empty.then_some(if all_skipped {
            UnknownReason::AllSkipped
        } else {
            UnknownReason::NoTests
        })
    }

    /// Why a run that did not succeed is no failure of the code.
    fn reason_for_no_result(&self, status: Option<i32>) -> Option<UnknownReason> {
        if let Some(reason) = status.and_then(reason_of_status) {
            return Some(reason);
        }
        if self.has(LineKind::Fatal) {
            return None;
        }
        // `head` closes the pipe, and the runner dies of it with a status of its own choosing.
        let is_cut_by_head = matches!(self.text.actual(self.output.stdout), OutputFilter::Head(_))
            && (self.common.has(LineKind::BrokenPipe)
                || status.is_some() && !self.has(LineKind::Red));
        if is_cut_by_head || self.has(INTERRUPTED) {
            return Some(UnknownReason::Interrupted);
        }
        if self.ran_tests() {
            return None;
        }
        // The shell's complaints may be about any step, so they yield to a sign of the runner.
        let is_heard = |scan: &Scan| scan.is_active() || scan.has(LineKind::Red);
        if self.own().any(|scan| scan.has(NEVER_STARTED))
            || self.common.has(NEVER_STARTED) && !self.runners.iter().any(is_heard)
        {
            return Some(UnknownReason::NeverStarted);
        }
        // Those that report unit by unit exit 0 when they find no tests, unless they say otherwise.
        let is_empty =
            |scan: &Scan| scan.sums_up_once() && !scan.has(LineKind::Red) && scan.shows_no_tests();
        let may_be_empty = self.has(NO_TESTS) || self.runners.iter().any(is_empty);
        let statuses = match (&self.runners[..], self.suites) {
            ([only], Suites::One) => only.format.statuses,
            _ => &[],
        };
        let by_status = statuses.iter().find(|pair| Some(pair.0) == status);
        let by_output = may_be_empty.then(|| self.no_tests_ran()).flatten();
        by_output.or(by_status.map(|pair| pair.1))
    }

    /// The outcome of a run whose status is hidden.
    fn by_output(&self) -> Outcome {
        if let Some(reason) = self.reason_for_no_result(None) {
            return Outcome::Unknown(reason);
        }
        if self.has(LineKind::Fatal) || self.has(LineKind::Red) {
            return Outcome::Failed;
        }
        if self.is_conclusive() {
            return self.pass();
        }
        let is_unfinished = self
            .runners
            .iter()
            .any(|scan| scan.is_unfinished(self.risks));
        Outcome::Unknown(if self.risks.killed && is_unfinished {
            UnknownReason::Interrupted
        } else {
            self.no_tests_ran().unwrap_or(UnknownReason::Hidden)
        })
    }

    /// Whether every suite is seen to finish, through a filter that would have shown a failure.
    fn is_conclusive(&self) -> bool {
        if self.output.end_cut || self.text.damaged {
            return false;
        }
        let active: Vec<&Scan> = self.active().collect();
        let is_script = self.formats.is_empty();
        if is_script && active.iter().all(|scan| scan.summaries.is_empty()) && !self.ran_tests() {
            return false;
        }
        let last_line = self.own().filter_map(Scan::last_line).max();
        let goes_on = is_script || self.suites != Suites::One;
        if self.common.has_after(LineKind::Start, last_line)
            || goes_on && self.common.has_after(LineKind::Trouble, last_line)
        {
            return false;
        }
        let has_total = !self.wrappers.is_empty();
        let pnpm_is_done =
            self.text.test_tasks > 0 && self.common.has(LineKind::End) && self.common.sees_end();
        let all_finish = match self.output.suites {
            Suites::Exactly(steps) if has_total => finishes(&self.wrappers) >= steps,
            Suites::Exactly(steps) => finishes(&self.runners) >= steps,
            Suites::Repeated => !self.risks.killed,
            _ if self.suites == Suites::One => true,
            Suites::One if has_total => true,
            _ if has_total && !is_script => true,
            _ if self.risks.killed => false,
            _ if pnpm_is_done => return self.ran_tests(),
            _ => self.is_whole(),
        };
        let is_conclusive = |scan: &Scan| scan.is_conclusive(self.risks);
        if has_total {
            return all_finish && self.wrappers.iter().all(is_conclusive);
        }
        let needs_counts = self.output.scope == Scope::Targeted
            && !self.ran_tests()
            && active.iter().any(|scan| !scan.format.fails_on_no_match);
        all_finish && !needs_counts && !active.is_empty() && self.active().all(is_conclusive)
    }

    /// The failing tests' names, if they are all that went wrong.
    fn failing(&self, outcome: Outcome) -> Vec<String> {
        let all_in_view = match self.suites {
            Suites::One => true,
            Suites::Exactly(steps) => finishes(&self.runners) >= steps && self.wrappers.is_empty(),
            // One of the suites may have failed without a summary, or never been reached.
            Suites::Repeated | Suites::Within => false,
        };
        let was_stopped = matches!(self.output.status, Status::Known(status) if reason_of_status(status).is_some());
        let incomplete = [LineKind::Fatal, LineKind::Bail, INTERRUPTED];
        if outcome != Outcome::Failed
            || !all_in_view
            || was_stopped
            || self.text.damaged
            || incomplete.iter().any(|&kind| self.has(kind))
        {
            return Vec::new();
        }
        let red = self
            .runners
            .iter()
            .filter(|scan| scan.is_red() || scan.has(LineKind::Red));
        let lists: Option<Vec<_>> = red
            .map(|scan| names::failing(scan, self.text, self.risks))
            .collect();
        lists.unwrap_or_default().concat()
    }
}
