//! The four model APIs: what a request tells, and a reply as server-sent events.

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Api {
    Messages,
    Responses,
    GenerateContent,
    ChatCompletions,
}

pub enum Reply {
    Text(String),
    Call { tool: String, input: Value },
}

impl Api {
    pub fn at(path: &str) -> Option<Self> {
        let endings = [
            ("/messages", Self::Messages),
            ("/responses", Self::Responses),
            (":streamGenerateContent", Self::GenerateContent),
            ("/chat/completions", Self::ChatCompletions),
        ];
        let path = path.split('?').next()?;
        let found = endings.into_iter().find(|(end, _)| path.ends_with(end));
        found.map(|(_, api)| api)
    }

    /// All the text that a request has after the model's own last words.
    pub fn news(self, request: &Value) -> String {
        let key = match self {
            Self::Messages | Self::ChatCompletions => "messages",
            Self::Responses => "input",
            Self::GenerateContent => "contents",
        };
        let from_model = |item: &Value| {
            matches!(item["role"].as_str(), Some("assistant" | "model"))
                || item["type"]
                    .as_str()
                    .is_some_and(|kind| kind.ends_with("_call"))
        };
        let items = request[key].as_array().map_or(&[][..], Vec::as_slice);
        let start = items.iter().rposition(from_model).map_or(0, |at| at + 1);
        let texts: Vec<_> = items[start..].iter().flat_map(strings).collect();
        texts.join("\n")
    }

    /// `id` must be new in each reply.
    pub fn stream(self, reply: &Reply, id: &str) -> String {
        let events = match self {
            Self::Messages => messages(reply, id),
            Self::Responses => responses(reply, id),
            Self::GenerateContent => generate_content(reply),
            Self::ChatCompletions => chat_completions(reply, id),
        };
        let mut stream = String::new();
        for event in events {
            if let Some(name) = event["type"].as_str() {
                stream += &format!("event: {name}\n");
            }
            stream += &format!("data: {event}\n\n");
        }
        if matches!(self, Self::ChatCompletions) {
            stream += "data: [DONE]\n\n";
        }
        stream
    }
}

/// The texts in a message, without the fields that only give it its shape.
fn strings(value: &Value) -> Vec<&str> {
    let shape = |key: &str| ["role", "type", "id", "name"].contains(&key) || key.ends_with("_id");
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => {
            let content = fields.iter().filter(|(key, _)| !shape(key));
            content.flat_map(|(_, value)| strings(value)).collect()
        }
        _ => Vec::new(),
    }
}

fn messages(reply: &Reply, id: &str) -> Vec<Value> {
    let (block, delta, reason) = match reply {
        Reply::Text(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Reply::Call { tool, input } => (
            json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 10});
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant",
        "model": "mock", "content": [], "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(reply: &Reply, id: &str) -> Vec<Value> {
    let call_id = format!("call_{id}");
    let item = match reply {
        Reply::Text(text) => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{id}"),
            "content": [{"type": "output_text", "text": text}],
        }),
        Reply::Call { tool, input } if input.is_string() => {
            json!({"type": "custom_tool_call", "call_id": call_id, "name": tool, "input": input})
        }
        Reply::Call { tool, input } => json!({
            "type": "function_call", "call_id": call_id, "name": tool, "arguments": input.to_string(),
        }),
    };
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id}}),
    ]
}

fn generate_content(reply: &Reply) -> Vec<Value> {
    let part = match reply {
        Reply::Text(text) => json!({"text": text}),
        Reply::Call { tool, input } => json!({"functionCall": {"name": tool, "args": input}}),
    };
    let content = json!({"role": "model", "parts": [part]});
    vec![json!({"candidates": [{"content": content, "finishReason": "STOP"}]})]
}

fn chat_completions(reply: &Reply, id: &str) -> Vec<Value> {
    let (delta, reason) = match reply {
        Reply::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Reply::Call { tool, input } => {
            let call = json!({
                "index": 0, "id": format!("call_{id}"), "type": "function",
                "function": {"name": tool, "arguments": input.to_string()},
            });
            (
                json!({"role": "assistant", "tool_calls": [call]}),
                "tool_calls",
            )
        }
    };
    let chunk = |choice| json!({"id": id, "object": "chat.completion.chunk", "created": 1, "model": "mock", "choices": [choice]});
    vec![
        chunk(json!({"index": 0, "delta": delta})),
        chunk(json!({"index": 0, "delta": {}, "finish_reason": reason})),
    ]
}
