//! A person's leave for hooks to run a repo's commands, kept outside the repo.
//!
//! The settings themselves are stored, so any change to them ends it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sage_policy::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::load::FILE_BYTES;
use crate::{Config, Error, MANIFESTS, PATH, Recover, Result, read};

const VERSION: u64 = 2;

/// What a repo has hooks run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct HookCommands {
    pre_verify: Vec<String>,
    recover_by_running: bool,
    /// The repo's test commands, if `recover: run` is in force. Version 1 did not store them.
    tests: Option<Vec<String>>,
}

impl HookCommands {
    /// Those of the repo's `text` alone, whatever the user's defaults are by now. `recover` is
    /// the one in force, which may be the user's.
    pub fn of(text: &str, work_tree: &Path, recover: Recover) -> Self {
        let mut repo = Config::default();
        read::apply(PATH.as_ref(), text, &mut repo, &mut Vec::new());
        let tests = || [repo.test_commands, manifest_tests(work_tree)].concat();
        Self {
            pre_verify: repo.pre_verify,
            recover_by_running: repo.recover == Recover::Run,
            tests: Some((recover == Recover::Run).then(tests).unwrap_or_default()),
        }
    }

    /// Whether these run anything that the user's `own` settings would not.
    pub fn exceed(&self, own: &Config) -> bool {
        let mut checks = self.pre_verify.iter();
        (self.recover_by_running && own.recover != Recover::Run)
            || checks.any(|it| !own.pre_verify.contains(it))
            || self.has_tests_beyond(own)
    }

    fn has_tests_beyond(&self, own: &Config) -> bool {
        let mut tests = self.tests.iter().flatten();
        tests.any(|command| !own.test_commands.contains(command))
    }

    /// Takes these out of `config`, which then runs no more than `own`.
    pub fn withhold(&self, config: &mut Config, own: Config) {
        if own.recover != Recover::Run || self.has_tests_beyond(&own) {
            config.recover = Recover::Tell;
        }
        config.pre_verify = own.pre_verify;
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |key, command: &String| format!("{key}: {}", one_line(command));
        let checks = self.pre_verify.iter().map(|it| line("pre_verify", it));
        let recover = self.recover_by_running.then(|| "recover: run".to_owned());
        let tests = self.tests.iter().flatten().map(|it| line("tests", it));
        checks.chain(recover).chain(tests).collect()
    }

    /// Whether these are `now` as version 1 stored them.
    fn predate(&self, now: &Self) -> bool {
        self.tests.is_none()
            && self.pre_verify == now.pre_verify
            && self.recover_by_running == now.recover_by_running
    }
}

/// The commands that the manifests give as tests, under any spelling of that key.
fn manifest_tests(work_tree: &Path) -> Vec<String> {
    fn gather(value: &Value, is_test: bool, found: &mut Vec<String>) {
        match value {
            Value::String(command) if is_test => found.push(command.clone()),
            Value::Array(items) => items.iter().for_each(|it| gather(it, is_test, found)),
            Value::Object(pairs) => pairs.iter().for_each(|(key, value)| {
                gather(value, key.to_ascii_lowercase().starts_with("test"), found);
            }),
            _ => {}
        }
    }
    let mut found = Vec::new();
    for name in MANIFESTS {
        let text = sage_text::read(&work_tree.join(name), u64::MAX).unwrap_or_default();
        match serde_json::from_str(&text) {
            Ok(manifest) => gather(&manifest, false, &mut found),
            Err(_) if text.is_empty() => {}
            // The runner may read more than plain JSON, so such a file is trusted as a whole.
            Err(_) => found.push(format!("{name} ({})", sage_state::digest(text.as_bytes()))),
        }
    }
    found
}

#[derive(Serialize, Deserialize)]
struct TrustFile {
    version: u64,
    repo: String,
    /// What was last trusted in each work tree. Any of it holds in all of them.
    work_trees: BTreeMap<String, HookCommands>,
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

    /// A record of version 1 grants the test commands that the repo has now. With `migrate` they
    /// are written into it, so that it grants no others from then on.
    pub fn grants(&self, commands: &HookCommands, migrate: bool) -> bool {
        let mut work_trees = self.read().unwrap_or_default();
        if !work_trees.values().any(|trusted| trusted.predate(commands)) {
            return work_trees.values().any(|trusted| trusted == commands);
        }
        if migrate {
            let old = work_trees.values_mut().filter(|it| it.predate(commands));
            old.for_each(|trusted| trusted.clone_from(commands));
            let _ = self.write(work_trees);
        }
        true
    }

    pub fn grant(&self, work_tree: &Path, commands: &HookCommands) -> Result<()> {
        let mut work_trees = self.read()?;
        work_trees.insert(real_name(work_tree), commands.clone());
        self.write(work_trees)
    }

    fn write(&self, mut work_trees: BTreeMap<String, HookCommands>) -> Result<()> {
        work_trees.retain(|_, commands| !commands.lines().is_empty());
        if work_trees.is_empty() {
            return self.revoke().map(drop);
        }
        let record = TrustFile {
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
    fn read(&self) -> Result<BTreeMap<String, HookCommands>> {
        let bytes = sage_text::read_bytes(&self.file, FILE_BYTES).unwrap_or_default();
        if serde_json::from_slice(&bytes).is_ok_and(|file: Versioned| file.version > VERSION) {
            return Err(Error::Newer(self.file.clone()));
        }
        let record = serde_json::from_slice::<TrustFile>(&bytes).ok();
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
