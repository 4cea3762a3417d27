//! Where a command runs: the repo, and the person's home.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use sage_git::Location;
use sage_policy::text::one_line;

use crate::Error;
use crate::files::resolved;

pub struct InstallPlace {
    repo: Option<Location>,
    home: Option<PathBuf>,
    /// Whether the command was given below the work tree's root.
    pub in_subdirectory: bool,
}

/// How git sees a file of the work tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Committed,
    /// Tracked, and not as in HEAD.
    Changed,
    Untracked,
    Ignored,
}

impl InstallPlace {
    pub fn of(dir: &Path) -> Self {
        let repo = sage_git::locate(dir);
        let dir = dunce::canonicalize(dir).ok();
        Self {
            in_subdirectory: repo
                .as_ref()
                .is_some_and(|it| Some(&it.work_tree) != dir.as_ref()),
            repo,
            home: env::home_dir().filter(|home| home.is_absolute()),
        }
    }

    /// A file of the work tree as a word for `git add`, from where the person is.
    pub fn pathspec(&self, path: &Path) -> String {
        let top = if self.in_subdirectory { ":/" } else { "" };
        sage_policy::text::shell_word(&format!("{top}{}", self.show(path)))
    }

    pub fn repo(&self) -> Result<&Location, Error> {
        self.repo.as_ref().ok_or_else(|| {
            Error::new("this directory is not in a git repository")
                .hint("change to one, or run `git init` here")
        })
    }

    pub fn root(&self) -> Result<&Path, Error> {
        Ok(&self.repo()?.work_tree)
    }

    pub fn home(&self) -> Result<&Path, Error> {
        let home = self.home.as_deref();
        home.ok_or_else(|| Error::new("cannot find your home directory").hint("set HOME"))
    }

    /// `path` as it is named from the repo's root, with `/` between its parts.
    fn in_repo(&self, path: &Path) -> Option<String> {
        Some(slashed(path.strip_prefix(self.root().ok()?).ok()?))
    }

    /// As [`Self::in_repo`], also for a path in the main checkout of a linked worktree.
    pub fn in_a_checkout(&self, path: &Path) -> Option<String> {
        let in_main = || path.strip_prefix(&self.repo.as_ref()?.main_work_tree).ok();
        self.in_repo(path).or_else(|| in_main().map(slashed))
    }

    /// The shortest plain name for `path`.
    pub fn show(&self, path: &Path) -> String {
        let in_home = || {
            let rest = path.strip_prefix(self.home.as_ref()?).ok()?;
            Some(format!("~/{}", slashed(rest)))
        };
        let name = self.in_repo(path).or_else(in_home);
        one_line(&name.unwrap_or_else(|| path.display().to_string()))
    }

    /// `None` for a file outside the work tree, or if git cannot be asked.
    pub fn standing(&self, path: &Path) -> Option<Standing> {
        let repo = self.repo.as_ref()?;
        if path.starts_with(&repo.common_dir) {
            return None;
        }
        let name = self.in_repo(path)?;
        let holds = |args: &[&str]| Some(self.git(args, &name)?.status.success());
        Some(if holds(&["ls-files", "--error-unmatch"])? {
            match holds(&["diff", "--quiet", "--no-ext-diff", "HEAD"])? {
                true => Standing::Committed,
                false => Standing::Changed,
            }
        } else if holds(&["check-ignore", "--quiet"])? {
            Standing::Ignored
        } else {
            Standing::Untracked
        })
    }

    /// Fails if a sparse checkout leaves out any of these files, though git tracks it.
    pub fn check_not_left_out(&self, paths: &[&Path]) -> Result<(), Error> {
        let is_left_out = |name: &String| {
            let listed = self.git(&["ls-files", "-t"], name);
            listed.is_some_and(|listed| listed.stdout.starts_with(b"S "))
        };
        let absent = paths.iter().filter(|path| path.symlink_metadata().is_err());
        let names = absent.filter_map(|path| self.in_repo(path));
        let names: Vec<_> = names.filter(is_left_out).collect();
        if names.is_empty() {
            return Ok(());
        }
        let dirs = names
            .iter()
            .map(|name| name.rsplit_once('/').map_or(&**name, |it| it.0));
        let (dirs, names) = (Vec::from_iter(dirs).join(" "), names.join(" and "));
        let text = format!("the sparse checkout leaves out {names}, which git tracks");
        Err(Error::new(text).hint(format!("at the root: git sparse-checkout add {dirs}")))
    }

    fn git(&self, args: &[&str], name: &str) -> Option<Output> {
        let mut git = Command::new("git");
        git.current_dir(&self.repo.as_ref()?.work_tree);
        git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
        git.args(args).args(["--", name]).output().ok()
    }

    pub fn tracks(&self, path: &Path) -> bool {
        let standing = self.standing(path);
        matches!(standing, Some(Standing::Committed | Standing::Changed))
    }
}

fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// Whether `path`, with links followed, is in the repo's work trees or its git directory.
pub fn is_in_repo(repo: &Location, path: &Path) -> bool {
    let real = resolved(path);
    let bounds = [&repo.work_tree, &repo.main_work_tree, &repo.common_dir];
    bounds.iter().any(|dir| real.starts_with(resolved(dir)))
}
