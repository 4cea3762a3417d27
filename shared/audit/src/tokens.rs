//! Reading runs of tokens, with an eye on brackets.

use crate::syntax::Token;
use crate::text::{MAX_CHARS, shortened};

pub type Tokens<'a> = &'a [Token<'a>];

pub const TRUE: &[&str] = &["true", "True"];
pub const CONSTANTS: &[&str] = &[
    "true",
    "True",
    "false",
    "False",
    "None",
    "nil",
    "null",
    "undefined",
];

/// The tokens that no bracket encloses, with their places. The outermost brackets are among them.
pub fn top_level<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = (usize, Token<'a>)> {
    let mut depth = 0_usize;
    (0..).zip(tokens.iter().copied()).filter(move |(_, token)| {
        let before = depth;
        match token {
            Token::Symbol("(" | "[" | "{") => depth += 1,
            Token::Symbol(")" | "]" | "}") => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0 || depth == 0
    })
}

/// The parts between the top-level separators, but for empty ones.
pub fn split<'a>(tokens: Tokens<'a>, separators: &[&str]) -> Vec<Tokens<'a>> {
    let cuts = top_level(tokens).filter(|(_, token)| token.is(separators));
    let (mut parts, mut start) = (Vec::new(), 0);
    for end in cuts.map(|(at, _)| at).chain([tokens.len()]) {
        parts.extend((start < end).then(|| &tokens[start..end]));
        start = end + 1;
    }
    parts
}

pub fn without_parentheses(mut tokens: Tokens) -> Tokens {
    while let [Token::Symbol("("), inner @ .., Token::Symbol(")")] = tokens
        && top_level(tokens).nth(2).is_none()
    {
        tokens = inner;
    }
    tokens
}

/// One name of a chain such as `expect(x).not.toBe(3)`, with its arguments.
pub struct Link<'a> {
    pub name: &'a str,
    pub arguments: Vec<Tokens<'a>>,
}

pub fn chain(tokens: Tokens) -> Vec<Link> {
    let (mut links, mut opened) = (Vec::<Link>::new(), 0);
    for (at, token) in top_level(tokens) {
        match (token, links.last_mut()) {
            (Token::Word(name), _) => links.push(Link {
                name,
                arguments: Vec::new(),
            }),
            (Token::Symbol("(" | "[" | "{"), _) => opened = at + 1,
            (Token::Symbol(")" | "}"), Some(link)) if opened <= at => {
                link.arguments.extend(split(&tokens[opened..at], &[","]));
            }
            _ => {}
        }
    }
    links
}

pub fn occurrences(whole: Tokens, part: Tokens) -> usize {
    let windows = whole.windows(part.len().max(1));
    windows.filter(|window| *window == part).count()
}

/// Whether the tokens are just one, and that is among `any`.
pub fn is_one_of(tokens: Tokens, any: &[&str]) -> bool {
    matches!(tokens, [only] if only.is(any))
}

pub fn has(tokens: Tokens, any: &[&str]) -> bool {
    count(tokens, any) > 0
}

pub fn starts_with(tokens: Tokens, any: &[&str]) -> bool {
    tokens.first().is_some_and(|first| first.is(any))
}

pub fn count(tokens: Tokens, any: &[&str]) -> usize {
    tokens.iter().filter(|token| token.is(any)).count()
}

/// Whether the tokens are a value written out, with no name in it.
pub fn is_literal(tokens: Tokens) -> bool {
    let is_name = |token: &Token| matches!(token, Token::Word(_)) && !token.is(CONSTANTS);
    !tokens.iter().any(is_name)
}

/// A name as the tables have it: `assert_not_equal` and `assertNotEqual` are `assertnotequal`.
pub fn folded(name: &str) -> String {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// The tokens as a short line for a message.
pub fn quote(tokens: Tokens) -> String {
    let mut line = String::new();
    let mut previous = Token::Symbol("(");
    for token in tokens.iter().copied().take(MAX_CHARS) {
        let is_tight = previous.is(&["(", "[", ".", "::", "!", "@", "#", "=", "&"])
            || token.is(&["(", ")", "[", "]", ".", ",", ":", "::", "!", "="]);
        line.extend((!is_tight).then_some(' '));
        match token {
            Token::Text(text) => line.extend(["\"", text, "\""]),
            _ => line.push_str(token.text()),
        }
        previous = token;
    }
    shortened(&line)
}
