//! Snapshots that were taken on different HEADs.

use sage_policy::{Change, Diff, Snapshot, TreeId};

use crate::{Result, Workspace};

/// The same content, as its differences from another tree.
pub fn rebase(workspace: &Workspace, mut snapshot: Snapshot, head: &TreeId) -> Result<Snapshot> {
    if snapshot.head != *head {
        for (path, Change { old, new }) in workspace.repo()?.diff(head, &snapshot.head)? {
            match snapshot.changes.get(&path) {
                Some(content) if *content == old => snapshot.changes.remove(&path),
                Some(_) => {}
                None => snapshot.changes.insert(path, new),
            }
        }
        snapshot.head = head.clone();
    }
    Ok(snapshot)
}

/// How the work tree has changed since it was as in `before`.
pub fn changes_since(workspace: &Workspace, before: &Snapshot) -> Result<Diff> {
    let (repo, after) = (workspace.repo()?, workspace.snapshot()?);
    let committed = repo.diff(&before.head, &after.head)?;
    let content = |snapshot: &Snapshot, path| match snapshot.changes.get(path) {
        Some(content) => Ok(content.clone()),
        None => repo.content(&snapshot.head, path),
    };
    let mut changes = Diff::new();
    for path in before
        .changes
        .differing(&after.changes)
        .chain(committed.keys())
    {
        let (old, new) = (content(before, path)?, content(after, path)?);
        if old != new {
            changes.insert(path.clone(), Change { old, new });
        }
    }
    Ok(changes)
}
