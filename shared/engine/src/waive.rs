//! A person's leave to commit without a passing run.

use std::path::Path;

use sage_policy::{Record, Snapshot, Waiver, WaiverScope};

use crate::{Error, Result, Workspace, session_or_latest};

/// Waives the present content, or with `session` a whole session: the one named, or the latest.
/// Returns what was waived.
pub fn waive(dir: &Path, reason: &str, session: Option<Option<String>>) -> Result<String> {
    let mut workspace = Workspace::at(dir, None);
    let (scope, what) = match session {
        Some(given) => {
            let session = session_or_latest(given, &workspace).ok_or(Error::NoSession)?;
            let what = format!("session {}", sage_policy::text::one_line(session.as_str()));
            workspace.session = Some(session);
            (WaiverScope::Session, what)
        }
        None => {
            let work_tree = workspace.snapshot()?.clone();
            let index = Snapshot::after(work_tree.head.clone(), &workspace.repo()?.staged(None)?);
            let scope = WaiverScope::Contents(vec![work_tree, index]);
            (scope, "the present content".to_owned())
        }
    };
    let reason = reason.to_owned();
    workspace.record(None, Record::Waiver(Waiver { reason, scope }))?;
    Ok(what)
}
