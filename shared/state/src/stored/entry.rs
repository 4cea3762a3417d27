//! The lines of the journals, as stored.

use std::collections::BTreeMap;

use sage_policy::{
    self as policy, Change, Changes, CheckKind, CommitId, Millis, RepoPath, SessionId, Targets,
    WaiverScope,
};
use serde::{Deserialize, Serialize};

use super::check::Check;
use super::content::{Blob, HasPaths, Paths, Snapshot, blob, content, name};
use super::{decode, kept_text};
use crate::lists::INLINE_PATHS;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    key: Option<String>,
    at: Millis,
    session: Option<String>,
    record: Record,
}

impl HasPaths for Entry {
    fn paths(&mut self) -> Vec<&mut Paths> {
        match &mut self.record {
            Record::Run(check) | Record::Check(check) => check.paths(),
            Record::LongCarry { old, new } => vec![old, new],
            Record::Waiver { contents, .. } | Record::Excused { contents, .. } => {
                contents.iter_mut().map(|it| &mut it.changes).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Whether one of these lines is a whole entry with this key.
pub fn any_has_key<'a>(lines: impl Iterator<Item = &'a [u8]>, key: &str) -> bool {
    #[derive(Deserialize)]
    struct Keyed {
        key: Option<String>,
    }
    let mut entries = lines.filter_map(decode::<Keyed>);
    entries.any(|entry| entry.key.as_deref() == Some(key))
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    /// Tests.
    Run(Check),
    /// Any other kind, under a name of its own so that no earlier release takes it for tests.
    Check(Check),
    /// Each path's old and new content.
    Carry(BTreeMap<String, (Blob, Blob)>),
    LongCarry {
        old: Paths,
        new: Paths,
    },
    Waiver {
        reason: String,
        /// Empty for a whole session.
        contents: Vec<Snapshot>,
    },
    NothingToRun,
    Unrecognised {
        command: String,
    },
    NoTest {
        command: String,
        why: String,
    },
    Allowed {
        command: String,
    },
    Committed {
        commit: String,
    },
    Blocked {
        command: String,
        reason: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lacking: Option<Lacking>,
    },
    Excused {
        reason: String,
        contents: Vec<Snapshot>,
    },
    RanElsewhere {
        passed: bool,
        full: bool,
        counts: Option<[u32; 3]>,
    },
    Claimed {
        whole_suite: bool,
        counts: Vec<u32>,
    },
    ForPerson {
        text: String,
    },
    Escape {
        commit: String,
        reason: String,
    },
    Nudge {
        #[serde(with = "NudgeKind")]
        kind: policy::NudgeKind,
        text: String,
    },
    Notice {
        text: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lacking {
    Commit(Vec<String>),
    Push(Vec<String>),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "policy::NudgeKind", rename_all = "snake_case")]
enum NudgeKind {
    Untested,
    Claim,
    PreVerify,
}

impl TryFrom<&policy::Entry> for Entry {
    type Error = Error;

    fn try_from(entry: &policy::Entry) -> Result<Self> {
        Ok(Self {
            key: entry.key.clone(),
            at: entry.at,
            session: entry.session.as_ref().map(|id| id.as_str().to_owned()),
            record: (&entry.record).try_into()?,
        })
    }
}

impl From<Entry> for policy::Entry {
    fn from(stored: Entry) -> Self {
        Self {
            key: stored.key,
            at: stored.at,
            session: stored.session.map(SessionId::new),
            record: stored.record.into(),
        }
    }
}

fn contents_of(waiver: &policy::Waiver) -> Vec<Snapshot> {
    match &waiver.scope {
        WaiverScope::Contents(contents) => contents.iter().map(Into::into).collect(),
        WaiverScope::Session => Vec::new(),
    }
}

fn waiver(reason: String, contents: Vec<Snapshot>) -> policy::Waiver {
    let scope = match contents.is_empty() {
        true => WaiverScope::Session,
        false => WaiverScope::Contents(contents.into_iter().map(Into::into).collect()),
    };
    policy::Waiver { reason, scope }
}

impl TryFrom<&policy::Record> for Record {
    type Error = Error;

    fn try_from(record: &policy::Record) -> Result<Self> {
        use policy::Record as Live;
        Ok(match record {
            Live::Check(check) if check.kind == CheckKind::Test => Self::Run(check.try_into()?),
            Live::Check(check) => Self::Check(check.try_into()?),
            Live::Carry(carry) if carry.0.len() > INLINE_PATHS => {
                let side = |content: fn(&Change) -> &policy::Content| {
                    let pairs = carry
                        .0
                        .iter()
                        .map(|it| (it.0.clone(), content(it.1).clone()));
                    Paths::Inline(pairs.collect())
                };
                let (old, new) = (side(|it| &it.old), side(|it| &it.new));
                Self::LongCarry { old, new }
            }
            Live::Carry(carry) => {
                let pair = |change: &Change| (blob(&change.old), blob(&change.new));
                let changes = carry.0.iter();
                Self::Carry((changes.map(|(path, change)| (name(path), pair(change)))).collect())
            }
            Live::Waiver(waiver) => Self::Waiver {
                reason: kept_text(&waiver.reason),
                contents: contents_of(waiver),
            },
            Live::NothingToRun => Self::NothingToRun,
            Live::Unrecognised { command } => Self::Unrecognised {
                command: kept_text(command),
            },
            Live::NoTest { command, why } => Self::NoTest {
                command: kept_text(command),
                why: kept_text(why),
            },
            Live::Allowed { command } => Self::Allowed {
                command: kept_text(command),
            },
            Live::Committed { commit } => Self::Committed {
                commit: commit.0.clone(),
            },
            Live::Excused(waiver) => Self::Excused {
                reason: kept_text(&waiver.reason),
                contents: contents_of(waiver),
            },
            &Live::RanElsewhere {
                passed,
                scope,
                counts,
            } => Self::RanElsewhere {
                passed,
                full: scope == policy::Scope::Full,
                counts: counts.map(Into::into),
            },
            Live::Claimed(claim) => Self::Claimed {
                whole_suite: claim.whole_suite,
                counts: claim.counts.clone(),
            },
            Live::ForPerson { text } => Self::ForPerson {
                text: kept_text(text),
            },
            Live::Blocked {
                command,
                reason,
                lacking,
            } => Self::Blocked {
                lacking: lacking.as_ref().map(|lacking| match lacking {
                    policy::Lacking::Commit(paths) => {
                        Lacking::Commit(paths.iter().map(name).collect())
                    }
                    policy::Lacking::Push(paths) => Lacking::Push(paths.iter().map(name).collect()),
                }),
                command: kept_text(command),
                reason: kept_text(reason),
            },
            Live::Escape { commit, reason } => Self::Escape {
                commit: commit.0.clone(),
                reason: kept_text(reason),
            },
            Live::Nudge { kind, text } => Self::Nudge {
                kind: *kind,
                text: kept_text(text),
            },
            Live::Notice { text } => Self::Notice {
                text: kept_text(text),
            },
        })
    }
}

impl From<Record> for policy::Record {
    fn from(stored: Record) -> Self {
        match stored {
            Record::Run(check) | Record::Check(check) => Self::Check(check.into()),
            Record::Carry(changes) => {
                let change = |(path, (old, new))| {
                    let (old, new) = (content(old), content(new));
                    (RepoPath::new(path), Change { old, new })
                };
                Self::Carry(policy::Carry(changes.into_iter().map(change).collect()))
            }
            Record::LongCarry { old, new } => {
                let (old, new) = (Changes::from(old), Changes::from(new));
                let changes = old.iter().filter_map(|(path, old)| {
                    let (old, new) = (old.clone(), new.get(path)?.clone());
                    (!old.is_unseen() && !new.is_unseen())
                        .then(|| (path.clone(), Change { old, new }))
                });
                Self::Carry(policy::Carry(changes.collect()))
            }
            Record::Waiver { reason, contents } => Self::Waiver(waiver(reason, contents)),
            Record::NothingToRun => Self::NothingToRun,
            Record::Unrecognised { command } => Self::Unrecognised { command },
            Record::NoTest { command, why } => Self::NoTest { command, why },
            Record::Allowed { command } => Self::Allowed { command },
            Record::Committed { commit } => Self::Committed {
                commit: CommitId(commit),
            },
            Record::Excused { reason, contents } => Self::Excused(waiver(reason, contents)),
            Record::RanElsewhere {
                passed,
                full,
                counts,
            } => Self::RanElsewhere {
                passed,
                scope: policy::Scope::full_if(full),
                counts: counts.map(Into::into),
            },
            Record::Claimed {
                whole_suite,
                counts,
            } => Self::Claimed(policy::Claim {
                whole_suite,
                counts,
            }),
            Record::ForPerson { text } => Self::ForPerson { text },
            Record::Blocked {
                command,
                reason,
                lacking,
            } => {
                let paths = |names: Vec<String>| names.into_iter().map(RepoPath::new).collect();
                let lacking = lacking.map(|lacking| match lacking {
                    Lacking::Commit(names) => policy::Lacking::Commit(paths(names)),
                    Lacking::Push(names) => policy::Lacking::Push(paths(names)),
                });
                Self::Blocked {
                    command,
                    reason,
                    lacking,
                }
            }
            Record::Escape { commit, reason } => Self::Escape {
                commit: CommitId(commit),
                reason,
            },
            Record::Nudge { kind, text } => Self::Nudge { kind, text },
            Record::Notice { text } => Self::Notice { text },
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Write {
    at: Millis,
    /// When the line was written, and never before `at`. Unlike `at`, it rises through the journal.
    pub noted: Millis,
    session: String,
    #[serde(with = "super::call_id")]
    call: Option<String>,
    /// Null for anything at all.
    targets: Option<Vec<String>>,
    known: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subagent: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    by_edit_tool: bool,
}

impl Write {
    pub fn new(write: &policy::Write, now: Millis) -> Self {
        Self {
            at: write.at,
            noted: now.max(write.at),
            session: write.session.as_str().to_owned(),
            call: write.call.clone(),
            targets: match &write.targets {
                Targets::Paths(paths) => Some(paths.iter().map(name).collect()),
                Targets::Anything => None,
            },
            known: write.known,
            subagent: write.subagent.clone(),
            by_edit_tool: write.by_edit_tool,
        }
    }
}

impl From<Write> for policy::Write {
    fn from(stored: Write) -> Self {
        Self {
            at: stored.at,
            session: SessionId::new(stored.session),
            call: stored.call,
            targets: stored.targets.map_or(Targets::Anything, |paths| {
                Targets::Paths(paths.into_iter().map(RepoPath::new).collect())
            }),
            known: stored.known,
            subagent: stored.subagent,
            by_edit_tool: stored.by_edit_tool,
        }
    }
}
