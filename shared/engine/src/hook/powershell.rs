//! An agent whose shell is PowerShell. Between these two steps, the engine knows only bash.

use sage_host::{Event, EventKind, Reply, Say, Tool};
use sage_shell::powershell::{as_bash_line, from_bash};

/// Makes the call's line a bash line that hands it to PowerShell.
pub fn wrap_line(event: &mut Event) {
    if let EventKind::Before(call) | EventKind::After(call, _) = &mut event.kind
        && let Tool::Shell { command } = &mut call.tool
    {
        *command = as_bash_line(command);
    }
}

/// Respells the commands that the agent is advised to run.
pub fn respell_advice(reply: &mut Reply) {
    if let Some(Say::Block(text) | Say::Tell(text) | Say::Continue(text)) = &mut reply.to_agent {
        let spans = text.split('`').enumerate().map(|(at, span)| {
            let is_code = at % 2 == 1 && !span.contains('\n');
            let respelt = is_code.then(|| from_bash(span)).flatten();
            respelt.unwrap_or_else(|| span.to_owned())
        });
        *text = spans.collect::<Vec<_>>().join("`");
    }
}
