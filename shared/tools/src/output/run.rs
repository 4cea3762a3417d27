//! What is known of a finished run, and what is read from it.

use sage_policy::{Counts, Outcome, Scope};
use sage_shell::OutputFilter;

#[derive(Clone, Copy, Debug)]
pub struct RunOutput<'a> {
    /// The tool call's output, both streams together. Other steps of the line may have added to it.
    pub text: &'a str,
    /// Whether the start of `text` was dropped, by the host or by our own limit.
    pub start_cut: bool,
    /// Whether the host dropped the end of `text`.
    pub end_cut: bool,
    pub status: Status,
    /// How much of the runner's standard output reaches `text`.
    pub stdout: OutputFilter,
    /// How much of its standard error does. Under `2>&1` it is the same as `stdout`.
    pub stderr: OutputFilter,
    pub scope: Scope,
    pub suites: Suites,
    /// Whether something such as `timeout` may have ended the runner without a word.
    pub may_be_killed: bool,
    /// Whether the command asks for coverage, whose threshold can fail a run of green tests.
    pub coverage: bool,
}

impl<'a> RunOutput<'a> {
    /// One full run, with nothing between it and `text`.
    pub fn whole(text: &'a str, status: Status) -> Self {
        Self {
            text,
            start_cut: false,
            end_cut: false,
            status,
            stdout: OutputFilter::Whole,
            stderr: OutputFilter::Whole,
            scope: Scope::Full,
            suites: Suites::One,
            may_be_killed: false,
            coverage: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The runner's own exit status.
    Known(i32),
    /// The line failed with this status, which is the runner's or another step's.
    Perhaps(i32),
    Hidden,
}

/// How many runs have their output in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suites {
    /// One, so only the last summary is the runner's.
    One,
    /// This many steps of the line, each with the same filter on its own output.
    Exactly(usize),
    /// A loop: any number of steps, each with the same filter on its own output.
    Repeated,
    /// One step that runs any number of suites, such as `npm test --workspaces` or a script.
    Within,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub outcome: Outcome,
    pub counts: Option<Counts>,
    /// The names of the failing tests. Empty unless every failure of the run has a name here.
    pub failing: Vec<String>,
    /// Whether the runner, having named these failures, may have left later binaries or modules
    /// unrun. Such a run shows no more than a targeted one.
    pub stopped_early: bool,
    /// Whether a task runner took every result from its cache, so that no test ran just now.
    pub replayed: bool,
}
