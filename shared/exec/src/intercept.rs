//! Routes chosen programs of an agent's shell through the recorder.
//!
//! A host that starts a new shell for each call can be given one fixed line to run ahead of it,
//! the loader. That reads the session's file, which is empty but for the time of a call that is to
//! be observed. Then it defines a function with the name of the program.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fmt};

use sage_policy::text::shell_word;

/// The argument that makes our program the recorder.
pub const FLAG: &str = "--observe";
const HEADER: &str = "# sage-verify intercepts, version 1";
/// The file of a session that has been idle for this long is removed.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

/// What can start a command, and is the shell's own: a function must not take its place.
#[rustfmt::skip]
const SHELL_WORDS: &[&str] = &[
    ".", "builtin", "command", "coproc", "eval", "exec", "nocorrect", "noglob", "repeat", "source",
    "test", "time",
];

/// One call's wish to have one program observed. Every part is safe to put in a shell line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intercept {
    call: String,
    program: String,
    /// Whether the line goes on while the program runs.
    detached: bool,
    /// The variables that the line sets for it, which may narrow the tests.
    variables: BTreeSet<String>,
}

impl Intercept {
    /// `None` if a part is not a plain word.
    pub fn new<'a>(
        call: &str,
        program: &str,
        detached: bool,
        variables: impl IntoIterator<Item = &'a str>,
    ) -> Option<Self> {
        let variables: BTreeSet<_> = variables.into_iter().map(str::to_owned).collect();
        let is_plain = is_word(call, "_-")
            && is_word(program, "_-./+@")
            && !SHELL_WORDS.contains(&program)
            && variables.iter().all(|name| is_word(name, "_"));
        is_plain.then(|| Self {
            call: call.to_owned(),
            program: program.to_owned(),
            detached,
            variables,
        })
    }

    pub fn call(&self) -> &str {
        &self.call
    }

    pub fn program(&self) -> &str {
        &self.program
    }

    fn parse(line: &str) -> Option<Self> {
        let mut words = line.strip_prefix("#: ")?.split(' ');
        let (call, program) = (words.next()?, words.next()?);
        Self::new(call, program, words.next()?.parse().ok()?, words)
    }
}

/// The comment in which the file keeps it.
impl fmt::Display for Intercept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#: {} {} {}", self.call, self.program, self.detached)?;
        self.variables.iter().try_for_each(|it| write!(f, " {it}"))
    }
}

fn is_word(text: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    !text.is_empty() && !text.starts_with(['-', '+']) && text.chars().all(is_allowed)
}

/// A program that the agent's shell was about to start.
#[derive(Clone, Debug)]
pub struct Intercepted {
    pub session: String,
    /// Whether the line goes on while it runs.
    pub detached: bool,
    /// The word by which the line called it.
    pub name: String,
    /// The variables that the line set, and its words, as they could be typed.
    pub line: String,
}

/// The file that a session's shells read. It exists only if they were given the loader.
pub struct ShellFile {
    session: String,
    dir: PathBuf,
    path: PathBuf,
}

impl ShellFile {
    pub fn of(session: &str) -> Option<Self> {
        let dir = |name| Some(PathBuf::from(env::var_os(name)?)).filter(|dir| dir.is_absolute());
        let cache = dir("XDG_CACHE_HOME").or_else(|| Some(dir("HOME")?.join(".cache")))?;
        let dir = cache.join("sage-verify/shell");
        (cfg!(unix) && is_word(session, "_-")).then(|| Self {
            session: session.to_owned(),
            path: dir.join(format!("{session}.sh")),
            dir,
        })
    }

    /// Makes the file, and adds the loader to the host's `env_file`, which other hooks may share.
    pub fn load_from(&self, env_file: &Path) -> io::Result<()> {
        let file = quoted(&self.path)?;
        // A shell that is neither bash nor zsh, or is in POSIX mode, would die on the definitions.
        // With `eval`, the shell's own messages do not name the file.
        let loader = format!(
            r#"if [ -s {file} ] && [ -n "${{BASH_VERSION-}}${{ZSH_VERSION-}}" ] && [ -z "${{POSIXLY_CORRECT-}}" ]; then {{ eval "$(<{file})"; }} 2>/dev/null || :; fi"#
        );
        fs::create_dir_all(&self.dir)?;
        self.remove_idle_files();
        let open = |path| OpenOptions::new().append(true).create(true).open(path);
        open(self.path.as_path())?.set_modified(SystemTime::now())?;
        let text = fs::read_to_string(env_file).unwrap_or_default();
        if text.lines().any(|line| line == loader) {
            return Ok(());
        }
        let is_ended = text.is_empty() || text.ends_with('\n');
        let gap = if is_ended { "" } else { "\n" };
        open(env_file)?.write_all(format!("{gap}{loader}\n").as_bytes())
    }

    fn remove_idle_files(&self) {
        for entry in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let modified = entry.metadata().and_then(|about| about.modified());
            if modified.is_ok_and(|at| at.elapsed().is_ok_and(|idle| idle > KEPT_FOR)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// `None` if the session's shells do not read the file.
    pub fn intercepts(&self) -> Option<Vec<Intercept>> {
        let text = fs::read_to_string(&self.path).ok()?;
        Some(text.lines().filter_map(Intercept::parse).collect())
    }

    /// Changes the intercepts. A shell that starts meanwhile reads all of the old or the new.
    pub fn update(&self, change: impl FnOnce(&mut Vec<Intercept>)) -> io::Result<()> {
        let lock = File::open(&self.dir)?;
        lock.lock()?;
        let mut intercepts = self.intercepts().ok_or(io::ErrorKind::NotFound)?;
        change(&mut intercepts);
        let draft = self.path.with_extension("new");
        let recorder = quoted(&env::current_exe()?)?;
        fs::write(&draft, self.script(&intercepts, &recorder))?;
        fs::rename(draft, &self.path)
    }

    fn script(&self, intercepts: &[Intercept], recorder: &str) -> String {
        if intercepts.is_empty() {
            return String::new();
        }
        // Calls that run side by side share a function, since it cannot tell them apart.
        let mut programs: BTreeMap<&str, (bool, BTreeSet<&str>)> = BTreeMap::new();
        for intercept in intercepts {
            let (detached, variables) = programs.entry(&intercept.program).or_default();
            *detached |= intercept.detached;
            variables.extend(intercept.variables.iter().map(String::as_str));
        }
        let functions = programs.into_iter().map(|(program, (detached, variables))| {
            let (session, variables) = (&self.session, Vec::from_iter(variables).join(","));
            format!(
                r#"\alias {program} >/dev/null || \typeset -f {program} >/dev/null || function {program} {{ if [[ -x {recorder} ]]; then \set -- {recorder} {FLAG} {session} {detached} '{variables}' "$$" "${{BASH:-zsh}}" "$0" '{program}' ${{1+"$@"}}; else \set -- command '{program}' ${{1+"$@"}}; fi; "$@"; }}"#
            )
        });
        let lines = functions.chain(intercepts.iter().map(Intercept::to_string));
        format!("{HEADER}\n{}\n", lines.collect::<Vec<_>>().join("\n"))
    }
}

fn quoted(path: &Path) -> io::Result<String> {
    let text = path.to_str().filter(|it| !it.contains(char::is_control));
    Ok(shell_word(text.ok_or(io::ErrorKind::InvalidFilename)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_reach_the_shell() {
        for program in ["pytest", "./gradlew", "/opt/python@3.13/bin/python3.13"] {
            let intercept = Intercept::new("c1", program, true, ["CI", "A_1"]).unwrap();
            assert_eq!(Intercept::parse(&intercept.to_string()), Some(intercept));
        }
        for odd in [
            "", "a b", "a;b", "$(a)", "a'b", "a\nb", "*", "-a", "~/a", "a=b", "é",
        ] {
            assert_eq!(Intercept::new("c1", odd, false, []), None, "{odd}");
            assert_eq!(Intercept::new(odd, "pytest", false, []), None, "{odd}");
            assert_eq!(Intercept::new("c1", "pytest", false, [odd]), None, "{odd}");
            assert!(ShellFile::of(odd).is_none(), "{odd}");
        }
        assert_eq!(Intercept::new("c1", "exec", false, []), None);
    }
}
