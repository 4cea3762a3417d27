//! Finds what a project asks of a fresh clone. We never do it, since it may do anything.

use std::path::Path;

use sage_policy::RepoPath;
use sage_policy::text::{quoted, shell_word};
use sage_project::{Disk, TaskScript};
use sage_tools::Files;

use crate::console::in_dir;

#[rustfmt::skip]
const TASKS: &[&str] = &["init", "setup", "bootstrap", "dev-setup", "setup-dev", "db:setup"];
const TASK_RUNNERS: &[&str] = &["make", "just", "npm run", "composer run-script"];
const SCRIPT_FOLDERS: &[&str] = &["bin", "script", "scripts", "."];
/// How the sample of a settings file is named, as in `.env.example`.
const SAMPLES: &[&str] = &[".example", ".sample", ".template", ".dist"];

/// A note on the set-up steps of the project in `dir` and of those above it, if there are any.
pub fn note(root: &Path, dir: &RepoPath) -> Option<String> {
    let steps = dir.ancestors().flat_map(|dir| {
        let steps = steps_in(&dir.on_disk(root), root).into_iter();
        steps.map(move |step| quoted(&step) + &in_dir(&dir))
    });
    let steps: Vec<_> = steps.collect();
    (!steps.is_empty()).then(|| {
        let steps = steps.join(", ");
        format!("a fresh clone may first need the project's own set-up, which was not run: {steps}")
    })
}

fn steps_in(dir: &Path, root: &Path) -> Vec<String> {
    let mut steps = Vec::new();
    for sample in Disk.list(dir).iter().filter(|it| it.starts_with(".env")) {
        let copy = SAMPLES.iter().find_map(|end| sample.strip_suffix(end));
        if let Some(copy) = copy.filter(|copy| !dir.join(copy).exists()) {
            steps.push(format!("cp {} {}", shell_word(sample), shell_word(copy)));
        }
    }
    for task in TASKS {
        let lines = TASK_RUNNERS.iter().map(|runner| format!("{runner} {task}"));
        // A task that exists has steps behind it.
        steps.extend(lines.filter(|line| TaskScript::read(line, dir, root).all_steps.len() > 1));
        let files = SCRIPT_FOLDERS
            .iter()
            .flat_map(|it| ["", ".sh"].map(|end| format!("{it}/{task}{end}")));
        steps.extend(files.filter(|file| dir.join(file).is_file()));
    }
    steps
}
