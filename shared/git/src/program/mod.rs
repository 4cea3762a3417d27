//! The `git` program, for what gix cannot read.

mod hashing;
mod objects;
mod output;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use gix::bstr::ByteSlice;
use sage_policy::{BlobId, Change, CommitId, Content, Diff, RepoPath, TreeId};

use crate::backend::{Backend, Candidate, Slot, Staged};
use crate::{Error, Location, Result, disk};
pub use objects::{Blob, Objects};
use output::{candidate, raw_diff, records, split, text};

/// The variables that tie a child to a repo: those of `git rev-parse --local-env-vars`, present and
/// past, and the namespace.
pub const REPO_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const PATHSPEC_VARIABLES: &[&str] = &[
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
];

/// Git would otherwise refresh the index, start the repo's file monitor, and refuse to hash a file
/// with mixed line endings.
const READ_ONLY: &str = "--no-optional-locks -c core.fsmonitor=false -c core.safecrlf=false";

pub struct Program {
    work_tree: PathBuf,
    runs: Cell<usize>,
}

/// One run of git.
#[derive(Default)]
struct GitCommand<'a> {
    /// The command and its options, parted by spaces.
    words: &'a str,
    operands: &'a [&'a OsStr],
    input: &'a [u8],
    index_file: Option<&'a Path>,
    /// Whether status 1 means only that there is nothing to report.
    may_find_nothing: bool,
}

impl Program {
    pub fn new(location: &Location) -> Self {
        Self {
            work_tree: location.work_tree.clone(),
            runs: Cell::new(0),
        }
    }

    pub fn runs(&self) -> usize {
        self.runs.get()
    }

    pub fn resolve(&self, revision: &str) -> Result<Option<TreeId>> {
        let Some(object) = self.object_id(revision)? else {
            return Ok(None);
        };
        Ok(self.object_id(&format!("{object}^{{tree}}"))?.map(TreeId))
    }

    pub fn blob(&self, id: &BlobId) -> Result<String> {
        Ok(text(&self.look_up("cat-file blob", &id.0)?))
    }

    /// The ids of the trees that hold the stashes' untracked files.
    pub fn stashed_untracked(&self) -> Result<Vec<TreeId>> {
        let parents = text(&self.read(
            "log --walk-reflogs --no-show-signature --format=%P refs/stash --",
            &[],
        )?);
        let commits = parents.lines().filter_map(|line| line.split(' ').nth(2));
        commits
            .map(|id| self.tree_of(Some(&CommitId(id.to_owned()))))
            .collect()
    }

    /// HEAD's reflog as lines of `ID MESSAGE`, newest first.
    pub fn reflog(&self) -> Result<String> {
        let words = "log --walk-reflogs --no-show-signature --format=%H%x20%gs HEAD --";
        Ok(text(&self.read(words, &[])?))
    }

    fn object_id(&self, name: &str) -> Result<Option<String>> {
        if name.starts_with('-') {
            return Ok(None);
        }
        let id = self.look_up("rev-parse --quiet --verify", name)?;
        Ok((!id.is_empty()).then(|| text(id.trim_ascii())))
    }

    fn look_up(&self, words: &str, name: &str) -> Result<Vec<u8>> {
        self.run(GitCommand {
            words,
            operands: &[name.as_ref()],
            may_find_nothing: true,
            ..GitCommand::default()
        })
    }

    pub fn feed(&self, words: &str, input: &[u8]) -> Result<Vec<u8>> {
        self.run(GitCommand {
            words,
            input,
            ..GitCommand::default()
        })
    }

    pub fn read(&self, words: &str, operands: &[&OsStr]) -> Result<Vec<u8>> {
        self.run(GitCommand {
            words,
            operands,
            ..GitCommand::default()
        })
    }

    fn run(&self, call: GitCommand) -> Result<Vec<u8>> {
        self.runs.set(self.runs.get() + 1);
        let mut git = Command::new("git");
        for name in REPO_VARIABLES.iter().chain(PATHSPEC_VARIABLES) {
            git.env_remove(name);
        }
        git.envs(call.index_file.map(|file| ("GIT_INDEX_FILE", file)));
        git.env("GIT_NO_LAZY_FETCH", "1")
            .current_dir(&self.work_tree);
        git.args(READ_ONLY.split(' '))
            .args(call.words.split(' '))
            .args(call.operands);
        git.stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = git.spawn().map_err(Error::Start)?;
        let stdin = child.stdin.take().filter(|_| !call.input.is_empty());
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                // If git stops reading, its status tells why.
                scope.spawn(move || stdin.write_all(call.input));
            }
            child.wait_with_output().map_err(Error::Start)
        })?;
        match output.status.code() {
            Some(0) => Ok(output.stdout),
            Some(1) if call.may_find_nothing => Ok(Vec::new()),
            _ => Err(Error::Failed {
                command: call.words.to_owned(),
                message: match output.stderr.trim_ascii() {
                    [] => output.status.to_string(),
                    message => text(message),
                },
            }),
        }
    }

    fn list_tree(
        &self,
        words: &str,
        tree: &TreeId,
        path: &RepoPath,
    ) -> Result<Vec<(RepoPath, BlobId)>> {
        let listing = self.read(words, &[tree_name(tree)?, literal(path).as_ref()])?;
        let files = records(&listing).filter_map(|record| {
            let (fields, path) = record.split_once_str("\t")?;
            let [_mode, kind, id] = split(fields)?;
            (kind != b"tree").then(|| (RepoPath::from_bytes(path), BlobId::new(text(id))))
        });
        Ok(files.collect())
    }
}

impl Backend for Program {
    fn head_commit(&self) -> Result<Option<CommitId>> {
        Ok(self.object_id("HEAD")?.map(CommitId))
    }

    fn tree_of(&self, commit: Option<&CommitId>) -> Result<TreeId> {
        let id = match commit {
            Some(CommitId(id)) => {
                self.read("rev-parse --verify", &[format!("{id}^{{tree}}").as_ref()])
            }
            None => self.read("hash-object -t tree --stdin", &[]),
        };
        Ok(TreeId(text(id?.trim_ascii())))
    }

    fn diff(&self, old: &TreeId, new: &TreeId) -> Result<Diff> {
        let words = "diff-tree -r -z --raw --no-abbrev --no-renames --ignore-submodules=none";
        let output = self.read(words, &[tree_name(old)?, tree_name(new)?, "--".as_ref()])?;
        let changes = raw_diff(&output).map(|staged| {
            let (old, new) = (staged.head, staged.index.content());
            (staged.path, Change { old, new })
        });
        Ok(changes.collect())
    }

    fn content(&self, tree: &TreeId, path: &RepoPath) -> Result<Content> {
        let found = self.list_tree("ls-tree -z", tree, path)?.pop();
        Ok(found.map_or(Content::Absent, |(_, id)| Content::Blob(id)))
    }

    fn files(&self, tree: &TreeId, path: &RepoPath) -> Result<Vec<(RepoPath, BlobId)>> {
        self.list_tree("ls-tree -z -r", tree, path)
    }

    fn staged(&self, head: &TreeId, index_file: Option<&Path>) -> Result<Vec<Staged>> {
        let output = self.run(GitCommand {
            words: "diff-index --cached -z --raw --no-abbrev --no-renames \
                    --ignore-submodules=none --ita-invisible-in-index",
            operands: &[tree_name(head)?, "--".as_ref()],
            index_file,
            ..GitCommand::default()
        })?;
        Ok(raw_diff(&output).collect())
    }

    fn candidates(&self) -> Result<Vec<Candidate>> {
        let words = "status --porcelain=v2 -z -uall --no-renames --ignore-submodules=dirty";
        let mut candidates = Vec::new();
        for record in records(&self.read(words, &[])?) {
            let Some(mut candidate) = candidate(record) else {
                continue;
            };
            // An intent to add a file that is gone again looks like a deleted, empty file.
            if let Slot::Blob(BlobId(id)) = &candidate.index
                && record.starts_with(b"1 .D")
                && gix::ObjectId::from_hex(id.as_bytes())?.is_empty_blob()
                && self
                    .object_id(&format!("HEAD:{}", candidate.path.as_str()))?
                    .is_none()
            {
                candidate.index = Slot::Intent;
            }
            candidates.push(candidate);
        }
        Ok(candidates)
    }

    fn hash(&self, files: &[&RepoPath], _: Instant) -> Result<Vec<Option<BlobId>>> {
        hashing::hash(self, files)
    }

    fn excluded(&self, paths: &[&RepoPath]) -> Result<Vec<bool>> {
        // The `./` keeps a leading colon from being read as magic.
        let name = |path: &RepoPath| [b"./", &*disk::bytes(path)].concat();
        let names: Vec<_> = paths.iter().copied().map(name).collect();
        let output = self.run(GitCommand {
            words: "check-ignore --no-index -z --stdin",
            input: &names.join(&0),
            may_find_nothing: true,
            ..GitCommand::default()
        })?;
        let excluded: BTreeSet<_> = records(&output).collect();
        Ok(names
            .iter()
            .map(|name| excluded.contains(&name[..]))
            .collect())
    }

    fn is_tracked(&self, path: &RepoPath) -> Result<bool> {
        Ok(!self
            .read("ls-files -z --", &[literal(path).as_ref()])?
            .is_empty())
    }

    fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .look_up("config -z --get", key)?
            .strip_suffix(b"\0")
            .map(text))
    }

    fn hooks_path(&self) -> Result<Option<(PathBuf, bool)>> {
        let output = self.look_up("config -z --show-scope --type=path --get", "core.hooksPath")?;
        Ok(output
            .strip_suffix(b"\0")
            .and_then(|found| found.split_once_str("\0"))
            .map(|(scope, path)| {
                let is_local = scope == b"local" || scope == b"worktree";
                (path.to_path_lossy().into_owned(), !is_local)
            }))
    }
}

/// A tree's id may come from a ledger, and must not reach git as an option.
fn tree_name(tree: &TreeId) -> Result<&OsStr> {
    gix::ObjectId::from_hex(tree.0.as_bytes())?;
    Ok(tree.0.as_ref())
}

fn literal(path: &RepoPath) -> std::ffi::OsString {
    let spec = [b":(literal)./", &*disk::bytes(path)].concat();
    spec.to_os_str_lossy().into_owned()
}
