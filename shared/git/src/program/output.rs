//! What git prints for programs to read.

use gix::bstr::ByteSlice;
use sage_policy::{BlobId, Content, RepoPath};

use crate::backend::{Candidate, Slot, Staged};

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str("\0").filter(|record| !record.is_empty())
}

/// `N` fields, of which the last may hold spaces.
pub fn split<const N: usize>(record: &[u8]) -> Option<[&[u8]; N]> {
    record
        .splitn_str(N, " ")
        .collect::<Vec<_>>()
        .try_into()
        .ok()
}

fn content(id: &[u8]) -> Content {
    match id.iter().all(|&digit| digit == b'0') {
        true => Content::Absent,
        false => Content::Blob(BlobId::new(text(id))),
    }
}

/// The changes of content in `--raw -z` output.
pub fn raw_diff(output: &[u8]) -> impl Iterator<Item = Staged> {
    let mut records = records(output);
    let pairs = std::iter::from_fn(move || records.next().zip(records.next()));
    pairs.filter_map(|(fields, path)| {
        let [_old_mode, _new_mode, old, new, status] = split(fields)?;
        let index = match status {
            b"U" => Slot::Conflict,
            _ if old == new => return None,
            _ => content(new).into(),
        };
        let (path, head) = (RepoPath::from_bytes(path), content(old));
        Some(Staged { path, head, index })
    })
}

/// A record of `status --porcelain=v2`, if the work tree may differ from the index there.
pub fn candidate(record: &[u8]) -> Option<Candidate> {
    let (path, index) = match record.first()? {
        b'?' => (
            record.get(2..)?.strip_suffix(b"/").or(record.get(2..))?,
            Slot::Empty,
        ),
        b'u' => (split::<11>(record)?[10], Slot::Conflict),
        b'1' => match split::<9>(record)? {
            [_, [_, b'.'], ..] => return None,
            [_, [_, b'A'], _, _, _, _, _, _, path] => (path, Slot::Intent),
            [.., id, path] => (path, content(id).into()),
        },
        _ => return None,
    };
    let (path, stamp) = (RepoPath::from_bytes(path), None);
    Some(Candidate { path, index, stamp })
}
