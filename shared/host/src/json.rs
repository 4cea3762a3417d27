//! A lazy and lenient view of JSON.
//!
//! Only the values that are asked for get decoded, so a payload's megabytes of output cost one scan.
//! A field that is absent, null or of the wrong type reads as `None`.

use std::borrow::{Borrow, Cow};
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::value::RawValue;

#[derive(Default)]
pub(crate) struct JsonObject<'a>(BTreeMap<Lossy, &'a RawValue>);

/// The text of one valid JSON value.
#[derive(Clone, Copy)]
pub(crate) struct JsonValue<'a>(&'a str);

impl<'a> JsonObject<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    /// Of duplicate keys the last counts, as in the hosts' own parsers.
    pub fn get(&self, key: &str) -> Option<JsonValue<'a>> {
        Some(JsonValue(self.0.get(key)?.get())).filter(|value| value.0 != "null")
    }

    /// The first of `keys` that is there, for fields that have several spellings.
    pub fn any(&self, keys: &[&str]) -> Option<JsonValue<'a>> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn any_name(&self, keys: &[&str]) -> Option<String> {
        self.any(keys)?.name()
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)?.text()
    }

    /// Text that names something. Hosts send an empty one where they have none.
    pub fn name(&self, key: &str) -> Option<String> {
        self.get(key)?.name()
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.name(key).map(PathBuf::from)
    }

    pub fn is(&self, key: &str, text: &str) -> bool {
        self.text(key).is_some_and(|found| found == text)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.0 == "true")
    }

    pub fn number(&self, key: &str) -> Option<i32> {
        self.get(key)?.number()
    }

    /// The JSON text at `key`, which a host may have sent wrapped in a string.
    pub fn unwrapped(&self, key: &str) -> Cow<'a, str> {
        self.get(key).map(JsonValue::unwrapped).unwrap_or_default()
    }

    /// The object at `key`, or an empty one.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).map(JsonValue::object).unwrap_or_default()
    }

    pub fn list(&self, key: &str) -> Vec<JsonValue<'a>> {
        let items = self.get(key).map(|value| serde_json::from_str(value.0));
        let items: Vec<&RawValue> = items.and_then(Result::ok).unwrap_or_default();
        items
            .into_iter()
            .map(|item| JsonValue(item.get()))
            .collect()
    }
}

impl<'a> JsonValue<'a> {
    pub fn text(self) -> Option<String> {
        decode(self.0)
    }

    pub fn name(self) -> Option<String> {
        self.text().filter(|text| !text.is_empty())
    }

    /// A whole number, also one in quotes.
    pub fn number(self) -> Option<i32> {
        status(self.0.trim_matches('"'))
    }

    pub fn object(self) -> JsonObject<'a> {
        JsonObject::parse(self.0).unwrap_or_default()
    }

    /// The JSON text of a value that a host may have sent wrapped in a string.
    pub fn unwrapped(self) -> Cow<'a, str> {
        self.text().map_or(Cow::Borrowed(self.0), Cow::Owned)
    }

    /// A string's text between its quotes, escapes and all.
    pub fn escaped(self) -> Option<&'a str> {
        self.0.strip_prefix('"')?.strip_suffix('"')
    }
}

/// Windows' statuses above `i32::MAX` wrap, as they do there.
pub(crate) fn status(digits: &str) -> Option<i32> {
    let unsigned = || digits.parse().ok().map(u32::cast_signed);
    digits.parse().ok().or_else(unsigned)
}

/// The text of a string literal. A lone surrogate becomes U+FFFD.
pub(crate) fn decode(literal: &str) -> Option<String> {
    let text = literal
        .starts_with('"')
        .then(|| serde_json::from_str(literal));
    text?.ok().map(|Lossy(text)| text)
}

/// At most the last `limit` bytes of a string's escaped text, starting outside any escape.
pub(crate) fn escaped_tail(escaped: &str, limit: usize) -> &str {
    const LONGEST_ESCAPE: usize = r"\u0000".len();
    let bytes = escaped.as_bytes();
    let outside_escape = |at: usize| {
        let before = &bytes[at.saturating_sub(LONGEST_ESCAPE - 1)..at];
        !before.contains(&b'\\') || (bytes[at] == b'\\' && bytes[at - 1] != b'\\')
    };
    (bytes.len().saturating_sub(limit)..bytes.len())
        .find(|&at| escaped.is_char_boundary(at) && outside_escape(at))
        .map_or("", |at| &escaped[at..])
}

/// A string read as bytes, which is how serde_json lets a lone surrogate through.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Lossy(String);

impl Borrow<str> for Lossy {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Lossy {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into_owned()))
    }
}
