//! Reads a manifest's JSON in all the forms that people and older tools write.
//!
//! Values are checked while they are parsed, since only then does an error come with its line.

use std::fmt;

use sage_policy::RepoPath;
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::Recipe;
use crate::port::port_in;

pub const VERSION: u64 = 1;

/// The port of a server whose recipe names none.
const DEFAULT_PORT: u16 = 8000;

pub struct Parsed {
    pub recipes: Vec<Recipe>,
    /// What was passed over or assumed.
    pub remarks: Vec<String>,
}

pub fn parse(text: &str) -> Result<Parsed, String> {
    let file: RecipeObject = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let (own, mut recipes, mut remarks) = (file.own, file.inner, file.remarks);
    if recipes.is_empty() {
        recipes.push(own);
    } else if !own.is_empty() {
        remarks.push("commands outside `recipe` are passed over".to_owned());
    }
    if recipes.iter().all(Recipe::is_empty) {
        remarks.insert(0, "the recipe from line 1 on has no commands".to_owned());
        return Err(remarks.join("; "));
    }
    for recipe in &mut recipes {
        if let (Some(start), None) = (&recipe.start, recipe.port) {
            let last = start.split_whitespace().last();
            let last = last.and_then(|word| word.parse().ok());
            let port = port_in(start).or(last).unwrap_or(DEFAULT_PORT);
            remarks.push(format!("`{start}` has no `port`, so {port} is assumed"));
            recipe.port = Some(port);
        }
    }
    Ok(Parsed { recipes, remarks })
}

/// The whole file or one recipe in it. The file may be a bare recipe, so they are read alike.
struct RecipeObject {
    own: Recipe,
    inner: Vec<Recipe>,
    remarks: Vec<String>,
}

impl<'de> Deserialize<'de> for RecipeObject {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let own = Recipe::new(&RepoPath::root(), "Project", "custom");
        from.deserialize_map(Self {
            own,
            inner: Vec::new(),
            remarks: Vec::new(),
        })
    }
}

impl<'de> Visitor<'de> for RecipeObject {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a recipe")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let plain = key.to_lowercase().replace(['_', '-', ' '], "");
            let inner: Option<Vec<Self>> = match plain.as_str() {
                "recipe" => map.next_value::<Option<Self>>()?.map(|one| vec![one]),
                "recipes" => map.next_value()?,
                "updatedat" | "$schema" => map.next_value::<IgnoredAny>().map(|_| None)?,
                _ => {
                    let value = map.next_value()?;
                    let known = set(&mut self.own, &plain, &value);
                    let known = known.map_err(|wanted| {
                        de::Error::custom(format!("`{key}` must be {wanted}, not {value}"))
                    })?;
                    if !known {
                        self.remarks.push(format!("the key `{key}` is unknown"));
                    }
                    None
                }
            };
            for object in inner.into_iter().flatten() {
                self.inner.push(object.own);
                self.remarks.extend(object.remarks);
            }
        }
        Ok(self)
    }
}

/// Sets one field, and tells whether the key is known. The error is what the value should be.
fn set(recipe: &mut Recipe, key: &str, value: &Value) -> Result<bool, &'static str> {
    if value.is_null() {
        return Ok(true);
    }
    match key {
        "version" if number(value) == Some(VERSION) => {}
        "version" => return Err("1, the only version that this release reads"),
        "dir" => {
            recipe.dir = dir(string(value)?).ok_or("a directory beneath the manifest's root")?
        }
        "name" | "applabel" => string(value)?.clone_into(&mut recipe.name),
        "kind" | "appkind" => recipe.kind = string(value)?.to_lowercase(),
        "bootstrap" | "install" | "installcommands" => recipe.bootstrap.extend(list(value)?),
        "build" | "buildcommands" => recipe.build.extend(list(value)?),
        "test" | "tests" | "testcommands" => recipe.test.extend(list(value)?),
        "start" | "startcommand" => recipe.start = line(value)?,
        "stop" => recipe.stop = line(value)?,
        "startonrequest" => recipe.start_on_request = value.as_bool().ok_or("true or false")?,
        "port" | "startport" if value == "" => {}
        "port" | "startport" => {
            let port = number(value).and_then(|port| u16::try_from(port).ok());
            let port = port.filter(|port| *port > 0);
            recipe.port = Some(port.ok_or("a port from 1 to 65535")?);
        }
        "readinesspath" => {
            let path = string(value)?;
            if path.contains("://") || path.contains(|c: char| c.is_whitespace() || c.is_control())
            {
                return Err("a path such as /health");
            }
            recipe.readiness_path = format!("/{}", path.trim_start_matches('/'));
        }
        "evidence" => recipe.evidence = list(value)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn string(value: &Value) -> Result<&str, &'static str> {
    value.as_str().map(str::trim).ok_or("a string")
}

/// A list of strings, or one string. Blank ones are left out.
fn list(value: &Value) -> Result<Vec<String>, &'static str> {
    let one = std::slice::from_ref(value);
    let items = value.as_array().map_or(one, Vec::as_slice).iter();
    let items = items.map(|item| string(item).or(Err("a string or a list of strings")));
    let kept = items.filter(|item| *item != Ok(""));
    kept.map(|item| item.map(str::to_owned)).collect()
}

fn line(value: &Value) -> Result<Option<String>, &'static str> {
    let mut lines = list(value).ok().filter(|lines| lines.len() < 2);
    Ok(lines.as_mut().ok_or("one command")?.pop())
}

/// A whole number, also as `8000.0` or `"8000"`.
fn number(value: &Value) -> Option<u64> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    text.strip_suffix(".0").unwrap_or(&text).parse().ok()
}

fn dir(text: &str) -> Option<RepoPath> {
    let mut parts: Vec<_> = text.split(['/', '\\']).collect();
    parts.retain(|part| !matches!(*part, "" | "."));
    let leaves =
        text.starts_with(['/', '\\']) || text.get(1..2) == Some(":") || parts.contains(&"..");
    (!leaves).then(|| RepoPath::new(parts.join("/")))
}
