//! When evidence cannot be recorded, no run could clear a block. So the gate lets the commit
//! through, and the person is told.

use std::sync::Mutex;

use sage_policy::SessionId;
use sage_policy::text::one_line;
use sage_state::Ledger;

use crate::{Error, Result, Workspace, gate, hook};

/// Where the pass belongs that this process has seen and has yet to record.
static AT_STAKE: Mutex<Option<(Ledger, SessionId)>> = Mutex::new(None);

pub fn expect_pass(workspace: &Workspace) {
    if let Ok(mut at_stake) = AT_STAKE.lock() {
        *at_stake = Some((workspace.ledger.clone(), workspace.session_id()));
    }
}

pub fn all_recorded() {
    take();
}

fn take() -> Option<(Ledger, SessionId)> {
    AT_STAKE.lock().ok()?.take()
}

/// For a hook that gives up: notes the pass that is lost with it, if there is one.
pub fn note_loss(cause: &str) {
    if let Some((ledger, session)) = take() {
        let _ = ledger.note_lost_pass(&session, cause);
    }
}

/// Fails if the ledger cannot take a record, or lost the session's pass on the present content.
pub fn check(workspace: &Workspace) -> Result<()> {
    let ledger = &workspace.ledger;
    ledger.check_writable()?;
    let Some((at, cause)) = ledger.lost_pass(&workspace.session_id()) else {
        return Ok(());
    };
    match ledger.writes_since(at + 1)?.iter().any(|write| write.known) {
        true => Ok(()),
        false => Err(Error::LostPass(cause)),
    }
}

/// What to tell the person, if `error` is of this kind. Its cause is kept for `doctor`.
pub fn excuse(error: Error) -> Result<String> {
    if !matches!(error, Error::State(_) | Error::LostPass(_)) {
        return Err(error);
    }
    let cause = one_line(&error.to_string());
    hook::give_up(gate::PROGRAM, cause.clone());
    Ok(format!(
        "sage-verify: this command goes through unchecked: {cause}"
    ))
}
