//! Calls that the host moved to the background, and their ends.

use sage_command::Line;
use sage_host::{EventKind, Finished, Received};
use sage_policy::Call;

use super::call::{Visited, end, finished};
use crate::{Result, Site};

/// Ends each background call whose output file shows that it is over.
pub fn settle(site: &Site) -> Result<Vec<String>> {
    let mut told = Vec::new();
    for call in site.ledger.background_calls(&site.session_id())? {
        let background = call.background.as_ref();
        if let Some(finished) = background.and_then(sage_host::background_result) {
            told.extend(end_background(site, &call, |_| finished)?);
        }
    }
    Ok(told)
}

/// Ends the background call that a host's notice tells of.
pub fn take_notice(site: &Site, received: &mut Received) -> Result<Vec<String>> {
    let mut told = settle(site)?;
    let EventKind::TaskNotice {
        call: id,
        task,
        finished: Some(_),
    } = &received.event.kind
    else {
        return Ok(told);
    };
    let is_meant = |call: &Call| {
        let its_task = call.background.as_ref().and_then(|b| b.task.as_ref());
        id.as_ref() == Some(&call.id) || (task.is_some() && its_task == task.as_ref())
    };
    let calls = site.ledger.background_calls(&site.session_id())?;
    if let Some(call) = calls.into_iter().find(is_meant) {
        told.extend(end_background(site, &call, |line| {
            finished(received, line)
        })?);
    }
    Ok(told)
}

fn end_background(
    site: &Site,
    call: &Call,
    finished: impl FnOnce(&Line) -> Finished,
) -> Result<Vec<String>> {
    let line = site.read_line(&call.command, &call.dir)?;
    let key = format!("{}@{}", call.id, call.at);
    let visited = Visited::by(&line, site);
    end(call, Some(key), &line, &finished(&line), &visited)
}

/// The test commands that are still running in the background.
pub fn running_tests(site: &Site) -> Vec<String> {
    let calls = site.ledger.background_calls(&site.session_id());
    let lines = calls.unwrap_or_default().into_iter();
    let lines = lines.filter_map(|call| site.read_line(&call.command, &call.dir).ok());
    let steps = lines.flat_map(|line| line.steps);
    let tests = steps.filter(|step| !site.reach(step).is_empty());
    tests.map(|step| step.typed).collect()
}
