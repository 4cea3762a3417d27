//! A check, as stored.

use sage_policy::{self as policy, Changes, Content, RepoPath};
use serde::{Deserialize, Serialize};

use super::content::{HasPaths, Paths, Snapshot, name};
use super::kept_text;
use crate::lists::INLINE_PATHS;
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    stopped_early: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lacked: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replayed: bool,
    snapshot: Option<Snapshot>,
    untested: Vec<String>,
    /// In place of `untested`, where that would be long.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    many_untested: Option<Paths>,
}

impl HasPaths for Check {
    fn paths(&mut self) -> Vec<&mut Paths> {
        let changes = self.snapshot.iter_mut().map(|it| &mut it.changes);
        changes.chain(&mut self.many_untested).collect()
    }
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
        let are_many = run.untested.len() > INLINE_PATHS;
        let untested = run.untested.iter().map(|it| (it.clone(), Content::Absent));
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
            counts: run.counts.map(Into::into),
            failing: run.failing.clone(),
            stopped_early: run.stopped_early,
            lacked: run.lacked.as_deref().map(kept_text),
            replayed: run.replayed,
            snapshot: run.snapshot.as_ref().map(Into::into),
            untested: run
                .untested
                .iter()
                .filter(|_| !are_many)
                .map(name)
                .collect(),
            many_untested: are_many.then(|| Paths::Inline(untested.collect())),
        })
    }
}

impl From<Check> for policy::Check {
    fn from(stored: Check) -> Self {
        let reach = |it: Reach| policy::Reach::named(&it.path, it.language.as_deref(), it.descends);
        let many = stored.many_untested.map(Changes::from).unwrap_or_default();
        let untested = stored.untested.into_iter().map(RepoPath::new);
        // A run of which it is not known what it left untested says nothing.
        let is_whole = many.parts().iter().all(|part| part.pairs().is_some());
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
            counts: stored.counts.map(Into::into),
            failing: stored.failing,
            stopped_early: stored.stopped_early,
            lacked: stored.lacked,
            replayed: stored.replayed,
            snapshot: stored.snapshot.filter(|_| is_whole).map(Into::into),
            untested: untested.chain(many.keys().cloned()).collect(),
        }
    }
}
