//! Our own entries in a host's settings, for the guard to compare.

pub const OURS: &str = "sage-verify";

/// What a host's settings say about our hooks.
#[derive(Default)]
pub struct Entries {
    /// Each of our entries with its event and matcher; in a file that is not JSON, our lines.
    pub ours: Vec<String>,
    pub all_disabled: bool,
}

impl Entries {
    pub fn of(text: &str) -> Self {
        let mut entries = Self::default();
        match serde_json::from_str::<serde_json::Value>(text) {
            Ok(settings) => {
                entries.all_disabled = settings["disableAllHooks"] == true;
                entries.collect("", &settings["hooks"]);
                entries.collect("plugins", &settings["enabledPlugins"]);
            }
            Err(_) => {
                let ours = text.lines().filter(|line| line.contains(OURS));
                entries.ours = ours.map(|line| line.trim().to_owned()).collect();
            }
        }
        entries.ours.sort();
        entries
    }

    fn collect(&mut self, place: &str, value: &serde_json::Value) {
        if let Some(items) = value.as_array() {
            items.iter().for_each(|item| self.collect(place, item));
        } else if let Some(fields) = value.as_object() {
            let matcher = value["matcher"].as_str().unwrap_or_default();
            for (key, field) in fields {
                if key.contains(OURS) {
                    self.ours.push(format!("{place} {key} {field}"));
                } else if field.as_str().is_some_and(|text| text.contains(OURS)) {
                    self.ours.push(format!("{place} {value}"));
                } else {
                    self.collect(&format!("{place}/{key}{matcher}"), field);
                }
            }
        }
    }
}
