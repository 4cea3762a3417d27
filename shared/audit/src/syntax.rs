//! A source file as tokens, and a small tree over them that is the same for every language.

use std::ops::Range;

use tree_sitter::{InputEdit, Parser, Point, Tree, TreeCursor};

use crate::Unreadable;
use crate::language::{LanguageSpec, NodeRole};

/// Larger files are generated or vendored.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// Our walks are recursive.
pub const MAX_DEPTH: usize = 400;

/// Quotes, semicolons and trailing commas are left out, as formatters change them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    Text(&'a str),
    Symbol(&'a str),
}

impl<'a> Token<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Word(text) | Self::Number(text) | Self::Text(text) | Self::Symbol(text)) = self;
        text
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    /// Whether this is one of these words or symbols, and not a string that holds one.
    pub fn is(self, any: &[&str]) -> bool {
        !self.is_text() && any.contains(&self.text())
    }
}

#[derive(Debug)]
pub struct SyntaxNode {
    pub role: NodeRole,
    pub line: usize,
    pub tokens: Range<usize>,
    pub children: Vec<SyntaxNode>,
}

impl SyntaxNode {
    pub fn all(&self, role: NodeRole) -> impl DoubleEndedIterator<Item = &Self> {
        self.children.iter().filter(move |node| node.role == role)
    }

    pub fn child(&self, role: NodeRole) -> Option<&Self> {
        self.all(role).next()
    }

    pub fn any_beneath(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        let mut children = self.children.iter();
        children.any(|node| wanted(node) || node.any_beneath(wanted))
    }
}

pub struct ParsedFile<'a> {
    pub language: &'static LanguageSpec,
    pub tokens: Vec<Token<'a>>,
    pub root: SyntaxNode,
    /// The text that the grammar could not read.
    pub errors: Vec<&'a str>,
    /// Go's `//go:build` line.
    pub build_constraint: Option<Token<'a>>,
}

/// Parses `text`. Given an earlier version and its tree, only what lies between the first and the
/// last difference is parsed again.
pub fn parse(
    language: &LanguageSpec,
    text: &str,
    earlier: Option<(&str, Tree)>,
) -> Result<Tree, Unreadable> {
    if text.len() > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let mut parser = Parser::new();
    let grammar = (language.grammar)();
    parser.set_language(&grammar).or(Err(Unreadable::Syntax))?;
    let edited = earlier.map(|(old, mut tree)| {
        tree.edit(&difference(old.as_bytes(), text.as_bytes()));
        tree
    });
    let tree = parser.parse(text, edited.as_ref());
    tree.ok_or(Unreadable::Syntax)
}

fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let same = |(old, new): &(&u8, &u8)| old == new;
    let start = old.iter().zip(new).take_while(same).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let tail = ends.take_while(same).count();
    let point = |before: &[u8]| Point {
        row: before.iter().filter(|byte| **byte == b'\n').count(),
        column: before.iter().rev().take_while(|it| **it != b'\n').count(),
    };
    InputEdit {
        start_byte: start,
        old_end_byte: old.len() - tail,
        new_end_byte: new.len() - tail,
        start_position: point(&old[..start]),
        old_end_position: point(&old[..old.len() - tail]),
        new_end_position: point(&new[..new.len() - tail]),
    }
}

/// The role of each kind of node, by the kind's number.
pub fn roles(language: &LanguageSpec) -> impl Fn(tree_sitter::Node) -> Option<NodeRole> + use<> {
    let grammar = (language.grammar)();
    let mut roles = vec![None; grammar.node_kind_count()];
    for (role, kinds) in language.roles {
        for kind in kinds.split(' ') {
            roles[usize::from(grammar.id_for_node_kind(kind, true))] = Some(*role);
        }
    }
    move |node| *roles.get(usize::from(node.kind_id()))?
}

impl<'a> ParsedFile<'a> {
    pub fn new(
        language: &'static LanguageSpec,
        text: &'a str,
        tree: &Tree,
    ) -> Result<Self, Unreadable> {
        let mut builder = TreeBuilder {
            language,
            text,
            role_of: &roles(language),
            tokens: Vec::new(),
            errors: Vec::new(),
        };
        let mut children = Vec::new();
        builder.visit(&mut tree.walk(), None, 0, &mut children)?;
        let mut header = text.lines().take_while(|it| !it.starts_with("package "));
        let constraint = header.find(|line| line.starts_with("//go:build "));
        Ok(Self {
            language,
            root: SyntaxNode {
                role: NodeRole::File,
                line: 1,
                tokens: 0..builder.tokens.len(),
                children,
            },
            tokens: builder.tokens,
            errors: builder.errors,
            build_constraint: constraint.map(Token::Word),
        })
    }

    pub fn of(&self, node: &SyntaxNode) -> &[Token<'a>] {
        &self.tokens[node.tokens.clone()]
    }
}

struct TreeBuilder<'a, 'r> {
    language: &'static LanguageSpec,
    text: &'a str,
    role_of: &'r dyn Fn(tree_sitter::Node) -> Option<NodeRole>,
    tokens: Vec<Token<'a>>,
    errors: Vec<&'a str>,
}

impl<'a> TreeBuilder<'a, '_> {
    fn visit(
        &mut self,
        cursor: &mut TreeCursor,
        parent: Option<tree_sitter::Node>,
        depth: usize,
        siblings: &mut Vec<SyntaxNode>,
    ) -> Result<(), Unreadable> {
        if depth > MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        let node = cursor.node();
        let text = self.text.get(node.byte_range()).unwrap_or_default();
        let own_role = (self.role_of)(node);
        if own_role == Some(NodeRole::Comment) {
            return Ok(());
        }
        if node.is_error() || node.is_missing() {
            self.errors.push(text);
        }
        let (start, mut children) = (self.tokens.len(), Vec::new());
        let place = parent.and_then(|parent| self.role_in(parent, cursor));
        // Ruby's `assert_equal 1, x` is read as `assert_equal(1, x)`.
        let is_bare_list =
            own_role == Some(NodeRole::Arguments) && !text.starts_with(['(', '[', '{']);
        if own_role == Some(NodeRole::Text) {
            self.tokens.push(Token::Text(unquoted(text)));
        } else if cursor.goto_first_child() {
            self.tokens
                .extend(is_bare_list.then_some(Token::Symbol("(")));
            self.visit(cursor, Some(node), depth + 1, &mut children)?;
            while cursor.goto_next_sibling() {
                self.visit(cursor, Some(node), depth + 1, &mut children)?;
            }
            cursor.goto_parent();
            self.tokens
                .extend(is_bare_list.then_some(Token::Symbol(")")));
        } else {
            self.push_leaf(text);
        }
        let roles = own_role.filter(|role| *role != NodeRole::Text).into_iter();
        for role in roles.chain(place) {
            children = vec![SyntaxNode {
                role,
                line: node.start_position().row + 1,
                tokens: start..self.tokens.len(),
                children,
            }];
        }
        siblings.append(&mut children);
        Ok(())
    }

    /// The role that a node has by its place in `parent`.
    fn role_in(&self, parent: tree_sitter::Node, cursor: &TreeCursor) -> Option<NodeRole> {
        let places = self.language.bare_calls_in;
        let is_bare_call = || {
            !places.is_empty()
                && cursor.node().kind() == "identifier"
                && places.contains(&parent.kind())
        };
        let is_field = |name| cursor.field_name() == Some(name);
        match (self.role_of)(parent) {
            Some(NodeRole::Function | NodeRole::Group) if is_field("name") => Some(NodeRole::Name),
            Some(NodeRole::If | NodeRole::Unless) if is_field("condition") => {
                Some(NodeRole::Condition)
            }
            Some(NodeRole::If | NodeRole::Unless) if is_field("alternative") => {
                Some(NodeRole::Else)
            }
            _ => is_bare_call().then_some(NodeRole::Call),
        }
    }

    fn push_leaf(&mut self, text: &'a str) {
        let text = text.trim();
        let token = match text.as_bytes() {
            [] | b";" => return,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Token::Number(text),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => Token::Word(text),
            [b':' | b'@' | b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Token::Word(text),
            _ => Token::Symbol(text),
        };
        // The bracket takes the comma's place, so no node's range comes to end past the tokens.
        if token.is(&[")", "]", "}"]) && self.tokens.last() == Some(&Token::Symbol(",")) {
            self.tokens.pop();
        }
        self.tokens.push(token);
    }
}

fn unquoted(literal: &str) -> &str {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let inner = literal.strip_prefix(QUOTES);
    let inner = inner.and_then(|rest| rest.strip_suffix(QUOTES));
    inner.unwrap_or(literal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_grammar_has_the_nodes_that_its_row_names() {
        for extension in ["py", "ts", "js", "rs", "go", "java", "rb"] {
            let language = LanguageSpec::of(&format!("a.{extension}")).unwrap();
            let grammar = (language.grammar)();
            let kinds = language
                .roles
                .iter()
                .flat_map(|(_, kinds)| kinds.split(' '));
            for kind in kinds.chain(language.bare_calls_in.iter().copied()) {
                assert_ne!(
                    grammar.id_for_node_kind(kind, true),
                    0,
                    "{extension}: {kind}"
                );
            }
        }
    }
}
