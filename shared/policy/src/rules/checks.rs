//! `verify.checks`: linters and type checkers that must have passed on the content too.

use super::compare::Compare;
use super::evidence::Evidence;
use crate::{
    Basis, Cause, Check, CheckKind, Entry, Facts, Failure, Gap, Note, Outcome, TestCommand, Verdict,
};

/// Adds a gap for each required check that has not passed on the verdict's code, and a note if the
/// app did not boot on it.
pub(super) fn apply(mut verdict: Verdict, assumed: &[Check], facts: &Facts) -> Verdict {
    let recorded = || facts.history.ours().filter_map(Entry::check);
    if facts.settings.checks.is_empty() && !recorded().any(|it| it.kind == CheckKind::Boot) {
        return verdict;
    }
    let code = verdict.changes(|path| !matches!(path.basis, Basis::NotCode | Basis::Waived));
    if code.is_empty() {
        return verdict;
    }
    // A linter reads comments and layout too.
    let evidence = Evidence {
        files: None,
        ..Evidence::new(facts, std::iter::empty())
    };
    let compare = Compare::new(facts.repo, &evidence);
    let mut on_content: Vec<_> = recorded().chain(assumed).collect();
    on_content.retain(|check| check.kind != CheckKind::Test && compare.had(check, &code));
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
            commands: vec![TestCommand::at_root(command)],
            ..Gap::new(code.keys().cloned().collect(), cause)
        });
    }
    let boot = latest(CheckKind::Boot, None).filter(|boot| boot.outcome == Outcome::Failed);
    verdict.notes.extend(boot.map(|boot| Note::BootFailed {
        command: boot.command.clone(),
    }));
    verdict
}
