//! Reduces a Markdown message to the sentences that it says in its own voice.

use super::patterns::{INLINE_CODE, PLAN_HEADING, QUOTATION, SENTENCE_END, TEST_COMMAND};

/// Closing messages are short. This bounds the work on one that is not.
const MOST_BYTES: usize = 16 * 1024;

/// The sentences of a lower-case message, without markup. A test command in backticks reads
/// `testcmd`, other code `code`, a quotation `quote`, and a tick or a cross `✅` or `❌`.
pub(super) fn sentences(message: &str) -> Vec<String> {
    let text = own_lines(message).join("\n");
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(MOST_BYTES))..];
    let mut sentences = Vec::new();
    for line in text.lines().map(plain) {
        let mut start = 0;
        let ends = SENTENCE_END.find_iter(&line).map(|end| end.end());
        for end in ends.chain([line.len()]) {
            sentences.push(line[start..end].trim().to_owned());
            start = end;
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Leaves out code blocks, block quotes, unticked boxes and what stands under a plan's heading.
fn own_lines(message: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut fence = None;
    let mut in_plan = false;
    for raw in message.lines() {
        let line = raw.trim();
        if let Some(mark) = fence {
            fence = fence.filter(|_| !line.starts_with(mark));
            continue;
        }
        fence = opening_fence(line);
        if fence.is_some() || line.is_empty() || line.starts_with('>') {
            continue;
        }
        match list_item(line) {
            Some(item) if item.starts_with("[ ]") => {}
            Some(item) if item.starts_with("[x]") => lines.push(&item[3..]),
            Some(_) if in_plan => {}
            Some(item) => lines.push(item),
            None if raw.starts_with("    ") || raw.starts_with('\t') => {}
            None if is_heading(line) => {
                in_plan = PLAN_HEADING.is_match(line);
                lines.push(line);
            }
            None if in_plan => in_plan = false,
            None => lines.push(line),
        }
    }
    lines
}

fn opening_fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let fence = &line[..line.len() - rest.len()];
    (fence.len() >= 3 && !rest.contains(mark)).then_some(fence)
}

fn list_item(line: &str) -> Option<&str> {
    let (marker, item) = line.split_once(' ')?;
    let numbered = marker
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u16>().is_ok());
    (numbered || matches!(marker, "-" | "*" | "+" | "•")).then(|| item.trim_start())
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#')
        || line.trim_end_matches('*').ends_with(':')
        || (line.starts_with("**") && line.ends_with("**") && !line.contains('.'))
}

fn plain(line: &str) -> String {
    let line = line.replace(['’', '‘'], "'").replace(['“', '”'], "\"");
    let line = INLINE_CODE.replace_all(&line, |code: &regex_lite::Captures| {
        if TEST_COMMAND.is_match(&code[1]) {
            "testcmd"
        } else {
            "code"
        }
    });
    let line = QUOTATION.replace_all(&line, " quote ");
    let line = line
        .replace(['*', '_', '#', '\u{fe0f}'], "")
        .replace(['✅', '✔', '✓'], " ✅ ")
        .replace(['❌', '✗', '✘'], " ❌ ");
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
