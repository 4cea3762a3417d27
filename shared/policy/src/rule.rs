//! The commit rule.

use std::collections::BTreeMap;

use crate::compare::Compare;
use crate::failures::{Weighed, Worth};
use crate::{
    Basis, Carry, Cause, Check, Diff, Failure, Gap, Note, Outcome, PathVerdict, Project, RepoPath,
    Scope, Snapshot, TestCommand, TreeId, Verdict, Waiver, World,
};

/// What the ledger and the config have to say.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The runs that count, oldest first.
    pub runs: Vec<Check>,
    /// The red runs of any session, which can show that a failure is old.
    pub baselines: Vec<Check>,
    pub carries: Vec<Carry>,
    pub waivers: Vec<Waiver>,
    pub require_full: bool,
}

/// Judges a commit that makes `changes` to the tree `base`.
pub fn judge(world: &dyn World, base: &TreeId, changes: &Diff, evidence: &Evidence) -> Verdict {
    let mut verdict = Verdict::default();
    let mut projects: BTreeMap<Option<Project>, Diff> = BTreeMap::new();
    for (path, change) in changes {
        let is_code = world.is_code(path);
        let project = is_code.then(|| world.owner(path)).flatten();
        if is_code {
            let own = projects.entry(project.clone()).or_default();
            own.insert(path.clone(), change.clone());
        }
        verdict.paths.push(PathVerdict {
            path: path.clone(),
            change: change.clone(),
            class: world.class(path),
            project,
            basis: Basis::NotCode,
        });
    }
    let contents = changes.iter().map(|(p, c)| (p.clone(), c.new.clone()));
    let commit = Snapshot {
        head: base.clone(),
        changes: contents.collect(),
    };
    for (project, own) in &projects {
        let case = Case {
            compare: Compare {
                world,
                carries: &evidence.carries,
            },
            evidence,
            project: project.as_ref(),
            all: changes,
            commit: &commit,
        };
        let basis = case.judge(own, &mut verdict);
        let paths = verdict.paths.iter_mut();
        for path in paths.filter(|path| own.contains_key(&path.path)) {
            path.basis = basis.clone();
        }
    }
    verdict
}

/// The rule as it applies to one project.
struct Case<'a> {
    compare: Compare<'a>,
    evidence: &'a Evidence,
    project: Option<&'a Project>,
    /// The commit's changes to every project.
    all: &'a Diff,
    commit: &'a Snapshot,
}

impl<'a> Case<'a> {
    fn judge(&self, changes: &Diff, verdict: &mut Verdict) -> Basis {
        let runs = self.weigh_runs(changes);
        let mut notes = Vec::new();
        let basis = match self.find_pass(&runs, changes) {
            Ok(pass) => {
                notes = self.notes(&runs, pass);
                Basis::Run(pass.run.command.clone())
            }
            Err(standing) => match self.waiver(changes) {
                Some(waiver) => {
                    let reason = waiver.reason.clone();
                    notes.push(Note::Waived { reason });
                    Basis::Waived
                }
                None => {
                    verdict.gaps.push(self.gap(&runs, changes, standing));
                    Basis::Missing
                }
            },
        };
        notes.retain(|note| !verdict.notes.contains(note));
        verdict.notes.append(&mut notes);
        basis
    }

    /// The project's runs that matter, oldest first: those that may have had this code, and the
    /// latest ones, which messages speak of. Weighing the rest would take a diff for each old HEAD.
    fn weigh_runs(&self, changes: &Diff) -> Vec<Weighed<'a>> {
        let (compare, evidence) = (self.compare, self.evidence);
        let (mut runs, mut has_result, mut has_advice) = (Vec::new(), false, false);
        for run in evidence.runs.iter().rev() {
            let may_be_named = !matches!(run.outcome, Outcome::Unknown(_))
                && (!has_result || (!has_advice && run.scope == Scope::Full));
            if (may_be_named || compare.may_bear_on(run, changes))
                && compare.world.covers(run, self.project)
                && let Some(run) = compare.weigh(run, &evidence.baselines, self.all)
            {
                has_result |= run.worth != Worth::Nothing;
                has_advice |= is_repeatable(&run);
                runs.push(run);
            }
        }
        runs.reverse();
        runs
    }

    fn has_content(&self, run: &Weighed, changes: &Diff) -> bool {
        let (compare, version) = (self.compare, &run.version);
        compare.missing(version, changes).is_empty()
            && compare.moved(version, self.project, self.all).is_empty()
    }

    /// The pass that lets the changes through, or else the failure that stands against one.
    fn find_pass<'w>(
        &self,
        runs: &'w [Weighed<'a>],
        changes: &Diff,
    ) -> Result<&'w Weighed<'a>, Option<&'w Weighed<'a>>> {
        let commit = self.compare.version(self.commit);
        let enough = |run: &Check| !self.evidence.require_full || run.scope == Scope::Full;
        let mut objection = None;
        for pass in runs.iter().rev() {
            if !(pass.worth.passes() && enough(pass.run) && self.has_content(pass, changes)) {
                continue;
            }
            let versions: Vec<_> = commit.iter().chain([&pass.version]).collect();
            let standing = self.compare.standing(runs, &versions, self.project);
            // Paths of no project go with any run, so another project's failure is not theirs.
            let world = self.compare.world;
            let ours = |red: &&Weighed| self.project.is_some() || world.overlap(red.run, pass.run);
            match standing.filter(ours) {
                Some(failure) => objection = objection.or(Some(failure)),
                None => return Ok(pass),
            }
        }
        Err(objection)
    }

    fn waiver(&self, changes: &Diff) -> Option<&Waiver> {
        self.evidence.waivers.iter().rfind(|waiver| {
            let crate::WaiverScope::Contents(contents) = &waiver.scope else {
                return true;
            };
            let mut versions = contents.iter().filter_map(|it| self.compare.version(it));
            versions.any(|version| self.compare.missing(&version, changes).is_empty())
        })
    }

    fn notes(&self, runs: &[Weighed], pass: &Weighed) -> Vec<Note> {
        let mut notes = Vec::new();
        if pass.worth == Worth::PassWithOldFailures {
            notes.push(Note::OldFailures(pass.run.failing.clone()));
        }
        let is_full = |run: &&Weighed| run.run.scope == Scope::Full && run.worth != Worth::Nothing;
        if let Some(full) = runs.iter().rfind(is_full)
            && full.worth == Worth::Failure
            && pass.run.scope == Scope::Targeted
        {
            let command = full.run.command.clone();
            notes.push(Note::FullRunWasRed { command });
        }
        let (compare, world) = (self.compare, self.compare.world);
        let tested = pass.run.snapshot.iter().flat_map(|s| s.changes.keys());
        let left_out = tested.filter(|path| {
            !self.all.contains_key(*path)
                && world.is_code(path)
                && world.owner(path).as_ref() == self.project
                && compare.content(&pass.version, path) != world.base_content(path)
                && (world.work_tree()).is_some_and(|now| now.changes.contains_key(*path))
        });
        let left_out: Vec<_> = left_out.cloned().collect();
        notes.extend((!left_out.is_empty()).then_some(Note::LeftOut(left_out)));
        notes
    }

    fn gap(&self, runs: &[Weighed<'a>], changes: &Diff, standing: Option<&Weighed>) -> Gap {
        let (paths, cause) = self.cause(runs, changes, standing);
        let present = self.compare.world.as_in_work_tree(changes);
        let differs = |path: &&RepoPath| changes.get(*path) != present.get(*path);
        let unstaged: Vec<_> = changes.keys().filter(differs).cloned().collect();
        let only_staging = !unstaged.is_empty() && self.passes_once_staged(&present);
        let latest = runs.iter().rfind(|run| run.worth != Worth::Nothing);
        let red = latest.filter(|run| run.worth == Worth::Failure);
        Gap {
            paths,
            cause,
            unstaged,
            commands: match only_staging {
                true => Vec::new(),
                false => self.commands(runs, standing),
            },
            last_failure: standing.or(red).map(|run| Failure::of(run.run)),
        }
    }

    fn passes_once_staged(&self, present: &Diff) -> bool {
        let mut commit = self.commit.clone();
        let contents = present.iter().map(|(p, c)| (p.clone(), c.new.clone()));
        commit.changes.extend(contents);
        let case = Case {
            commit: &commit,
            ..*self
        };
        case.find_pass(&case.weigh_runs(present), present).is_ok()
    }

    fn cause(
        &self,
        runs: &[Weighed],
        changes: &Diff,
        standing: Option<&Weighed>,
    ) -> (Vec<RepoPath>, Cause) {
        let all_paths = changes.keys().cloned().collect();
        let on_content = runs.iter().filter(|run| self.has_content(run, changes));
        let telling = on_content.max_by_key(|run| run.worth == Worth::Failure);
        if let Some(run) = standing.or(telling) {
            let command = run.run.command.clone();
            let cause = match run.run.outcome {
                Outcome::Unknown(reason) => Cause::Uncounted { command, reason },
                _ if run.worth.passes() => Cause::TargetedOnly { command },
                _ => Cause::Failed(Failure::of(run.run)),
            };
            return (all_paths, cause);
        }
        let decided = |run: &&Weighed| !matches!(run.run.outcome, Outcome::Unknown(_));
        if let Some(latest) = runs.iter().rfind(decided) {
            let missing = self.compare.missing(&latest.version, changes);
            if !missing.is_empty() {
                return (missing, Cause::Stale);
            }
            let moved = self.compare.moved(&latest.version, self.project, self.all);
            return (moved, Cause::Moved);
        }
        let elsewhere = self.evidence.runs.last();
        let elsewhere = elsewhere.filter(|run| !self.compare.world.covers(run, self.project));
        let cause = elsewhere.map_or(Cause::NoRun, |run| Cause::OtherProject {
            command: run.command.clone(),
        });
        (all_paths, cause)
    }

    /// A full run that has worked here before is the surest advice.
    fn commands(&self, runs: &[Weighed], standing: Option<&Weighed>) -> Vec<TestCommand> {
        let repeatable = |run: &&Weighed| is_repeatable(run);
        match standing
            .filter(repeatable)
            .or(runs.iter().rfind(repeatable))
        {
            Some(Weighed { run, .. }) => vec![TestCommand {
                dir: run.dir.clone(),
                command: run.command.clone(),
            }],
            None => self.compare.world.test_commands(self.project),
        }
    }
}

/// Whether it is a full run that came to a result, and could be typed again.
fn is_repeatable(run: &Weighed) -> bool {
    // A secret is masked in the record, and a variable's value is not in it.
    let command = &run.run.command;
    let whole = !command.contains('$') && !command.contains(crate::text::MASK);
    whole && run.run.scope == Scope::Full && run.worth != Worth::Nothing
}
