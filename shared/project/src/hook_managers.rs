//! What a hook manager will run for a commit, going by its config.
//!
//! A command is listed only if it is sure to run, and its failure to refuse the commit. So a setting
//! that we do not know leaves it out, which costs no more than a run of the tests.

use std::env;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use sage_policy::RepoPath;
use sage_policy::text::shell_word;
use sage_tools::{Context, Files, Invocation, data, strings};
use serde_json::Value;

use crate::{Disk, items};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookManager {
    /// The pre-commit framework, or prek, which reads the same config.
    PreCommit,
    Lefthook,
}

/// pre-commit's file types that are not named as their extension is.
#[rustfmt::skip]
const FILE_TYPES: &[(&str, &[&str])] = &[
    ("c#", &["cs"]), ("c++", &["cc", "cpp", "cxx", "hpp"]), ("elixir", &["ex", "exs"]), ("javascript", &["js", "cjs", "mjs"]),
    ("kotlin", &["kt", "kts"]), ("python", &["py"]), ("ruby", &["rb"]), ("rust", &["rs"]), ("shell", &["sh", "bash"]),
    ("yaml", &["yaml", "yml"]),
];

/// Lefthook's keys that cannot keep a command from running, beside `glob` and `root`.
#[rustfmt::skip]
const HARMLESS_KEYS: &[&str] = &[
    "commands", "env", "fail_on_changes", "fail_text", "follow", "group", "interactive", "jobs", "name", "parallel",
    "piped", "priority", "run", "scripts", "stage_fixed", "tags",
];

const LEFTHOOK_CONFIGS: &[&str] = &[
    "lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yml",
    ".lefthook.yaml",
    "lefthook.toml",
    "lefthook.json",
];

impl HookManager {
    /// The manager that wrote this git hook, if it is there to be called.
    pub fn of_script(script: &str, root: &Path) -> Option<Self> {
        if script.contains("hook-impl") {
            let is_usual = |word: &str| {
                !word.starts_with("--config") || word.ends_with("=.pre-commit-config.yaml")
            };
            let runs_all = script.split_whitespace().all(is_usual) && !script.contains("--skip=");
            return runs_all.then_some(Self::PreCommit);
        }
        // Lefthook's script lets the commit through if it finds no program.
        let named = script.split_whitespace().map(PathBuf::from);
        let dirs = env::var_os("PATH").unwrap_or_default();
        let dirs = env::split_paths(&dirs).chain([root.join("node_modules/.bin")]);
        let mut programs = named
            .filter(|it| it.is_absolute())
            .chain(dirs.map(|it| it.join("lefthook")));
        let is_there = |it: PathBuf| it.ends_with("lefthook") && it.is_file();
        (script.contains("call_lefthook run") && programs.any(is_there)).then_some(Self::Lefthook)
    }

    /// The manager that a hook's own command calls on the staged files.
    pub fn of_command(call: &Invocation) -> Option<Self> {
        let args: Vec<_> = call.arg_texts().collect();
        match (call.program(), &args[..]) {
            _ if !call.env.is_empty() => None,
            ("pre-commit" | "prek", ["run"]) => Some(Self::PreCommit),
            ("lefthook", ["run", "pre-commit"]) => Some(Self::Lefthook),
            _ => None,
        }
    }

    /// Each shell line that it runs for a commit which adds or changes `files`, with its directory.
    pub fn commands(self, root: &Path, files: &[&RepoPath]) -> Vec<(RepoPath, String)> {
        let config = |names: &[&str]| {
            let path = names.iter().map(|it| root.join(it)).find(|it| it.is_file());
            path.map_or(Value::Null, |it| data(&it, &Context::new(&Disk, root)))
        };
        let is_set = |name: &&str| env::var_os(name).is_some_and(|it| !it.is_empty());
        match self {
            Self::PreCommit if !["SKIP", "PREK_SKIP"].iter().any(is_set) => {
                let config = config(&[".pre-commit-config.yaml"]);
                let local = items(&config["repos"]).filter(|repo| repo["repo"] == "local");
                let hooks = local.flat_map(|repo| items(&repo["hooks"]));
                let lines = hooks.filter_map(|hook| pre_commit(&config, hook, files));
                lines.map(|line| (RepoPath::root(), line)).collect()
            }
            Self::Lefthook if !["LEFTHOOK", "LEFTHOOK_EXCLUDE"].iter().any(is_set) => {
                let main = config(LEFTHOOK_CONFIGS);
                let has = |key: &&str| main.get(key).is_some();
                let is_amended = ["extends", "remotes", "glob_matcher"].iter().any(has)
                    || Disk
                        .list(root)
                        .iter()
                        .any(|it| it.contains("lefthook-local"));
                match is_amended {
                    true => Vec::new(),
                    false => lefthook(&main["pre-commit"], &RepoPath::root(), files),
                }
            }
            _ => Vec::new(),
        }
    }
}

/// The line that a hook of `config` runs, if it is due and nothing narrows it.
fn pre_commit(config: &Value, hook: &Value, files: &[&RepoPath]) -> Option<String> {
    let entry = hook["entry"].as_str()?;
    let stages = strings(hook.get("stages").unwrap_or(&config["default_stages"]));
    let is_for_commits =
        stages.is_empty() || stages.contains(&"commit") || stages.contains(&"pre-commit");
    let language = hook["language"].as_str().unwrap_or_default();
    let is_a_program = !matches!(language, "fail" | "pygrep" | "docker" | "docker_image");
    // File names narrow a runner, perhaps to nothing, unless an inline script drops them.
    let gets_no_files =
        hook["pass_filenames"] == false || entry.contains("sh -c ") && !entry.contains('$');
    let is_due = || hook["always_run"] == true || selects_any([config, hook], files) == Some(true);
    (is_for_commits && is_a_program && gets_no_files && is_due()).then_some(())?;
    let args = strings(&hook["args"]).into_iter().map(shell_word);
    Some(args.fold(entry.trim().to_owned(), |line, arg| line + " " + &arg))
}

/// Whether the filters of a config and of its hook leave a file. `None` if we cannot read a pattern.
fn selects_any(levels: [&Value; 2], files: &[&RepoPath]) -> Option<bool> {
    let mut files = files.to_vec();
    for level in levels {
        for (key, keeps) in [("files", true), ("exclude", false)] {
            if let Some(pattern) = level.get(key) {
                let pattern = Regex::new(pattern.as_str()?).ok()?;
                files.retain(|file| pattern.is_match(file.as_str()) == keeps);
            }
        }
    }
    let [all, any, none] =
        ["types", "types_or", "exclude_types"].map(|key| strings(&levels[1][key]));
    Some(files.iter().any(|file| {
        let extension = file.extension().unwrap_or_default();
        let has = |name: &&str| match FILE_TYPES.iter().find(|row| row.0 == *name) {
            Some((_, extensions)) => extensions.contains(&extension),
            None => *name == "file" || *name == extension,
        };
        none.is_empty() && all.iter().all(has) && (any.is_empty() || any.iter().any(has))
    }))
}

/// `job` is a hook, a group or a command: the same keys narrow each.
fn lefthook(job: &Value, dir: &RepoPath, files: &[&RepoPath]) -> Vec<(RepoPath, String)> {
    let dir = job["root"].as_str().map_or(dir.clone(), |root| {
        RepoPath::new(root.trim_start_matches("./").trim_end_matches('/'))
    });
    let globs = strings(&job["glob"]);
    let mut files = files.to_vec();
    files.retain(|file| {
        file.is_in(&dir) && (globs.is_empty() || globs.iter().any(|it| glob_matches(it, file)))
    });
    let is_known = |key: &String| HARMLESS_KEYS.contains(&&**key) || key == "glob" || key == "root";
    // With no file left, the job is skipped.
    if files.is_empty() || !job.as_object().is_some_and(|job| job.keys().all(is_known)) {
        return Vec::new();
    }
    let line = job["run"].as_str().filter(|it| !it.contains("files}"));
    let mut commands = Vec::from_iter(line.map(|line| (dir.clone(), line.to_owned())));
    let named = job["commands"].as_object().into_iter().flatten();
    let named = named.map(|(_, command)| command);
    for inner in named.chain(items(&job["jobs"])).chain(job.get("group")) {
        commands.extend(lefthook(inner, &dir, &files));
    }
    commands
}

/// In Lefthook's globs a `*` crosses directories, and the slashes around a `**` must both be there.
fn glob_matches(glob: &str, file: &RepoPath) -> bool {
    // With another character for the slash, all of a path is one name.
    let [glob, file] = [&glob.replace("**", "*"), file.as_str()].map(|it| it.replace('/', "\0"));
    !glob.starts_with('!') && fast_glob::glob_match(glob, file)
}
