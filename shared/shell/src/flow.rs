//! What an exit status proves about the steps that led to it.

use std::collections::BTreeSet;

/// Whether a status other than 0 is a command's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureOwner {
    Sole,
    Shared,
    None,
}

/// What is certain on one path through the line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// The steps that have passed.
    pub passed: BTreeSet<usize>,
    /// After a failure, whose status it may be. `None` is no step's, such as that of `false` or `!`.
    pub suspects: BTreeSet<Option<usize>>,
}

/// What is certain at a point of the line, by the latest status. A path that cannot be taken is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    pub ok: Option<Known>,
    pub failed: Option<Known>,
}

fn either(a: Option<Known>, b: Option<Known>) -> Option<Known> {
    match (a, b) {
        (Some(a), Some(b)) => Some(Known {
            passed: &a.passed & &b.passed,
            suspects: &a.suspects | &b.suspects,
        }),
        (a, b) => a.or(b),
    }
}

impl Flow {
    pub fn start() -> Self {
        Self {
            ok: Some(Known::default()),
            failed: None,
        }
    }

    pub fn is_reachable(&self) -> bool {
        self.ok.is_some() || self.failed.is_some()
    }

    /// The steps that have passed, whatever the latest status.
    pub fn passed(&self) -> BTreeSet<usize> {
        let known = either(self.ok.clone(), self.failed.clone());
        known.unwrap_or_default().passed
    }

    pub fn when_ok(&self) -> Self {
        Self {
            ok: self.ok.clone(),
            failed: None,
        }
    }

    pub fn when_failed(&self) -> Self {
        Self {
            ok: None,
            failed: self.failed.clone(),
        }
    }

    /// Where two paths meet.
    pub fn or(self, other: Self) -> Self {
        Self {
            ok: either(self.ok, other.ok),
            failed: either(self.failed, other.failed),
        }
    }

    fn known(&self, passed: Option<usize>, suspects: Option<Option<usize>>) -> Option<Known> {
        self.is_reachable().then(|| Known {
            passed: self.passed().into_iter().chain(passed).collect(),
            suspects: suspects.into_iter().collect(),
        })
    }

    /// After a step that may pass or fail.
    pub fn run(&self, step: usize) -> Self {
        Self {
            ok: self.known(Some(step), None),
            failed: self.known(None, Some(Some(step))),
        }
    }

    /// After a command that always succeeds.
    pub fn succeed(&self) -> Self {
        Self {
            ok: self.known(None, None),
            failed: None,
        }
    }

    /// After a command that always fails. In `tests || exit 1` the failure stays that of the tests.
    pub fn fail(&self) -> Self {
        match self.ok {
            None => self.clone(),
            Some(_) => Self {
                ok: None,
                failed: self.known(None, Some(None)),
            },
        }
    }

    /// After a command whose status tells us nothing.
    pub fn unknown(&self) -> Self {
        self.succeed().or(self.succeed().fail())
    }

    pub fn negated(&self) -> Self {
        let ok = self.when_failed().succeed();
        ok.or(self.when_ok().fail())
    }

    /// After a command that succeeds just when the `earlier` status was 0.
    pub fn recall(&self, earlier: &Self) -> Self {
        let passed = self.passed();
        let with_ours = |known: &Option<Known>| {
            let mut known = known.clone().filter(|_| self.is_reachable())?;
            known.passed.extend(&passed);
            Some(known)
        };
        Self {
            ok: with_ours(&earlier.ok),
            failed: with_ours(&earlier.failed),
        }
    }

    /// Under `pipefail`: succeeds when both do.
    pub fn and(self, other: Self) -> Self {
        let ok = self.ok.zip(other.ok).map(|(mut ours, theirs)| {
            ours.passed.extend(theirs.passed);
            ours
        });
        let failed = either(self.failed, other.failed);
        Self { ok, failed }
    }

    pub fn zero_proves(&self, step: usize) -> bool {
        let ok = self.ok.as_ref();
        ok.is_some_and(|known| known.passed.contains(&step))
    }

    pub fn failure_owner(&self, step: usize) -> FailureOwner {
        match self.failed.as_ref().map(|known| &known.suspects) {
            Some(suspects) if suspects.iter().eq([&Some(step)]) => FailureOwner::Sole,
            Some(suspects) if suspects.contains(&Some(step)) => FailureOwner::Shared,
            _ => FailureOwner::None,
        }
    }
}
