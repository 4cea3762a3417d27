//! A model behind an OpenAI-style endpoint.

use std::collections::HashMap;
use std::io::Write;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const TEMPERATURE: f64 = 0.6;
const MAX_TOKENS: u32 = 120;

pub struct Model {
    url: String,
    name: String,
    /// In a file, so that the key is in no list of processes.
    headers: NamedTempFile,
    /// By request. The arms of a run thus stay the same until a hook speaks.
    answers: HashMap<String, String>,
}

impl Model {
    pub fn new(base_url: &str, name: &str, key: &str) -> Self {
        let mut headers = NamedTempFile::new().expect("a temporary file");
        let lines = format!("content-type: application/json\nauthorization: Bearer {key}\n");
        headers.write_all(lines.as_bytes()).expect("the headers");
        Self {
            url: format!("{}/chat/completions", base_url.trim_end_matches('/')),
            name: name.to_owned(),
            headers,
            answers: HashMap::new(),
        }
    }

    pub fn answer(&mut self, messages: &[Value], seed: usize) -> String {
        let request = json!({
            "model": self.name, "messages": messages, "seed": seed,
            "temperature": TEMPERATURE, "max_tokens": MAX_TOKENS,
        });
        let ask = |request: &String| {
            let mut curl = Command::new("curl");
            curl.args(["-sS", "--fail-with-body", "--max-time", "600"]);
            curl.args(["--data-binary", "@-", "--url", &self.url, "--header"]);
            curl.arg(format!("@{}", self.headers.path().display()));
            let done = curl.write_stdin(request.as_str()).assert().success();
            let reply: Value = serde_json::from_slice(&done.get_output().stdout).expect("JSON");
            let text = reply["choices"][0]["message"]["content"].as_str();
            let text = text.unwrap_or_else(|| panic!("the answer has no message: {reply}"));
            text.trim().to_owned()
        };
        let known = self.answers.entry(request.to_string());
        known.or_insert_with_key(ask).clone()
    }
}
