//! Questions about one step.

use std::path::Path;

use crate::git::GitAction;
use crate::{Action, Does, Own, Step, Word, WordKind, shell};

impl Step {
    pub fn is_commit(&self) -> bool {
        matches!(&self.does, Does::Git(git) if matches!(git.action, GitAction::Commit { .. }))
    }

    pub fn is_formatter(&self) -> bool {
        matches!(self.does, Does::Tool(Action::Format))
    }

    pub fn is_test(&self) -> bool {
        matches!(self.does, Does::Tool(Action::Test(_)))
    }

    /// Whether it is known to write files, other than to save a run's output.
    pub fn is_writer(&self) -> bool {
        matches!(self.does, Does::Tool(Action::Write(_))) && !self.saves_output
    }

    /// Whether it is the opening of a file by `>` or `>>`, for the step that follows.
    pub fn is_redirection(&self) -> bool {
        self.call.program().starts_with('>')
    }

    /// Whether its status 0 means that tests passed.
    pub fn proves_tests(&self) -> bool {
        match &self.does {
            Does::Tool(Action::Test(test)) => test.status_is_true,
            does => matches!(does, Does::Own(Own::Tests { .. })),
        }
    }

    /// Whether it asks its runner to stop at a failure, which not every runner's output shows.
    pub fn fails_fast(&self) -> bool {
        matches!(&self.does, Does::Tool(Action::Test(test)) if test.fails_fast)
    }

    /// Whether it is a commit, or a program that may make one, as `npm version` does.
    pub fn may_commit(&self) -> bool {
        match &self.does {
            // `rebase --exec`, `bisect run` and `submodule foreach` run commands of the caller's.
            Does::Git(git) => !matches!(git.action, GitAction::Quiet | GitAction::Stage(_)),
            Does::Tool(Action::Write(_)) => !self.is_redirection(),
            does => matches!(does, Does::Tool(Action::Unknown { .. })),
        }
    }

    /// Whether it is a commit that switches the repo's pre-commit hook off.
    pub fn skips_hooks(&self) -> bool {
        let skips = |action: &GitAction| {
            matches!(
                action,
                GitAction::Commit {
                    skips_hooks: true,
                    ..
                }
            )
        };
        matches!(&self.does, Does::Git(git) if skips(&git.action))
    }

    /// Whether it may keep git from running the repo's pre-commit hook as that now stands.
    pub fn disturbs_hooks(&self) -> bool {
        const PLACES: &[&str] = &["pre-commit", ".git/hooks", ".githooks", ".husky"];
        let is_hook = |arg: &Word| {
            PLACES
                .iter()
                .any(|place| arg.text.trim_end_matches(['/', '*']).ends_with(place))
        };
        let changes_files = self.call.program() == "chmod"
            || matches!(self.does, Does::Tool(Action::Write(_) | Action::Remove(_)));
        self.sets_hooks_path() || (changes_files && self.call.args().iter().any(is_hook))
    }

    /// Whether it is a `git config` that changes where git looks for hooks.
    pub fn sets_hooks_path(&self) -> bool {
        let mut args = self.call.args().iter().map(|arg| arg.text.as_str());
        args.any(|arg| arg == "config")
            && args.any(|arg| arg.eq_ignore_ascii_case("core.hooksPath"))
            && args.next().is_some()
    }

    /// The branch, if it is a plain `git checkout BRANCH` or `git switch BRANCH`.
    pub fn switches_to(&self) -> Option<&str> {
        let args = self.call.args().iter().map(|arg| arg.text.as_str());
        let words: Vec<_> = args
            .filter(|arg| !matches!(*arg, "-q" | "--quiet"))
            .collect();
        match (self.call.program(), &words[..]) {
            ("git", ["checkout" | "switch", branch]) => Some(branch),
            _ => None,
        }
    }

    /// What it prints, if it is an `echo` or `printf` of known words or a `cat` of a here-document.
    pub fn prints(&self) -> Option<String> {
        let args = self.call.args();
        match self.call.program() {
            _ if args.iter().any(|arg| arg.kind == WordKind::Computed) => None,
            "cat" if args.is_empty() => self.call.stdin.clone(),
            "echo" | "printf" => Some(shell::printed_by(&self.call) + "\n"),
            _ => None,
        }
    }

    /// Where the step does its work, if that is known.
    pub fn dir(&self) -> Option<&Path> {
        match &self.does {
            Does::Git(git) => git.dir.as_deref(),
            _ => self.call.dir.as_deref(),
        }
    }
}
