//! What a `grep` leaves of a runner's output.

use regex_lite::{Regex, RegexBuilder};

use crate::Word;
use crate::args::{Args, getopt};
use crate::names::listed;
use crate::output::{Format, OutputFilter};

/// The long options whose effect is known.
const KNOWN: &str = "--color --colour --count --extended-regexp --fixed-strings --ignore-case --invert-match \
    --line-buffered --only-matching --quiet --silent --text";

/// What `grep` leaves with these arguments (for `egrep` and `rg`, put `-E` first).
///
/// `Grep` if it keeps the lines by which each of `formats` shows red, `Nothing` if it prints
/// no whole lines, and otherwise `Lossy`.
pub fn through_grep(formats: &[&'static Format], args: &[&str]) -> OutputFilter {
    let words: Vec<_> = args.iter().copied().map(Word::literal).collect();
    let args = Args::parse(&words, getopt("-e -m -A -B -C"));
    if args.has("-o -c -q -l -L --count --only-matching --quiet --silent") {
        return OutputFilter::Nothing;
    }
    let mut long = args.options.iter().filter(|it| it.name.starts_with("--"));
    let is_understood = long.all(|it| listed(KNOWN, &it.name)) && !args.has("-f -m");
    let meant = if formats.is_empty() {
        &Format::all()
    } else {
        formats
    };
    let mut failure_lines = meant.iter().flat_map(|format| format.failure_lines);
    let inverts = args.has("-v --invert-match");
    match regex(&args).filter(|_| is_understood) {
        Some(regex) if failure_lines.all(|line| regex.is_match(line) != inverts) => {
            OutputFilter::Grep
        }
        _ => OutputFilter::Lossy,
    }
}

fn regex(args: &Args) -> Option<Regex> {
    let translate = |pattern: &Word| match &pattern.text {
        text if args.has("-F --fixed-strings") => regex_lite::escape(text),
        text if args.has("-E -P --extended-regexp") => text.clone(),
        text => from_basic(text),
    };
    let operands = args.all_operands();
    let patterns = args.values("-e").chain(&operands).map(translate);
    let any = match patterns.reduce(|a, b| format!("{a}|{b}"))? {
        any if args.has("-x") => format!("^(?:{any})$"),
        any if args.has("-w") => format!(r"\b(?:{any})\b"),
        any => any,
    };
    RegexBuilder::new(&any)
        .case_insensitive(args.has("-i --ignore-case"))
        .build()
        .ok()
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
