//! The rules, on a repo that exists only here.
//!
//! Content is written `path=version`, and `path=` for a deleted file. Paths that are not named have
//! version 0. The trees are `head` and `old`, which differ in `lib.py` alone.

use std::rc::Rc;

use crate::*;

struct Repo;

fn content(version: &str) -> Content {
    match version {
        "" => Content::Absent,
        _ => Content::Blob(BlobId(version.to_owned())),
    }
}

fn contents(text: &str) -> impl Iterator<Item = (RepoPath, Content)> {
    let pairs = text
        .split_whitespace()
        .filter_map(|word| word.split_once('='));
    pairs.map(|(path, version)| (RepoPath::new(path), content(version)))
}

fn diff(from: &str, to: &str) -> Diff {
    let change = |new| Change {
        old: content(from),
        new,
    };
    contents(to)
        .map(|(path, new)| (path, change(new)))
        .collect()
}

impl World for Repo {
    fn class(&self, path: &RepoPath) -> Classed {
        classify(path, None)
    }
    fn projects_at(&self, dir: &RepoPath) -> Vec<Project> {
        let languages: &[_] = match dir.as_str() {
            "" => &[Language::Python, Language::Rust],
            "web" => &[Language::JavaScript],
            "plugin" => &[Language::Python],
            _ => &[],
        };
        let project = |language: &Language| Project {
            dir: dir.clone(),
            language: Some(*language),
        };
        languages.iter().map(project).collect()
    }
    fn test_commands(&self, _: Option<&Project>) -> Vec<TestCommand> {
        vec![TestCommand::recipe()]
    }
    fn since(&self, tree: &TreeId) -> Option<Rc<Diff>> {
        match tree.0.as_str() {
            "head" => Some(Rc::default()),
            "old" => Some(Rc::new(diff("older", "lib.py=0"))),
            _ => None,
        }
    }
    fn base_content(&self, _: &RepoPath) -> Content {
        content("0")
    }
    fn content_in(&self, tree: &TreeId, path: &RepoPath) -> Option<Content> {
        let since = self.since(tree)?;
        Some(since.get(path).map_or(content("0"), |it| it.old.clone()))
    }
    fn has_file(&self, _: &RepoPath) -> bool {
        false
    }
    fn work_tree(&self) -> Option<Rc<Snapshot>> {
        None
    }
}

fn snapshot(text: &str) -> Snapshot {
    let head = text.split(' ').find_map(|word| word.strip_prefix('@'));
    Snapshot {
        head: TreeId(head.unwrap_or("head").to_owned()),
        changes: contents(text).collect(),
    }
}

/// Words: `red`, `unknown`, `only:NAME` (targeted), `fails:TEST`, `in:DIR`, `descends`, `@TREE`.
fn run(text: &str) -> Check {
    let words = || text.split(' ');
    let values = |key| words().filter_map(move |word: &str| word.strip_prefix(key));
    let failing: Vec<_> = values("fails:").map(str::to_owned).collect();
    let dir = values("in:").next().unwrap_or_default();
    let only = values("only:").next();
    Check {
        kind: CheckKind::Test,
        source: Source::Output,
        command: format!("test {}", only.unwrap_or_default()),
        dir: RepoPath::new(dir),
        reach: vec![Reach {
            path: RepoPath::new(dir),
            language: Language::named(if dir == "web" { "javascript" } else { "python" }),
            descends: words().any(|word| word == "descends"),
        }],
        scope: only.map_or(Scope::Full, |_| Scope::Targeted),
        outcome: match words().next() {
            Some("red") => Outcome::Failed,
            Some("unknown") => Outcome::Unknown(UnknownReason::Hidden),
            _ => Outcome::Passed,
        },
        counts: Some(Counts {
            passed: u32::from(only.is_none()),
            ..Counts::default()
        }),
        failing,
        snapshot: Some(snapshot(text)),
        untested: values("untested:").map(RepoPath::new).collect(),
    }
}

/// Besides runs, the ledger may have `format FROM path=TO`, `waive CONTENT` and `require-full`.
fn evidence(ledger: &[&str]) -> Evidence {
    let mut evidence = Evidence::default();
    for entry in ledger {
        match entry.split_once(' ').unwrap_or((entry, "")) {
            ("format", rest) => evidence.carries.push(Carry(diff(&rest[..1], rest))),
            ("require-full", _) => evidence.require_full = true,
            ("waive", rest) => evidence.waivers.push(Waiver {
                reason: String::new(),
                scope: WaiverScope::Contents(vec![snapshot(rest)]),
            }),
            _ => evidence.runs.push(run(entry)),
        }
    }
    evidence.baselines = evidence.runs.clone();
    evidence
}

/// `expected` is the name of the first cause, or else of the first note, or else `allowed`.
#[track_caller]
fn check(ledger: &[&str], commit: &str, expected: &str) {
    let base = TreeId("head".to_owned());
    let verdict = judge(&Repo, &base, &diff("0", commit), &evidence(ledger));
    let cause = verdict.gaps.first().map(|gap| format!("{:?}", gap.cause));
    let note = verdict.notes.first().map(|note| format!("{note:?}"));
    let found = cause.or(note).unwrap_or("allowed".to_owned());
    assert_eq!(found.split([' ', '(']).next(), Some(expected), "{found}");
}

#[test]
fn a_pass_must_have_each_changed_path() {
    check(&[], "README.md=1", "allowed");
    check(&[], "a.py=1", "NoRun");
    check(&["green a.py=1"], "a.py=1 README.md=2", "allowed");
    check(&["green a.py=1"], "a.py=2", "Stale");
    check(&["green a.py=1"], "a.py=1 b.py=", "Stale");
    check(&["green a.py=1", "green b.py=1"], "a.py=1 b.py=1", "Stale");
    check(&["green a.py=1", "red a.py=2"], "a.py=1", "allowed");
    check(&["unknown a.py=1"], "a.py=1", "Uncounted");
    check(&["green a.py=1 untested:a.py"], "a.py=1", "Stale");
    check(&["green a.py=1 @pruned"], "a.py=1", "NoRun");
}

#[test]
fn the_projects_other_code_must_be_as_it_was() {
    check(&["green a.py=1 lib.py=0 @old"], "a.py=1", "allowed");
    check(&["green a.py=1 @old"], "a.py=1", "Moved");
    check(&["green in:web web/a.js=1 @old"], "web/a.js=1", "allowed");
}

#[test]
fn a_run_covers_its_own_project_and_those_that_it_descends_into() {
    check(&["green web/a.js=1 descends"], "web/a.js=1", "OtherProject");
    check(&["green a.rs=1"], "a.rs=1", "OtherProject");
    check(&["green plugin/a.py=1"], "plugin/a.py=1", "OtherProject");
    check(
        &["green plugin/a.py=1 descends"],
        "plugin/a.py=1",
        "allowed",
    );
    check(&["green in:plugin a.py=1"], "a.py=1", "OtherProject");
    check(&["green in:tests/unit a.py=1"], "a.py=1", "allowed");
    check(&["green in:web schema.sql=1"], "schema.sql=1", "allowed");
}

#[test]
fn a_failure_stands_until_it_is_answered() {
    let (red, one_red, one_green) = ("red a.py=1", "red only:x a.py=1", "green only:x a.py=1");
    check(&[red], "a.py=1", "Failed");
    check(&[red, one_green], "a.py=1", "Failed");
    check(&["green a.py=1", one_red], "a.py=1", "Failed");
    check(&[one_red, "green only:y a.py=1"], "a.py=1", "Failed");
    check(&[red, "green a.py=2", one_green], "a.py=1", "Failed");
    check(
        &[red, "green only:x a.py=1 scratch.py=1"],
        "a.py=1",
        "Failed",
    );
    check(&[red, "green only:x a.py=1 web/a.js=1"], "a.py=1", "Failed");
    check(&[red, "green a.py=1"], "a.py=1", "allowed");
    check(&[one_red, one_green], "a.py=1", "allowed");
    check(&["green a.py=1", "unknown a.py=1"], "a.py=1", "allowed");
    check(&["green a.py=1", "red in:web a.py=1"], "a.py=1", "allowed");
    check(&[red, "green only:x a.py=2"], "a.py=2", "FullRunWasRed");
    check(&["require-full", one_green], "a.py=1", "TargetedOnly");
}

#[test]
fn a_failure_is_old_only_if_heads_code_has_it_by_name() {
    let now = "red fails:t a.py=1";
    check(&["red fails:t", now], "a.py=1", "OldFailures");
    check(
        &[now, "red fails:t fails:u README.md=1"],
        "a.py=1",
        "OldFailures",
    );
    check(
        &["red fails:t", "red fails:t fails:u a.py=1"],
        "a.py=1",
        "Failed",
    );
    check(&["red fails:t b.py=1", now], "a.py=1", "Failed");
    check(&["red fails:t @old", now], "a.py=1", "Failed");
    check(&["red fails:t in:plugin", now], "a.py=1", "Failed");
    check(&["red", "red a.py=1"], "a.py=1", "Failed");
    check(
        &["red fails:t", "red only:t fails:t a.py=1"],
        "a.py=1",
        "Failed",
    );
    check(
        &["red fails:t @old", "red fails:t a.py=1 lib.py=0 @old"],
        "a.py=1",
        "OldFailures",
    );
}

#[test]
fn formatters_carry_passes_and_failures_forward() {
    check(
        &["green a.py=1", "format 1 a.py=2", "format 2 a.py=3"],
        "a.py=3",
        "allowed",
    );
    check(
        &["green a.py=1", "format 0 b.py=1"],
        "a.py=1 b.py=1",
        "allowed",
    );
    check(&["green a.py=1", "format 2 a.py=3"], "a.py=3", "Stale");
    check(&["green a.py=2", "format 1 a.py=2"], "a.py=1", "Stale");
    check(
        &["red a.py=1", "format 1 a.py=2", "green only:x a.py=2"],
        "a.py=2",
        "Failed",
    );
}

#[test]
fn a_waiver_is_for_its_content() {
    check(&["red a.py=1", "waive a.py=1 b.py=1"], "a.py=1", "Waived");
    check(&["waive a.py=1"], "a.py=2", "NoRun");
}

#[test]
fn a_claim_needs_a_pass_on_the_present_content() {
    let backed = |ledger: &[&str], now| backs_claim(&Repo, &snapshot(now), &evidence(ledger));
    assert!(backed(&["green a.py=1"], "a.py=1 README.md=1"));
    assert!(backed(&["red a.py=1", "green a.py=1"], "a.py=1"));
    assert!(!backed(&[], ""));
    assert!(!backed(&["green a.py=1"], "a.py=2"));
    assert!(!backed(&["red a.py=1", "green only:x a.py=1"], "a.py=1"));
    assert!(!backed(&["red fails:t", "red fails:t a.py=1"], "a.py=1"));
}

#[test]
fn every_path_is_code_but_prose_and_housekeeping() {
    #[rustfmt::skip]
    let classes = [
        (Class::Code, "a.py Makefile data.json requirements.txt requirements/dev.txt CMakeLists.txt docs/conf.py license.py \
            tests/golden/report.md src/__snapshots__/a.png .github/scripts/release.py .env Dockerfile tests/.gitignore"),
        (Class::Prose, "README.md README LICENSE-MIT docs/spec/api.md logo.SVG notes.txt CHANGELOG.rst"),
        (Class::Housekeeping, ".gitignore api/.gitignore .github/workflows/test.yml .claude/hooks/x.py .sage/config.yaml \
            web/.vscode/settings.json .editorconfig shop.code-workspace .geminiignore"),
    ];
    for (class, paths) in classes {
        for path in paths.split_whitespace().map(RepoPath::new) {
            assert_eq!(classify(&path, None).class, class, "{path}");
            assert_eq!(classify(&path, Some(true)).class, Class::Code, "{path}");
            assert_eq!(classify(&path, Some(false)).class, Class::Prose, "{path}");
        }
    }
}
