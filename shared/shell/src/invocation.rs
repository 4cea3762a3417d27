//! One simple command, as the shell would start it.

use std::path::PathBuf;

use sage_policy::RepoPath;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    /// The program and its arguments.
    pub words: Vec<Word>,
    /// The variables that the line sets for it, by prefix or by `export`. The last one wins.
    pub env: Vec<(String, Word)>,
    /// Where it starts: absolute, or `None` after a `cd` to a computed place.
    pub dir: Option<PathBuf>,
    /// The text of a here-document or here-string on its standard input.
    pub stdin: Option<String>,
}

/// A word with its quotes removed, and its known variables and braces expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    pub kind: WordKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordKind {
    Literal,
    /// It has a wildcard that the shell expands.
    Glob,
    /// Part of it is known only when the line runs; that part stands in the text as typed.
    Computed,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind: WordKind::Literal,
        }
    }

    pub fn computed(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind: WordKind::Computed,
        }
    }

    /// A piece of this word, which is computed if the word is.
    pub fn part(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            kind: self.kind,
        }
    }

    pub fn is_computed(&self) -> bool {
        self.kind == WordKind::Computed
    }

    /// The name and value of `NAME=value`.
    pub fn assignment(&self) -> Option<(String, Self)> {
        let (name, value) = self.text.split_once('=')?;
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_name && !name.is_empty()).then(|| (name.into(), self.part(value)))
    }
}

impl Invocation {
    /// Whether it starts a program, and does not just stand for a host's tool or for unread text.
    pub fn is_program(&self) -> bool {
        self.words
            .first()
            .is_some_and(|word| !word.text.starts_with(sage_policy::text::TOOL_PREFIX))
    }

    /// Each command that its later words could be, if it were a wrapper.
    pub fn inner_commands(&self) -> impl Iterator<Item = Self> {
        const MOST_OWN_WORDS: usize = 16;
        let starts = (1..self.words.len()).take(MOST_OWN_WORDS);
        starts.map(|at| self.with_words(self.words[at..].to_vec()))
    }

    /// Another command, in the same place and environment.
    pub fn with_words(&self, words: impl IntoIterator<Item = Word>) -> Self {
        Self {
            words: words.into_iter().collect(),
            env: self.env.clone(),
            dir: self.dir.clone(),
            stdin: self.stdin.clone(),
        }
    }

    /// The same command, moved by each of `dirs` in turn.
    #[must_use]
    pub fn moved<'w>(&self, dirs: impl Iterator<Item = &'w Word>) -> Self {
        let mut moved = self.clone();
        for dir in dirs {
            moved.dir = moved.path(dir);
        }
        moved
    }

    /// The program's name, without its directory.
    pub fn program(&self) -> &str {
        let path = self.words.first().map_or("", |word| &word.text);
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        name.strip_suffix(".exe").unwrap_or(name)
    }

    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn arg_texts(&self) -> impl Iterator<Item = &str> {
        self.args().iter().map(|arg| arg.text.as_str())
    }

    pub fn var(&self, name: &str) -> Option<&Word> {
        let set = self.env.iter().rfind(|(key, _)| key == name);
        set.map(|(_, value)| value)
    }

    /// The absolute path that `word` names, unless that is known only when the line runs.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        let path = native_path(&word.text);
        let path = match word.kind {
            WordKind::Computed => return None,
            _ if path.has_root() => path,
            _ => self.dir.as_ref()?.join(path),
        };
        Some(RepoPath::normalize(&path))
    }
}

/// A path as the system spells it.
pub fn native_path(path: &str) -> PathBuf {
    let on_a_drive = from_git_bash(path).filter(|_| cfg!(windows));
    on_a_drive.map_or_else(|| path.into(), PathBuf::from)
}

/// Git Bash writes `C:\Users` as `/c/Users`.
fn from_git_bash(path: &str) -> Option<String> {
    let path = path.strip_prefix('/')?;
    let (drive, rest) = path.split_once('/').unwrap_or((path, ""));
    let is_drive = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    is_drive.then(|| format!("{}:/{rest}", drive.to_ascii_uppercase()))
}

#[test]
fn git_bash_names_a_drive_as_a_folder() {
    for (path, expected) in [
        ("/c/Users/me/repo", Some("C:/Users/me/repo")),
        ("/D", Some("D:/")),
        ("/tmp/c", None),
        ("c/Users", None),
        ("/", None),
    ] {
        assert_eq!(from_git_bash(path).as_deref(), expected);
    }
}
