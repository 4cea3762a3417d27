//! A line that has ended, and all that is recorded of it in one work tree.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use sage_host::Finished;
use sage_policy::{FinishedLine, Millis, Record, RepoPath, Source, StepFacts};
use sage_state::{Call, digest};
use sage_tools::{Action, CommandKind, Line};

use super::{backstop, call, note_write, others_writes};
use crate::{Result, Workspace, snapshots, steps};

pub struct Ended<'a> {
    pub workspace: &'a Workspace,
    pub call: &'a Call,
    /// `None` if the call's start was never seen.
    pub began: Option<Millis>,
    /// What tells a doubled event from a new one.
    pub key: Option<&'a str>,
    pub line: &'a Line,
    pub finished: &'a Finished,
    /// Who saw `finished`.
    pub source: Source,
    pub(crate) steps: OnceCell<Vec<StepFacts>>,
}

impl<'a> Ended<'a> {
    pub fn new(
        workspace: &'a Workspace,
        call: &'a Call,
        line: &'a Line,
        finished: &'a Finished,
    ) -> Self {
        Self {
            workspace,
            call,
            began: Some(call.at),
            key: None,
            line,
            finished,
            source: Source::Output,
            steps: OnceCell::new(),
        }
    }

    /// Records all that the line did, and returns what the agent should hear.
    pub fn record(&self) -> Result<Vec<String>> {
        // Outside a repo their order decides, and a line's runs come after its earlier writes.
        let mut after_tests = self.steps().iter().rev().take_while(|step| !step.is_test());
        let writes_last = after_tests.any(|step| step.writes().is_some());
        if !writes_last {
            self.note_writes()?;
        }
        if FinishedLine::may_format(self.steps())
            && let Some(carry) = self.for_rules()?.carry()
        {
            (self.workspace).record(self.key("carry"), Record::Carry(carry))?;
        }
        let mut told = self.record_runs()?;
        if writes_last {
            self.note_writes()?;
        }
        self.note_unrecognised()?;
        self.adopt_own_records()?;
        told.extend(backstop::check(self)?);
        Ok(told)
    }

    pub fn key(&self, part: impl std::fmt::Display) -> Option<String> {
        let root = self.workspace.root.display();
        self.key.map(|key| format!("{key}/{part}/{root}"))
    }

    pub fn steps(&self) -> &[StepFacts] {
        (self.steps).get_or_init(|| steps::for_rules(self.workspace, &self.line.steps))
    }

    pub fn for_rules(&self) -> Result<FinishedLine<'_>> {
        let (workspace, call) = (self.workspace, self.call);
        let before = workspace.own_of(&call.before);
        let changes = before.map(|before| snapshots::changes_since(workspace, before));
        let changes = changes.transpose()?;
        let changed = || changes.iter().flat_map(|changes| changes.keys());
        let background = call.background.as_ref().map(|task| {
            let ended = task.output.as_deref().and_then(modified);
            let written = |path: &RepoPath| modified(&path.on_disk(&workspace.root));
            let later = changed().filter(|path| ended.is_some() && written(path) > ended);
            later.cloned().collect()
        });
        Ok(FinishedLine {
            steps: self.steps(),
            others: match changed().next() {
                Some(_) => others_writes(workspace, Some(&call.id), call.at),
                None => Vec::new(),
            },
            background,
            changes,
        })
    }

    fn note_writes(&self) -> Result<()> {
        let mut effects = call::possible_writes(self.workspace, self.line).into_iter();
        effects.try_for_each(|effect| note_write(self.workspace, Some(&self.call.id), effect))
    }

    fn note_unrecognised(&self) -> Result<()> {
        for (index, step) in self.line.steps.iter().enumerate() {
            if let CommandKind::Tool(Action::Unknown {
                looks_like_tests: true,
            }) = step.kind
            {
                let command = step.typed.clone();
                (self.workspace).record(self.key(index), Record::Unrecognised { command })?;
            }
        }
        Ok(())
    }

    /// Where the host names no session to its shell, our own command could not tell whose it was.
    fn adopt_own_records(&self) -> Result<()> {
        let mut steps = self.line.steps.iter();
        let records =
            steps.any(|step| step.modifiers.recorded || matches!(step.kind, CommandKind::Own(_)));
        let Some(began) = self.began.filter(|_| records) else {
            return Ok(());
        };
        for entry in self.workspace.ledger.shared()? {
            if entry.session.is_none() && entry.at >= began {
                let key = digest(format!("{entry:?}").as_bytes());
                self.workspace.record(Some(key), entry.record)?;
            }
        }
        Ok(())
    }
}

pub fn modified(file: &Path) -> Option<Millis> {
    let time = fs::symlink_metadata(file).ok()?.modified().ok()?;
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or(Duration::ZERO);
    elapsed.as_millis().try_into().ok()
}
