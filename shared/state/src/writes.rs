//! The tool calls, of all sessions, that may have written files. Each work tree has its own.

use std::path::Path;

use sage_policy::{Millis, Write};

use crate::journal::Journal;
use crate::{Ledger, Result, session, stored};

const GENERATION_BYTES: u64 = 1 << 20;

/// How long a writer may take from reading the clock to appending, while others overtake it.
const OVERTAKING: Millis = 5_000;

impl Ledger {
    fn writes(&self, dir: &Path) -> Journal {
        match &self.work_tree {
            Some(name) => Journal::new(dir, &format!("writes-{name}")),
            None => Journal::new(dir, "writes"),
        }
    }

    pub fn note_write(&self, write: &Write) -> Result<()> {
        let dir = self.writable(&[])?;
        session::note_latest(&dir, &write.session);
        let line = stored::encode(&stored::Write::new(write, crate::now()))?;
        self.writes(&dir).append_within(GENERATION_BYTES, &line)
    }

    /// The writes at or after `at`, in the order in which they were noted.
    pub fn writes_since(&self, at: Millis) -> Result<Vec<Write>> {
        let Some(dir) = self.readable(&[])? else {
            return Ok(Vec::new());
        };
        let too_old = |write: &stored::Write| write.noted < at.saturating_sub(OVERTAKING);
        let recent = self.writes(&dir).recent(too_old)?;
        let writes = recent.into_iter().map(Write::from);
        Ok(writes.filter(|write| write.at >= at).collect())
    }
}
