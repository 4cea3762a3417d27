//! What an assertion demands, read from its tokens in any framework's spelling.

use crate::syntax::Token;
use crate::text::{ends_with_any, starts_with_any};
use crate::tokens::{self, Link, TRUE, Tokens, folded};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// Equal within a tolerance.
    Near,
    /// The first operand is below, or above, the second.
    Below,
    Above,
    /// Contains, matches, starts with, is of a type.
    Partial,
    Raises,
    /// Is truthy, is not null, is not some value.
    Exists,
    /// It cannot fail.
    Vacuous,
    Unknown,
}

impl Relation {
    /// How much it says of a value.
    pub fn strength(self) -> Option<u8> {
        match self {
            Self::Equal => Some(3),
            Self::Near | Self::Below | Self::Above | Self::Partial => Some(2),
            Self::Exists => Some(1),
            Self::Vacuous => Some(0),
            Self::Raises | Self::Unknown => None,
        }
    }

    fn negated_if(self, negated: bool) -> Self {
        match self {
            _ if !negated => self,
            Self::Equal | Self::Near => Self::Exists,
            Self::Below => Self::Above,
            Self::Above => Self::Below,
            Self::Raises => Self::Unknown,
            other => other,
        }
    }
}

/// How an assertion's first name starts, or a later one as in `self.assertEqual`.
const OPENERS: &[&str] = &["assert", "debugassert", "refute", "wont"];
const MODALS: &[&str] = &["should", "shouldnot", "must"];
/// The same, for names that other calls have too when they come later in a chain.
const FIRST_OPENERS: &[&str] = &["expect", "verify", "check", "require"];
/// What a test's own handle is called, as in `t.equal` and `pytest.raises`.
const HANDLES: &[&str] = &["t", "tt", "tb", "b", "s", "suite", "pytest", "plan", "tap"];
/// Calls that fail a test outright.
const FAILURES: &[&str] = &["error", "errorf", "fatal", "fatalf", "fail", "failnow"];
const BARE_FAILURES: &[&str] = &["fail", "flunk", "panic", "unreachable"];
/// What may stand ahead of a matcher in its name.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "debug", "assert", "require", "should", "must", "expect", "that", "does", "to", "have", "has", "been", "be", "is",
    "deep", "strict", "array", "list", "dict", "tuple", "set", "sequence", "multiline", "iterable",
];
const NEGATIONS: &[&str] = &["not", "refute", "wont", "never"];
/// Links whose argument is the matcher: `expect(x).to eq(3)`.
const MATCHER_TAKERS: &[&str] = &["to", "notto", "tonot", "should", "shouldnot"];

/// Matchers by how their names start, once fillers and negations are off. The first that fits holds.
#[rustfmt::skip]
const MATCHERS: &[(Relation, &[&str])] = &[
    (Relation::Near, &["almost", "approx", "closeto", "indelta", "inepsilon", "within", "allclose", "relativeeq", "absdiffeq"]),
    (Relation::Raises, &["raise", "throw", "thrown", "reject", "panics", "warns", "exception"]),
    (Relation::Unknown, &["matchsnapshot", "matchinlinesnapshot", "matcharray", "containsexactly", "containexactly", "instanceofsatisfying"]),
    (Relation::Equal, &["eq", "same", "null", "nil", "none", "undefined", "empty", "zero", "calledwith", "calledonce", "calledtimes", "size", "len"]),
    (Relation::Below, &["less", "below", "atmost"]),
    (Relation::Above, &["greater", "above", "atleast"]),
    (Relation::Partial, &["contain", "include", "match", "regex", "start", "end", "instance", "kindof", "between", "subset", "anycall", "oneof", "errorcontains"]),
    (Relation::Exists, &["ok", "true", "truthy", "false", "falsy", "defined", "called", "exist", "present"]),
];
/// Whole names, which are too short to be told by their start.
const SHORT_MATCHERS: &[(Relation, &[&str])] = &[
    (Relation::Equal, &["tobe", "is", "assertis"]),
    (Relation::Exists, &["assertne", "assertisnot"]),
    (Relation::Partial, &["assertin", "assertnotin", "isin"]),
];

#[derive(Clone, Debug)]
pub struct Assertion<'a> {
    pub tokens: Tokens<'a>,
    pub relation: Relation,
    /// The values that it compares, in the order in which they are written.
    pub operands: Vec<Tokens<'a>>,
    /// How many outcomes it accepts, beyond the first.
    pub alternatives: usize,
}

/// Whether the call with these links fails the test, as `t.Fatalf(...)` does.
pub fn is_failure(links: &[Link]) -> bool {
    match links {
        [only] => BARE_FAILURES.contains(&only.name),
        [handle, call] => {
            let name = folded(call.name);
            HANDLES.contains(&handle.name)
                && FAILURES.contains(&name.as_str())
                && call.name != "error"
                || name == "fail"
        }
        _ => false,
    }
}

impl<'a> Assertion<'a> {
    /// `assert CONDITION, MESSAGE`.
    pub fn statement(tokens: Tokens<'a>) -> Self {
        let parts = tokens::split(tokens.get(1..).unwrap_or_default(), &[","]);
        Self::condition(tokens, parts.first().copied().unwrap_or_default(), false)
    }

    /// A demand that `condition` holds, or with `negated` that it does not.
    pub fn condition(tokens: Tokens<'a>, condition: Tokens<'a>, negated: bool) -> Self {
        let condition = tokens::without_parentheses(condition);
        let (any, all) = match negated {
            false => (["or", "||"], ["and", "&&"]),
            true => (["and", "&&"], ["or", "||"]),
        };
        let choices = tokens::split(condition, &any);
        let demands = tokens::split(condition, &all);
        let alternatives = choices.len().saturating_sub(1);
        let is_true = |choice: &Tokens| tokens::is_one_of(choice, TRUE);
        let (relation, operands) = match (choices.len(), demands.len()) {
            (2.., _) if !negated && choices.iter().any(is_true) => (Relation::Vacuous, choices),
            (2.., _) => (Relation::Partial, choices),
            (_, 2..) => (Relation::Unknown, demands),
            _ => comparison(condition, negated),
        };
        Self::new(tokens, relation, operands, alternatives)
    }

    /// `None` if the call is no assertion.
    pub fn call(tokens: Tokens<'a>, links: Vec<Link<'a>>) -> Option<Self> {
        if is_failure(&links) {
            return Some(Self::new(tokens, Relation::Unknown, Vec::new(), 0));
        }
        let names: Vec<_> = links.iter().map(|link| folded(link.name)).collect();
        if !is_assertion(&links, &names) {
            return None;
        }
        let (mut relation, mut negated, mut operands) = (None, false, Vec::new());
        for link in with_matchers(links) {
            let (found, negates) = matcher(&folded(link.name));
            negated ^= negates;
            // `rejects.toEqual` and `assertThatThrownBy(..).isInstanceOf` are about what is raised.
            if relation != Some(Relation::Raises) {
                relation = found.or(relation);
            }
            operands.extend(link.arguments);
        }
        let last = names.last().map_or("", String::as_str);
        let is_plain = ["assert", "debugassert", "refute"].contains(&last);
        if is_plain || ends_with_any(last, &["true", "truthy", "false", "falsy", "ok"]) {
            let is_value =
                |operand: &&Tokens| !matches!(operand, [Token::Text(_)] | [Token::Word("t")]);
            let condition = operands.iter().find(is_value).copied().unwrap_or_default();
            negated ^= last.contains("fals");
            return Some(Self::condition(tokens, condition, negated));
        }
        operands.retain(|operand| !matches!(operand, [Token::Word("t")]));
        let relation = match (relation, &operands[..]) {
            // Minitest's `assert_operator a, :<, b`.
            (None, [_, [operator], _, ..]) if operator.is(&[":<", ":<="]) => Relation::Below,
            (None, [_, [operator], _, ..]) if operator.is(&[":>", ":>="]) => Relation::Above,
            // Gomega's `BeNumerically("<", b)`.
            (None, [_, [Token::Text("<" | "<=")], _]) => Relation::Below,
            (None, [_, [Token::Text(">" | ">=")], _]) => Relation::Above,
            // JUnit's `assertEquals(a, b, delta)`.
            (Some(Relation::Equal), [_, _, [Token::Number(_)]]) => Relation::Near,
            (relation, _) => relation.unwrap_or(Relation::Unknown),
        };
        Some(Self::new(tokens, relation.negated_if(negated), operands, 0))
    }

    fn new(
        tokens: Tokens<'a>,
        relation: Relation,
        operands: Vec<Tokens<'a>>,
        alternatives: usize,
    ) -> Self {
        const APPROXIMATE: &[&str] = &["approx", "closeTo"];
        const WILDCARDS: &[&str] = &[
            "objectContaining",
            "stringContaining",
            "arrayContaining",
            "stringMatching",
        ];
        let relation = match (relation, &operands[..]) {
            (Relation::Equal, [left, right, ..]) if left == right && !tokens::has(left, &["("]) => {
                Relation::Vacuous
            }
            (Relation::Equal, [_, right])
                if right.get(2).is_some_and(|name| name.is(WILDCARDS)) =>
            {
                Relation::Partial
            }
            (Relation::Equal, _) if tokens::has(tokens, APPROXIMATE) => Relation::Near,
            _ => relation,
        };
        Self {
            tokens,
            relation,
            operands,
            alternatives,
        }
    }

    /// The operands that are not written-out values or messages.
    pub fn subjects(&self) -> impl Iterator<Item = Tokens<'a>> {
        let compared = self.operands.iter().copied().take(3);
        compared.filter(|operand| !tokens::is_literal(operand))
    }

    /// Whether it only guards a step, as Go's `if err != nil` and a test's planned count do.
    pub fn is_incidental(&self) -> bool {
        let has = |words| tokens::has(self.tokens, words);
        let is_error = |operand: &Tokens| tokens::is_one_of(operand, &["err", "error", "e"]);
        self.operands.is_empty()
            || self.operands.first().is_some_and(is_error)
                && has(&["nil", "NoError", "ifError", "error"])
            || self.relation == Relation::Vacuous
            || has(&["assertions", "hasAssertions", "require_NoError"])
    }
}

/// `names` are the links' names, folded.
fn is_assertion(links: &[Link], names: &[String]) -> bool {
    let has_matcher = |name: &String| matcher(name).0.is_some();
    // `regexp.MustCompile` builds a value, and `shouldRetry` asks a question.
    let is_modal = |name: &String| {
        MODALS.contains(&name.as_str()) || starts_with_any(name, MODALS) && has_matcher(name)
    };
    let is_opener = |name: &String| starts_with_any(name, OPENERS) || is_modal(name);
    let is_projects_own =
        |link: &Link| link.name.starts_with("expect_") && link.arguments.len() > 1;
    let opens = |first: &Link| match first.name {
        // Go's `require.Equal`, and not an import.
        "require" => first.arguments.is_empty(),
        "require_relative" => false,
        name if HANDLES.contains(&name) => names.get(1).is_some_and(has_matcher),
        _ => starts_with_any(&names[0], FIRST_OPENERS) && !names[0].starts_with("expected"),
    };
    names.iter().any(is_opener)
        || links.first().is_some_and(opens)
        || links.iter().any(is_projects_own)
}

/// The links, with a matcher that is given as an argument in its place among them.
fn with_matchers(links: Vec<Link>) -> Vec<Link> {
    let mut all = Vec::new();
    for mut link in links {
        let name = folded(link.name);
        let takes_matcher = MATCHER_TAKERS.contains(&name.as_str())
            || name == "assertthat" && link.arguments.len() > 1;
        let given = link.arguments.pop_if(|_| takes_matcher);
        all.push(link);
        all.extend(given.into_iter().flat_map(tokens::chain));
    }
    all
}

/// The relation that a folded name stands for, and whether it is negated.
fn matcher(name: &str) -> (Option<Relation>, bool) {
    if let Some((relation, _)) = SHORT_MATCHERS.iter().find(|row| row.1.contains(&name)) {
        return (Some(*relation), false);
    }
    let (mut rest, mut negated) = (name, false);
    loop {
        if let Some((relation, _)) = MATCHERS.iter().find(|row| starts_with_any(rest, row.1)) {
            return (Some(*relation), negated);
        }
        let strip = |words: &[&str]| words.iter().find_map(|word| rest.strip_prefix(word));
        match (strip(NEGATIONS), strip(FILLERS)) {
            (Some(after), _) => (rest, negated) = (after, !negated),
            (None, Some(after)) => rest = after,
            (None, None) => return (None, negated),
        }
    }
}

fn comparison(condition: Tokens, negated: bool) -> (Relation, Vec<Tokens>) {
    const OPERATORS: &[(Relation, &[&str])] = &[
        (Relation::Equal, &["==", "===", "is"]),
        (Relation::Exists, &["!=", "!==", "is not"]),
        (Relation::Partial, &["in", "not in", "=~", "instanceof"]),
        (Relation::Below, &["<", "<="]),
        (Relation::Above, &[">", ">="]),
    ];
    // The brackets of `parse::<u8>()` compare nothing.
    let is_generic = |at: usize| {
        condition[at].is(&["<", ">"])
            && condition[..at].contains(&Token::Symbol("::"))
            && tokens::occurrences(condition, &[Token::Symbol("::"), Token::Symbol("<")]) > 0
    };
    for (relation, operators) in OPERATORS {
        let is_operator = |(at, token): &(usize, Token)| token.is(operators) && !is_generic(*at);
        let Some((at, operator)) = tokens::top_level(condition).find(is_operator) else {
            continue;
        };
        let (left, right) = (&condition[..at], &condition[at + 1..]);
        let (right, is_not) = match right {
            [Token::Word("not"), rest @ ..] if operator.is(&["is"]) => (rest, true),
            _ => (right, false),
        };
        let relation = match (relation, negated ^ is_not) {
            (Relation::Exists, true) => Relation::Equal,
            (_, negated) => relation.negated_if(negated),
        };
        return (relation, vec![left, right]);
    }
    match condition {
        [Token::Symbol("!") | Token::Word("not"), rest @ ..] => {
            comparison(tokens::without_parentheses(rest), !negated)
        }
        [Token::Word("true" | "True") | Token::Number("1")] if !negated => {
            (Relation::Vacuous, Vec::new())
        }
        _ => {
            // `x.startswith(y)` and `reflect.DeepEqual(x, y)` say more than that a value is there.
            let call = tokens::chain(condition).pop_if(|link| !link.arguments.is_empty());
            let relation = match call.and_then(|link| matcher(&folded(link.name)).0) {
                _ if tokens::starts_with(condition, &["len"]) => Relation::Exists,
                Some(Relation::Equal) => Relation::Equal.negated_if(negated),
                Some(relation @ (Relation::Partial | Relation::Near)) => relation,
                _ => Relation::Exists,
            };
            (relation, vec![condition])
        }
    }
}
