//! Splits a command's words into options and operands.
//!
//! The tables list names in one string, separated by spaces. A name may have `*` wildcards, and an
//! option may be listed as `name=value` to match only that value.

use super::names::{listed, tool, wildcard};
use crate::{Invocation, Word};

/// How a program spells its options.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// The options that take the next word as their value.
    pub valued: &'static str,
    /// Those of them that may also stand bare, and so never take an option for their value.
    pub bare: &'static str,
    /// Whether `-abc` is three options, and not one long one.
    pub clusters: bool,
}

/// Options in the manner of `getopt`.
pub const fn getopt(valued: &'static str) -> Syntax {
    Syntax {
        valued,
        bare: "",
        clusters: true,
    }
}

/// Options that are whole words even after a single dash, as Go's and Maven's are.
pub const fn whole(valued: &'static str) -> Syntax {
    Syntax {
        valued,
        bare: "",
        clusters: false,
    }
}

impl Syntax {
    pub const fn or_bare(self, bare: &'static str) -> Self {
        Self { bare, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Opt {
    pub name: String,
    pub value: Option<Word>,
    /// The operand straight after a long option, which is its value if our table is out of date.
    pub next: Option<String>,
}

impl Opt {
    fn is(&self, patterns: &str) -> bool {
        let value = self.value.as_ref().map(|value| value.text.as_str());
        patterns
            .split_ascii_whitespace()
            .any(|pattern| match pattern.split_once('=') {
                Some((name, wanted)) => {
                    name == self.name && value.is_some_and(|value| wildcard(wanted, value))
                }
                None => wildcard(pattern, &self.name) && value != Some("false"),
            })
    }

    /// Whether this is the `--flag=false` or `--no-flag` of an earlier bare `--flag`.
    fn takes_back(&self, earlier: &Self) -> bool {
        let is_false = self.value.as_ref().is_some_and(|it| it.text == "false");
        let negated = self.name.strip_prefix("--no-");
        earlier.value.is_none()
            && ((is_false && self.name == earlier.name)
                || negated.is_some_and(|name| earlier.name.strip_prefix("--") == Some(name)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Args {
    pub options: Vec<Opt>,
    pub operands: Vec<Word>,
    /// The words after `--`, or, from [`Args::leading`], all from the first operand on.
    pub rest: Vec<Word>,
}

impl Args {
    /// Reads options wherever they stand.
    pub fn parse(words: &[Word], syntax: Syntax) -> Self {
        Self::default().read(words, syntax, false)
    }

    /// Reads options up to the first operand.
    pub fn leading(words: &[Word], syntax: Syntax) -> Self {
        Self::default().read(words, syntax, true)
    }

    /// The arguments of `call` less its subcommand, if it is one of `commands` (`a b, c`).
    pub fn of(call: &Invocation, commands: &str, syntax: Syntax) -> Option<Self> {
        subcommands(call, commands).find_map(|subcommand| {
            let mut args = Self::parse(call.args(), syntax);
            // The `+nightly` of `cargo +nightly test`.
            if args.first().starts_with('+') {
                args.operands.remove(0);
            }
            for name in subcommand.split_ascii_whitespace() {
                wildcard(name, &args.operands.first()?.text).then(|| args.operands.remove(0))?;
            }
            Some(args)
        })
    }

    /// As [`Args::of`], for a command whose first operand starts another command.
    pub fn leading_of(call: &Invocation, commands: &str, syntax: Syntax) -> Option<Self> {
        subcommands(call, commands).find_map(|subcommand| {
            let mut args = Self::leading(call.args(), syntax);
            for name in subcommand.split_ascii_whitespace() {
                (args.rest.first()?.text == name).then(|| args.step(syntax))?;
            }
            Some(args)
        })
    }

    /// Takes the first word of `rest`, and reads the options that follow it.
    pub fn step(&mut self, syntax: Syntax) -> Option<Word> {
        let rest = std::mem::take(&mut self.rest);
        let (first, after) = rest.split_first()?;
        *self = std::mem::take(self).read(after, syntax, true);
        Some(first.clone())
    }

    fn read(mut self, words: &[Word], syntax: Syntax, stop_at_operand: bool) -> Self {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let is_option = word.text.len() > 1 && word.text.starts_with('-');
            if word.text == "--" {
                break;
            } else if is_option {
                self.read_option(word, &mut words, syntax);
            } else if stop_at_operand {
                self.rest.push(word.clone());
                break;
            } else {
                self.operands.push(word.clone());
            }
        }
        self.rest.extend(words.cloned());
        self
    }

    fn read_option(&mut self, word: &Word, words: &mut std::slice::Iter<Word>, syntax: Syntax) {
        let text = word.text.as_str();
        let (name, attached) = match text.split_once('=') {
            Some((name, value)) => (name, Some(word.part(value))),
            None => (text, None),
        };
        let next = words.as_slice().first();
        let before_option = next.is_some_and(|next| next.text.starts_with('-'));
        if before_option && listed(syntax.bare, name) {
            self.push(name, attached, None);
        } else if listed(syntax.valued, name) {
            self.push(name, attached.or_else(|| words.next().cloned()), None);
        } else if text.starts_with("--") || !syntax.clusters {
            let next = next.filter(|_| attached.is_none());
            self.push(name, attached, next.map(|next| next.text.clone()));
        } else {
            for (at, letter) in text.char_indices().skip(1) {
                let name = &format!("-{letter}");
                if listed(syntax.valued, name) {
                    let value = match &text[at + letter.len_utf8()..] {
                        "" => words.next().cloned(),
                        tail => Some(word.part(tail)),
                    };
                    return self.push(name, value, None);
                }
                self.push(name, None, None);
            }
        }
    }

    fn push(&mut self, name: &str, value: Option<Word>, next: Option<String>) {
        let name = name.to_owned();
        self.options.push(Opt { name, value, next });
    }

    /// The first of these options that is given, and neither set to `false` nor taken back later.
    pub fn find(&self, patterns: &str) -> Option<&Opt> {
        let mut options = self.options.iter();
        while let Some(option) = options.find(|option| option.is(patterns)) {
            if !options.clone().any(|later| later.takes_back(option)) {
                return Some(option);
            }
        }
        None
    }

    pub fn has(&self, patterns: &str) -> bool {
        self.find(patterns).is_some()
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        let given = self.options.iter().filter(|option| option.is(names));
        given.filter_map(|option| option.value.as_ref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Word> {
        self.values(names).last()
    }

    /// The values of these options, as text.
    pub fn texts<'a>(&'a self, names: &'a str) -> impl Iterator<Item = String> {
        self.values(names).map(|value| value.text.clone())
    }

    /// The values of these options, each split at commas.
    pub fn items<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        let items = self.values(names).flat_map(|value| value.text.split(','));
        items.map(str::trim).filter(|item| !item.is_empty())
    }

    /// The first operand, or nothing.
    pub fn first(&self) -> &str {
        self.operands.first().map_or("", |word| &word.text)
    }

    /// The operands, with those after `--`.
    pub fn all_operands(&self) -> Vec<Word> {
        self.operands.iter().chain(&self.rest).cloned().collect()
    }
}

/// What follows the program in each of `commands` that `call` starts.
fn subcommands<'a>(call: &'a Invocation, commands: &'a str) -> impl Iterator<Item = &'a str> {
    let tool = tool(call);
    // Every row of every table is asked, and this turns nearly all of them down quickly.
    let commands = commands.contains(tool).then(|| commands.split(','));
    commands.into_iter().flatten().filter_map(move |command| {
        let rest = command.trim_start().strip_prefix(tool)?;
        (!tool.is_empty() && (rest.is_empty() || rest.starts_with(' '))).then_some(rest)
    })
}

/// Whether one of `words` is among the space-separated `patterns`, whatever its part in the command.
pub fn mentions(words: &[Word], patterns: &str) -> bool {
    words.iter().any(|word| listed(patterns, &word.text))
}

/// Removes the `NAME=value` words at the start of `words`, and returns them.
pub fn take_assignments(words: &mut Vec<Word>) -> Vec<(String, Word)> {
    let assignments: Vec<_> = words.iter().map_while(Word::assignment).collect();
    words.drain(..assignments.len());
    assignments
}

/// The words of an options variable such as `PYTEST_ADDOPTS`, a git alias or a configured command.
/// There are none if a quote is left open.
pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match quote {
            // Before any other character a backslash stays, as in a Windows path.
            None | Some('"') if c == '\\' => {
                let escaped = chars.next_if(|next| " \"'\\".contains(*next));
                word.get_or_insert_default().push(escaped.unwrap_or(c));
            }
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_whitespace() => words.extend(word.take().map(Word::literal)),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word.map(Word::literal));
    if quote.is_some() { Vec::new() } else { words }
}
