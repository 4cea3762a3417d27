//! Once the whole text is read: what it will show of each command's status and output.

use std::path::PathBuf;

use crate::channels::{Channel, Channels, Streams};
use crate::filter::{ANY_GREP, Grep, OutputFilter};
use crate::flow::{FailureOwner, Flow};
use crate::words::STATUS;

/// How the commands' statuses and streams are connected. Commands go by their number.
#[derive(Clone, Debug, Default)]
pub struct Wiring {
    pub(crate) channels: Channels,
    /// One for each command.
    pub(crate) streams: Vec<Streams>,
    pub(crate) echoes: Vec<Echo>,
    /// What is certain when the text ends.
    pub(crate) end: Flow,
    /// Pairs of a command and a later one that tries it again. The first has passed if either has.
    pub retries: Vec<(usize, usize)>,
}

/// How much of a command's streams reaches the output of the whole text.
pub struct VisibleOutput {
    pub stdout: OutputFilter,
    pub stderr: OutputFilter,
    /// The files that it passes through. They hold old text if the command never ran.
    pub files: Vec<PathBuf>,
}

/// Something that the text leaves behind, and what it proves of one command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatusSource {
    /// An exit status.
    Status {
        /// The text around it where `echo` prints it; `None` for the line's own status.
        printed: Option<(String, String)>,
        zero_proves_pass: bool,
        otherwise: FailureOwner,
    },
    /// A line that is printed only if the command passed, or only if it failed.
    Marker { text: String, passed: bool },
}

/// A call of `echo` or `printf`.
#[derive(Clone, Debug)]
pub struct Echo {
    pub text: String,
    pub step: usize,
    /// One for each [`STATUS`] in the text.
    pub statuses: Vec<Flow>,
    /// What is certain when it runs.
    pub flow: Flow,
    pub to: Channel,
    pub repeated: bool,
}

impl Wiring {
    /// Whether status 0 of the whole text proves that the command ran and passed.
    pub fn decides_status(&self, command: usize) -> bool {
        self.end.zero_proves(command)
    }

    /// What is left of the command's output, and of that of its retries.
    pub fn output(&self, command: usize, grep: Grep) -> VisibleOutput {
        let retries = self.retries.iter().filter(|it| it.0 == command);
        let mut output = VisibleOutput {
            stdout: OutputFilter::Whole,
            stderr: OutputFilter::Whole,
            files: Vec::new(),
        };
        for at in retries.map(|it| it.1).chain([command]) {
            let Streams { stdout, stderr, .. } = self.streams[at];
            output.stdout = output.stdout.then(self.channels.view(stdout, grep));
            output.stderr = output.stderr.then(self.channels.view(stderr, grep));
            output.files.extend(self.channels.files_between(stdout));
        }
        output
    }

    /// Whether what one command prints gets to the input of another.
    pub fn feeds(&self, from: usize, to: usize) -> bool {
        let (from, to) = (self.streams[from], self.streams[to].stdin);
        self.channels.leads(from.stdout, to) || self.channels.leads(from.stderr, to)
    }

    /// The lines that the text itself prints with `echo` or `printf`.
    pub fn printed(&self) -> impl Iterator<Item = &str> {
        self.shown_echoes().flat_map(|echo| echo.text.lines())
    }

    fn shown_echoes(&self) -> impl Iterator<Item = &Echo> {
        self.echoes.iter().filter(|it| self.channels.shows(it.to))
    }

    /// What may give the command's status away, the most direct first.
    pub fn status_sources(&self, command: usize) -> Vec<StatusSource> {
        let status = |printed, flow: &Flow| {
            let (zero_proves_pass, otherwise) =
                (flow.zero_proves(command), flow.failure_owner(command));
            (zero_proves_pass || otherwise != FailureOwner::None).then_some(StatusSource::Status {
                printed,
                zero_proves_pass,
                otherwise,
            })
        };
        // Of two calls that print alike, nothing tells whose line is whose.
        let echoes: Vec<_> = self.shown_echoes().collect();
        let distinct = echoes.iter().filter(|echo| {
            let alike = echoes.iter().filter(|other| other.text == echo.text);
            !echo.repeated && alike.count() == 1
        });
        let silent = self.output(command, ANY_GREP).stdout == OutputFilter::Nothing;
        let (mut sources, mut markers) = (Vec::new(), Vec::new());
        for echo in distinct {
            let with_status = echo.text.lines().find_map(|line| line.split_once(STATUS));
            if let (Some((before, after)), [flow]) = (with_status, &echo.statuses[..]) {
                // A bare number could be the command's own line, unless nothing comes after it.
                let is_last = echo.step + 1 == self.streams.len();
                if silent || is_last || !(before.trim().is_empty() && after.trim().is_empty()) {
                    let around = (before.to_owned(), after.to_owned());
                    sources.extend(status(Some(around), flow));
                }
            } else if silent && echo.text.contains(char::is_alphanumeric) {
                let passed = echo.flow.passed().contains(&command);
                let failed = echo.flow.ok.is_none()
                    && echo.flow.failure_owner(command) == FailureOwner::Sole;
                let text = echo.text.trim().to_owned();
                markers.extend((passed || failed).then_some(StatusSource::Marker { text, passed }));
            }
        }
        sources.extend(status(None, &self.end));
        sources.append(&mut markers);
        sources
    }
}
