//! Finds the commands of `verify.checks` among the steps of a line.

use sage_policy::{CheckCommand, CheckKind, RepoPath, Scope};
use sage_tools::Step;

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
        let has_passed = |earlier| {
            steps[index]
                .after
                .iter()
                .any(|at| steps.get(*at).is_some_and(|it| is_same(it, earlier)))
        };
        let check = CheckCommand {
            kind: CheckKind::Lint,
            command: command.clone(),
            dir: RepoPath::root(),
            reach: Vec::new(),
            scope: Scope::Full,
        };
        wanted.all(has_passed).then_some((index, check))
    };
    workspace.config().checks.iter().filter_map(find).collect()
}

/// Wrappers, the program's directory and `python -m` make no difference, and neither does `--quiet`.
fn is_same(a: &Step, b: &Step) -> bool {
    let words = |step: &Step| {
        let args = step.call.args().iter().map(|arg| arg.text.clone());
        let mut words: Vec<_> = [step.call.program().to_owned()]
            .into_iter()
            .chain(args)
            .collect();
        if words[0].starts_with("python") && words.get(1).is_some_and(|it| it == "-m") {
            words.drain(..2);
        }
        words.retain(|word| !matches!(word.as_str(), "-q" | "--quiet" | "-s" | "--silent"));
        words
    };
    a.call.dir == b.call.dir && words(a) == words(b)
}
