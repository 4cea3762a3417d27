//! Reads command lines against a work tree.

use std::env;
use std::path::Path;

use ::log::debug;
use sage_git::Repo;
use sage_policy::text::shell_word;
use sage_project::Disk;
use sage_tools::{Context, Line};

use crate::{Result, Workspace};

/// Reads a line with the commands that the config, the manifest and the repo's own words declare.
pub fn read(workspace: &Workspace, text: &str, dir: &Path) -> Result<Line> {
    with_context(workspace, |context| read_in(context, text, dir))
}

/// Reads a line without opening the config, which is enough to find commits and writers.
pub fn skim(workspace: &Workspace, text: &str, dir: &Path) -> Result<Line> {
    read_in(
        &bare_context(workspace, env::home_dir().as_deref()),
        text,
        dir,
    )
}

pub fn with_context<T>(workspace: &Workspace, read: impl FnOnce(&Context) -> T) -> T {
    let mut test_commands = workspace.config().test_commands.clone();
    test_commands.extend_from_slice(&workspace.state().documented_tests);
    for recipe in sage_project::manifest(&workspace.root).unwrap_or_default() {
        let in_dir = |test| match recipe.dir.is_root() {
            true => test,
            false => format!("cd {} && {test}", shell_word(recipe.dir.as_str())),
        };
        test_commands.extend(recipe.test.into_iter().map(in_dir));
    }
    read(&Context {
        test_commands: &test_commands,
        formatters: &workspace.config().formatters,
        ..bare_context(workspace, env::home_dir().as_deref())
    })
}

pub fn bare_context<'a>(workspace: &'a Workspace, home: Option<&'a Path>) -> Context<'a> {
    Context {
        home,
        agent_has_zsh: sage_host::user_has_zsh(),
        ..Context::new(&Disk, &workspace.root)
    }
}

fn read_in(context: &Context, text: &str, dir: &Path) -> Result<Line> {
    let alias = |at: Option<&Path>, name: &str| {
        let location = sage_git::locate(at.unwrap_or(dir))?;
        Repo::open(&location, None).ok()?.alias(name)
    };
    let line = sage_tools::read_line(text, dir, context, &alias)?;
    for (index, step) in line.steps.iter().enumerate() {
        let (typed, after) = (&step.typed, &step.after);
        debug!(
            "step {index}: {typed:?}, once {after:?} passed: {:?}",
            step.kind
        );
    }
    Ok(line)
}
