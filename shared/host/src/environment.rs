//! Which agent's shell this process runs in, if any.

use std::path::{Path, PathBuf};

use sage_policy::SessionId;

use crate::Host;

const COPILOT: &str = "COPILOT_AGENT_SESSION_ID";

/// For each host, the variables of its commands that may hold the session's id, the best first.
/// Where the processes do not tell which host is the innermost, the first of these is taken.
const SESSIONS: &[(Host, &[&str])] = &[
    (Host::Codex, &["CODEX_SESSION_ID"]),
    (Host::Claude, &["CLAUDE_CODE_SESSION_ID"]),
    // Our plugin's.
    (Host::Opencode, &["SAGE_VERIFY_OPENCODE_SESSION"]),
    (Host::Copilot, &[COPILOT]),
    // Our plugin's first: Hermes' own names the subagent, even in the parent's shell.
    (
        Host::Hermes,
        &["SAGE_VERIFY_HERMES_SESSION", "HERMES_SESSION_ID"],
    ),
    (Host::Cursor, &["CURSOR_CONVERSATION_ID"]),
    (Host::Gemini, &[]),
];

/// Every variable that may name a session.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    SESSIONS.iter().flat_map(|(_, names)| names.iter().copied())
}

/// The rows of [`SESSIONS`] whose host has left a variable here.
fn hosts_present(
    variable: impl Fn(&str) -> Option<String>,
) -> Vec<(Host, &'static [&'static str])> {
    // Some show themselves where the session is not named. `CLAUDECODE` is no such sign: editor
    // extensions set it in a person's terminal too.
    let sign = |host| match host {
        Host::Opencode => Some("OPENCODE_PID"),
        Host::Copilot => Some("COPILOT_CLI"),
        Host::Cursor => Some("CURSOR_AGENT"),
        Host::Gemini => Some("GEMINI_CLI"),
        Host::Claude | Host::Codex | Host::Hermes => None,
    };
    let is_set = |name: &&str| variable(name).is_some();
    let mut rows = SESSIONS.to_vec();
    rows.retain(|(host, names)| names.iter().chain(&sign(*host)).any(is_set));
    rows
}

/// The session whose shell this is. Of hosts that run one inside another, the innermost counts.
pub fn session_from_env() -> Option<SessionId> {
    // A subagent of Copilot CLI gives its shell an id that no hook is told, and that has no folder.
    let named = |name: &str| {
        variable(name)
            .filter(|id| name != COPILOT || copilot_session(id).is_some_and(|dir| dir.is_dir()))
    };
    session(named, ancestors)
}

/// Where Copilot CLI keeps a session's files.
pub(crate) fn copilot_session(id: &str) -> Option<PathBuf> {
    let home = variable("COPILOT_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".copilot")))?;
    Some(home.join("session-state").join(id))
}

/// Whether this is an agent's shell, also one that does not name its session.
pub fn agent_in_env() -> bool {
    !hosts_present(variable).is_empty()
}

/// At the start of a session: the file whose text the host runs ahead of each shell line.
pub fn env_file(host: Host) -> Option<PathBuf> {
    let name = match host {
        Host::Claude => "CLAUDE_ENV_FILE",
        // Our plugin's.
        Host::Opencode => "SAGE_VERIFY_ENV_FILE",
        _ => return None,
    };
    variable(name).map(PathBuf::from)
}

/// Whether the user's shell is zsh. Most hosts run the agent's lines in the user's shell.
pub fn user_has_zsh() -> bool {
    let shell = variable("CLAUDE_CODE_SHELL").or_else(|| variable("SHELL"));
    shell.is_some_and(|shell| Path::new(&shell).ends_with("zsh"))
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// A path that a model wrote, with `~` worked out as the hosts' tools do it.
pub(crate) fn with_home(path: PathBuf) -> PathBuf {
    let expanded = path
        .strip_prefix("~")
        .ok()
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    expanded.unwrap_or(path)
}

fn session(
    variable: impl Fn(&str) -> Option<String>,
    ancestors: impl FnOnce() -> Vec<String>,
) -> Option<SessionId> {
    let mut hosts = hosts_present(&variable);
    if hosts.len() > 1 {
        let programs = ancestors();
        let depth = |host: Host| programs.iter().position(|it| it.starts_with(host.name()));
        // Those that are not among the processes come last.
        hosts.sort_by_key(|(host, _)| (depth(*host).is_none(), depth(*host)));
    }
    let id = hosts.first()?.1.iter().find_map(|name| variable(name));
    id.map(SessionId::new)
}

/// The programs above this process, the nearest first. Empty on systems with no `/proc`.
fn ancestors() -> Vec<String> {
    const DEEPEST: usize = 64;
    let read = |pid: &str, file| std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    let parent = |pid: &String| {
        let status = read(pid, "status")?;
        let pid = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        Some(pid.trim().to_owned())
    };
    std::iter::successors(parent(&"self".to_owned()), parent)
        .take(DEEPEST)
        .filter_map(|pid| program(&read(&pid, "cmdline")?))
        .collect()
}

/// The name of the program in a command line whose words end in NUL, looking past an interpreter.
fn program(command_line: &str) -> Option<String> {
    const INTERPRETERS: [&str; 3] = ["node", "python", "bun"];
    let words = command_line.split('\0').filter(|it| !it.starts_with('-'));
    let mut names = words.filter_map(|word| Path::new(word).file_name()?.to_str());
    let name = names.find(|name| !INTERPRETERS.iter().any(|it| name.starts_with(it)));
    name.map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLAUDE: &str = "CLAUDE_CODE_SESSION_ID";
    const CODEX: &str = "CODEX_SESSION_ID";
    const HERMES: &str = "HERMES_SESSION_ID";
    const HERMES_PLUGIN: &str = "SAGE_VERIFY_HERMES_SESSION";

    #[track_caller]
    fn check(set: &[&str], above: &[&str], expected: Option<&str>) {
        let variable = |name: &str| set.contains(&name).then(|| name.to_owned());
        let ancestors = || above.iter().filter_map(|line| program(line)).collect();
        assert_eq!(
            session(variable, ancestors)
                .map(|id| id.as_str().to_owned())
                .as_deref(),
            expected
        );
    }

    #[test]
    fn each_variable_names_the_session() {
        for name in session_variables() {
            check(&[name], &[], Some(name));
        }
        check(&[HERMES, HERMES_PLUGIN], &[], Some(HERMES_PLUGIN));
        check(&["CLAUDECODE", "CODEX_THREAD_ID"], &[], None);
        check(&["GEMINI_CLI"], &[], None);
    }

    #[test]
    fn the_innermost_host_wins() {
        let (claude, codex) = ("/opt/claude\0-p\0", "/opt/codex\0exec\0");
        check(
            &[CLAUDE, CODEX],
            &["bash\0-c\0codex\0", claude, codex],
            Some(CLAUDE),
        );
        check(&[CLAUDE, CODEX], &[codex, claude], Some(CODEX));
        check(
            &[CLAUDE, HERMES],
            &["python3\0/v/hermes\0", claude],
            Some(HERMES),
        );
        let gemini = "node\0--max-old-space-size=9\0/bin/gemini\0";
        check(&[CLAUDE, "GEMINI_CLI"], &[gemini, claude], None);
        check(&[CLAUDE, "GEMINI_CLI"], &[], Some(CLAUDE));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_processes_above_are_found() {
        assert!(!ancestors().is_empty());
    }
}
