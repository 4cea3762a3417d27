//! Applies one file's text to the settings. Keys that are not ours are Sage's, and are passed over.

use std::path::Path;

use crate::error::{ProblemList, quoted};
use crate::keys::{self, HARD_ENFORCEMENT, KEYS, Setting, VERIFY, VERIFY_GATE};
use crate::yaml::{self, SyntaxError, Yaml, YamlPair};
use crate::{Config, Problem, salvage};

pub fn apply(file: &Path, text: &str, config: &mut Config, problems: &mut Vec<Problem>) {
    let earlier = problems.len();
    let problems = &mut ProblemList { file, problems };
    let pairs = top_level(text, problems);
    let last = |key| pairs.iter().rfind(|pair| pair.key == key);
    for pair in &pairs {
        check_top_level(pair, problems);
    }
    for (pair, switch, under) in stray_switches(&pairs) {
        if let Some(under) = under {
            let cause = format!("{} is under {}", quoted(&pair.key), quoted(under));
            let fix = format!("write `{switch}` at the top level, with no indent");
            problems.add(pair.line, cause, fix);
        } else {
            problems.add(pair.line, unknown(&pair.key), did_you_mean(switch));
        }
        // A slip may switch enforcement on, as was plainly meant, but nothing off.
        let says_off = keys::word(&pair.node).as_deref() == Some("false");
        config.hard_enforcement |= switch == HARD_ENFORCEMENT && !says_off;
    }
    if let Some(pair) = last(HARD_ENFORCEMENT) {
        // So a value that cannot be read counts as on.
        config.hard_enforcement = true;
        Setting { pair, problems }.switch(&mut config.hard_enforcement);
    }
    if let Some(pair) = last(VERIFY_GATE) {
        Setting { pair, problems }.switch(&mut config.verify_gate);
    }
    if let Some(pair) = last(VERIFY) {
        apply_block(pair, config, problems);
    }
    problems.problems[earlier..].sort_by_key(|problem| problem.line);
}

pub fn top_level(text: &str, problems: &mut ProblemList) -> Vec<YamlPair> {
    // Joining files leaves byte order marks inside.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace('\u{feff}', "");
    parse(&text).unwrap_or_else(|error| {
        let mut line = error.line.clamp(1, text.lines().count().max(1));
        let mut from_there = text.lines().skip(line - 1);
        let source = from_there.clone().next().unwrap_or_default();
        // The parser may blame the value that comes before a tab.
        let tab = from_there.position(|line| line.trim_start_matches(' ').starts_with('\t'));
        let fix = if let Some(further) = tab.filter(|_| error.cause.contains("tab")) {
            line += further;
            "indent with spaces"
        } else if source.contains('*') {
            "put a glob that starts with `*` in quotes"
        } else {
            "correct this line or the one before it"
        };
        problems.add(line, format!("not valid YAML: {}", error.cause), fix);
        salvage::pairs(&text)
    })
}

/// To YAML, an indented `hard_enforcement:true` is more of the value above it. To us it is a fault.
fn parse(text: &str) -> Result<Vec<YamlPair>, SyntaxError> {
    let pairs = yaml::parse(text, 0)?;
    if pairs.iter().any(|pair| pair.key == HARD_ENFORCEMENT) {
        return Ok(pairs);
    }
    let lacks_space = |line: &str| {
        let value = line.trim_start().strip_prefix("hard_enforcement:");
        value.is_some_and(|value| value.starts_with(char::is_alphanumeric))
    };
    let swallowed = text.lines().position(lacks_space);
    swallowed.map_or(Ok(pairs), |index| Err(SyntaxError::no_pair(index + 1)))
}

/// Reports a `verify:` block that is misspelt, or one of its keys outside it.
fn check_top_level(pair: &YamlPair, problems: &mut ProblemList) {
    let (key, line) = (pair.key.as_str(), pair.line);
    let is_ours = |pair: &YamlPair| keys::setter(&pair.key).is_some();
    // Another tool may well have a block named `checks` or `push`.
    if is_ours(pair) && pair.node.pairs().is_empty() {
        let cause = format!("`{key}` has no effect at the top level");
        problems.add(line, cause, "indent it under `verify:`");
    } else if key != VERIFY
        && pair.node.pairs().iter().any(is_ours)
        && (key.contains("verif") || keys::is_near(key, VERIFY, 2))
    {
        problems.add(line, unknown(key), did_you_mean(VERIFY));
    }
}

/// Each pair that is one of the two switches, but misspelt or not at the top level. With it come
/// the switch that was meant, and the key that it is under.
pub fn stray_switches(top_level: &[YamlPair]) -> Vec<(&YamlPair, &'static str, Option<&str>)> {
    let mut strays = Vec::new();
    let mut maps = vec![(None, top_level)];
    while let Some((under, pairs)) = maps.pop() {
        for pair in pairs {
            let is_astray = |switch: &&str| under.is_some() || *switch != pair.key;
            let switch = keys::switch_like(&pair.key).filter(is_astray);
            strays.extend(switch.map(|switch| (pair, switch, under)));
            maps.push((Some(pair.key.as_str()), pair.node.pairs()));
        }
    }
    strays
}

fn apply_block(block: &YamlPair, config: &mut Config, problems: &mut ProblemList) {
    if !matches!(block.node.value, Yaml::Map(_) | Yaml::Null) {
        let pair = block;
        return Setting { pair, problems }.refuse("its settings beneath it, indented");
    }
    let pairs = block.node.pairs();
    for (index, pair) in pairs.iter().enumerate() {
        if let Some(set) = keys::setter(&pair.key) {
            if pairs[index + 1..].iter().all(|later| later.key != pair.key) {
                set(config, &mut Setting { pair, problems });
            }
        } else if keys::switch_like(&pair.key).is_none() {
            let fix = keys::nearest(&pair.key).map_or_else(all_keys, did_you_mean);
            problems.add(pair.line, unknown(&pair.key) + " under `verify:`", fix);
        }
    }
}

fn unknown(key: &str) -> String {
    format!("unknown key {}", quoted(key))
}

fn did_you_mean(key: &str) -> String {
    format!("did you mean `{key}`?")
}

fn all_keys() -> String {
    let names: Vec<_> = KEYS.iter().map(|row| row.0).collect();
    format!("the keys are {}", names.join(", "))
}
