//! The ids that `git add` would give, from `git hash-object`, which writes nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;

use gix::bstr::ByteSlice;
use sage_policy::{BlobId, RepoPath};

use super::output::{records, text};
use super::{Program, literal};
use crate::{Result, disk};

const CONVERTED: &str = "hash-object --stdin-paths";
const WITHOUT_AUTOCRLF: &str = "-c core.autocrlf=false hash-object --stdin-paths";
const UNCONVERTED: &str = "hash-object --no-filters --stdin-paths";

/// Few enough for one command line.
const PATHS_AT_ONCE: usize = 100;

pub fn hash(git: &Program, files: &[&RepoPath]) -> Result<Vec<Option<BlobId>>> {
    // One file that cannot be read would end the whole run, so those get no command.
    let mut commands = BTreeMap::new();
    let mut with_cr = Vec::new();
    for &path in files {
        let mut start = [0; 8000];
        let file = File::open(disk::full_path(&git.work_tree, path));
        if let Ok(length) = file.and_then(|mut file| file.read(&mut start)) {
            commands.insert(path.clone(), CONVERTED);
            with_cr.extend(start[..length].contains(&b'\r').then(|| literal(path)));
        }
    }
    for paths in with_cr.chunks(PATHS_AT_ONCE) {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        commands.extend(records(&git.read("ls-files -z --eol --", &paths)?).filter_map(keeps_crlf));
    }
    let mut ids = BTreeMap::new();
    for words in [CONVERTED, WITHOUT_AUTOCRLF, UNCONVERTED] {
        let paths = commands.iter().filter(|(_, command)| **command == words);
        let paths = paths.map(|(path, _)| path);
        let input: String = paths.clone().map(quoted_line).collect();
        if !input.is_empty() {
            let output = git.feed(words, input.as_bytes())?;
            ids.extend(paths.zip(output.lines().map(|id| BlobId::new(text(id)))));
        }
    }
    Ok(files.iter().map(|path| ids.remove(path)).collect())
}

/// Where git only guesses that a file is text, `git add` leaves CRLF alone if the index has it so.
/// `hash-object` reads no index, and has to be told.
fn keeps_crlf(record: &[u8]) -> Option<(RepoPath, &'static str)> {
    let (fields, path) = record.split_once_str("\t")?;
    let mut fields = fields.fields_with(|letter| letter == ' ');
    let command = match (fields.next()?, fields.nth(1)?) {
        (b"i/crlf" | b"i/mixed", b"attr/") => WITHOUT_AUTOCRLF,
        (b"i/crlf" | b"i/mixed", b"attr/text=auto") => UNCONVERTED,
        _ => return None,
    };
    Some((RepoPath::from_bytes(path), command))
}

fn quoted_line(path: &RepoPath) -> String {
    let escaped: String = disk::bytes(path)
        .iter()
        .map(|byte| format!("\\{byte:03o}"))
        .collect();
    format!("\"{escaped}\"\n")
}
