//! The end of a turn: the nudge, the claim check, and the user's own commands. In doubt, silence.

use std::path::Path;

use sage_config::OnStop;
use sage_host::{Event, EventKind, Reply, Say};
use sage_policy::{
    Change, Diff, Millis, Nudge, NudgeKind, Record, RepoPath, Snapshot, Targets, World,
    backs_claim, claims_tests_pass,
};
use sage_state::{Turn, digest, now};

use super::{PROGRAM, pre_verify};
use crate::view::View;
use crate::{Result, Workspace, hook, track};

const MAX_NUDGES: u32 = 2;

pub fn judge(event: &Event) -> Result<Reply> {
    let (dir, workspace) = track::locate(event);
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
            (turn.nudges, turn.claim_nudged, turn.pre_verify_nudges) = (0, false, 0);
        }
        _ => {}
    }
    // A count that could not be kept would nudge for ever.
    workspace
        .ledger
        .update_turn(&session, |stored| *stored = turn)?;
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
        let (workspace, config) = (self.workspace, self.workspace.config());
        let checks = workspace.location.is_some()
            && match config.on_stop {
                OnStop::Auto => !self.chat,
                on_stop => on_stop == OnStop::On,
            };
        track::settle(workspace)?;
        let edited = self.edited(turn)?;
        if checks && let Some(text) = self.untested(turn, &edited)? {
            return Ok(Some((NudgeKind::Untested, text)));
        }
        if checks && let Some(text) = self.unbacked_claim(turn)? {
            return Ok(Some((NudgeKind::Claim, text)));
        }
        if edited.is_empty() || turn.pre_verify_nudges >= config.max_verify_nudges {
            return Ok(None);
        }
        let input = pre_verify::Input {
            dir: self.dir,
            coding: !self.chat,
            attempt: turn.pre_verify_nudges,
            final_response: self.message,
            changed: edited.keys().collect(),
        };
        let text = pre_verify::run(workspace, &input);
        turn.pre_verify_nudges += u32::from(text.is_some());
        Ok(text.map(|text| (NudgeKind::PreVerify, text)))
    }

    /// What differs from the turn's start and may be this session's writing, against HEAD.
    fn edited(&self, turn: &Turn) -> Result<Diff> {
        let workspace = self.workspace;
        let mut writes = workspace.ledger.writes_since(turn.began)?;
        writes.retain(|write| write.session == workspace.session_id());
        if writes.is_empty() || workspace.location.is_none() {
            return Ok(Diff::new());
        }
        let (now, repo) = (workspace.snapshot()?, workspace.repo()?);
        let start = turn.start.iter().find(|(root, _)| *root == workspace.root);
        let start = start.map(|(_, start)| start.clone()).unwrap_or(Snapshot {
            head: now.head.clone(),
            changes: Default::default(),
        });
        let committed = || {
            let is_commit =
                |record: &Record| matches!(record, Record::Allowed { .. } | Record::Escape { .. });
            let entries = workspace
                .ledger
                .entries(&workspace.session_id())
                .unwrap_or_default();
            let mut recent = entries.iter().filter(|entry| entry.at >= turn.began);
            !workspace.config().verify_gate || recent.any(|entry| is_commit(&entry.record))
        };
        let committed = now.head != start.head && committed();
        // What is as in HEAD came from a switch or a pull, unless the session named it and committed.
        let is_ours = |path: &RepoPath| {
            writes.iter().any(|write| match &write.targets {
                Targets::Anything => now.changes.contains_key(path),
                named => named.includes(path) && (committed || now.changes.contains_key(path)),
            })
        };
        let mut edited = Diff::new();
        for (path, Change { new, .. }) in workspace.changes_since(&start)? {
            if is_ours(&path) {
                let old = repo.content(&now.head, &path)?;
                edited.insert(path, Change { old, new });
            }
        }
        Ok(edited)
    }

    fn untested(&self, turn: &mut Turn, edited: &Diff) -> Result<Option<String>> {
        let workspace = self.workspace;
        if edited.is_empty() || turn.nudges >= MAX_NUDGES {
            return Ok(None);
        }
        let (view, history) = (View::of(workspace)?, workspace.history()?);
        let code = edited.iter().filter(|(path, _)| view.world().is_code(path));
        let code: Vec<_> = code.map(|(path, change)| (path, &change.new)).collect();
        let content = digest(format!("{code:?}").as_bytes());
        if turn.nudged_contents.contains(&content) || !track::running_tests(workspace).is_empty() {
            return Ok(None);
        }
        let verdict = history.judge(&view, edited, &[]);
        if verdict.gaps.iter().all(|gap| gap.commands.is_empty()) {
            return Ok(None);
        }
        turn.nudges += 1;
        turn.nudged_contents.push(content);
        // An agent that has been told that it is untested needs no second nudge for its claim.
        turn.claim_nudged |= claims_tests_pass(self.message);
        let plan = sage_runner::plan(&workspace.root);
        let boots = plan.recipes.iter().any(|recipe| recipe.start.is_some());
        let nudge = Nudge {
            full_check: boots || plan.source == sage_runner::Source::Manifest,
            guidance: workspace.config().verify_guidance,
        };
        let verdict = match workspace.state().tracked {
            true => verdict,
            false => verdict.untracked(),
        };
        Ok(Some(nudge.text(&verdict, &workspace.seen_from(self.dir))))
    }

    fn unbacked_claim(&self, turn: &mut Turn) -> Result<Option<String>> {
        let workspace = self.workspace;
        // With no tracker, a run that really passed would not be in the ledger.
        let can_tell = workspace.config().claim_check && workspace.state().tracked;
        if !can_tell || turn.claim_nudged || !claims_tests_pass(self.message) {
            return Ok(None);
        }
        let (view, history) = (View::of(workspace)?, workspace.history()?);
        if backs_claim(&view, &*workspace.snapshot()?, &history.evidence(workspace)) {
            return Ok(None);
        }
        turn.claim_nudged = true;
        let last = history.runs().next_back().map(|(_, run)| run);
        let commands = view.test_commands(None);
        let at = workspace.seen_from(self.dir);
        Ok(Some(Nudge::claim_text(last, &commands, &at)))
    }
}
