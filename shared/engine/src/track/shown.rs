//! The run of a program that no table knows, which only its output shows.

use sage_policy::{Check, Language, RepoPath};
use sage_tools::{Action, CommandKind, Line};

use super::ended::{Ended, modified};
use crate::lines;

impl Ended<'_> {
    /// The line with such a program as the test step that it turned out to be.
    pub fn with_shown_run(&self) -> Option<Line> {
        self.line.has_unknown_step().then_some(())?;
        let shown = |context: &_| self.with_end(|end| self.line.shown_run(end, context));
        let (index, test) = shown(&lines::bare_context(self.workspace, None))?;
        let mut line = self.line.clone();
        line.steps[index].kind = CommandKind::Tool(Action::Test(test));
        Some(line)
    }

    /// No snapshot was taken ahead of a step that was not known to be a run. So the source files
    /// that were written since the line began count as untested, unless an earlier step wrote them.
    pub fn exclude_written(&self, index: usize, run: &mut Check) {
        let earlier = self.steps()[..index]
            .iter()
            .filter_map(|step| step.effect.as_ref());
        let is_written = |path: &&RepoPath| {
            Language::of_source(path).is_some()
                && modified(&path.on_disk(&self.workspace.root)) > self.began
                && !earlier
                    .clone()
                    .any(|it| it.known && it.targets.includes(path))
        };
        let changed = run.snapshot.iter().flat_map(|it| it.changes.keys());
        let written: Vec<_> = changed.filter(is_written).cloned().collect();
        run.untested.extend(written);
    }
}
