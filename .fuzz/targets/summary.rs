//! The summary readers. An input is a run's output, then four bytes that say how it was seen.

#![no_main]

use sage_tools::output::{Format, RunOutput, Status, Suites, OutputFilter, read};
use sage_policy::{Outcome, Scope};

#[rustfmt::skip]
const VIEWS: &[OutputFilter] = &[
    OutputFilter::Whole, OutputFilter::Tail(None), OutputFilter::Tail(Some(0)), OutputFilter::Tail(Some(5)), OutputFilter::Head(5),
    OutputFilter::Grep, OutputFilter::Lossy, OutputFilter::Nothing,
];

#[rustfmt::skip]
const STATUSES: &[Status] = &[
    Status::Known(0), Status::Known(1), Status::Known(127), Status::Perhaps(1), Status::Hidden,
];

#[rustfmt::skip]
const SUITES: &[Suites] = &[Suites::One, Suites::Exactly(2), Suites::Repeated, Suites::Within];

fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()]
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((text, &[format, views, status, flags])) = bytes.split_last_chunk() else {
        return;
    };
    let flag = |bit: u8| flags >> bit & 1 == 1;
    let seen = RunOutput {
        text: &String::from_utf8_lossy(text),
        start_cut: flag(0),
        end_cut: flag(1),
        status: pick(STATUSES, status),
        stdout: pick(VIEWS, views),
        stderr: pick(VIEWS, views >> 4),
        scope: if flag(2) {
            Scope::Targeted
        } else {
            Scope::Full
        },
        suites: pick(SUITES, flags >> 5),
        may_be_killed: flag(3),
        coverage: flag(4),
    };
    // With no format given, every runner's lines are looked for.
    for formats in [&[pick(&Format::all(), format)][..], &[]] {
        let outcome = read(formats, &seen).outcome;
        if matches!(seen.status, Status::Known(1..)) {
            assert_ne!(outcome, Outcome::Passed);
        }
    }
});
