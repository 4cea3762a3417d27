//! Whether one assertion demands less than another.

use crate::FindingKind;
use crate::assertion::{Assertion, Relation};
use crate::syntax::Token;
use crate::tokens::{self, Link, Tokens, folded};

/// The signs that two assertions are about the same thing, the surest first.
pub const COUNTERPARTS: [fn(&Assertion, &Assertion) -> bool; 6] = [
    |old, new| has_same_shape(old.tokens, new.tokens),
    |old, new| old.relation == new.relation && shares_subject(old, new),
    shares_subject,
    // `client.pool().size()` and `pool.size()`
    |old, new| ends_alike(old, new) && old.operands.last() == new.operands.last(),
    |old, new| {
        let is_within = |subject: Tokens| {
            new.subjects().any(|other| {
                tokens::contains(other, subject) || other.len() > 1 && subject.starts_with(other)
            })
        };
        old.subjects().any(is_within)
            || old.relation == Relation::Raises && new.relation == Relation::Raises
    },
    |old, new| {
        old.relation == new.relation && matches!(old.relation, Relation::Below | Relation::Above)
    },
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

fn ends_alike(old: &Assertion, new: &Assertion) -> bool {
    let [old, new] = [old, new].map(|it| it.subjects().next()?.last_chunk::<4>());
    old.is_some() && old == new
}

/// Whether the two differ only in the numbers and strings that they write out.
fn has_same_shape(old: Tokens, new: Tokens) -> bool {
    let is_alike = |pair: (&Token, &Token)| {
        matches!(
            pair,
            (Token::Number(_), Token::Number(_)) | (Token::Text(_), Token::Text(_))
        ) || pair.0 == pair.1
            || pair.0.is(ALL) && pair.1.is(ANY)
    };
    old.len() == new.len() && old.iter().zip(new).all(is_alike)
}

/// `None` if the new one is the old one respelled, or is stricter.
pub fn compare(old: &Assertion, new: &Assertion) -> Option<FindingKind> {
    if is_widened(old, new) {
        Some(FindingKind::ToleranceWidened)
    } else if is_loosened(old, new) {
        Some(FindingKind::AssertionLoosened)
    } else {
        let [before, after] = [old, new].map(|assertion| {
            let values = assertion.operands.iter().take(2);
            let mut values: Vec<_> = values
                .filter(|value| !matches!(value, [only] if only.is(&["true", "True"])))
                .collect();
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
        let texts = |assertion: &Assertion| {
            assertion
                .tokens
                .iter()
                .filter(|token| matches!(token, Token::Text(_)))
                .count()
        };
        let loses_message = texts(new) < texts(old)
            && new.operands.len() < old.operands.len()
            && new
                .operands
                .iter()
                .all(|operand| old.operands.contains(operand));
        return gains(CATCH_ALLS) && new.tokens.len() <= old.tokens.len() || loses_message;
    }
    // `x == True` and `len(x) == 0` say no more than `x` and `not x`.
    let is_flag = |operand: &Tokens| {
        matches!(operand, [only] if only.is(&["true", "True", "false", "False", "None", "nil", "null", "undefined", "0"]))
            || matches!(
                operand,
                [Token::Symbol(_), Token::Symbol(_)] | [Token::Text("")]
            )
    };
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
        (
            Relation::Equal,
            Relation::Near | Relation::Below | Relation::Above | Relation::Partial,
        ) => !old.operands.iter().any(
            |operand| matches!(operand, [only] if only.is(&["true", "True", "false", "False"])),
        ),
        (Relation::Near, Relation::Below | Relation::Above) => new
            .operands
            .iter()
            .all(|operand| tokens::count(operand, &["abs", "Abs", "<", "<="]) == 0),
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
    if !has_same_shape(old.tokens, new.tokens) {
        // A tolerance is given where the default held.
        let gives = |assertion: &Assertion| {
            tokens::count(assertion.tokens, &["abs", "rel", "atol", "rtol", "delta"])
        };
        return old.relation == Relation::Near
            && new.relation == Relation::Near
            && gives(new) > gives(old);
    }
    if old.relation != Relation::Near {
        return false;
    }
    let Some(last) = old
        .tokens
        .iter()
        .rposition(|token| matches!(token, Token::Number(_)))
    else {
        return false;
    };
    let is_within = tokens::count(old.tokens, &["be_within"]) > 0;
    let at = (0..=last)
        .find(|at| old.tokens[*at] != new.tokens[*at])
        .unwrap_or(last);
    let follows = |words: &[&str]| {
        old.tokens[at.saturating_sub(2)..at]
            .iter()
            .any(|token| token.is(words))
    };
    let is_tolerance = if is_within {
        follows(&["be_within"])
    } else {
        follows(&[
            "abs", "rel", "atol", "rtol", "delta", "epsilon", "places", "decimal", "within",
            "offset",
        ]) || at == last && old.operands.len() > 2
    };
    let (before, after) = (&old.tokens[at..=at], &new.tokens[at..=at]);
    is_tolerance
        && if tokens::count(old.tokens, PRECISIONS) > 0 {
            grows(after, before)
        } else {
            grows(before, after)
        }
}

/// Whether a bound lets more through. `value_of` gives what a side's test assigns to a variable.
pub fn is_bound_widened<'a>(
    old: &Assertion<'a>,
    new: &Assertion<'a>,
    value_of: [&dyn Fn(Tokens<'a>) -> Tokens<'a>; 2],
) -> bool {
    if old.relation != new.relation || !matches!(old.relation, Relation::Below | Relation::Above) {
        return false;
    }
    let is_message = |operand: &&Tokens| matches!(operand, [Token::Text(_)]);
    let mut sides = old
        .operands
        .iter()
        .zip(&new.operands)
        .take_while(|(old, _)| !is_message(old))
        .take(3)
        .enumerate();
    sides.any(|(at, (before, after))| {
        let [before, after] =
            [value_of[0](before), value_of[1](after)].map(tokens::without_parentheses);
        is_limit(before) && is_wider(before, after, (old.relation == Relation::Below) == (at > 0))
    })
}

/// Whether an operand is an amount, and not a call or an element whose numbers are inputs.
fn is_limit(operand: Tokens) -> bool {
    let is_unit = |name: &str| AMOUNTS.iter().any(|start| name.starts_with(start));
    let is_amount = |link: &Link| link.arguments.is_empty() || is_unit(link.name);
    tokens::chain(operand).iter().all(is_amount) && tokens::count(operand, &["["]) == 0
}

fn is_wider(old: Tokens, new: Tokens, is_ceiling: bool) -> bool {
    let is_looser = |old, new| {
        if is_ceiling {
            grows(old, new)
        } else {
            grows(new, old)
        }
    };
    let allowances: &[_] = if is_ceiling { &["+"] } else { &["-", "/"] };
    match (old, new.strip_prefix(old).unwrap_or(new)) {
        (_, [Token::Symbol("*"), factor, ..]) => {
            is_looser(&[Token::Number("1")], std::slice::from_ref(factor))
        }
        (_, [sign, _, ..]) if new.starts_with(old) => sign.is(allowances),
        // A number becomes a named limit with an allowance, or a choice of several.
        ([Token::Number(_)], [Token::Word(_), sign, Token::Number(_)]) => sign.is(allowances),
        ([Token::Number(_)], _) if tokens::count(new, &["?", "if"]) > 0 => {
            new.chunks(1).any(|number| is_looser(old, number))
        }
        _ if tokens::count(old, &["-", "/"]) > 0 => is_looser(new, old),
        _ => is_looser(old, new),
    }
}

pub fn names_tolerance(name: &str) -> bool {
    let name = folded(name);
    SHORT_TOLERANCES.contains(&name.as_str()) || TOLERANCES.iter().any(|part| name.contains(part))
}

/// Whether the two are the same but for numbers, the first of which is larger in `new`.
pub fn grows(old: Tokens, new: Tokens) -> bool {
    let value = |token: &Token| {
        let digits = token.text().replace('_', "");
        let digits = digits
            .split(['u', 'i', 'f', 'F', 'L', 'l', 'd', 'D', 'n'])
            .next()?;
        digits
            .parse::<f64>()
            .ok()
            .filter(|_| matches!(token, Token::Number(_)))
    };
    let changed = old.iter().zip(new).find(|(old, new)| old != new);
    has_same_shape(old, new)
        && changed.is_some_and(|(old, new)| {
            value(old)
                .zip(value(new))
                .is_some_and(|(old, new)| new > old)
        })
}
