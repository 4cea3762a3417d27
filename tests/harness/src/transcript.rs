//! What a command showed, in a form that is the same on every run.

use assert_cmd::Command;
use regex_lite::Regex;

use crate::Room;

const MASKS: [(&str, &str); 4] = [
    (
        r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?",
        "[TIME]",
    ),
    (r"\b\d\d:\d\d:\d\d\b", "[TIME]"),
    (r"\b\d+(\.\d+)? ?(ms|s|min)\b", "[DURATION]"),
    (r"\b[0-9a-f]{40}([0-9a-f]{24})?\b", "[ID]"),
];

impl Room {
    /// Replaces the room's paths, times, durations and full object ids with fixed words.
    pub fn mask(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (path, word) in [
            (self.repo(), "[REPO]"),
            (self.home(), "[HOME]"),
            (self.root().to_owned(), "[ROOM]"),
        ] {
            text = text.replace(&*path.to_string_lossy(), word);
        }
        for (pattern, word) in MASKS {
            let pattern = Regex::new(pattern).expect("a valid mask");
            text = pattern.replace_all(&text, word).into_owned();
        }
        text
    }

    /// Runs the command, and returns its status and each stream that it wrote to, masked:
    /// `exit 2\n--- stderr\n…`. Compare it with a string in the test.
    pub fn transcript(&self, command: &mut Command) -> String {
        let output = command.output().expect("the command starts");
        let mut text = match output.status.code() {
            Some(code) => format!("exit {code}\n"),
            None => format!("{}\n", output.status),
        };
        for (name, bytes) in [("stdout", output.stdout), ("stderr", output.stderr)] {
            if !bytes.is_empty() {
                text += &format!("--- {name}\n{}", String::from_utf8_lossy(&bytes));
            }
        }
        self.mask(&text)
    }
}
