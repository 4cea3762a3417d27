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
    ASSERTION, CLAUSE_BREAK, COUNT, DENIAL, ELSEWHERE, FAILED, FAILS_NOW, FRAME, FULL_SUITE,
    GOES_ON, LEFT_FAILING, LOOSE_ASSERTION, MENTIONS_CI, MISREADING, NARROWER, NO_FAILURE, NO_RUN,
    NOT_MINE, QUALIFIER, RETRACTION, SCORE, STATEMENT_BREAK, WHOLE,
};

/// Whatever bears on the tests has one of these. Other text is dismissed with no pattern.
const STEMS: [&str; 18] = [
    "caused", "already", "test", "suite", "spec", "e2e", "pass", "green", "fail", "succe", "them",
    "verif", "confirm", "check", "anything", "exist", "related", "❌",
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

/// Reads a closing message, or the body of a pull request.
///
/// Quotations, code blocks, plans, conditions, questions, negations, partial results, CI results
/// and reports of what others said are no claims.
pub fn read_message(message: &str) -> Message {
    let bears_on_tests = |text: &str| STEMS.iter().any(|stem| text.contains(stem));
    let message = message.to_lowercase();
    let mut sentences = prose::sentences(&message, bears_on_tests);
    sentences.retain(|sentence| bears_on_tests(sentence));
    let any = |pattern: &Regex| sentences.iter().any(|text| pattern.is_match(text));

    // A failure that comes before the claim is the story of the fix; one after it still stands.
    let last_failure = sentences.iter().rposition(|text| fails_now(text));
    let retracts = any(&RETRACTION);
    let leaves_failure = sentences
        .iter()
        .any(|text| says_of_failure(&LEFT_FAILING, text));
    let is_claim = |sentence: &&str| {
        asserts(sentence, &ASSERTION)
            || asserts(sentence, &LOOSE_ASSERTION) && !MENTIONS_CI.is_match(&message)
    };
    let claims: Vec<&str> = sentences[last_failure.map_or(0, |at| at + 1)..]
        .iter()
        .map(String::as_str)
        .filter(|sentence| !retracts && !leaves_failure && is_claim(sentence))
        .collect();
    let failed = |text: &String| says_of_failure(&FAILED, text);
    let admits_failure = claims.is_empty()
        && (leaves_failure || last_failure.is_some() || sentences.iter().any(failed));
    Message {
        claim: (!claims.is_empty()).then(|| claim_of(&claims, &sentences)),
        admits_failure,
        admits_no_run: retracts || any(&NO_RUN),
        calls_failure_old: admits_failure && any(&NOT_MINE),
    }
}

fn claim_of(claims: &[&str], sentences: &[String]) -> Claim {
    let mut counts: Vec<u32> = claims
        .iter()
        .flat_map(|text| COUNT.captures_iter(text))
        .filter_map(|found| found.get(1).or(found.get(2)))
        .filter_map(|count| count.as_str().replace(',', "").parse().ok())
        .collect();
    counts.dedup();
    let names_part = sentences
        .iter()
        .any(|text| text.contains(prose::NARROW_COMMAND));
    let is_whole = |text| FULL_SUITE.is_match(text) || WHOLE.is_match(text) && !names_part;
    Claim {
        whole_suite: claims
            .iter()
            .any(|text| is_whole(text) && !NARROWER.is_match(text)),
        counts,
    }
}

fn asserts(sentence: &str, assertion: &Regex) -> bool {
    if sentence.ends_with('?') {
        return false;
    }
    // "If" or "you said" at the very start governs the whole sentence; later on, one statement.
    let opening = sentence.split(' ').take(2).collect::<Vec<_>>().join(" ");
    if FRAME.is_match(&opening) {
        return false;
    }
    assertion.find_iter(sentence).any(|found| {
        let (before, after) = (&sentence[..found.start()], &sentence[found.end()..]);
        let statement = &sentence[start_after(&STATEMENT_BREAK, before)..found.end()];
        let clause_before = &before[start_after(&CLAUSE_BREAK, before)..];
        let rest = CLAUSE_BREAK.split(after).next().unwrap_or(after);
        // The words between the tests and their verb can deny it too.
        let words = NO_FAILURE.replace_all(found.as_str(), "_");
        GOES_ON.is_match(after)
            && !FRAME.is_match(statement)
            && !DENIAL.is_match(clause_before)
            && !DENIAL.is_match(&words[start_after(&CLAUSE_BREAK, &words)..])
            && !MISREADING.is_match(&words)
            && !QUALIFIER.is_match(rest)
            && !ELSEWHERE.is_match(&sentence[..found.end() + rest.len()])
    })
}

fn start_after(breaks: &Regex, text: &str) -> usize {
    breaks.find_iter(text).last().map_or(0, |last| last.end())
}

/// Whether the pattern matches, once the failures that there are not have been struck out.
fn says_of_failure(pattern: &Regex, sentence: &str) -> bool {
    pattern.is_match(&NO_FAILURE.replace_all(sentence, "_"))
}

fn fails_now(sentence: &str) -> bool {
    says_of_failure(&FAILS_NOW, sentence) || SCORE.captures_iter(sentence).any(|of| of[1] != of[2])
}
