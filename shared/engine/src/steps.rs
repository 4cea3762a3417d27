//! What the steps of a line test and write in one work tree.

use std::path::PathBuf;

use sage_policy::text::shell_word;
use sage_policy::{CheckCommand, CheckKind, Effect, Reach, RepoPath, Scope, StepKind, Targets};
use sage_staging::Staging;
use sage_tools::git::{GitAction, HeadMove};
use sage_tools::{Action, CommandKind, Own, Place, Step, Written};

use crate::{Workspace, required};

/// The steps as the rules see them.
pub fn for_rules(workspace: &Workspace, steps: &[Step]) -> Vec<sage_policy::StepFacts> {
    let required = required::checks_in(workspace, steps);
    let convert = |(index, step): (usize, &Step)| sage_policy::StepFacts {
        typed: step.typed.clone(),
        kind: kind(workspace, steps, index),
        required_checks: match required::runs_all(step) {
            true => workspace
                .config()
                .checks
                .iter()
                .map(|it| required::check(it))
                .collect(),
            false => required
                .iter()
                .filter(|it| it.0 == index)
                .map(|it| it.1.clone())
                .collect(),
        },
        effect: effect(workspace, step),
        after: step.after.clone(),
        repeated: step.modifiers.repeated,
        disables_hooks: step.skips_hooks() || step.disturbs_hooks(),
    };
    steps.iter().enumerate().map(convert).collect()
}

fn kind(workspace: &Workspace, steps: &[Step], index: usize) -> StepKind {
    let step = &steps[index];
    let predicted = |adds_ignored| StepKind::Predicted { adds_ignored };
    match &step.kind {
        _ if step.is_test() || step.proves_tests() => StepKind::Test(proved_by(workspace, step)),
        _ if step.is_formatter() => StepKind::Formatter,
        _ if step.is_commit() => StepKind::Commit,
        CommandKind::Tool(Action::Remove(_)) => predicted(false),
        CommandKind::Git(git) => match &git.action {
            GitAction::Stage(staging) => predicted(staging.adds_ignored()),
            // Finding out takes git, and matters only to a commit.
            _ if !steps[index..].iter().any(Step::is_commit) => StepKind::Other,
            _ => match step.head_move() {
                Some(HeadMove::To(revision))
                    if stays_in_place(workspace, &revision, &steps[..=index]) =>
                {
                    predicted(false)
                }
                Some(HeadMove::To(_)) => StepKind::Switch,
                // One that stopped at a conflict would leave other commits' code to be committed.
                Some(_)
                    if (steps[index..].iter())
                        .all(|it| !it.is_commit() || it.after.contains(&index)) =>
                {
                    StepKind::Switch
                }
                _ => StepKind::Other,
            },
        },
        _ => StepKind::Other,
    }
}

/// Whether the last of `steps` switches to a branch with HEAD's own content, or to one that they made.
fn stays_in_place(workspace: &Workspace, branch: &str, steps: &[Step]) -> bool {
    let (Some((step, ahead)), Ok(repo)) = (steps.split_last(), workspace.repo()) else {
        return false;
    };
    let discards = |arg: &sage_tools::Word| {
        matches!(
            &*arg.text,
            "--hard" | "-f" | "--force" | "--discard-changes"
        )
    };
    if step.call.args().iter().any(discards) {
        return false;
    }
    let makes_it = |other: &Step| {
        let mut args = other.call.args().iter().map(|arg| arg.text.as_str());
        matches!(&other.kind, CommandKind::Git(git) if git.action == GitAction::Quiet)
            && args.next_back() == Some(branch)
            && args.any(|arg| matches!(arg, "-b" | "-c" | "branch"))
    };
    match repo.resolve(branch) {
        Ok(Some(tree)) => repo.head().is_ok_and(|head| head == tree),
        _ => ahead.iter().any(makes_it),
    }
}

/// The tests of this work tree that a step's status 0 proves to have passed.
pub fn proved_by(workspace: &Workspace, step: &Step) -> Option<CheckCommand> {
    (step.proves_tests()).then(|| tests_of(workspace, step))?
}

/// The tests of this work tree that a step runs.
pub fn tests_of(workspace: &Workspace, step: &Step) -> Option<CheckCommand> {
    let (reach, scope) = match &step.kind {
        CommandKind::Tool(Action::Test(test)) => (reach(workspace, &test.places), test.scope),
        CommandKind::Own(Own::Tests { dir: Some(dir) }) => {
            let everything = Place {
                path: match required::runs_all(step) {
                    true => sage_project::work_tree(dir)?.to_owned(),
                    false => sage_project::project_root(dir),
                },
                language: None,
                descends: true,
            };
            (reach(workspace, &[everything]), Scope::Full)
        }
        _ => return None,
    };
    let dir = step.call.dir.as_deref().unwrap_or(&workspace.root);
    let (dir, command) = match workspace.path(dir) {
        Some(dir) => (dir, step.typed.clone()),
        None => {
            let outside = shell_word(&dir.to_string_lossy());
            (
                RepoPath::root(),
                format!("(cd {outside} && {})", step.typed),
            )
        }
    };
    (!reach.is_empty()).then_some(CheckCommand {
        kind: CheckKind::Test,
        command,
        dir,
        reach,
        scope,
    })
}

/// What a step may write. Tests and formatters are left out: their writing keeps evidence.
pub fn effect(workspace: &Workspace, step: &Step) -> Option<Effect> {
    let here = || step.dir().is_none_or(|dir| workspace.holds(dir));
    let anything = |known| {
        here().then_some(Effect {
            targets: Targets::Anything,
            known,
        })
    };
    let paths = match &step.kind {
        _ if step.saves_output => return None,
        CommandKind::Tool(Action::Write(Written::Anything)) => return anything(true),
        CommandKind::Tool(Action::Write(Written::Paths(paths)) | Action::Remove(paths)) => paths,
        CommandKind::Tool(Action::Unknown { .. }) => return anything(false),
        CommandKind::Tool(_) | CommandKind::Own(_) => return None,
        CommandKind::Git(git) => match &git.action {
            GitAction::Rewrites(written) | GitAction::Switches(written) => match written {
                Written::Paths(paths) => paths,
                Written::Anything => return anything(true),
            },
            GitAction::Stage(staging) if staging.edits_tree() => &moved_paths(staging, workspace),
            GitAction::Unknown { .. } => return anything(false),
            _ => return None,
        },
    };
    let paths = workspace.paths(paths);
    (!paths.is_empty()).then_some(Effect {
        targets: Targets::Paths(paths),
        known: true,
    })
}

/// Those of `places` that lie in this work tree.
pub fn reach(workspace: &Workspace, places: &[Place]) -> Vec<Reach> {
    let ours = places.iter().filter(|place| workspace.holds(&place.path));
    let reach = ours.filter_map(|place| {
        Some(Reach {
            path: workspace.path(&place.path)?,
            language: place.language,
            descends: place.descends,
        })
    });
    reach.collect()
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
