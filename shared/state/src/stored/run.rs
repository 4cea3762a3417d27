//! A test run, as stored.

use sage_policy::{self as policy, Counts, Language, RepoPath};
use serde::{Deserialize, Serialize};

use super::content::{Snapshot, name};
use super::kept_text;

#[derive(Serialize, Deserialize)]
pub struct Run {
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
    Unknown(#[serde(with = "Doubt")] policy::Doubt),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "policy::Doubt", rename_all = "snake_case")]
enum Doubt {
    NoTests,
    AllSkipped,
    Interrupted,
    NeverStarted,
    Hidden,
    WrittenAround,
}

impl From<&policy::Run> for Run {
    fn from(run: &policy::Run) -> Self {
        let reach = |reach: &policy::Reach| Reach {
            path: name(&reach.path),
            language: reach.language.map(|language| language.name().to_owned()),
            descends: reach.descends,
        };
        Self {
            command: kept_text(&run.command),
            dir: name(&run.dir),
            reach: run.reach.iter().map(reach).collect(),
            scope: run.scope,
            outcome: run.outcome,
            counts: run.counts.map(|n| [n.passed, n.failed, n.skipped]),
            failing: run.failing.clone(),
            snapshot: run.snapshot.as_ref().map(Into::into),
            untested: run.untested.iter().map(name).collect(),
        }
    }
}

impl From<Run> for policy::Run {
    fn from(stored: Run) -> Self {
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
