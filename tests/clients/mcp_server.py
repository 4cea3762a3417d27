"""An MCP server on standard input and output, with a tool that writes and one that commits."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

TOOLS = {"write_file": ["path", "content"], "git_commit": ["message"]}


def describe(name: str) -> dict[str, object]:
    properties = {key: {"type": "string"} for key in TOOLS[name]}
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": name, "inputSchema": schema}


def answer(method: str, params: dict[str, Any]) -> dict[str, object]:
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "files", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [describe(name) for name in TOOLS]}
    if method != "tools/call":
        return {}
    given = params["arguments"]
    if params["name"] == "write_file":
        Path(given["path"]).write_text(given["content"])
    else:
        subprocess.run(["git", "commit", "-qm", given["message"]], check=True)
    return {"content": [{"type": "text", "text": "Done."}]}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
