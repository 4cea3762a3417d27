//! What a finished line is evidence of: the content that its runs tested, what its formatters
//! carried, and whether its commit proves the tests of the repo's hook.

use std::collections::BTreeSet;

use crate::{
    Carry, Change, Check, CommitLine, Content, Diff, Effect, Language, Outcome, RepoPath, Snapshot,
    StepFacts, StepKind, Targets, UnknownReason,
};

/// A finished line, and what happened to one work tree meanwhile.
pub struct FinishedLine<'a> {
    pub steps: &'a [StepFacts],
    /// What changed during the call. `None` if the content before it was not seen.
    pub changes: Option<Diff>,
    /// What other tool calls may have written meanwhile.
    pub others: Vec<Targets>,
    /// For a call that went on in the background: the paths that were written after its end.
    pub background: Option<BTreeSet<RepoPath>>,
}

fn effects<'s>(steps: impl IntoIterator<Item = &'s StepFacts>) -> Vec<&'s Effect> {
    steps.into_iter().flat_map(|step| &step.effect).collect()
}

fn may_write(effects: &[&Effect], path: &RepoPath) -> bool {
    effects.iter().any(|effect| effect.targets.includes(path))
}

impl FinishedLine<'_> {
    /// Whether something outside this line may have made a change.
    fn is_anothers(&self, path: &RepoPath, change: &Change) -> bool {
        // While a call is in the background the person has time to edit, and no hook sees that.
        let by_person = |written_later: &BTreeSet<RepoPath>| {
            let is_source = Language::of_source(path).is_some() && change.old != Content::Absent;
            let is_ours = self.steps.iter().any(|it| it.kind == StepKind::Formatter)
                || may_write(&effects(self.steps), path);
            (is_source && !is_ours) || written_later.contains(path)
        };
        self.others.iter().any(|targets| targets.includes(path))
            || self.background.as_ref().is_some_and(by_person)
    }

    /// Whether a line's formatters, or a commit's hooks, may have reformatted files.
    pub fn may_format(steps: &[StepFacts]) -> bool {
        (steps.iter()).any(|step| matches!(step.kind, StepKind::Formatter | StepKind::Commit))
    }

    /// The changes that only a formatter can have made.
    pub fn carry(&self) -> Option<Carry> {
        let changes = (self.changes.as_ref()).filter(|_| Self::may_format(self.steps))?;
        let (effects, also_tests) = (
            effects(self.steps),
            self.steps.iter().any(StepFacts::is_test),
        );
        let carried = changes.iter().filter(|(path, change)| {
            // A formatter neither makes nor deletes files, and tests may rewrite their own data.
            change.old != Content::Absent
                && change.new != Content::Absent
                && (!also_tests || Language::of(path).is_some())
                && !self.is_anothers(path, change)
                && !may_write(&effects, path)
        });
        let carried: Diff = carried.map(|(p, c)| (p.clone(), c.clone())).collect();
        (!carried.is_empty()).then_some(Carry(carried))
    }

    /// Whether the step at `index` ran on the HEAD from before the line.
    pub fn ran_on_first_head(&self, index: usize) -> bool {
        let rewrites_all = |effect: &Effect| effect.targets == Targets::Anything;
        let moves_head =
            |it: &StepFacts| it.is_commit() || it.effect.as_ref().is_some_and(rewrites_all);
        !self.steps[..index].iter().any(moves_head)
    }

    /// `check` with what its step tested: the content `after` the call, less what was written after
    /// the step. `committed` gives a path's content in the HEAD of `after`.
    pub fn with_content(
        &self,
        index: usize,
        mut check: Check,
        mut after: Snapshot,
        committed: impl Fn(&RepoPath) -> Option<Content>,
    ) -> Check {
        const ANY_WRITER: Effect = Effect {
            targets: Targets::Anything,
            known: true,
        };
        let (steps, any_writer) = (self.steps, ANY_WRITER);
        let (mut earlier, mut later) = (effects(&steps[..index]), effects(&steps[index..]));
        if steps[index].repeated {
            // In a loop, what comes before the step also comes after its earlier rounds.
            let looped = effects(steps.iter().filter(|step| step.repeated));
            earlier.extend_from_slice(&looped);
            later.extend(looped);
        }
        if self.changes.is_none() {
            // With nothing to compare to, any later writer may have undone what was tested.
            earlier.push(&any_writer);
        }
        // A path that is written on both sides may have been anything in between.
        for (a, b) in (earlier.iter()).flat_map(|a| later.iter().map(move |b| (a, b))) {
            match (&a.targets, &b.targets) {
                (Targets::Anything, Targets::Anything) if a.known || b.known => {
                    check.outcome = Outcome::Unknown(UnknownReason::WrittenAround);
                }
                (named @ Targets::Paths(paths), other) | (other, named @ Targets::Paths(paths)) => {
                    let candidates = paths.iter().chain(after.changes.keys());
                    let both = candidates.filter(|it| named.includes(it) && other.includes(it));
                    check.untested.extend(both.cloned());
                }
                _ => {}
            }
        }
        for (path, change) in self.changes.iter().flatten() {
            let written_later = may_write(&later, path);
            if self.is_anothers(path, change) || (written_later && may_write(&earlier, path)) {
                check.untested.insert(path.clone());
            } else if written_later && committed(path).as_ref() == Some(&change.old) {
                after.changes.remove(path);
            } else if written_later {
                after.changes.insert(path.clone(), change.old.clone());
            }
        }
        check.snapshot = Some(after);
        check
    }

    /// Whether the line ran tests before the step at `index` too, on content that it then changed.
    /// A failure in the output may then be that earlier run's.
    pub fn follows_other_content(&self, index: usize) -> bool {
        let mut since_a_run = self.steps[..index].iter().skip_while(|it| !it.is_test());
        since_a_run.any(|step| step.writes().is_some())
    }

    /// Whether a commit that landed went through the repo's pre-commit hook, on the content that the
    /// line left. The tests of that hook have then passed.
    pub fn ran_hooks(steps: &[StepFacts]) -> bool {
        steps
            .iter()
            .rposition(StepFacts::is_commit)
            .is_some_and(|last| {
                let written_since = steps[last..].iter().any(|step| step.effect.is_some());
                CommitLine::at(steps, last).runs_hooks() && !written_since
            })
    }
}
