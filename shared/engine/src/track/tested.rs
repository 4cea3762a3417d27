//! What content a finished line tested, and what its formatters did.

use std::collections::BTreeSet;

use sage_command::{Action, Does, Line, Step};
use sage_host::Finished;
use sage_output::Reading;
use sage_policy::{
    Call, Carry, Change, Content, Diff, Doubt, Language, Outcome, Record, RepoPath, Run, Scope,
    Snapshot, Targets, TreeId, quoted, text::shell_word,
};

use super::call::noted;
use super::{others_writes, outcome};
use crate::effect::Effect;
use crate::view::View;
use crate::{Result, Site};

/// A line that has ended, as one work tree saw it.
pub struct Ended<'a> {
    pub site: &'a Site,
    /// Its `at` is 0 if its start was never seen.
    pub call: &'a Call,
    pub key: Option<&'a str>,
    pub line: &'a Line,
    pub finished: &'a Finished,
}

/// A run of `step` that passed on `snapshot`, or `None` if it tests nothing in this work tree.
pub fn passed_run(site: &Site, step: &Step, snapshot: Option<Snapshot>) -> Option<Run> {
    let reach = Some(site.reach(step)).filter(|reach| !reach.is_empty())?;
    let dir = step.call.dir.as_deref().unwrap_or(&site.root);
    let (dir, command) = match site.path(dir) {
        Some(dir) => (dir, step.typed.clone()),
        None => {
            let outside = shell_word(&dir.to_string_lossy());
            (
                RepoPath::root(),
                format!("(cd {outside} && {})", step.typed),
            )
        }
    };
    Some(Run {
        command,
        dir,
        reach,
        scope: match &step.does {
            Does::Tool(Action::Test(test)) => test.scope,
            _ => Scope::Full,
        },
        outcome: Outcome::Passed,
        counts: None,
        failing: Vec::new(),
        snapshot,
        untested: BTreeSet::new(),
    })
}

pub fn take_reading(run: &mut Run, reading: Reading) {
    (run.outcome, run.counts, run.failing) = (reading.outcome, reading.counts, reading.failing);
    if reading.stopped_early {
        run.scope = Scope::Targeted;
    }
}

impl Site {
    /// The same content, as its differences from another tree.
    fn rebase(&self, mut snapshot: Snapshot, head: &TreeId) -> Result<Snapshot> {
        if snapshot.head != *head {
            for (path, Change { old, new }) in self.repo()?.diff(head, &snapshot.head)? {
                if *snapshot.changes.entry(path.clone()).or_insert(new) == old {
                    snapshot.changes.remove(&path);
                }
            }
            snapshot.head = head.clone();
        }
        Ok(snapshot)
    }

    /// How the work tree has changed since it was as in `before`.
    pub(crate) fn changes_since(&self, before: &Snapshot) -> Result<Diff> {
        let (repo, after) = (self.repo()?, self.snapshot()?);
        let committed = match before.head == after.head {
            true => Diff::new(),
            false => repo.diff(&before.head, &after.head)?,
        };
        let content = |snapshot: &Snapshot, path| match snapshot.changes.get(path) {
            Some(content) => Ok(content.clone()),
            None => repo.content(&snapshot.head, path),
        };
        let mut changes = Diff::new();
        let dirty = before.changes.keys().chain(after.changes.keys());
        for path in dirty.chain(committed.keys()) {
            let (old, new) = (content(before, path)?, content(&after, path)?);
            if old != new {
                changes.insert(path.clone(), Change { old, new });
            }
        }
        Ok(changes)
    }
}

impl Ended<'_> {
    pub fn key(&self, part: impl std::fmt::Display) -> Option<String> {
        let root = self.site.root.display();
        self.key.map(|key| format!("{key}/{part}/{root}"))
    }

    fn effects(&self, steps: &[Step]) -> Vec<Effect> {
        let effects = steps.iter().filter_map(|step| self.site.effect(step));
        effects.collect()
    }

    /// What changed during the call. `None` if the content before it was not seen.
    fn changes(&self) -> Result<Option<Diff>> {
        let before = noted(&self.call.before, self.site);
        before.map(|b| self.site.changes_since(b)).transpose()
    }

    /// The changed paths that something outside this line may have written.
    fn written_by_others<'d>(&self, changes: &'d Diff) -> BTreeSet<&'d RepoPath> {
        if changes.is_empty() {
            return BTreeSet::new();
        }
        let (site, call) = (self.site, self.call);
        let others = others_writes(site, &call.id, call.at);
        let output = call.background.as_ref().and_then(|b| b.output.as_deref());
        let ended = output.and_then(outcome::modified);
        let own = self.effects(&self.line.steps);
        let formats =
            (self.line.steps.iter()).any(|s| matches!(s.does, Does::Tool(Action::Format)));
        // While a call is in the background the person has time to edit, and no hook sees that.
        let by_person = |path: &RepoPath, change: &Change| {
            let is_source = Language::of_source(path).is_some() && change.old != Content::Absent;
            let is_ours = formats || own.iter().any(|effect| effect.targets.includes(path));
            let written = outcome::modified(&path.on_disk(&site.root));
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
        let formats = |s: &Step| s.is_commit() || matches!(s.does, Does::Tool(Action::Format));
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
            self.site.record(self.key("carry"), carry)?;
        }
        Ok(())
    }

    /// Records the line's runs, and returns why any of them did not count.
    pub fn record_runs(&self) -> Result<Vec<String>> {
        let (mut runs, mut told) = (Vec::new(), Vec::new());
        for (index, step) in self.line.steps.iter().enumerate() {
            match &step.does {
                Does::Tool(Action::Test(_)) if step.manner.recorded => {}
                Does::Tool(Action::Test(test)) if test.places.is_empty() => {
                    let why = "its directory is known only when the line runs";
                    told.push(did_not_count(step, why, "name the directory itself"));
                }
                Does::Tool(Action::Test(_)) => runs.extend(self.run(index)?.map(|r| (index, r))),
                Does::Tool(Action::NoTest(why))
                    if step.dir().is_some_and(|d| self.site.holds(d)) =>
                {
                    let (command, reason) = (step.typed.clone(), why.clone());
                    let is_new = self.site.record(
                        self.key(index),
                        Record::NoTest {
                            command,
                            why: reason,
                        },
                    )?;
                    // An option such as `--collect-only` shows that no run was meant.
                    let was_meant = !step.call.args().iter().any(|arg| arg.text.starts_with('-'));
                    let advice = "use a command that executes the tests";
                    told.extend((is_new && was_meant).then(|| did_not_count(step, why, advice)));
                }
                _ => {}
            }
        }
        // Of several runs on a line, one red is red: no pass beside it may come later and lift it.
        runs.sort_by_key(|(_, run)| run.outcome == Outcome::Failed);
        let is_red = runs.iter().any(|(_, run)| run.outcome == Outcome::Failed);
        for (index, run) in runs {
            let advice = match run.outcome {
                Outcome::Unknown(doubt) if !is_red => Some(self.advice(index, &run, doubt)?),
                _ => None,
            };
            if self.site.record(self.key(index), Record::Run(run))? {
                told.extend(advice);
            }
        }
        told.dedup();
        Ok(told)
    }

    fn advice(&self, index: usize, run: &Run, doubt: Doubt) -> Result<String> {
        let step = &self.line.steps[index];
        let (view, command) = (View::of(self.site)?, &step.typed);
        let project = run
            .reach
            .first()
            .and_then(|r| view.world().projects_of(r).pop());
        let at = self.site.seen_from(&self.call.dir);
        let usual = view.world().test_commands(project.as_ref());
        let usual: Vec<_> = usual.iter().map(|command| at.command(command)).collect();
        let usual = usual.join(" && ");
        let advice = match doubt {
            Doubt::Hidden | Doubt::Interrupted if step.manner.detached => {
                let wrapped = quoted(&format!("sage-verify run -- {}", wrappable(step)));
                let advice = format!("use {wrapped} there, or the host's own background option");
                return Ok(did_not_count(
                    step,
                    "the line left it running, so its end is not seen",
                    &advice,
                ));
            }
            Doubt::Hidden => {
                let wrapped = format!("sage-verify run -- {}", wrappable(step));
                let (command, wrapped) = (quoted(command), quoted(&wrapped));
                format!("run {command} by itself, or {wrapped} with any pipe after it")
            }
            Doubt::WrittenAround => format!(
                "make the changes before and after {} in commands of their own",
                quoted(command)
            ),
            Doubt::Interrupted => "let it finish, in the background if it is long".to_owned(),
            _ if usual == *command => "only a run in which tests pass counts".to_owned(),
            Doubt::NeverStarted => format!("the project's tests run with {}", quoted(&usual)),
            Doubt::NoTests | Doubt::AllSkipped => {
                format!("run tests that execute, as with {}", quoted(&usual))
            }
        };
        Ok(did_not_count(step, &doubt.to_string(), &advice))
    }

    fn run(&self, index: usize) -> Result<Option<Run>> {
        let step = &self.line.steps[index];
        let (Does::Tool(Action::Test(test)), Some(mut run)) =
            (&step.does, passed_run(self.site, step, None))
        else {
            return Ok(None);
        };
        let reading = outcome::read(self.line, step, test, self.finished, self.call.at);
        take_reading(&mut run, reading);
        if run.outcome == Outcome::Failed && self.may_be_anothers_failure(index) {
            (run.outcome, run.failing) = (Outcome::Unknown(Doubt::WrittenAround), Vec::new());
        }
        if self.site.location.is_some() {
            self.find_tested(index, &mut run)?;
        }
        Ok(Some(run))
    }

    /// Whether the line ran tests before too, on content that it then changed, and nothing but the
    /// output tells the two runs apart.
    fn may_be_anothers_failure(&self, index: usize) -> bool {
        let steps = &self.line.steps;
        let mut since_a_run = steps[..index].iter().skip_while(|step| !step.is_test());
        let writes = |step: &Step| self.site.effect(step).is_some_and(|effect| effect.known);
        !outcome::failed_by_status(&steps[index], self.finished) && since_a_run.any(writes)
    }

    /// Sets what the step tested: the content after the call, less what was written after the step.
    fn find_tested(&self, index: usize, run: &mut Run) -> Result<()> {
        let (steps, site) = (&self.line.steps, self.site);
        let (mut earlier, mut later) =
            (self.effects(&steps[..index]), self.effects(&steps[index..]));
        if steps[index].manner.repeated {
            // In a loop, what comes before the step also comes after its earlier rounds.
            let looped = steps.iter().filter(|step| step.manner.repeated);
            let looped: Vec<_> = looped.filter_map(|step| site.effect(step)).collect();
            earlier.extend_from_slice(&looped);
            later.extend(looped);
        }
        let mut snapshot = (*site.snapshot()?).clone();
        let rewrites_all = |effect: Effect| effect.targets == Targets::Anything;
        let moves_head =
            |step: &Step| step.is_commit() || site.effect(step).is_some_and(rewrites_all);
        if let Some(before) = noted(&self.call.before, site)
            && !steps[..index].iter().any(moves_head)
        {
            // The step ran on the HEAD from before the line's own commits.
            snapshot = site.rebase(snapshot, &before.head)?;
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
                    run.outcome = Outcome::Unknown(Doubt::WrittenAround);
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
            } else if written_later && site.repo()?.content(&snapshot.head, path)? == change.old {
                snapshot.changes.remove(path);
            } else if written_later {
                snapshot.changes.insert(path.clone(), change.old.clone());
            }
        }
        run.snapshot = Some(snapshot);
        Ok(())
    }
}

/// The step as a program and its arguments, which variables set ahead of it are not.
fn wrappable(step: &Step) -> String {
    let first = step.typed.split(' ').next().unwrap_or_default();
    let env = if first.contains('=') { "env " } else { "" };
    format!("{env}{}", step.typed)
}

fn did_not_count(step: &Step, why: &str, advice: &str) -> String {
    let command = quoted(&step.typed);
    format!("sage-verify: {command} does not count as a test run: {why}\nhint: {advice}")
}
