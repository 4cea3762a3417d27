//! One commit of a line: what it will record, and which tests it depends on.

use std::path::Path;

use sage_command::git::GitAction;
use sage_command::{Action, Does, Line, Step};
use sage_policy::{
    Adds, BlobId, Cause, Content, Diff, Gap, Note, Pathspecs, RepoPath, Snapshot, Staging, Takes,
    Targets, Verdict, World,
};

use crate::evidence::History;
use crate::track::passed_run;
use crate::view::View;
use crate::{Result, Workspace};

pub struct Pending<'a> {
    pub workspace: &'a Workspace,
    pub step: &'a Step,
    /// The steps ahead of it on the line.
    pub ahead: &'a [Step],
}

/// The directory of each commit of a line, with the commit's place in it.
pub fn commits<'l>(line: &'l Line, start: &'l Path) -> impl Iterator<Item = (usize, &'l Path)> {
    let commits = line.steps.iter().enumerate();
    let commits = commits.filter(|(_, step)| step.is_commit());
    commits.filter_map(move |(index, step)| {
        // A repo that the line has yet to make is not the one around it.
        let makes_repo = |step: &Step| {
            let word = |word: &sage_command::Word| matches!(word.text.as_str(), "init" | "clone");
            step.call.program() == "git" && step.call.args().iter().take(3).any(word)
        };
        let is_new = line.steps[..index].iter().any(makes_repo)
            && step.dir().is_none_or(|dir| !dir.join(".git").exists());
        (!is_new).then(|| (index, step.dir().unwrap_or(start)))
    })
}

/// The ignore rules that a redirection adds, where the line tells what `printer` prints.
fn rules_added(wrote: &Staging, printer: &Step) -> Option<Staging> {
    let Staging::Wrote(paths) = wrote else {
        return None;
    };
    let file = paths.iter().find(|path| path.name() == ".gitignore")?;
    Some(Staging::Ignored {
        dir: file.parent()?,
        rules: printer.prints()?,
    })
}

impl Pending<'_> {
    /// The test steps that must pass for the commit to run, by their place on the line.
    pub fn chained(&self) -> impl DoubleEndedIterator<Item = (usize, &Step)> {
        let after = self.step.after.iter();
        let after = after.filter_map(|index| Some((*index, self.ahead.get(*index)?)));
        after.filter(|(_, step)| step.proves_tests() && !self.workspace.reach(step).is_empty())
    }

    /// The steps between the last of those, or the line's start, and the commit.
    pub fn since_tests(&self) -> &[Step] {
        let last = self.chained().next_back();
        &self.ahead[last.map_or(0, |(index, _)| index + 1)..]
    }

    pub fn judge(&self, history: &History) -> Result<Verdict> {
        let (workspace, repo) = (self.workspace, self.workspace.repo()?);
        let stagings = self.stagings(self.ahead.iter().chain([self.step]));
        let changes = repo.predict(&stagings)?;
        let mut view = View::of(workspace)?;
        view.sees_work_tree = !stagings.iter().any(|s| s.edits_tree() || s.adds_ignored());
        let mut assumed = Vec::new();
        for (index, step) in self.chained() {
            assumed.extend(passed_run(workspace, step, Some(self.work_tree_at(index)?)));
        }
        let mut verdict = history.judge(&view, &changes, &assumed);
        let writer = self.writer(&view, &changes);
        let lacks = verdict.blocks() || writer.is_some();
        if lacks && !self.step.skips_hooks() && !self.ahead.iter().any(Step::disturbs_hooks) {
            let tests = workspace.pre_commit_tests();
            for step in &tests {
                let work_tree = self.work_tree_at(self.ahead.len())?;
                assumed.extend(passed_run(workspace, step, Some(work_tree)));
            }
            if !tests.is_empty() {
                verdict = history.judge(&view, &changes, &assumed);
                if !verdict.blocks() {
                    return Ok(verdict);
                }
            }
        }
        match writer {
            Some((step, paths)) if !history.waives_session(workspace) => {
                verdict.writer = Some(self.describe(step));
                view.sees_work_tree = false;
                self.refuse_unwritten(&view, paths, &mut verdict);
                history.excuse(&view, &mut verdict);
            }
            _ if verdict.blocks() => verdict.writer = self.editor(&verdict),
            _ => {}
        }
        if verdict.blocks() {
            self.remark(&view, history, &changes, &mut verdict);
        }
        Ok(verdict)
    }

    fn stagings<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Vec<Staging> {
        let (mut steps, mut stagings) = (steps.peekable(), Vec::new());
        while let Some(step) = steps.next() {
            let staging = self.staging(step);
            let printer = steps.peek().filter(|_| step.is_redirection());
            let ignored = staging
                .as_ref()
                .zip(printer)
                .and_then(|(wrote, by)| rules_added(wrote, by));
            stagings.extend(staging.into_iter().chain(ignored));
        }
        stagings
    }

    fn staging(&self, step: &Step) -> Option<Staging> {
        let workspace = self.workspace;
        match &step.does {
            Does::Git(git) if git.dir.as_deref().is_some_and(|dir| !workspace.holds(dir)) => None,
            Does::Git(git) if git.action.staging().is_some() => git.action.staging().cloned(),
            Does::Tool(Action::Remove(paths)) => Some(Staging::Removed(workspace.paths(paths))),
            _ => match workspace.effect(step)?.targets {
                Targets::Paths(paths) => Some(Staging::Wrote(paths)),
                Targets::Anything => None,
            },
        }
    }

    /// The work tree as the step at `index` will find it.
    fn work_tree_at(&self, index: usize) -> Result<Snapshot> {
        let mut stagings = self.stagings(self.ahead[..index].iter());
        if !stagings.iter().any(Staging::edits_tree) {
            return Ok((*self.workspace.snapshot()?).clone());
        }
        stagings.push(Staging::Add {
            paths: Pathspecs::everything(),
            adds: Adds::ALL,
        });
        stagings.push(Staging::Commit {
            takes: Takes::Index,
            amend: false,
        });
        let repo = self.workspace.repo()?;
        let changes = repo.predict(&stagings)?.into_iter();
        Ok(Snapshot {
            head: repo.head()?,
            changes: changes.map(|(path, change)| (path, change.new)).collect(),
        })
    }

    /// The code that a step is known to write: `None` for none, and empty if it may be any.
    fn code_written(&self, view: &View, step: &Step) -> Option<Vec<RepoPath>> {
        let effect = self.workspace.effect(step).filter(|effect| effect.known)?;
        let Targets::Paths(mut paths) = effect.targets else {
            return Some(Vec::new());
        };
        let ignored = |path: &RepoPath| {
            let repo = self.workspace.repo();
            repo.is_ok_and(|repo| repo.is_ignored(path).unwrap_or(false))
        };
        paths.retain(|path| view.world().is_code(path) && !ignored(path));
        let is_anywhere = paths.iter().any(RepoPath::is_root);
        (!paths.is_empty()).then(|| if is_anywhere { Vec::new() } else { paths })
    }

    /// A step that writes code after the last tests. What removing, moving or restoring a file does to the
    /// commit can be foreseen, so the rule itself judges those.
    fn writer(&self, view: &View, changes: &Diff) -> Option<(&Step, Vec<RepoPath>)> {
        let mut writers = self.since_tests().iter().filter(|step| match &step.does {
            Does::Tool(Action::Remove(_)) => false,
            Does::Git(git) => {
                !matches!(git.action, GitAction::Stage(_)) && !self.switches_in_place(view, step)
            }
            _ => true,
        });
        // A new file that stays out of the commit, such as its message, is no code of the repo.
        let is_scratch = |path: &RepoPath| {
            view.base_content(path) == Content::Absent
                && !path.on_disk(&self.workspace.root).is_dir()
                && !changes.keys().any(|changed| changed.is_in(path))
        };
        writers.find_map(|step| {
            let paths = self.code_written(view, step)?;
            (paths.is_empty() || !paths.iter().all(is_scratch)).then_some((step, paths))
        })
    }

    /// Whether a step switches to a branch with HEAD's own content, or to one that the line made.
    fn switches_in_place(&self, view: &View, step: &Step) -> bool {
        let (Some(branch), Ok(repo)) = (step.switches_to(), self.workspace.repo()) else {
            return false;
        };
        let makes_it = |other: &Step| {
            matches!(&other.does, Does::Git(git) if git.action == GitAction::Quiet)
                && other
                    .call
                    .args()
                    .last()
                    .is_some_and(|arg| arg.text == branch)
                && other
                    .call
                    .args()
                    .iter()
                    .any(|arg| matches!(&*arg.text, "-b" | "-c" | "branch"))
        };
        match repo.resolve(branch) {
            Ok(Some(tree)) => tree == view.base,
            _ => self.ahead.iter().any(makes_it),
        }
    }

    /// A step that changes a path for which evidence is missing, so that no earlier run can help.
    fn editor(&self, verdict: &Verdict) -> Option<String> {
        let paths = || verdict.gaps.iter().flat_map(|gap| &gap.paths);
        let step = self.ahead.iter().rfind(|step| {
            let written = self.workspace.effect(step).filter(|effect| effect.known);
            // No snapshot has an ignored file until it is added.
            let forced = matches!(&step.does, Does::Git(git) if git.action.staging().is_some_and(Staging::adds_ignored));
            forced || written.is_some_and(|effect| paths().any(|path| effect.targets.includes(path)))
        });
        step.map(|step| self.describe(step))
    }

    fn describe(&self, step: &Step) -> String {
        const MAX_CHARS: usize = 60;
        match step.typed.char_indices().nth(MAX_CHARS) {
            Some((end, _)) => format!("{}…", &step.typed[..end]),
            None => step.typed.clone(),
        }
    }

    fn refuse_unwritten(&self, view: &View, paths: Vec<RepoPath>, verdict: &mut Verdict) {
        let mut projects: Vec<_> = paths.iter().map(|p| view.world().owner(p)).collect();
        projects.dedup();
        if projects.is_empty() {
            projects.push(None);
        }
        let advised = verdict.gaps.drain(..).flat_map(|gap| gap.commands);
        let mut commands: Vec<_> = advised.collect();
        if commands.is_empty() {
            commands.extend(projects.iter().flat_map(|p| view.test_commands(p.as_ref())));
        }
        verdict.notes.clear();
        verdict.gaps.push(Gap {
            commands,
            ..Gap::new(paths, Cause::Unwritten)
        });
    }

    fn remark(&self, view: &View, history: &History, changes: &Diff, verdict: &mut Verdict) {
        let is_loose =
            |(index, step): &(usize, &Step)| step.is_test() && !self.step.after.contains(index);
        let loose = self.ahead.iter().enumerate().rfind(is_loose);
        verdict.notes.extend(loose.map(|(_, step)| Note::Unguarded {
            command: step.typed.clone(),
        }));
        let unseen = Content::Blob(BlobId::unseen());
        if !changes.values().any(|change| change.new == unseen) {
            history.remark(view, changes, verdict);
        }
    }
}
