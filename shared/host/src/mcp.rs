//! Tools that are no part of a host, such as those of MCP servers.
//!
//! Each is read as the edit or the shell line that does the same, so the rules need not know them.

use sage_policy::text::{TOOL_PREFIX, shell_word};

use crate::json::JsonObject;
use crate::{Edit, Tool, edits};

#[derive(Clone, Copy)]
enum ToolKind {
    Edit,
    Move,
    Shell,
    Commit,
    /// It commits the files that it names, on a server.
    CommitFiles,
    Push,
    /// It works on a server alone.
    Remote,
}

/// By the tool's own name, whatever its server is called.
#[rustfmt::skip]
const KNOWN: &[(ToolKind, &[&str])] = &[
    (ToolKind::CommitFiles, &["commit_files", "push_files", "create_or_update_file"]),
    (ToolKind::Edit, &[
        "write_file", "edit_file", "edit_block", "create_file", "create_text_file", "create_new_file",
        "replace_text_in_file",
    ]),
    (ToolKind::Move, &["move_file"]),
    (ToolKind::Shell, &["execute_shell_command", "execute_terminal_command", "start_process"]),
    (ToolKind::Commit, &["git_commit", "git_add_or_commit"]),
    (ToolKind::Push, &["git_push"]),
    (ToolKind::Remote, &["pull_request", "issue", "comment"]),
];

/// An unknown tool only reads if its name has one of these words, and none of [`WRITING`].
#[rustfmt::skip]
const READING: &[&str] = &[
    "describe", "diff", "docs", "fetch", "find", "get", "glob", "grep", "info", "list", "log", "query", "read",
    "screenshot", "search", "show", "snapshot", "status", "tree", "view",
];
#[rustfmt::skip]
const WRITING: &[&str] = &[
    "apply", "create", "delete", "edit", "execute", "fix", "insert", "move", "patch", "remove", "rename",
    "replace", "run", "set", "update", "write",
];

const REPO: &[&str] = &["repo_path", "repoPath", "directory", "path", "cwd"];

/// `name` may have a server's name ahead of it, in any host's spelling.
pub(crate) fn read(name: &str, input: &JsonObject) -> Tool {
    let is_named = |own: &&str| {
        let server = name.strip_suffix(own);
        server.is_some_and(|server| !server.ends_with(char::is_alphanumeric))
    };
    let known = KNOWN.iter().find(|(_, names)| names.iter().any(is_named));
    let word = |keys: &[&str]| input.any_name(keys).map(|text| shell_word(&text));
    let git = word(REPO).map_or("git".to_owned(), |dir| format!("git -C {dir}"));
    let command = match known.map(|(kind, _)| kind) {
        Some(ToolKind::Edit) if input.is("mode", "append") => {
            return edits::one_file(input, Edit::Unknown);
        }
        Some(ToolKind::Edit) => return edits::change(input),
        Some(ToolKind::Move) => (word(&["source"]).zip(word(&["destination"])))
            .map(|(from, to)| format!("mv -- {from} {to}")),
        Some(ToolKind::Shell) => input.name("command").map(|line| match word(&["cwd"]) {
            Some(dir) => format!("cd {dir}\n{line}"),
            None => line,
        }),
        Some(ToolKind::Commit) if input.is("action", "add") => None,
        Some(ToolKind::Commit) => Some(commit(&git, input)),
        Some(ToolKind::CommitFiles) => {
            let files = files(input, &["files", "path"]);
            (!files.is_empty()).then(|| format!("git add -- {files}; git commit -- {files}"))
        }
        Some(ToolKind::Push) => {
            let branch = word(&["branch"]);
            let remote = word(&["remote"]).or(branch.as_ref().map(|_| "origin".to_owned()));
            let words = [Some(format!("{git} push")), remote, branch];
            Some(Vec::from_iter(words.into_iter().flatten()).join(" "))
        }
        Some(ToolKind::Remote) => None,
        None if only_reads(name) => None,
        None => Some(unknown_program(name, input)),
    };
    command.map_or(Tool::Other, |command| Tool::Shell { command })
}

fn commit(git: &str, input: &JsonObject) -> String {
    let amend = if input.flag("amend") { " --amend" } else { "" };
    match files(input, &["files", "filesToStage"]).as_str() {
        "" => format!("{git} commit{amend}"),
        files => format!("{git} add -- {files}; {git} commit{amend}"),
    }
}

/// The paths under the first of `keys`, as shell words. It holds one, or a list of them or of
/// objects with a `path`.
fn files(input: &JsonObject, keys: &[&str]) -> String {
    let key = keys.iter().find(|key| input.has(key));
    let listed = key.into_iter().flat_map(|key| input.list(key));
    let listed = listed.filter_map(|file| file.name().or_else(|| file.object().name("path")));
    let paths = input.any_name(keys).into_iter().chain(listed);
    Vec::from_iter(paths.map(|path| shell_word(&path))).join(" ")
}

/// The name without its server's, where the host's spelling tells the two apart.
fn own_name(name: &str) -> &str {
    name.rsplit("__").next().unwrap_or(name)
}

fn only_reads(name: &str) -> bool {
    let mut spaced = String::new();
    for c in own_name(name).chars() {
        if c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(c.to_ascii_lowercase());
    }
    let words = || spaced.split(|c: char| !c.is_alphanumeric());
    words().any(|word| READING.contains(&word)) && !words().any(|word| WRITING.contains(&word))
}

/// A program that may do anything, and is given the path that the tool is given.
pub(crate) fn unknown_program(name: &str, input: &JsonObject) -> String {
    let own = own_name(name).replace('/', "-");
    let program = shell_word(&format!("{TOOL_PREFIX}{own}"));
    match input.any_name(edits::PATH) {
        Some(path) => format!("{program} {}", shell_word(&path)),
        None => program,
    }
}
