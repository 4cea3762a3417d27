//! What a `grep` leaves of a runner's output.

use regex_lite::RegexBuilder;

use crate::output::{Format, OutputFilter};

/// What `grep` leaves with these arguments (for `egrep` and `rg`, put `-E` first).
///
/// `Grep` if it keeps the lines by which each of `formats` shows red, `Nothing` if it prints
/// no whole lines, and otherwise `Lossy`.
pub fn through_grep(formats: &[&'static Format], args: &[&str]) -> OutputFilter {
    let Some(grep) = Grep::parse(args) else {
        return OutputFilter::Lossy;
    };
    if grep.flags.contains(['o', 'c', 'q', 'l', 'L']) {
        return OutputFilter::Nothing;
    }
    let meant = if formats.is_empty() {
        &Format::all()
    } else {
        formats
    };
    let mut failure_lines = meant.iter().flat_map(|format| format.failure_lines);
    let regex = RegexBuilder::new(&grep.regex())
        .case_insensitive(grep.flags.contains('i'))
        .build();
    let inverts = grep.flags.contains('v');
    match regex {
        Ok(regex)
            if !grep.flags.contains('m')
                && failure_lines.all(|line| regex.is_match(line) != inverts) =>
        {
            OutputFilter::Grep
        }
        _ => OutputFilter::Lossy,
    }
}

const LONG_FLAGS: &[(&str, char)] = &[
    ("--count", 'c'),
    ("--extended-regexp", 'E'),
    ("--fixed-strings", 'F'),
    ("--ignore-case", 'i'),
    ("--invert-match", 'v'),
    ("--line-buffered", ' '),
    ("--only-matching", 'o'),
    ("--quiet", 'q'),
    ("--silent", 'q'),
    ("--text", ' '),
];

#[derive(Default)]
struct Grep<'a> {
    flags: String,
    patterns: Vec<&'a str>,
}

impl<'a> Grep<'a> {
    /// `None` if there is an option whose effect is not known.
    fn parse(args: &[&'a str]) -> Option<Self> {
        let mut grep = Self::default();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            if arg == "--" {
                grep.patterns.extend(args.next());
            } else if arg.starts_with("--colo") {
            } else if arg.starts_with("--") {
                grep.flags
                    .push(LONG_FLAGS.iter().find(|flag| flag.0 == arg)?.1);
            } else if let Some(letters) = arg.strip_prefix('-') {
                let with_value = letters.find(['e', 'm', 'A', 'B', 'C']);
                let (flags, value) =
                    letters.split_at(with_value.map_or(letters.len(), |at| at + 1));
                grep.flags.push_str(flags);
                let value = if with_value.is_some() && value.is_empty() {
                    args.next()?
                } else {
                    value
                };
                if flags.ends_with('e') {
                    grep.patterns.push(value);
                }
            } else {
                grep.patterns.push(arg);
            }
        }
        (!grep.patterns.is_empty() && !grep.flags.contains('f')).then_some(grep)
    }

    fn regex(&self) -> String {
        let translate = |pattern: &&str| {
            if self.flags.contains('F') {
                regex_lite::escape(pattern)
            } else if self.flags.contains(['E', 'P']) {
                (*pattern).to_owned()
            } else {
                from_basic(pattern)
            }
        };
        let any = self
            .patterns
            .iter()
            .map(translate)
            .collect::<Vec<_>>()
            .join("|");
        if self.flags.contains('x') {
            format!("^(?:{any})$")
        } else if self.flags.contains('w') {
            format!(r"\b(?:{any})\b")
        } else {
            any
        }
    }
}

/// In a basic regex, a backslash gives these operators their meaning instead of taking it away.
fn from_basic(pattern: &str) -> String {
    let is_operator = |c: &char| "|(){}+?".contains(*c);
    let mut regex = String::new();
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next_if(is_operator) {
                Some(operator) => regex.push(operator),
                None => regex.extend([c].into_iter().chain(chars.next())),
            },
            _ if is_operator(&c) => regex.extend(['\\', c]),
            _ => regex.push(c),
        }
    }
    regex
}
