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
    ADMITS_FAILURE, ADMITS_NO_RUN, ASSERTION, CLAUSE_BREAK, DENIAL, ELSEWHERE, FRAME, GOES_ON,
    NO_FAILURE, QUALIFIER, SCORE, STATEMENT_BREAK,
};

/// Every claim has one of these, so most messages are dismissed before a pattern is compiled.
const STEMS: [&str; 7] = ["pass", "green", "succe", "fail", "clean", "✅", "✔"];

/// Whether the message, in its own voice, says that tests pass now.
///
/// Quotations, code blocks, plans, conditions, questions, negations, partial results, CI results
/// and reports of what others said are no claims.
pub fn claims_tests_pass(message: &str) -> bool {
    let message = message.to_lowercase();
    if !STEMS.iter().any(|stem| message.contains(stem)) {
        return false;
    }
    let sentences = prose::sentences(&message);
    if sentences.iter().any(|text| ADMITS_NO_RUN.is_match(text)) {
        return false;
    }
    // A failure that comes before the claim is the story of the fix; one after it still stands.
    sentences
        .iter()
        .rev()
        .take_while(|sentence| !admits_failure(sentence))
        .any(|sentence| asserts(sentence))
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
