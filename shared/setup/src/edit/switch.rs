//! The enforcement switch in a config.
//!
//! A comment above the line says what `install` did to it, so that any clone can undo just that.
//! A switch that was on before has no such comment, and stays on.

use sage_config::{Loaded, Loader};

const KEY: &str = "hard_enforcement";
const ADDED: &str = "# Added by `sage-verify install`.";
const TURNED_ON: &str = "# Switched on by `sage-verify install`.";

/// The rules that only tell, unless the config asks them to block.
const RULES: [&str; 2] = ["push", "weakened"];
/// Ends each line that `install` wrote for those.
const OURS: &str = " # set by `sage-verify install`";

pub fn add(text: &str) -> Result<String, String> {
    if load(text).config.hard_enforcement {
        return Ok(text.to_owned());
    }
    Ok(RULES.into_iter().fold(switched_on(text)?, with_rule))
}

fn load(text: &str) -> Loaded {
    Loader::new(None).load_text("".as_ref(), text)
}

/// `text` with `rule: block`, unless it sets that rule or its layout has no place for the line.
fn with_rule(text: String, rule: &str) -> String {
    let newline = sage_text::newline(&text);
    let block = lines(&text).rfind(|(_, line)| line.starts_with("verify:"));
    let (before, after) = text.split_at(block.map_or(text.len(), |(at, line)| at + line.len()));
    let indent = first_indent(after).unwrap_or("  ");
    let opening = block.map_or(format!("verify:{OURS}{newline}"), |_| String::new());
    let edited = format!("{before}{opening}{indent}{rule}: block{OURS}{newline}{after}");
    // The last of two keys wins, so a rule that the file sets shows as no change.
    let (old, mut new) = (load(&text), load(&edited));
    let is_set = new.config != old.config;
    (new.config.push, new.config.weakened) = (old.config.push, old.config.weakened);
    let is_sound = new.config == old.config && new.problems.is_empty() && before.ends_with('\n');
    if is_set && is_sound { edited } else { text }
}

/// The indent of the first setting in `text`, if it has one.
fn first_indent(text: &str) -> Option<&str> {
    let is_setting = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
    let line = text.lines().find(is_setting)?;
    Some(&line[..line.len() - line.trim_start().len()]).filter(|indent| !indent.is_empty())
}

/// `text` without the lines of [`with_rule`] that are still as it wrote them.
fn without_rules(text: &str) -> String {
    let mut rest = String::new();
    for line in text.split_inclusive('\n').rev() {
        match line.trim().strip_suffix(OURS) {
            Some("verify:") if first_indent(&rest).is_none() => {}
            Some(setting) if setting.ends_with(": block") => {}
            Some(_) => rest.insert_str(0, &line.replace(OURS, "")),
            None => rest.insert_str(0, line),
        }
    }
    rest
}

fn switched_on(text: &str) -> Result<String, String> {
    let on = sage_config::switched_on(text).map_err(|it| format!("{}; {}", it.cause, it.fix))?;
    let is_marked = [ADDED, TURNED_ON].iter().any(|mark| on.contains(mark));
    let switch = |text| lines(text).rfind(|(_, line)| is_switch(line));
    let Some((at, _)) = switch(&on).filter(|_| !is_marked) else {
        return Ok(on);
    };
    let mark = switch(text).map_or(ADDED, |_| TURNED_ON);
    let (before, after) = on.split_at(at);
    Ok(format!("{before}{mark}{}{after}", sage_text::newline(&on)))
}

pub fn remove(text: &str) -> String {
    let text = &without_rules(text);
    let mut lines = lines(text);
    let Some((start, mark)) = lines.find(|(_, line)| [ADDED, TURNED_ON].contains(&line.trim()))
    else {
        return text.to_owned();
    };
    let without = |length| [&text[..start], &text[start + length..]].concat();
    match lines.next() {
        Some((_, next)) if mark.trim() == ADDED && is_switch(next) => {
            without(mark.len() + next.len())
        }
        _ => sage_config::switched_off(&without(mark.len())),
    }
}

fn is_switch(line: &str) -> bool {
    line.trim_start_matches([' ', '"', '\'']).starts_with(KEY)
}

/// Each line with its offset.
fn lines(text: &str) -> std::vec::IntoIter<(usize, &str)> {
    let mut end = 0;
    let with_offset = |line| {
        let start = end;
        end += str::len(line);
        (start, line)
    };
    Vec::from_iter(text.split_inclusive('\n').map(with_offset)).into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_restores_the_text() {
        for text in [
            "",
            "project: x # mine\r\n",
            "hard_enforcement: false\nverify:\n  require: full\n",
            "hard_enforcement: yes\n",
        ] {
            let on = add(text).unwrap();
            let loaded = Loader::new(None).load_text("".as_ref(), &on);
            assert!(
                loaded.config.hard_enforcement && loaded.problems.is_empty(),
                "{on}"
            );
            assert_eq!(add(&on).unwrap(), on);
            assert_eq!(remove(&on), text);
        }
    }

    #[test]
    fn later_settings_stay() {
        for later in ["verify:\n  require: full\n", "  require: full\n"] {
            let text = add("").unwrap() + later;
            assert_eq!(remove(&text), "verify:\n  require: full\n");
        }
    }

    #[test]
    fn the_rules_block_where_enforcement_is_new_and_they_are_not_set() {
        use sage_config::Strictness::{Block, Off, Tell};
        for (text, rules) in [
            ("", (Block, Block)),
            (
                "verify:\r\n    # why\r\n    require: full\r\nname: x\r\n",
                (Block, Block),
            ),
            ("verify:\n  push: off\n", (Off, Block)),
            ("verify:\n  weakened: tell\n", (Block, Tell)),
            ("verify: {require: full}\n", (Tell, Tell)),
            ("hard_enforcement: true\n", (Tell, Tell)),
        ] {
            let on = add(text).unwrap();
            let config = load(&on).config;
            assert_eq!((config.push, config.weakened), rules, "{on}");
            assert_eq!(remove(&on), text);
        }
    }
}
