//! What `doctor` reads: why hooks failed open, and when each was last heard from.

use sage_policy::{Millis, SessionId};

use crate::error::At;
use crate::journal::Journal;
use crate::{Ledger, Result, digest, disk, mask_secrets, stored};

const FAULTS: &str = "faults";
const GENERATION_BYTES: u64 = 16 << 10;

pub const LOST_PASS: &str = "lost-pass";
pub const HEARD: &str = "heard";

/// Why a hook failed open.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Fault {
    pub at: Millis,
    pub program: String,
    pub cause: String,
}

impl Ledger {
    pub fn note_fault(&self, fault: &Fault) -> Result<()> {
        let mut fault = fault.clone();
        fault.cause = stored::kept_text(&fault.cause);
        let line = stored::encode(&fault)?;
        Journal::new(&self.writable(&[])?, FAULTS).append_within(GENERATION_BYTES, &line)
    }

    /// The recent ones, oldest first.
    pub fn faults(&self) -> Result<Vec<Fault>> {
        let Some(dir) = self.readable(&[])? else {
            return Ok(Vec::new());
        };
        Journal::new(&dir, FAULTS).records()
    }

    /// Notes that tests passed, and why that is not on record. The session's next check ends it.
    pub fn note_lost_pass(&self, session: &SessionId, cause: &str) -> Result<()> {
        let path = self.writable_session(session)?.join(LOST_PASS);
        let line = stored::encode(&(crate::now(), mask_secrets(cause)))?;
        disk::overwrite(&path, &line).at(&path)
    }

    /// When, and why.
    pub fn lost_pass(&self, session: &SessionId) -> Option<(Millis, String)> {
        let dir = self.readable_session(session).ok()??;
        stored::decode(&disk::first_line(&dir.join(LOST_PASS))?)
    }

    /// Notes that `host` has just run `program`, if that can be written. It creates the ledger.
    pub fn hear(&self, host: &str, program: &str) {
        let name = digest(format!("{host}\n{program}").as_bytes());
        if let Ok(dir) = self.writable(&[HEARD])
            && let Ok(line) = stored::encode(&(host, program, crate::now()))
        {
            let _ = disk::overwrite(&dir.join(name), &line);
        }
    }

    /// Each host and program, in that order, with when it was last heard from.
    pub fn heard(&self) -> Vec<(String, String, Millis)> {
        let dir = self.readable(&[HEARD]).ok().flatten();
        let files = dir.iter().flat_map(|dir| disk::list(dir));
        let lines = files.filter_map(|(path, _)| disk::first_line(&path));
        let mut heard: Vec<_> = lines.filter_map(|line| stored::decode(&line)).collect();
        heard.sort();
        heard
    }
}
