//! Sets the master switch as a person would: in the text, leaving all else as it is.

use crate::error::ProblemList;
use crate::keys::HARD_ENFORCEMENT;
use crate::yaml::{Yaml, YamlPair};
use crate::{PATH, Problem, keys, read, salvage, yaml};

/// `text` with the line `hard_enforcement: true`. Fails if that line would break a valid file.
pub fn switched_on(text: &str) -> Result<String, Problem> {
    let pairs = pairs_of(text);
    let edited = if pairs.iter().any(is_switch) {
        with_values(text, pairs.iter().filter(|pair| is_switch(pair)), true)
    } else {
        with_line_added(text)
    };
    let others = |text: &str| {
        let pairs = yaml::parse(text, 0).ok()?;
        Some(pairs.iter().filter(|pair| !is_switch(pair)).count())
    };
    if says_true(&edited) && others(text).is_none_or(|before| others(&edited) == Some(before)) {
        return Ok(edited);
    }
    Err(Problem {
        file: PATH.into(),
        line: None,
        cause: "its layout leaves no safe place for a new line".to_owned(),
        fix: format!("add `{HARD_ENFORCEMENT}: true` at the top level yourself"),
    })
}

/// `text` with `hard_enforcement: false`. A file that does not set the switch is left as it is.
pub fn switched_off(text: &str) -> String {
    let pairs = pairs_of(text);
    let strays = read::stray_switches(&pairs).into_iter();
    let strays = strays.filter_map(|(pair, meant, _)| (meant == HARD_ENFORCEMENT).then_some(pair));
    let proper = pairs.iter().filter(|pair| is_switch(pair));
    with_values(text, proper.chain(strays), false)
}

fn pairs_of(text: &str) -> Vec<YamlPair> {
    let (file, problems) = (PATH.as_ref(), &mut Vec::new());
    read::top_level(text, &mut ProblemList { file, problems })
}

fn is_switch(pair: &YamlPair) -> bool {
    pair.key == HARD_ENFORCEMENT
}

fn says_true(text: &str) -> bool {
    let last = pairs_of(text).into_iter().rfind(is_switch);
    last.is_some_and(|pair| keys::word(&pair.node).as_deref() == Some("true"))
}

/// Sets each of `pairs`, and not just the last: some of Sage's scripts read the first.
fn with_values<'a>(text: &str, pairs: impl Iterator<Item = &'a YamlPair>, on: bool) -> String {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines: Vec<String> = text.split_inclusive(ending).map(str::to_owned).collect();
    for pair in pairs {
        if let Some(line) = lines.get_mut(pair.node.line - 1) {
            set_value(line, pair, on);
        }
    }
    lines.concat()
}

/// Rewrites a line that the switch has to itself. In any other it changes only the value.
fn set_value(line: &mut String, pair: &YamlPair, on: bool) {
    let content = line.trim_start_matches([' ', '\t']);
    if salvage::loose_pair(content, 0).is_some_and(|first| is_switch(&first))
        && !content.contains(['{', '}'])
    {
        let start = line.len() - content.len();
        let setting = content.split(['#', ',']).next().unwrap_or_default();
        let length = setting.trim_end().len();
        line.replace_range(start..start + length, &format!("{HARD_ENFORCEMENT}: {on}"));
    } else if let Yaml::Text(value) = &pair.node.value {
        let key = line.to_ascii_lowercase().find(&pair.key);
        let after_key = key.map_or(0, |start| start + pair.key.len());
        if let Some(start) = line[after_key..].find(value).map(|start| after_key + start) {
            line.replace_range(start..start + value.len(), &on.to_string());
        }
    }
}

/// The indent of the top level, which YAML allows.
fn margin(text: &str) -> &str {
    let mut lines = text.lines();
    let has_key = |line: &&str| salvage::loose_pair(line, 0).is_some();
    let first = lines.find(has_key).unwrap_or_default();
    &first[..first.len() - first.trim_start_matches(' ').len()]
}

fn with_line_added(text: &str) -> String {
    let newline = sage_text::newline(text);
    let ended = text.is_empty() || text.ends_with(['\n', '\r']);
    let (gap, margin) = (if ended { "" } else { newline }, margin(text));
    format!("{text}{gap}{margin}{HARD_ENFORCEMENT}: true{newline}")
}
