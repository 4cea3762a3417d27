//! The enforcement switch in a config.
//!
//! A comment above the line says what `install` did to it, so that any clone can undo just that.
//! A switch that was on before has no such comment, and stays on.

use sage_config::Loader;

const KEY: &str = "hard_enforcement";
const ADDED: &str = "# Added by `sage-verify install`.";
const TURNED_ON: &str = "# Switched on by `sage-verify install`.";

pub fn add(text: &str) -> Result<String, String> {
    if Loader::new(None)
        .load_text("".as_ref(), text)
        .config
        .hard_enforcement
    {
        return Ok(text.to_owned());
    }
    let on = sage_config::switched_on(text).map_err(|error| match error {
        sage_config::Error::Invalid(problem) => format!("{}; {}", problem.cause, problem.fix),
        other => other.to_string(),
    })?;
    let is_marked = [ADDED, TURNED_ON].iter().any(|mark| on.contains(mark));
    let Some(line) = lines(&on)
        .rfind(|(_, line)| is_switch(line))
        .filter(|_| !is_marked)
    else {
        return Ok(on);
    };
    let was_there = lines(text).any(|(_, line)| is_switch(line));
    let mark = if was_there { TURNED_ON } else { ADDED };
    let newline = if on.contains("\r\n") { "\r\n" } else { "\n" };
    let (before, after) = on.split_at(line.0);
    Ok(format!("{before}{mark}{newline}{after}"))
}

pub fn remove(text: &str) -> String {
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
        let text = add("").unwrap() + "verify:\n  require: full\n";
        assert_eq!(remove(&text), "verify:\n  require: full\n");
    }
}
