//! A person's leave to commit without a passing run.

use std::path::Path;

use sage_policy::{Record, Snapshot, Waiver};

use crate::{Error, Result, Site, session_or_latest};

/// Waives the present content, or with `session` a whole session: the one named, or the latest.
/// Returns what was waived.
pub fn waive(dir: &Path, reason: &str, session: Option<Option<String>>) -> Result<String> {
    let mut site = Site::at(dir, None);
    let (contents, what) = match session {
        Some(given) => {
            let session = session_or_latest(given, &site).ok_or(Error::NoSession)?;
            let what = format!("session {}", sage_policy::text::one_line(&session.0));
            site.session = Some(session);
            (Vec::new(), what)
        }
        None => {
            let work_tree = (*site.snapshot()?).clone();
            let staged = site.repo()?.staged(None)?.into_iter();
            let index = Snapshot {
                head: work_tree.head.clone(),
                changes: staged.map(|(path, change)| (path, change.new)).collect(),
            };
            (vec![work_tree, index], "the present content".to_owned())
        }
    };
    let reason = reason.to_owned();
    site.record(None, Record::Waiver(Waiver { reason, contents }))?;
    Ok(what)
}
