//! opencode. Our plugin sends a hook's name and its two arguments as `hook`, `input` and `output`.
//! It adds `directory`, `session` (for a subagent, the parent's) and how a turn ended.

use sage_policy::SessionId;

use super::{
    Envelope, KindAndSource, Protocol, SYSTEM_SHELL, finished, is_shell, prompt, returned, shell,
    stop,
};
use crate::json::Object;
use crate::output::OutputSource;
use crate::{EventKind, Finished, Host, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Opencode,
    name: "opencode",
    shell: SYSTEM_SHELL,
    sent: |payload| payload.has("hook") && payload.has("input"),
    read,
    complete: |_, _, _| {},
    answer: answer::for_plugin,
    can_ask: false,
};

fn read(payload: &Object<'_>, envelope: &mut Envelope) -> KindAndSource {
    let (input, output) = (payload.object("input"), payload.object("output"));
    let properties = input.object("properties");
    let info = properties.object("info");
    let directory = payload.path("directory").or_else(|| info.path("directory"));
    let own = input.name("sessionID");
    let session = (payload.name("session").or(info.name("parentID")))
        .or(own.clone().or(properties.name("sessionID")));
    envelope.name = payload.name("hook").unwrap_or_default();
    envelope.event.subagent = own.filter(|id| session.as_ref() != Some(id));
    envelope.event.session = session.map(SessionId::new);
    (envelope.event.dir, envelope.event.project_dir) = (directory.clone(), directory);
    let args = input.get("args").or(output.get("args"));
    let args = args.map(|args| args.object()).unwrap_or_default();
    let tool = match input.name("tool").as_deref() {
        Some("bash" | "shell") => {
            envelope.enter(args.path("workdir"));
            shell(&args)
        }
        Some("write" | "edit" | "multiedit") => edits::change(&args),
        Some("apply_patch" | "patch") => edits::patch(args.text("patchText")),
        // `server_tool`. Our plugin forwards none of the host's own tools but those above.
        Some(name) if name.contains('_') => envelope.mcp_tool(name, &args),
        _ => Tool::Other,
    };
    let id = input.name("callID");
    let call = ToolCall { id, tool };
    match envelope.name.as_str() {
        "tool.execute.before" => (EventKind::Before(call), None),
        "tool.execute.after" => after(call, &output),
        "session.created" if !info.has("parentID") => (EventKind::SessionStart, None),
        "chat.message" => {
            let parts = output.list("parts").into_iter();
            let texts: Vec<_> = parts
                .filter_map(|part| part.object().text("text"))
                .collect();
            prompt(Some(texts.join("\n")))
        }
        "session.idle" => stop(payload.text("message"), !payload.flag("failed")),
        _ => (EventKind::Other, None),
    }
}

fn after(call: ToolCall, output: &Object<'_>) -> KindAndSource {
    if !is_shell(&call) {
        return returned(call, true);
    }
    // `output.output` is the model's copy, which may be cut much harder.
    let metadata = output.object("metadata");
    let text = metadata.get("output").or(output.get("output"));
    let status = metadata.number("exit");
    let elided = text
        .and_then(|text| text.escaped())
        .is_some_and(|text| text.starts_with(r"...\n"));
    let ended = Finished {
        start_cut: elided,
        ..Finished::with_status(status).killed_if(status.is_none())
    };
    finished(call, ended, OutputSource::inline([text]))
}
