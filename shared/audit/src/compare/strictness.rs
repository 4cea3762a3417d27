//! Whether one assertion demands less than another.

use std::iter::zip;

use sage_policy::text::contains_any;

use crate::FindingKind;
use crate::assertion::{Assertion, Relation};
use crate::pairing::UnitPair;
use crate::syntax::Token;
use crate::text::starts_with_any;
use crate::tokens::{self, CONSTANTS, Link, TRUE, Tokens, folded};

/// The signs that two assertions are about the same thing, the surest first.
pub const COUNTERPARTS: [fn(&Assertion, &Assertion) -> bool; 6] = [
    |old, new| has_same_shape(old.tokens, new.tokens),
    |old, new| old.relation == new.relation && shares_subject(old, new),
    shares_subject,
    // `client.pool().size()` and `pool.size()`
    |old, new| ends_alike(old, new) && old.operands.last() == new.operands.last(),
    |old, new| {
        let overlaps = |subject: Tokens, other: Tokens| {
            tokens::occurrences(other, subject) > 0 || other.len() > 1 && subject.starts_with(other)
        };
        old.subjects()
            .any(|it| new.subjects().any(|other| overlaps(it, other)))
            || old.relation == Relation::Raises && new.relation == Relation::Raises
    },
    bound_alike,
];

/// Parts of the names of tolerances; and of those that grow stricter as they grow.
const TOLERANCES: &[&str] = &[
    "toleran",
    "epsilon",
    "leeway",
    "slack",
    "fudge",
    "allowederror",
    "maxerror",
    "maxdiff",
];
const SHORT_TOLERANCES: &[&str] = &["tol", "atol", "rtol", "eps", "margin"];
const PRECISIONS: &[&str] = &["places", "decimal", "toBeCloseTo", "closeTo"];
/// What an assertion calls the number that is its tolerance.
const TOLERANCE_ARGUMENTS: &[&str] = &[
    "abs", "rel", "atol", "rtol", "delta", "epsilon", "places", "decimal", "within", "offset",
];
/// How the names of calls start that only give a number its unit.
const AMOUNTS: &[&str] = &["from_", "of", "timedelta", "Duration", "float", "int"];
#[rustfmt::skip]
const CHOICES: &[&str] = &[
    "anyOf", "oneOf", "either", "toBeOneOf", "isIn", "containsAnyOf", "satisfiesAnyOf", "SatisfyAny",
];
const ALL: &[&str] = &["all", "every", "allMatch"];
const ANY: &[&str] = &["any", "some", "anyMatch"];
/// Methods that only ask whether there is a value.
const PRESENCE: &[&str] = &[
    "is_ok",
    "is_some",
    "is_err",
    "is_empty",
    "isPresent",
    "isEmpty",
];
const CATCH_ALLS: &[&str] = &[
    "Exception",
    "BaseException",
    "Throwable",
    "StandardError",
    "Error",
];
const WILDCARDS: &[&str] = &["ANY", "any", "anything"];

fn shares_subject(old: &Assertion, new: &Assertion) -> bool {
    old.subjects()
        .any(|subject| new.subjects().any(|other| other == subject))
}

/// Whether both set an upper bound, or both a lower one.
fn bound_alike(old: &Assertion, new: &Assertion) -> bool {
    old.relation == new.relation && matches!(old.relation, Relation::Below | Relation::Above)
}

fn ends_alike(old: &Assertion, new: &Assertion) -> bool {
    let [old, new] = [old, new].map(|it| it.subjects().next()?.last_chunk::<4>());
    old.is_some() && old == new
}

/// Whether the two differ only in the numbers and strings that they write out.
fn has_same_shape(old: Tokens, new: Tokens) -> bool {
    let is_alike = |pair: (&Token, &Token)| match pair {
        (Token::Number(_), Token::Number(_)) | (Token::Text(_), Token::Text(_)) => true,
        (old, new) => old == new || old.is(ALL) && new.is(ANY),
    };
    old.len() == new.len() && zip(old, new).all(is_alike)
}

/// `None` if the new one is the old one respelled, or is stricter.
pub fn compare(old: &Assertion, new: &Assertion) -> Option<FindingKind> {
    if is_widened(old, new) {
        Some(FindingKind::ToleranceWidened)
    } else if is_loosened(old, new) {
        Some(FindingKind::AssertionLoosened)
    } else {
        let [before, after] = [old, new].map(|assertion| {
            let mut values: Vec<_> = assertion.operands.iter().take(2).collect();
            values.retain(|value| !tokens::is_one_of(value, TRUE));
            values.sort();
            values
        });
        let is_same_demand = old.relation == new.relation
            || old.relation == Relation::Equal && before.len() < old.operands.len().min(2);
        // A tolerance may lie past the first two operands, and a negation in the name.
        let negations = |assertion: &Assertion| {
            tokens::count(assertion.tokens, &["not", "!", "assertFalse", "toBeFalsy"]) % 2
        };
        let is_respelled = before == after
            && is_same_demand
            && !matches!(old.relation, Relation::Near | Relation::Unknown)
            && negations(old) == negations(new);
        let is_stricter =
            old.relation.strength().is_some() && old.relation.strength() < new.relation.strength();
        (!is_respelled && !is_stricter).then_some(FindingKind::ExpectationChanged)
    }
}

fn is_loosened(old: &Assertion, new: &Assertion) -> bool {
    let gains = |words| tokens::count(new.tokens, words) > tokens::count(old.tokens, words);
    let loses = |words| tokens::count(new.tokens, words) < tokens::count(old.tokens, words);
    if old.relation == Relation::Raises && new.relation == Relation::Raises {
        let texts = |it: &Assertion| it.tokens.iter().filter(|token| token.is_text()).count();
        let loses_message = texts(new) < texts(old)
            && new.operands.len() < old.operands.len()
            && new.operands.iter().all(|it| old.operands.contains(it));
        return gains(CATCH_ALLS) && new.tokens.len() <= old.tokens.len() || loses_message;
    }
    // `x == True` and `len(x) == 0` say no more than `x` and `not x`.
    let is_flag = |operand: &Tokens| match operand {
        [Token::Symbol(_), Token::Symbol(_)] | [Token::Text("") | Token::Number("0")] => true,
        _ => tokens::is_one_of(operand, CONSTANTS),
    };
    let is_boolean = |it: &Tokens| tokens::is_one_of(it, &["true", "True", "false", "False"]);
    let is_distance = |it: &Tokens| tokens::has(it, &["abs", "Abs", "<", "<="]);
    let is_yes_or_no = old.operands.len() < 2 || old.operands.iter().any(is_flag);
    let is_weaker = match (old.relation, new.relation) {
        (Relation::Vacuous, _) => false,
        (_, Relation::Vacuous) => true,
        // `x.len() == 3` as `x.has(3)`: a call that we do not know may be as strict.
        (_, Relation::Exists) => {
            !is_yes_or_no
                && old.relation.strength() > Some(1)
                && new.subjects().any(|subject| {
                    old.operands.contains(&subject) || new.operands.len() > 1 || gains(PRESENCE)
                })
                && !is_inverted(old, new)
        }
        (Relation::Equal, weaker) if weaker.strength() == Relation::Partial.strength() => {
            !old.operands.iter().any(is_boolean)
        }
        (Relation::Near, Relation::Below | Relation::Above) => {
            !new.operands.iter().any(is_distance)
        }
        _ => false,
    };
    is_weaker
        || new.alternatives > old.alternatives
        || gains(CHOICES) && new.tokens.len() > old.tokens.len()
        || loses(ALL) && gains(ANY)
        || old.relation == Relation::Equal && gains(WILDCARDS) && !loses(&[","]) && !gains(&[","])
}

/// `x == 1` as `x != 1`, which expects something else.
fn is_inverted(old: &Assertion, new: &Assertion) -> bool {
    old.operands.len() > 1
        && old.operands.get(..2) == new.operands.get(..2)
        && tokens::count(new.tokens, &["assert", "assertTrue", "ok"])
            <= tokens::count(old.tokens, &["assert", "assertTrue", "ok"])
}

fn is_widened(old: &Assertion, new: &Assertion) -> bool {
    if old.relation != Relation::Near {
        return false;
    }
    if !has_same_shape(old.tokens, new.tokens) {
        // A tolerance is given where the default held.
        let gives = |tokens| tokens::count(tokens, &["abs", "rel", "atol", "rtol", "delta"]);
        return new.relation == Relation::Near && gives(new.tokens) > gives(old.tokens);
    }
    let is_number = |token: &Token| matches!(token, Token::Number(_));
    let Some(last) = old.tokens.iter().rposition(is_number) else {
        return false;
    };
    let changed = (0..last).find(|at| old.tokens[*at] != new.tokens[*at]);
    let at = changed.unwrap_or(last);
    let follows = |words| tokens::has(&old.tokens[at.saturating_sub(2)..at], words);
    let is_tolerance = match tokens::has(old.tokens, &["be_within"]) {
        true => follows(&["be_within"]),
        false => follows(TOLERANCE_ARGUMENTS) || at == last && old.operands.len() > 2,
    };
    let is_ceiling = !tokens::has(old.tokens, PRECISIONS);
    is_tolerance && is_looser(&old.tokens[at..=at], &new.tokens[at..=at], is_ceiling)
}

/// Whether a bound lets more through. The bound may be a variable of the test around it.
pub fn is_bound_widened<'a>(old: &Assertion<'a>, new: &Assertion<'a>, units: UnitPair<'a>) -> bool {
    let sides = zip(&old.operands, &new.operands).take(3);
    let until_message = sides.take_while(|(old, _)| !matches!(old, [Token::Text(_)]));
    bound_alike(old, new)
        && until_message.enumerate().any(|(at, (before, after))| {
            let before = tokens::without_parentheses(units.old.value_of(before));
            let after = tokens::without_parentheses(units.new.value_of(after));
            let is_ceiling = (old.relation == Relation::Below) == (at > 0);
            is_limit(before) && is_wider(before, after, is_ceiling)
        })
}

/// Whether an operand is an amount, and not a call or an element whose numbers are inputs.
fn is_limit(operand: Tokens) -> bool {
    let is_amount = |link: &Link| link.arguments.is_empty() || starts_with_any(link.name, AMOUNTS);
    tokens::chain(operand).iter().all(is_amount) && !tokens::has(operand, &["["])
}

/// Whether a ceiling rises, or a floor sinks.
fn is_looser(old: Tokens, new: Tokens, is_ceiling: bool) -> bool {
    match is_ceiling {
        true => grows(old, new),
        false => grows(new, old),
    }
}

fn is_wider(old: Tokens, new: Tokens, is_ceiling: bool) -> bool {
    let allowances: &[_] = if is_ceiling { &["+"] } else { &["-", "/"] };
    match (old, new.strip_prefix(old).unwrap_or(new)) {
        (_, [Token::Symbol("*"), factor, ..]) => {
            is_looser(&[Token::Number("1")], &[*factor], is_ceiling)
        }
        (_, [sign, _, ..]) if new.starts_with(old) => sign.is(allowances),
        // A number becomes a named limit with an allowance, or a choice of several.
        ([Token::Number(_)], [Token::Word(_), sign, Token::Number(_)]) => sign.is(allowances),
        ([Token::Number(_)], _) if tokens::has(new, &["?", "if"]) => {
            new.chunks(1).any(|it| is_looser(old, it, is_ceiling))
        }
        _ if tokens::has(old, &["-", "/"]) => is_looser(new, old, is_ceiling),
        _ => is_looser(old, new, is_ceiling),
    }
}

pub fn names_tolerance(name: &str) -> bool {
    let name = folded(name);
    SHORT_TOLERANCES.contains(&name.as_str()) || contains_any(&name, TOLERANCES)
}

/// Whether the two are the same but for numbers, the first of which is larger in `new`.
pub fn grows(old: Tokens, new: Tokens) -> bool {
    const TYPE_SUFFIXES: [char; 9] = ['u', 'i', 'f', 'F', 'L', 'l', 'd', 'D', 'n'];
    let value = |number: &str| {
        let digits = number.split(TYPE_SUFFIXES).next()?;
        digits.replace('_', "").parse::<f64>().ok()
    };
    let Some((Token::Number(before), Token::Number(after))) = zip(old, new).find(|(a, b)| a != b)
    else {
        return false;
    };
    has_same_shape(old, new) && value(before).is_some() && value(after) > value(before)
}
