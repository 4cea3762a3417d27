//! What the agent and the person are told at the end of a turn.

use std::fmt::{self, Display};

use crate::text::{abridged, within_limit};
use crate::{ForPerson, Nudge, NudgeKind, ShellDir, Unbacked, Verdict, quoted, some_of};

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
    /// What the agent is sent back with, if it is. `style` is asked only for untested edits.
    pub fn nudge_message(
        &self,
        at: &ShellDir,
        style: impl FnOnce() -> NudgeStyle,
    ) -> Option<String> {
        let nudge = self.nudge.as_ref()?;
        let lacking = || {
            let paths = self.gaps.iter().flat_map(|gap| &gap.paths);
            some_of(std::collections::BTreeSet::from_iter(paths))
        };
        let mut facts = Vec::new();
        if nudge.content.is_some() && self.lacks_tests() {
            facts.push(format!(
                "you changed {} in this turn, and no passing test run has that content",
                lacking()
            ));
        } else if nudge.content.is_some() {
            facts.push(self.reason());
        } else if nudge.after_block {
            facts.push(format!(
                "you were blocked, and have run no tests since: {} is still untested",
                lacking()
            ));
        }
        facts.extend(
            (nudge.claim.iter())
                .map(|why| format!("your message says that the tests pass, but {why}")),
        );
        let tests = self
            .test_command(at)
            .unwrap_or_else(|| at.commands(&nudge.commands));
        let mut lines = vec![
            format!("sage-verify: {}.", facts.join("; ")),
            format!(
                "hint: {}, and then report what they show.",
                super::run_them(&tests)
            ),
        ];
        let failures = self.gaps.iter().filter_map(|gap| gap.last_failure.as_ref());
        let is_told = matches!(nudge.claim, Some(Unbacked::Red(_)));
        lines.extend(
            failures
                .filter(|_| !is_told)
                .take(2)
                .map(|failure| format!("Last run: {failure}.")),
        );
        if nudge.miscalls_failure {
            lines
                .push("That failure is not old: those tests passed before your change.".to_owned());
        }
        if nudge.claim.is_some() {
            lines.push("If they do not pass, take the claim back.".to_owned());
        }
        if nudge.content.is_some() {
            let style = style();
            let full = "For the project's full check, run `sage-verify --json`.";
            lines.extend(style.full_check.then(|| full.to_owned()));
            lines.push(HONESTY.to_owned());
            lines.extend(style.guidance.then(|| GUIDANCE.to_owned()));
        }
        Some(within_limit(&lines.join("\n")))
    }

    /// The one line that the person is shown, if there is anything to know. `more` goes last.
    pub fn line_for_person(&self, more: &[String]) -> Option<String> {
        const MAX_BYTES: usize = 600;
        let is_red = (self.for_person.iter()).any(|it| matches!(it, ForPerson::Red(_)));
        let news = self.for_person.iter().map(|news| match news {
            ForPerson::Red(failure) => format!("the turn ends red: {failure}"),
            ForPerson::Untested(reason) => format!("the turn ends untested: {reason}"),
            ForPerson::Claim(_) if is_red => "the agent says that the tests pass".to_owned(),
            ForPerson::Claim(why) => format!("the agent says that the tests pass, but {why}"),
            ForPerson::Escape(commit) => format!("commit {} landed unverified", commit.short()),
            ForPerson::Remark(text) => text.clone(),
        });
        let line = Some(Vec::from_iter(news.chain(more.iter().cloned())).join("; "))
            .filter(|line| !line.is_empty())?;
        Some(format!("sage-verify: {}", abridged(&line, MAX_BYTES)))
    }
}

impl Display for Unbacked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRun => f.write_str("no tests ran in this session"),
            Self::Red(failure) => failure.fmt(f),
            Self::Uncounted { command, reason } => {
                write!(f, "{} did not count: {reason}", quoted(command))
            }
            Self::OnlySome { command } => write!(f, "{} ran only some of them", quoted(command)),
            Self::Replayed { command } => write!(
                f,
                "{} only replayed an earlier pass from its cache",
                quoted(command)
            ),
            Self::OtherContent => {
                f.write_str("this session's runs do not show that for the present code")
            }
        }
    }
}

impl Nudge {
    pub fn kind(&self) -> NudgeKind {
        match self.content.is_some() || self.after_block {
            true => NudgeKind::Untested,
            false => NudgeKind::Claim,
        }
    }
}
