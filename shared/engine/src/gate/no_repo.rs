//! Outside a git repo there is no content to compare, so the last edit and the last test decide.

use sage_policy::{Cause, Failure, Gap, Outcome, Targets, Verdict, World};

use super::pending::Pending;
use crate::evidence::History;
use crate::view::View;
use crate::{Result, Workspace};

pub fn judge(pending: &Pending, history: &History) -> Result<Verdict> {
    let (workspace, mut verdict) = (pending.workspace, Verdict::default());
    let view = View::of(workspace)?;
    let is_code = |targets: &Targets| match targets {
        Targets::Paths(paths) => paths.iter().any(|path| view.world().is_code(path)),
        Targets::Anything => true,
    };
    let writes = workspace.ledger.writes_since(0)?;
    let edit = writes.iter().rfind(|w| w.known && is_code(&w.targets));
    let chained = pending.chained().next().is_some();
    let Some(edit) = edit.filter(|_| !chained && !history.waives_session(workspace)) else {
        return Ok(verdict);
    };
    let decided = |run: &sage_policy::Check| !matches!(run.outcome, Outcome::Unknown(_));
    let cause = match history.runs().rfind(|(_, run)| decided(run)) {
        None => Cause::NoRun,
        Some((at, _)) if at < edit.at => Cause::Stale,
        Some((_, run)) if run.outcome == Outcome::Passed => return Ok(verdict),
        Some((_, run)) => Cause::Failed(Failure::of(run)),
    };
    refuse(workspace, cause, &mut verdict)?;
    if let (Targets::Paths(paths), Some(gap)) = (&edit.targets, verdict.gaps.first_mut()) {
        gap.paths.clone_from(paths);
    }
    Ok(verdict)
}

pub fn refuse(workspace: &Workspace, cause: Cause, verdict: &mut Verdict) -> Result<()> {
    verdict.gaps = vec![Gap {
        commands: View::of(workspace)?.test_commands(None),
        ..Gap::new(Vec::new(), cause)
    }];
    Ok(())
}
