//! The options and variables that come before git's command.

use std::path::PathBuf;

use sage_policy::RepoPath;

use crate::names::listed;
use crate::{Invocation, Word, WordKind};

const TAKE_A_VALUE: &str = "-C -c --attr-source --config-env --git-dir --namespace --shallow-file --super-prefix --work-tree";

/// Git prints something and runs no command.
const ONLY_PRINT: &str = "-h -v --exec-path --help --html-path --info-path --man-path --version";

/// The variables that switch off a hook manager, or some of its hooks, and the values that do so.
const HOOK_SWITCHES: &[(&str, &str)] = &[
    ("HUSKY", "0"),
    ("HUSKY_SKIP_HOOKS", "1 true"),
    ("LEFTHOOK", "0 false"),
    ("LEFTHOOK_EXCLUDE", "*"),
    ("OVERCOMMIT_DISABLE", "1"),
    ("PREK_SKIP", "*"),
    ("SKIP", "*"),
    ("SKIP_SIMPLE_GIT_HOOKS", "1"),
];

pub struct Globals<'a> {
    pub call: &'a Invocation,
    /// The command's name and its arguments. Empty if git runs none.
    pub command: &'a [Word],
    /// Where relative paths start.
    pub dir: Option<PathBuf>,
    pub repo_dir: Option<PathBuf>,
    /// The settings that the line gives, in rising precedence.
    settings: Vec<(&'a str, &'a str)>,
    flags: Vec<&'a str>,
}

impl<'a> Globals<'a> {
    pub fn read(call: &'a Invocation) -> Self {
        let mut git = Self {
            call,
            command: call.args(),
            dir: call.dir.clone(),
            repo_dir: None,
            settings: settings_in_variables(call),
            flags: Vec::new(),
        };
        let variable = |name| call.var(name).map(|word| (word.text.as_str(), word.kind));
        let mut git_dir = variable("GIT_DIR");
        let mut work_tree = variable("GIT_WORK_TREE");
        while let [word, rest @ ..] = git.command
            && word.text.starts_with('-')
        {
            git.command = rest;
            let (name, value) = match (word.text.split_once('='), rest) {
                (Some((name, value)), _) => (name, (value, word.kind)),
                (None, [value, rest @ ..]) if listed(TAKE_A_VALUE, &word.text) => {
                    git.command = rest;
                    (word.text.as_str(), (value.text.as_str(), value.kind))
                }
                (None, _) => {
                    git.flags.push(&word.text);
                    continue;
                }
            };
            match name {
                "-C" => git.dir = git.resolve(value),
                "--git-dir" => git_dir = Some(value),
                "--work-tree" => work_tree = Some(value),
                "-c" => (git.settings).push(value.0.split_once('=').unwrap_or((value.0, "true"))),
                "--config-env" => {
                    let (key, name) = value.0.rsplit_once('=').unwrap_or_default();
                    git.settings.push((key, variable(name).map_or("", |v| v.0)));
                }
                _ => {}
            }
        }
        if git.flags.iter().any(|flag| listed(ONLY_PRINT, flag)) {
            git.command = &[];
        }
        git.repo_dir = match (work_tree, git_dir) {
            (Some(work_tree), _) => git.resolve(work_tree),
            (None, Some(git_dir)) => git.resolve(git_dir).map(owner_of_git_dir),
            (None, None) => git.dir.clone(),
        };
        // From outside the work tree, git takes paths to start at its root.
        if let Some(repo_dir) = &git.repo_dir
            && !(git.dir.as_ref()).is_some_and(|dir| dir.starts_with(repo_dir))
        {
            git.dir = Some(repo_dir.clone());
        }
        git
    }

    /// The absolute path that a word names, unless that is known only when the line runs.
    pub fn resolve(&self, (text, kind): (&str, WordKind)) -> Option<PathBuf> {
        let path = &sage_shell::native_path(text);
        match kind {
            WordKind::Computed => None,
            _ if path.has_root() => Some(RepoPath::normalize(path)),
            _ => Some(RepoPath::normalize(&self.dir.as_ref()?.join(path))),
        }
    }

    pub fn setting(&self, key: &str) -> Option<&'a str> {
        let mut settings = self.settings.iter();
        let found = settings.rfind(|(name, _)| name.eq_ignore_ascii_case(key));
        found.map(|(_, value)| *value)
    }

    /// Whether a way of reading pathspecs is chosen, by its option or by its variable.
    pub fn chooses(&self, flag: &str, variable: &str) -> bool {
        let is_true = |word: &Word| !["", "0", "false", "no", "off"].contains(&word.text.as_str());
        self.flags.contains(&flag) || self.call.var(variable).is_some_and(is_true)
    }

    pub fn skips_hooks(&self) -> bool {
        let is_set = |(name, values): &(&str, &str)| {
            let value = self.call.var(name).filter(|word| !word.text.is_empty());
            value.is_some_and(|word| word.is_computed() || listed(values, &word.text))
        };
        self.setting("core.hooksPath").is_some() || HOOK_SWITCHES.iter().any(is_set)
    }

    pub fn uses_another_index(&self) -> bool {
        self.call.var("GIT_INDEX_FILE").is_some()
    }
}

fn owner_of_git_dir(mut git_dir: PathBuf) -> PathBuf {
    if git_dir.ends_with(".git") {
        git_dir.pop();
    }
    git_dir
}

/// The pairs `GIT_CONFIG_KEY_n` and `GIT_CONFIG_VALUE_n`.
fn settings_in_variables(call: &Invocation) -> Vec<(&str, &str)> {
    let pairs = call.env.iter().filter_map(|(name, key)| {
        let number = name.strip_prefix("GIT_CONFIG_KEY_")?;
        let value = call.var(&format!("GIT_CONFIG_VALUE_{number}"))?;
        Some((key.text.as_str(), value.text.as_str()))
    });
    pairs.collect()
}
