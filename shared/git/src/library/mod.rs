//! The repo as gix reads it.

mod hashing;
mod index;
mod trees;
mod unpushed;
mod walk;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore;
use sage_policy::{BlobId, CommitId, Content, Diff, RepoPath, TreeId};

use crate::backend::{Backend, Candidate, Staged};
use crate::disk::{self, Stamp};
use crate::repo::once;
use crate::stat_cache::digest;
use crate::{Error, Location, Result, users};

pub struct Library {
    repo: gix::Repository,
    location: Location,
    index: OnceCell<gix::index::File>,
    listings: trees::Listings,
}

impl Library {
    pub fn open(location: &Location) -> Result<Self> {
        users::only_from_files();
        let mut permissions = gix::open::Permissions::all();
        permissions.config.env = false;
        permissions.config.git_binary = cfg!(windows);
        permissions.attributes.git_binary = cfg!(windows);
        // Left to itself, gix would ask who owns `GIT_WORK_TREE`. In another user's repo it heeds
        // `safe.directory`, and otherwise runs none of the repo's filters.
        let is_ours = |dir| gix::sec::identity::is_path_owned_by_current_user(dir).unwrap_or(false);
        let is_ours = is_ours(&location.git_dir) && is_ours(&location.work_tree);
        let options = gix::open::Options::default()
            .with_enforced_trust(is_ours.then_some(gix::sec::Trust::Full))
            .permissions(permissions)
            .open_path_as_is(true)
            .config_overrides([
                "core.safecrlf=false",
                "gitoxide.core.externalCommandStderr=false",
            ]);
        let mut repo = gix::open_opts(&location.git_dir, options)?;
        // These undo `GIT_WORK_TREE` and `GIT_NAMESPACE`.
        repo.set_workdir(location.work_tree.clone())?;
        repo.clear_namespace();
        // A verdict reads the same few trees for each of its diffs and look-ups.
        repo.object_cache_size(1 << 20);
        Ok(Self {
            repo,
            location: location.clone(),
            index: OnceCell::new(),
            listings: trees::Listings::default(),
        })
    }

    /// A digest of what decides how files are converted, other than `.gitattributes` files.
    pub fn conversion_settings(&self) -> Result<u64> {
        let config = self.repo.config_snapshot();
        let filters = config
            .plumbing()
            .sections_by_name("filter")
            .into_iter()
            .flatten();
        let filters: Vec<_> = filters.map(|section| section.to_bstring()).collect();
        let mut files = self.repo.attribute_global_paths()?;
        files.push(self.location.common_dir.join("info/attributes"));
        let stamps: Vec<_> = files.iter().map(|file| Stamp::at(file)).collect();
        let line_ends = ["core.autocrlf", "core.eol"].map(|key| config.string(key));
        Ok(digest((filters, stamps, line_ends)))
    }

    fn index(&self) -> Result<&gix::index::File> {
        once(&self.index, || {
            self.read_index(&self.location.git_dir.join("index"))
        })
    }

    fn read_index(&self, file: &Path) -> Result<gix::index::File> {
        // Git does not verify the checksum either, which costs as much as the rest of the reading.
        let skip_hash = true;
        let kind = self.repo.object_hash();
        let index = gix::index::File::at_or_default(file, kind, skip_hash, Default::default())?;
        match index.is_sparse() {
            true => Err(Error::Unreadable("the index is sparse".to_owned())),
            false => Ok(index),
        }
    }
}

impl Backend for Library {
    fn head_commit(&self) -> Result<Option<CommitId>> {
        if self.location.git_dir.join("reftable").is_dir() {
            return Err(Error::Unreadable("the refs are in a reftable".to_owned()));
        }
        let id = self.repo.head()?.try_into_peeled_id()?;
        Ok(id.map(|id| CommitId(id.to_string())))
    }

    fn tree_of(&self, commit: Option<&CommitId>) -> Result<TreeId> {
        let tree = match commit {
            Some(commit) => self
                .repo
                .find_commit(parse(&commit.0)?)?
                .tree_id()?
                .detach(),
            None => ObjectId::empty_tree(self.repo.object_hash()),
        };
        Ok(TreeId(tree.to_string()))
    }

    fn diff(&self, old: &TreeId, new: &TreeId) -> Result<Diff> {
        let mut diff = Diff::new();
        let (old, new) = (parse(&old.0)?, parse(&new.0)?);
        trees::diff(&self.repo, b"", Some(old), Some(new), &mut diff)?;
        Ok(diff)
    }

    fn content(&self, tree: &TreeId, path: &RepoPath) -> Result<Content> {
        let node = self.listings.find(&self.repo, parse(&tree.0)?, path)?;
        Ok(content(
            node.filter(|node| !node.is_tree).map(|node| node.id),
        ))
    }

    fn files(&self, tree: &TreeId, path: &RepoPath) -> Result<Vec<(RepoPath, BlobId)>> {
        let mut files = Vec::new();
        if let Some(node) = self.listings.find(&self.repo, parse(&tree.0)?, path)? {
            trees::list(&self.repo, path.clone(), node, &mut files)?;
        }
        Ok(files)
    }

    fn staged(&self, head: &TreeId, index_file: Option<&Path>) -> Result<Vec<Staged>> {
        match index_file {
            Some(file) => index::staged(&self.repo, parse(&head.0)?, &*self.read_index(file)?),
            None => index::staged(&self.repo, parse(&head.0)?, self.index()?),
        }
    }

    fn candidates(&self) -> Result<Vec<Candidate>> {
        walk::candidates(self)
    }

    fn hash(&self, files: &[&RepoPath], until: Instant) -> Result<Vec<Option<BlobId>>> {
        let (mut hasher, mut ids) = (hashing::BlobHasher::new(self)?, Vec::new());
        for path in files {
            ids.push(hasher.hash(path)?.map(blob));
            if Instant::now() >= until {
                break;
            }
        }
        Ok(ids)
    }

    fn excluded(&self, paths: &[&RepoPath]) -> Result<Vec<bool>> {
        let mut excludes = Excludes::new(self)?;
        let excluded = paths.iter().map(|path| {
            let on_disk = disk::full_path(&self.location.work_tree, path).symlink_metadata();
            let is_dir = on_disk.is_ok_and(|found| found.is_dir());
            excludes.matches(&disk::bytes(path), is_dir)
        });
        excluded.collect()
    }

    fn is_tracked(&self, path: &RepoPath) -> Result<bool> {
        let (index, path) = (self.index()?, disk::bytes(path));
        Ok(index.entry_range(path.as_bstr()).is_some() || index.path_is_directory(path.as_bstr()))
    }

    fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .repo
            .config_snapshot()
            .string(key)
            .map(|value| value.to_string()))
    }

    fn hooks_path(&self) -> Result<Option<(PathBuf, bool)>> {
        const KEY: &str = "core.hooksPath";
        let config = self.repo.config_snapshot();
        let in_repo = |file: &gix::config::file::Metadata| {
            file.source.kind() == gix::config::source::Kind::Repository
        };
        let is_local = config.plumbing().string_filter(KEY, in_repo).is_some();
        Ok(config.trusted_path(KEY)?.zip(Some(!is_local)))
    }
}

/// The ignore rules, in a form that each thread can have a copy of.
#[derive(Clone)]
struct Excludes {
    stack: gix::worktree::Stack,
    objects: gix::OdbHandle,
}

impl Excludes {
    fn new(library: &Library) -> Result<Self> {
        let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        Ok(Self {
            stack: library
                .repo
                .excludes(library.index()?, None, source)?
                .detach(),
            objects: library.repo.objects.clone(),
        })
    }

    fn matches(&mut self, path: &[u8], is_dir: bool) -> Result<bool> {
        let mode = if is_dir { Mode::DIR } else { Mode::FILE };
        let found = self
            .stack
            .at_path(&*path.to_path_lossy(), Some(mode), &self.objects);
        Ok(found
            .map_err(|error| Error::Unreadable(error.to_string()))?
            .is_excluded())
    }
}

fn parse(hex: &str) -> Result<ObjectId> {
    Ok(ObjectId::from_hex(hex.as_bytes())?)
}

fn blob(id: ObjectId) -> BlobId {
    BlobId::new(id.to_string())
}

fn content(id: Option<ObjectId>) -> Content {
    id.map_or(Content::Absent, |id| Content::Blob(blob(id)))
}

/// `name` in the directory `dir`, where the root is empty.
fn join(dir: &[u8], name: &[u8]) -> Vec<u8> {
    match dir {
        [] => name.to_vec(),
        _ => [dir, b"/", name].concat(),
    }
}
