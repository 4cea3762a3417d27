//! Each path at which HEAD, the index and the work tree are not all alike.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant, SystemTime};

use gix::bstr::ByteSlice;
use sage_policy::{BlobId, Content, RepoPath};

use crate::backend::{Candidate, Slot};
use crate::disk::{self, OnDisk, Stamp};
use crate::stat_cache::StatCache;
use crate::{Location, Repo, Result};

/// An untracked file larger than this is not read.
const LARGEST_UNTRACKED: u64 = 1 << 30;
/// How often the ids found so far are saved.
const SAVE_AFTER: Duration = Duration::from_millis(700);

#[derive(Clone, Debug)]
pub struct Row {
    pub head: Content,
    pub index: Slot,
    /// For an ignored file that is no longer tracked, HEAD's content: it counts as unchanged.
    pub work: Content,
    /// Whether it was seen to be untracked and not ignored.
    pub is_new: bool,
}

impl Row {
    pub fn clean(content: Content) -> Self {
        Self {
            head: content.clone(),
            index: content.clone().into(),
            work: content,
            is_new: false,
        }
    }
}

pub type Rows = BTreeMap<RepoPath, Row>;

/// The makings of every row. There may be 100,000, and a snapshot needs each only in passing.
pub struct WorkTreeStatus {
    /// In the order of their paths.
    candidates: Vec<Candidate>,
    /// What the work tree has for each of those.
    contents: Vec<Content>,
    staged: Rows,
}

impl WorkTreeStatus {
    /// In the order of their paths.
    pub fn rows(&self) -> impl Iterator<Item = (RepoPath, Row)> {
        let mut candidates = self.candidates.iter().zip(&self.contents).peekable();
        let mut staged = self.staged.iter().peekable();
        std::iter::from_fn(move || {
            let is_due =
                |(it, _): &(&Candidate, _)| staged.peek().is_none_or(|next| it.path <= *next.0);
            let Some((Candidate { path, index, .. }, work)) = candidates.next_if(is_due) else {
                return staged.next().map(|(path, row)| (path.clone(), row.clone()));
            };
            let head = staged
                .next_if(|it| it.0 == path)
                .map(|it| it.1.head.clone());
            let row = Row {
                head: head.unwrap_or_else(|| index.content()),
                index: index.clone(),
                work: work.clone(),
                is_new: *index == Slot::Empty,
            };
            Some((path.clone(), row))
        })
    }
}

impl Repo {
    /// The rows in which the index differs from HEAD, as if the work tree were like the index.
    pub(crate) fn staged_rows(&self, index_file: Option<&std::path::Path>) -> Result<Rows> {
        let head = self.head()?;
        let staged = self.ask(|git| git.staged(&head, index_file))?;
        let rows = staged.into_iter().map(|staged| {
            let row = Row {
                head: staged.head,
                work: staged.index.content(),
                index: staged.index,
                is_new: false,
            };
            (staged.path, row)
        });
        Ok(rows.collect())
    }

    pub(crate) fn read_status(&self) -> Result<WorkTreeStatus> {
        let started = SystemTime::now();
        let mut staged = self.staged_rows(None)?;
        let mut candidates = self.ask(|git| git.candidates())?;
        candidates.sort_by(|a, b| a.path.cmp(&b.path));
        let needs_cache = !candidates.is_empty();
        let cache = needs_cache.then(|| self.stat_cache(started)).flatten();
        let contents = self.contents(&candidates, cache)?;
        // The work tree has been asked about the candidates already.
        let is_candidate = |path| {
            candidates
                .binary_search_by_key(&path, |it| &it.path)
                .is_ok()
        };
        for (path, row) in &mut staged {
            if row.index == Slot::Empty && !is_candidate(path) && self.stays(path) {
                row.work = row.head.clone();
            }
        }
        Ok(WorkTreeStatus {
            candidates,
            contents,
            staged,
        })
    }

    /// Whether the work tree has a file at `path`.
    pub(crate) fn stays(&self, path: &RepoPath) -> bool {
        OnDisk::at(self.root(), path).is_entry()
    }

    /// What `git add` would stage for each path.
    pub(crate) fn contents(
        &self,
        candidates: &[Candidate],
        mut cache: Option<StatCache>,
    ) -> Result<Vec<Content>> {
        let mut contents = Vec::with_capacity(candidates.len());
        let (mut keys, mut unknown) = (vec![None; candidates.len()], Vec::new());
        for (at, Candidate { path, index, stamp }) in candidates.iter().enumerate() {
            let id = match stamp.map_or_else(|| OnDisk::at(self.root(), path), OnDisk::File) {
                OnDisk::Nothing | OnDisk::Directory => None,
                OnDisk::Symlink => self.link_id(path)?,
                OnDisk::Repo(nested) => checked_out(&nested).or_else(|| match index {
                    Slot::Blob(id) => Some(id.clone()),
                    _ => None,
                }),
                OnDisk::File(stamp) => {
                    keys[at] = cache.as_mut().and_then(|it| it.key(path, index, &stamp));
                    let id = keys[at].and_then(|key| cache.as_mut()?.get(key));
                    if id.is_none() {
                        unknown.push((at, stamp));
                    }
                    id
                }
            };
            contents.push(id.map_or(Content::Absent, Content::Blob));
        }
        // Tracked files first, then by size: the time, if it runs out, went to what matters most.
        let is_untracked = |at: usize| candidates[at].index == Slot::Empty;
        unknown.sort_by_key(|(at, stamp)| (is_untracked(*at), stamp.size));
        let (began, mut rest) = (Instant::now(), &unknown[..]);
        let (mut saved, mut is_grown) = (began, false);
        while let Some((first, stamp)) = rest.first() {
            let is_too_costly = stamp.size > LARGEST_UNTRACKED || began.elapsed() >= self.patience;
            let ids = if is_untracked(*first) && is_too_costly {
                let stand_ins = rest.iter().map(|(_, stamp)| self.stand_in(stamp).map(Some));
                stand_ins.collect::<Result<_>>()?
            } else {
                let batch = batch(rest, |(_, stamp)| stamp.size).iter();
                let batch = batch.take_while(|(at, ..)| is_untracked(*at) == is_untracked(*first));
                let paths: Vec<_> = batch.map(|(at, ..)| &candidates[*at].path).collect();
                self.ask(|git| git.hash(&paths, saved + SAVE_AFTER))?
            };
            let done;
            (done, rest) = rest.split_at(ids.len());
            for ((at, stamp), id) in done.iter().zip(ids) {
                keys[*at].take_if(|_| id.is_none());
                is_grown |= keys[*at].is_some();
                contents[*at] = match id {
                    Some(id) => Content::Blob(id),
                    // One file that we may not read must not cost the whole snapshot.
                    None if self.stays(&candidates[*at].path) => {
                        Content::Blob(self.stand_in(stamp)?)
                    }
                    None => Content::Absent,
                };
            }
            // Also on the way, so that work too long for one hook's deadline is done after a few calls.
            if rest.is_empty() || saved.elapsed() >= SAVE_AFTER {
                if let Some(cache) = cache.as_ref().filter(|_| std::mem::take(&mut is_grown)) {
                    let ids = keys.iter().zip(&contents);
                    cache.save(ids.filter_map(|(key, content)| key.zip(content.id())));
                }
                saved = Instant::now();
            }
        }
        Ok(contents)
    }

    fn link_id(&self, path: &RepoPath) -> Result<Option<BlobId>> {
        let Ok(target) = fs::read_link(disk::full_path(self.root(), path)) else {
            return Ok(None);
        };
        let target = target.as_os_str().as_encoded_bytes().as_bstr();
        let target = gix::path::to_unix_separators_on_windows(target);
        self.blob_id(&target).map(Some)
    }

    /// An id for a file that is not read. Like a real one, it changes when the file does.
    fn stand_in(&self, stamp: &Stamp) -> Result<BlobId> {
        self.blob_id(format!("{stamp:?}").as_bytes())
    }

    fn blob_id(&self, data: &[u8]) -> Result<BlobId> {
        let kind = gix::hash::Kind::from_hex_len(self.head()?.0.len()).unwrap_or_default();
        let id = gix::objs::compute_hash(kind, gix::objs::Kind::Blob, data)?;
        Ok(BlobId::new(id.to_string()))
    }
}

/// The commit that a nested repo has checked out, which is all that the outer one records of it.
fn checked_out(nested: &Location) -> Option<BlobId> {
    let repo = Repo::open(nested, None).ok()?;
    let commit = repo.ask(|git| git.head_commit()).ok()??;
    Some(BlobId::new(commit.0))
}

/// The first files, which take a fraction of a second to hash unless one alone takes more.
fn batch<T>(files: &[T], size: impl Fn(&T) -> u64) -> &[T] {
    const BYTES: u64 = 64 << 20;
    const COST_OF_OPENING: u64 = 8 << 10;
    let mut total = 0;
    let fitting = files.iter().take_while(|file| {
        total += size(file).min(BYTES) + COST_OF_OPENING;
        total <= BYTES
    });
    &files[..fitting.count().max(1)]
}
