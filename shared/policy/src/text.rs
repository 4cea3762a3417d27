//! Keeps users' text from turning into control codes or shell syntax.

/// `text` with control characters escaped, apart from newlines and tabs.
pub fn printable(text: &str) -> String {
    escape(text, &['\n', '\t'])
}

/// `text` with every control character escaped.
pub fn one_line(text: &str) -> String {
    escape(text, &[])
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (c.is_control() || reorders) && !kept.contains(&c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `word` as one word of a POSIX shell line.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./:=@%+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Stands for a secret in a recorded command line. A plain word, where `***` would be a glob.
pub const MASK: &str = "REDACTED";
