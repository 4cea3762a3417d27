//! What content a finished line tested, and what its formatters did.

use std::collections::BTreeSet;

use sage_command::{Line, Step};
use sage_host::Finished;
use sage_policy::{
    Call, Carry, Change, Check, Content, Diff, Language, Outcome, Record, RepoPath, Targets,
    UnknownReason,
};

use super::call::noted;
use super::{others_writes, outcome};
use crate::effect::Effect;
use crate::{Result, Workspace};

/// A line that has ended, as one work tree saw it.
pub struct Ended<'a> {
    pub workspace: &'a Workspace,
    /// Its `at` is 0 if its start was never seen.
    pub call: &'a Call,
    pub key: Option<&'a str>,
    pub line: &'a Line,
    pub finished: &'a Finished,
}

impl Ended<'_> {
    pub fn key(&self, part: impl std::fmt::Display) -> Option<String> {
        let root = self.workspace.root.display();
        self.key.map(|key| format!("{key}/{part}/{root}"))
    }

    fn effects(&self, steps: &[Step]) -> Vec<Effect> {
        let effects = steps.iter().filter_map(|step| self.workspace.effect(step));
        effects.collect()
    }

    /// What changed during the call. `None` if the content before it was not seen.
    fn changes(&self) -> Result<Option<Diff>> {
        let before = noted(&self.call.before, self.workspace);
        before.map(|b| self.workspace.changes_since(b)).transpose()
    }

    /// The changed paths that something outside this line may have written.
    fn written_by_others<'d>(&self, changes: &'d Diff) -> BTreeSet<&'d RepoPath> {
        if changes.is_empty() {
            return BTreeSet::new();
        }
        let (workspace, call) = (self.workspace, self.call);
        let others = others_writes(workspace, &call.id, call.at);
        let output = call.background.as_ref().and_then(|b| b.output.as_deref());
        let ended = output.and_then(outcome::modified);
        let own = self.effects(&self.line.steps);
        let formats = self.line.steps.iter().any(Step::is_formatter);
        // While a call is in the background the person has time to edit, and no hook sees that.
        let by_person = |path: &RepoPath, change: &Change| {
            let is_source = Language::of_source(path).is_some() && change.old != Content::Absent;
            let is_ours = formats || own.iter().any(|effect| effect.targets.includes(path));
            let written = outcome::modified(&path.on_disk(&workspace.root));
            let afterwards = ended.is_some() && written > ended;
            call.background.is_some() && ((is_source && !is_ours) || afterwards)
        };
        let written = changes.iter().filter(|(path, change)| {
            others.iter().any(|targets| targets.includes(path)) || by_person(path, change)
        });
        written.map(|(path, _)| path).collect()
    }

    /// Carries evidence across what the line's formatters, or a commit's hooks, did.
    pub fn record_carry(&self) -> Result<()> {
        let steps = &self.line.steps;
        let formats = |s: &Step| s.is_commit() || s.is_formatter();
        if !steps.iter().any(formats) {
            return Ok(());
        }
        let Some(changes) = self.changes()? else {
            return Ok(());
        };
        let (effects, others) = (self.effects(steps), self.written_by_others(&changes));
        let also_tests = steps.iter().any(Step::is_test);
        let carried = changes.iter().filter(|(path, change)| {
            // A formatter neither makes nor deletes files, and tests may rewrite their own data.
            change.old != Content::Absent
                && change.new != Content::Absent
                && (!also_tests || Language::of(path).is_some())
                && !others.contains(path)
                && !effects.iter().any(|effect| effect.targets.includes(path))
        });
        let carried: Diff = carried.map(|(p, c)| (p.clone(), c.clone())).collect();
        if !carried.is_empty() {
            let carry = Record::Carry(Carry(carried));
            self.workspace.record(self.key("carry"), carry)?;
        }
        Ok(())
    }

    /// Sets what the step tested: the content after the call, less what was written after the step.
    pub(super) fn find_tested(&self, index: usize, run: &mut Check) -> Result<()> {
        let (steps, workspace) = (&self.line.steps, self.workspace);
        let (mut earlier, mut later) =
            (self.effects(&steps[..index]), self.effects(&steps[index..]));
        if steps[index].manner.repeated {
            // In a loop, what comes before the step also comes after its earlier rounds.
            let looped = steps.iter().filter(|step| step.manner.repeated);
            let looped: Vec<_> = looped.filter_map(|step| workspace.effect(step)).collect();
            earlier.extend_from_slice(&looped);
            later.extend(looped);
        }
        let mut snapshot = (*workspace.snapshot()?).clone();
        let rewrites_all = |effect: Effect| effect.targets == Targets::Anything;
        let moves_head =
            |step: &Step| step.is_commit() || workspace.effect(step).is_some_and(rewrites_all);
        if let Some(before) = noted(&self.call.before, workspace)
            && !steps[..index].iter().any(moves_head)
        {
            // The step ran on the HEAD from before the line's own commits.
            snapshot = workspace.rebase(snapshot, &before.head)?;
        }
        let changes = self.changes()?;
        if changes.is_none() {
            // With nothing to compare to, any later writer may have undone what was tested.
            earlier.push(Effect {
                targets: Targets::Anything,
                known: true,
            });
        }
        let changes = changes.unwrap_or_default();
        let may_write = |effects: &[Effect], path| effects.iter().any(|e| e.targets.includes(path));
        // A path that is written on both sides may have been anything in between.
        for (a, b) in earlier
            .iter()
            .flat_map(|a| later.iter().map(move |b| (a, b)))
        {
            match (&a.targets, &b.targets) {
                (Targets::Anything, Targets::Anything) if a.known || b.known => {
                    run.outcome = Outcome::Unknown(UnknownReason::WrittenAround);
                }
                (Targets::Paths(paths), other) | (other, Targets::Paths(paths)) => {
                    let named = paths.iter().chain(snapshot.changes.keys());
                    let both =
                        named.filter(|p| paths.iter().any(|t| p.is_in(t)) && other.includes(p));
                    run.untested.extend(both.cloned());
                }
                _ => {}
            }
        }
        let others = self.written_by_others(&changes);
        for (path, change) in &changes {
            let written_later = may_write(&later, path);
            if others.contains(path) || (written_later && may_write(&earlier, path)) {
                run.untested.insert(path.clone());
            } else if written_later
                && workspace.repo()?.content(&snapshot.head, path)? == change.old
            {
                snapshot.changes.remove(path);
            } else if written_later {
                snapshot.changes.insert(path.clone(), change.old.clone());
            }
        }
        run.snapshot = Some(snapshot);
        Ok(())
    }
}
