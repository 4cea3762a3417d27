//! The gate's answer to a line that pushes, and to git's pre-push hook.

use std::path::Path;
use std::{env, io};

use sage_config::{GitHookMode, Strictness};
use sage_host::{HookOutput, Say};
use sage_policy::{Claim, Lacking, Note, OutOfView, Range, Record, Subject, Verdict, read_message};
use sage_tools::git::{Body, Push, Tip};
use sage_tools::{Files, Line};

use super::outgoing::Outgoing;
use super::{commit, git_hook, recover};
use crate::facts::Gathered;
use crate::{Result, Workspace, hook, track};

/// More branches than this in one push are not all judged.
const MOST_TIPS: usize = 20;

pub fn decide(home: &Workspace, id: Option<&str>, line: &Line, dir: &Path) -> Result<Option<Say>> {
    let mut told = None;
    let pushes = line.steps.iter().enumerate();
    for (index, step, push) in pushes.filter_map(|(at, step)| Some((at, step, step.push()?))) {
        let other = step.dir().and_then(|dir| home.other_at(dir));
        let workspace = other.as_ref().unwrap_or(home);
        if !gates_pushes(workspace) {
            continue;
        }
        track::observe::await_recorders(workspace);
        track::settle(workspace)?;
        let claim = claim_in(&push);
        let foreseen = Outgoing::foreseen(workspace, line, index)?;
        let is_chained = foreseen.as_ref().is_some_and(|it| !it.chained.is_empty());
        for (name, outgoing) in tips(workspace, &push, foreseen)? {
            let verdict = verdict_on(workspace, Some(&outgoing), None)?;
            if verdict.blocks() {
                let (key, tip) = (id.map(|id| format!("{id}/push")), (name, &outgoing));
                match object(workspace, key, &step.typed, &verdict, tip, dir)? {
                    Say::Tell(text) => told = Some(text),
                    block => return Ok(Some(block)),
                }
            }
        }
        if is_chained {
            let _ = commit::note_allowance(workspace, &[], id);
        } else if let Some(claim) = claim {
            let verdict = verdict_on(workspace, None, Some(&claim))?;
            if let Some(note) = verdict.push_notes() {
                workspace.record(id.map(|id| format!("{id}/claim")), Record::Claimed(claim))?;
                told = told.or(Some(note));
            }
        }
    }
    Ok(told.map(Say::Tell))
}

/// The verdict on pushing HEAD, if the session's latest refusal was of a push.
pub fn on_pushing_head(workspace: &Workspace) -> Result<Option<Verdict>> {
    let history = Gathered::of(workspace)?.history;
    let refused = history.ours().rev().find_map(|entry| match &entry.record {
        Record::Blocked { lacking, .. } => Some(lacking),
        _ => None,
    });
    if !matches!(refused, Some(Some(Lacking::Push(_)))) {
        return Ok(None);
    }
    let outgoing = Outgoing::unpushed(workspace.repo()?, "HEAD")?;
    outgoing
        .map(|it| verdict_on(workspace, Some(&it), None))
        .transpose()
}

fn gates_pushes(workspace: &Workspace) -> bool {
    workspace.location.is_some()
        && workspace.gates_commits()
        && workspace.config().push != Strictness::Off
}

fn claim_in(push: &Push) -> Option<Claim> {
    let text = match push.body.as_ref()? {
        Body::Text(text) => text.clone(),
        Body::File(path) => sage_project::Disk.read(path)?,
    };
    read_message(&text).claim
}

/// What is sent, each with the revision's name unless it is what the line leaves checked out.
fn tips(
    workspace: &Workspace,
    push: &Push,
    mut foreseen: Option<Outgoing>,
) -> Result<Vec<(Option<String>, Outgoing)>> {
    let (repo, mut revisions) = (workspace.repo()?, Vec::new());
    for tip in &push.tips {
        match tip {
            Tip::Head => revisions.push("HEAD".to_owned()),
            Tip::Revision(name) => revisions.push(name.clone()),
            Tip::AllBranches => {
                revisions.extend(repo.unpushed_branches()?.into_iter().map(|id| id.0));
                revisions.extend(foreseen.as_ref().map(|_| "HEAD".to_owned()));
            }
        }
    }
    let mut tips = Vec::new();
    for name in revisions.into_iter().take(MOST_TIPS) {
        // A name that git does not know yet is that of a branch or a tag that the line makes.
        let is_head = |head: &mut Outgoing| {
            name == "HEAD" || repo.commit(&name).is_none_or(|it| it == head.commit)
        };
        match foreseen.take_if(is_head) {
            Some(head) => tips.push((None, head)),
            None => tips.extend(Outgoing::unpushed(repo, &name)?.map(|it| (Some(name), it))),
        }
    }
    Ok(tips)
}

fn verdict_on(
    workspace: &Workspace,
    outgoing: Option<&Outgoing>,
    claim: Option<&Claim>,
) -> Result<Verdict> {
    let mut range = Range {
        claim,
        tried_at: Some(hook::started()),
        ..Range::default()
    };
    let Some(outgoing) = outgoing else {
        return Gathered::of(workspace)?.judge(&Subject::Range(range));
    };
    range.changes = outgoing.changes(workspace.repo()?)?;
    (range.chained, range.writer) = (outgoing.chained.clone(), outgoing.writer.as_deref());
    range.earlier.clone_from(&outgoing.earlier);
    let subject = Subject::Range(range);
    let judge = |mut facts: Gathered| {
        facts.view.move_to_past(outgoing.commit.tree.clone());
        facts.judge(&subject)
    };
    // The archive takes longer to read, and most pushes follow their runs closely.
    match judge(Gathered::of(workspace)?)? {
        verdict if verdict.blocks() => judge(Gathered::with_archive(workspace, Vec::new())?),
        verdict => Ok(verdict),
    }
}

/// Refuses a push that lacks evidence, or only tells of it, as the config says.
fn object(
    workspace: &Workspace,
    key: Option<String>,
    command: &str,
    verdict: &Verdict,
    (name, outgoing): (Option<String>, &Outgoing),
    dir: &Path,
) -> Result<Say> {
    let refused = workspace.config().push == Strictness::Block;
    let hidden = out_of_view(workspace, verdict, name, outgoing)?;
    let message = verdict.push_message(refused, hidden, &workspace.seen_from(dir));
    if refused {
        commit::note_block(workspace, key, command, verdict, Lacking::Push)?;
        return Ok(Say::Block(message));
    }
    let text = format!("unverified code was pushed: {}", verdict.reason());
    workspace.record(key, Record::ForPerson { text })?;
    Ok(Say::Tell(message))
}

fn out_of_view(
    workspace: &Workspace,
    verdict: &Verdict,
    name: Option<String>,
    outgoing: &Outgoing,
) -> Result<Option<OutOfView>> {
    let (repo, now) = (workspace.repo()?, workspace.snapshot()?);
    let is_checked_out = now.head == outgoing.commit.tree
        || verdict.missing_paths().all(|it| {
            repo.content(&now.head, &it.path)
                .is_ok_and(|head| head == it.change.new)
        });
    if let Some(name) = name.filter(|_| !is_checked_out) {
        return Ok(Some(OutOfView::Revision(name)));
    }
    let dirty = verdict.missing_paths().filter(|it| {
        now.changes
            .get(&it.path)
            .is_some_and(|now| *now != it.change.new)
    });
    let dirty: Vec<_> = dirty.map(|it| it.path.clone()).collect();
    Ok((!dirty.is_empty()).then_some(OutOfView::Uncommitted(dirty)))
}

/// Git gives a line `LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID` for each ref that it is about to send.
pub fn pre_push() -> Result<HookOutput> {
    let lines = io::read_to_string(io::stdin())?;
    let mut workspace = Workspace::at(&env::current_dir()?, sage_host::session_from_env());
    let mut answer = HookOutput::default();
    if !gates_pushes(&workspace) || git_hook::is_allowed_in_flight(&workspace) {
        return Ok(answer);
    }
    track::settle(&workspace)?;
    let refs = lines.lines().filter_map(|line| line.split_once(' '));
    for (name, rest) in refs
        .filter(|it| !it.0.starts_with("refs/notes/"))
        .take(MOST_TIPS)
    {
        let id = rest.split(' ').next().unwrap_or_default();
        let Some(outgoing) = Outgoing::unpushed(workspace.repo()?, id)? else {
            continue;
        };
        let name = Some(name.trim_start_matches("refs/heads/").to_owned());
        let mut verdict = verdict_on(&workspace, Some(&outgoing), None)?;
        let config = workspace.config();
        if (config.git_hook, config.push) == (GitHookMode::Run, Strictness::Block)
            && verdict.only_lacks_a_run()
            && out_of_view(&workspace, &verdict, name.clone(), &outgoing)?.is_none()
        {
            eprintln!("sage-verify: running the tests, since {}", verdict.reason());
            let recovered = recover::run_tests(&workspace, &verdict, git_hook::TESTS_TIMEOUT);
            if let (Some(command), None) = (recovered.not_started, &recovered.failure_tail) {
                answer.stderr += &format!("sage-verify: {}\n", Note::CouldNotStart { command });
                continue;
            }
            answer
                .stderr
                .extend(recovered.failure_tail.map(|tail| tail + "\n"));
            workspace = workspace.reopened();
            verdict = verdict_on(&workspace, Some(&outgoing), None)?;
        }
        if verdict.blocks() {
            let (tip, dir) = ((name, &outgoing), &workspace.root);
            let said = object(&workspace, None, "git push", &verdict, tip, dir)?;
            if let Say::Block(text) | Say::Tell(text) = &said {
                answer.stderr += &format!("{text}\n");
            }
            if matches!(said, Say::Block(_)) {
                answer.exit = 2;
            }
        }
    }
    Ok(answer)
}
