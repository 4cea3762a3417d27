//! HEAD's reflog in a reftable, after git's `Documentation/technical/reftable`.
//!
//! The `git` program cannot serve here: it does not show an entry's update number, which is the one
//! mark that can be had on every tool call without starting a process.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use crate::reflog::Entry;

/// Tables are named `0xFIRST-0xLAST-RANDOM.ref`, for the updates that they hold.
fn last_update(table: &str) -> Option<u64> {
    u64::from_str_radix(table.split('-').nth(1)?.strip_prefix("0x")?, 16).ok()
}

pub fn latest_update(dir: &Path) -> u64 {
    let list = fs::read_to_string(dir.join("tables.list")).unwrap_or_default();
    list.lines().filter_map(last_update).max().unwrap_or(0)
}

/// By update number. A later table may delete an earlier one's entry.
type Log = BTreeMap<u64, Option<Entry>>;

pub fn head_log(dir: &Path, mark: u64) -> io::Result<Vec<Entry>> {
    let mut log = Log::new();
    for table in fs::read_to_string(dir.join("tables.list"))?.lines() {
        if last_update(table).is_none_or(|last| last > mark) {
            let damaged = || io::Error::other(format!("{table} is damaged"));
            read_table(&fs::read(dir.join(table))?, mark, &mut log).ok_or_else(damaged)?;
        }
    }
    Ok(log.into_values().flatten().collect())
}

fn read_table(table: &[u8], mark: u64, log: &mut Log) -> Option<()> {
    const FOOTER_FIELDS: usize = 5 * 8 + 4;
    let (header, id_length) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        2 if table.get(24..28)? == b"s256" => (28, 32),
        2 => (28, 20),
        _ => return None,
    };
    let (blocks, footer) = table.split_at(table.len().checked_sub(header + FOOTER_FIELDS)?);
    let log_position = Bytes(footer.get(header + 3 * 8..)?).number(8)? as usize;
    // A table with no refs begins with its log. Its first block then counts the file's header.
    let mut counted = if log_position == 0 { header } else { 0 };
    let mut rest = Bytes(blocks.get(log_position + counted..)?);
    while rest.take(1) == Some(b"g") {
        let mut block = vec![0; (rest.number(3)? as usize).checked_sub(4 + counted)?];
        let (_, read, _) = gix::zlib::Inflate::default()
            .once(rest.0, &mut block)
            .ok()?;
        rest.take(read)?;
        counted = 0;
        if !read_block(&block, id_length, mark, log)? {
            break;
        }
    }
    Some(())
}

/// Returns whether the next block may hold more. Keys are sorted by name, then newest first.
fn read_block(block: &[u8], id_length: usize, mark: u64, log: &mut Log) -> Option<bool> {
    let restarts = usize::from(u16::from_be_bytes(*block.last_chunk()?));
    let mut records = Bytes(&block[..block.len().checked_sub(2 + 3 * restarts)?]);
    let mut key = Vec::new();
    while !records.0.is_empty() {
        key.truncate(records.varint()?);
        let length_and_type = records.varint()?;
        key.extend(records.take(length_and_type >> 3)?);
        let is_deletion = length_and_type & 7 == 0;
        let entry = match is_deletion {
            true => None,
            false => Some(records.entry(id_length)?),
        };
        let (name, reversed) = key.split_last_chunk()?;
        let update = !u64::from_be_bytes(*reversed);
        if name == b"HEAD\0" && update > mark {
            log.insert(update, entry);
        } else if name >= b"HEAD\0".as_slice() {
            return Some(false);
        }
    }
    Some(true)
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self, length: usize) -> Option<u64> {
        let bytes = self.take(length)?.iter();
        Some(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn varint(&mut self) -> Option<usize> {
        let mut value = 0_usize;
        loop {
            let byte = self.number(1)? as usize;
            value |= byte & 0x7f;
            if byte < 0x80 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.varint()?;
        self.take(length)
    }

    fn id(&mut self, length: usize) -> Option<String> {
        Some(
            gix::oid::try_from_bytes(self.take(length)?)
                .ok()?
                .to_string(),
        )
    }

    fn entry(&mut self, id_length: usize) -> Option<Entry> {
        let (old, new) = (self.id(id_length)?, self.id(id_length)?);
        let _who_and_when = (self.text()?, self.text()?, self.varint()?, self.take(2)?);
        Some(Entry::new(old, new, self.text()?))
    }
}
