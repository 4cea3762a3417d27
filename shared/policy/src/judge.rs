//! The one way to a verdict.

use crate::rules::{commit, range, turn};
use crate::{Commit, Facts, Range, TurnEnd, Verdict};

pub enum Subject<'a> {
    Commit(Commit<'a>),
    Range(Range<'a>),
    Turn(TurnEnd<'a>),
}

pub fn judge(subject: &Subject, facts: &Facts) -> Verdict {
    match subject {
        Subject::Commit(subject) => commit::judge(subject, facts),
        Subject::Range(subject) => range::judge(subject, facts),
        Subject::Turn(subject) => turn::judge(subject, facts),
    }
}
