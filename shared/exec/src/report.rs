//! What came of running a plan.

use std::time::Duration;

use sage_policy::{Counts, RepoPath, UnknownReason};
use sage_project::Phase;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunReport {
    /// Each command that was run, in order.
    pub steps: Vec<StepResult>,
    /// The phases that the plan has commands for, and that were not asked for.
    pub left_out: Vec<Phase>,
    /// The commands that were not run, because they would reach outside the project.
    pub skipped: Vec<Skipped>,
    /// What else the person should know.
    pub notes: Vec<String>,
    /// The plan's root within its work tree, where it is not the whole of that.
    pub part: Option<RepoPath>,
    pub conclusion: Conclusion,
}

impl RunReport {
    /// Whether it speaks for less than all phases of the whole work tree.
    pub fn is_partial(&self) -> bool {
        !self.left_out.is_empty() || !self.skipped.is_empty() || self.part.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    Failed,
    /// Nothing failed, but a suite ran no test, or there was neither a test nor a server.
    NothingToVerify,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepResult {
    /// The recipe's name and directory.
    pub recipe: String,
    pub dir: RepoPath,
    pub phase: Phase,
    pub command: String,
    pub ending: StepEnd,
    /// `None` if we ended it, or it never began.
    pub exit_code: Option<i32>,
    pub duration: Duration,
    pub counts: Option<Counts>,
    /// The last lines of its output, safe to print.
    pub tail: String,
    pub readiness: Option<Readiness>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub dir: RepoPath,
    pub phase: Phase,
    pub command: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Readiness {
    pub url: String,
    /// The HTTP status of the last answer.
    pub status: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StepEnd {
    #[error("passed")]
    Passed,
    #[error("failed with exit status {0}")]
    Failed(i32),
    #[error("tests failed, though the exit status is 0")]
    RedSummary,
    /// A test command that neither passed nor failed.
    #[error("{}", why_unproven(*.0))]
    Unproven(UnknownReason),
    #[error("timed out after {0:?}")]
    TimedOut(Duration),
    #[error("interrupted")]
    Interrupted,
    #[error("could not start: {0}")]
    CannotStart(String),
    #[error("port {0} is already in use")]
    PortTaken(u16),
    #[error("the server exited with status {0} before it was ready")]
    ServerExited(i32),
    #[error("the server answered HTTP {0}")]
    ServerError(u16),
    #[error("timed out: the server did not answer within {0:?}")]
    NotReady(Duration),
    #[error("the server may still be running: `{0}` failed")]
    NotStopped(String),
}

impl StepEnd {
    /// Whether the tests ran, but showed nothing.
    pub fn is_empty(&self) -> bool {
        use UnknownReason::{AllSkipped, Hidden, NoTests};
        matches!(self, Self::Unproven(NoTests | AllSkipped | Hidden))
    }

    pub fn is_failure(&self) -> bool {
        *self != Self::Passed && !self.is_empty()
    }
}

fn why_unproven(reason: UnknownReason) -> &'static str {
    match reason {
        UnknownReason::NoTests => "no test ran",
        UnknownReason::AllSkipped => "every test was skipped",
        UnknownReason::NeverStarted => "the test runner could not start",
        UnknownReason::Interrupted => "the tests were cut short",
        _ => "the command hides whether its tests passed",
    }
}
