//! A snapshot's paths and their content: a sorted map whose parts can be shared and read late.
//!
//! With 100,000 untracked files, every snapshot is huge and all of them are nearly alike. So the
//! map is cut into parts at places that depend only on the paths. Snapshots then have most parts
//! in common, in memory and in the ledger, and a part that no rule looks at is never read.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::{Content, RepoPath};

/// About this many paths make a part.
const USUAL_PART: u32 = 512;

pub type Pairs = Vec<(RepoPath, Content)>;

#[derive(Clone, Default)]
pub struct Changes(Vec<Arc<Part>>);

/// The paths from `first` up to the next part's.
#[derive(Clone)]
pub struct Part {
    first: RepoPath,
    /// The name under which it is stored, until it is changed.
    name: Option<String>,
    pairs: OnceLock<Option<Pairs>>,
    read: Option<Arc<dyn Fn() -> Option<Pairs> + Send + Sync>>,
}

impl Part {
    fn new(mut pairs: Pairs) -> Option<Arc<Self>> {
        pairs.shrink_to_fit();
        Some(Arc::new(Self {
            first: pairs.first()?.0.clone(),
            name: None,
            pairs: Some(pairs).into(),
            read: None,
        }))
    }

    /// A part that is read when it is first needed. If it cannot be, it is lost: each path in its
    /// range then has content that nobody has seen.
    pub fn unread(
        first: RepoPath,
        name: String,
        read: impl Fn() -> Option<Pairs> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            first,
            name: Some(name),
            pairs: OnceLock::new(),
            read: Some(Arc::new(read)),
        })
    }

    pub fn first(&self) -> &RepoPath {
        &self.first
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// `None` if it is lost.
    pub fn pairs(&self) -> Option<&Pairs> {
        self.pairs.get_or_init(|| self.read.as_ref()?()).as_ref()
    }

    fn iter(&self) -> impl Iterator<Item = (&RepoPath, &Content)> + Clone {
        let lost = self
            .pairs()
            .is_none()
            .then_some((&self.first, &Content::Unseen));
        let pairs = self.pairs().into_iter().flatten();
        pairs.map(|(path, content)| (path, content)).chain(lost)
    }
}

fn position(pairs: &Pairs, path: &RepoPath) -> Result<usize, usize> {
    pairs.binary_search_by(|(other, _)| other.cmp(path))
}

impl Changes {
    /// The parts must be in order.
    pub fn from_parts(parts: Vec<Arc<Part>>) -> Self {
        Self(parts)
    }

    pub fn parts(&self) -> &[Arc<Part>] {
        &self.0
    }

    fn part_of(&self, path: &RepoPath) -> Option<usize> {
        let after = self.0.partition_point(|part| part.first <= *path);
        after.checked_sub(1)
    }

    pub fn get(&self, path: &impl Borrow<RepoPath>) -> Option<&Content> {
        let path = path.borrow();
        let Some(pairs) = self.0[self.part_of(path)?].pairs() else {
            return Some(&Content::Unseen);
        };
        position(pairs, path).ok().map(|at| &pairs[at].1)
    }

    pub fn contains_key(&self, path: &impl Borrow<RepoPath>) -> bool {
        self.get(path).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RepoPath, &Content)> + Clone {
        self.0.iter().flat_map(|part| part.iter())
    }

    pub fn keys(&self) -> impl Iterator<Item = &RepoPath> + Clone {
        self.iter().map(|(path, _)| path)
    }

    pub fn len(&self) -> usize {
        self.iter().count()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The paths that one of the two has and the other has not with that content.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a RepoPath> {
        let beyond = |ours: &'a Self, theirs: &'a Self| {
            let is_shared = |part: &Arc<Part>| {
                let same_place = theirs.part_of(&part.first);
                same_place.is_some_and(|at| Arc::ptr_eq(part, &theirs.0[at]))
            };
            let own = ours.0.iter().filter(move |part| !is_shared(part));
            own.flat_map(|part| part.iter())
        };
        let changed =
            beyond(self, other).filter(|(path, content)| other.get(path) != Some(content));
        let added = beyond(other, self).filter(|(path, _)| !self.contains_key(path));
        changed.chain(added).map(|(path, _)| path)
    }

    pub fn insert(&mut self, path: RepoPath, content: Content) {
        let at = self.part_of(&path);
        match at.and_then(|at| self.pairs_mut(at)) {
            Some(pairs) => match position(pairs, &path) {
                Ok(at) => pairs[at].1 = content,
                Err(at) => pairs.insert(at, (path, content)),
            },
            None if at.is_none() => drop(self.0.splice(..0, Part::new(vec![(path, content)]))),
            None => {}
        }
    }

    pub fn remove(&mut self, path: &RepoPath) {
        if let Some(pairs) = self.part_of(path).and_then(|at| self.pairs_mut(at))
            && let Ok(at) = position(pairs, path)
        {
            pairs.remove(at);
        }
    }

    /// `None` for a lost part, which stays lost.
    fn pairs_mut(&mut self, at: usize) -> Option<&mut Pairs> {
        self.0[at].pairs()?;
        let part = Arc::make_mut(&mut self.0[at]);
        part.name = None;
        part.pairs.get_mut()?.as_mut()
    }
}

/// Of two pairs for one path, the later stays.
impl FromIterator<(RepoPath, Content)> for Changes {
    fn from_iter<I: IntoIterator<Item = (RepoPath, Content)>>(pairs: I) -> Self {
        let (mut pairs, mut parts, mut part) = (pairs.into_iter(), Vec::new(), Pairs::new());
        while let Some(pair) = pairs.next() {
            if part.last().is_some_and(|last| last.0 >= pair.0) {
                let earlier = parts.iter().filter_map(|it: &Arc<Part>| it.pairs());
                let all = earlier.flatten().cloned().chain(part).chain([pair]);
                return sorted(all.chain(pairs).collect());
            }
            if begins_a_part(&pair.0) {
                parts.extend(Part::new(std::mem::take(&mut part)));
            }
            part.push(pair);
        }
        parts.extend(Part::new(part));
        Self(parts)
    }
}

fn sorted(pairs: BTreeMap<RepoPath, Content>) -> Changes {
    pairs.into_iter().collect()
}

/// By the path's FNV-1a hash, so that a new path disturbs no other part.
fn begins_a_part(path: &RepoPath) -> bool {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    path.as_str().bytes().fold(0x811c_9dc5, mix) < u32::MAX / USUAL_PART
}

impl<const N: usize> From<[(RepoPath, Content); N]> for Changes {
    fn from(pairs: [(RepoPath, Content); N]) -> Self {
        pairs.into_iter().collect()
    }
}

impl Extend<(RepoPath, Content)> for Changes {
    fn extend<I: IntoIterator<Item = (RepoPath, Content)>>(&mut self, pairs: I) {
        for (path, content) in pairs {
            self.insert(path, content);
        }
    }
}

impl PartialEq for Changes {
    fn eq(&self, other: &Self) -> bool {
        self.differing(other).next().is_none()
    }
}

impl Eq for Changes {}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BlobId;

    fn pair(path: usize, content: usize) -> (RepoPath, Content) {
        let content = Content::Blob(BlobId::new(content.to_string()));
        (RepoPath::new(format!("lib/{path}.js")), content)
    }

    #[test]
    fn it_is_a_sorted_map() {
        let mut plain: BTreeMap<_, _> = (2000..7000).map(|n| pair(n, 0)).collect();
        let mut ours: Changes = (2000..7000).rev().map(|n| pair(n, 0)).collect();
        let (before, plain_before) = (ours.clone(), plain.clone());
        assert!(ours.parts().len() > 3);
        for step in 0..600 {
            let (path, content) = pair(step * 7919 % 9000, step % 2);
            if step % 3 == 0 {
                ours.remove(&path);
                plain.remove(&path);
            } else {
                ours.insert(path.clone(), content.clone());
                plain.insert(path.clone(), content);
            }
            assert_eq!(ours.get(&path), plain.get(&path));
        }
        assert!(ours.iter().eq(&plain) && before.iter().eq(&plain_before));
        let all = (0..9000).map(|n| pair(n, 0).0);
        let expected = all.filter(|path| plain.get(path) != plain_before.get(path));
        let (mut expected, mut found): (Vec<_>, Vec<_>) = (
            expected.collect(),
            ours.differing(&before).cloned().collect(),
        );
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_lost_part_vouches_for_no_path_in_its_range() {
        let lost = Changes::from_parts(vec![Part::unread(
            RepoPath::new("b"),
            "gone".into(),
            || None,
        )]);
        assert_eq!(lost.get(&RepoPath::new("a")), None);
        assert!(
            lost.get(&RepoPath::new("c"))
                .is_some_and(Content::is_unseen)
        );
        assert_ne!(lost, Changes::default());
    }
}
