//! Which agent's shell this process runs in, if any.

use std::path::{Path, PathBuf};

use sage_policy::SessionId;

use crate::Host;

/// What a host leaves in the environment of its commands.
struct Marks {
    /// The host's program, as its processes are named.
    program: &'static str,
    /// The variables that may hold the session's id, the best first.
    session: &'static [&'static str],
    /// A variable that shows the host where the session is not named. `CLAUDECODE` is no such
    /// thing: editor extensions set it in a person's terminal too.
    presence: Option<&'static str>,
}

const CLAUDE: &str = "CLAUDE_CODE_SESSION_ID";
const CODEX: &str = "CODEX_SESSION_ID";
/// Our plugin's: Hermes' own names the subagent, even in the parent's shell.
const HERMES_PLUGIN: &str = "SAGE_VERIFY_HERMES_SESSION";
const HERMES: &str = "HERMES_SESSION_ID";
const OPENCODE_PLUGIN: &str = "SAGE_VERIFY_OPENCODE_SESSION";
const CURSOR: &str = "CURSOR_CONVERSATION_ID";
const COPILOT: &str = "COPILOT_AGENT_SESSION_ID";

/// Every variable that may name a session.
pub const SESSION_VARIABLES: &[&str] = &[
    CLAUDE,
    CODEX,
    HERMES_PLUGIN,
    HERMES,
    OPENCODE_PLUGIN,
    CURSOR,
    COPILOT,
];

const fn marks(
    program: &'static str,
    session: &'static [&'static str],
    presence: Option<&'static str>,
) -> Marks {
    Marks {
        program,
        session,
        presence,
    }
}

/// Where the processes do not tell which host is the innermost, the first of these is taken.
const HOSTS: &[Marks] = &[
    marks("codex", &[CODEX], None),
    marks("claude", &[CLAUDE], None),
    marks("opencode", &[OPENCODE_PLUGIN], Some("OPENCODE_PID")),
    marks("copilot", &[COPILOT], Some("COPILOT_CLI")),
    marks("hermes", &[HERMES_PLUGIN, HERMES], None),
    marks("cursor", &[CURSOR], Some("CURSOR_AGENT")),
    marks("gemini", &[], Some("GEMINI_CLI")),
];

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
    HOSTS.iter().any(|host| host.present(&variable))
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

impl Marks {
    fn present(&self, variable: &impl Fn(&str) -> Option<String>) -> bool {
        let mut names = self.session.iter().chain(&self.presence);
        names.any(|name| variable(name).is_some())
    }
}

fn session(
    variable: impl Fn(&str) -> Option<String>,
    ancestors: impl FnOnce() -> Vec<String>,
) -> Option<SessionId> {
    let mut hosts: Vec<_> = HOSTS
        .iter()
        .filter(|host| host.present(&variable))
        .collect();
    if hosts.len() > 1 {
        let programs = ancestors();
        let depth = |host: &&Marks| {
            programs
                .iter()
                .position(|name| name.starts_with(host.program))
        };
        hosts.sort_by_key(|host| depth(host).unwrap_or(usize::MAX));
    }
    let id = hosts
        .first()?
        .session
        .iter()
        .find_map(|name| variable(name));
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
    let interpreter = |name: &&str| {
        ["node", "python", "bun"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    let words = command_line
        .split('\0')
        .filter(|word| !word.starts_with('-'));
    let mut names = words.filter_map(|word| Path::new(word).file_name()?.to_str());
    names.find(|name| !interpreter(name)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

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
        for name in SESSION_VARIABLES {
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
