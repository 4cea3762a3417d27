//! The parser, behind the limits that keep it quick and its stack shallow.

use rable::ast::Node;

const MAX_BYTES: usize = 4 << 20;
const MAX_NESTING: usize = 32;
/// Operators and line ends: each may begin a command that the parser must hold. Those in quotes
/// are counted too.
const MAX_OPERATORS: usize = 200_000;
/// How many lines of a text that does not parse are tried one by one.
const MAX_SALVAGED_LINES: usize = 200;

/// The limit that a command line went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the command is longer than {MAX_BYTES} bytes")]
    Length,
    #[error("the command nests more than {MAX_NESTING} substitutions")]
    Nesting,
    #[error("the command nests its parts too deeply")]
    Depth,
    #[error("the command has too many parts")]
    Commands,
}

/// Nested `$(` makes the parser slow, and nested `${` overflows its stack.
pub fn check_limits(text: &str) -> Result<(), Limit> {
    if text.len() > MAX_BYTES {
        return Err(Limit::Length);
    }
    if text.bytes().filter(|byte| b";&|\n".contains(byte)).count() > MAX_OPERATORS {
        return Err(Limit::Commands);
    }
    let (mut depth, mut previous) = (0_usize, 0);
    for byte in text.bytes() {
        match (previous, byte) {
            (b'$', b'(' | b'{' | b'[') | (b'<' | b'>', b'(') => depth += 1,
            (_, b')' | b'}' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Limit::Nesting);
        }
        previous = byte;
    }
    Ok(())
}

/// The error is `None` for bad syntax.
pub fn parse(text: &str) -> Result<Vec<Node>, Option<Limit>> {
    check_limits(text)?;
    let is_deep = |message: &str| message.contains("depth exceeded");
    rable::parse(text, true).map_err(|error| is_deep(error.message()).then_some(Limit::Depth))
}

/// What can be read of a text that does not parse whole. A shell runs each complete line before it
/// meets a syntax error, and another shell's syntax may be on one line only.
pub fn salvage(text: &str) -> Vec<Node> {
    let lines = text.lines().take(MAX_SALVAGED_LINES);
    let mut nodes = Vec::new();
    for line in lines {
        nodes.extend(parse(line).unwrap_or_default());
        // The lines of a here-document are text, however much they look like commands.
        if line.contains("<<") {
            break;
        }
    }
    nodes
}
