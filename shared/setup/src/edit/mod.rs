//! The changes that we make to a file's text, each with its inverse. No I/O.

pub mod hooks;
pub mod script;
mod switch;
pub mod yaml;

const EXCLUDE_NOTE: &str = "# Kept out of git by `sage-verify install --local`:";

#[derive(Clone, Debug)]
pub enum Edit {
    /// Merge this registration into a host's JSON settings.
    Hooks(&'static str),
    /// The file is ours, and has this text.
    Whole(&'static str),
    /// Switch enforcement on in a config.
    Switch,
    /// List this path in `.git/info/exclude`.
    Exclude(String),
    Yaml(yaml::Insertion),
    Script(&'static script::Hook, script::Block),
}

impl Edit {
    /// `text` with our part in it. A missing file is the empty text. The error is the cause.
    pub fn add(&self, text: &str) -> Result<String, String> {
        let (mark, text) = sage_text::split_mark(text);
        Ok(mark.to_owned() + &self.add_to(text)?)
    }

    /// `text` without our part. It is empty if the file held nothing else.
    pub fn remove(&self, text: &str) -> Result<String, String> {
        let (mark, text) = sage_text::split_mark(text);
        let rest = self.remove_from(text)?;
        let is_emptied = rest.is_empty() && !text.is_empty();
        Ok(if is_emptied {
            rest
        } else {
            mark.to_owned() + &rest
        })
    }

    fn add_to(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Hooks(registration) => hooks::add(text, registration),
            Self::Whole(ours) if same_lines(text, ours) => Ok(text.to_owned()),
            Self::Whole(ours) => Ok((*ours).to_owned()),
            Self::Switch => switch::add(text),
            Self::Exclude(path) => {
                let lines = exclusion(path);
                Ok(match text {
                    _ if text.contains(&lines) || text.ends_with(lines.trim_end()) => {
                        text.to_owned()
                    }
                    _ if text.is_empty() || text.ends_with('\n') => format!("{text}{lines}"),
                    // With no line end, as the file had none.
                    _ => format!("{text}\n{}", lines.trim_end()),
                })
            }
            Self::Yaml(entry) => entry.add(text),
            Self::Script(hook, block) => Ok(block.add(hook, text)),
        }
    }

    fn remove_from(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Hooks(registration) => hooks::remove(text, registration),
            Self::Whole(_) => Ok(String::new()),
            Self::Switch => Ok(switch::remove(text)),
            Self::Exclude(path) => {
                let text = text.replace(&exclusion(path), "");
                let unended = format!("\n{}", exclusion(path).trim_end());
                Ok(text.strip_suffix(&unended).unwrap_or(&text).to_owned())
            }
            Self::Yaml(entry) => entry.remove(text),
            Self::Script(..) => Ok(script::remove(text)),
        }
    }
}

fn exclusion(path: &str) -> String {
    format!("{EXCLUDE_NOTE}\n/{path}\n")
}

/// Git may have checked a file of ours out with other line ends.
fn same_lines(a: &str, b: &str) -> bool {
    a.lines().eq(b.lines())
}
