//! Keeps users' text from turning into control codes or shell syntax.

use std::fmt::Display;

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

/// Begins the name of the program that stands, in a command line, for a host's tool that is no shell.
pub const TOOL_PREFIX: &str = "tool:";

/// Stands for a secret in a recorded command line. A plain word, where `***` would be a glob.
pub const MASK: &str = "REDACTED";

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// A few of `items`, and how many more there are.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const MAX_NAMES: usize = 8;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MAX_NAMES);
    let shown: Vec<_> = shown.map(|item| one_line(&item.to_string())).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A command, for the middle of a sentence.
pub fn quoted(command: &str) -> String {
    format!("`{}`", one_line(command))
}

/// 32 hex digits that tell texts apart, the same in every version: they name the ledger's files.
///
/// This is 128-bit FNV-1a, which is no defence against someone who looks for a collision.
pub fn digest(bytes: &[u8]) -> String {
    const OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    let mix = |hash: u128, byte: &u8| (hash ^ u128::from(*byte)).wrapping_mul(PRIME);
    format!("{:032x}", bytes.iter().fold(OFFSET, mix))
}

/// `text`, cut to at most `bytes`.
pub fn abridged(text: &str, bytes: usize) -> String {
    match text.len() > bytes {
        true => format!(
            "{}…",
            &text[..text.floor_char_boundary(bytes - '…'.len_utf8())]
        ),
        false => text.to_owned(),
    }
}

/// A message of at most 2 KB. Its first line is cut short if need be, and then its last lines go.
pub fn within_limit(message: &str) -> String {
    const MAX_BYTES: usize = 2000;
    const FIRST_LINE_BYTES: usize = 700;
    if message.len() <= MAX_BYTES {
        return message.to_owned();
    }
    let mut lines = message.lines();
    let mut kept = abridged(lines.next().unwrap_or_default(), FIRST_LINE_BYTES);
    for (index, line) in lines.enumerate() {
        // The second line is the hint.
        if index > 0 && kept.len() + line.len() >= MAX_BYTES {
            break;
        }
        kept = format!("{kept}\n{line}");
    }
    abridged(&kept, MAX_BYTES)
}
