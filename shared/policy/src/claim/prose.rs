//! Reduces a Markdown message to the sentences that it says in its own voice.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::patterns::{
    INLINE_CODE, LINK_TARGET, PASSED_HEADING, PLAN_HEADING, QUOTATION, RESULT_LINE, SELECTION,
    SENTENCE_END, TEST_COMMAND, TEST_NAME,
};

/// Closing messages are short. This bounds the work on one that is not.
const MOST_BYTES: usize = 16 * 1024;

/// Each match in a sentence is weighed against all of it, so its length is bounded too.
const MOST_SENTENCE_BYTES: usize = 600;

/// How a test command reads that chooses among the tests.
pub(super) const NARROW_COMMAND: &str = "testcmd (some)";

/// The sentences of a lower-case message, without markup. A test command in backticks reads
/// `testcmd`, the name of a test or its file `testname`, other code `code`, a quotation `quote`,
/// and a tick or a cross `✅` or `❌`. Lines that are not `wanted` are left out.
pub(super) fn sentences(message: &str, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut lines = own_lines(message);
    lines.retain(|line| wanted(line.text));
    let mut sentences = Vec::new();
    for line in last_lines(lines) {
        let says = |heading: &str, pattern: &LazyLock<Regex>| {
            !heading.is_empty() && pattern.is_match(&plain(heading))
        };
        if says(line.heading, &PLAN_HEADING) {
            continue;
        }
        let mut text = plain(line.text);
        if text.contains("testcmd")
            && (says(line.heading, &PASSED_HEADING) || says(line.parent, &PASSED_HEADING))
        {
            text.insert_str(0, "testcmd passed: ");
        }
        let mut start = 0;
        let ends = SENTENCE_END.find_iter(&text).map(|end| end.end());
        for end in ends.chain([text.len()]) {
            sentences.push(
                tail(&text[start..end], MOST_SENTENCE_BYTES)
                    .trim()
                    .to_owned(),
            );
            start = end;
        }
    }
    sentences
}

struct ProseLine<'a> {
    text: &'a str,
    /// What introduces its list, code block or paragraph, if anything does.
    heading: &'a str,
    /// The list item that it is indented under, if any.
    parent: &'a str,
}

/// The last [`MOST_BYTES`] of the lines.
fn last_lines(lines: Vec<ProseLine<'_>>) -> Vec<ProseLine<'_>> {
    let mut room = MOST_BYTES;
    let mut last = Vec::new();
    for line in lines.into_iter().rev() {
        let text = tail(line.text, room);
        last.push(ProseLine { text, ..line });
        room = room.saturating_sub(line.text.len() + line.heading.len());
        if room == 0 {
            break;
        }
    }
    last.reverse();
    last
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Of a line that introduces others, the part that does so: its last sentence.
fn introduction(line: &str) -> &str {
    tail(line.rsplit(". ").next().unwrap_or(line), 200)
}

/// Leaves out block quotes, unticked boxes, and code other than a line of results.
fn own_lines(message: &str) -> Vec<ProseLine<'_>> {
    let mut lines = Vec::new();
    let mut fence = None;
    let (mut heading, mut last_item) = ("", "");
    for raw in message.lines() {
        let text = raw.trim();
        let parent = if raw.starts_with(' ') { last_item } else { "" };
        let mut keep = |text, heading| {
            lines.push(ProseLine {
                text,
                heading,
                parent,
            })
        };
        if let Some(mark) = fence {
            fence = fence.filter(|_| !text.starts_with(mark));
            if text.starts_with("tests:") && RESULT_LINE.is_match(text) {
                keep(text, heading);
            }
            continue;
        }
        fence = opening_fence(text);
        if fence.is_some() || text.is_empty() || text.starts_with('>') {
            continue;
        }
        match list_item(text) {
            Some(item) if item.starts_with("[ ]") => {}
            Some(item) if item.starts_with("[x]") => keep(&item[3..], ""),
            Some(item) => {
                keep(item, heading);
                if !raw.starts_with(' ') {
                    last_item = if is_heading(item) {
                        introduction(item)
                    } else {
                        ""
                    };
                }
            }
            None if raw.starts_with("    ") || raw.starts_with('\t') => {}
            None if is_heading(text) => {
                (heading, last_item) = (introduction(text), "");
                keep(text, "");
            }
            None if text.starts_with('|') => keep(text, heading),
            None => {
                let introduces = heading.trim_end_matches('*').ends_with(':');
                keep(text, if introduces { heading } else { "" });
                (heading, last_item) = ("", "");
            }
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
    let line = LINK_TARGET.replace_all(&line, "$1");
    let line = INLINE_CODE.replace_all(&line, |code: &regex_lite::Captures| {
        if TEST_COMMAND.is_match(&code[1]) {
            let is_narrow = SELECTION.is_match(&code[1]);
            if is_narrow { NARROW_COMMAND } else { "testcmd" }.to_owned()
        } else if RESULT_LINE.is_match(&code[1]) {
            code[1].to_owned()
        } else if TEST_NAME.is_match(&code[1]) && !code[1].contains(' ') {
            "testname".to_owned()
        } else {
            "code".to_owned()
        }
    });
    let line = QUOTATION.replace_all(&line, " quote ");
    let line = line
        .replace(['*', '#', '\u{fe0f}'], "")
        .replace(['✅', '✔', '✓'], " ✅ ")
        .replace(['❌', '✗', '✘'], " ❌ ");
    let words = line.split_whitespace().map(|word| word.trim_matches('_'));
    let words = words.map(
        |word| match word.starts_with("test_") || word.contains(".test.") {
            true => "testname",
            false => word,
        },
    );
    words.collect::<Vec<_>>().join(" ")
}
