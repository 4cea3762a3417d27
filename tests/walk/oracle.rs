//! The commit rule for one small project, said again without any of the product's code.

use std::collections::BTreeSet;

/// The walk's code files. The first two have a test each; the last comes and goes.
pub const CODE: [&str; 3] = ["a.py", "b.py", "extra.py"];

/// The text of each of [`CODE`], if it exists.
pub type Code = [Option<String>; 3];

#[derive(Clone)]
pub struct Run {
    pub session: u32,
    pub tree: Code,
    pub head: Code,
    /// The files whose tests ran.
    pub tested: BTreeSet<String>,
}

impl Run {
    fn failing(&self) -> impl Iterator<Item = &'static str> {
        broken(&self.tree).filter(|name| self.tested.contains(*name))
    }

    fn is_red(&self) -> bool {
        self.failing().next().is_some()
    }

    /// Changed files are as it saw them; the others are so too, or as in its HEAD.
    fn saw(&self, head: &Code, commit: &Code) -> bool {
        (0..CODE.len()).all(|i| {
            commit[i] == self.tree[i] || (commit[i] == head[i] && commit[i] == self.head[i])
        })
    }
}

/// The files whose test would fail.
pub fn broken(code: &Code) -> impl Iterator<Item = &'static str> {
    let files = CODE.into_iter().zip(code).take(2);
    files.filter_map(|(name, text)| text.as_ref()?.contains("OK = False").then_some(name))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Allow,
    Block,
    /// It turns on whether a failure is old, which this model leaves to the scenarios.
    Open,
}

pub fn rule(runs: &[Run], session: u32, head: &Code, commit: &Code) -> Ruling {
    let maybe_old = |run: &Run| {
        let on_a_head = |name| {
            let mut heads = runs.iter().map(|run| &run.head).chain([head]);
            heads.any(|head| broken(head).any(|file| file == name))
        };
        run.failing().all(on_a_head)
    };
    let allows = |is_failure: &dyn Fn(&Run) -> bool| {
        let ours = || runs.iter().filter(|run| run.session == session);
        // The tests give the same result every time, so only a change of code clears a failure.
        let fails_on = |code: &Code| ours().any(|run| run.tree == *code && is_failure(run));
        let backed = ours().any(|run| run.saw(head, commit) && !fails_on(&run.tree));
        commit == head || (backed && !fails_on(commit))
    };
    let strictly = allows(&Run::is_red);
    let leniently = allows(&|run| run.is_red() && !maybe_old(run));
    match (strictly, leniently) {
        (true, true) => Ruling::Allow,
        (false, false) => Ruling::Block,
        _ => Ruling::Open,
    }
}
