//! Words and expressions, as words of bash.

use sage_policy::text::shell_word;

use super::syntax::{PsCommand, PsWord, Statement, WordPart, bare, only_stage};
use super::{HARMLESS, Translator, repeated};

/// A variable that is never set, and so makes its word computed.
pub const COMPUTED: &str = "\"${computed}\"";

/// Past this, a list is computed, so that lists of lists cannot eat the memory.
const MOST_SPREAD_BYTES: usize = 1 << 16;

/// Variables whose value is known well enough, in bash.
const KNOWN: &[(&str, &str)] = &[
    ("pwd", "\"$PWD\""),
    ("home", "\"$HOME\""),
    ("env:home", "\"$HOME\""),
    ("env:userprofile", "\"$HOME\""),
    ("env:appdata", "\"$HOME\"/AppData/Roaming"),
    ("env:localappdata", "\"$HOME\"/AppData/Local"),
    // Some place in no repo.
    ("env:temp", "/tmp"),
    ("env:tmp", "/tmp"),
    // The reader of a script file sets these.
    ("psscriptroot", "\"${OWN_DIR_0}\""),
    ("args", "\"$@\""),
    ("null", "''"),
    ("?", COMPUTED),
];

/// Methods of `System.IO.File` that change the files in their first so many arguments.
const FILE_METHODS: &[(&str, &str, usize)] = &[
    ("write", "tee", 1),
    ("append", "tee", 1),
    ("create", "tee", 1),
    ("delete", "rm", 1),
    ("copy", "cp", 2),
    ("move", "mv", 2),
];

/// The bash variable that stands for this one.
pub fn variable_name(name: &str) -> String {
    let plain = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    match name.strip_prefix("env:") {
        Some(name) if name.starts_with(char::is_alphabetic) => plain(name).to_uppercase(),
        _ => format!("_{}", plain(name)),
    }
}

/// The text of a word that has nothing to expand.
pub fn literal(word: &[WordPart]) -> Option<String> {
    let texts = word.iter().map(|part| match part {
        WordPart::Bare(text) | WordPart::Quoted(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

pub fn is_expression(stage: &PsCommand) -> bool {
    !stage.is_call && starts_expression(&stage.words)
}

pub fn starts_expression(words: &[PsWord]) -> bool {
    match words.first().and_then(|word| word.first()) {
        Some(WordPart::Bare(text)) => {
            text.starts_with(['[', '-', '+', '!'])
                || text.chars().all(|c| "0123456789.".contains(c))
                || text.starts_with("0x")
        }
        _ => true,
    }
}

pub fn is_comma(word: &PsWord) -> bool {
    matches!(word[..], [WordPart::Comma])
}

/// Text with Windows' separators made slashes, unless it has too many lines to be a path.
fn slashed(text: &str) -> String {
    if text.contains('\n') {
        text.to_owned()
    } else {
        text.replace('\\', "/")
    }
}

impl Translator {
    /// One word of bash, of which a path may be made.
    pub(super) fn word(&mut self, word: &[WordPart]) -> String {
        // A member or an element of a value is not known. Of a place, `.Path` is the place.
        let (parts, is_known) = match word {
            [place, WordPart::Bare(member)] if member.eq_ignore_ascii_case(".path") => {
                (std::slice::from_ref(place), true)
            }
            [
                WordPart::Variable(_) | WordPart::Group(_),
                WordPart::Bare(member),
                ..,
            ] => (word, !member.starts_with(['.', '['])),
            _ => (word, true),
        };
        let mut text = String::from(if is_known { "" } else { COMPUTED });
        for part in parts {
            match part {
                WordPart::Quoted(quoted) if quoted.is_empty() => {}
                WordPart::Quoted(quoted) => text += &shell_word(&slashed(quoted)),
                WordPart::Bare(bare) if is_pattern(bare) => text += &slashed(bare),
                WordPart::Bare(bare) => text += &shell_word(&slashed(bare)),
                WordPart::Variable(name) => match KNOWN.iter().find(|row| row.0 == name) {
                    Some((_, bash)) => text += bash,
                    None => text += &format!("\"${{{}}}\"", variable_name(name)),
                },
                WordPart::Group(block) => text += &self.group(block).join("' '"),
                // Whoever is given a script block may run it.
                WordPart::Script(body) => {
                    text += &format!("\"$( {} )\"", repeated(&self.block(body)))
                }
                WordPart::Comma => text.push(','),
            }
        }
        if text.is_empty() { "''".into() } else { text }
    }

    /// The arguments of a command. A list gives one for each of its items.
    pub(super) fn arguments<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w PsWord>,
    ) -> Vec<String> {
        let mut arguments = Vec::new();
        for word in words {
            match &word[..] {
                [WordPart::Comma] => {}
                [WordPart::Bare(stop_parsing)] if stop_parsing == "--%" => {}
                [WordPart::Variable(name)]
                    if self.lists.contains_key(name) && self.spread_bytes < MOST_SPREAD_BYTES =>
                {
                    self.spread_bytes += self.lists[name].iter().map(String::len).sum::<usize>();
                    arguments.extend_from_slice(&self.lists[name]);
                }
                [WordPart::Group(block)] => arguments.extend(self.group(block)),
                _ => arguments.push(self.word(word)),
            }
        }
        arguments
    }

    fn group(&mut self, block: &[Statement]) -> Vec<String> {
        let Some(stage) = only_stage(block) else {
            return match block {
                [] => Vec::new(),
                _ => vec![format!("\"$( {} )\"", self.block(block))],
            };
        };
        if is_expression(stage) {
            return self.expression(&stage.words);
        }
        let name = stage.words.first().and_then(bare).map(str::to_lowercase);
        let is_value = |word: &&PsWord| !bare(word).is_some_and(|it| it.starts_with('-'));
        let paths = stage.words[1..].iter().filter(is_value);
        let is_leaf = |option: &str| option.to_lowercase().starts_with("-leaf");
        vec![match name.as_deref() {
            Some("join-path" | "resolve-path") => self.arguments(paths).join("/"),
            Some("split-path") if !stage.words.iter().filter_map(bare).any(is_leaf) => {
                self.arguments(paths).concat() + "/.."
            }
            _ => format!("\"$( {} )\"", self.block(block)),
        }]
    }

    /// The items of a list, or else one computed word that runs the commands in the expression.
    pub(super) fn expression(&mut self, words: &[PsWord]) -> Vec<String> {
        if words.split(is_comma).all(|item| item.len() <= 1) {
            return self.arguments(words);
        }
        if let Some(write) = self.file_method(words) {
            return vec![format!("\"$( {write} )\"")];
        }
        let is_group = |part: &WordPart| matches!(part, WordPart::Group(_) | WordPart::Script(_));
        let groups = words.iter().filter(|word| word.iter().any(is_group));
        vec![COMPUTED.to_owned() + &self.substitutions(groups).concat()]
    }

    /// Those of the arguments that run commands.
    fn substitutions<'w>(&mut self, words: impl IntoIterator<Item = &'w PsWord>) -> Vec<String> {
        let mut items = self.arguments(words);
        items.retain(|item| item.contains("$("));
        items
    }

    /// An expression by itself prints its value.
    pub(super) fn expression_statement(&mut self, words: &[PsWord]) -> String {
        format!("echo {}", self.expression(words).join(" "))
    }

    /// A command that changes nothing, but for the commands in its arguments.
    pub(super) fn harmless(&mut self, words: &[PsWord]) -> String {
        format!("{HARMLESS} {}", self.substitutions(words).join(" "))
    }

    /// `[IO.File]::WriteAllText(path, text)` and its like.
    fn file_method(&mut self, words: &[PsWord]) -> Option<String> {
        let [name, arguments] = words else {
            return None;
        };
        let name = bare(name)?.to_lowercase();
        let (_, method) = name.split_once("io.file]::")?;
        let (_, program, paths) = FILE_METHODS.iter().find(|row| method.starts_with(row.0))?;
        let [WordPart::Group(arguments)] = &arguments[..] else {
            return None;
        };
        let arguments = only_stage(arguments)?.words.split(is_comma).take(*paths);
        let paths: Vec<_> = arguments.flat_map(|path| self.expression(path)).collect();
        Some(format!("{program} {}", paths.join(" ")))
    }
}

/// Whether it has wildcards, and nothing else that bash would read.
fn is_pattern(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "*?_-./\\:".contains(c);
    text.contains(['*', '?']) && text.chars().all(is_plain)
}
