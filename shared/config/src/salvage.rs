//! Reads what can still be read of a file that is not valid YAML.

use crate::keys::{self, VERIFY};
use crate::yaml::{self, Yaml, YamlNode, YamlPair};

/// The top-level pairs of `text`: each block is parsed alone, so that a fault loses only its own.
pub fn pairs(text: &str) -> Vec<YamlPair> {
    let lines: Vec<&str> = text.lines().collect();
    let mut pairs = block_pairs(&lines, 0, true);
    // A switch counts even when it is indented by mistake, unless one stands in its proper place.
    let is_switch = |pair: &YamlPair| keys::switch_like(&pair.key).is_some();
    let numbered = lines.iter().zip(1..);
    let switches = numbered.filter_map(|(line, number)| loose_pair(line, number));
    let mut strays: Vec<YamlPair> = switches.filter(is_switch).collect();
    strays.retain(|stray| pairs.iter().all(|pair| pair.line != stray.line));
    strays.append(&mut pairs);
    strays
}

fn block_pairs(lines: &[&str], lines_before: usize, top: bool) -> Vec<YamlPair> {
    let mut pairs = Vec::new();
    for (start, block) in blocks(lines, |line| !line.starts_with('-')) {
        let before = lines_before + start;
        if let Ok(whole) = yaml::parse(&dedent(block), before) {
            pairs.extend(whole);
        } else if let Some(mut pair) = loose_pair(block[0], before + 1) {
            let body = &block[1..];
            if top && pair.key == VERIFY {
                pair.node.value = Yaml::Map(block_pairs(body, before + 1, false));
            } else if !top && pair.node.value == Yaml::Null {
                pair.node.value = Yaml::List(items(body, before + 1));
            } else if keys::switch_like(&pair.key).is_none() {
                continue;
            }
            pairs.push(pair);
        }
    }
    pairs
}

fn items(lines: &[&str], lines_before: usize) -> Vec<YamlNode> {
    let parsed = blocks(lines, |_| true)
        .filter_map(|(start, block)| yaml::documents(&dedent(block), lines_before + start).ok());
    let lists = parsed.flatten().filter_map(|node| match node.value {
        Yaml::List(items) => Some(items),
        _ => None,
    });
    lists.flatten().collect()
}

/// Each line that no earlier line encloses and that `may_start` a block, with the lines under it.
fn blocks<'a>(
    lines: &'a [&'a str],
    may_start: fn(&str) -> bool,
) -> impl Iterator<Item = (usize, &'a [&'a str])> {
    let mut starts = Vec::new();
    let mut level = None;
    for (index, line) in lines.iter().enumerate() {
        let content = line.trim_start();
        let counts = !content.is_empty() && !content.starts_with('#') && may_start(content);
        if counts && level.is_none_or(|level| indent(line) <= level) {
            level = Some(indent(line));
            starts.push(index);
        }
    }
    starts.push(lines.len());
    (1..starts.len()).map(move |n| (starts[n - 1], &lines[starts[n - 1]..starts[n]]))
}

/// A tab counts as two spaces.
fn indent(line: &str) -> usize {
    let blanks = line.chars().take_while(|c| c.is_whitespace());
    blanks.map(|c| if c == '\t' { 2 } else { 1 }).sum()
}

/// The block from its first column, with spaces for whatever it was indented by.
fn dedent(block: &[&str]) -> String {
    let level = indent(block[0]);
    let line = |line: &&str| {
        let spaces = " ".repeat(indent(line).saturating_sub(level));
        format!("{spaces}{}\n", line.trim_start())
    };
    block.iter().map(line).collect()
}

/// A line's first word and the rest, with whatever mark is between them: `key:value`, `key = value`.
pub fn loose_pair(text: &str, line: usize) -> Option<YamlPair> {
    let is_noise = |c: char| c.is_whitespace() || "\"'{},:：=-".contains(c);
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let text = text.split('#').next()?.trim_matches(is_noise);
    let (key, value) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
    let value = match value.trim_matches(is_noise) {
        "" => Yaml::Null,
        value => Yaml::Text(value.to_owned()),
    };
    (!key.is_empty()).then(|| YamlPair {
        key: key.to_ascii_lowercase(),
        line,
        node: YamlNode { line, value },
    })
}
