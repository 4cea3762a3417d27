//! Where output goes: through pipes, filters, files and variables, to the line's own output.

use std::path::{Path, PathBuf};

use crate::filter::{ANY_GREP, Filter, Grep, OutputFilter};

/// A pipe, a file or a variable that output can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Channel(usize);

impl Channel {
    /// What the host shows of the line.
    pub const OUTPUT: Self = Self(0);
    pub const NOWHERE: Self = Self(1);
    /// A file that the line did not write, as input.
    pub const OLD_FILE: Self = Self(2);
}

#[derive(Clone, Copy, Debug)]
pub struct Streams {
    pub stdin: Channel,
    pub stdout: Channel,
    pub stderr: Channel,
}

#[derive(Clone, Debug, Default)]
pub struct Channels {
    made: usize,
    /// A later entry for a path is a later truncation of it.
    files: Vec<(PathBuf, Channel)>,
    edges: Vec<(Channel, Channel, Filter)>,
}

impl Channels {
    pub fn pipe(&mut self) -> Channel {
        self.made += 1;
        Channel(self.made + Channel::OLD_FILE.0)
    }

    /// A file that the line has written from its start.
    pub fn file(&self, path: &Path) -> Option<Channel> {
        let opened = self.files.iter().rfind(|(file, _)| file == path);
        opened.map(|(_, channel)| *channel)
    }

    /// Opens a file for writing. One that is only appended to also holds older runs' output, so
    /// showing it proves nothing.
    pub fn open(&mut self, path: &Path, append: bool) -> Channel {
        if append {
            return self.file(path).unwrap_or_else(|| self.pipe());
        }
        let channel = self.pipe();
        self.files.push((path.to_owned(), channel));
        channel
    }

    pub fn connect(&mut self, from: Channel, to: Channel, filter: Filter) {
        if from != Channel::NOWHERE {
            self.edges.push((from, to, filter));
        }
    }

    /// Each channel that text written to `from` gets to, with how much of it arrives there.
    pub fn reached(&self, from: Channel, grep: Grep) -> Vec<(Channel, OutputFilter)> {
        let mut reached = vec![(from, OutputFilter::Whole)];
        // Edges are in the order of the line, and text only ever moves forward along it.
        for (source, target, filter) in &self.edges {
            if let Some(view) = view_of(&reached, *source) {
                reached.push((*target, view.then(filter.view(grep))));
            }
        }
        reached
    }

    /// How much of what is written to `from` is in the line's output.
    pub fn view(&self, from: Channel, grep: Grep) -> OutputFilter {
        view_of(&self.reached(from, grep), Channel::OUTPUT).unwrap_or(OutputFilter::Nothing)
    }

    pub fn shows(&self, channel: Channel) -> bool {
        self.view(channel, ANY_GREP) != OutputFilter::Nothing
    }

    pub fn leads(&self, from: Channel, to: Channel) -> bool {
        to != Channel::NOWHERE && view_of(&self.reached(from, ANY_GREP), to).is_some()
    }

    /// The files that `from` writes to and a later step shows.
    pub fn files_between(&self, from: Channel) -> impl Iterator<Item = PathBuf> {
        let reached = self.reached(from, ANY_GREP);
        let is_between = move |file| view_of(&reached, file).is_some() && self.shows(file);
        let files = self.files.iter().filter(move |(_, file)| is_between(*file));
        files.map(|(path, _)| path.clone())
    }
}

fn view_of(reached: &[(Channel, OutputFilter)], channel: Channel) -> Option<OutputFilter> {
    let views = reached.iter().filter(|(at, _)| *at == channel);
    views.map(|(_, view)| *view).max_by_key(|view| view.rank())
}
