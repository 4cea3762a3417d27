//! The notes beside a verdict.

use std::fmt::{self, Display};

use super::weakened;
use crate::text::{one_line, shell_word};
use crate::{Note, TestCommand, WayOut, quoted, some_of};

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(Audience::Agent))
    }
}

/// Who reads a message. An agent must ask for what a person can simply do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    #[default]
    Agent,
    Person,
}

impl Note {
    pub fn text(&self, audience: Audience) -> String {
        let (ask, waive) = match audience {
            Audience::Agent => ("ask the user to ", "ask the user to waive this commit"),
            Audience::Person => ("", "run `sage-verify waive REASON`"),
        };
        match self {
            Self::LeftOut(paths) => format!(
                "the tests ran with changes that this commit leaves out: {}",
                some_of(paths)
            ),
            Self::Silenced(findings) => weakened::silenced(findings),
            Self::ExpectationChanged(findings) => weakened::expectation_changed(findings),
            Self::Weakened(findings) => weakened::unprompted(findings),
            Self::PartlyStaged(paths) => format!(
                "only a part of {} is staged; the tests see the whole of the work tree",
                some_of(paths)
            ),
            Self::CouldNotStart { command } => format!(
                "{} could not start, so this commit is untested",
                quoted(command)
            ),
            Self::BrokenManifest(error) => format!("{error}; mend it before you run the tests"),
            Self::OldFailures(tests) => format!(
                "these tests fail, as they did before this change: {}",
                some_of(tests)
            ),
            Self::FailsOutsideCommit(tests) => format!(
                "these tests fail, in files that this commit leaves out: {}",
                some_of(tests)
            ),
            Self::Flaky(tests) => format!(
                "{} failed and then passed on the same code, so may be flaky",
                some_of(tests)
            ),
            Self::FullRunWasRed { command } => format!(
                "only some tests have passed since the last full run, {}, failed",
                quoted(command)
            ),
            Self::NotRunAgain(tests) => format!(
                "{} failed earlier, and no run since has shown a pass",
                some_of(tests)
            ),
            Self::OtherProjectRed(failure) => {
                format!("in another project, {failure} with this change")
            }
            Self::Replayed { command } => format!(
                "{} replayed an earlier pass from its cache, which may not know of this change; run it without the cache",
                quoted(command)
            ),
            Self::ImportsMainCheckout { link } => format!(
                "the tests may have imported the main checkout's code and not this work tree's, through {}; \
                 give this work tree an environment of its own",
                one_line(link)
            ),
            Self::IgnoredSources(paths) => format!(
                "the tests ran with {}, which .gitignore keeps out of the commit",
                some_of(paths)
            ),
            Self::BootFailed { command } => format!(
                "the app did not boot with this change: {} failed",
                quoted(command)
            ),
            Self::UnbackedClaim(why) => {
                format!("the pull request says that the tests pass, but {why}")
            }
            Self::Waived { reason } => format!("waived by the user: {}", one_line(reason)),
            Self::NothingToRun => "this repo has no tests, so the change is untested".to_owned(),
            Self::NoRunner { deleted: false } => format!(
                "there are test files but no known runner: {ask}declare one under \
                 `verify.test_commands` in .sage/config.yaml, or {waive}"
            ),
            Self::NoRunner { deleted: true } => {
                format!("this change deletes the last test suite: restore it, or {waive}")
            }
            Self::EmptySuite => {
                format!("if no test of this suite can run, add a test that does, or {waive}")
            }
            Self::WayOut(why) => {
                let case = match why {
                    WayOut::CannotStart => "if the tests cannot start here",
                    WayOut::OnlyNewTestsFail => "only new tests fail; if they are red on purpose",
                    WayOut::BlockedAgain => "if you cannot make this pass",
                };
                match audience {
                    Audience::Agent => format!(
                        "{case}, say so to the user, who can allow it with `sage-verify waive REASON`"
                    ),
                    Audience::Person => format!("{case}, {waive}"),
                }
            }
            Self::MayBeOld { has_names, only } => {
                let named = only
                    .iter()
                    .flatten()
                    .map(|path| shell_word(&format!(":/{}", path.as_str())));
                let stash = quoted(&match only {
                    None => "git stash -u".to_owned(),
                    Some(_) => format!("git stash push -u -- {}", Vec::from_iter(named).join(" ")),
                });
                match has_names {
                    true => format!(
                        "if the same tests fail without your change, show it with three separate \
                         commands: {stash}, the tests, `git stash pop --index`"
                    ),
                    false => format!(
                        "a failure is known to be old only by its tests' names, and this run showed \
                         none; if the runner's whole output has them, run it here and again after \
                         {stash} (then `git stash pop --index`); if not, an old failure needs a waiver"
                    ),
                }
            }
            Self::StillRunning { command } => format!(
                "{} is still running in the background, and counts once it has passed",
                quoted(command)
            ),
            Self::Unrecognised { command } => {
                match command.strip_prefix(crate::text::TOOL_PREFIX) {
                    Some(tool) => format!(
                        "tests that run through the tool {} cannot be read, so run them in the shell",
                        quoted(tool.split(' ').next().unwrap_or(tool))
                    ),
                    None => format!(
                        "{} is not a known test command; if it is one, the user can add it under \
                     `verify.test_commands` in .sage/config.yaml",
                        quoted(command)
                    ),
                }
            }
            Self::Unguarded { .. } => {
                "to test and commit on one line, join the two with `&&`, and put \
                 `set -o pipefail;` ahead of any pipe"
                    .to_owned()
            }
            Self::NoTest { command, why } => {
                format!("{} ran no tests: {}", quoted(command), one_line(why))
            }
            Self::PassedInAnotherSession => {
                "it passed in another session, but only this one's runs count".to_owned()
            }
            Self::NoRunSinceBlock => {
                "you have run no tests since the last block, so trying again changes nothing"
                    .to_owned()
            }
            Self::TrackerMayBeDead => format!(
                "no run was recorded since the last block; if you did run the tests, the tracker \
                 is not working, and {} records its own result",
                quoted(&TestCommand::recipe().command)
            ),
            Self::TrackerSilent => {
                "sage-verify-tracker has not been heard from in this session, so only \
                 `sage-verify` can record a run; `sage-verify doctor` tells why"
                    .to_owned()
            }
        }
    }
}
