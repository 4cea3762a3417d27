//! A command's output, which is decoded or read from disk only on demand, and only its tail.

use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::Finished;
use crate::json::{self, JsonValue};

/// How much output is kept, in bytes. A summary comes last, but some runners print one a package.
pub(crate) const TAIL: usize = 512 * 1024;

/// Where a command's output is, until someone needs it.
#[derive(Debug, Default)]
pub(crate) struct OutputSource {
    /// The output that the payload holds, a stream after the other.
    inline: Vec<Escaped>,
    /// A file in which the host keeps more.
    pub file: Option<PathBuf>,
    /// Text that a file which the host writes late has, once it is up to date.
    pub awaited: Option<String>,
}

impl OutputSource {
    /// Keeps the end of each of these strings of the payload.
    pub fn keep(&mut self, streams: &[Option<JsonValue<'_>>]) {
        let streams = streams.iter().flatten();
        self.inline = streams.filter_map(|it| Escaped::tail(*it, TAIL)).collect();
    }

    /// The file, after the host has had up to two seconds to bring it up to date.
    pub fn current_file(&self) -> Option<&Path> {
        let file = self.file.as_deref()?;
        let lacks = |text| FileTail::read(file, TAIL).is_some_and(|it| !it.text.contains(text));
        for _ in (0..100).take_while(|_| self.awaited.as_deref().is_some_and(lacks)) {
            thread::sleep(Duration::from_millis(20));
        }
        Some(file)
    }

    /// Fills in the output that the payload holds.
    pub fn decode_into(&self, finished: &mut Finished) {
        for stream in &self.inline {
            if !finished.output.is_empty() && !finished.output.ends_with('\n') {
                finished.output.push('\n');
            }
            finished.output += &stream.decode();
            finished.start_cut |= stream.cut;
        }
    }
}

/// The tail of a JSON string, not yet decoded.
#[derive(Debug)]
struct Escaped {
    literal: String,
    cut: bool,
}

impl Escaped {
    fn tail(value: JsonValue<'_>, limit: usize) -> Option<Self> {
        let whole = value.escaped().filter(|text| !text.is_empty())?;
        let tail = json::escaped_tail(whole, limit);
        Some(Self {
            literal: format!("\"{tail}\""),
            cut: tail.len() < whole.len(),
        })
    }

    fn decode(&self) -> String {
        json::decode(&self.literal).unwrap_or_default()
    }
}

/// About the last `limit` bytes of a string, if it is one.
pub(crate) fn end_of(value: Option<JsonValue<'_>>, limit: usize) -> String {
    let end = value.and_then(|text| Escaped::tail(text, limit));
    end.map(|end| end.decode()).unwrap_or_default()
}

/// The end of a file.
pub(crate) struct FileTail {
    pub text: String,
    /// Whether the file has more before it.
    pub cut: bool,
}

impl FileTail {
    /// `None` unless `path` is a regular file that can be read.
    pub fn read(path: &Path, limit: usize) -> Option<Self> {
        let mut file = open_regular(path)?;
        let start = file.metadata().ok()?.len().saturating_sub(limit as u64);
        file.seek(SeekFrom::Start(start)).ok()?;
        let mut bytes = Vec::new();
        file.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(Self {
            text: String::from_utf8_lossy(&bytes).into_owned(),
            cut: start > 0,
        })
    }

    /// Makes this the whole of what is known of the output.
    pub fn replace_output(self, finished: &mut Finished) {
        finished.output = self.text;
        finished.start_cut = self.cut;
        finished.end_cut = false;
    }
}

fn open_regular(path: &Path) -> Option<File> {
    if !path.metadata().ok()?.is_file() {
        return None;
    }
    let mut options = OpenOptions::new();
    // Should a pipe have taken the file's place meanwhile, opening it must not wait for a writer.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path).ok()
}

impl Finished {
    /// A line that ended with `status`. Shells report SIGINT, SIGKILL and SIGTERM as 128 + the signal.
    pub(crate) fn with_status(status: Option<i32>) -> Self {
        Self {
            status,
            killed: matches!(status, Some(130 | 137 | 143)),
            ..Self::default()
        }
    }

    /// The host gives no more than the end of the output.
    pub(crate) fn without_start(mut self) -> Self {
        self.start_cut = true;
        self
    }

    /// The host gives none of the output, or none that can be relied on.
    pub(crate) fn without_output(mut self) -> Self {
        (self.start_cut, self.end_cut) = (true, true);
        self
    }

    pub(crate) fn killed_if(mut self, killed: bool) -> Self {
        self.killed |= killed;
        self
    }
}
