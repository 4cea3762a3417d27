//! Questions about one step.

use std::path::Path;

use crate::git::GitAction;
use crate::names::listed;
use crate::{
    Action, CommandKind, Context, Own, Step, TestCall, Word, WordKind, formatters, interpreters,
};

impl Step {
    pub(crate) fn action(&self) -> Option<&Action> {
        match &self.kind {
            CommandKind::Tool(action) => Some(action),
            _ => None,
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.action(), Some(Action::Unknown { .. }))
    }

    pub(crate) fn git_action(&self) -> Option<&GitAction> {
        match &self.kind {
            CommandKind::Git(git) => Some(&git.action),
            _ => None,
        }
    }

    pub fn is_commit(&self) -> bool {
        matches!(self.git_action(), Some(GitAction::Commit { .. }))
    }

    pub fn is_formatter(&self) -> bool {
        matches!(self.kind, CommandKind::Tool(Action::Format))
    }

    pub fn test(&self) -> Option<&TestCall> {
        match &self.kind {
            CommandKind::Tool(Action::Test(test)) => Some(test),
            _ => None,
        }
    }

    pub fn is_test(&self) -> bool {
        self.test().is_some()
    }

    /// Whether it is known to write files, other than to save a run's output.
    pub fn is_writer(&self) -> bool {
        matches!(self.kind, CommandKind::Tool(Action::Write(_))) && !self.saves_output
    }

    /// Whether it is a formatter, or a linter that applies its fixes.
    pub fn rewrites_sources(&self, context: &Context) -> bool {
        let module = interpreters::python_module(&self.call);
        let action = formatters::classify(module.as_ref().unwrap_or(&self.call), context);
        action.is_some_and(|action| action != Action::Quiet)
    }

    /// Whether it is the opening of a file by `>` or `>>`, for the step that follows.
    pub fn is_redirection(&self) -> bool {
        self.redirection.is_some()
    }

    /// Whether its status 0 means that tests passed.
    pub fn proves_tests(&self) -> bool {
        match &self.kind {
            CommandKind::Tool(Action::Test(test)) => test.status_is_true,
            kind => matches!(kind, CommandKind::Own(Own::Tests { .. })),
        }
    }

    /// Its arguments, or the file that it redirects to.
    pub fn operands(&self) -> &[Word] {
        self.redirection
            .as_ref()
            .map_or(self.call.args(), std::slice::from_ref)
    }

    /// Whether it is a commit, or a program that may make one, as `npm version` does.
    pub fn may_commit(&self) -> bool {
        match &self.kind {
            // `rebase --exec`, `bisect run` and `submodule foreach` run commands of the caller's.
            CommandKind::Git(git) => !matches!(git.action, GitAction::Quiet | GitAction::Stage(_)),
            CommandKind::Tool(Action::Write(_)) => !self.is_redirection(),
            kind => matches!(kind, CommandKind::Tool(Action::Unknown { .. })),
        }
    }

    /// Whether it is a commit that switches the repo's pre-commit hook off.
    pub fn skips_hooks(&self) -> bool {
        matches!(self.git_action(), Some(GitAction::Commit { skips_hooks, .. }) if *skips_hooks)
    }

    /// Whether it may keep git from running the repo's pre-commit hook as that now stands.
    pub fn disturbs_hooks(&self) -> bool {
        const PLACES: &str = "*pre-commit *.git/hooks *.githooks *.husky";
        let is_hook = |arg: &Word| listed(PLACES, arg.text.trim_end_matches(['/', '*']));
        let changes_files = self.call.program() == "chmod"
            || matches!(self.action(), Some(Action::Write(_) | Action::Remove(_)));
        self.sets_hooks_path() || (changes_files && self.operands().iter().any(is_hook))
    }

    /// Whether it is a `git config` that changes where git looks for hooks.
    pub fn sets_hooks_path(&self) -> bool {
        let mut args = self.call.args().iter().map(|arg| arg.text.as_str());
        args.any(|arg| arg == "config")
            && args.any(|arg| arg.eq_ignore_ascii_case("core.hooksPath"))
            && args.next().is_some()
    }

    /// What it prints, if it is an `echo` or `printf` of known words or a `cat` of a here-document.
    pub fn prints(&self) -> Option<String> {
        let args = self.call.args();
        match self.call.program() {
            _ if args.iter().any(|arg| arg.kind == WordKind::Computed) => None,
            "cat" if args.is_empty() => self.call.stdin.clone(),
            "echo" | "printf" => Some(sage_shell::printed_by(&self.call) + "\n"),
            _ => None,
        }
    }

    /// Where the step does its work, if that is known.
    pub fn dir(&self) -> Option<&Path> {
        match &self.kind {
            CommandKind::Git(git) => git.dir.as_deref(),
            _ => self.call.dir.as_deref(),
        }
    }
}
