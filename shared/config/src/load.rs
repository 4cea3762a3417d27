//! Finds the files, and lays the repo's settings over the user's.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::ProblemList;
use crate::trust::{HookCommands, Store};
use crate::{Config, Error, PATH, Problem, Recover, Result, decode, read};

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

/// The user's defaults, then the work tree's file, or the main work tree's if it has none.
pub fn load(work_tree: &Path, main_work_tree: &Path) -> Loaded {
    Loader::new(user_dir()).load(work_tree, main_work_tree)
}

/// As [`load`], with the repo's text given: a remembered config, or an edit that is being judged.
pub fn load_text(main_work_tree: &Path, text: &str) -> Loaded {
    Loader::new(user_dir()).load_text(main_work_tree, text)
}

/// Trusts the settings that make hooks run the repo's commands, and returns them as lines to show.
pub fn trust(work_tree: &Path, main_work_tree: &Path) -> Result<Vec<String>> {
    Loader::new(user_dir()).trust(work_tree, main_work_tree)
}

/// Takes back all trust in the repo, whichever work tree it was given in. False if there was none.
pub fn revoke(main_work_tree: &Path) -> Result<bool> {
    Loader::new(user_dir()).revoke(main_work_tree)
}

/// The directory of the user's own `config.yaml`, and of what they trust.
pub fn user_dir() -> Option<PathBuf> {
    // A relative path would lead into the repo, which could then trust itself.
    let dir = |name| Some(PathBuf::from(env::var_os(name)?)).filter(|dir| dir.is_absolute());
    let base = dir("XDG_CONFIG_HOME")
        .or_else(|| cfg!(windows).then(|| dir("APPDATA"))?)
        .or_else(|| Some(dir("HOME")?.join(".config")));
    Some(base?.join("sage-verify"))
}

/// The functions above for a given user directory, so that nothing depends on the environment.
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

    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.migrates = false;
        self
    }

    pub fn load(&self, work_tree: &Path, main_work_tree: &Path) -> Loaded {
        let mut loaded = self.defaults();
        // With no file of its own, a repo may still have a manifest whose commands need trust.
        let found = repo_text(work_tree, main_work_tree, &mut loaded.problems);
        let (file, text) = found
            .as_ref()
            .map_or((PATH.as_ref(), ""), |it| (it.0.as_path(), &it.1));
        self.lay_over(&mut loaded, [work_tree, main_work_tree], file, text);
        loaded.text = found.map(|(_, text)| text);
        loaded
    }

    pub fn load_text(&self, main_work_tree: &Path, text: &str) -> Loaded {
        let mut loaded = self.defaults();
        let reader = Self::new(self.user_dir.clone()).read_only();
        reader.lay_over(&mut loaded, [main_work_tree; 2], PATH.as_ref(), text);
        loaded.text = Some(text.to_owned());
        loaded
    }

    pub fn trust(&self, work_tree: &Path, main_work_tree: &Path) -> Result<Vec<String>> {
        let (mut config, mut problems) = (Config::default(), Vec::new());
        let mut merged = self.defaults().config;
        if let Some((file, text)) = repo_text(work_tree, main_work_tree, &mut problems) {
            apply(&file, &text, &mut config, &mut problems);
            apply(&file, &text, &mut merged, &mut Vec::new());
        }
        // A person should not vouch for a file that does not say what they think it says.
        if let Some(problem) = problems.into_iter().next() {
            return Err(Error::Invalid(problem));
        }
        let commands = HookCommands::of(&config, work_tree, merged.recover == Recover::Run);
        self.store(main_work_tree)?.grant(work_tree, &commands)?;
        Ok(commands.lines())
    }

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
            apply(&file, &text, &mut loaded.config, &mut loaded.problems);
        }
        loaded
    }

    fn lay_over(
        &self,
        loaded: &mut Loaded,
        [work_tree, main]: [&Path; 2],
        file: &Path,
        text: &str,
    ) {
        let own = loaded.config.clone();
        apply(file, text, &mut loaded.config, &mut loaded.problems);
        let runs_tests = loaded.config.recover == Recover::Run;
        if runs_tests || !loaded.config.pre_verify.is_empty() {
            // Trust is in what the repo says, whatever the user's defaults are by now.
            let mut alone = Config::default();
            apply(file, text, &mut alone, &mut Vec::new());
            let commands = HookCommands::of(&alone, work_tree, runs_tests);
            let grants = |store: Store| store.grants(&commands, self.migrates);
            loaded.untrusted = commands.exceed(&own) && !self.store(main).is_ok_and(grants);
            if loaded.untrusted {
                commands.withhold(&mut loaded.config, own);
            }
        }
    }
}

fn apply(file: &Path, text: &str, config: &mut Config, problems: &mut Vec<Problem>) {
    let earlier = problems.len();
    read::apply(text, config, &mut ProblemList { file, problems });
    problems[earlier..].sort_by_key(|problem| problem.line);
}

/// The name by which to speak of the repo's file, and its text.
fn repo_text(
    work_tree: &Path,
    main_work_tree: &Path,
    problems: &mut Vec<Problem>,
) -> Option<(PathBuf, String)> {
    if let Some(text) = text_of(&work_tree.join(PATH), PATH.as_ref(), problems) {
        return Some((PATH.into(), text));
    }
    let file = (main_work_tree != work_tree).then(|| main_work_tree.join(PATH))?;
    text_of(&file, &file, problems).map(|text| (file, text))
}

fn text_of(path: &Path, file: &Path, problems: &mut Vec<Problem>) -> Option<String> {
    let mut report = ProblemList { file, problems };
    match sage_text::read_bytes(path, FILE_BYTES).map(|bytes| decode(&bytes)) {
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
