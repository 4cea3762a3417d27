//! A person's leave for hooks to run a repo's commands, kept outside the repo.
//!
//! The settings themselves are stored, so any change to them ends it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sage_policy::text::one_line;
use serde::{Deserialize, Serialize};

use crate::load::FILE_BYTES;
use crate::{Config, Error, Recover, Result};

const VERSION: u64 = 1;

/// The settings that make a hook run commands.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Powers {
    pre_verify: Vec<String>,
    recover_by_running: bool,
}

impl Powers {
    pub fn of(config: &Config) -> Self {
        Self {
            pre_verify: config.pre_verify.clone(),
            recover_by_running: config.recover == Recover::Run,
        }
    }

    /// Whether these run anything that `own` would not. Running less needs no trust.
    pub fn exceed(&self, own: &Self) -> bool {
        let is_new = |command| !own.pre_verify.contains(command);
        (self.recover_by_running && !own.recover_by_running) || self.pre_verify.iter().any(is_new)
    }

    pub fn restore(self, config: &mut Config) {
        config.pre_verify = self.pre_verify;
        if !self.recover_by_running {
            config.recover = Recover::Tell;
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let commands = self.pre_verify.iter();
        let commands = commands.map(|command| format!("pre_verify: {}", one_line(command)));
        let recover = self.recover_by_running.then(|| "recover: run".to_owned());
        commands.chain(recover).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u64,
    repo: String,
    /// What was last trusted in each work tree. Any of it holds in all of them.
    work_trees: BTreeMap<String, Powers>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// One repo's file, so that trusting two repos at once cannot lose either.
pub struct Store {
    dir: PathBuf,
    file: PathBuf,
    repo: String,
}

impl Store {
    pub fn new(user_dir: &Path, main_work_tree: &Path) -> Self {
        let (dir, repo) = (user_dir.join("trust"), real_name(main_work_tree));
        let file = dir.join(sage_state::digest(repo.as_bytes()) + ".json");
        Self { dir, file, repo }
    }

    pub fn grants(&self, powers: &Powers) -> bool {
        (self.read()).is_ok_and(|trusted| trusted.values().any(|trusted| trusted == powers))
    }

    pub fn grant(&self, work_tree: &Path, powers: &Powers) -> Result<()> {
        let mut work_trees = self.read()?;
        work_trees.insert(real_name(work_tree), powers.clone());
        work_trees.retain(|_, powers| *powers != Powers::default());
        if work_trees.is_empty() {
            return self.revoke().map(drop);
        }
        let record = Record {
            version: VERSION,
            repo: self.repo.clone(),
            work_trees,
        };
        let write = || {
            fs::create_dir_all(&self.dir)?;
            let text = serde_json::to_string_pretty(&record)? + "\n";
            sage_state::write_atomically(&self.file, text.as_bytes())
        };
        write().map_err(|cause| self.error(cause))
    }

    pub fn revoke(&self) -> Result<bool> {
        match fs::remove_file(&self.file) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(self.error(error)),
        }
    }

    /// A file that is missing or damaged trusts nothing.
    fn read(&self) -> Result<BTreeMap<String, Powers>> {
        let bytes = sage_text::read_bytes(&self.file, FILE_BYTES).unwrap_or_default();
        if serde_json::from_slice(&bytes).is_ok_and(|file: Versioned| file.version > VERSION) {
            return Err(Error::Newer(self.file.clone()));
        }
        let record = serde_json::from_slice::<Record>(&bytes).ok();
        let record = record.filter(|record| record.repo == self.repo);
        Ok(record.map(|record| record.work_trees).unwrap_or_default())
    }

    fn error(&self, cause: io::Error) -> Error {
        let path = self.file.clone();
        Error::Io { path, cause }
    }
}

fn real_name(dir: &Path) -> String {
    let real = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
    real.to_string_lossy().into_owned()
}
