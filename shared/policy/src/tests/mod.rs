//! The rules, on a repo that exists only here.
//!
//! Content is written `path=version`, and `path=` for a deleted file. Paths that are not named have
//! version 0, but for `new*`, which HEAD lacks. The trees are `head` and `old`, which differ in `lib.py` alone.

mod commit;
mod doubts;
mod evidence;
mod owners;
mod range;
mod recording;
mod turn;
mod way_out;
mod weakened;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use crate::*;

#[derive(Default)]
struct Repo {
    work_tree: Option<Snapshot>,
    hook_tests: bool,
    no_suite: bool,
    findings: Vec<Finding>,
    changed_at: Option<Millis>,
    test_files: Option<TestFiles>,
}

fn content(version: &str) -> Content {
    match version {
        "" => Content::Absent,
        "empty" => content("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"),
        _ => Content::Blob(BlobId::new(version.to_owned())),
    }
}

fn contents(text: &str) -> impl Iterator<Item = (RepoPath, Content)> {
    let pairs = text
        .split_whitespace()
        .filter_map(|word| word.split_once('='));
    pairs.map(|(path, version)| (RepoPath::new(path), content(version)))
}

fn diff(from: &str, to: &str) -> Diff {
    let old = |path: &RepoPath| match Repo::default().base_content(path) {
        Content::Absent => Content::Absent,
        _ => content(from),
    };
    contents(to)
        .map(|(path, new)| {
            (
                path.clone(),
                Change {
                    old: old(&path),
                    new,
                },
            )
        })
        .collect()
}

impl RepoFacts for Repo {
    fn base(&self) -> &TreeId {
        static HEAD: LazyLock<TreeId> = LazyLock::new(|| TreeId("head".to_owned()));
        &HEAD
    }
    fn class(&self, path: &RepoPath) -> Classed {
        classify(path, None)
    }
    fn projects_at(&self, dir: &RepoPath) -> Vec<Project> {
        let languages: &[_] = match dir.as_str() {
            _ if self.no_suite => &[],
            "" => &[Language::Python, Language::Rust],
            "web" => &[Language::JavaScript],
            "plugin" | "side" => &[Language::Python],
            "apps/shop" | "side/app" => &[Language::Dart],
            _ => &[],
        };
        let project = |language: &Language| Project {
            dir: dir.clone(),
            language: Some(*language),
        };
        languages.iter().map(project).collect()
    }
    fn all_projects(&self) -> &[Project] {
        static ALL: LazyLock<Vec<Project>> = LazyLock::new(|| {
            let dirs = ["", "apps/shop", "plugin", "side", "side/app", "web"].map(RepoPath::new);
            dirs.iter()
                .flat_map(|dir| Repo::default().projects_at(dir))
                .collect()
        });
        if self.no_suite { &[] } else { &ALL }
    }
    fn has_only_tests(&self, project: &Project) -> bool {
        project.dir.as_str() == "side"
    }
    fn test_commands(&self, _: Option<&Project>) -> Vec<TestCommand> {
        vec![TestCommand {
            dir: RepoPath::root(),
            command: "test".to_owned(),
        }]
    }
    fn since(&self, tree: &TreeId) -> Option<Rc<Diff>> {
        match tree.0.as_str() {
            "head" => Some(Rc::default()),
            "old" => Some(Rc::new(diff("older", "lib.py=0"))),
            _ => None,
        }
    }
    fn base_content(&self, path: &RepoPath) -> Content {
        content(if path.name().trim_start_matches('.').starts_with("new") {
            ""
        } else {
            "0"
        })
    }
    fn content_in(&self, tree: &TreeId, path: &RepoPath) -> Option<Content> {
        let since = self.since(tree)?;
        Some(since.get(path).map_or(content("0"), |it| it.old.clone()))
    }
    fn has_file(&self, path: &RepoPath) -> bool {
        self.is_ignored(path)
    }
    fn has_dir(&self, _: &RepoPath) -> bool {
        false
    }
    fn is_ignored(&self, path: &RepoPath) -> bool {
        path.is_in(&RepoPath::new("build"))
    }
    fn suite_count(&self) -> usize {
        usize::from(!self.no_suite)
    }
    fn test_files(&self) -> TestFiles {
        self.test_files.unwrap_or(TestFiles::None)
    }
    fn commit_hook_tests(&self, _: &Diff) -> Vec<CheckCommand> {
        Vec::from_iter(self.hook_tests.then(full_run))
    }
    fn work_tree(&self) -> Option<&Snapshot> {
        self.work_tree.as_ref()
    }
}

/// A file has the test `old` in HEAD, and `fresh` too in the work tree.
impl FileFacts for Repo {
    fn audit(&self, _: &Diff) -> Vec<Finding> {
        self.findings.clone()
    }
    /// Version `1#note` is version `1` with a comment.
    fn is_same_code(&self, _: &RepoPath, a: &Content, b: &Content) -> bool {
        matches!((a, b), (Content::Blob(a), Content::Blob(b)) if a.0.split('#').next() == b.0.split('#').next())
    }
    fn text(&self, _: &RepoPath) -> Option<String> {
        Some("old fresh".to_owned())
    }
    fn base_text(&self, _: &RepoPath) -> Option<String> {
        Some("old".to_owned())
    }
    fn last_changed(&self, _: &RepoPath) -> Option<std::ops::RangeInclusive<Millis>> {
        self.changed_at.map(|at| at..=at)
    }
    fn link_to_main_checkout(&self, _: &Check) -> Option<String> {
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

/// Words: `red`, `unknown`, `empty`, `unstarted`, `replayed`, `stopped-early`,
/// `only:NAME` (targeted), `fails:TEST`, `in:DIR`, `descends`, `@TREE`.
fn run(text: &str) -> Check {
    let words = || text.split(' ');
    let values = |key| words().filter_map(move |word: &str| word.strip_prefix(key));
    let failing: Vec<_> = values("fails:").map(str::to_owned).collect();
    let dir = values("in:").next().unwrap_or_default();
    let only = values("only:").next();
    Check {
        kind: CheckKind::Test,
        source: Source::Output,
        stopped_early: words().any(|word| word == "stopped-early"),
        lacked: values("lacked:").next().map(str::to_owned),
        replayed: words().any(|word| word == "replayed"),
        command: only.map_or("test".to_owned(), |only| format!("test {only}")),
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
            Some("unstarted") => Outcome::Unknown(UnknownReason::NeverStarted),
            Some("empty") => Outcome::Unknown(UnknownReason::NoTests),
            _ => Outcome::Passed,
        },
        counts: Some(Counts {
            passed: u32::from(only.is_none() || text.starts_with("green")),
            ..Counts::default()
        }),
        failing,
        snapshot: Some(snapshot(text)),
        untested: values("untested:").map(RepoPath::new).collect(),
    }
}

/// What has happened, and how things are.
#[derive(Default)]
struct Story {
    repo: Repo,
    viewpoint: Viewpoint,
    entries: Vec<Entry>,
    writes: Vec<Write>,
    settings: Settings,
    tracker: Option<Tracker>,
    running: Vec<String>,
}

fn me() -> SessionId {
    SessionId::new("me".to_owned())
}

fn targets(text: &str) -> Targets {
    match text {
        "*" => Targets::Anything,
        _ => Targets::Paths(text.split(',').map(RepoPath::new).collect()),
    }
}

impl Story {
    /// Each fact is a [`run`] or one of the forms in [`Story::add`]. `other:`, `unnamed:` or
    /// `person:` ahead of it says whose it is, if not the session's own.
    fn new(facts: &[&str]) -> Self {
        let mut story = Self::default();
        story.viewpoint.session = Some(me());
        (story.settings.gates_commits, story.settings.claim_check) = (true, true);
        let mut at = 1000;
        for fact in facts {
            at = if *fact == "clock-back" { 10 } else { at + 1 };
            let (session, fact) = match fact.split_once(": ") {
                Some(("person", fact)) => (None, fact),
                Some(("unnamed", fact)) => (Some(SessionId::Unnamed), fact),
                Some((name, fact)) => (Some(SessionId::new(name.to_owned())), fact),
                None => (Some(me()), *fact),
            };
            if let Some(record) = story.add(fact, at, session.clone()) {
                let key = None;
                story.entries.push(Entry {
                    at,
                    session,
                    key,
                    record,
                });
            }
        }
        story
    }

    fn add(&mut self, fact: &str, at: Millis, session: Option<SessionId>) -> Option<Record> {
        let (verb, rest) = fact.split_once(' ').unwrap_or((fact, ""));
        let waiver = |scope| {
            Some(Record::Waiver(Waiver {
                reason: String::new(),
                scope,
            }))
        };
        let silent = |sage| {
            Some(Tracker::Silent {
                sage,
                heard_elsewhere: false,
            })
        };
        match verb {
            "format" => return Some(Record::Carry(Carry(diff(&rest[..1], rest)))),
            "waive" => return waiver(WaiverScope::Contents(vec![snapshot(rest)])),
            "waive-session" => return waiver(WaiverScope::Session),
            "searched" => return Some(Record::NothingToRun),
            "committed" => {
                return Some(Record::Allowed {
                    command: String::new(),
                });
            }
            "wrote" | "wrote-as-sub" => self.writes.push(Write {
                at,
                session: session?,
                call: Some(rest.to_owned()),
                subagent: verb.strip_prefix("wrote-as-").map(str::to_owned),
                by_edit_tool: true,
                targets: targets(rest),
                known: rest != "*",
            }),
            "refused" => {
                return Some(Record::Blocked {
                    command: String::new(),
                    reason: rest.to_owned(),
                    lacking: Some(Lacking::Commit(vec![RepoPath::new("a.py")])),
                });
            }
            "lint-green" | "lint-red" | "boot-red" => {
                let kind = if verb == "boot-red" {
                    CheckKind::Boot
                } else {
                    CheckKind::Lint
                };
                let command = "lint".to_owned();
                return Some(Record::Check(Check {
                    kind,
                    command,
                    ..run(&fact[5..])
                }));
            }
            "elsewhere" => {
                let (passed, scope) = (rest == "green", Scope::Full);
                return Some(Record::RanElsewhere {
                    passed,
                    scope,
                    counts: None,
                });
            }
            "require-lint" => self.settings.checks.push("lint".to_owned()),
            "allow-unrunnable" => self.settings.allows_unrunnable = true,
            "file-changed" => self.repo.changed_at = Some(at),
            "blocked" => self.viewpoint.blocked_at = Some(at),
            "any-session" => self.viewpoint.any_session = true,
            "require-full" => self.settings.require_full = true,
            "running" => self.running.push("test".to_owned()),
            "no-tracker" => self.tracker = silent(None),
            "sage" => {
                let (edit, run) = rest.split_once(' ')?;
                self.tracker = silent(Some(SageState {
                    last_source_edit: edit.parse().ok(),
                    last_test_run: run.parse().ok(),
                    last_test_session: None,
                }));
            }
            "now" => self.repo.work_tree = Some(snapshot(rest)),
            "hook-tests" => self.repo.hook_tests = true,
            "no-suite" => self.repo.no_suite = true,
            "test-files" => self.repo.test_files = Some(TestFiles::Present),
            "tests-deleted" => self.repo.test_files = Some(TestFiles::OnlyInBase),
            "clock-back" | "subagent" => {}
            "green" | "red" | "unknown" | "empty" | "unstarted" => {
                return Some(Record::Check(run(fact)));
            }
            _ => panic!("no such fact: {fact}"),
        }
        None
    }

    fn judge(&self, subject: Subject) -> Verdict {
        let own = self.entries.iter().filter(|it| it.session == Some(me()));
        let history = History::new(
            self.viewpoint.clone(),
            own.cloned().collect(),
            self.entries.clone(),
        );
        let writes_since = |at| {
            self.writes
                .iter()
                .filter(|it| it.at >= at)
                .cloned()
                .collect()
        };
        let facts = Facts {
            repo: &self.repo,
            files: &self.repo,
            history: &history,
            settings: self.settings.clone(),
            tracker: self.tracker.clone().unwrap_or(Tracker::Heard),
            running: self.running.clone(),
            writes_since: &writes_since,
        };
        judge(&subject, &facts)
    }

    /// A commit that follows the [`line`] `ahead`, in a work tree that has just its changes.
    /// With `no-repo` for changes, it is outside a git repo.
    fn commit(&self, ahead: &str, changes: &str) -> Verdict {
        let steps = line(&format!("{ahead} commit"));
        let diff = diff("0", changes);
        self.judge(Subject::Commit(Commit::Planned(Planned {
            line: CommitLine::at(&steps, steps.len() - 1),
            changes: (changes != "no-repo").then_some(&diff),
            content_at: &|_| Some(snapshot(changes)),
            tried_at: Some(2000),
            tracker_saw_a_call: &|_| true,
        })))
    }
}

fn full_run() -> CheckCommand {
    let Check {
        kind,
        command,
        dir,
        reach,
        scope,
        ..
    } = run("green");
    CheckCommand {
        kind,
        command,
        dir,
        reach,
        scope,
    }
}

/// Steps, joined by `&&` or `;`: `test`, `fmt`, `commit`, `unknown`, `no-hooks`, `switch`, `write:PATHS` and
/// `rm:PATHS`.
fn line(text: &str) -> Vec<StepFacts> {
    let (mut steps, mut after) = (Vec::new(), BTreeSet::new());
    for word in text.split_whitespace() {
        let effect = |paths, known| {
            Some(Effect {
                targets: targets(paths),
                known,
            })
        };
        let (kind, effect) = match word.split_once(':').unwrap_or((word, "")) {
            ("&&", _) => continue,
            (";", _) => {
                after.clear();
                continue;
            }
            ("test", _) => (StepKind::Test(Some(full_run())), None),
            ("fmt", _) => (StepKind::Formatter, None),
            ("commit", _) => (StepKind::Commit, None),
            ("unknown", _) => (StepKind::Other, effect("*", false)),
            ("write", paths) => (StepKind::Other, effect(paths, true)),
            ("rm", paths) => (
                StepKind::Predicted {
                    adds_ignored: false,
                },
                effect(paths, true),
            ),
            ("switch", _) => (StepKind::Switch, effect("*", true)),
            ("no-hooks", _) => (StepKind::Other, None),
            _ => panic!("no such step: {word}"),
        };
        steps.push(StepFacts {
            typed: word.to_owned(),
            kind,
            effect,
            after: after.clone(),
            repeated: false,
            required_checks: Vec::new(),
            disables_hooks: word == "no-hooks",
        });
        after.insert(steps.len() - 1);
    }
    steps
}

impl Verdict {
    /// `expected` has the names of its nudge, its causes and its notes, or is `allowed`.
    #[track_caller]
    fn is(&self, expected: &str) {
        let nudge = self.nudge.iter().map(|nudge| format!("{nudge:?}"));
        let causes = self.gaps.iter().map(|gap| format!("{:?}", gap.cause));
        let notes = self.notes.iter().map(|note| format!("{note:?}"));
        let all: Vec<_> = nudge.chain(causes).chain(notes).collect();
        let names: Vec<_> = all
            .iter()
            .filter_map(|it| it.split([' ', '(']).next())
            .collect();
        assert_eq!(names.join(" "), expected.replace("allowed", ""), "{all:?}");
    }
}
