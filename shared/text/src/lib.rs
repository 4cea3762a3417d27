//! Turns a file's bytes into text, however an editor saved them. Every reader of a user's file
//! comes here, so no other code has to know of byte order marks.

use std::path::Path;
use std::{fs, io};

/// Bytes that are not text in an encoding that we read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is {cause}")]
pub struct DecodeError {
    pub line: usize,
    /// Such as "not valid UTF-8".
    pub cause: String,
    /// What could be read: good for reading, not for writing back.
    pub lossy: String,
}

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped, and line endings stay.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let error = |bad: char, cause: String, lossy: String| {
        let before = text.split(bad).next().unwrap_or_default();
        let line = before.split('\n').count();
        DecodeError { line, cause, lossy }
    };
    let invalid = char::REPLACEMENT_CHARACTER;
    if text.contains('\0') {
        // Without the zeros, the ASCII in such a file can still be read.
        let cause = "in UTF-32, or in UTF-16 with no byte order mark".to_owned();
        Err(error('\0', cause, text.replace(['\0', invalid], "")))
    } else if malformed {
        let cause = format!("not valid {}", encoding.name());
        Err(error(invalid, cause, text.to_string()))
    } else {
        Ok(text.into_owned())
    }
}

/// As much of `bytes` as can be read.
pub fn decode_lossy(bytes: &[u8]) -> String {
    decode(bytes).unwrap_or_else(|error| error.lossy)
}

/// The byte order mark of UTF-8 text, if it has one, and the rest: for an edit that keeps the mark.
pub fn split_mark(text: &str) -> (&str, &str) {
    let mark = encoding_rs::Encoding::for_bom(text.as_bytes());
    text.split_at(mark.map_or(0, |(_, length)| length))
}

/// The line ending for a line that is added to `text`.
pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The bytes of a regular file of at most `limit` bytes.
///
/// It looks before it opens, since opening a named pipe would wait for ever.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let found = fs::metadata(path)?;
    if !found.is_file() {
        Err(io::Error::other("it is not a regular file"))
    } else if found.len() > limit {
        let cause = format!("it is larger than {} KiB", limit >> 10);
        Err(io::Error::other(cause))
    } else {
        fs::read(path)
    }
}

/// As much as can be read of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<String> {
    read_bytes(path, limit).map(|bytes| decode_lossy(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "name: calc\r\nnote: café 🙂\r\n";

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    fn utf32(text: &str, unit: fn(u32) -> [u8; 4]) -> Vec<u8> {
        text.chars().map(u32::from).flat_map(unit).collect()
    }

    #[test]
    fn a_byte_order_mark_is_honoured() {
        let marked = format!("\u{feff}{TEXT}");
        for bytes in [
            TEXT.into(),
            marked.clone().into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes).unwrap(), TEXT);
        }
    }

    #[test]
    fn other_encodings_are_named_and_their_ascii_is_read() {
        let marked = format!("\u{feff}{TEXT}");
        for (bytes, cause) in [
            (utf16(TEXT, u16::to_le_bytes), "UTF-16 with no"),
            (utf16(TEXT, u16::to_be_bytes), "UTF-16 with no"),
            (utf32(&marked, u32::to_le_bytes), "line 1 is in UTF-32"),
            (utf32(&marked, u32::to_be_bytes), "line 1 is in UTF-32"),
            (b"name: calc\r\n\xe9".into(), "line 2 is not valid UTF-8"),
        ] {
            let error = decode(&bytes).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert!(error.lossy.starts_with("name: calc\r\n"), "{error:?}");
        }
    }
}
