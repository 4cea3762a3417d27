//! The repo's own pre-commit hook, which may run the tests or reformat files.

use std::path::PathBuf;

use sage_git::hook_script::{SET_ASIDE, is_executable, our_lines};
use sage_policy::{CheckCommand, Content, Diff, RepoPath};
use sage_project::{Disk, HookManager};
use sage_tools::{Files, Step};

use crate::{Workspace, lines, steps};

/// The hook that git runs, and where we and the pre-commit framework keep one that was there.
const NAMES: &[&str] = &["pre-commit", SET_ASIDE, "pre-commit.legacy"];

/// The scripts that a commit runs, each with whether its shell stops at the first failure.
pub fn scripts(workspace: &Workspace) -> Vec<(PathBuf, bool)> {
    let Some(hooks) = workspace.repo().ok().and_then(|repo| repo.hooks_dir().ok()) else {
        return Vec::new();
    };
    let installed = NAMES.iter().map(|name| hooks.path.join(name));
    let mut scripts: Vec<_> = installed.filter(|path| is_executable(path)).collect();
    // Husky's stub runs the script of the same name above it, under `sh -e`.
    if hooks.path.ends_with(".husky/_") && scripts.pop().is_some() {
        return vec![(hooks.path.with_file_name(NAMES[0]), true)];
    }
    scripts.into_iter().map(|path| (path, false)).collect()
}

/// Tests without whose passing the commit is refused.
pub struct HookTests {
    pub command: CheckCommand,
    /// Whether a hook manager runs them, which may set unstaged changes aside meanwhile.
    pub is_managed: bool,
}

/// Those that the scripts run for a commit of `changes`, themselves or through a hook manager.
pub fn tests(workspace: &Workspace, changes: &Diff) -> Vec<HookTests> {
    let (mut tests, mut managers) = (Vec::new(), Vec::new());
    let mut add = |steps: &[Step], is_managed| {
        let commands = steps
            .iter()
            .filter_map(|it| steps::proved_by(workspace, it));
        tests.extend(commands.map(|command| HookTests {
            command,
            is_managed,
        }));
    };
    for (path, errexit) in scripts(workspace) {
        let mut text = Disk.read(&path).unwrap_or_default();
        // Our lines run the rest of the script and pass its failure on.
        text.replace_range(our_lines(&text).unwrap_or_default(), "");
        managers.extend(HookManager::of_script(&text, &workspace.root));
        let shebang = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        let words: Vec<_> = shebang.unwrap_or("sh").split_whitespace().collect();
        if !words.iter().any(|word| word.ends_with("sh")) {
            continue;
        }
        let is_errexit = |word: &&str| word.starts_with('-') && word.contains('e');
        // Husky 8 starts the script again under `sh -e`.
        let errexit = errexit || words.iter().any(is_errexit) || text.contains("/_/husky.sh");
        let steps = deciding_steps(workspace, &text, &RepoPath::root(), errexit);
        add(&steps, false);
        managers.extend(
            steps
                .iter()
                .filter_map(|it| HookManager::of_command(&it.call)),
        );
    }
    let present = changes.iter().filter(|(_, it)| it.new != Content::Absent);
    let files: Vec<_> = present.map(|(path, _)| path).collect();
    for (dir, line) in managers
        .iter()
        .flat_map(|it| it.commands(&workspace.root, &files))
    {
        add(&deciding_steps(workspace, &line, &dir, false), true);
    }
    tests
}

/// The steps that have passed if the script has.
fn deciding_steps(workspace: &Workspace, text: &str, dir: &RepoPath, errexit: bool) -> Vec<Step> {
    let dir = dir.on_disk(&workspace.root);
    let mut steps = lines::with_context(workspace, |context| {
        sage_tools::read_script(text, Some(&dir), errexit, context)
    })
    .steps;
    steps.retain(|step| step.decides_status);
    steps
}

/// Whether git runs a hook ahead of a commit or a push, which may be ours.
pub fn has_git_hooks(workspace: &Workspace) -> bool {
    let hooks = workspace.repo().ok().and_then(|repo| repo.hooks_dir().ok());
    !scripts(workspace).is_empty()
        || hooks.is_some_and(|it| is_executable(&it.path.join("pre-push")))
}
