//! Turns a file's bytes into text, however an editor saved them.

/// Bytes that are not text in the encoding that they seem to have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not valid {encoding}")]
pub struct DecodeError {
    pub line: usize,
    pub encoding: &'static str,
    /// The text with U+FFFD for what could not be read: good for reading, not for writing back.
    pub lossy: String,
}

/// Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Line endings stay as they are.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    // As YAML has it: without a mark, the first character is ASCII and its zeros give the encoding.
    let (encoding, (text, sound)) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => {
            ("UTF-32", utf32(bytes, u32::from_le_bytes))
        }
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => {
            ("UTF-32", utf32(bytes, u32::from_be_bytes))
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => ("UTF-16", utf16(bytes, u16::from_le_bytes)),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => ("UTF-16", utf16(bytes, u16::from_be_bytes)),
        _ => ("UTF-8", utf8(bytes)),
    };
    let text = text.trim_start_matches('\u{feff}');
    if sound && !text.contains('\0') {
        return Ok(text.to_owned());
    }
    let good = text.split(['\0', char::REPLACEMENT_CHARACTER]).next();
    Err(DecodeError {
        line: good.unwrap_or_default().matches('\n').count() + 1,
        encoding,
        // Without its zeros, UTF-16 that PowerShell's `>>` added to a UTF-8 file can be read.
        lossy: text.replace('\0', ""),
    })
}

/// The text, and whether all of it could be read.
type Decoded = (String, bool);

fn utf8(bytes: &[u8]) -> Decoded {
    match str::from_utf8(bytes) {
        Ok(text) => (text.to_owned(), true),
        Err(_) => (String::from_utf8_lossy(bytes).into_owned(), false),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Decoded {
    let (units, rest) = bytes.as_chunks();
    let chars = char::decode_utf16(units.iter().copied().map(unit));
    gather(chars.map(Result::ok), rest)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Decoded {
    let (units, rest) = bytes.as_chunks();
    gather(units.iter().copied().map(unit).map(char::from_u32), rest)
}

fn gather(chars: impl Iterator<Item = Option<char>>, left_over: &[u8]) -> Decoded {
    let mut sound = left_over.is_empty();
    let chars = chars.inspect(|c| sound &= c.is_some());
    let text = chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
    (text.collect(), sound)
}
