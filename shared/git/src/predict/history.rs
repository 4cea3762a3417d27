//! Where HEAD stands as a line commits and resets.

use std::collections::BTreeMap;

use sage_policy::{Content, RepoPath};

/// A tree, as its differences from the real HEAD's.
pub type Overlay = BTreeMap<RepoPath, Content>;

#[derive(Clone)]
pub struct Ancestry {
    /// The revision of the real repo that the line's commits stand on.
    pub base: String,
    /// The commits that the line has made, oldest first.
    pub commits: Vec<Overlay>,
}

impl Ancestry {
    pub fn at(revision: &str) -> Self {
        Self {
            base: revision.to_owned(),
            commits: Vec::new(),
        }
    }

    /// The history that ends at `revision`, where `HEAD` means the end of this one.
    pub fn up_to(&self, revision: &str) -> Self {
        match steps_back(revision) {
            Some(steps) => self.clone().back(steps),
            None => Self::at(revision),
        }
    }

    pub fn back(mut self, steps: usize) -> Self {
        let beyond = steps.saturating_sub(self.commits.len());
        self.commits
            .truncate(self.commits.len().saturating_sub(steps));
        if beyond > 0 {
            self.base = format!("{}~{beyond}", self.base);
        }
        self
    }
}

/// 3 for `HEAD~2^`. `None` unless it follows first parents from HEAD.
fn steps_back(revision: &str) -> Option<usize> {
    let mut rest = revision
        .strip_prefix("HEAD")
        .or(revision.strip_prefix('@'))?;
    let mut steps = 0_usize;
    while let Some(after) = rest.strip_prefix(['~', '^']) {
        let tail = after.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let count = match &after[..after.len() - tail.len()] {
            "" => 1,
            digits => digits.parse().ok()?,
        };
        if rest.starts_with('^') && count > 1 {
            return None;
        }
        steps = steps.checked_add(count)?;
        rest = tail;
    }
    rest.is_empty().then_some(steps)
}
