//! The stored format. These types change only in ways that still read every earlier version.
//!
//! They mirror those of `sage-policy` on purpose: renaming a field there must not lose a ledger.

mod check;
mod content;
mod entry;
mod session;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use content::{HasPaths, Pairs, Paths, call_id, disk_path, pairs};
pub use entry::{Entry, Write, any_has_key};
pub use session::{Call, Turn};

use crate::error::At;
use crate::{Error, Result, digest, journal, mask_secrets};

const RECORD_BYTES: usize = 16 << 20;
const TEXT_BYTES: usize = 4096;

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let encoded = serde_json::to_vec(value).map_err(std::io::Error::from);
    let bytes = encoded.at("a record".as_ref())?;
    if bytes.len() > RECORD_BYTES {
        return Err(Error::TooLarge {
            size: bytes.len(),
            limit: RECORD_BYTES,
        });
    }
    Ok(bytes)
}

/// `None` for what is torn or damaged.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.is_empty())?;
    serde_json::from_str(text).ok()
}

/// A command, or a message that may quote one, as it is kept. Long ones that differ stay different.
pub fn kept_text(text: &str) -> String {
    let mut text = mask_secrets(text);
    if text.len() > TEXT_BYTES {
        let ending = format!("… ({})", digest(text.as_bytes()));
        text.truncate(text.floor_char_boundary(TEXT_BYTES - ending.len()));
        text.push_str(&ending);
    }
    text
}

/// For fuzzers: reads `bytes` as each kind of file in the ledger, and counts the records found.
pub fn read_as_every_file(bytes: &[u8]) -> usize {
    fn reads<Stored: DeserializeOwned + Into<Value>, Value>(bytes: &[u8]) -> usize {
        usize::from(decode::<Stored>(bytes).map(Into::into).is_some())
    }
    let in_line = |line| {
        reads::<Entry, sage_policy::Entry>(line)
            + reads::<Write, sage_policy::Write>(line)
            + reads::<crate::Fault, crate::Fault>(line)
    };
    journal::lines(bytes).map(in_line).sum::<usize>()
        + reads::<Call, crate::Call>(bytes)
        + reads::<crate::Session, crate::Session>(bytes)
        + reads::<Turn, crate::Turn>(bytes)
        + usize::from(crate::sage::parse(bytes).is_some())
}
