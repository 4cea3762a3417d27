//! Plain text: matching it against a list, and showing it in a finding.

/// How much of a line a finding shows.
pub const MAX_CHARS: usize = 70;

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub fn ends_with_any(text: &str, ends: &[&str]) -> bool {
    ends.iter().any(|end| text.ends_with(end))
}

pub fn shortened(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

pub fn became(old: &str, new: &str) -> String {
    format!("`{}` became `{}`", shortened(old), shortened(new))
}
