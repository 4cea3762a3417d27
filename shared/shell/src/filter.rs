//! What `tail`, `head`, `grep` and their like leave of their input.

use crate::Word;

/// What the pipes and redirections after a command leave of one of its streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFilter {
    Whole,
    /// The last so many lines, or a number of them that is not known (`tail -c`).
    Tail(Option<usize>),
    /// The first so many lines.
    Head(usize),
    /// The lines that a `grep` keeps, which include all those that would show a failure.
    Grep,
    /// The last so many of those lines.
    GrepTail(Option<usize>),
    /// The first so many of them.
    GrepHead(usize),
    /// Some lines or parts of them: `grep`, `sed`, `awk`.
    Lossy,
    Nothing,
}

impl OutputFilter {
    /// What is left once `next` has filtered it too.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Nothing, _) | (_, Self::Nothing) => Self::Nothing,
            (Self::Whole, view) | (view, Self::Whole) => view,
            (Self::Tail(a), Self::Tail(b)) => Self::Tail(a.min(b)),
            (Self::Head(a), Self::Head(b)) => Self::Head(a.min(b)),
            (Self::Grep, Self::Grep) => Self::Grep,
            (Self::Grep, Self::Tail(lines)) => Self::GrepTail(lines),
            (Self::Grep, Self::Head(lines)) => Self::GrepHead(lines),
            _ => Self::Lossy,
        }
    }

    /// Orders filters by how much they leave.
    pub(crate) fn rank(self) -> (u8, usize) {
        match self {
            Self::Whole => (5, 0),
            Self::Tail(lines) => (4, lines.unwrap_or(0)),
            Self::Grep => (3, 1),
            Self::GrepTail(_) | Self::GrepHead(_) => (3, 0),
            Self::Head(lines) => (2, lines),
            Self::Lossy => (1, 0),
            Self::Nothing => (0, 0),
        }
    }
}

/// Tells what `grep` with these arguments leaves, which depends on the text that it reads.
pub type Grep<'a> = &'a dyn Fn(&[&str]) -> OutputFilter;
/// For questions that ask only whether any text gets through.
pub const ANY_GREP: Grep = &|_| OutputFilter::Lossy;

/// How much of its input a program passes on.
#[derive(Clone, Debug)]
pub enum Filter {
    Keeps(OutputFilter),
    Grep(Vec<String>),
}

impl Filter {
    pub const NONE: Self = Self::Keeps(OutputFilter::Whole);

    pub fn of(program: &str, args: &[Word]) -> Self {
        let words = || args.iter().map(|arg| arg.text.clone());
        Self::Keeps(match program {
            "grep" => return Self::Grep(words().collect()),
            "egrep" | "rg" => {
                return Self::Grep(["-E".into()].into_iter().chain(words()).collect());
            }
            "tail" => OutputFilter::Tail(line_count(args)),
            "head" => line_count(args).map_or(OutputFilter::Lossy, OutputFilter::Head),
            "cut" | "sed" => trimmed(args).unwrap_or(OutputFilter::Lossy),
            _ if KEEP_ALL.contains(&program) => OutputFilter::Whole,
            _ if KEEP_NOTHING.contains(&program) => OutputFilter::Nothing,
            _ => OutputFilter::Lossy,
        })
    }

    pub fn view(&self, grep: Grep) -> OutputFilter {
        match self {
            Self::Keeps(view) => *view,
            Self::Grep(args) => grep(&Vec::from_iter(args.iter().map(String::as_str))),
        }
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
        let attached = arg.strip_prefix("--lines=").or(arg.strip_prefix("-n"));
        let number = match (arg.as_bytes(), attached) {
            (b"-n" | b"--lines", _) => args.next()?,
            _ if arg.starts_with("-c") || arg.starts_with("--bytes") => return None,
            (_, Some(number)) => number,
            ([b'-', b'0'..=b'9', ..], _) => &arg[1..],
            _ => continue,
        };
        count = number.parse().ok().filter(|_| !number.starts_with('+'));
    }
    count
}

/// What the usual harmless `cut` and `sed` leave: wide lines, text without colours, the first lines.
fn trimmed(args: &[Word]) -> Option<OutputFilter> {
    const WIDE: usize = 120;
    let text: String = args.iter().map(|arg| arg.text.as_str()).collect();
    if let Some(lines) = text
        .strip_prefix("-n1,")
        .and_then(|it| it.strip_suffix('p'))
    {
        return lines.parse().ok().map(OutputFilter::Head);
    }
    let width = text.strip_prefix("-c1-").or(text.strip_prefix("-c-"));
    let is_wide = width.and_then(|width| width.parse::<usize>().ok()) >= Some(WIDE);
    let script = text.trim_start_matches("-E").trim_start_matches("-r");
    let strips_colours = script.starts_with(r"s/\x1b\[") && script.ends_with("//g");
    (is_wide || strips_colours).then_some(OutputFilter::Whole)
}
