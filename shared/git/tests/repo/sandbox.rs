//! A real repo in a sealed directory, and git's own answers to compare ours with.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Once;

use sage_git::{Location, Repo};
use sage_policy::{BlobId, Change, Content, Diff, RepoPath, TreeId};
use sage_staging::Staging;
use sage_tools::git::{self, GitAction};
use sage_tools::{Invocation, Word, WordKind};
use tempfile::TempDir;

const SEALED: [(&str, &str); 4] = [
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("HOME", "/nonexistent"),
    ("XDG_CONFIG_HOME", "/nonexistent"),
];

/// Set in this process for every test, since none of them may have any effect.
const MISLEADING: [(&str, &str); 9] = [
    ("GIT_DIR", "/nonexistent/.git"),
    ("GIT_WORK_TREE", "/nonexistent"),
    ("GIT_INDEX_FILE", "/nonexistent/index"),
    ("GIT_OBJECT_DIRECTORY", "/nonexistent/objects"),
    ("GIT_NAMESPACE", "elsewhere"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "core.hooksPath"),
    ("GIT_CONFIG_VALUE_0", "/nonexistent/hooks"),
];

pub const FILES: &str = "mkdir -p src/deep docs && for f in a.py b.py README.md src/c.py src/d.txt \
    src/deep/e.py docs/f.md; do echo $f > $f; done && printf '*.log\\nbuild/\\n' > .gitignore";

pub struct Sandbox {
    top: TempDir,
    /// The work tree that commands run in and that is read.
    pub root: PathBuf,
}

impl Sandbox {
    /// A repo with one commit of a few files.
    pub fn new() -> Self {
        Self::init("")
    }

    pub fn init(options: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.sh(&format!(
            "git init -qb main --template= {options} && {FILES}"
        ));
        sandbox.sh("git add -A && git commit -qm start");
        sandbox
    }

    pub fn empty() -> Self {
        static SEAL: Once = Once::new();
        SEAL.call_once(|| {
            for (name, value) in SEALED.iter().chain(&MISLEADING) {
                // SAFETY: every test comes here first, and waits until this is done.
                unsafe { std::env::set_var(name, value) };
            }
        });
        let top = TempDir::new().unwrap();
        let root = top.path().canonicalize().unwrap().join("repo");
        fs::create_dir(&root).unwrap();
        fs::create_dir(top.path().join("cache")).unwrap();
        Self { top, root }
    }

    /// A path beside the repo.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.top.path().canonicalize().unwrap().join(name)
    }

    pub fn try_sh(&self, script: &str) -> Output {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script])
            .current_dir(&self.root)
            .env_clear()
            .envs(SEALED);
        shell.env("PATH", std::env::var_os("PATH").unwrap());
        shell.envs([
            ("GIT_EDITOR", "true"),
            ("GIT_TEST_FSYNC", "0"),
            ("GIT_ALLOW_PROTOCOL", "file"),
        ]);
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "Test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        shell.output().expect("`sh` is needed")
    }

    #[track_caller]
    pub fn bytes(&self, script: &str) -> Vec<u8> {
        let output = self.try_sh(script);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}\n{said}");
        output.stdout
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        String::from_utf8_lossy(&self.bytes(script))
            .trim()
            .to_owned()
    }

    pub fn location(&self) -> Location {
        sage_git::locate(&self.root).unwrap()
    }

    pub fn open(&self) -> Repo {
        Repo::open(&self.location(), Some(&self.outside("cache"))).unwrap()
    }

    /// The repo through gix, and through the `git` program.
    pub fn both(&self) -> [(&'static str, Repo); 2] {
        let program = Repo::open_without_gix(&self.location(), None);
        [("gix", self.open()), ("program", program)]
    }

    pub fn head(&self) -> TreeId {
        TreeId(self.sh("git rev-parse -q --verify 'HEAD^{tree}' || git mktree </dev/null"))
    }

    /// Git's diff of `old` and the tree that `new` prints, less the deletions of files that stay.
    fn recorded(&self, old: &TreeId, new: &str) -> Diff {
        let script = format!(
            "new=$({new}) && git diff-tree -r -z --ignore-submodules=none {} $new",
            old.0
        );
        let output = self.bytes(&script);
        let records: Vec<_> = output.split(|&byte| byte == 0).collect();
        let mut diff = Diff::new();
        for record in records.chunks_exact(2) {
            let fields: Vec<_> = str::from_utf8(record[0]).unwrap().split(' ').collect();
            let [old, new] = [fields[2], fields[3]].map(|id| match id.trim_matches('0') {
                "" => Content::Absent,
                _ => Content::Blob(BlobId::new(id.to_owned())),
            });
            let path = RepoPath::from_bytes(record[1]);
            if old != new && !(new == Content::Absent && self.stays(&path)) {
                diff.insert(path, Change { old, new });
            }
        }
        diff
    }

    fn stays(&self, path: &RepoPath) -> bool {
        let file = path.on_disk(&self.root);
        let is_reached = file.parent().unwrap().canonicalize().ok().as_deref() == file.parent();
        is_reached && (file.is_file() || file.is_symlink() || file.join(".git").exists())
    }

    /// Holds both snapshots to what `git add -A` makes of a copy of the index, and returns the
    /// changed paths.
    #[track_caller]
    pub fn check_snapshot(&self, story: &str) -> Vec<String> {
        let git_dir = self.location().common_dir;
        let before = stamps(&git_dir);
        let snapshots = self
            .both()
            .map(|(name, repo)| (name, repo.snapshot().unwrap()));
        assert_eq!(stamps(&git_dir), before, "wrote under .git: {story}");
        let head = self.head();
        let all_added = format!(
            "export GIT_INDEX_FILE={copy}; rm -f {copy}; cp -p {index} {copy}; git add -A >&2 && git write-tree",
            copy = self.outside("index").display(),
            index = self.location().git_dir.join("index").display(),
        );
        let expected = self.recorded(&head, &all_added).into_iter();
        let expected: BTreeMap<_, _> = expected.map(|(path, change)| (path, change.new)).collect();
        for (name, snapshot) in snapshots {
            assert_eq!(snapshot.head, head, "{name}: {story}");
            assert_eq!(
                snapshot.changes,
                expected.clone().into_iter().collect(),
                "snapshot by {name}: {story}"
            );
        }
        names(expected.keys())
    }

    /// Predicts `line`, runs it, and compares. Returns the changed paths, or `None` if git refused.
    #[track_caller]
    pub fn check_line(&self, line: &str, story: &str) -> Option<Vec<String>> {
        let steps = self.steps(line);
        let predicted = self
            .both()
            .map(|(name, repo)| (name, repo.predict(&steps).unwrap()));
        let head = self.head();
        if !self.try_sh(line).status.success() {
            return None;
        }
        let expected = self.recorded(&head, "echo HEAD");
        for (name, mut predicted) in predicted {
            for (path, change) in &mut predicted {
                let real = expected
                    .get(path)
                    .filter(|real| real.new != Content::Absent);
                if let Some(real) = real.filter(|_| change.new == Content::Unseen) {
                    change.new = real.new.clone();
                }
            }
            assert_eq!(predicted, expected, "predicted by {name}: {story}\n{line}");
        }
        Some(names(expected.keys()))
    }

    /// The steps of commands joined by `&&`, whose words hold no spaces.
    pub fn steps(&self, line: &str) -> Vec<Staging> {
        let mut dir = self.root.clone();
        let mut steps = Vec::new();
        for command in line.split(" && ") {
            let call = Invocation {
                words: command.split_whitespace().map(word).collect(),
                dir: Some(dir.clone()),
                ..Invocation::default()
            };
            let last = call.path(call.words.last().unwrap()).unwrap_or_default();
            let target = || vec![RepoPath::within(&self.root, &last).unwrap()];
            match call.program() {
                "cd" => dir = last,
                "echo" => steps.push(Staging::Wrote(target())),
                "rm" => steps.push(Staging::Removed(target())),
                _ => match git::read(&call).action {
                    GitAction::Commit { staging, .. } | GitAction::Stage(staging) => {
                        steps.push(staging)
                    }
                    GitAction::Quiet => {}
                    other => panic!("{command}: {other:?}"),
                },
            }
        }
        steps
    }
}

fn word(text: &str) -> Word {
    match text.strip_prefix('\'') {
        Some(quoted) => Word::literal(quoted.trim_end_matches('\'')),
        None if text.contains(['*', '?', '[']) => Word {
            text: text.to_owned(),
            kind: WordKind::Glob,
        },
        None if text.contains('$') => Word::computed(text),
        None => Word::literal(text),
    }
}

pub fn names<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<String> {
    paths
        .into_iter()
        .map(|path| path.as_str().to_owned())
        .collect()
}

/// Every file beneath `dir`, with what a write would change. Any git that reads a split index
/// touches the shared one, so times are left out.
fn stamps(dir: &Path) -> BTreeMap<PathBuf, (u64, u64)> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(dir).unwrap().flatten() {
        let metadata = entry.metadata().unwrap();
        if metadata.is_dir() {
            files.extend(stamps(&entry.path()));
        }
        files.insert(entry.path(), (metadata.ino(), metadata.len()));
    }
    files
}
