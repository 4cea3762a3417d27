//! opencode. Our plugin sends a hook's name and its two arguments as `hook`, `input` and `output`.
//! It adds `directory`, `session` (for a subagent, the parent's) and how a turn ended.

use sage_policy::SessionId;

use super::{Protocol, SYSTEM_SHELL};
use crate::json::JsonObject;
use crate::output::OutputSource;
use crate::{Ending, EventKind, Finished, Host, Received, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Opencode,
    shell: SYSTEM_SHELL,
    sent: |payload| payload.has("hook") && payload.has("input"),
    read,
    complete: |_, _, _| {},
    answer: answer::for_plugin,
    can_ask: false,
};

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    let (input, output) = (payload.object("input"), payload.object("output"));
    let properties = input.object("properties");
    let info = properties.object("info");
    let directory = payload.path("directory").or_else(|| info.path("directory"));
    let own = input.name("sessionID");
    let session = (payload.name("session").or(info.name("parentID")))
        .or(own.clone().or(properties.name("sessionID")));
    received.name = payload.name("hook").unwrap_or_default();
    received.event.subagent = own.filter(|id| session.as_ref() != Some(id));
    received.event.session = session.map(SessionId::new);
    (received.event.dir, received.event.project_dir) = (directory.clone(), directory);
    let args = input.get("args").or(output.get("args"));
    let args = args.map(|args| args.object()).unwrap_or_default();
    let tool = match input.name("tool").as_deref() {
        Some("bash" | "shell") => received.shell_in(&["workdir"], &args),
        Some("write" | "edit" | "multiedit") => edits::change(&args),
        Some("apply_patch" | "patch") => edits::patch(args.text("patchText")),
        // `server_tool`. Our plugin forwards none of the host's own tools but those above.
        Some(name) if name.contains('_') => received.mcp_tool(name, &args),
        _ => Tool::Other,
    };
    let id = input.name("callID");
    let call = ToolCall { id, tool };
    match received.name.as_str() {
        "tool.execute.before" => EventKind::Before(call),
        "tool.execute.after" => received.after(call, true, |source| line_end(&output, source)),
        "session.created" if !info.has("parentID") => EventKind::SessionStart,
        "chat.message" => {
            let parts = output.list("parts").into_iter();
            let texts = parts.filter_map(|part| part.object().text("text"));
            EventKind::prompt(Some(Vec::from_iter(texts).join("\n")))
        }
        "session.idle" => EventKind::stop(payload.text("message"), !payload.flag("failed")),
        _ => EventKind::Other,
    }
}

fn line_end(output: &JsonObject, source: &mut OutputSource) -> Ending {
    // `output.output` is the model's copy, which may be cut much harder.
    let metadata = output.object("metadata");
    let text = metadata.get("output").or(output.get("output"));
    let status = metadata.number("exit");
    source.keep(&[text]);
    Ending::Finished(Finished {
        start_cut: text
            .and_then(|it| it.escaped())
            .is_some_and(|it| it.starts_with(r"...\n")),
        ..Finished::with_status(status).killed_if(status.is_none())
    })
}
