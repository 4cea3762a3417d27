//! YAML as a tree that keeps line numbers and duplicate keys. Nothing else knows the parser.
//!
//! A serde derive would not do. It gives up at the first bad value, knows keys in one letter case,
//! and sees neither a switch under another tool's key nor how `on` or `007` was written.

use std::collections::BTreeMap;

use granit_parser::{Event, Options, Parser, ScalarStyle, ScanError, StrInput};

const NESTING: usize = 32;

/// How much aliases may copy in all, so that a few lines cannot fill the memory.
const ALIAS_BUDGET: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct YamlNode {
    pub line: usize,
    pub value: Yaml,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Yaml {
    Null,
    /// Any scalar. What it means depends on its key.
    Text(String),
    List(Vec<YamlNode>),
    Map(Vec<YamlPair>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct YamlPair {
    /// In lower case.
    pub key: String,
    pub line: usize,
    pub node: YamlNode,
}

pub struct SyntaxError {
    pub line: usize,
    pub cause: String,
}

impl SyntaxError {
    pub fn no_pair(line: usize) -> Self {
        let cause = "expected `key: value`, with a space after the colon".to_owned();
        Self { line, cause }
    }
}

impl From<ScanError> for SyntaxError {
    fn from(error: ScanError) -> Self {
        Self {
            line: error.marker().line(),
            cause: error.info(),
        }
    }
}

impl YamlNode {
    fn size(&self) -> usize {
        1 + match &self.value {
            Yaml::Null => 0,
            Yaml::Text(text) => text.len(),
            Yaml::List(items) => items.iter().map(Self::size).sum(),
            Yaml::Map(pairs) => pairs.iter().map(|p| p.key.len() + p.node.size()).sum(),
        }
    }

    /// Empty unless this is a map.
    pub fn pairs(&self) -> &[YamlPair] {
        match &self.value {
            Yaml::Map(pairs) => pairs,
            _ => &[],
        }
    }
}

/// The top-level pairs of `text`, which follows `lines_before` lines of its file.
pub fn parse(text: &str, lines_before: usize) -> Result<Vec<YamlPair>, SyntaxError> {
    let mut pairs = Vec::new();
    for document in documents(text, lines_before)? {
        match document.value {
            Yaml::Map(more) => pairs.extend(more),
            Yaml::Null => {}
            _ => return Err(SyntaxError::no_pair(document.line)),
        }
    }
    Ok(pairs)
}

pub fn documents(text: &str, lines_before: usize) -> Result<Vec<YamlNode>, SyntaxError> {
    let mut options = Options::default();
    options.flow_nesting_limit = NESTING;
    options.block_nesting_limit = NESTING;
    let mut reader = TreeReader {
        parser: Parser::new_from_str_with_options(text, options),
        lines_before,
        anchors: BTreeMap::new(),
        copied: 0,
    };
    reader.nodes()
}

struct TreeReader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    lines_before: usize,
    anchors: BTreeMap<usize, YamlNode>,
    copied: usize,
}

impl TreeReader<'_> {
    /// The nodes up to the end of the list, map or file that is being read.
    fn nodes(&mut self) -> Result<Vec<YamlNode>, SyntaxError> {
        let mut nodes = Vec::new();
        while let Some(next) = self.parser.next_event() {
            let (event, span) = next?;
            let line = self.lines_before + span.start.line();
            let value = match &event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. } => {
                    break;
                }
                Event::SequenceStart { .. } => Yaml::List(self.nodes()?),
                Event::MappingStart { .. } => Yaml::Map(into_pairs(self.nodes()?)),
                Event::Scalar { value, style, .. } => scalar(value, *style),
                Event::Alias { anchor_id, .. } => self.alias(*anchor_id, line)?,
                _ => continue,
            };
            let node = YamlNode { line, value };
            if let Some(anchor) = event.anchor_id() {
                self.anchors.insert(anchor, node.clone());
            }
            nodes.push(node);
        }
        Ok(nodes)
    }

    fn alias(&mut self, anchor: usize, line: usize) -> Result<Yaml, SyntaxError> {
        let node = self.anchors.get(&anchor);
        self.copied += node.map_or(0, YamlNode::size);
        let node = node.filter(|_| self.copied <= ALIAS_BUDGET);
        node.map(|node| node.value.clone()).ok_or(SyntaxError {
            line,
            cause: "this alias repeats too much".to_owned(),
        })
    }
}

fn scalar(text: &str, style: ScalarStyle) -> Yaml {
    if matches!(style, ScalarStyle::Plain { .. })
        && matches!(text, "" | "~" | "null" | "Null" | "NULL")
    {
        Yaml::Null
    } else {
        Yaml::Text(text.to_owned())
    }
}

/// Pairs up keys and values. A key that is itself a list or a map is nobody's setting.
fn into_pairs(nodes: Vec<YamlNode>) -> Vec<YamlPair> {
    let mut nodes = nodes.into_iter();
    let mut pairs = Vec::new();
    while let (Some(YamlNode { line, value }), Some(node)) = (nodes.next(), nodes.next()) {
        if let Yaml::Text(key) = value {
            let key = key.trim().to_ascii_lowercase();
            pairs.push(YamlPair { key, line, node });
        }
    }
    pairs
}
