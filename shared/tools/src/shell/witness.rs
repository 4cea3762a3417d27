//! Once the whole line is read: what it will show of each test step's status and output.

use crate::output::View;

use super::Reader;
use super::channels::Channel;
use super::flow::Flow;
use super::words::STATUS;
use crate::{Action, Blame, Does, Line, TestCall, Witness};

/// A call of `echo` or `printf`.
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

impl Reader<'_> {
    pub(super) fn finish(mut self, end: &Flow) -> Line {
        for (index, step) in self.steps.iter_mut().enumerate() {
            step.decides_status = end.zero_proves(index);
        }
        let tests = (0..self.steps.len()).filter(|index| self.steps[*index].is_test());
        let tests: Vec<_> = tests.collect();
        if tests.is_empty() {
            return Line {
                steps: self.steps,
                printed: Vec::new(),
            };
        }
        let channels = &self.channels;
        self.echoes.retain(|echo| channels.shows(echo.to));
        tests.iter().for_each(|index| self.follow_output(*index));
        self.fold_spellings();
        for index in tests {
            self.steps[index].witnesses = self.witnesses(index, end);
        }
        let lines = self.echoes.iter().flat_map(|echo| echo.text.lines());
        Line {
            printed: lines.map(str::to_owned).collect(),
            steps: self.steps,
        }
    }

    fn follow_output(&mut self, test: usize) {
        let route = self.routes[test];
        let step = &mut self.steps[test];
        if let Does::Tool(Action::Test(TestCall { formats, .. })) = &step.does {
            step.stdout = self.channels.view(route.stdout, Some(formats));
            step.stderr = self.channels.view(route.stderr, Some(formats));
        }
        step.through = self.channels.files_between(route.stdout);
        let mut reached = self.channels.reached(route.stdout, None);
        reached.extend(self.channels.reached(route.stderr, None));
        reached.retain(|(channel, _)| *channel != Channel::NOWHERE);
        for (step, route) in self.steps.iter_mut().zip(&self.routes) {
            step.saves_output |= matches!(step.does, Does::Tool(Action::Write(_)))
                && reached.iter().any(|(channel, _)| *channel == route.stdin);
        }
    }

    fn witnesses(&self, test: usize, end: &Flow) -> Vec<Witness> {
        let status = |printed, flow: &Flow| {
            let (zero_proves_pass, otherwise) = (flow.zero_proves(test), flow.blame(test));
            (zero_proves_pass || otherwise != Blame::None).then_some(Witness::Status {
                printed,
                zero_proves_pass,
                otherwise,
            })
        };
        // Of two calls that print alike, nothing tells whose line is whose.
        let distinct = self.echoes.iter().filter(|echo| {
            let alike = self.echoes.iter().filter(|other| other.text == echo.text);
            !echo.repeated && alike.count() == 1
        });
        let step = &self.steps[test];
        let silent = step.stdout == View::Nothing;
        let (mut witnesses, mut markers) = (Vec::new(), Vec::new());
        for echo in distinct {
            let with_status = echo.text.lines().find_map(|line| line.split_once(STATUS));
            if let (Some((before, after)), [flow]) = (with_status, &echo.statuses[..]) {
                // A bare number could be the runner's own line, unless nothing comes after it.
                let is_last = echo.step + 1 == self.steps.len();
                if silent || is_last || !(before.trim().is_empty() && after.trim().is_empty()) {
                    let around = (before.to_owned(), after.to_owned());
                    witnesses.extend(status(Some(around), flow));
                }
            } else if silent && echo.text.contains(char::is_alphanumeric) {
                let passed = echo.flow.passed().contains(&test);
                let failed = echo.flow.ok.is_none() && echo.flow.blame(test) == Blame::Sole;
                let text = echo.text.trim().to_owned();
                markers.extend((passed || failed).then_some(Witness::Marker { text, passed }));
            }
        }
        witnesses.extend(status(None, end));
        witnesses.append(&mut markers);
        witnesses
    }
}
