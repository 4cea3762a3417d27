//! What is said of a commit.

use std::fmt::{self, Display};

use crate::text::TOOL_PREFIX;
use crate::text::one_line;
use crate::{
    Cause, CommitId, Failure, Gap, Note, ShellDir, TestCommand, UnknownReason, Verdict, quoted,
    some_of,
};

impl Verdict {
    /// Why it blocks, in one line.
    pub fn reason(&self) -> String {
        let reasons: Vec<_> = self.gaps.iter().map(|gap| self.reason_for(gap)).collect();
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
            Cause::Failed(failure) => format!("{failure} on this version of {paths}"),
            Cause::Unwritten => format!(
                "{paths} would have changed since the last test run, by {} on the same line",
                quoted(self.writer.as_deref().unwrap_or_default())
            ),
        }
    }

    /// The one command that runs the missing tests, if there is one.
    pub fn test_command(&self, at: &ShellDir) -> Option<String> {
        let commands = self.gaps.iter().flat_map(|gap| &gap.commands);
        self.advises_a_run().then(|| at.commands(commands))
    }

    /// What clears the block.
    pub fn next_step(&self, at: &ShellDir) -> String {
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
            (None, None, Some(tests)) => {
                format!("{fix}run the tests ({}), then commit again", quoted(&tests))
            }
            (None, Some(stage), Some(tests)) => format!(
                "tests see the work tree, so stage it and run the tests ({}), then commit again",
                quoted(&format!("{stage} && {tests}"))
            ),
            (None, Some(stage), None) if !self.lacks_runner() => format!(
                "stage the tested version ({}) and commit again, with no need to run the tests",
                quoted(&stage)
            ),
            _ => "run the tests if you know a way; we know none, so this may need the user"
                .to_owned(),
        }
    }

    fn lacks_runner(&self) -> bool {
        let no_runner = |note: &Note| matches!(note, Note::NoRunner { .. });
        self.notes.iter().any(no_runner)
    }

    /// The notes, each on a line of its own.
    fn note_lines(&self) -> String {
        let lines = self.notes.iter().map(|note| format!("\nnote: {note}"));
        lines.collect()
    }

    /// What a refused commit is told.
    pub fn block_message(&self, at: &ShellDir) -> String {
        let mut message = format!(
            "sage-verify: commit blocked: {}\nhint: {}",
            self.reason(),
            self.next_step(at)
        );
        let mut failures = self.gaps.iter().filter_map(|gap| match &gap.cause {
            Cause::Failed(failure) => Some(failure),
            _ => None,
        });
        message.push_str(match failures.next().map(|failure| failure.tests.is_empty()) {
            None => "",
            Some(false) => {
                "\nnote: if the same tests fail without your change, show it with three separate \
                 commands: `git stash -u`, the tests, `git stash pop --index`"
            }
            Some(true) => {
                "\nnote: a failure is known to be old only by its tests' names, and this run showed \
                 none; if the runner's whole output has them, run it here and again after \
                 `git stash -u` (then `git stash pop --index`); if not, an old failure needs the user"
            }
        });
        message + &self.note_lines()
    }

    /// What is said of a commit that has landed although it would have been blocked.
    pub fn escape_message(&self, commit: &CommitId, at: &ShellDir) -> String {
        let tests = self.test_command(at);
        let tests = tests.map_or(String::new(), |tests| format!(" ({})", quoted(&tests)));
        format!(
            "sage-verify: commit {} landed unverified: {}\n\
             hint: run the tests{tests} now, fix what fails, and tell the user",
            commit.short(),
            self.reason()
        )
    }

    /// What an allowed commit is told, which is usually nothing.
    pub fn allow_message(&self) -> Option<String> {
        let lines = self.notes.iter().map(|note| format!("sage-verify: {note}"));
        let lines: Vec<_> = lines.collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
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

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut(paths) => write!(
                f,
                "the tests ran with changes that this commit leaves out: {}",
                some_of(paths)
            ),
            Self::PartlyStaged(paths) => write!(
                f,
                "only a part of {} is staged; the tests see the whole of the work tree",
                some_of(paths)
            ),
            Self::CouldNotStart { command } => write!(
                f,
                "{} could not start, so this commit is untested",
                quoted(command)
            ),
            Self::OldFailures(tests) => write!(
                f,
                "these tests fail, as they did before this change: {}",
                some_of(tests)
            ),
            Self::FullRunWasRed { command } => write!(
                f,
                "only some tests have passed since the last full run, {}, failed",
                quoted(command)
            ),
            Self::Waived { reason } => write!(f, "waived by the user: {}", one_line(reason)),
            Self::NothingToRun => f.write_str("this repo has no tests, so the change is untested"),
            Self::NoRunner { deleted: false } => f.write_str(
                "there are test files but no known runner: ask the user to declare one under \
                 `verify.test_commands` in .sage/config.yaml, or to waive this commit",
            ),
            Self::NoRunner { deleted: true } => f.write_str(
                "this change deletes the last test suite: restore it, or ask the user to waive \
                 this commit",
            ),
            Self::StillRunning { command } => write!(
                f,
                "{} is still running in the background, and counts once it has passed",
                quoted(command)
            ),
            Self::Unrecognised { command } if command.starts_with(TOOL_PREFIX) => write!(
                f,
                "tests that run through the tool {} cannot be read, so run them in the shell",
                quoted(
                    command[TOOL_PREFIX.len()..]
                        .split(' ')
                        .next()
                        .unwrap_or_default()
                )
            ),
            Self::Unrecognised { command } => write!(
                f,
                "{} is not a known test command; if it is one, the user can add it under \
                 `verify.test_commands` in .sage/config.yaml",
                quoted(command)
            ),
            Self::Unguarded { .. } => f.write_str(
                "to test and commit on one line, join the two with `&&`, and put \
                 `set -o pipefail;` ahead of any pipe",
            ),
            Self::NoTest { command, why } => {
                write!(f, "{} ran no tests: {}", quoted(command), one_line(why))
            }
            Self::EmptySuite => f.write_str(
                "if no test of this suite can run, add a test that does, or ask the user to waive \
                 this commit",
            ),
            Self::PassedInAnotherSession => {
                f.write_str("it passed in another session, but only this one's runs count")
            }
            Self::NothingSinceBlock => write!(
                f,
                "no run was recorded since the last block; if you did run the tests, the tracker \
                 is not working, and {} records its own result",
                quoted(&TestCommand::recipe().command)
            ),
            Self::TrackerSilent => f.write_str(
                "sage-verify-tracker has not been heard from in this session, so only \
                 `sage-verify` can record a run; `sage-verify doctor` tells why",
            ),
        }
    }
}
