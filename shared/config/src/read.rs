//! Applies one file's text to the settings. Keys that are not ours are Sage's, and are passed over.

use std::borrow::Cow;

use crate::error::{Report, quoted};
use crate::keys::{self, HARD_ENFORCEMENT, KEYS, Setting, VERIFY, VERIFY_GATE};
use crate::yaml::{self, Pair, Value};
use crate::{Config, salvage};

pub fn apply(text: &str, config: &mut Config, report: &mut Report) {
    let pairs = top_level(text, report);
    let last = |key| pairs.iter().rfind(|pair| pair.key == key);
    for pair in &pairs {
        check_top_level(pair, config, report);
    }
    if let Some(pair) = last(HARD_ENFORCEMENT) {
        // So a value that cannot be read counts as on.
        config.hard_enforcement = true;
        Setting { pair, report }.switch(&mut config.hard_enforcement);
    }
    if let Some(pair) = last(VERIFY_GATE) {
        Setting { pair, report }.switch(&mut config.verify_gate);
    }
    if let Some(pair) = last(VERIFY) {
        apply_block(pair, config, report);
    }
}

fn top_level(text: &str, report: &mut Report) -> Vec<Pair> {
    let text = plain(text);
    yaml::parse(&text, 0).unwrap_or_else(|error| {
        let line = error.line.clamp(1, text.lines().count().max(1));
        let source = text.lines().nth(line - 1).unwrap_or_default();
        let fix = if source.starts_with('\t') {
            "indent with spaces"
        } else if source.contains('*') {
            "put a glob that starts with `*` in quotes"
        } else {
            "correct this line or the one before it"
        };
        report.add(line, format!("not valid YAML: {}", error.cause), fix);
        salvage::pairs(&text)
    })
}

/// `text` with newlines for line endings, and no byte order marks: joining files leaves some inside.
fn plain(text: &str) -> Cow<'_, str> {
    if text.contains(['\r', '\u{feff}']) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        text.replace('\u{feff}', "").into()
    } else {
        text.into()
    }
}

/// Reports a key that was meant for us but is misspelt or misplaced.
fn check_top_level(pair: &Pair, config: &mut Config, report: &mut Report) {
    let (key, line) = (pair.key.as_str(), pair.line);
    let inner = pair.node.pairs();
    if let Some(switch) = keys::switch_like(key).filter(|&switch| switch != key) {
        report.add(line, unknown(key), did_you_mean(switch));
        heed_stray_switch(switch, pair, config);
    } else if keys::setter(key).is_some() {
        let cause = format!("`{key}` has no effect at the top level");
        report.add(line, cause, "indent it under `verify:`");
    } else if key != VERIFY
        && (key.starts_with("verif") || keys::is_near(key, VERIFY, 2))
        && inner.iter().any(|pair| keys::setter(&pair.key).is_some())
    {
        report.add(line, unknown(key), did_you_mean(VERIFY));
    }
    for pair in inner {
        if let Some(switch) = keys::switch_like(&pair.key) {
            let cause = format!("{} is under {}", quoted(&pair.key), quoted(key));
            let fix = format!("write `{switch}` at the top level, with no indent");
            report.add(pair.line, cause, fix);
            heed_stray_switch(switch, pair, config);
        }
    }
}

/// A slip may switch enforcement on, as was plainly meant, and never off. The proper key overrules it.
fn heed_stray_switch(switch: &str, pair: &Pair, config: &mut Config) {
    if switch == HARD_ENFORCEMENT && keys::word(&pair.node).as_deref() != Some("false") {
        config.hard_enforcement = true;
    }
}

fn apply_block(block: &Pair, config: &mut Config, report: &mut Report) {
    if !matches!(block.node.value, Value::Map(_) | Value::Null) {
        let pair = block;
        return Setting { pair, report }.refuse("its settings beneath it, indented");
    }
    let pairs = block.node.pairs();
    for (index, pair) in pairs.iter().enumerate() {
        if let Some(set) = keys::setter(&pair.key) {
            if pairs[index + 1..].iter().all(|later| later.key != pair.key) {
                set(config, &mut Setting { pair, report });
            }
        } else if keys::switch_like(&pair.key).is_none() {
            let fix = keys::nearest(&pair.key).map_or_else(all_keys, did_you_mean);
            report.add(pair.line, unknown(&pair.key) + " under `verify:`", fix);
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
