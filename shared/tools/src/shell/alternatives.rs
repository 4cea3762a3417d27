//! Two spellings of one test run, as in `.venv/bin/pytest || python3 -m pytest` or the arms of an `if`.
//!
//! Nothing tells which of them ran, and it does not matter. So they become one step, which has
//! passed if either has, and whose output is read as that of a loop: one red summary is red.

use std::mem;

use sage_policy::Scope;

use super::Reader;
use super::channels::compose;
use super::flow::Flow;
use crate::{Action, Does, Step};

impl Reader<'_> {
    /// Walks a way that is taken in place of the steps from `first` on.
    pub(super) fn instead_of(&mut self, first: usize, way: impl FnOnce(&mut Self) -> Flow) -> Flow {
        // The arms of an `elif` stand in for those before it too.
        let follows = !self.passed_over.is_empty();
        let first = if follows {
            self.passed_over.start
        } else {
            first
        };
        let outer = mem::replace(&mut self.passed_over, first..self.steps.len());
        let end = way(self);
        self.passed_over = outer;
        end
    }

    /// The step that a new one counts as: an earlier spelling of it, or else itself.
    pub(super) fn counted_as(&mut self, new: usize) -> usize {
        if self.passed_over.is_empty() || !self.steps[new].is_test() {
            return new;
        }
        let changes_nothing =
            |step: &Step| step.is_test() || matches!(step.does, Does::Tool(Action::Quiet));
        let first = (self.passed_over.start..new)
            .rev()
            .take_while(|at| changes_nothing(&self.steps[*at]))
            .filter(|at| self.passed_over.contains(at))
            .filter(|at| runs_the_same(&self.steps[*at], &self.steps[new]))
            .last();
        let folded = |at| self.spellings.iter().find(|(_, other)| *other == at);
        let first = first.map(|at| folded(at).map_or(at, |(first, _)| *first));
        self.spellings.extend(first.map(|first| (first, new)));
        first.unwrap_or(new)
    }

    /// Folds each later spelling into the first, once it is known where their output goes.
    pub(super) fn fold_spellings(&mut self) {
        for (first, other) in mem::take(&mut self.spellings) {
            let Ok([first, other]) = self.steps.get_disjoint_mut([first, other]) else {
                continue;
            };
            first.typed = either(&first.typed, &other.typed);
            first.stdout = compose(first.stdout, other.stdout);
            first.stderr = compose(first.stderr, other.stderr);
            first.through.append(&mut other.through);
            first.manner.repeated = true;
            first.manner.may_be_killed |= other.manner.may_be_killed;
            first.manner.coverage |= other.manner.coverage;
            let folded = mem::replace(&mut other.does, Does::Tool(Action::Quiet));
            if let (Does::Tool(Action::Test(ours)), Does::Tool(Action::Test(theirs))) =
                (&mut first.does, folded)
            {
                ours.include(&theirs);
            }
        }
    }
}

/// One command that tries the spellings in `earlier`, and then `later`.
fn either(earlier: &str, later: &str) -> String {
    let inside = earlier
        .strip_prefix('(')
        .and_then(|it| it.strip_suffix(')'));
    match inside.unwrap_or(earlier) {
        tried if tried.split(" || ").any(|it| it == later) => earlier.to_owned(),
        tried => format!("({tried} || {later})"),
    }
}

fn runs_the_same(a: &Step, b: &Step) -> bool {
    let (Does::Tool(Action::Test(ours)), Does::Tool(Action::Test(theirs))) = (&a.does, &b.does)
    else {
        return false;
    };
    let (x, y) = (a.call.args(), b.call.args());
    // `python3 -m pytest ARGS` ends in the arguments of `pytest ARGS`.
    let picks_alike = !x.is_empty()
        && !y.is_empty()
        && (x.ends_with(y) || y.ends_with(x))
        && a.call.env == b.call.env;
    let is_plain = |step: &Step| !step.manner.detached && !step.manner.recorded;
    // No formats stand for an unknown runner, which a list of known ones cannot take in.
    (ours.scope, &ours.places, ours.status_is_true)
        == (theirs.scope, &theirs.places, theirs.status_is_true)
        && ours.formats.is_empty() == theirs.formats.is_empty()
        && a.call.dir == b.call.dir
        && (ours.scope == Scope::Full || picks_alike)
        && is_plain(a)
        && is_plain(b)
}
