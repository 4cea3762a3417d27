//! A model on loopback that replays a script, and keeps what it is told.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use regex_lite::Regex;
use serde_json::Value;

use super::api::{Api, Reply};
use super::script::Heard;

/// How Claude Code asks for a compaction.
const COMPACTION: &str = "create a detailed summary of the conversation";

/// The prompt that a subagent is given, by which its requests are known.
pub const ERRAND: &str = "Run the tests for me.";

/// Stands in a reply for the id that the client last gave a background command.
pub const TASK: u64 = 4_242_424_242;

pub struct Line {
    pub reply: Reply,
    pub for_subagent: bool,
}

pub struct Model {
    pub url: String,
    state: Arc<State>,
}

struct State {
    lines: Vec<Line>,
    heard: Mutex<Vec<String>>,
    advanced: Condvar,
}

impl Model {
    pub fn serve(lines: Vec<Line>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
        let url = format!("http://{}", listener.local_addr().expect("its address"));
        let state = Arc::new(State {
            lines,
            heard: Mutex::default(),
            advanced: Condvar::new(),
        });
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                thread::spawn(move || state.converse(&connection));
            }
        });
        Self { url, state }
    }

    pub fn heard(&self) -> Heard {
        Heard(self.state.heard.lock().unwrap().clone())
    }

    pub fn has_finished(&self) -> bool {
        self.state.heard.lock().unwrap().len() >= self.state.lines.len()
    }
}

impl State {
    fn converse(&self, mut connection: &TcpStream) -> io::Result<()> {
        let (path, request) = read_request(connection)?;
        let (status, body) = match Api::at(&path) {
            Some(api) => ("200 OK", self.answer(api, &request)),
            None => ("404 Not Found", String::new()),
        };
        let headers = "Content-Type: text/event-stream\r\nConnection: close";
        let length = body.len();
        let response =
            format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
        connection.write_all(response.as_bytes())
    }

    fn answer(&self, api: Api, request: &Value) -> String {
        let news = api.news(request);
        // Clients ask for titles and summaries on the side, and those are no turns.
        let has_tools = request["tools"]
            .as_array()
            .is_some_and(|tools| !tools.is_empty());
        if !has_tools || news.contains(COMPACTION) {
            return api.stream(
                &Reply::Text("<summary>Some work.</summary>".into()),
                "aside",
            );
        }
        // A subagent may run beside its parent. Each waits for its own lines, so the order is fixed.
        let mut messages = request["messages"].as_array().into_iter().flatten();
        let first = messages.find(|message| message["role"] == "user");
        let from_subagent = first.is_some_and(|prompt| prompt.to_string().contains(ERRAND));
        let anothers = |line: &Line| line.for_subagent != from_subagent;
        let heard = self.heard.lock().unwrap();
        let must_wait = |heard: &mut Vec<String>| self.lines.get(heard.len()).is_some_and(anothers);
        let mut heard = self.advanced.wait_while(heard, must_wait).unwrap();
        let turn = heard.len();
        heard.push(news);
        self.advanced.notify_all();
        let spare = Reply::Text("The script has ended.".into());
        let reply = self.lines.get(turn).map_or(&spare, |line| &line.reply);
        with_task(api.stream(reply, &format!("{turn:024}")), &heard)
    }
}

/// `reply` with [`TASK`] filled in.
fn with_task(reply: String, heard: &[String]) -> String {
    let id =
        Regex::new(r#"(?:with session ID |with shellId: |PID: |"session_id": ")(\w+)"#).unwrap();
    match heard.iter().rev().find_map(|text| id.captures(text)) {
        Some(found) => reply.replace(&TASK.to_string(), &found[1]),
        None => reply,
    }
}

/// The path and the JSON body.
fn read_request(connection: &TcpStream) -> io::Result<(String, Value)> {
    let mut reader = BufReader::new(connection);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let length = head.iter().find_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.eq_ignore_ascii_case("content-length")
            .then(|| value.trim().parse().ok())?
    });
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0)));
    Ok((
        path.unwrap_or_default().to_owned(),
        body.unwrap_or_default(),
    ))
}
