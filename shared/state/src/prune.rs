//! Keeps the ledger within its age and size. Journals bound themselves as they are written.

use std::cmp::Reverse;
use std::path::Path;

use sage_policy::Millis;

use crate::entries::SHARED;
use crate::error::At;
use crate::health::HEARD;
use crate::ledger::{CACHE, SESSIONS};
use crate::{Ledger, Result, disk, lists, stored};

pub const HOUR: Millis = 60 * 60 * 1000;
pub const DAY: Millis = 24 * HOUR;

const KEPT_FOR: Millis = 30 * DAY;
const KEPT_SESSIONS: usize = 200;
const KEPT_BYTES: u64 = 128 << 20;

/// Holds the time of the last pruning.
const STAMP_FILE: &str = "pruned";

impl Ledger {
    /// Removes what is too old, and the least recent sessions if there are too many or too large.
    ///
    /// It does the work once an hour at most, so every session's start may call it.
    pub fn prune(&self, now: Millis) -> Result<()> {
        let Some(dir) = self.readable(&[])? else {
            return Ok(());
        };
        let stamp = dir.join(STAMP_FILE);
        let last = disk::first_line(&stamp).and_then(|line| stored::decode::<Millis>(&line));
        if last.is_some_and(|last| now.abs_diff(last) < HOUR) {
            return Ok(());
        }
        // Before anything is written, since this may be what makes room on the disk.
        prune_sessions(&dir.join(SESSIONS), now);
        for part in ["", SHARED, HEARD, CACHE] {
            prune_files(&dir, part, now);
        }
        lists::prune(&dir, now);
        self.writable(&[CACHE])?;
        disk::overwrite(&stamp, now.to_string().as_bytes()).at(&stamp)
    }
}

fn prune_sessions(dir: &Path, now: Millis) {
    let mut sessions: Vec<_> = disk::list(dir)
        .map(|(path, own)| {
            let (active, bytes) = usage(&path, 2);
            (active.max(disk::modified(&own)), bytes, path)
        })
        .collect();
    sessions.sort_by_key(|(active, ..)| Reverse(*active));
    let mut total = 0;
    for (newer, (active, bytes, path)) in sessions.iter().enumerate() {
        total += bytes;
        let idle = now.saturating_sub(*active);
        let surplus = newer >= KEPT_SESSIONS || total > KEPT_BYTES;
        // A session that is at work keeps its evidence, however many others there are.
        if idle > KEPT_FOR || (surplus && idle > HOUR) {
            disk::remove(path);
        }
    }
}

/// When anything in the first `levels` levels of `dir` last changed, and the size of it all.
fn usage(dir: &Path, levels: u32) -> (Millis, u64) {
    disk::list(dir).fold((0, 0), |(active, bytes), (path, found)| {
        let (within, size) = match found.is_dir() && levels > 1 {
            true => usage(&path, levels - 1),
            false => (0, found.len()),
        };
        (active.max(within).max(disk::modified(&found)), bytes + size)
    })
}

fn prune_files(ledger: &Path, part: &str, now: Millis) {
    for (path, found) in disk::list(&ledger.join(part)) {
        let kept_for = match path.extension().and_then(|ending| ending.to_str()) {
            Some("draft") => HOUR,
            Some("jsonl" | "damaged") => KEPT_FOR,
            _ if [HEARD, CACHE].contains(&part) => KEPT_FOR,
            _ => continue,
        };
        if now.saturating_sub(disk::modified(&found)) > kept_for {
            disk::remove(&path);
        }
    }
}
