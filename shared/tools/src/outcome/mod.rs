//! Puts together what a finished line shows of its test steps.

mod unknown;

use std::path::Path;

use sage_policy::{Outcome, Scope, UnknownReason};
use sage_shell::{FailureOwner, StatusSource, VisibleOutput};

use crate::output::{self, Format, OutputFilter, Reading, RunOutput, Status, Suites};
use crate::{Line, Step, TestCall};

/// What is known of a line that has ended.
#[derive(Clone, Copy)]
pub struct LineEnd<'a> {
    /// Both streams together.
    pub output: &'a str,
    /// Whether the start, or the end, of the output was dropped.
    pub start_cut: bool,
    pub end_cut: bool,
    pub status: Option<i32>,
    /// Whether the host ended it.
    pub killed: bool,
    /// Whether a file was last written before the line began.
    pub is_stale: &'a dyn Fn(&Path) -> bool,
}

impl TestCall {
    /// The outcome of this run, from its own status and its own unfiltered output.
    pub fn read(&self, text: &str, start_cut: bool, status: i32) -> Reading {
        self.judge(&RunOutput {
            start_cut,
            ..self.seen(text, Status::Known(status))
        })
    }

    fn seen<'a>(&self, text: &'a str, status: Status) -> RunOutput<'a> {
        let status = match status {
            Status::Known(0) if !self.status_is_true => Status::Hidden,
            status => status,
        };
        RunOutput {
            scope: self.scope,
            suites: if self.several_suites {
                Suites::Within
            } else {
                Suites::One
            },
            may_be_killed: self.may_be_killed,
            coverage: self.coverage,
            ..RunOutput::whole(text, status)
        }
    }

    fn judge(&self, seen: &RunOutput) -> Reading {
        let mut reading = output::read(&self.formats, seen);
        // A test script that shows no known runner may count for itself.
        let is_hidden = reading.outcome == Outcome::Unknown(UnknownReason::Hidden);
        if is_hidden
            && self.formats.is_empty()
            && reading.counts.is_none()
            && seen.status == Status::Hidden
        {
            let own = output::read(&[&unknown::HOME_MADE], seen);
            if own.outcome == Outcome::Passed {
                reading = own;
            }
        }
        if self.fails_fast {
            // The tests that never ran may fail too, so these failures cannot be shown to be old.
            reading.failing.clear();
        }
        reading
    }
}

impl Line {
    /// The outcome of `test`, which the step at `index` ran.
    pub fn read_run(&self, index: usize, test: &TestCall, end: &LineEnd) -> Reading {
        let mut output = self.output(index, &test.formats);
        let is_stale = output.files.iter().any(|file| (end.is_stale)(file));
        if is_stale {
            (output.stdout, output.stderr) = (OutputFilter::Nothing, OutputFilter::Nothing);
        }
        let text = self.without_own_lines(end.output);
        let status = match self.status_of(index, end) {
            Status::Hidden if self.is_closed(index, test, &output, end) => Status::Known(0),
            status => status,
        };
        let seen = test.seen(&text, status);
        let mut reading = test.judge(&RunOutput {
            start_cut: end.start_cut,
            end_cut: end.end_cut,
            stdout: output.stdout,
            stderr: output.stderr,
            suites: self.suites(index, test, seen.status),
            may_be_killed: test.may_be_killed || self.steps[index].modifiers.detached || end.killed,
            ..seen
        });
        if end.killed && reading.outcome == Outcome::Unknown(UnknownReason::Hidden) {
            reading.outcome = Outcome::Unknown(UnknownReason::Interrupted);
        }
        reading
    }

    /// The outcome of a line that is a project's whole test command, whatever its steps are.
    pub fn read_all_runs(&self, text: &str, start_cut: bool, status: i32) -> Reading {
        let mut all = TestCall::new(&[], Scope::Full, Vec::new());
        let mut first = None;
        for (at, step) in self.steps.iter().enumerate() {
            let Some(test) = step.test() else { continue };
            all.include(test);
            all.status_is_true &= step.decides_status;
            all.several_suites |= first.is_some();
            first.get_or_insert_with(|| self.output(at, &test.formats));
        }
        all.several_suites |= first.is_none();
        all.judge(&RunOutput {
            start_cut,
            stdout: first.as_ref().map_or(OutputFilter::Whole, |it| it.stdout),
            stderr: first.as_ref().map_or(OutputFilter::Whole, |it| it.stderr),
            ..all.seen(text, Status::Known(status))
        })
    }

    /// What reaches the line's output of a step that reports in these formats.
    pub fn output(&self, index: usize, formats: &[&'static Format]) -> VisibleOutput {
        self.wiring
            .output(index, &|args| output::through_grep(formats, args))
    }

    /// A step's exit status, as far as the line's own status or its `echo`s give it away.
    pub fn status_of(&self, index: usize, end: &LineEnd) -> Status {
        let sources = self.wiring.status_sources(index);
        let lines = || end.output.lines().map(str::trim_end);
        let told = sources.iter().filter_map(|source| match source {
            StatusSource::Marker { text, passed } => {
                let printed = lines().any(|line| line.trim() == text);
                printed.then_some(Status::Known(i32::from(!passed)))
            }
            StatusSource::Status {
                printed,
                zero_proves_pass,
                otherwise,
            } => {
                let code = match printed {
                    None => end.status.filter(|_| !end.killed)?,
                    Some(_) if end.end_cut => return None,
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
                    (_, FailureOwner::Sole) => Some(Status::Known(code)),
                    (_, FailureOwner::Shared) => Some(Status::Perhaps(code)),
                    (_, FailureOwner::None) => None,
                }
            }
        });
        let best = told.min_by_key(|status| !matches!(status, Status::Known(_)));
        best.unwrap_or(Status::Hidden)
    }

    /// Whether the output ends in the closing line of `test`, which no other step can have printed.
    fn is_closed(
        &self,
        index: usize,
        test: &TestCall,
        shown: &VisibleOutput,
        end: &LineEnd,
    ) -> bool {
        let Some(closing) = test.closing_line else {
            return false;
        };
        let sees_end = |filter| matches!(filter, OutputFilter::Whole | OutputFilter::Tail(_));
        let is_alone = (0..self.steps.len()).all(|at| at == index || self.wiring.feeds(index, at));
        let last = end.output.trim_end().lines().last().unwrap_or_default();
        // A filter that matches no test exits 0, so a targeted run must show its counts.
        test.scope == Scope::Full
            && is_alone
            && !self.steps[index].modifiers.repeated
            && !end.end_cut
            && sees_end(shown.stdout)
            && sees_end(shown.stderr)
            && output::plain(last).starts_with(closing)
    }

    /// The output without what the line's own `echo` printed, which could pass for a summary.
    fn without_own_lines(&self, output: &str) -> String {
        let mut lines: Vec<_> = output.lines().collect();
        for own in self.wiring.printed().filter(|own| !own.trim().is_empty()) {
            if let Some(at) = lines.iter().rposition(|line| *line == own) {
                lines.remove(at);
            }
        }
        lines.join("\n")
    }

    /// How many runs' summaries the output may hold, from the point of view of the step at `index`.
    fn suites(&self, index: usize, test: &TestCall, status: Status) -> Suites {
        let (earlier, later) = (&self.steps[..index], &self.steps[index + 1..]);
        if test.several_suites {
            return Suites::Within;
        } else if self.steps[index].modifiers.repeated {
            return Suites::Repeated;
        }
        // Runs before a write were of other content, and take nothing from the last one's own 0.
        let mut since_a_run = earlier.iter().skip_while(|step| !step.is_test());
        let stands_alone = since_a_run.any(Step::is_writer) && !later.iter().any(Step::is_test);
        if stands_alone && status == Status::Known(0) {
            return Suites::One;
        }
        let alike = self.steps.iter().enumerate().filter(|(at, other)| {
            let Some(TestCall { formats, .. }) = other.test() else {
                return false;
            };
            let output = self.output(*at, formats);
            let shows = [output.stdout, output.stderr] != [OutputFilter::Nothing; 2];
            let reads_alike = formats.is_empty()
                || test.formats.is_empty()
                || formats.iter().any(|format| test.formats.contains(format));
            shows && reads_alike
        });
        // The last summary in the output need not be this step's.
        let prints_anything = |step: &Step| step.shows_old_file || step.is_unknown();
        let crowded = !matches!(status, Status::Known(_)) && later.iter().any(prints_anything);
        match alike.count() {
            0 | 1 if crowded => Suites::Repeated,
            0 | 1 => Suites::One,
            count => Suites::Exactly(count),
        }
    }
}
