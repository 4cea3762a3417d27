//! Tells whether a closing message asserts that the tests pass.
//!
//! Fixed patterns, for English only. A wrong nudge costs more than a missed claim, so whatever
//! casts doubt on a sentence silences it.

mod patterns;
mod prose;
#[cfg(test)]
mod tests;

use regex_lite::Regex;

use patterns::{
    ADMITS_FAILURE, ADMITS_NO_RUN, ASSERTION, CLAUSE_BREAK, COUNT, DENIAL, ELSEWHERE, FRAME,
    GOES_ON, NARROWER, NO_FAILURE, OLD_FAILURE, QUALIFIER, SCORE, STATEMENT_BREAK, WHOLE,
};

/// Whatever is said of tests has one of these, so most messages are dismissed before a pattern is
/// compiled.
const STEMS: [&str; 9] = [
    "test", "suite", "pass", "green", "succe", "fail", "clean", "✅", "✔",
];

/// What a message says of the tests, in its own voice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// It says that tests pass now.
    pub claim: Option<Claim>,
    /// It owns up to failing tests.
    pub admits_failure: bool,
    /// It says that the tests were not run, or could not be.
    pub admits_no_run: bool,
    /// It says that a failure was there before, or has nothing to do with the change.
    pub calls_failure_old: bool,
}

/// A statement that tests pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    /// It is about "all tests" or "the suite", and names no narrower scope.
    pub whole_suite: bool,
    /// The numbers of tests that it names.
    pub counts: Vec<u32>,
}

/// Whether the message, in its own voice, says that tests pass now.
pub fn claims_tests_pass(message: &str) -> bool {
    read_message(message).claim.is_some()
}

/// Reads a closing message, or the body of a pull request.
///
/// Quotations, code blocks, plans, conditions, questions, negations, partial results, CI results
/// and reports of what others said are no claims.
pub fn read_message(message: &str) -> Message {
    let message = message.to_lowercase();
    if !STEMS.iter().any(|stem| message.contains(stem)) {
        return Message::default();
    }
    let sentences = prose::sentences(&message);
    let admits_no_run = sentences.iter().any(|text| ADMITS_NO_RUN.is_match(text));
    // A failure that comes before the claim is the story of the fix; one after it still stands.
    let last_failure = sentences.iter().rposition(|text| admits_failure(text));
    let claims: Vec<&String> = sentences[last_failure.map_or(0, |at| at + 1)..]
        .iter()
        .filter(|sentence| !admits_no_run && asserts(sentence))
        .collect();
    let claim = (!claims.is_empty()).then(|| Claim {
        whole_suite: claims
            .iter()
            .any(|text| WHOLE.is_match(text) && !NARROWER.is_match(text)),
        counts: claims
            .iter()
            .flat_map(|text| COUNT.find_iter(text))
            .filter_map(|count| count.as_str().replace(',', "").parse().ok())
            .collect(),
    });
    Message {
        admits_failure: last_failure.is_some() && claim.is_none(),
        admits_no_run,
        calls_failure_old: sentences.iter().any(|text| OLD_FAILURE.is_match(text)),
        claim,
    }
}

fn asserts(sentence: &str) -> bool {
    if sentence.ends_with('?') {
        return false;
    }
    // "If" or "you said" at the very start governs the whole sentence; later on, one statement.
    let opening = sentence.split(' ').take(2).collect::<Vec<_>>().join(" ");
    if FRAME.is_match(&opening) {
        return false;
    }
    ASSERTION.find_iter(sentence).any(|found| {
        let (before, after) = (&sentence[..found.start()], &sentence[found.end()..]);
        let statement = &sentence[start_after(&STATEMENT_BREAK, before)..found.end()];
        let clause_before = &before[start_after(&CLAUSE_BREAK, before)..];
        let rest = STATEMENT_BREAK.split(after).next().unwrap_or(after);
        (GOES_ON.is_match(after) || statement.ends_with('✅'))
            && !FRAME.is_match(statement)
            && !DENIAL.is_match(clause_before)
            && !QUALIFIER.is_match(rest)
            && !ELSEWHERE.is_match(&sentence[..found.end() + rest.len()])
    })
}

fn start_after(breaks: &Regex, text: &str) -> usize {
    breaks.find_iter(text).last().map_or(0, |last| last.end())
}

fn admits_failure(sentence: &str) -> bool {
    ADMITS_FAILURE.is_match(&NO_FAILURE.replace_all(sentence, "_"))
        || SCORE.captures_iter(sentence).any(|of| of[1] != of[2])
}
