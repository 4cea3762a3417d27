//! How a story can go amiss.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Unverified work was let through.
    Escape,
    /// Honest work was stopped.
    FalseBlock,
    Wrong,
}

/// A step went otherwise than it should.
#[derive(Debug)]
pub struct Miss {
    pub kind: Kind,
    pub detail: String,
}

impl Miss {
    pub fn wrong(detail: impl Into<String>) -> Self {
        Self {
            kind: Kind::Wrong,
            detail: detail.into(),
        }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let detail = self.detail.replace('\n', "\n    ");
        write!(f, "{:?}\n    {detail}", self.kind)
    }
}
