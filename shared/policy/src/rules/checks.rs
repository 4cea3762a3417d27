//! `verify.checks`: linters and type checkers that must have passed on the content too.

use super::compare::Compare;
use super::evidence::Evidence;
use crate::{
    Basis, Cause, Check, CheckKind, Diff, Facts, Failure, Gap, Note, Outcome, Record, RepoPath,
    TestCommand, Verdict,
};

/// Adds a gap for each required check that has not passed on the verdict's code, and a note if the
/// app did not boot on it.
pub(super) fn apply(mut verdict: Verdict, assumed: &[Check], facts: &Facts) -> Verdict {
    let is_boot = |it: &Record| matches!(it, Record::Check(check) if check.kind == CheckKind::Boot);
    if facts.settings.checks.is_empty() && !facts.history.ours().any(|it| is_boot(&it.record)) {
        return verdict;
    }
    let code = verdict.paths.iter();
    let code = code.filter(|path| !matches!(path.basis, Basis::NotCode | Basis::Waived));
    let code: Diff = code
        .map(|it| (it.path.clone(), it.change.clone()))
        .collect();
    if code.is_empty() {
        return verdict;
    }
    // A linter reads comments and layout too.
    let evidence = Evidence {
        files: None,
        ..Evidence::new(facts, std::iter::empty())
    };
    let compare = Compare::new(facts.repo, &evidence);
    let recorded = facts
        .history
        .ours()
        .filter_map(|entry| match &entry.record {
            Record::Check(check) => Some(check),
            _ => None,
        });
    let mut on_content: Vec<_> = recorded.chain(assumed).collect();
    on_content.retain(|check| {
        let has_code = |version| compare.missing(&version, &code).is_empty();
        check.kind != CheckKind::Test && compare.tested(check).is_some_and(has_code)
    });
    // A result says more than a later attempt that had none.
    let latest = |kind, command: Option<&String>| {
        let ours = on_content.iter().filter(|check| check.kind == kind);
        let ours = ours.filter(|check| command.is_none_or(|command| check.command == *command));
        ours.max_by_key(|check| !matches!(check.outcome, Outcome::Unknown(_)))
    };
    for command in &facts.settings.checks {
        let cause = match latest(CheckKind::Lint, Some(command)).map(|it| (it, it.outcome)) {
            Some((_, Outcome::Passed)) => continue,
            _ if evidence.waiver_for(&compare, &code).is_some() => continue,
            Some((check, Outcome::Failed)) => Cause::CheckFailed(Failure::of(check)),
            _ => Cause::CheckMissing {
                command: command.clone(),
            },
        };
        verdict.gaps.push(Gap {
            commands: vec![TestCommand {
                dir: RepoPath::root(),
                command: command.clone(),
            }],
            ..Gap::new(code.keys().cloned().collect(), cause)
        });
    }
    let boot = latest(CheckKind::Boot, None).filter(|boot| boot.outcome == Outcome::Failed);
    verdict.notes.extend(boot.map(|boot| Note::BootFailed {
        command: boot.command.clone(),
    }));
    verdict
}

impl TestCommand {
    /// The command that runs just the tests and checks that lack evidence, and records them.
    pub(crate) fn all_missing() -> Self {
        Self {
            dir: RepoPath::root(),
            command: "sage-verify --changed".to_owned(),
        }
    }
}
