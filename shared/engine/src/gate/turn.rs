//! The end of a turn: asks the rules, keeps count of the nudges, and runs the user's own commands.

use std::path::Path;

use sage_config::OnStop;
use sage_host::{Event, EventKind, Reply, Say};
use sage_policy::{
    Millis, NudgeKind, NudgeStyle, Nudges, Record, RepoFacts, Snapshot, Subject, TurnEnd,
};
use sage_state::{Turn, digest, now};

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
        let last = turn.last_stop.as_ref();
        if last.is_some_and(|(last, done)| *last == key && *done > hook::started()) {
            return None;
        }
        turn.last_stop = Some((key.clone(), Millis::MAX));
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
    let nudge = match completed {
        true => stop.nudge(&mut turn),
        false => Ok(None),
    };
    turn.last_stop = Some((key, now()));
    match &nudge {
        Ok(Some((_, text))) => turn.last_nudge = Some(text.clone()),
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
    let Some((kind, text)) = nudge? else {
        return Ok(Reply::default());
    };
    let logged = text.clone();
    workspace.update(|session| *session.blocked_at.get_or_insert(now()))?;
    workspace.record(None, Record::Nudge { kind, text: logged })?;
    Ok(Reply {
        to_agent: Some(Say::Continue(text)),
        to_person: None,
    })
}

struct Stop<'a> {
    workspace: &'a Workspace,
    dir: &'a Path,
    message: &'a str,
    chat: bool,
}

impl Stop<'_> {
    fn nudge(&self, turn: &mut Turn) -> Result<Option<(NudgeKind, String)>> {
        let workspace = self.workspace;
        track::observe::await_recorders(workspace);
        track::settle(workspace)?;
        if workspace.location.is_none() {
            return Ok(None);
        }
        let facts = Gathered::of(workspace)?;
        let head = Snapshot {
            head: facts.view.base().clone(),
            changes: Default::default(),
        };
        let start = workspace.own_of(&turn.start).unwrap_or(&head);
        let changes = || {
            facts
                .view
                .or_fail(snapshots::changes_since(workspace, start))
        };
        let verdict = facts.judge(&Subject::Turn(TurnEnd {
            message: self.message,
            began: turn.began,
            changes: &|| changes().unwrap_or_default(),
            head_moved: start.head != head.head,
            may_nudge: match workspace.config().on_stop {
                OnStop::Auto => !self.chat,
                on_stop => on_stop == OnStop::On,
            },
            so_far: &turn.nudges,
        }))?;
        if let Some(nudge) = verdict.nudge() {
            turn.nudges.count(nudge);
            let text = verdict.nudge_message(&workspace.seen_from(self.dir), || self.style());
            return Ok(text.map(|text| (nudge.kind(), text)));
        }
        if verdict.for_pre_verify().is_empty() {
            return Ok(None);
        }
        let input = pre_verify::Input {
            dir: self.dir,
            coding: !self.chat,
            attempt: turn.nudges.pre_verify,
            final_response: self.message,
            changed: verdict.for_pre_verify(),
        };
        let text = pre_verify::run(workspace, &input);
        turn.nudges.pre_verify += u32::from(text.is_some());
        Ok(text.map(|text| (NudgeKind::PreVerify, text)))
    }

    fn style(&self) -> NudgeStyle {
        let plan = sage_runner::plan(&self.workspace.root);
        let boots = plan.recipes.iter().any(|recipe| recipe.start.is_some());
        NudgeStyle {
            full_check: boots || plan.source == sage_runner::Source::Manifest,
            guidance: self.workspace.config().verify_guidance,
        }
    }
}
