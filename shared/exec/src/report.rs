//! What came of running a plan.

use std::fmt;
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepEnd {
    Passed,
    /// With this exit code.
    Failed(i32),
    /// The runner reported failures and exited 0.
    RedSummary,
    /// A test command that neither passed nor failed.
    Unproven(UnknownReason),
    TimedOut(Duration),
    Interrupted,
    CannotStart(String),
    PortTaken(u16),
    /// With this exit code, before it answered.
    ServerExited(i32),
    /// With this HTTP status.
    ServerError(u16),
    NotReady(Duration),
    /// The server answered, but this command failed to stop it.
    NotStopped(String),
}

impl StepEnd {
    /// Whether the tests ran, but showed nothing.
    pub fn is_empty(&self) -> bool {
        matches!(
            self,
            Self::Unproven(
                UnknownReason::NoTests | UnknownReason::AllSkipped | UnknownReason::Hidden
            )
        )
    }

    pub fn is_failure(&self) -> bool {
        *self != Self::Passed && !self.is_empty()
    }
}

impl fmt::Display for StepEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => write!(f, "passed"),
            Self::Failed(code) => write!(f, "failed with exit status {code}"),
            Self::RedSummary => write!(f, "tests failed, though the exit status is 0"),
            Self::Unproven(UnknownReason::NoTests) => write!(f, "no test ran"),
            Self::Unproven(UnknownReason::AllSkipped) => write!(f, "every test was skipped"),
            Self::Unproven(UnknownReason::NeverStarted) => {
                write!(f, "the test runner could not start")
            }
            Self::Unproven(UnknownReason::Interrupted) => write!(f, "the tests were cut short"),
            Self::Unproven(_) => write!(f, "the command hides whether its tests passed"),
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
            Self::Interrupted => write!(f, "interrupted"),
            Self::CannotStart(cause) => write!(f, "could not start: {cause}"),
            Self::PortTaken(port) => write!(f, "port {port} is already in use"),
            Self::ServerExited(code) => write!(
                f,
                "the server exited with status {code} before it was ready"
            ),
            Self::ServerError(status) => write!(f, "the server answered HTTP {status}"),
            Self::NotStopped(stop) => write!(f, "the server may still be running: `{stop}` failed"),
            Self::NotReady(limit) => {
                write!(f, "timed out: the server did not answer within {limit:?}")
            }
        }
    }
}
