//! Turns and calls, as stored.

use sage_policy::{Millis, Nudges, SessionId};
use serde::{Deserialize, Serialize};

use super::content::{DiskPath, HasPaths, Paths, Trees};
use crate::{Background, LastStop, Session, mask_secrets};

/// In the place of a time, for an end of turn that is still being judged.
const NOT_DONE: Millis = Millis::MAX;

#[derive(Serialize, Deserialize)]
pub struct Turn {
    began: Millis,
    start: Trees,
    nudges: u32,
    claim_nudged: bool,
    pre_verify_nudges: u32,
    nudged_contents: Vec<String>,
    #[serde(default)]
    nudged_after_block: bool,
    #[serde(default)]
    nudged_subagents: Vec<String>,
    last_nudge: Option<String>,
    last_stop: Option<(String, Millis)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    response: Option<String>,
}

impl From<crate::Turn> for Turn {
    fn from(turn: crate::Turn) -> Self {
        Self {
            began: turn.began,
            start: Trees::new(&turn.start),
            nudges: turn.nudges.untested,
            claim_nudged: turn.nudges.claim,
            pre_verify_nudges: turn.nudges.pre_verify,
            nudged_contents: turn.nudges.contents,
            nudged_after_block: turn.nudges.after_block,
            nudged_subagents: turn.nudges.subagents,
            last_nudge: turn.last_nudge,
            last_stop: turn
                .last_stop
                .map(|it| (it.message, it.done.unwrap_or(NOT_DONE))),
            response: turn.response.as_deref().map(crate::mask_secrets),
        }
    }
}

impl From<Turn> for crate::Turn {
    fn from(stored: Turn) -> Self {
        Self {
            began: stored.began,
            start: stored.start.into_vec(),
            nudges: Nudges {
                untested: stored.nudges,
                claim: stored.claim_nudged,
                pre_verify: stored.pre_verify_nudges,
                contents: stored.nudged_contents,
                after_block: stored.nudged_after_block,
                subagents: stored.nudged_subagents,
            },
            last_nudge: stored.last_nudge,
            last_stop: stored.last_stop.map(|(message, done)| LastStop {
                message,
                done: Some(done).filter(|at| *at != NOT_DONE),
            }),
            response: stored.response,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    id: String,
    session: String,
    at: Millis,
    command: String,
    dir: DiskPath,
    before: Trees,
    reflogs: Vec<(DiskPath, u64)>,
    background: Option<Task>,
}

#[derive(Serialize, Deserialize)]
struct Task {
    task: Option<String>,
    output: Option<DiskPath>,
}

impl From<&crate::Call> for Call {
    fn from(call: &crate::Call) -> Self {
        let reflogs = call.reflogs.iter();
        Self {
            id: call.id.clone(),
            session: call.session.as_str().to_owned(),
            at: call.at,
            // Never shortened, since it is parsed again.
            command: mask_secrets(&call.command),
            dir: call.dir.as_path().into(),
            before: Trees::new(&call.before),
            reflogs: (reflogs.map(|(root, end)| (root.as_path().into(), *end))).collect(),
            background: call.background.as_ref().map(|background| Task {
                task: background.task.clone(),
                output: background.output.as_deref().map(Into::into),
            }),
        }
    }
}

impl From<Call> for crate::Call {
    fn from(stored: Call) -> Self {
        let reflogs = stored.reflogs.into_iter();
        Self {
            id: stored.id,
            session: SessionId::new(stored.session),
            at: stored.at,
            command: stored.command,
            dir: stored.dir.into(),
            before: stored.before.into_vec(),
            reflogs: reflogs.map(|(root, end)| (root.into(), end)).collect(),
            background: stored.background.map(|task| Background {
                task: task.task,
                output: task.output.map(Into::into),
            }),
        }
    }
}

impl HasPaths for Session {
    fn paths(&mut self) -> Vec<&mut Paths> {
        Vec::new()
    }
}

impl HasPaths for Turn {
    fn paths(&mut self) -> Vec<&mut Paths> {
        self.start.paths()
    }
}

impl HasPaths for Call {
    fn paths(&mut self) -> Vec<&mut Paths> {
        self.before.paths()
    }
}
