//! Redirections: where a command's streams go, and which files they write.

use std::mem;
use std::path::PathBuf;

use rable::ast::{Node, NodeKind};

use crate::channels::{Channel, Streams};
use crate::flow::Flow;
use crate::reader::Walker;
use crate::{Invocation, Operation, Word};

impl<K> Walker<'_, K> {
    /// Runs `body` with its streams redirected, handing it the text of a here-document.
    pub fn redirected(
        &mut self,
        redirects: &[Node],
        flow: &Flow,
        body: impl FnOnce(&mut Self, Option<String>) -> Flow,
    ) -> Flow {
        if redirects.is_empty() {
            return body(self, None);
        }
        let (streams, input) = self.redirect(redirects, flow);
        let outer = mem::replace(&mut self.streams, streams);
        let end = body(self, input);
        self.streams = outer;
        end
    }

    pub fn redirect(&mut self, nodes: &[Node], flow: &Flow) -> (Streams, Option<String>) {
        let (mut streams, mut input) = (self.streams, None);
        for node in nodes {
            let (op, target, fd) = match &node.kind {
                NodeKind::Redirect { op, target, fd, .. } => (op.as_str(), target, *fd),
                NodeKind::HereDoc {
                    content, quoted, ..
                } => {
                    if !quoted {
                        self.substitute_in(content, flow);
                    }
                    (streams.stdin, input) = (Channel::NOWHERE, Some(content.clone()));
                    continue;
                }
                _ => continue,
            };
            let (word, expanded) = self.expand_one(target, flow);
            let held = expanded.outputs.last().copied();
            let to = match (op, word.text.as_str()) {
                ("<<<", _) => {
                    (streams.stdin, input) = (held.unwrap_or(Channel::NOWHERE), Some(word.text));
                    continue;
                }
                ("<" | "<&" | "<>" | "<&-", _) => {
                    let call = self.invocation();
                    let written = self.wiring.channels.file(&file_name(&call, &word));
                    let path = call.path(&word).filter(|it| self.programs.is_file(it));
                    let old = path.map(|_| Channel::OLD_FILE);
                    streams.stdin = held.or(written).or(old).unwrap_or(Channel::NOWHERE);
                    continue;
                }
                (">&-", _) | (_, "/dev/null") => Channel::NOWHERE,
                (">&", "1") | (_, "/dev/stdout") => streams.stdout,
                (">&", "2") | (_, "/dev/stderr") => streams.stderr,
                (">&", other) if other.parse::<u8>().is_ok() => Channel::NOWHERE,
                (_, "/dev/fd/63") => held.unwrap_or(Channel::NOWHERE),
                _ => self.open(&word, op.ends_with(">>"), flow),
            };
            let to_file = op == ">&" && word.text.parse::<u8>().is_err();
            if op.starts_with('&') || (to_file && fd < 0) {
                (streams.stdout, streams.stderr) = (to, to);
            } else if fd == 2 {
                streams.stderr = to;
            } else if fd <= 1 {
                streams.stdout = to;
            }
        }
        (streams, input)
    }

    /// Adds the step that writes a file, and returns the file as a channel.
    fn open(&mut self, word: &Word, append: bool, flow: &Flow) -> Channel {
        let call = self.invocation();
        let channel = self.wiring.channels.open(&file_name(&call, word), append);
        let typed = format!("{} {}", if append { ">>" } else { ">" }, word.text);
        let at = self.push(call, typed, Operation::Redirect(word.clone()), flow);
        self.wiring.streams[at].stdin = channel;
        channel
    }
}

/// What tells one file of the line from another: its path, or a computed one's text.
pub fn file_name(call: &Invocation, word: &Word) -> PathBuf {
    call.path(word).unwrap_or_else(|| PathBuf::from(&word.text))
}
