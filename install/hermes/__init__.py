"""Forwards Hermes' hooks to the sage-verify programs on PATH, which make every decision.

Written by `sage-verify install`. Hermes' shell hooks would not do: they are not told where a
command runs, and cannot say anything to the agent after it. Whatever fails here, work goes on.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from typing import Any

Json = dict[str, Any]

GATE, TRACKER = "sage-verify-gate", "sage-verify-tracker"
# In seconds. The gate may have been asked to run tests.
PATIENCE = {GATE: 600, TRACKER: 30}
TOOLS = ("terminal", "write_file", "patch")
SESSION_VARIABLE = "SAGE_VERIFY_HERMES_SESSION"

# By session: a subagent's topmost parent; its latest task, which not every hook is told; what the
# tracker said at the start.
_parents: dict[str, str] = {}
_tasks: dict[str, str] = {}
_instructions: dict[str, str] = {}
# By session and call: where a running tool call began, and the text that waits for its result.
_running: dict[tuple[Any, Any], tuple[str, list[str]]] = {}


def _root(hook: Json) -> str:
    session = str(hook.get("session_id") or "")
    return _parents.get(session, session)


def _is_watched(hook: Json) -> bool:
    name = str(hook.get("tool_name"))
    return name in TOOLS or name.startswith("mcp_")


def _directory(hook: Json) -> str:
    """Where the agent's shell is now: a `cd` lasts from one call to the next."""
    session = hook.get("session_id", "")
    task = _tasks[session] = hook.get("task_id") or _tasks.get(session, "")
    # These are Hermes' internals, so they may move.
    with contextlib.suppress(Exception):
        key = importlib.import_module("tools.approval").get_current_session_key(default="")
        recorded = importlib.import_module("tools.terminal_tool").get_session_cwd
        if directory := recorded(key or task) or recorded(task):
            return str(directory)
    return os.path.abspath(os.path.expanduser(os.environ.get("TERMINAL_CWD") or "."))


def _export_session(hook: Json) -> None:
    """Names the session to `sage-verify` and the git hook in the agent's shell."""
    session, before = _root(hook), os.environ.get(SESSION_VARIABLE)
    if not session or session == before:
        return
    os.environ[SESSION_VARIABLE] = session
    # A shell that exists already keeps the variables that it began with, and outlives a session.
    with contextlib.suppress(Exception):
        shell = importlib.import_module("tools.terminal_tool").get_active_env(hook.get("task_id"))
        if shell:
            shell.execute(f"export {SESSION_VARIABLE}={shlex.quote(session)}")


def _forward(program: str, event: str, hook: Json, directory: str = "") -> Json:
    """Sends what Hermes would send to a shell hook, and returns the answer, or an empty one."""
    path = shutil.which(program)
    # Any other backend has its files on another machine, or in a container.
    if not path or os.environ.get("TERMINAL_ENV", "local") != "local":
        return {}
    wanted = ("tool_call_id", "platform", "user_message", "final_response", "result", "status")
    try:
        payload = {
            "hook_event_name": event,
            "session_id": _root(hook),
            "agent_id": hook.get("session_id") if hook.get("session_id") in _parents else None,
            "cwd": directory or _directory(hook),
            "tool_name": hook.get("tool_name"),
            "tool_input": hook.get("args"),
            "extra": {key: hook.get(key) for key in wanted},
        }
        done = subprocess.run(
            [path],
            input=json.dumps(payload, default=str).encode(),
            capture_output=True,
            timeout=PATIENCE[program],
            check=True,
        )
        answer = dict(json.loads(done.stdout))
    except (OSError, subprocess.SubprocessError, TypeError, ValueError):
        return {}
    if "systemMessage" in answer:
        print(answer["systemMessage"], file=sys.stderr)
    return answer


def _subagent_start(parent_session_id: str = "", child_session_id: str = "", **_: object) -> None:
    if parent_session_id and child_session_id:
        _parents[child_session_id] = _parents.get(parent_session_id, parent_session_id)


def _pre_llm_call(**hook: Any) -> Json | None:
    session = _root(hook)
    if hook.get("session_id") in _parents:
        return None
    _export_session(hook)
    # Hermes' own start event cannot carry text, and skips a session that is resumed.
    if session not in _instructions:
        _instructions[session] = _forward(TRACKER, "on_session_start", hook).get("context", "")
    said = [_forward(TRACKER, "pre_llm_call", hook).get("context", "")]
    # Instructions are given again once a compaction has dropped them.
    history = hook.get("conversation_history") or []
    sent = (str(old.get("api_content") or old.get("content")) for old in history)
    if not any(_instructions[session] in text for text in sent):
        said.insert(0, _instructions[session])
    context = "\n\n".join(filter(None, said))
    return {"context": context} if context else None


def _pre_tool_call(**hook: Any) -> Json | None:
    if not _is_watched(hook):
        return None
    verdict = _forward(GATE, "pre_tool_call", hook)
    if verdict.get("decision") == "block":
        return {"action": "block", "message": verdict.get("reason")}
    _export_session(hook)
    answers = (verdict, _forward(TRACKER, "pre_tool_call", hook))
    said = [answer.get("context", "") for answer in answers]
    _running[hook.get("session_id"), hook.get("tool_call_id")] = (_directory(hook), said)
    return None


def _transform_tool_result(**hook: Any) -> str | None:
    if not _is_watched(hook) and hook.get("tool_name") != "process":
        return None
    directory, said = _running.pop((hook.get("session_id"), hook.get("tool_call_id")), ("", []))
    said.append(_forward(TRACKER, "post_tool_call", hook, directory).get("context", ""))
    if not (text := "\n\n".join(filter(None, said))):
        return None
    # A script that the agent runs may parse the result, so JSON stays JSON.
    try:
        return json.dumps({**json.loads(hook["result"]), "sage_verify": text}, ensure_ascii=False)
    except (TypeError, ValueError):
        return f"{hook['result']}\n\n{text}"


def _pre_verify(**hook: Any) -> Json:
    return _forward(GATE, "pre_verify", hook)


def register(ctx: Any) -> None:
    """Hermes' entry point."""
    ctx.register_hook("subagent_start", _subagent_start)
    ctx.register_hook("pre_llm_call", _pre_llm_call)
    ctx.register_hook("pre_tool_call", _pre_tool_call)
    ctx.register_hook("transform_tool_result", _transform_tool_result)
    ctx.register_hook("pre_verify", _pre_verify)
