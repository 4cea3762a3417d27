//! One entry named `sage-verify` in another tool's YAML, edited as text so that comments stay.
//!
//! Only block style and one-line lists are understood. Each result is parsed and compared with the
//! original, so a style that misleads the editing gives an error and never a damaged file.

use std::ops::Range;

use serde_json::Value as Json;

use crate::programs::CLI as NAME;

#[derive(Clone, Debug)]
pub struct Insertion {
    /// The keys that lead to the list or map that holds the entry.
    pub parents: &'static [&'static str],
    pub shape: EntryShape,
}

#[derive(Clone, Debug)]
pub enum EntryShape {
    /// The name is an item of a list.
    Item,
    /// The name is the key of a map with these keys and values.
    Map(&'static [(&'static str, &'static str)]),
}

impl Insertion {
    pub fn add(&self, text: &str) -> Result<String, String> {
        let (had, rest) = self.split(text)?;
        if had {
            return Ok(text.to_owned());
        }
        let mut lines = Lines::of(text);
        let (keys, body) = lines.descend(self.parents);
        let mut indent = lines.indent_in(&body, keys.last());
        let mut new = Vec::new();
        for key in &self.parents[keys.len()..] {
            new.push(format!("{:indent$}{key}:", ""));
            indent += 2;
        }
        match self.shape {
            EntryShape::Item => new.push(format!("{:indent$}- {NAME}", "")),
            EntryShape::Map(pairs) => {
                new.push(format!("{:indent$}{NAME}:", ""));
                for (key, value) in pairs {
                    new.push(format!("{:indent$}  {key}: {value}", ""));
                }
            }
        }
        if let Some(&parent) = keys.last() {
            let line = &mut lines.0[parent];
            let value = inline_value(line).to_owned();
            if ["[]", "{}", "null", "~"].contains(&&*value) {
                *line = line.replacen(&format!(" {value}"), "", 1);
            } else if value.starts_with('[') {
                *line = line.replacen('[', &format!("[{NAME}, "), 1);
                new.clear();
            }
        }
        lines.insert(body.end, new, sage_text::newline(text));
        self.checked(lines.0.concat(), (true, rest))
    }

    pub fn remove(&self, text: &str) -> Result<String, String> {
        if !text.contains(NAME) {
            return Ok(text.to_owned());
        }
        let (had, rest) = self.split(text)?;
        if !had {
            return Ok(text.to_owned());
        }
        let mut lines = Lines::of(text);
        let (keys, body) = lines.descend(self.parents);
        let is_item = |at: &usize| {
            let item = content(&lines.0[*at]).strip_prefix("- ");
            item.is_some_and(|item| unquoted(item) == NAME)
        };
        let own = match self.shape {
            EntryShape::Item => body.clone().find(is_item).map(|at| at..at + 1),
            EntryShape::Map(..) => lines.key_in(&body, NAME).map(|at| at..lines.body(at).end),
        };
        match (own, keys.last()) {
            (Some(own), _) => drop(lines.0.drain(own)),
            (None, Some(&list)) => {
                let line = &mut lines.0[list];
                for form in [format!("{NAME}, "), format!(", {NAME}"), NAME.to_owned()] {
                    *line = line.replacen(&form, "", 1);
                }
            }
            (None, None) => {}
        }
        for &key in keys.iter().rev() {
            if lines.body(key).is_empty() && lines.0[key].trim_end().ends_with(':') {
                lines.0.remove(key);
            }
        }
        self.checked(lines.0.concat(), (false, rest))
    }

    /// Whether the document has our entry, and all else that it says.
    fn split(&self, text: &str) -> Result<(bool, Json), String> {
        let mut document: Json = serde_saphyr::from_str(text).map_err(|error| {
            let error = format!("it is not valid YAML: {error}");
            error.lines().next().unwrap_or_default().to_owned()
        })?;
        let had = take(&mut document, self.parents);
        Ok((had, document))
    }

    fn checked(&self, text: String, expected: (bool, Json)) -> Result<String, String> {
        if self.split(&text) == Ok(expected) {
            Ok(text)
        } else {
            let path = self.parents.join(".");
            Err(format!("`{path}` is not written in plain block style"))
        }
    }
}

/// Takes our entry out of `value`, along with the parents that are then empty.
fn take(value: &mut Json, parents: &[&str]) -> bool {
    let had = match (&mut *value, parents.split_first()) {
        (Json::Object(map), Some((key, deeper))) => {
            let had = map.get_mut(*key).is_some_and(|child| take(child, deeper));
            map.retain(|name, child| name != key || !child.is_null());
            had
        }
        (Json::Object(map), None) => map.remove(NAME).is_some(),
        (Json::Array(items), None) => {
            let had = items.iter().any(|item| item == NAME);
            items.retain(|item| item != NAME);
            had
        }
        _ => false,
    };
    if *value == serde_json::json!({}) || *value == serde_json::json!([]) {
        *value = Json::Null;
    }
    had
}

/// A text's lines, each with its line end.
struct Lines(Vec<String>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.split_inclusive('\n').map(str::to_owned).collect())
    }

    fn insert(&mut self, at: usize, new: Vec<String>, newline: &str) {
        if let Some(open) = self.0[..at].last_mut().filter(|it| !it.ends_with('\n')) {
            open.push_str(newline);
        }
        self.0
            .splice(at..at, new.into_iter().map(|line| line + newline));
    }

    /// The lines of as many of `keys` as are there, and the lines under the last of them.
    fn descend(&self, keys: &[&str]) -> (Vec<usize>, Range<usize>) {
        let (mut found, mut body) = (Vec::new(), 0..self.0.len());
        for key in keys {
            let Some(at) = self.key_in(&body, key) else {
                break;
            };
            found.push(at);
            body = self.body(at);
        }
        (found, body)
    }

    fn key_in(&self, body: &Range<usize>, key: &str) -> Option<usize> {
        let depth = self.indent_in(body, None);
        body.clone().find(|&at| {
            let line = &self.0[at];
            let pair = content(line).split_once(':');
            indent(line) == depth && pair.is_some_and(|(name, _)| unquoted(name) == key)
        })
    }

    /// The lines under the key at `key`. A list's items may stand level with their key.
    fn body(&self, key: usize) -> Range<usize> {
        let depth = indent(&self.0[key]);
        let mut end = key + 1;
        for (at, line) in self.0.iter().enumerate().skip(end) {
            let text = content(line);
            if text.is_empty() {
                continue;
            }
            if indent(line) < depth || indent(line) == depth && !text.starts_with("- ") {
                break;
            }
            end = at + 1;
        }
        key + 1..end
    }

    /// The indent that entries have in `body`, or would have under `parent`.
    fn indent_in(&self, body: &Range<usize>, parent: Option<&usize>) -> usize {
        let mut lines = self.0[body.clone()].iter();
        match lines.find(|line| !content(line).is_empty()) {
            Some(line) => indent(line),
            None => parent.map_or(0, |&at| indent(&self.0[at]) + 2),
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A line without its indent and its comment.
fn content(line: &str) -> &str {
    let line = line.trim();
    match line.starts_with('#') {
        true => "",
        false => line.split(" #").next().unwrap_or_default().trim_end(),
    }
}

fn inline_value(line: &str) -> &str {
    let pair = content(line).split_once(':');
    pair.map_or("", |(_, value)| value.trim())
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['"', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: Insertion = Insertion {
        parents: &["plugins", "enabled"],
        shape: EntryShape::Item,
    };
    const MAP: Insertion = Insertion {
        parents: &["pre-commit", "commands"],
        shape: EntryShape::Map(&[("run", "check")]),
    };

    #[track_caller]
    fn check(entry: &Insertion, before: &str, after: &str) {
        assert_eq!(entry.add(before).unwrap(), after);
        assert_eq!(entry.add(after).unwrap(), after);
        assert_eq!(entry.remove(after).unwrap(), before);
    }

    #[test]
    fn an_item_joins_a_list() {
        check(&LIST, "", "plugins:\n  enabled:\n    - sage-verify\n");
        check(
            &LIST,
            "# mine\r\na: 1\r\n",
            "# mine\r\na: 1\r\nplugins:\r\n  enabled:\r\n    - sage-verify\r\n",
        );
        check(
            &LIST,
            "plugins:\n  enabled:\n  - x # why\n\n# next\nz: 1\n",
            "plugins:\n  enabled:\n  - x # why\n  - sage-verify\n\n# next\nz: 1\n",
        );
        check(
            &LIST,
            "plugins:\n    disabled: [y]\n",
            "plugins:\n    disabled: [y]\n    enabled:\n      - sage-verify\n",
        );
        check(
            &LIST,
            "plugins:\n  enabled: [x, y]\n",
            "plugins:\n  enabled: [sage-verify, x, y]\n",
        );
        check(
            &LIST,
            "a:\n  plugins: 1\n",
            "a:\n  plugins: 1\nplugins:\n  enabled:\n    - sage-verify\n",
        );
    }

    #[test]
    fn a_key_joins_a_map() {
        check(
            &MAP,
            "pre-commit:\n  commands:\n    lint:\n      run: |\n        a\n\n        b\npre-push: {}\n",
            "pre-commit:\n  commands:\n    lint:\n      run: |\n        a\n\n        b\n    sage-verify:\n      run: check\npre-push: {}\n",
        );
        check(
            &MAP,
            "pre-commit:\n  jobs:\n  - run: a\n",
            "pre-commit:\n  jobs:\n  - run: a\n  commands:\n    sage-verify:\n      run: check\n",
        );
    }

    #[test]
    fn an_empty_value_makes_room() {
        for text in [
            "plugins: {}",
            "plugins:\n  enabled: []\n",
            "plugins: null\n",
        ] {
            assert_eq!(LIST.add(text).unwrap(), LIST.add("").unwrap());
        }
    }

    #[test]
    fn other_styles_are_refused() {
        for text in [
            "{plugins: {enabled: [x]}}",
            "plugins: {enabled: [x]}\n",
            "all: &all [x]\nplugins:\n  enabled: *all\n",
            "plugins:\n  enabled: x\n",
            "plugins: [",
        ] {
            assert!(LIST.add(text).is_err(), "{text}");
        }
    }
}
