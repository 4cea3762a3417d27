//! What keeps a test from running to its end: skips, conditions and early returns.

use crate::syntax::Token;
use crate::text::starts_with_any;
use crate::tokens::{self, Link, Tokens, folded};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// A skip, or an expected failure.
    Skip,
    /// The test is declared, or compiled, only under a condition.
    Condition,
    /// The same, where the condition is a Cargo feature: a run with all features still has it.
    Feature,
    Return,
    /// `.only`, which keeps the other tests from running.
    Focus,
}

#[derive(Clone, Debug)]
pub struct TestGuard<'a> {
    pub kind: GuardKind,
    pub line: usize,
    pub tokens: Tokens<'a>,
    /// `None` if it always holds.
    pub condition: Option<Tokens<'a>>,
}

/// Folded names of markers, modifiers and options that always skip, or expect a failure.
#[rustfmt::skip]
const SKIPS: &[&str] = &[
    "skip", "skipf", "skipnow", "skiptest", "ignore", "disabled", "xfail", "expectedfailure", "pending", "todo", "fixme",
    "failing", "fails", "omit", "shouldpanic",
];
/// How the names start of those that skip under a condition.
#[rustfmt::skip]
const CONDITIONAL_SKIPS: &[&str] = &[
    "skip", "maybeskip", "importorskip", "runif", "disabled", "enabled", "assume", "omitif", "omitunless", "xfail",
];
/// The same, for the names of markers alone.
const CONDITIONAL_MARKERS: &[&str] = &["requires", "needs", "only", "not"];
/// Those that mean something else in a test's body, as `context.TODO()` does.
const ONLY_AS_MARKS: &[&str] = &["ignore", "todo", "enabled", "disabled", "fails"];
/// What a call that skips is called on, if on anything.
#[rustfmt::skip]
const SKIPPERS: &[&str] = &[
    "t", "tt", "tb", "b", "T", "this", "self", "ctx", "context", "test", "pytest", "unittest", "Assume", "Assumptions",
    "testutil", "testutils",
];

/// Whether a name skips, and if so whether always.
fn skips(name: &str) -> Option<bool> {
    let name = folded(name);
    let is_conditional = starts_with_any(&name, CONDITIONAL_SKIPS) && !name.starts_with("skipped");
    let always = SKIPS.contains(&name.as_str());
    (always || is_conditional).then_some(always)
}

impl<'a> TestGuard<'a> {
    /// Unless it `always` holds, its tokens are its condition too.
    pub fn new(kind: GuardKind, line: usize, tokens: Tokens<'a>, always: bool) -> Self {
        Self {
            kind,
            line,
            tokens,
            condition: (!always).then_some(tokens),
        }
    }

    pub fn always(kind: GuardKind, line: usize, tokens: Tokens<'a>) -> Self {
        Self::new(kind, line, tokens, true)
    }

    pub fn when(kind: GuardKind, line: usize, condition: Tokens<'a>) -> Self {
        Self::new(kind, line, condition, false)
    }

    /// A decorator, attribute or annotation, or what Python's `pytestmark` is set to.
    pub fn marker(line: usize, tokens: Tokens<'a>) -> Option<Self> {
        let inner = marker_body(tokens);
        let links = tokens::chain(inner);
        let link = links.last()?;
        let name = folded(link.name);
        let has = |words| tokens::has(inner, words);
        if name == "cfg" {
            let kind = match has(&["feature"]) && !has(&["not"]) {
                true => GuardKind::Feature,
                false => GuardKind::Condition,
            };
            return (inner.len() > 4 || !has(&["test"])).then(|| Self::when(kind, line, tokens));
        }
        let switches_off = |words: Tokens| words[0].is(&["enabled"]) && words[2].is(&["false"]);
        let mentions_skip = || links.iter().any(|link| skips(link.name).is_some());
        let always = match name.as_str() {
            "cfgattr" => has(&["ignore"]).then_some(false),
            "test" => inner.windows(3).any(switches_off).then_some(true),
            // `pytest.param(..., marks=pytest.mark.skip)`
            "parametrize" => {
                (has(&["marks"]) && has(&["skip", "skipif", "xfail"])).then_some(false)
            }
            _ if starts_with_any(link.name, CONDITIONAL_MARKERS) => Some(false),
            _ => skips(link.name).or_else(|| mentions_skip().then_some(false)),
        };
        Some(Self::new(GuardKind::Skip, line, tokens, always?))
    }

    /// A call in a test's body: `t.Skip()`, `pytest.importorskip("x")`, `skip_unless :fork`.
    pub fn call(line: usize, tokens: Tokens<'a>, links: &[Link]) -> Option<Self> {
        let (call, receivers) = links.split_last()?;
        let is_on_test = receivers
            .last()
            .is_none_or(|last| SKIPPERS.contains(&last.name));
        let is_other = ONLY_AS_MARKS.contains(&folded(call.name).as_str())
            || call.name == "omit" && call.arguments.len() > 1;
        let starts_with_name = matches!(tokens.first(), Some(Token::Word(_)));
        let always = skips(call.name).filter(|_| is_on_test && starts_with_name && !is_other)?;
        Some(Self::new(GuardKind::Skip, line, tokens, always))
    }

    /// What the call that declares a test says: `it.skip`, `xit`, `it.only`, `{ skip: isWindows }`.
    pub fn declared(line: usize, callee: Tokens<'a>, options: &[Tokens<'a>]) -> Option<Self> {
        let skip = |tokens, always| Some(Self::new(GuardKind::Skip, line, tokens, always));
        let (names, is_choice) = callee_names(callee);
        if let Some(always) = names.iter().find_map(|name| skips(name)) {
            return skip(callee, always && !is_choice);
        }
        if names.contains(&"only") {
            return Some(Self::always(GuardKind::Focus, line, callee));
        }
        let mut entries = options.iter().flat_map(|option| match option {
            [Token::Symbol("{"), inner @ .., _] => tokens::split(inner, &[","]),
            _ => vec![*option],
        });
        entries.find_map(|entry| {
            let [Token::Word(key), ..] = entry else {
                return None;
            };
            match (folded(key).as_str(), entry.get(2..).unwrap_or_default()) {
                (_, [Token::Word("false")]) => None,
                ("only" | "focus", _) => Some(Self::always(GuardKind::Focus, line, entry)),
                ("if" | "unless", _) => skip(entry, false),
                ("skip" | "todo" | "pending" | "fails", value) => {
                    let is_shorthand = value.is_empty() && !key.starts_with(':');
                    skip(entry, tokens::is_literal(value) && !is_shorthand)
                }
                _ => None,
            }
        })
    }
}

/// The names in what is called, and whether it is a choice such as `(slow ? it.skip : it)`.
pub fn callee_names(callee: Tokens<'_>) -> (Vec<&str>, bool) {
    let callee = tokens::without_parentheses(callee);
    let is_choice = tokens::top_level(callee).any(|(_, token)| token.is(&["?"]));
    let names = tokens::chain(callee).iter().map(|link| link.name).collect();
    (names, is_choice)
}

/// A marker without its `@` or `#[...]`.
pub fn marker_body(tokens: Tokens) -> Tokens {
    match tokens {
        [Token::Symbol("#"), Token::Symbol("!"), _, inner @ .., _]
        | [Token::Symbol("#"), _, inner @ .., _] => inner,
        [Token::Symbol("@"), rest @ ..] => rest,
        _ => tokens,
    }
}
