//! The changes that we make to a file's text, each with its inverse. No I/O.

pub mod hooks;
pub mod script;
mod switch;
pub mod yaml;

const EXCLUDE_NOTE: &str = "# Kept out of git by `sage-verify install --local`:";

#[derive(Clone, Debug)]
pub enum TextEdit {
    /// Merge this registration into a host's JSON settings.
    Hooks(&'static str),
    /// The file is ours, and has this text.
    Whole(&'static str),
    /// Switch enforcement on in a config.
    Switch,
    /// List this path in `.git/info/exclude`.
    Exclude(String),
    Yaml(yaml::Insertion),
    Script(&'static script::Hook, script::HookBlock),
}

impl TextEdit {
    /// `text` with our part in it. A missing file is the empty text. The error is the cause.
    pub fn add(&self, text: &str) -> Result<String, String> {
        let (mark, text) = sage_text::split_mark(text);
        let added = match self {
            Self::Hooks(registration) => hooks::add(text, registration)?,
            // Git may have checked a file of ours out with other line ends.
            Self::Whole(ours) if text.lines().eq(ours.lines()) => text.to_owned(),
            Self::Whole(ours) => (*ours).to_owned(),
            Self::Switch => switch::add(text)?,
            Self::Exclude(path) => with_lines(text, &exclusion(path)),
            Self::Yaml(entry) => entry.add(text)?,
            Self::Script(hook, block) => block.add(hook, text),
        };
        Ok(format!("{mark}{added}"))
    }

    /// `text` without our part. It is empty if the file held nothing else.
    pub fn remove(&self, text: &str) -> Result<String, String> {
        let (mark, text) = sage_text::split_mark(text);
        let rest = match self {
            Self::Hooks(registration) => hooks::remove(text, registration)?,
            Self::Whole(_) => String::new(),
            Self::Switch => switch::remove(text),
            Self::Exclude(path) => without_lines(text, &exclusion(path)),
            Self::Yaml(entry) => entry.remove(text)?,
            Self::Script(..) => script::remove(text),
        };
        let is_emptied = rest.is_empty() && !text.is_empty();
        Ok(format!("{}{rest}", if is_emptied { "" } else { mark }))
    }
}

fn exclusion(path: &str) -> String {
    format!("{EXCLUDE_NOTE}\n/{path}\n")
}

fn with_lines(text: &str, lines: &str) -> String {
    if text.contains(lines) || text.ends_with(lines.trim_end()) {
        text.to_owned()
    } else if text.is_empty() || text.ends_with('\n') {
        format!("{text}{lines}")
    } else {
        // With no line end, as the file had none.
        format!("{text}\n{}", lines.trim_end())
    }
}

fn without_lines(text: &str, lines: &str) -> String {
    let text = text.replace(lines, "");
    let unended = format!("\n{}", lines.trim_end());
    text.strip_suffix(&unended).unwrap_or(&text).to_owned()
}
