//! A command's options, read by the rules of `gitcli(7)`.

use crate::names::listed;
use crate::{Word, WordKind};

/// A command's options, parted by white space: `m,message=` takes a value, `S,gpg-sign?` may have
/// one attached, and `a,all` takes none. Either name may be missing.
pub type Table = &'static str;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arity {
    None,
    Attached,
    Required,
}

#[derive(Clone, Copy)]
struct Spec {
    short: Option<char>,
    /// The long name without a leading `no-`, or else the short one.
    name: &'static str,
    /// What the short name does: `-n` turns `verify` off.
    turns_on: bool,
    value: Arity,
}

fn specs(table: Table) -> impl Iterator<Item = Spec> {
    table.split_ascii_whitespace().map(|row| {
        let value = match row.as_bytes().last() {
            Some(b'=') => Arity::Required,
            Some(b'?') => Arity::Attached,
            _ => Arity::None,
        };
        let row = row.trim_end_matches(['=', '?']);
        let (short, long) = match row.split_once(',') {
            Some(names) => names,
            None if row.len() == 1 => (row, row),
            None => ("", row),
        };
        Spec {
            short: short.chars().next(),
            name: long.strip_prefix("no-").unwrap_or(long),
            turns_on: !long.starts_with("no-"),
            value,
        }
    })
}

/// The option that `typed` names in full or abbreviates, and whether it turns that option on.
fn long_option(table: Table, typed: &str) -> Option<(Spec, bool)> {
    let readings = [
        Some((typed, true)),
        typed.strip_prefix("no-").zip(Some(false)),
    ];
    let mut abbreviated = Vec::new();
    for spec in specs(table).filter(|spec| spec.name.len() > 1) {
        for (name, on) in readings.into_iter().flatten() {
            if spec.name == name {
                return Some((spec, on));
            } else if spec.name.starts_with(name) {
                abbreviated.push((spec, on));
            }
        }
    }
    (abbreviated.len() == 1).then(|| abbreviated[0])
}

struct Given<'a> {
    name: &'static str,
    on: bool,
    value: Option<(&'a str, WordKind)>,
}

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<Given<'a>>,
    pub operands: Vec<&'a Word>,
    /// How many operands came before `--`, if there is one.
    pub dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// Returns `None` if the command is only asked for its help. An option that the table lacks is
    /// passed over, since a newer git may have it.
    pub fn read(table: Table, args: &'a [Word]) -> Option<Self> {
        let mut options = Self::default();
        let mut args = args.iter();
        let mut ended = false;
        while let Some(word) = args.next() {
            let mut give = |spec: Spec, on, attached: Option<&'a str>| {
                let value = match attached {
                    None if on && spec.value == Arity::Required => {
                        args.next().map(|word| (word.text.as_str(), word.kind))
                    }
                    _ => attached.zip(Some(word.kind)),
                };
                let name = spec.name;
                options.given.push(Given { name, on, value });
            };
            match word.text.as_str() {
                "--" if options.dashes.is_none() => {
                    options.dashes = Some(options.operands.len());
                    ended = true;
                }
                text if ended || text == "-" || !text.starts_with('-') => {
                    options.operands.push(word);
                }
                "--end-of-options" => ended = true,
                "--help" | "--help-all" => return None,
                text if text.starts_with("--") => {
                    let (name, value) = match text[2..].split_once('=') {
                        Some((name, value)) => (name, Some(value)),
                        None => (&text[2..], None),
                    };
                    if let Some((spec, on)) = long_option(table, name) {
                        give(spec, on, value);
                    }
                }
                cluster => {
                    for (at, letter) in cluster.char_indices().skip(1) {
                        match specs(table).find(|spec| spec.short == Some(letter)) {
                            Some(spec) if spec.value == Arity::None => {
                                give(spec, spec.turns_on, None);
                            }
                            Some(spec) => {
                                let rest = Some(&cluster[at + 1..]).filter(|rest| !rest.is_empty());
                                give(spec, true, rest);
                                break;
                            }
                            None if letter == 'h' => return None,
                            None => break,
                        }
                    }
                }
            }
        }
        Some(options)
    }

    /// The last given of these options. As everywhere, spaces part the names.
    fn last(&self, names: &str) -> Option<&Given<'a>> {
        self.given.iter().rfind(|given| listed(names, given.name))
    }

    /// Which of these rival options was given last, and whether it was turned on.
    pub fn choice(&self, names: &str) -> Option<(&'static str, bool)> {
        self.last(names).map(|given| (given.name, given.on))
    }

    /// Whether any of these options is on.
    pub fn has(&self, names: &str) -> bool {
        let is_on = |name| self.last(name).is_some_and(|given| given.on);
        names.split(' ').any(is_on)
    }

    pub fn turns_off(&self, name: &str) -> bool {
        self.last(name).is_some_and(|given| !given.on)
    }

    pub fn value(&self, name: &str) -> Option<(&'a str, WordKind)> {
        self.last(name)?.value
    }
}
