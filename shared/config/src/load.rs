//! Finds the files, and lays the repo's settings over the user's.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::ProblemList;
use crate::trust::{HookCommands, Store};
use crate::{Config, Error, PATH, Problem, Recover, Result, read};

pub(crate) const FILE_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    pub config: Config,
    /// To be shown even when enforcement is off, since one of them may be why.
    pub problems: Vec<Problem>,
    /// The repo's file, if there is one that can be read.
    pub text: Option<String>,
    /// The repo has commands that hooks would run, and lacks trust. `config` runs none of them.
    pub untrusted: bool,
}

/// The directory that a variable names. A relative path is ignored: it would lead into the repo,
/// which could then trust itself.
pub fn dir_from_env(variable: &str) -> Option<PathBuf> {
    Some(PathBuf::from(env::var_os(variable)?)).filter(|dir| dir.is_absolute())
}

/// The directory of the user's own `config.yaml`, and of what they trust.
pub fn user_dir() -> Option<PathBuf> {
    let base = dir_from_env("XDG_CONFIG_HOME")
        .or_else(|| cfg!(windows).then(|| dir_from_env("APPDATA"))?)
        .or_else(|| Some(dir_from_env("HOME")?.join(".config")));
    Some(base?.join("sage-verify"))
}

/// Reads the settings, and keeps the trust, of the user who has this directory.
pub struct Loader {
    user_dir: Option<PathBuf>,
    /// Whether loading may bring a record of trust up to date.
    migrates: bool,
}

impl Loader {
    pub fn new(user_dir: Option<PathBuf>) -> Self {
        let migrates = true;
        Self { user_dir, migrates }
    }

    pub fn for_user() -> Self {
        Self::new(user_dir())
    }

    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.migrates = false;
        self
    }

    /// The user's defaults, then the work tree's file, or the main work tree's if it has none.
    pub fn load(&self, work_tree: &Path, main_work_tree: &Path) -> Loaded {
        let mut loaded = self.defaults();
        // With no file of its own, a repo may still have a manifest whose commands need trust.
        let (file, text) = repo_text(work_tree, main_work_tree, &mut loaded.problems);
        loaded.text = text;
        self.lay_over(loaded, &file, work_tree, main_work_tree)
    }

    /// As [`Self::load`], with the repo's text given: a remembered config, or an edit to be judged.
    pub fn load_text(&self, main_work_tree: &Path, text: &str) -> Loaded {
        let mut loaded = self.defaults();
        loaded.text = Some(text.to_owned());
        let reader = Self::new(self.user_dir.clone()).read_only();
        reader.lay_over(loaded, PATH.as_ref(), main_work_tree, main_work_tree)
    }

    /// Trusts the settings that make hooks run the repo's commands, and returns them as lines to show.
    pub fn trust(&self, work_tree: &Path, main_work_tree: &Path) -> Result<Vec<String>> {
        let (mut merged, mut problems) = (self.defaults().config, Vec::new());
        let (file, text) = repo_text(work_tree, main_work_tree, &mut problems);
        let text = text.unwrap_or_default();
        read::apply(&file, &text, &mut merged, &mut problems);
        // A person should not vouch for a file that does not say what they think it says.
        if let Some(problem) = problems.into_iter().next() {
            return Err(Error::Invalid(problem));
        }
        let commands = HookCommands::of(&text, work_tree, merged.recover);
        self.store(main_work_tree)?.grant(work_tree, &commands)?;
        Ok(commands.lines())
    }

    /// Takes back all trust in the repo, whichever work tree it was given in. False if there was none.
    pub fn revoke(&self, main_work_tree: &Path) -> Result<bool> {
        self.store(main_work_tree)?.revoke()
    }

    fn store(&self, main_work_tree: &Path) -> Result<Store> {
        let user_dir = self.user_dir.as_ref().ok_or(Error::NoUserDir)?;
        Ok(Store::new(user_dir, main_work_tree))
    }

    fn defaults(&self) -> Loaded {
        let mut loaded = Loaded::default();
        if let Some(file) = self.user_dir.as_ref().map(|dir| dir.join("config.yaml"))
            && let Some(text) = text_of(&file, &file, &mut loaded.problems)
        {
            read::apply(&file, &text, &mut loaded.config, &mut loaded.problems);
        }
        loaded
    }

    /// Applies `loaded.text`, short of the commands that lack trust.
    fn lay_over(&self, mut loaded: Loaded, file: &Path, work_tree: &Path, main: &Path) -> Loaded {
        let (config, text) = (&mut loaded.config, loaded.text.as_deref().unwrap_or(""));
        let own = config.clone();
        read::apply(file, text, config, &mut loaded.problems);
        if config.recover == Recover::Run || !config.pre_verify.is_empty() {
            let commands = HookCommands::of(text, work_tree, config.recover);
            let grants = |store: Store| store.grants(&commands, self.migrates);
            loaded.untrusted = commands.exceed(&own) && !self.store(main).is_ok_and(grants);
            if loaded.untrusted {
                commands.withhold(config, own);
            }
        }
        loaded
    }
}

/// The name by which to speak of the repo's file, and its text if it has one.
fn repo_text(work_tree: &Path, main: &Path, found: &mut Vec<Problem>) -> (PathBuf, Option<String>) {
    match text_of(&work_tree.join(PATH), PATH.as_ref(), found) {
        None if main != work_tree => {
            let file = main.join(PATH);
            (file.clone(), text_of(&file, &file, found))
        }
        text => (PATH.into(), text),
    }
}

fn text_of(path: &Path, file: &Path, problems: &mut Vec<Problem>) -> Option<String> {
    let mut report = ProblemList { file, problems };
    match sage_text::read_bytes(path, FILE_BYTES).map(|bytes| sage_text::decode(&bytes)) {
        Ok(Ok(text)) => Some(text),
        Ok(Err(error)) => {
            report.add(error.line, error.cause, "save the file as UTF-8");
            Some(error.lossy)
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            None
        }
        Err(error) => {
            let cause = format!("cannot be read: {error}");
            report.add(None, cause, "none of its settings apply until it can");
            None
        }
    }
}
