//! Questions that need a language's parser. The grammars are too large for a hook, so it asks the
//! `sage-verify` that lies beside it. Without an answer, the rules go on as if nothing was found.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use sage_policy::{BlobId, Change, Content, Diff, Finding, RepoPath};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Workspace;

const PATIENCE: Duration = Duration::from_secs(3);

/// What `sage-verify audit --for-hook` reads, in the root of a work tree. Content is named by its
/// id; what git does not have is in the work tree.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// Each changed path, with its old and its new content. The answer is a list of [`Finding`].
    Audit1(Vec<(String, Option<String>, Option<String>)>),
    /// Paths with their content. The answer has a digest, or null, for each.
    Digests1(Vec<(String, String)>),
}

pub(crate) fn audit(workspace: &Workspace, changes: &Diff) -> Vec<Finding> {
    let id = |content: &Content| content.id().map(|id| id.0.to_string());
    let files = changes
        .iter()
        .map(|(path, change)| (path.as_str().to_owned(), id(&change.old), id(&change.new)));
    ask(workspace, &Question::Audit1(files.collect())).unwrap_or_default()
}

pub(crate) fn digests(
    workspace: &Workspace,
    files: &[(RepoPath, BlobId)],
) -> Option<Vec<Option<String>>> {
    let files = files
        .iter()
        .map(|(path, id)| (path.as_str().to_owned(), id.0.to_string()));
    ask(workspace, &Question::Digests1(files.collect()))
}

fn ask<T: DeserializeOwned>(workspace: &Workspace, question: &Question) -> Option<T> {
    let program = env::current_exe()
        .ok()?
        .with_file_name(format!("sage-verify{}", env::consts::EXE_SUFFIX));
    let question = serde_json::to_vec(question).ok()?;
    let mut command = Command::new(program);
    command
        .args(["audit", "--for-hook"])
        .current_dir(&workspace.root);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = (command.spawn())
        .inspect_err(|error| ::log::debug!("no parsers: {error}"))
        .ok()?;
    let (mut input, mut output) = (child.stdin.take()?, child.stdout.take()?);
    let (send, receive) = mpsc::channel();
    thread::spawn(move || {
        let mut answer = Vec::new();
        let _ = input.write_all(&question);
        drop(input);
        send.send(output.read_to_end(&mut answer).map(|_| answer))
    });
    let answer = receive.recv_timeout(PATIENCE);
    let _ = child.kill().and_then(|()| child.wait());
    let answer = answer.inspect_err(|_| ::log::debug!("the parsers took too long"));
    serde_json::from_slice(&answer.ok()?.ok()?).ok()
}

/// The side that has the grammars.
pub trait Parsers {
    fn audit(&self, changes: &Diff) -> sage_git::Result<Vec<Finding>>;
    fn digests(&self, files: &[(RepoPath, BlobId)]) -> sage_git::Result<Vec<Option<String>>>;
}

/// Answers a hook's question.
pub fn answer_hook(
    question: impl Read,
    parsers: &dyn Parsers,
) -> Result<String, Box<dyn std::error::Error>> {
    let content =
        |id: Option<String>| id.map_or(Content::Absent, |id| Content::Blob(BlobId::new(id)));
    Ok(match serde_json::from_reader(question)? {
        Question::Audit1(files) => {
            let changes = files.into_iter().map(|(path, old, new)| {
                let (old, new) = (content(old), content(new));
                (RepoPath::new(path), Change { old, new })
            });
            serde_json::to_string(&parsers.audit(&changes.collect())?)?
        }
        Question::Digests1(files) => {
            let files: Vec<_> = files
                .into_iter()
                .map(|(path, id)| (RepoPath::new(path), BlobId::new(id)))
                .collect();
            serde_json::to_string(&parsers.digests(&files)?)?
        }
    })
}
