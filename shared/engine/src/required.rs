//! Finds the commands of `verify.checks` among the steps of a line.

use sage_policy::{CheckCommand, CheckKind, RepoPath};
use sage_tools::{CommandKind, Own, Step};

use crate::{Workspace, lines};

/// Each required check that the steps run, with the index of the step that ends it.
pub fn checks_in(workspace: &Workspace, steps: &[Step]) -> Vec<(usize, CheckCommand)> {
    let find = |command: &String| {
        let wanted = lines::skim(workspace, command, &workspace.root).ok()?.steps;
        let mut wanted = wanted
            .iter()
            .filter(|step| !step.call.words.is_empty())
            .rev();
        let last = wanted.next()?;
        let index = steps.iter().rposition(|step| is_same(step, last))?;
        let passed = || steps[index].after.iter().filter_map(|at| steps.get(*at));
        let has_passed = |earlier| passed().any(|it| is_same(it, earlier));
        wanted.all(has_passed).then(|| (index, check(command)))
    };
    workspace.config().checks.iter().filter_map(find).collect()
}

pub fn check(command: &str) -> CheckCommand {
    CheckCommand::new(CheckKind::Lint, command, RepoPath::root())
}

/// Whether it is `sage-verify --changed`, which passes only once every required check has.
pub fn runs_all(step: &Step) -> bool {
    let mut args = step.call.args().iter();
    matches!(step.kind, CommandKind::Own(Own::Tests { .. }))
        && args.any(|it| it.text == "--changed")
}

/// Wrappers, the program's directory and `python -m` make no difference, and neither does `--quiet`.
fn is_same(a: &Step, b: &Step) -> bool {
    let words = |step: &Step| {
        let mut words = vec![step.call.program().to_owned()];
        words.extend(step.call.args().iter().map(|arg| arg.text.clone()));
        if words[0].starts_with("python") && words.get(1).is_some_and(|it| it == "-m") {
            words.drain(..2);
        }
        words.retain(|word| !matches!(word.as_str(), "-q" | "--quiet" | "-s" | "--silent"));
        words
    };
    a.call.dir == b.call.dir && words(a) == words(b)
}
