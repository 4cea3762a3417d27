//! A check, as stored.

use sage_policy::{self as policy, Counts, Language, RepoPath};
use serde::{Deserialize, Serialize};

use super::content::{Snapshot, name};
use super::kept_text;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub struct Check {
    /// Absent for tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    #[serde(default)]
    source: Source,
    command: String,
    dir: String,
    reach: Vec<Reach>,
    #[serde(with = "Scope")]
    scope: policy::Scope,
    #[serde(with = "Outcome")]
    outcome: policy::Outcome,
    /// Passed, failed, skipped.
    counts: Option<[u32; 3]>,
    failing: Vec<String>,
    snapshot: Option<Snapshot>,
    untested: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Lint,
    Boot,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Observed,
    #[default]
    Output,
    CommitHook,
}

#[derive(Serialize, Deserialize)]
struct Reach {
    path: String,
    language: Option<String>,
    descends: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "policy::Scope", rename_all = "snake_case")]
enum Scope {
    Full,
    Targeted,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "policy::Outcome", rename_all = "snake_case")]
enum Outcome {
    Passed,
    Failed,
    Unknown(#[serde(with = "UnknownReason")] policy::UnknownReason),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "policy::UnknownReason", rename_all = "snake_case")]
enum UnknownReason {
    NoTests,
    AllSkipped,
    Interrupted,
    NeverStarted,
    Hidden,
    WrittenAround,
}

impl TryFrom<&policy::Check> for Check {
    type Error = Error;

    fn try_from(run: &policy::Check) -> Result<Self> {
        let reach = |reach: &policy::Reach| Reach {
            path: name(&reach.path),
            language: reach.language.map(|language| language.name().to_owned()),
            descends: reach.descends,
        };
        Ok(Self {
            kind: match run.kind {
                policy::CheckKind::Test => None,
                policy::CheckKind::Lint => Some(Kind::Lint),
                policy::CheckKind::Boot => Some(Kind::Boot),
            },
            source: match run.source {
                policy::Source::Observed => Source::Observed,
                policy::Source::Output => Source::Output,
                policy::Source::CommitHook => Source::CommitHook,
                policy::Source::Assumed => return Err(Error::Assumed),
            },
            command: kept_text(&run.command),
            dir: name(&run.dir),
            reach: run.reach.iter().map(reach).collect(),
            scope: run.scope,
            outcome: run.outcome,
            counts: run.counts.map(|n| [n.passed, n.failed, n.skipped]),
            failing: run.failing.clone(),
            snapshot: run.snapshot.as_ref().map(Into::into),
            untested: run.untested.iter().map(name).collect(),
        })
    }
}

impl From<Check> for policy::Check {
    fn from(stored: Check) -> Self {
        let reach = |reach: Reach| {
            // A language that this build does not know reaches nothing, not every language.
            let language = match reach.language {
                Some(name) => Some(Language::named(&name)?),
                None => None,
            };
            Some(policy::Reach {
                path: RepoPath::new(reach.path),
                language,
                descends: reach.descends,
            })
        };
        Self {
            kind: match stored.kind {
                None => policy::CheckKind::Test,
                Some(Kind::Lint) => policy::CheckKind::Lint,
                Some(Kind::Boot) => policy::CheckKind::Boot,
            },
            source: match stored.source {
                Source::Observed => policy::Source::Observed,
                Source::Output => policy::Source::Output,
                Source::CommitHook => policy::Source::CommitHook,
            },
            command: stored.command,
            dir: RepoPath::new(stored.dir),
            reach: stored.reach.into_iter().filter_map(reach).collect(),
            scope: stored.scope,
            outcome: stored.outcome,
            counts: stored.counts.map(|[passed, failed, skipped]| Counts {
                passed,
                failed,
                skipped,
            }),
            failing: stored.failing,
            snapshot: stored.snapshot.map(Into::into),
            untested: stored.untested.into_iter().map(RepoPath::new).collect(),
        }
    }
}
