//! What a step may do to one work tree's files.

use std::path::PathBuf;

use sage_command::git::GitAction;
use sage_command::{Action, Does, Own, Step, TestCall, Written};
use sage_policy::{Reach, RepoPath, Staging, Targets};

use crate::Workspace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub targets: Targets,
    /// Whether it is known to write, and is not just a program of which we know nothing.
    pub known: bool,
}

impl Workspace {
    /// What a step may write. Tests and formatters are left out: their writing keeps evidence.
    pub(crate) fn effect(&self, step: &Step) -> Option<Effect> {
        let here = || step.dir().is_none_or(|dir| self.holds(dir));
        let anything = |known| {
            here().then_some(Effect {
                targets: Targets::Anything,
                known,
            })
        };
        let paths = match &step.does {
            _ if step.saves_output => return None,
            Does::Tool(Action::Write(Written::Anything)) => return anything(true),
            Does::Tool(Action::Write(Written::Paths(paths)) | Action::Remove(paths)) => paths,
            Does::Tool(Action::Unknown { .. }) => return anything(false),
            Does::Tool(_) | Does::Own(_) => return None,
            Does::Git(git) => match &git.action {
                GitAction::Rewrites(written) | GitAction::Switches(written) => match written {
                    Written::Paths(paths) => paths,
                    Written::Anything => return anything(true),
                },
                GitAction::Stage(staging) if staging.edits_tree() => &moved_paths(staging, self),
                GitAction::Unknown { .. } => return anything(false),
                _ => return None,
            },
        };
        let paths = self.paths(paths);
        (!paths.is_empty()).then_some(Effect {
            targets: Targets::Paths(paths),
            known: true,
        })
    }

    /// Those of `paths` that lie in the work tree.
    pub(crate) fn paths(&self, paths: &[PathBuf]) -> Vec<RepoPath> {
        let inside = paths.iter().filter_map(|path| self.path(path));
        let in_work_tree = |path: &RepoPath| path.parts().next() != Some(".git");
        inside.filter(in_work_tree).collect()
    }

    /// The places in this work tree whose tests a step runs.
    pub(crate) fn reach(&self, step: &Step) -> Vec<Reach> {
        match &step.does {
            Does::Tool(Action::Test(TestCall { places, .. })) => self.reach_of(places),
            Does::Own(Own::Tests { dir: Some(dir) }) => self.reach_of(&[sage_command::Place {
                path: sage_runner::project_root(dir),
                language: None,
                descends: true,
            }]),
            _ => Vec::new(),
        }
    }

    pub(crate) fn reach_of(&self, places: &[sage_command::Place]) -> Vec<Reach> {
        let ours = places.iter().filter(|place| self.holds(&place.path));
        let reach = ours.filter_map(|place| {
            Some(Reach {
                path: self.path(&place.path)?,
                language: place.language,
                descends: place.descends,
            })
        });
        reach.collect()
    }
}

/// Where `git rm`, `git mv` or `git restore` changes the work tree.
pub(crate) fn moved_paths(staging: &Staging, workspace: &Workspace) -> Vec<PathBuf> {
    let (specs, target) = match staging {
        Staging::Remove { paths, .. } | Staging::Restore { paths, .. } => (paths, None),
        Staging::Move { sources, target } => (sources, Some(target.clone())),
        _ => return Vec::new(),
    };
    let paths = specs.0.iter().map(|spec| {
        let dir = spec.dir.as_deref().unwrap_or(&workspace.root);
        RepoPath::normalize(&dir.join(spec.fixed_part()))
    });
    paths.chain(target).collect()
}
