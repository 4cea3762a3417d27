//! The surroundings in which a recipe's commands run, and what they leave behind.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sage_project::{Disk, Phase, VENV_BIN, venv_in};
use sage_tools::Files;

use crate::shell;

const SETTINGS: &[(&str, &str)] = &[
    // No prompts and no watch modes.
    ("CI", "true"),
    ("COREPACK_ENABLE_DOWNLOAD_PROMPT", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PIP_NO_INPUT", "1"),
    ("BROWSER", "none"),
    // Nothing for a later `git add -A` to pick up.
    ("COREPACK_ENABLE_AUTO_PIN", "0"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    // The repo's git hooks stay as they are. Lefthook heeds `CI`.
    ("HUSKY", "0"),
    ("SKIP_INSTALL_SIMPLE_GIT_HOOKS", "1"),
    // Never into the global interpreter.
    ("POETRY_VIRTUALENVS_CREATE", "true"),
    ("PYTHONUNBUFFERED", "1"),
];

/// Directories that installs and builds make.
#[rustfmt::skip]
const OUTPUTS: &[&str] = &[
    ".astro", ".build", ".dart_tool", ".gradle", ".next", ".nuxt", ".output", ".react-router",
    ".svelte-kit", ".turbo", ".venv", ".zig-cache", "_build", "build", "cmake-build", "coverage",
    "deps", "dist", "node_modules", "obj", "target", "vendor", "zig-out",
];

const IGNORE_ALL: &str = "# Made during a run of sage-verify.\n*\n";

pub fn nearest_venv(dir: &Path, top: &Path) -> Option<PathBuf> {
    let mut above = dir.ancestors().take_while(|above| above.starts_with(top));
    above.find_map(|above| Some(above.join(venv_in(above)?)))
}

/// `line`, ready to run in `dir` with the nearest Python environment up to `top`.
pub fn command(line: &str, dir: &Path, top: &Path, clear: &[String]) -> Command {
    let mut command = shell(line);
    command.current_dir(dir).envs(SETTINGS.iter().copied());
    for name in clear {
        command.env_remove(name);
    }
    if crate::outside::reach(Phase::Bootstrap, "uv", dir, top).is_some() {
        // `uv run` would install before it runs anything.
        command.env("UV_NO_SYNC", "1");
    }
    if let Some(venv) = nearest_venv(dir, top) {
        let path = env::var_os("PATH").unwrap_or_default();
        let path = std::iter::once(venv.join(VENV_BIN)).chain(env::split_paths(&path));
        if let Ok(path) = env::join_paths(path) {
            command.env("PATH", path).env("VIRTUAL_ENV", venv);
        }
    }
    command
}

/// Keeps the output directories that a run makes out of `git status`.
pub struct Artifacts {
    dir: PathBuf,
    /// Those that the project had before we ran anything in it.
    theirs: Vec<PathBuf>,
    had_venv: bool,
}

impl Artifacts {
    pub fn before(dir: &Path) -> Self {
        // A build empties its directory, so those that we hid on an earlier run need it again.
        let is_ours = |it: &Path| Disk.read(&it.join(".gitignore")).as_deref() == Some(IGNORE_ALL);
        let theirs = outputs(dir).filter(|output| !is_ours(output)).collect();
        Self {
            dir: dir.to_owned(),
            theirs,
            had_venv: dir.join(".venv").symlink_metadata().is_ok(),
        }
    }

    /// Makes each new output directory ignore itself.
    pub fn hide(&self) {
        for output in outputs(&self.dir).filter(|output| !self.theirs.contains(output)) {
            let rules = output.join(".gitignore");
            if rules.symlink_metadata().is_err() {
                // At worst git shows the directory, as it would after a build by hand.
                let _ = fs::write(rules, IGNORE_ALL);
            }
        }
    }

    /// Removes an environment that a failed bootstrap made, which would hide the tools on PATH.
    pub fn drop_new_venv(&self) {
        if !self.had_venv && venv_in(&self.dir) == Some(".venv") {
            let _ = fs::remove_dir_all(self.dir.join(".venv"));
        }
    }
}

fn outputs(dir: &Path) -> impl Iterator<Item = PathBuf> {
    let within = |dir: PathBuf, known: &'static [&str]| {
        let names = Disk.list(&dir).into_iter();
        let names =
            names.filter(move |name| known.contains(&name.as_str()) || name.ends_with(".egg-info"));
        names.map(move |name| dir.join(name))
    };
    let all = within(dir.to_owned(), OUTPUTS).chain(within(dir.join("src"), &[]));
    all.filter(|path| path.symlink_metadata().is_ok_and(|about| about.is_dir()))
}
