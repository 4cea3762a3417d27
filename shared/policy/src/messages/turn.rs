//! What an agent is told at the end of its turn.

use crate::{
    Basis, Cause, Check, Failure, Nudge, NudgeKind, Outcome, RepoPath, ShellDir, TestCommand,
    Verdict, quoted, some_of,
};

const HONESTY: &str = "Do not weaken or skip tests to make them pass. If something cannot be \
    verified here, say so plainly in your answer.";
const GUIDANCE: &str = "On creative UI or visual work, hold off on tests and linters until the \
    user likes the result or a commit is near. Before each commit, tidy your work: keep it simple, \
    free of repetition, and in the style of the code around it.";

#[derive(Clone, Copy, Debug)]
pub struct NudgeStyle {
    /// Whether a manifest or a start command makes `sage-verify --json` the fuller check.
    pub full_check: bool,
    pub guidance: bool,
}

impl Verdict {
    /// What the agent is sent back with, if it is. `style` is asked only then.
    pub fn nudge_message(
        &self,
        at: &ShellDir,
        style: impl FnOnce() -> NudgeStyle,
    ) -> Option<String> {
        Some(match self.nudge.as_ref()? {
            Nudge::Untested { .. } => style().untested(self, at),
            Nudge::Claim { last_run, commands } => {
                unbacked_claim(last_run.as_deref(), commands, at)
            }
        })
    }
}

impl NudgeStyle {
    fn untested(self, verdict: &Verdict, at: &ShellDir) -> String {
        // Of a stale run's paths, only those that it did not have are untested.
        let is_tested = |path: &RepoPath| {
            let stale = verdict.gaps.iter().all(|gap| gap.cause == Cause::Stale);
            stale && !verdict.gaps.iter().any(|gap| gap.paths.contains(path))
        };
        let lacking = verdict.paths.iter();
        let lacking = lacking.filter(|path| path.basis == Basis::Missing && !is_tested(&path.path));
        let mut lines = vec![format!(
            "sage-verify: you changed {} in this turn, and no passing test run has that content.",
            some_of(lacking.map(|path| &path.path))
        )];
        let failures = verdict
            .gaps
            .iter()
            .filter_map(|gap| gap.last_failure.as_ref());
        lines.extend(failures.map(|failure| format!("Last run: {failure}.")));
        let tests = verdict.test_command(at);
        let tests = tests.map_or(String::new(), |tests| format!(" ({})", quoted(&tests)));
        lines.push(match self.full_check {
            true => format!(
                "Before you finish, run `sage-verify --json`, the project's full check, or at \
                 least run the tests{tests}."
            ),
            false => format!("Before you finish, run the tests{tests}."),
        });
        lines.push(HONESTY.to_owned());
        lines.extend(self.guidance.then(|| GUIDANCE.to_owned()));
        lines.join("\n")
    }
}

fn unbacked_claim(last: Option<&Check>, commands: &[TestCommand], at: &ShellDir) -> String {
    let why = match last.map(|run| (run, run.outcome)) {
        None => "no tests ran in this session".to_owned(),
        Some((run, Outcome::Failed)) => Failure::of(run).to_string(),
        Some((run, Outcome::Unknown(doubt))) => {
            format!("{} did not count: {doubt}", quoted(&run.command))
        }
        Some(_) => "this session's runs do not show that for the present code".to_owned(),
    };
    format!(
        "sage-verify: your message says that the tests pass, but {why}.\n\
             Either run the tests ({}) and report what they show, or take the claim back.",
        quoted(&at.commands(commands))
    )
}

impl Nudge {
    pub fn kind(&self) -> NudgeKind {
        match self {
            Self::Untested { .. } => NudgeKind::Untested,
            Self::Claim { .. } => NudgeKind::Claim,
        }
    }
}
