//! A work tree with its config and its ledger, as one session sees it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sage_config::{Config, Loaded, Loader};
use sage_git::{Location, Repo, once};
use sage_host::Event;
use sage_policy::{Entry, Millis, Record, RepoPath, SessionId, ShellDir, Snapshot};
use sage_state::{Ledger, Session, now};

use crate::{Error, Result, hook};

/// The time that a hook has once it needs git.
const GIT_DEADLINE: Duration = Duration::from_secs(25);

pub struct Workspace {
    /// The work tree's root. Outside a repo, the directory that has the config.
    pub root: PathBuf,
    pub ledger: Ledger,
    pub(crate) location: Option<Location>,
    pub(crate) session: Option<SessionId>,
    /// The host's id for the subagent that is acting, if one is.
    pub(crate) subagent: Option<String>,
    /// Whether nothing may be written, not even a cache.
    pub(crate) read_only: bool,
    state: OnceCell<Session>,
    loaded: OnceCell<Loaded>,
    repo: OnceCell<Repo>,
    snapshot: OnceCell<Snapshot>,
}

/// The session that a person means: the one given, the host's, or else the latest.
pub fn session_or_latest(given: Option<String>, workspace: &Workspace) -> Option<SessionId> {
    let named = given
        .map(SessionId::new)
        .or_else(sage_host::session_from_env);
    named.or_else(|| workspace.ledger.latest_session())
}

/// `path` with its symlinks resolved, as far as it exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = RepoPath::normalize(path);
    let mut resolved = path.ancestors().filter_map(|existing| {
        let rest = path.strip_prefix(existing).ok()?;
        Some(dunce::canonicalize(existing).ok()?.join(rest))
    });
    RepoPath::normalize(&resolved.next().unwrap_or_else(|| path.clone()))
}

impl Workspace {
    /// Finds the workspace of a directory. It reads neither config nor repo until they are needed.
    pub fn at(dir: &Path, session: Option<SessionId>) -> Self {
        let location = sage_git::locate(dir);
        let root = match &location {
            Some(location) => location.work_tree.clone(),
            None => {
                let has_config = |dir: &&Path| dir.join(sage_config::PATH).is_file();
                resolve(dir.ancestors().find(has_config).unwrap_or(dir))
            }
        };
        Self {
            ledger: Ledger::at(location.as_ref().map_or(&root, |at| &at.main_work_tree))
                .for_a_hook(&root, |root, dir| {
                    sage_git::locate(root)?.stash_holding(dir)
                }),
            root,
            location,
            session,
            subagent: None,
            read_only: false,
            state: OnceCell::new(),
            loaded: OnceCell::new(),
            repo: OnceCell::new(),
            snapshot: OnceCell::new(),
        }
    }

    /// The directory of an event, and the workspace that its session has there.
    pub(crate) fn of_event(event: &Event) -> (&Path, Self) {
        let dir = event.dir.as_deref().unwrap_or(Path::new("."));
        let session = event.session.clone().unwrap_or(SessionId::Unnamed);
        let mut workspace = Self::at(dir, Some(session));
        workspace.subagent.clone_from(&event.subagent);
        (dir, workspace)
    }

    /// The same session's workspace at `dir`, unless that is this one.
    pub(crate) fn other_at(&self, dir: &Path) -> Option<Self> {
        (!self.holds(dir)).then(|| Self {
            read_only: self.read_only,
            subagent: self.subagent.clone(),
            ..Self::at(dir, self.session.clone())
        })
    }

    /// This work tree's value, of a list that has one for each.
    pub(crate) fn own_of<'l, T>(&self, list: &'l [(PathBuf, T)]) -> Option<&'l T> {
        let own = list.iter().find(|(root, _)| *root == self.root);
        own.map(|(_, value)| value)
    }

    pub fn main_root(&self) -> &Path {
        let location = self.location.as_ref();
        location.map_or(&self.root, |location| &location.main_work_tree)
    }

    pub(crate) fn session_id(&self) -> SessionId {
        self.session.clone().unwrap_or(SessionId::Unnamed)
    }

    /// The session as it was when first asked for. Damage and absence are a fresh one.
    pub(crate) fn state(&self) -> &Session {
        self.state.get_or_init(|| {
            let stored = self.session.as_ref().map(|id| self.ledger.session(id));
            stored.and_then(Result::ok).flatten().unwrap_or_default()
        })
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        Ok(self.ledger.update_session(&self.session_id(), change)?)
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        self.loaded.get_or_init(|| {
            let loaded = Loader::for_user().load(&self.root, self.main_root());
            let vanished = loaded.text.is_none() && loaded.problems.is_empty();
            match vanished.then(|| self.state().config.as_ref()).flatten() {
                Some(text) => Loader::for_user().load_text(self.main_root(), text),
                None => loaded,
            }
        })
    }

    pub fn config(&self) -> &Config {
        &self.loaded().config
    }

    /// The master switch. A user's default applies to repos, and not to every stray directory.
    pub fn is_on(&self) -> bool {
        self.config().hard_enforcement && (self.location.is_some() || self.loaded().text.is_some())
    }

    /// Fails in a directory that is neither a repo nor has a config.
    pub fn expect_repo(&self) -> Result<()> {
        let is_stray = self.location.is_none() && self.loaded().text.is_none();
        if is_stray { Err(Error::NoRepo) } else { Ok(()) }
    }

    pub(crate) fn gates_commits(&self) -> bool {
        self.is_on() && self.config().verify_gate
    }

    pub(crate) fn repo(&self) -> Result<&Repo> {
        let location = self.location.as_ref().ok_or(Error::NoRepo)?;
        Ok(once(&self.repo, || {
            hook::extend_deadline(GIT_DEADLINE);
            let cache = self.ledger.cache_dir().filter(|_| !self.read_only);
            Repo::open(location, cache.as_deref())
        })?)
    }

    /// The work tree as it was when first asked for.
    pub(crate) fn snapshot(&self) -> Result<&Snapshot> {
        let repo = self.repo()?;
        Ok(once(&self.snapshot, || repo.snapshot())?)
    }

    /// The same workspace with nothing remembered, for after something has run in it.
    pub(crate) fn reopened(&self) -> Self {
        Self::at(&self.root, self.session.clone())
    }

    pub(crate) fn path(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::within(&self.root, path).or_else(|| RepoPath::within(&self.root, &resolve(path)))
    }

    /// Those of `paths` that lie in the work tree.
    pub(crate) fn paths(&self, paths: &[PathBuf]) -> Vec<RepoPath> {
        let inside = paths.iter().filter_map(|path| self.path(path));
        let in_work_tree = |path: &RepoPath| path.parts().next() != Some(".git");
        inside.filter(in_work_tree).collect()
    }

    /// Whether `dir` lies in this work tree, and not in another that is nested in it.
    pub(crate) fn holds(&self, dir: &Path) -> bool {
        dir == self.root
            || match sage_git::locate(dir) {
                Some(location) => location.work_tree == self.root,
                None => self.location.is_none() && self.path(dir).is_some(),
            }
    }

    pub(crate) fn seen_from(&self, here: &Path) -> ShellDir {
        ShellDir {
            root: self.root.clone(),
            here: resolve(here),
        }
    }

    /// The time for a new record or write. Outside a repo only their order decides, so there it is
    /// later than all the others, even if the clock was set back.
    pub(crate) fn time(&self) -> Millis {
        if self.location.is_some() {
            return now();
        }
        let writes = self.ledger.writes_since(now()).unwrap_or_default();
        let entries = self.ledger.shared().unwrap_or_default();
        let times = writes
            .iter()
            .map(|it| it.at)
            .chain(entries.iter().map(|it| it.at));
        times.map(|at| at + 1).fold(now(), Millis::max)
    }

    /// Adds a record, and tells whether it was new.
    pub(crate) fn record(&self, key: Option<String>, record: Record) -> Result<bool> {
        ::log::debug!("record: {record:?}");
        if let Record::Check(check) = &record {
            crate::same_code::remember(self, check);
        }
        Ok(self.ledger.append(&Entry {
            at: self.time(),
            session: self.session.clone(),
            key,
            record,
        })?)
    }
}
