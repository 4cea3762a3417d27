//! The steps of a command line, as they bear on one work tree.

use std::collections::BTreeSet;

use crate::{CheckCommand, Targets};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepFacts {
    /// The command as it could be typed again.
    pub typed: String,
    pub kind: StepKind,
    /// Those of `verify.checks` that it completes.
    pub required_checks: Vec<CheckCommand>,
    /// What it may write. Tests and formatters have none, since their writing keeps evidence.
    pub effect: Option<Effect>,
    /// The steps that have passed whenever this one runs, by their place on the line.
    pub after: BTreeSet<usize>,
    /// Whether it is in a loop.
    pub repeated: bool,
    /// Whether it may keep git from running the repo's pre-commit hook as that now stands.
    pub disables_hooks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// It runs tests. With a command, status 0 proves that tests of this work tree passed.
    Test(Option<CheckCommand>),
    Formatter,
    Commit,
    /// It stages, deletes, moves or restores files, or switches to a branch with HEAD's content.
    /// The prediction of a later commit takes all that into account.
    Predicted {
        adds_ignored: bool,
    },
    /// It moves HEAD and the work tree together, as `git switch` and `git reset --hard` do.
    Switch,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub targets: Targets,
    /// Whether it is known to write, and is not just a program of which we know nothing.
    pub known: bool,
}

impl StepFacts {
    pub fn is_test(&self) -> bool {
        matches!(self.kind, StepKind::Test(_))
    }

    pub fn is_commit(&self) -> bool {
        self.kind == StepKind::Commit
    }

    /// What its status 0 proves to have passed.
    pub fn proves(&self) -> Option<&CheckCommand> {
        match &self.kind {
            StepKind::Test(check) => check.as_ref(),
            _ => None,
        }
    }

    /// What it is known to write.
    pub fn writes(&self) -> Option<&Targets> {
        let effect = self.effect.as_ref()?;
        effect.known.then_some(&effect.targets)
    }

    /// Whether it is a program of which we know nothing, and which may write in this work tree.
    pub fn is_opaque(&self) -> bool {
        self.effect.as_ref().is_some_and(|effect| !effect.known)
    }
}

/// A commit, and the steps ahead of it on its line.
#[derive(Clone, Copy)]
pub struct CommitLine<'a> {
    pub ahead: &'a [StepFacts],
    pub commit: &'a StepFacts,
}

impl<'a> CommitLine<'a> {
    pub fn at(steps: &'a [StepFacts], index: usize) -> Self {
        Self {
            ahead: &steps[..index],
            commit: &steps[index],
        }
    }

    /// The tests that must pass for the commit to run, by their place on the line.
    pub fn chained(self) -> impl DoubleEndedIterator<Item = (usize, &'a CheckCommand)> {
        let after = self.commit.after.iter();
        after.filter_map(|index| Some((*index, self.ahead.get(*index)?.proves()?)))
    }

    /// The same for required checks.
    pub fn chained_checks(self) -> impl Iterator<Item = (usize, &'a CheckCommand)> {
        let after = self.commit.after.iter();
        let steps = after.filter_map(|index| Some((*index, self.ahead.get(*index)?)));
        steps.flat_map(|(index, step)| step.required_checks.iter().map(move |it| (index, it)))
    }

    /// The steps between the last chained tests, or the line's start, and the commit.
    pub fn since_tests(self) -> &'a [StepFacts] {
        let last = self.chained().next_back();
        &self.ahead[last.map_or(0, |(index, _)| index + 1)..]
    }

    /// Whether git will surely run the repo's pre-commit hook, as that stood before the line.
    pub fn runs_hooks(self) -> bool {
        let mut steps = self.ahead.iter().chain([self.commit]);
        !steps.any(|step| step.disables_hooks)
    }
}
