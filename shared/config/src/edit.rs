//! Sets the master switch as a person would: in the text, leaving all else as it is.

use std::ops::Range;

use crate::error::Report;
use crate::keys::HARD_ENFORCEMENT;
use crate::yaml::Pair;
use crate::{Config, Error, PATH, Problem, Result, read, salvage, yaml};

/// `text` with the line `hard_enforcement: true`. Fails if that line would break a valid file.
pub fn switched_on(text: &str) -> Result<String> {
    let edited = with_switch(text, true).unwrap_or_else(|| with_line_added(text));
    let others = |text: &str| {
        let pairs = yaml::parse(text.trim_start_matches('\u{feff}'), 0).ok()?;
        let is_other = |pair: &Pair| pair.key != HARD_ENFORCEMENT;
        Some(pairs.into_iter().filter(is_other).count())
    };
    if is_on(&edited) && others(text).is_none_or(|before| others(&edited) == Some(before)) {
        return Ok(edited);
    }
    if is_on(text) {
        return Ok(text.to_owned());
    }
    Err(Error::Invalid(Problem {
        file: PATH.into(),
        line: None,
        cause: "its layout leaves no safe place for a new line".to_owned(),
        fix: format!("add `{HARD_ENFORCEMENT}: true` at the top level yourself"),
    }))
}

/// `text` with `hard_enforcement: false`. A file that does not set the switch is left as it is.
pub fn switched_off(text: &str) -> String {
    with_switch(text, false).unwrap_or_else(|| text.to_owned())
}

fn is_on(text: &str) -> bool {
    let (mut config, file, problems) = (Config::default(), PATH.as_ref(), &mut Vec::new());
    read::apply(text, &mut config, &mut Report { file, problems });
    config.hard_enforcement
}

/// Changes every line that sets the switch, since some of Sage's scripts read the first of them.
fn with_switch(text: &str, on: bool) -> Option<String> {
    let (margin, mut found) = (margin(text), false);
    let edit = |line: &str| {
        let Some(place) = place_of_switch(line, margin) else {
            return line.to_owned();
        };
        found = true;
        let (before, after) = (&line[..place.start], &line[place.end..]);
        format!("{before}{HARD_ENFORCEMENT}: {on}{after}")
    };
    let edited = text.split_inclusive(['\n', '\r']).map(edit).collect();
    found.then_some(edited)
}

/// Where `line` sets the switch at the top level, without the comment or comma that follows.
fn place_of_switch(line: &str, margin: &str) -> Option<Range<usize>> {
    let content = line.trim_start_matches('\u{feff}').strip_prefix(margin)?;
    let is_switch = salvage::loose_pair(content, 0)?.key == HARD_ENFORCEMENT;
    let start = line.len() - content.len();
    let setting = content.split(['#', ',']).next()?.trim_end();
    (is_switch && !content.starts_with([' ', '\t', '{'])).then_some(start..start + setting.len())
}

/// The indent of the top level, which YAML allows.
fn margin(text: &str) -> &str {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let has_key = |line: &&str| salvage::loose_pair(line, 0).is_some();
    let first = lines.find(has_key).unwrap_or_default();
    &first[..first.len() - first.trim_start_matches(' ').len()]
}

fn with_line_added(text: &str) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let ended = text.is_empty() || text.ends_with(['\n', '\r']);
    let (gap, margin) = (if ended { "" } else { newline }, margin(text));
    format!("{text}{gap}{margin}{HARD_ENFORCEMENT}: true{newline}")
}
