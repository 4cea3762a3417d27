//! A regex that is compiled only once a text holds the words that it needs.

use std::cell::OnceCell;

use regex_lite::{Captures, Regex};

pub(crate) struct Pattern {
    source: &'static str,
    needle: String,
    regex: OnceCell<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: &'static str) -> Self {
        Self {
            source,
            needle: needle(source),
            regex: OnceCell::new(),
        }
    }

    /// The regex, unless it plainly cannot match `text`.
    pub fn for_text(&self, text: &str) -> Option<&Regex> {
        if !self.may_match(text) {
            return None;
        }
        self.regex
            .get_or_init(|| Regex::new(self.source).ok())
            .as_ref()
    }

    pub fn may_match(&self, text: &str) -> bool {
        text.contains(&self.needle)
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.for_text(text)?.captures(text)
    }
}

/// The longest run of plain characters that every match of `source` has.
fn needle(source: &str) -> String {
    let mut runs = vec![String::new()];
    let mut depth = 0_usize;
    let mut chars = source.chars().peekable();
    while let Some(c) = chars.next() {
        let literal = match c {
            '\\' => chars.next().filter(char::is_ascii_punctuation),
            '[' | '{' => {
                let close = if c == '[' { ']' } else { '}' };
                while let Some(c) = chars.next().filter(|&c| c != close) {
                    if c == '\\' {
                        chars.next();
                    }
                }
                None
            }
            '(' | ')' => {
                depth = depth.saturating_add_signed(if c == '(' { 1 } else { -1 });
                None
            }
            '|' if depth == 0 => return String::new(),
            '^' | '$' | '.' | '*' | '+' | '?' => None,
            _ => Some(c),
        };
        let is_optional = matches!(chars.peek(), Some('?' | '*' | '{'));
        match (literal, runs.last_mut()) {
            (Some(c), Some(run)) if depth == 0 && !is_optional => run.push(c),
            _ => runs.push(String::new()),
        }
    }
    runs.into_iter().max_by_key(String::len).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::needle;

    #[test]
    fn a_needle_is_in_every_match() {
        for (source, expected) in [
            (r"^Ran (\d+) tests? in \d", " test"),
            (r"^\[INFO\] BUILD", "[INFO] BUILD"),
            (r"^(?:a long one|b) c", " c"),
            (r"^a long one|^b", ""),
            (r"[(\]long]+ab{0,2}cd", "cd"),
            (r"^ab+c\sd", "ab"),
        ] {
            assert_eq!(needle(source), expected, "{source}");
        }
    }
}
