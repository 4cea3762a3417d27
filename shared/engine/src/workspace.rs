//! A work tree with its config and its ledger, as one session sees it.

use std::cell::{OnceCell, RefCell};
use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use sage_command::{Context, Line};
use sage_config::{Config, Loaded};
use sage_git::{Location, Repo};
use sage_policy::{Entry, Record, RepoPath, SessionId, ShellDir, Snapshot};
use sage_runner::Disk;
use sage_state::{Ledger, Session, digest, now};

use crate::{Error, Result, hook};

/// The time that a hook has once it needs git.
const GIT_DEADLINE: Duration = Duration::from_secs(25);

pub struct Workspace {
    /// The work tree's root. Outside a repo, the directory that has the config.
    pub root: PathBuf,
    pub ledger: Ledger,
    pub(crate) location: Option<Location>,
    pub(crate) session: Option<SessionId>,
    /// Whether nothing may be written, not even a cache.
    pub(crate) read_only: bool,
    state: OnceCell<Session>,
    loaded: OnceCell<Loaded>,
    repo: OnceCell<Repo>,
    snapshot: RefCell<Option<Rc<Snapshot>>>,
}

/// The session of a payload that names none.
pub(crate) fn unnamed() -> SessionId {
    SessionId::Unnamed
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
                .for_a_hook(),
            root,
            location,
            session,
            read_only: false,
            state: OnceCell::new(),
            loaded: OnceCell::new(),
            repo: OnceCell::new(),
            snapshot: RefCell::new(None),
        }
    }

    pub fn main_root(&self) -> &Path {
        let location = self.location.as_ref();
        location.map_or(&self.root, |location| &location.main_work_tree)
    }

    pub(crate) fn session_id(&self) -> SessionId {
        self.session.clone().unwrap_or_else(unnamed)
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
            let loaded = sage_config::load(&self.root, self.main_root());
            let vanished = loaded.text.is_none() && loaded.problems.is_empty();
            match vanished.then(|| self.state().config.as_ref()).flatten() {
                Some(text) => sage_config::load_text(self.main_root(), text),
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

    /// What is wrong with the config.
    pub(crate) fn problems(&self) -> Vec<String> {
        let loaded = self.loaded();
        let untrusted = (loaded.untrusted && self.is_on()).then(|| {
            "`pre_verify` and `recover: run` in this repo's config take effect only after you run \
             `sage-verify trust`"
                .to_owned()
        });
        let problems = loaded.problems.iter().map(ToString::to_string);
        problems.chain(untrusted).collect()
    }

    /// The problems that the person has not been told of in this session, as one message.
    pub(crate) fn news_for_person(&self) -> Option<String> {
        let key = |problem: &String| digest(problem.as_bytes());
        let mut news = self.problems();
        news.retain(|problem| !self.state().reported.contains(&key(problem)));
        if news.is_empty() {
            return None;
        }
        // A user's own broken config must not leave a ledger in every directory.
        if self.is_on() || self.loaded().text.is_some() {
            let _ = self.update(|session| {
                news.retain(|problem| !session.reported.contains(&key(problem)));
                session.reported.extend(news.iter().map(key));
            });
        }
        let lines: Vec<_> = news.iter().map(|n| format!("sage-verify: {n}")).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub(crate) fn repo(&self) -> Result<&Repo> {
        if let Some(repo) = self.repo.get() {
            return Ok(repo);
        }
        hook::allow(GIT_DEADLINE);
        let repo = self.open_repo()?;
        Ok(self.repo.get_or_init(|| repo))
    }

    fn open_repo(&self) -> Result<Repo> {
        let location = self.location.as_ref().ok_or(Error::NoRepo)?;
        let cache = self.ledger.cache_dir().filter(|_| !self.read_only);
        Ok(Repo::open(location, cache.as_deref())?)
    }

    /// The work tree as it was when first asked for.
    pub(crate) fn snapshot(&self) -> Result<Rc<Snapshot>> {
        if let Some(snapshot) = &*self.snapshot.borrow() {
            return Ok(snapshot.clone());
        }
        let snapshot = Rc::new(self.repo()?.snapshot()?);
        Ok(self.snapshot.borrow_mut().insert(snapshot).clone())
    }

    /// The same workspace with nothing remembered, for after something has run in it.
    pub(crate) fn reopened(&self) -> Self {
        Self::at(&self.root, self.session.clone())
    }

    pub(crate) fn path(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::within(&self.root, path).or_else(|| RepoPath::within(&self.root, &resolve(path)))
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

    /// Adds a record, and tells whether it was new.
    pub(crate) fn record(&self, key: Option<String>, record: Record) -> Result<bool> {
        Ok(self.ledger.append(&Entry {
            at: now(),
            session: self.session.clone(),
            key,
            record,
        })?)
    }

    /// Reads a line with the commands that the config and the manifest declare.
    pub(crate) fn read_line(&self, text: &str, dir: &Path) -> Result<Line> {
        self.with_context(|context| read_line(text, dir, context))
    }

    /// Reads a line without opening the config, which is enough to find commits and writers.
    pub(crate) fn skim_line(&self, text: &str, dir: &Path) -> Result<Line> {
        let home = env::home_dir();
        read_line(text, dir, &self.context(home.as_deref()))
    }

    pub(crate) fn with_context<T>(&self, read: impl FnOnce(&Context) -> T) -> T {
        let mut test_commands = self.config().test_commands.clone();
        for recipe in sage_runner::manifest(&self.root).unwrap_or_default() {
            let dir = sage_policy::text::shell_word(recipe.dir.as_str());
            test_commands.extend(
                recipe
                    .test
                    .into_iter()
                    .map(|test| match recipe.dir.is_root() {
                        true => test,
                        false => format!("cd {dir} && {test}"),
                    }),
            );
        }
        let home = env::home_dir();
        read(&Context {
            test_commands: &test_commands,
            formatters: &self.config().formatters,
            ..self.context(home.as_deref())
        })
    }

    fn context<'a>(&'a self, home: Option<&'a Path>) -> Context<'a> {
        Context {
            files: &Disk,
            test_commands: &[],
            formatters: &[],
            root: Some(&self.root),
            home,
            depth: 0,
        }
    }
}

fn read_line(text: &str, dir: &Path, context: &Context) -> Result<Line> {
    let alias = |at: Option<&Path>, name: &str| {
        let location = sage_git::locate(at.unwrap_or(dir))?;
        Repo::open(&location, None).ok()?.alias(name)
    };
    Ok(sage_command::read_line(text, dir, context, &alias)?)
}
