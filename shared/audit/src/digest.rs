//! A digest of a file's code, which comments and layout do not change.

use sage_policy::text::contains_any;
use sha2::{Digest, Sha256};
use tree_sitter::Node;

use crate::language::{LanguageSpec, Layout, NodeRole};
use crate::syntax;
use crate::text::starts_with_any;

/// Words that make a comment an instruction to a tool, wherever in it they stand.
#[rustfmt::skip]
const DIRECTIVE_WORDS: &[&str] = &[
    "-*-", "__NO_SIDE_EFFECTS__", "__PURE__", "coding:", "coding=", "eslint", "istanbul", "nocov", "nolint",
    "noqa", "NOQA", "nosec", "NOSONAR", "pragma", "sourceMappingURL", "webpack", "c8 ", "v8 ", "-ignore", "-disable",
];
/// The `@` tags that only describe.
#[rustfmt::skip]
const PROSE_TAGS: &[&str] = &[
    "author", "code", "description", "example", "link", "note", "param", "raise", "remarks", "return",
    "returns", "see", "since", "throws", "todo",
];

/// Two versions of a file with one digest differ in comments and layout alone. `None` if the
/// language is unknown, or the file does not parse, is too large or has a CR with no LF after it.
pub fn code_digest(path: &str, text: &str) -> Option<String> {
    // To the tests that read a fixture, its comments are data.
    let language = LanguageSpec::of(path).filter(|_| crate::is_relevant(path))?;
    // Python and JavaScript end a comment at a lone CR, and a grammar may read on into the code.
    if text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) {
        return None;
    }
    let tree = syntax::parse(language, text, None).ok()?;
    if tree.root_node().has_error() {
        return None;
    }
    let role_of = syntax::roles(language);
    let mut digest = CodeHasher {
        language,
        text,
        hash: Sha256::new(),
        read: 0,
        comments_are_read: contains_any(text, language.comment_readers),
        docs: Vec::new(),
        last_token: None,
        open_brackets: 0,
        indents: vec![""],
    };
    let mut cursor = tree.walk();
    // The tree's shape goes in with the tokens, for indentation and line ends that have a meaning.
    'nodes: loop {
        let node = cursor.node();
        match role_of(node) {
            Some(NodeRole::Comment) => digest.comment(node),
            role if role != Some(NodeRole::Text) && cursor.goto_first_child() => {
                digest.add(b'(', node.kind());
                continue;
            }
            _ => digest.token(node),
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                break 'nodes;
            }
            digest.add(b')', "");
        }
    }
    Some(digest.finish())
}

struct CodeHasher<'a> {
    language: &'a LanguageSpec,
    text: &'a str,
    hash: Sha256,
    /// How much of the text has been taken in.
    read: usize,
    comments_are_read: bool,
    /// The doc comments since the last token.
    docs: Vec<&'a str>,
    /// Its text, and the line on which it ends.
    last_token: Option<(&'a str, usize)>,
    open_brackets: usize,
    /// The indentation of each open block.
    indents: Vec<&'a str>,
}

impl<'a> CodeHasher<'a> {
    fn add(&mut self, tag: u8, text: &str) {
        self.hash.update([tag]);
        self.hash.update((text.len() as u64).to_le_bytes());
        self.hash.update(text);
    }

    /// A node's text. Whatever the grammar passed over on the way to it is code.
    fn advance_over(&mut self, node: Node) -> &'a str {
        let passed = self.text.get(self.read..node.start_byte());
        let passed = passed.unwrap_or_default().trim();
        if !passed.is_empty() {
            self.add(b'?', passed);
        }
        self.read = node.end_byte();
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn token(&mut self, node: Node) {
        let text = self.advance_over(node);
        if text.trim().is_empty() && !node.is_named() {
            return;
        }
        self.end_docs(text);
        let first_row = node.start_position().row;
        if self.last_token.is_none_or(|(_, row)| row < first_row) {
            self.start_line(node);
        }
        match text {
            "(" | "[" | "{" => self.open_brackets += 1,
            ")" | "]" | "}" => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        self.last_token = Some((text, node.end_position().row));
        self.add(b't', text);
    }

    fn start_line(&mut self, first: Node) {
        let last = self.last_token.map_or(",", |(text, _)| text);
        match self.language.layout {
            Layout::Lines if !["(", "[", "{", ","].contains(&last) => self.add(b'n', ""),
            Layout::Indented if self.open_brackets == 0 => {
                let (start, column) = (first.start_byte(), first.start_position().column);
                let indent = self.text.get(start - column..start).unwrap_or_default();
                let outer = self.indents.len();
                self.indents.retain(|open| indent.starts_with(open));
                let is_deeper = self.indents.last() != Some(&indent);
                let blocks = format!("{} {is_deeper}", outer - self.indents.len());
                self.indents.extend(is_deeper.then_some(indent));
                self.add(b'n', &blocks);
            }
            _ => {}
        }
    }

    fn comment(&mut self, node: Node) {
        let text = self.advance_over(node).trim_end();
        let doc_starts = self.language.doc_comments;
        let is_doc = starts_with_any(text, doc_starts);
        let is_read = self.comments_are_read && (is_doc || doc_starts.is_empty());
        if is_doc {
            self.docs.push(text);
        }
        if is_read || is_directive(text) {
            // Some directives hold for their own line, and some only at the top of the file.
            let before = self.text[..node.start_byte()].trim_end_matches([' ', '\t']);
            let starts_line = u8::from(before.ends_with('\n'));
            let row = node.start_position().row.min(2) as u8;
            self.add(row * 2 + starts_line, text);
        }
    }

    /// A doc comment that is out of place does not compile.
    fn end_docs(&mut self, next_token: &str) {
        let docs = std::mem::take(&mut self.docs);
        let is_example = |doc: &&str| contains_any(doc, &["```", "~~~", "    ", "\t"]);
        let is_misplaced = |doc: &&str| match doc.get(2..3) {
            Some("!") => self.last_token.is_some(),
            _ => !next_token.starts_with(|first: char| first.is_alphabetic() || first == '#'),
        };
        if docs.iter().any(is_example) || docs.iter().any(is_misplaced) {
            self.add(b'd', &docs.join("\n"));
        }
    }

    fn finish(mut self) -> String {
        self.end_docs("");
        self.add(b'?', self.text.get(self.read..).unwrap_or_default().trim());
        let hash = self.hash.finalize();
        hash[..16].iter().map(|it| format!("{it:02x}")).collect()
    }
}

fn is_directive(comment: &str) -> bool {
    let body = comment.trim_start_matches(['/', '*', '#', ' ', '\t']);
    let first = body.split_whitespace().next().unwrap_or_default();
    // `type: ignore`, `go:build`, `frozen_string_literal: true`; but not `TODO: ...` or a URL.
    let is_setting = first.split_once([':', '=']).is_some_and(|(key, rest)| {
        key.starts_with(|letter: char| letter.is_ascii_lowercase()) && !rest.starts_with("//")
    });
    let mut tags = comment
        .split([' ', '\t', '\n', '*', '/', '#'])
        .filter_map(|word| word.strip_prefix('@'));
    is_setting
        || starts_with_any(comment, &["#!", "//export ", "//line ", "\\"])
        || first.starts_with(['<', '+', '$'])
        || tags.any(|tag| !PROSE_TAGS.contains(&tag.trim_end()))
        || contains_any(comment, DIRECTIVE_WORDS)
}
