//! Long lists of paths, kept apart from the records that have them, so that a record stays small.
//!
//! A list is a file that names its parts, and each file is named for its content. So records that
//! saw the same untracked files share them, and a run after an edit adds one part.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sage_policy::{Changes, Millis, Part, RepoPath};
use sage_threads::{share_out, threads_for};
use serde::de::DeserializeOwned;

use crate::error::At;
use crate::prune::HOUR;
use crate::stored::{self, HasPaths, Paths};
use crate::{Ledger, Result, digest, disk};

pub const LISTS: &str = "lists";

/// A list of no more paths than this stays in its record.
pub const INLINE_PATHS: usize = 64;
const PARTS_WORTH_A_THREAD: usize = 4;

/// The first path and the name of each part.
type Index = Vec<(String, String)>;

impl Ledger {
    /// `value` as it is stored, once its long lists have been.
    pub(crate) fn encode(&self, mut value: impl HasPaths + serde::Serialize) -> Result<Vec<u8>> {
        for paths in value.paths() {
            if let Paths::Inline(changes) = paths
                && changes.iter().nth(INLINE_PATHS).is_some()
            {
                *paths = Paths::Apart(store(&self.writable(&[LISTS])?, changes)?);
            }
        }
        stored::encode(&value)
    }

    pub(crate) fn decoder(&self) -> Decoder<'_> {
        let (lists, parts) = Default::default();
        Decoder {
            ledger: self,
            lists,
            parts,
        }
    }
}

fn store(dir: &Path, changes: &Changes) -> Result<String> {
    let put = |bytes: Vec<u8>| {
        let name = digest(&bytes);
        let path = dir.join(&name);
        // One that is there may be damaged, and must not spoil every later record too.
        if disk::read(&path).ok().flatten().as_ref() != Some(&bytes) {
            disk::replace(&path, &bytes).at(&path)?;
        }
        Ok(name)
    };
    let threads = vec![(); threads_for(changes.parts().len() / PARTS_WORTH_A_THREAD)];
    let index = share_out(changes.parts(), threads, |(), part| {
        let name = match part.name() {
            Some(name) => name.to_owned(),
            None => put(stored::encode(&part.pairs().map(stored::Pairs))?)?,
        };
        Ok((part.first().as_str().to_owned(), name))
    });
    put(stored::encode(
        &index.into_iter().collect::<Result<Index>>()?,
    )?)
}

/// `None` if the file is missing, or is not what its name says.
fn load<T: DeserializeOwned>(dir: &Path, name: &str) -> Option<T> {
    let is_name = name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let bytes = is_name.then(|| disk::read(&dir.join(name)))?.ok()??;
    stored::decode(&bytes).filter(|_| digest(&bytes) == name)
}

/// Decodes records, which then share the parts that they have in common.
pub struct Decoder<'a> {
    ledger: &'a Ledger,
    lists: RefCell<HashMap<String, Changes>>,
    parts: RefCell<HashMap<(String, String), Arc<Part>>>,
}

impl Decoder<'_> {
    /// `None` for what is damaged, or has a list that is.
    pub fn decode<T: HasPaths + DeserializeOwned>(&self, bytes: &[u8]) -> Option<T> {
        let mut value: T = stored::decode(bytes)?;
        for paths in value.paths() {
            if let Paths::Apart(name) = paths {
                *paths = Paths::Inline(self.list(name)?);
            }
        }
        Some(value)
    }

    fn list(&self, name: &str) -> Option<Changes> {
        if let Some(known) = self.lists.borrow().get(name) {
            return Some(known.clone());
        }
        let dir = self.ledger.readable(&[LISTS]).ok()??;
        let mut parts = self.parts.borrow_mut();
        let part = |key| {
            parts
                .entry(key)
                .or_insert_with_key(|key| unread(dir.clone(), key.clone()))
                .clone()
        };
        let list = Changes::from_parts(load::<Index>(&dir, name)?.into_iter().map(part).collect());
        self.lists
            .borrow_mut()
            .insert(name.to_owned(), list.clone());
        Some(list)
    }
}

fn unread(dir: PathBuf, (first, name): (String, String)) -> Arc<Part> {
    let stored_as = name.clone();
    let read = move || load(&dir, &name).map(stored::pairs);
    Part::unread(RepoPath::new(first), stored_as, read)
}

/// Removes the files that no record needs, but for new ones, whose record may be on its way.
pub fn prune(ledger: &Path, now: Millis) {
    let dir = ledger.join(LISTS);
    let old = disk::list(&dir).filter(|(_, file)| now.saturating_sub(disk::modified(file)) > HOUR);
    let mut unused: BTreeSet<_> = old.map(|(path, _)| path).collect();
    if unused.is_empty() {
        return;
    }
    let mut names = BTreeSet::new();
    gather_names(ledger, &mut names);
    for name in names {
        let parts = load::<Index>(&dir, &name).unwrap_or_default();
        for name in parts.into_iter().map(|part| part.1).chain([name]) {
            unused.remove(&dir.join(name));
        }
    }
    unused.iter().for_each(|path| disk::remove(path));
}

/// Every string in the records beneath `dir` that could name a list. Other digests do no harm.
fn gather_names(dir: &Path, names: &mut BTreeSet<String>) {
    for (path, found) in disk::list(dir) {
        let ending = path.extension().unwrap_or_default();
        if found.is_dir() && !path.ends_with(LISTS) {
            gather_names(&path, names);
        } else if ending == "json" || ending == "jsonl" {
            let bytes = disk::read(&path).ok().flatten().unwrap_or_default();
            let strings = bytes.split(|&byte| byte == b'"');
            let digests =
                strings.filter(|it| it.len() == 32 && it.iter().all(u8::is_ascii_hexdigit));
            names.extend(digests.map(|it| String::from_utf8_lossy(it).into_owned()));
        }
    }
}
