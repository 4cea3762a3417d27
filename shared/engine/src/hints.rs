//! The command that a message advises for a project in which no run has passed yet.

use sage_config::Require;
use sage_policy::{CheckCommand, Outcome, Project, RepoPath, Scope, Source, TestCommand};

use crate::repo_view::RepoView;
use crate::{Workspace, lines, steps};

/// A longer command is more likely to be mistyped than `sage-verify`, which does the same.
const LONGEST: usize = 300;

/// The first declared, detected or documented command whose passing would give the project its evidence.
pub fn test_command(view: &RepoView, project: Option<&Project>) -> TestCommand {
    let (workspace, repo, root) = (view.workspace, view.facts(), RepoPath::root());
    let declared = workspace.config().test_commands.iter();
    let declared = declared.map(|command| TestCommand::at_root(command));
    let detected = std::iter::once_with(|| match project {
        _ if sage_project::manifest(&workspace.root).is_some() => Vec::new(),
        Some(project) => repo.tested_in(project),
        None => repo.projects_at(&root),
    });
    let detected = detected.flatten().flat_map(|project| {
        let commands = sage_project::hints(&workspace.root, &project).into_iter();
        commands.map(move |command| TestCommand {
            dir: project.dir.clone(),
            command,
        })
    });
    let documented = workspace.state().documented_tests.iter();
    let is_enough = |tests: CheckCommand| {
        (tests.scope == Scope::Full || workspace.config().require != Require::Full)
            && repo.covers(&tests.ended(Outcome::Passed, Source::Assumed), project)
    };
    let clears = |hint: &TestCommand| {
        hint.command.len() <= LONGEST && tests_run_by(workspace, hint).into_iter().any(is_enough)
    };
    declared
        .chain(detected)
        .chain(documented.map(|command| TestCommand::at_root(command)))
        .find(clears)
        .unwrap_or_else(TestCommand::recipe)
}

/// The runs that the tracker would record for this command.
pub fn tests_run_by(workspace: &Workspace, hint: &TestCommand) -> Vec<CheckCommand> {
    let line = lines::read(workspace, &hint.command, &hint.dir.on_disk(&workspace.root));
    let steps = line.iter().flat_map(|line| &line.steps);
    steps
        .filter_map(|step| steps::tests_of(workspace, step))
        .collect()
}
