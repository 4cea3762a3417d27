//! What is said of a commit.

use std::fmt::{self, Display};

use super::weakened;
use crate::text::within_limit;
use crate::{
    Audience, Cause, CommitId, Failure, Gap, Note, ShellDir, TestCommand, UnknownReason, Verdict,
    quoted, some_of,
};

/// No more projects than this are named, or have their own commands advised.
const MOST_PROJECTS: usize = 3;

impl Verdict {
    /// Why it blocks, in one line.
    pub fn reason(&self) -> String {
        let named = self.gaps.iter().take(MOST_PROJECTS);
        let mut reasons: Vec<_> = named.map(|gap| self.reason_for(gap)).collect();
        let more = self.gaps.len() - reasons.len();
        reasons.extend((more > 0).then(|| format!("and {more} more projects lack a run")));
        let unguarded = self.notes.iter().find_map(|note| match note {
            Note::Unguarded { command } => Some(quoted(command)),
            _ => None,
        });
        match unguarded {
            Some(tests) => format!(
                "this line would commit even if {tests} failed, and {}",
                reasons.join("; ")
            ),
            None => reasons.join("; "),
        }
    }

    fn reason_for(&self, gap: &Gap) -> String {
        let paths = match gap.paths.is_empty() {
            true => "code".to_owned(),
            false => some_of(&gap.paths),
        };
        match &gap.cause {
            Cause::Stale if gap.commands.is_empty() && !gap.unstaged.is_empty() => format!(
                "the staged version of {paths} is not the tested one, and has been out of date \
                 since the last test run"
            ),
            Cause::Stale => format!("{paths} changed since the last test run"),
            Cause::Moved => format!("HEAD brought other code since the last test run: {paths}"),
            Cause::NoRun => format!("{paths} changed, and no test run in this session covers that"),
            Cause::OtherProject { command } => {
                let command = quoted(command);
                format!("{paths} changed, and {command} tested another project")
            }
            Cause::Uncounted { command, reason } => {
                let command = quoted(command);
                format!("{paths} changed, and {command} did not count: {reason}")
            }
            Cause::TargetedOnly { command } => format!(
                "{paths} changed, and {} ran only some tests, where this repo asks for all",
                quoted(command)
            ),
            Cause::CheckMissing { command } => format!(
                "{paths} changed, and this repo asks that {} pass too",
                quoted(command)
            ),
            Cause::Failed(failure) | Cause::CheckFailed(failure) => {
                format!("{failure} on this version of {paths}")
            }
            Cause::Silenced(findings) => weakened::silenced(findings),
            Cause::Unwritten => format!(
                "{paths} would have changed since the last test run, by {} on the same line",
                quoted(self.writer.as_deref().unwrap_or_default())
            ),
        }
    }

    /// The one command that runs the missing tests, if there is one.
    pub fn test_command(&self, at: &ShellDir) -> Option<String> {
        let is_long = self.gaps.len() > MOST_PROJECTS && self.advises_a_run();
        match is_long {
            true => Some(at.commands([&TestCommand::all_missing()])),
            false => self
                .advises_a_run()
                .then(|| at.commands(&self.missing_runs())),
        }
    }

    pub(super) fn run_or_fix(&self, tests: &str) -> String {
        match (self.has_failure(), self.audience) {
            (true, _) => format!("fix the failure and run the tests ({})", quoted(tests)),
            (false, Audience::Agent) => super::run_them(tests),
            (false, Audience::Person) => format!("run the tests ({})", quoted(tests)),
        }
    }

    /// What clears the block.
    pub fn next_step(&self, at: &ShellDir) -> String {
        if (self.gaps.iter()).any(|gap| matches!(gap.cause, Cause::Silenced(_))) {
            return weakened::NEXT_STEP.to_owned();
        }
        let unstaged: Vec<_> = self.unstaged().collect();
        let stage = (!unstaged.is_empty()).then(|| at.stage(&unstaged));
        let fix = match self.has_failure() && stage.is_none() {
            true => "fix the failure and ",
            false => "",
        };
        match (&self.writer, stage, self.test_command(at)) {
            (Some(_), _, Some(tests)) => format!(
                "split the line: make the change by itself, {fix}run the tests ({}), then commit",
                quoted(&tests)
            ),
            (None, None, Some(tests)) => format!("{}, then commit again", self.run_or_fix(&tests)),
            (None, Some(stage), Some(tests)) => format!(
                "tests see the work tree, so stage it and run the tests ({}), then commit again",
                quoted(&format!("{stage} && {tests}"))
            ),
            (None, Some(stage), None) if !self.lacks_runner() => format!(
                "stage the tested version ({}) and commit again, with no need to run the tests",
                quoted(&stage)
            ),
            _ if self.audience == Audience::Person => {
                "run the tests through `sage-verify run -- COMMAND`, if you know a way".to_owned()
            }
            _ => super::NO_KNOWN_WAY.to_owned(),
        }
    }

    fn lacks_runner(&self) -> bool {
        let no_runner = |note: &Note| matches!(note, Note::NoRunner { .. });
        self.notes.iter().any(no_runner)
    }

    fn told_notes(&self) -> impl Iterator<Item = String> {
        let notes = self
            .notes
            .iter()
            .filter(|it| self.audience == Audience::Person || it.concerns_agent());
        notes.map(|note| note.text(self.audience))
    }

    /// The notes, each on a line of its own.
    pub(super) fn note_lines(&self) -> String {
        self.told_notes()
            .map(|note| format!("\nnote: {note}"))
            .collect()
    }

    /// What a refused commit is told.
    pub fn block_message(&self, at: &ShellDir) -> String {
        let (reason, hint, notes) = (self.reason(), self.next_step(at), self.note_lines());
        within_limit(&format!(
            "sage-verify: commit blocked: {reason}\nhint: {hint}{notes}"
        ))
    }

    /// What is said of a commit that has landed although it would have been blocked, and of `more`
    /// like it from the same call.
    pub fn escape_message(&self, commit: &CommitId, more: usize, at: &ShellDir) -> String {
        let tests = self.test_command(at);
        let tests = tests.map_or(String::new(), |tests| format!(" ({})", quoted(&tests)));
        let others = if more > 0 {
            format!(", like {more} before it")
        } else {
            String::new()
        };
        within_limit(&format!(
            "sage-verify: commit {} landed unverified{others}: {}\n\
             hint: run the tests{tests} now, fix what fails, and tell the user",
            commit.short(),
            self.reason()
        ))
    }

    /// What an allowed commit is told, which is usually nothing.
    pub fn allow_message(&self) -> Option<String> {
        let lines: Vec<_> = self
            .told_notes()
            .map(|note| format!("sage-verify: {note}"))
            .collect();
        (!lines.is_empty()).then(|| within_limit(&lines.join("\n")))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed", quoted(&self.command))?;
        if !self.tests.is_empty() {
            write!(f, " ({})", some_of(&self.tests))?;
        }
        Ok(())
    }
}

impl Display for UnknownReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoTests => "no tests ran",
            Self::AllSkipped => "every test was skipped",
            Self::Interrupted => "it was stopped before it finished",
            Self::NeverStarted => "the test runner never started",
            Self::Hidden => "the line hides its exit status, and its output does not show a pass",
            Self::WrittenAround => "the same line changed files both before and after it",
        })
    }
}
