//! What `report --json` prints and `report --notes` stores. Both are promises: see `docs/report.md`.

use std::collections::BTreeSet;

use sage_git::CommitInfo;
use sage_policy::{
    self as policy, Basis, Check, CheckCommand, CheckKind, Entry, Outcome, Receipt, Record,
    RepoPath, Scope, Snapshot, Source, TreeId, Verdict, Waiver, WaiverScope,
};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Report {
    version: u32,
    pub(super) range: String,
    /// Oldest first.
    pub(super) commits: Vec<CommitReport>,
    pub(super) tip: RangeSummary,
    pub(super) notes_written: usize,
    pub(super) problems: Vec<String>,
}

/// The range taken as a whole.
#[derive(Debug, Default, Serialize)]
pub struct RangeSummary {
    pub status: EvidenceStatus,
    /// The code that has no evidence.
    pub lacking: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct CommitReport {
    pub commit: String,
    pub subject: String,
    /// Whether all this was read from a git note, and not from this machine's ledger.
    pub from_note: bool,
    #[serde(flatten)]
    pub findings: CommitEvidence,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CommitEvidence {
    pub status: EvidenceStatus,
    pub runs: Vec<RunSummary>,
    pub red_to_green: Vec<String>,
    pub flaky: Vec<String>,
    pub waiver: Option<String>,
    pub escape: bool,
    pub weakened: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceStatus {
    #[default]
    NoCode,
    Tested,
    Waived,
    NoTests,
    Untested,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSummary {
    /// `test`, `lint` or `boot`.
    pub kind: String,
    pub command: String,
    pub dir: String,
    pub passed: bool,
    pub full: bool,
    /// Passed, failed, skipped.
    pub counts: Option<[u32; 3]>,
    pub failing: Vec<String>,
}

/// The note on a tree.
#[derive(Debug, Serialize, Deserialize)]
pub struct GitNote {
    version: u32,
    #[serde(flatten)]
    findings: CommitEvidence,
    pub evidence: TreeEvidence,
}

/// What the rules need in order to judge a tree on a machine that has no ledger.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeEvidence {
    passes: BTreeSet<Pass>,
    waiver: Option<String>,
    no_tests: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Pass {
    command: String,
    dir: String,
    full: bool,
    /// Each place whose tests ran: its path, its language, and whether those beneath it ran too.
    reach: Vec<(String, Option<String>, bool)>,
    /// The tree's code that the run did not have.
    without: Vec<String>,
}

fn name(path: &RepoPath) -> String {
    path.as_str().to_owned()
}

fn waiver_of(verdict: &Verdict) -> Option<String> {
    verdict.notes().iter().find_map(|note| match note {
        policy::Note::Waived { reason } => Some(reason.clone()),
        _ => None,
    })
}

impl Report {
    pub(super) fn new(range: String, problems: Vec<String>) -> Self {
        Self {
            version: VERSION,
            range,
            commits: Vec::new(),
            tip: RangeSummary::default(),
            notes_written: 0,
            problems,
        }
    }

    pub fn lacks_evidence(&self) -> bool {
        self.tip.status == EvidenceStatus::Untested
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}

impl EvidenceStatus {
    /// That of the path which has least behind it.
    fn of(verdict: &Verdict) -> Self {
        let each = verdict.paths().iter().map(|path| match path.basis {
            Basis::NotCode => Self::NoCode,
            Basis::Run(_) => Self::Tested,
            Basis::Waived => Self::Waived,
            Basis::NothingToRun => Self::NoTests,
            Basis::Missing => Self::Untested,
        });
        each.max_by_key(|status| *status as u8).unwrap_or_default()
    }
}

impl RangeSummary {
    pub fn new(verdict: &Verdict) -> Self {
        Self {
            status: EvidenceStatus::of(verdict),
            lacking: verdict.missing_paths().map(|it| name(&it.path)).collect(),
        }
    }
}

impl CommitReport {
    pub fn new(commit: &CommitInfo, verdict: &Verdict, receipt: &Receipt) -> Self {
        let flaky = verdict.notes().iter().flat_map(|note| match note {
            policy::Note::Flaky(tests) => tests.clone(),
            _ => Vec::new(),
        });
        Self {
            commit: commit.id.0.clone(),
            subject: commit.subject.clone(),
            from_note: false,
            findings: CommitEvidence {
                status: EvidenceStatus::of(verdict),
                runs: receipt.checks.iter().map(RunSummary::of).collect(),
                red_to_green: receipt.fixed.iter().cloned().collect(),
                flaky: flaky.collect(),
                waiver: waiver_of(verdict),
                ..CommitEvidence::default()
            },
        }
    }

    pub fn take_from(&mut self, note: &GitNote) {
        // A note on the tree of a docs commit does not speak for the code that a squash has added.
        let status = match note.findings.status {
            EvidenceStatus::NoCode if note.evidence.passes.is_empty() => EvidenceStatus::Untested,
            EvidenceStatus::NoCode => EvidenceStatus::Tested,
            status => status,
        };
        let weakened = std::mem::take(&mut self.findings.weakened);
        self.from_note = true;
        self.findings = CommitEvidence {
            status,
            weakened,
            ..note.findings.clone()
        };
    }
}

impl RunSummary {
    fn of(check: &Check) -> Self {
        Self {
            kind: match check.kind {
                CheckKind::Test => "test",
                CheckKind::Lint => "lint",
                CheckKind::Boot => "boot",
            }
            .to_owned(),
            command: check.command.clone(),
            dir: name(&check.dir),
            passed: check.outcome == Outcome::Passed,
            full: check.scope == Scope::Full,
            counts: check.counts.map(Into::into),
            failing: check.failing.clone(),
        }
    }
}

impl GitNote {
    pub fn new(commit: &CommitReport, evidence: TreeEvidence) -> Self {
        Self {
            version: VERSION,
            findings: commit.findings.clone(),
            evidence,
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let damaged = |error| format!("cannot be read: {error}");
        let value: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        match value["version"].as_u64() {
            Some(version) if version > VERSION.into() => {
                Err(format!("has version {version}: upgrade sage-verify"))
            }
            _ => serde_json::from_value(value).map_err(damaged),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl TreeEvidence {
    pub fn add(&mut self, verdict: &Verdict, receipt: &Receipt) {
        let reach = |it: &policy::Reach| {
            let language = it.language.map(|it| it.name().to_owned());
            (name(&it.path), language, it.descends)
        };
        self.passes
            .extend(receipt.passes.iter().map(|(pass, without)| Pass {
                command: pass.command.clone(),
                dir: name(&pass.dir),
                full: pass.scope == Scope::Full,
                reach: pass.reach.iter().map(reach).collect(),
                without: without.iter().map(name).collect(),
            }));
        self.waiver = waiver_of(verdict)
            .filter(|_| !verdict.blocks())
            .or(self.waiver.take());
        self.no_tests |= EvidenceStatus::of(verdict) == EvidenceStatus::NoTests;
    }

    /// The same, as the ledger would have had it.
    pub fn entries(&self, tree: &TreeId) -> Vec<Entry> {
        let content = || Snapshot::of_tree(tree.clone());
        let passes = self.passes.iter().map(|pass| pass.check(content()));
        let waiver = self.waiver.iter().map(|reason| Waiver {
            reason: reason.clone(),
            scope: WaiverScope::Contents(vec![content()]),
        });
        let records = passes.map(Record::Check).chain(waiver.map(Record::Excused));
        let records = records.chain(self.no_tests.then_some(Record::NothingToRun));
        records
            .map(|record| Entry {
                at: 0,
                session: None,
                key: None,
                record,
            })
            .collect()
    }
}

impl Pass {
    fn check(&self, content: Snapshot) -> Check {
        let reach = self
            .reach
            .iter()
            .filter_map(|it| policy::Reach::named(&it.0, it.1.as_deref(), it.2));
        let command = CheckCommand {
            kind: CheckKind::Test,
            command: self.command.clone(),
            dir: RepoPath::new(&self.dir),
            reach: reach.collect(),
            scope: Scope::full_if(self.full),
        };
        Check {
            snapshot: Some(content),
            untested: self.without.iter().map(RepoPath::new).collect(),
            ..command.ended(Outcome::Passed, Source::Output)
        }
    }
}
