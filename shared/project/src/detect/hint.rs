//! A project's test commands as they must be typed in a fresh shell, where no runner prepares them.

use std::path::Path;

use sage_policy::{Language, Project, RepoPath};

use super::dir::Dir;
use super::python_env::Env;
use super::{Detected, projects, python, rust, test_script, walk};

/// The commands of the plan that may test `project`, best first. They run in its directory.
///
/// A member of a workspace gets its own command, which is quicker than that of the root.
pub fn hints(root: &Path, project: &Project) -> Vec<String> {
    let dir = Dir::at(root, &project.dir);
    let mut found = projects(&dir).into_iter();
    let own = found.find(|it| it.language == project.language && it.has_tests());
    let is_guess = own.as_ref().is_some_and(|it| it.is_guess);
    let own = own.map(|Detected { mut recipe, .. }| {
        let nested = || walk::python_projects(&dir);
        match project.language {
            Some(Language::Python) => python::leave_out_nested(&dir, &mut recipe, nested),
            Some(Language::Rust) => rust::add_features(&dir, &mut recipe),
            _ => {}
        }
        let command = recipe.test.join(" && ");
        command.replacen("uv run --frozen", "uv run", 1)
    });
    let entry = test_script::find(&dir).filter(|entry| {
        let says_more = |(own, language): (&String, _)| {
            entry.says_more_than(own, language)
                || is_instructed(&dir, &entry.command)
                || is_guess && entry.has_own_python_runner()
        };
        entry.script.harm().is_none() && own.as_ref().zip(project.language).is_none_or(says_more)
    });
    let commands = entry.map(|it| it.command).into_iter().chain(own);
    let typed = |command: String| Env::of(&dir).by_hand(&command);
    commands.map(typed).map(with_slashes).collect()
}

/// On Windows a program's path is spelt for `cmd`. Git Bash needs slashes, and PowerShell takes them.
fn with_slashes(command: String) -> String {
    let (program, rest) = command.split_at(command.find(' ').unwrap_or(command.len()));
    program.replace(std::path::MAIN_SEPARATOR, "/") + rest
}

/// Whether the project tells its agents to use this command.
fn is_instructed(dir: &Dir, command: &str) -> bool {
    let quoted = format!("`{command}`");
    let mut files = ["AGENTS.md", "CLAUDE.md"].iter();
    files.any(|file| dir.read(file).contains(&quoted))
}

/// `command` with the Python environment that the runner, or an earlier `activate`, gave it.
pub fn in_environment(root: &Path, dir: &RepoPath, command: &str) -> String {
    Env::of(&Dir::at(root, dir)).by_hand(command)
}
