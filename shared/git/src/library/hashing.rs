//! The ids that `git add` would give, with no large file held in memory and nothing stored.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::filter::plumbing::eol::Stats;
use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::objs::Kind::Blob;
use gix::worktree::stack::state::attributes::Source;
use sage_policy::RepoPath;

use super::Library;
use crate::{Error, Result, disk};

const CHUNK_BYTES: u64 = 1 << 20;
/// The attributes by which git changes more than a file's line ends.
const CONVERSIONS: [&str; 3] = ["filter", "ident", "working-tree-encoding"];
/// By git-lfs's specification, a pointer is shorter than this.
const POINTER_BYTES: u64 = 1024;

pub struct BlobHasher<'a> {
    library: &'a Library,
    attributes: gix::AttributeStack<'a>,
    filters: gix::filter::Pipeline<'a>,
}

impl<'a> BlobHasher<'a> {
    pub fn new(library: &'a Library) -> Result<Self> {
        let (repo, index) = (&library.repo, library.index()?);
        let stack = || repo.attributes_only(index, Source::WorktreeThenIdMapping);
        Ok(Self {
            library,
            attributes: stack()?,
            filters: gix::filter::Pipeline::new(repo, stack()?.detach())?,
        })
    }

    /// `None` if the file cannot be read.
    pub fn hash(&mut self, path: &RepoPath) -> Result<Option<ObjectId>> {
        let Ok(mut file) = File::open(disk::full_path(&self.library.location.work_tree, path))
        else {
            return Ok(None);
        };
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let name = disk::bytes(path);
        let name = name.to_path_lossy();
        let kind = self.library.repo.object_hash();
        if size >= POINTER_BYTES {
            let [filter, others @ ..] = self.conversions(&name)?;
            let has_others = others.iter().any(Option::is_some);
            if filter.as_deref() == Some("lfs") && !has_others && self.has_plain_lfs() {
                let Ok(pointer) = lfs_pointer(&mut file, size) else {
                    return Ok(None);
                };
                return Ok(Some(gix::objs::compute_hash(
                    kind,
                    Blob,
                    pointer.as_bytes(),
                )?));
            } else if filter.is_none() && !has_others && size > CHUNK_BYTES {
                let converts = [
                    self.drops_cr(&name, b"a\r\n")?,
                    self.drops_cr(&name, b"\0\r\n")?,
                ];
                return Ok(hash_in_chunks(&mut file, size, kind, converts).ok());
            }
        }
        let data = self.converted(file, &name)?;
        Ok(Some(gix::objs::compute_hash(kind, Blob, &data)?))
    }

    fn converted(&mut self, source: impl Read, name: &Path) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        match self
            .filters
            .convert_to_git(source, name, self.library.index()?)?
        {
            ToGitOutcome::Buffer(buffer) => return Ok(buffer.to_vec()),
            mut output => output.read_to_end(&mut data).map_err(unreadable)?,
        };
        Ok(data)
    }

    /// Whether git would turn CRLF into LF in such content under this name.
    fn drops_cr(&mut self, name: &Path, sample: &[u8]) -> Result<bool> {
        Ok(self.converted(sample, name)?.len() < sample.len())
    }

    /// The value of each of [`CONVERSIONS`] that is on for this file.
    fn conversions(&mut self, name: &Path) -> Result<[Option<String>; 3]> {
        let mut found = self.attributes.selected_attribute_matches(CONVERSIONS);
        let place = self.attributes.at_path(name, None).map_err(unreadable)?;
        place.matching_attributes(&mut found);
        let mut states = found.iter_selected().map(|found| found.assignment.state);
        Ok(CONVERSIONS.map(|_| {
            let state = states.next().filter(|state| state.is_set())?;
            Some(state.as_bstr().map(ToString::to_string).unwrap_or_default())
        }))
    }

    /// Whether git-lfs is set up, and has no extension that would change its pointers.
    fn has_plain_lfs(&self) -> bool {
        let config = self.library.repo.config_snapshot();
        let mut sections = config
            .plumbing()
            .sections_by_name("lfs")
            .into_iter()
            .flatten();
        let is_lfs = |key| {
            config
                .string(key)
                .is_some_and(|it| it.contains_str("git-lfs"))
        };
        (is_lfs("filter.lfs.process") || is_lfs("filter.lfs.clean"))
            && !sections.any(|section| section.contains_value_name("clean"))
    }
}

fn unreadable(error: impl ToString) -> Error {
    Error::Unreadable(error.to_string())
}

/// What git-lfs's filter prints. That filter would also copy the file into `.git/lfs`.
fn lfs_pointer(file: &mut File, size: u64) -> io::Result<String> {
    let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
    for_each_chunk(file, |chunk| hasher.update(chunk))?;
    let id = hasher.try_finalize().map_err(io::Error::other)?;
    let version = "https://git-lfs.github.com/spec/v1";
    Ok(format!("version {version}\noid sha256:{id}\nsize {size}\n"))
}

/// The id of a file of which at most the line ends change, if it is text and if it is binary.
fn hash_in_chunks(
    file: &mut File,
    size: u64,
    kind: gix::hash::Kind,
    [if_text, if_binary]: [bool; 2],
) -> io::Result<ObjectId> {
    let mut total = Stats::default();
    if if_text {
        for_each_chunk(file, |chunk| {
            if if_binary || total.null == 0 {
                let stats = Stats::from_bytes(chunk);
                total.null += stats.null;
                total.lone_cr += stats.lone_cr;
                total.crlf += stats.crlf;
                total.printable += stats.printable;
                total.non_printable += stats.non_printable;
            }
        })?;
    }
    let converts = total.crlf > 0 && (if_binary || !total.is_binary());
    let size = size.saturating_sub(if converts { total.crlf as u64 } else { 0 });
    let mut hasher = gix::hash::hasher(kind);
    hasher.update(&gix::objs::encode::loose_header(Blob, size));
    for_each_chunk(file, |chunk| match converts {
        true => hasher.update(&chunk.replace("\r\n", "\n")),
        false => hasher.update(chunk),
    })?;
    hasher.try_finalize().map_err(io::Error::other)
}

/// Reads the file from its start. No chunk ends between a CR and its LF.
fn for_each_chunk(file: &mut File, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    file.rewind()?;
    let mut chunk = Vec::new();
    while file.take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
        let whole = chunk.len() - usize::from(chunk.ends_with(b"\r"));
        take(&chunk[..whole]);
        chunk.drain(..whole);
    }
    take(&chunk);
    Ok(())
}
