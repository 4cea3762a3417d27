//! Where output goes: through pipes, filters, files and variables, to the line's own output.

use std::path::{Path, PathBuf};

use crate::output::{Format, View};

use crate::Word;

/// A pipe, a file or a variable that output can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Channel(usize);

impl Channel {
    /// What the host shows of the line.
    pub const OUTPUT: Self = Self(0);
    pub const NOWHERE: Self = Self(1);
}

#[derive(Clone, Copy, Debug)]
pub struct Streams {
    pub stdin: Channel,
    pub stdout: Channel,
    pub stderr: Channel,
}

/// How much of its input a program passes on.
#[derive(Clone, Debug)]
pub enum Filter {
    Keeps(View),
    /// What `grep` with these arguments leaves depends on the runner whose output it reads.
    Grep(Vec<String>),
}

impl Filter {
    pub const NONE: Self = Self::Keeps(View::Whole);

    pub fn of(program: &str, args: &[Word]) -> Self {
        let words = || args.iter().map(|arg| arg.text.clone());
        Self::Keeps(match program {
            "grep" => return Self::Grep(words().collect()),
            "egrep" | "rg" => {
                return Self::Grep(["-E".into()].into_iter().chain(words()).collect());
            }
            "tail" => View::Tail(line_count(args)),
            "head" => line_count(args).map_or(View::Lossy, View::Head),
            "cut" | "sed" => trimmed(args).unwrap_or(View::Lossy),
            _ if KEEP_ALL.contains(&program) => View::Whole,
            _ if KEEP_NOTHING.contains(&program) => View::Nothing,
            _ => View::Lossy,
        })
    }

    fn view(&self, formats: Option<&[&'static Format]>) -> View {
        match (self, formats) {
            (Self::Keeps(view), _) => *view,
            (Self::Grep(_), None) => View::Lossy,
            (Self::Grep(args), Some(formats)) => {
                View::grep(formats, &Vec::from_iter(args.iter().map(String::as_str)))
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Channels {
    made: usize,
    /// A later entry for a path is a later truncation of it.
    files: Vec<(PathBuf, Channel)>,
    edges: Vec<(Channel, Channel, Filter)>,
}

impl Channels {
    pub fn pipe(&mut self) -> Channel {
        self.made += 1;
        Channel(self.made + Channel::NOWHERE.0)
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
    /// `formats` are those of the runner that wrote it, if one did.
    pub fn reached(
        &self,
        from: Channel,
        formats: Option<&[&'static Format]>,
    ) -> Vec<(Channel, View)> {
        let mut reached = vec![(from, View::Whole)];
        // Edges are in the order of the line, and text only ever moves forward along it.
        for (source, target, filter) in &self.edges {
            if let Some(view) = view_of(&reached, *source) {
                reached.push((*target, compose(view, filter.view(formats))));
            }
        }
        reached
    }

    /// How much of what is written to `from` is in the line's output.
    pub fn view(&self, from: Channel, formats: Option<&[&'static Format]>) -> View {
        view_of(&self.reached(from, formats), Channel::OUTPUT).unwrap_or(View::Nothing)
    }

    pub fn shows(&self, channel: Channel) -> bool {
        self.view(channel, None) != View::Nothing
    }

    /// The files that `from` writes to and a later step shows.
    pub fn files_between(&self, from: Channel) -> Vec<PathBuf> {
        let reached = self.reached(from, None);
        let on_the_way = self
            .files
            .iter()
            .filter(|(_, file)| view_of(&reached, *file).is_some() && self.shows(*file));
        on_the_way.map(|(path, _)| path.clone()).collect()
    }
}

fn view_of(reached: &[(Channel, View)], channel: Channel) -> Option<View> {
    let views = reached.iter().filter(|(at, _)| *at == channel);
    views.map(|(_, view)| *view).max_by_key(|view| match *view {
        View::Whole => (5, 0),
        View::Tail(lines) => (4, lines.unwrap_or(0)),
        View::Sifted => (3, 1),
        View::SiftedTail(_) | View::SiftedHead(_) => (3, 0),
        View::Head(lines) => (2, lines),
        View::Lossy => (1, 0),
        View::Nothing => (0, 0),
    })
}

pub fn compose(first: View, then: View) -> View {
    match (first, then) {
        (View::Nothing, _) | (_, View::Nothing) => View::Nothing,
        (View::Whole, view) | (view, View::Whole) => view,
        (View::Tail(a), View::Tail(b)) => View::Tail(a.min(b)),
        (View::Head(a), View::Head(b)) => View::Head(a.min(b)),
        (View::Sifted, View::Sifted) => View::Sifted,
        (View::Sifted, View::Tail(lines)) => View::SiftedTail(lines),
        (View::Sifted, View::Head(lines)) => View::SiftedHead(lines),
        _ => View::Lossy,
    }
}

const KEEP_ALL: &[&str] = &["cat", "less", "more", "tee"];
const KEEP_NOTHING: &[&str] = &["md5sum", "sha256sum", "true", "wc"];
/// Programs that show a part of the files that they are given.
#[rustfmt::skip]
const READ_FILES: &[&str] = &["awk", "cat", "egrep", "grep", "head", "less", "more", "rg", "sed", "tail"];

pub fn reads_files(program: &str) -> bool {
    READ_FILES.contains(&program)
}

/// The number of lines that `head` or `tail` keeps, unless it counts bytes or from the other end.
fn line_count(args: &[Word]) -> Option<usize> {
    let mut count = Some(10);
    let mut args = args.iter().map(|arg| arg.text.as_str());
    while let Some(arg) = args.next() {
        let number = match arg {
            "-n" | "--lines" => args.next()?,
            _ if arg.starts_with("-c") || arg.starts_with("--bytes") => return None,
            _ => match (arg.strip_prefix("--lines="), arg.strip_prefix("-n")) {
                (Some(number), _) | (_, Some(number)) => number,
                _ => match arg.strip_prefix('-') {
                    Some(number) if number.starts_with(|c: char| c.is_ascii_digit()) => number,
                    _ => continue,
                },
            },
        };
        count = number.parse().ok().filter(|_| !number.starts_with('+'));
    }
    count
}

/// What the usual harmless `cut` and `sed` leave: wide lines, text without colours, the first lines.
fn trimmed(args: &[Word]) -> Option<View> {
    const WIDE: usize = 120;
    let text: String = args.iter().map(|arg| arg.text.as_str()).collect();
    if let Some(lines) = text
        .strip_prefix("-n1,")
        .and_then(|it| it.strip_suffix('p'))
    {
        return lines.parse().ok().map(View::Head);
    }
    let width = text.strip_prefix("-c1-").or(text.strip_prefix("-c-"));
    let is_wide = width.and_then(|width| width.parse::<usize>().ok()) >= Some(WIDE);
    let script = text.trim_start_matches("-E").trim_start_matches("-r");
    let strips_colours = script.starts_with(r"s/\x1b\[") && script.ends_with("//g");
    (is_wide || strips_colours).then_some(View::Whole)
}
