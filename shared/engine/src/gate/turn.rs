//! The end of a turn: asks the rules, keeps count of the nudges, and runs the user's own commands.

use std::path::Path;

use sage_config::OnStop;
use sage_host::{Event, EventKind, Reply, Say};
use sage_policy::{NudgeKind, NudgeStyle, Nudges, Record, RepoFacts, Snapshot, Subject, TurnEnd};
use sage_state::{LastStop, Turn, digest, now};

use super::{PROGRAM, pre_verify};
use crate::facts::Gathered;
use crate::{Result, Workspace, hook, snapshots, track};

pub fn decide(event: &Event) -> Result<Reply> {
    let (dir, workspace) = Workspace::of_event(event);
    let EventKind::Stop {
        message,
        completed,
        chat,
    } = &event.kind
    else {
        return Ok(Reply::default());
    };
    if !workspace.is_on() {
        return Ok(Reply::default());
    }
    workspace.ledger.hear(event.host.name(), PROGRAM);
    let session = workspace.session_id();
    // Hosts run a doubled hook twice at once: one that began before the other was done is that.
    let key = digest(message.as_bytes());
    let turn = workspace.ledger.update_turn(&session, |turn| {
        let is_not_over = |last: &LastStop| last.done.is_none_or(|done| done > hook::started());
        let same = turn.last_stop.as_ref().filter(|last| last.message == key);
        if same.is_some_and(is_not_over) {
            return None;
        }
        let message = key.clone();
        turn.last_stop = Some(LastStop {
            message,
            done: None,
        });
        Some(turn.clone())
    })?;
    let Some(mut turn) = turn else {
        return Ok(Reply::default());
    };
    let stop = Stop {
        workspace: &workspace,
        dir,
        message,
        chat: *chat,
    };
    let outcome = match completed {
        true => stop.judge(&mut turn),
        false => Ok(TurnResult::Over(None)),
    };
    if let Some(last) = &mut turn.last_stop {
        last.done = Some(now());
    }
    match &outcome {
        Ok(TurnResult::SentBack(_, text)) => turn.last_nudge = Some(text.clone()),
        // The turn is over. A host that tells of no prompts begins the next with fresh counts.
        _ if !completed || !workspace.state().tracked => {
            turn.nudges = Nudges {
                contents: turn.nudges.contents,
                ..Nudges::default()
            };
        }
        _ => {}
    }
    // A count that could not be kept would nudge for ever.
    (workspace.ledger).update_turn(&session, |stored| *stored = turn)?;
    stop.reply(outcome?)
}

pub fn decide_for_subagent(event: &Event, message: &str) -> Result<Reply> {
    let (dir, workspace) = Workspace::of_event(event);
    let Some(id) = event.subagent.as_ref().filter(|_| workspace.is_on()) else {
        return Ok(Reply::default());
    };
    let session = workspace.session_id();
    // A subagent may outlast the turn that started it, and its own writes are known by its id.
    let mut turn = Turn {
        began: 0,
        ..workspace.ledger.turn(&session)?.unwrap_or_default()
    };
    let stop = Stop {
        workspace: &workspace,
        dir,
        message,
        chat: false,
    };
    let outcome = stop.judge(&mut turn)?;
    let is_first = |stored: &mut Turn| {
        let subagents = &mut stored.nudges.subagents;
        (!subagents.contains(id))
            .then(|| subagents.push(id.clone()))
            .is_some()
    };
    match matches!(outcome, TurnResult::SentBack(..))
        && workspace.ledger.update_turn(&session, is_first)?
    {
        true => stop.reply(outcome),
        false => Ok(Reply::default()),
    }
}

enum TurnResult {
    SentBack(NudgeKind, String),
    /// With the person's line, if there is one.
    Over(Option<String>),
}

struct Stop<'a> {
    workspace: &'a Workspace,
    dir: &'a Path,
    message: &'a str,
    chat: bool,
}

impl Stop<'_> {
    fn reply(&self, outcome: TurnResult) -> Result<Reply> {
        let (kind, text) = match outcome {
            TurnResult::Over(to_person) => {
                return Ok(Reply {
                    to_agent: None,
                    to_person,
                });
            }
            TurnResult::SentBack(kind, text) => (kind, text),
        };
        let logged = text.clone();
        (self.workspace).update(|session| *session.blocked_at.get_or_insert(now()))?;
        (self.workspace).record(None, Record::Nudge { kind, text: logged })?;
        Ok(Reply {
            to_agent: Some(Say::Continue(text)),
            to_person: None,
        })
    }

    fn judge(&self, turn: &mut Turn) -> Result<TurnResult> {
        let workspace = self.workspace;
        track::observe::await_recorders(workspace);
        track::settle(workspace)?;
        if workspace.location.is_none() {
            return Ok(TurnResult::Over(None));
        }
        let facts = Gathered::of(workspace)?;
        let head = Snapshot::of_tree(facts.view.base().clone());
        let start = workspace.own_of(&turn.start).unwrap_or(&head);
        let changes = || snapshots::changes_since(workspace, start);
        let verdict = facts.judge(&Subject::Turn(TurnEnd {
            message: self.message,
            began: turn.began,
            changes: &|| facts.view.or_fail(changes()).unwrap_or_default(),
            head_moved: start.head != head.head,
            subagent: workspace.subagent.as_deref(),
            is_checked: match workspace.config().on_stop {
                OnStop::Auto => !self.chat,
                on_stop => on_stop == OnStop::On,
            },
            so_far: &turn.nudges,
        }))?;
        let text = verdict.nudge_message(&workspace.seen_from(self.dir), || self.style());
        if let Some((nudge, text)) = verdict.nudge().zip(text) {
            turn.nudges.count(nudge);
            return Ok(TurnResult::SentBack(nudge.kind(), text));
        }
        if verdict.for_pre_verify().is_empty() {
            return Ok(TurnResult::Over(verdict.line_for_person(&[])));
        }
        let input = pre_verify::Input {
            dir: self.dir,
            coding: !self.chat,
            attempt: turn.nudges.pre_verify,
            final_response: self.message,
            changed: verdict.for_pre_verify(),
        };
        Ok(match pre_verify::run(workspace, &input) {
            Ok(text) => {
                turn.nudges.pre_verify += 1;
                TurnResult::SentBack(NudgeKind::PreVerify, text)
            }
            Err(faults) => TurnResult::Over(verdict.line_for_person(&faults)),
        })
    }

    fn style(&self) -> NudgeStyle {
        let plan = sage_project::plan(&self.workspace.root);
        let boots = plan.recipes.iter().any(|recipe| recipe.start.is_some());
        NudgeStyle {
            full_check: boots || plan.source == sage_project::PlanSource::Manifest,
            guidance: self.workspace.config().verify_guidance,
        }
    }
}
