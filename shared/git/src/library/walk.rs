//! The work tree against the index.
//!
//! `git status` and gix's own status go over the tree twice, once for tracked files by their full
//! paths and once for new ones. Here each directory is listed once and its files are looked at
//! through that handle. This also yields the stamps that the stat cache needs.

use std::fs::{self, DirEntry};
use std::path::Path;
use std::time::Duration;

use gix::bstr::{ByteSlice, ByteVec};
use gix::index::entry::{Flags, Mode, stat};
use gix::index::{Entry, State};
use sage_policy::RepoPath;
use sage_threads::{share_out, threads_for};

use super::trees::Name;
use super::{Excludes, Library, index, join};
use crate::backend::{Candidate, Slot};
use crate::disk::Stamp;
use crate::{Location, Result};

const FILES_WORTH_A_THREAD: usize = 400;
const DIRECTORIES_WORTH_A_THREAD: usize = 16;

/// A directory that has tracked files, and all the entries beneath it.
struct TrackedDir<'a> {
    path: &'a [u8],
    entries: &'a [Entry],
}

#[derive(Default)]
struct Differences {
    candidates: Vec<Candidate>,
    untracked: Vec<Untracked>,
}

struct Untracked {
    path: Vec<u8>,
    is_dir: bool,
    stamp: Option<Stamp>,
}

struct Walk<'a> {
    root: &'a Path,
    index: &'a State,
    index_written: Duration,
    ignores_case: bool,
    precomposes: bool,
}

pub fn candidates(library: &Library) -> Result<Vec<Candidate>> {
    let index = library.index()?;
    let config = library.repo.config_snapshot();
    let written = index.timestamp();
    let walk = Walk {
        root: &library.location.work_tree,
        index,
        index_written: Duration::new(written.unix_seconds().max(0) as u64, written.nanoseconds()),
        ignores_case: config.boolean("core.ignoreCase") == Some(true),
        precomposes: cfg!(target_os = "macos")
            && config.boolean("core.precomposeUnicode") == Some(true),
    };
    let mut findings = Differences::default();
    let dirs = walk.directories(&mut findings);
    let threads = threads_for(index.entries().len() / FILES_WORTH_A_THREAD);
    findings.extend(share_out(&dirs, vec![(); threads], |(), dir| {
        let mut findings = Differences::default();
        walk.compare(dir, &mut findings);
        findings
    }));
    if findings.untracked.is_empty() {
        return Ok(findings.candidates);
    }
    let excludes = Excludes::new(library)?;
    while !findings.untracked.is_empty() {
        let mut level = std::mem::take(&mut findings.untracked);
        level.sort_by(|a, b| a.path.cmp(&b.path));
        let dirs = level.iter().filter(|found| found.is_dir).count();
        let excludes = vec![excludes.clone(); threads_for(dirs / DIRECTORIES_WORTH_A_THREAD)];
        let found = share_out(&level, excludes, |excludes, found| {
            walk.untracked(found, excludes)
        });
        findings.extend(found.into_iter().collect::<Result<Vec<_>>>()?);
    }
    Ok(findings.candidates)
}

impl Differences {
    fn extend(&mut self, parts: Vec<Self>) {
        self.candidates
            .reserve(parts.iter().map(|part| part.candidates.len()).sum());
        for part in parts {
            self.candidates.extend(part.candidates);
            self.untracked.extend(part.untracked);
        }
    }
}

impl Untracked {
    fn candidate(&self) -> Candidate {
        Candidate {
            path: RepoPath::from_bytes(&self.path),
            index: Slot::Empty,
            stamp: self.stamp,
        }
    }

    fn new(dir: &[u8], name: &[u8], found: &DirEntry) -> Option<Self> {
        let kind = found.file_type().ok()?;
        let metadata = kind.is_file().then(|| found.metadata().ok()).flatten();
        (kind.is_file() || kind.is_dir() || kind.is_symlink()).then(|| Self {
            path: join(dir, name),
            is_dir: kind.is_dir(),
            stamp: metadata.as_ref().map(Stamp::of),
        })
    }
}

impl<'a> Walk<'a> {
    /// An untracked file or nested repo, or the files of an untracked directory. The directories
    /// in that one are left for the next round.
    fn untracked(&self, found: &Untracked, excludes: &mut Excludes) -> Result<Differences> {
        let mut findings = Differences::default();
        let Untracked { path, is_dir, .. } = found;
        if excludes.matches(path, *is_dir)? {
            return Ok(findings);
        }
        if !is_dir || Location::at(&self.root.join(path.to_path_lossy())).is_some() {
            // A nested repo in a tracked file's place is a suspect already.
            if self.index.entry_range(path.as_bstr()).is_none() {
                findings.candidates.push(found.candidate());
            }
            return Ok(findings);
        }
        // In order, they leave the one final sort little to do, and lie side by side in memory.
        let mut listing: Vec<_> = self.list(path).collect();
        listing.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        findings.candidates.reserve_exact(listing.len());
        for (name, entry) in listing {
            match Untracked::new(path, &name, &entry) {
                Some(dir) if dir.is_dir => findings.untracked.push(dir),
                Some(file) if !excludes.matches(&file.path, false)? => {
                    findings.candidates.push(file.candidate())
                }
                _ => {}
            }
        }
        Ok(findings)
    }

    /// The tracked directories that are still there. One that has become a symlink is not.
    fn directories(&self, findings: &mut Differences) -> Vec<TrackedDir<'a>> {
        let mut dirs = vec![TrackedDir {
            path: b"",
            entries: self.index.entries(),
        }];
        let mut done = 0;
        while let Some(&TrackedDir { path, entries }) = dirs.get(done) {
            done += 1;
            for (name, entries) in
                index::children(self.index, path, entries).filter(|(name, _)| name.is_dir)
            {
                let length = path.len() + usize::from(!path.is_empty()) + name.text.len();
                let path = &entries[0].path(self.index).as_bytes()[..length];
                let found = fs::symlink_metadata(self.root.join(path.to_path_lossy()));
                if found.is_ok_and(|found| found.is_dir()) {
                    dirs.push(TrackedDir { path, entries });
                } else {
                    for sides in entries.chunk_by(|a, b| a.path(self.index) == b.path(self.index)) {
                        self.candidate(&sides[0], None, findings);
                    }
                }
            }
        }
        dirs
    }

    fn list(&self, dir: &[u8]) -> impl Iterator<Item = (Vec<u8>, DirEntry)> {
        let listing = fs::read_dir(self.root.join(dir.to_path_lossy()));
        listing.into_iter().flatten().flatten().filter_map(|found| {
            let mut name = Vec::from_os_string(found.file_name()).ok()?;
            if self.precomposes {
                name = gix::utils::str::precompose_bstr(name.as_bstr().into()).to_vec();
            }
            (name != b".git").then_some((name, found))
        })
    }

    fn compare(&self, dir: &TrackedDir, findings: &mut Differences) {
        let children: Vec<_> = index::children(self.index, dir.path, dir.entries).collect();
        let mut seen = vec![false; children.len()];
        let find = |text: &[u8], is_dir| {
            let name = Name { text, is_dir };
            let exact = children.binary_search_by(|(child, _)| child.order(&name));
            let is_alike = |(child, _): &(Name, _)| {
                child.is_dir == is_dir && child.text.eq_ignore_ascii_case(text)
            };
            exact.ok().or_else(|| {
                self.ignores_case
                    .then(|| children.iter().position(is_alike))?
            })
        };
        for (name, found) in self.list(dir.path) {
            let is_dir = found.file_type().is_ok_and(|kind| kind.is_dir());
            if is_dir && find(&name, true).is_some() {
                continue;
            }
            let Some(at) = find(&name, false) else {
                findings
                    .untracked
                    .extend(Untracked::new(dir.path, &name, &found));
                continue;
            };
            let entry = &children[at].1[0];
            let is_first = !std::mem::replace(&mut seen[at], true);
            if is_dir && entry.mode == Mode::COMMIT {
                // A submodule that is not checked out is an empty directory, and no change.
                if found.path().join(".git").exists() || entry.stage_raw() != 0 {
                    self.candidate(entry, None, findings);
                }
                continue;
            }
            if is_dir {
                findings
                    .untracked
                    .extend(Untracked::new(dir.path, &name, &found));
            }
            let metadata = found.metadata().ok();
            let stamp = metadata.as_ref().map(Stamp::of);
            if is_first && !stamp.is_some_and(|stamp| self.vouches_for(entry, &stamp)) {
                let is_file = metadata.is_some_and(|metadata| metadata.is_file());
                self.candidate(entry, stamp.filter(|_| is_file), findings);
            }
        }
        for ((name, entries), seen) in children.iter().zip(seen) {
            if !seen && !name.is_dir {
                self.candidate(&entries[0], None, findings);
            }
        }
    }

    /// Git takes the index's word for an entry marked assume-unchanged or skip-worktree.
    fn candidate(&self, entry: &Entry, stamp: Option<Stamp>, findings: &mut Differences) {
        if !entry
            .flags
            .intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE)
        {
            let (path, index) = (
                RepoPath::from_bytes(entry.path(self.index)),
                index::slot(entry),
            );
            findings.candidates.push(Candidate { path, index, stamp });
        }
    }

    /// Whether the file is surely as it was when git made this entry.
    fn vouches_for(&self, entry: &Entry, file: &Stamp) -> bool {
        let known = &entry.stat;
        // Some writers of the index keep whole seconds only.
        let is_coarse = known.mtime.nsecs == 0 && known.ctime.nsecs == 0;
        let parts = |time: Duration| {
            (
                time.as_secs() as u32,
                if is_coarse { 0 } else { time.subsec_nanos() },
            )
        };
        let is_same = |known: stat::Time, time| (known.secs, known.nsecs) == parts(time);
        // Git zeroes the size of an entry that it has cause to doubt.
        let is_smudged = known.size == 0 && !entry.id.is_empty_blob();
        // A write in the clock tick in which the index was written may have left no trace.
        let is_racy = parts(file.written()) >= parts(self.index_written);
        is_same(known.mtime, file.modified)
            && is_same(known.ctime, file.changed)
            && known.size == file.size as u32
            && (known.ino == file.inode as u32 || known.ino == 0 || file.inode == 0)
            && !(is_smudged || is_racy)
            && entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
    }
}
