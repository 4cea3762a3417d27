//! Whether the green was earned: what a commit does to the tests, beside what the session saw fail.

use crate::{
    Cause, Change, Check, Class, Content, Diff, Facts, Finding, FindingKind, Gap, Language, Note,
    Outcome, Record, RepoPath, Strictness, Verdict,
};

/// What may come of a weakening.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reaction {
    RefuseOrTell,
    /// In git's hook. The gate or the backstop does the telling.
    Refuse,
    /// The commit has been made.
    Tell,
}

/// Adds to a verdict that lets `changes` through.
pub(super) fn apply(
    mut verdict: Verdict,
    changes: &Diff,
    reaction: Reaction,
    facts: &Facts,
) -> Verdict {
    let strictness = facts.settings.weakened;
    let may_refuse = strictness == Strictness::Block && reaction != Reaction::Tell;
    let is_wanted = strictness != Strictness::Off && (may_refuse || reaction != Reaction::Refuse);
    // Content that the line has yet to write is audited once it has landed.
    let is_known = !changes.values().any(|change| change.new.is_unseen());
    let mut changed = changes.iter();
    if verdict.blocks()
        || !is_wanted
        || !is_known
        || !changed.any(|(path, change)| may_weaken(path, change, facts))
    {
        return verdict;
    }
    let findings = facts.files.audit(changes).into_iter();
    let (after_red, mut unprompted): (Vec<_>, Vec<_>) =
        findings.partition(|finding| follows_red(finding, changes, facts));
    let (changed, silenced): (Vec<_>, Vec<_>) = after_red
        .into_iter()
        .partition(|finding| finding.kind == FindingKind::ExpectationChanged);
    unprompted.retain(Finding::is_weakening);

    let mut notes = Vec::new();
    if !silenced.is_empty() {
        let paths = silenced.iter().map(|finding| RepoPath::new(&finding.path));
        let gap = Gap::new(paths.collect(), Cause::Silenced(silenced.clone()));
        let refusal = Verdict {
            paths: verdict.paths.clone(),
            gaps: vec![gap],
            ..Verdict::default()
        };
        if may_refuse && !was_refused(&refusal, facts) && !facts.history.waives_session() {
            return refusal;
        }
        notes.push(Note::Silenced(silenced));
    }
    notes.extend((!changed.is_empty()).then_some(Note::ExpectationChanged(changed)));
    notes.extend((!unprompted.is_empty()).then_some(Note::Weakened(unprompted)));
    verdict
        .notes
        .extend(notes.into_iter().filter(|_| reaction != Reaction::Refuse));
    verdict
}

/// False where the path alone shows that there is nothing to audit, as in most commits.
fn may_weaken(path: &RepoPath, change: &Change, facts: &Facts) -> bool {
    const SIGNS: &[&str] = &[
        "test", "spec", "config", "e2e", "t/", "it.java", ".cy.", "noxfile",
    ];
    let lower = path.as_str().to_ascii_lowercase();
    let has_sign = || SIGNS.iter().any(|sign| lower.contains(sign));
    match Language::of_source(path) {
        None => facts.repo.class(path).class != Class::Prose,
        Some(Language::Rust | Language::Shell) => change.old != Content::Absent,
        // A new file can hold `.only`, or be a runner's config.
        Some(Language::JavaScript) => has_sign(),
        Some(_) => has_sign() && (change.old != Content::Absent || path.name() == "conftest.py"),
    }
}

fn was_refused(refusal: &Verdict, facts: &Facts) -> bool {
    let reason = refusal.reason();
    let mut entries = facts.history.ours();
    entries.any(
        |entry| matches!(&entry.record, Record::Blocked { reason: given, .. } if *given == reason),
    )
}

/// Whether the session saw a test fail, and made this change to it afterwards.
fn follows_red(finding: &Finding, changes: &Diff, facts: &Facts) -> bool {
    let path = RepoPath::new(&finding.path);
    let Some(change) = changes.get(&path) else {
        return false;
    };
    let tested = |run: &Check| {
        let snapshot = run.snapshot.as_ref()?;
        let changed = snapshot.changes.get(&path).cloned();
        changed.or_else(|| facts.repo.content_in(&snapshot.head, &path))
    };
    let runs = facts
        .history
        .runs()
        .filter(|run| tested(run).is_some_and(|had| had != change.new));
    let before: Vec<_> = runs.collect();
    let mut red = before
        .iter()
        .enumerate()
        .filter(|(_, run)| run.outcome == Outcome::Failed);
    match finding.test.last() {
        Some(name) if finding.kind != FindingKind::Focused => red.any(|(_, run)| {
            // In test-first work the expectation changes ahead of the code.
            let is_test_first = finding.kind == FindingKind::ExpectationChanged
                && tested(run).as_ref() != Some(&change.old)
                && (run.snapshot.iter()).all(|it| {
                    !it.changes
                        .keys()
                        .any(|other| *other != path && facts.repo.is_code(other))
                });
            !is_test_first
                && run
                    .failing
                    .iter()
                    .any(|failing| names(failing, name, &path))
        }),
        // It may silence any test, so it counts while a failure stood. A CI file changes no run here.
        _ => {
            facts.repo.is_code(&path)
                && red.any(|(at, run)| {
                    let is_fixed = before[at..]
                        .iter()
                        .any(|later| later.outcome == Outcome::Passed && later.includes(run));
                    let is_named = || {
                        run.failing
                            .iter()
                            .filter_map(|failing| source_file(failing))
                            .any(|file| finding.reason.contains(file))
                    };
                    !is_fixed && (finding.is_clear || is_named())
                })
        }
    }
}

/// The name of the source file in a runner's name for a test, as in `tests/test_a.py::test_b`.
fn source_file(failing: &str) -> Option<&str> {
    let first = failing.split([':', ' ']).next()?;
    let is_file = Language::of_source(&RepoPath::new(first)).is_some();
    first.rsplit(['/', '\\']).next().filter(|_| is_file)
}

/// Whether a runner's name for a test is that of the test called `name` in the file `path`.
fn names(failing: &str, name: &str, path: &RepoPath) -> bool {
    // A title's placeholders are filled in for each case. Go and Minitest spell spaces as `_`.
    let fixed = name.split(['%', '$']).next().unwrap_or_default().trim();
    let is_template = name.contains(['%', '$']);
    let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_whole = |(start, _): (usize, _)| {
        let (before, after) = (&failing[..start], &failing[start + fixed.len()..]);
        // More of a title may follow, or the rest of a file's or a module's name.
        let after = after.strip_prefix([' ', '.']).unwrap_or(after);
        (!before.ends_with(in_word) || before.ends_with('_') && name.contains(' '))
            && (is_template || !after.starts_with(in_word))
    };
    let [spelled, wanted] = [failing, fixed].map(|text| text.replace(' ', "_"));
    !fixed.is_empty()
        && source_file(failing).is_none_or(|file| file == path.name())
        && spelled.match_indices(&wanted).any(is_whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_known_by_each_runners_name_for_it() {
        #[rustfmt::skip]
        let cases = [
            ("tests/test_a.py::A::test_add[2-3]", "test_add", "tests/test_a.py", true),
            ("tests/test_a.py::test_add_more", "test_add", "tests/test_a.py", false),
            ("tests/test_b.py::test_add", "test_add", "tests/test_a.py", false),
            ("tests/test_a.py::test_b", "test_a", "tests/test_a.py", false),
            ("test_add (tests.test_a.A.test_add)", "test_add", "tests/test_a.py", true),
            ("test/a.test.ts > calc > adds two", "adds two", "test/a.test.ts", true),
            ("calc › adds two numbers", "adds two", "test/a.test.ts", false),
            ("calc › adds 1 and 2", "adds %i and %i", "test/a.test.ts", true),
            ("tests::adds", "adds", "src/lib.rs", true),
            ("TestCalc/two_numbers", "two numbers", "a_test.go", true),
            ("TestCalc/two_numbers", "TestCalc", "a_test.go", true),
            ("com.a.CalcTest.adds", "adds", "CalcTest.java", true),
            ("Calc#test_0001_adds two", "adds two", "test/a_test.rb", true),
        ];
        for (failing, name, path, expected) in cases {
            assert_eq!(
                names(failing, name, &RepoPath::new(path)),
                expected,
                "{failing}"
            );
        }
    }
}
