// Forwards opencode's hooks to the sage-verify programs on PATH, which make every decision.
//
// Written by `sage-verify install`. An error thrown from a hook refuses the tool call, so nothing
// here may throw but a verdict.

import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

/** @typedef {{ decision?: string, reason?: string, context?: string, systemMessage?: string, missing?: boolean }} Answer */

const GATE = "sage-verify-gate";
const TRACKER = "sage-verify-tracker";
/** In milliseconds. The gate may have been asked to run tests. */
const PATIENCE = { [GATE]: 600_000, [TRACKER]: 30_000 };
const TOOLS = new Set(["bash", "shell", "write", "edit", "multiedit", "patch", "apply_patch"]);
const MISSING =
  "sage-verify: this repo has its hooks, but its programs are not on PATH, so nothing is checked. " +
  "Install them with uv tool install (a wheel) or cargo install --locked --path (a checkout).";

/** An MCP server's tool is named `server_tool`. @type {(tool: string) => boolean} */
const isWatched = (tool) => TOOLS.has(tool) || tool.includes("_");

/**
 * A program's answer to a payload; an empty one if it is slow or broken.
 * @param {typeof GATE | typeof TRACKER} program
 * @param {object} payload
 * @param {string} [envFile] Where it may put text that is to run ahead of each shell line.
 * @returns {Promise<Answer>}
 */
const run = (program, payload, envFile) =>
  new Promise((resolve) => {
    const env = { ...process.env, SAGE_VERIFY_ENV_FILE: envFile ?? "" };
    const child = execFile(
      program,
      { env, timeout: PATIENCE[program], killSignal: "SIGKILL", windowsHide: true },
      (error, stdout) => resolve(error ? JSON.stringify({ missing: error.code === "ENOENT" }) : stdout),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((stdout) => JSON.parse(stdout) ?? {})
    .catch(() => ({}));

/** A new file for `BASH_ENV`, unless the shell is not bash or the user has one. */
const newEnvFile = () => {
  if (basename(process.env.SHELL ?? "bash") !== "bash" || process.env.BASH_ENV) return undefined;
  try {
    const dir = mkdtempSync(join(tmpdir(), "sage-verify-"));
    process.once("exit", () => rmSync(dir, { recursive: true, force: true }));
    // It is for the agent's own shell, and not for the scripts which that starts.
    writeFileSync(join(dir, "env.sh"), "unset BASH_ENV\n");
    // Bash expands the name.
    return /[$`\\]/.test(dir) ? undefined : join(dir, "env.sh");
  } catch {
    return undefined;
  }
};

/** @type {import("@opencode-ai/plugin").Plugin} */
export const SageVerify = async ({ client, directory }) => {
  /** Each session's topmost parent, or itself. @type {Map<string, string>} */
  const roots = new Map();
  /** The sessions whose start the tracker has heard of, with their env files. @type {Map<string, string | undefined>} */
  const started = new Map();
  /** Text for the agent that waits for a prompt or a tool result. @type {Map<string, string[]>} */
  const waiting = new Map();

  /** @type {(id: string) => Promise<string>} */
  const rootOf = async (id) => {
    if (!roots.has(id)) {
      const session = await client.session.get({ path: { id } }).catch(() => undefined);
      const parent = session?.data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id) ?? id;
  };

  /**
   * @param {typeof GATE | typeof TRACKER} program
   * @param {string} id The session.
   * @param {{ hook: string } & Record<string, unknown>} event
   */
  const forward = async (program, id, event) => {
    const session = await rootOf(id);
    const answer = await run(program, { input: {}, ...event, session, directory }, started.get(session));
    if (answer.context) waiting.set(id, [...(waiting.get(id) ?? []), answer.context]);
    const isNews = answer.missing && event.hook === "session.created";
    const message = isNews ? MISSING : answer.systemMessage;
    if (message) {
      client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    }
    return answer.decision === "block" ? answer.reason : undefined;
  };

  /** @param {string} id */
  const takeWaiting = (id) => {
    const texts = waiting.get(id) ?? [];
    waiting.delete(id);
    return texts;
  };

  /** @param {string} id */
  const endOfTurn = async (id) => {
    const messages = await client.session.messages({ path: { id }, query: { limit: 1 } });
    const last = messages.data?.at(-1);
    if (last?.info.role !== "assistant") return;
    const message = last.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
    // A turn that the person cancelled or cut short has an error, or never came to a stop.
    const { error, finish, mode: agent, providerID, modelID } = last.info;
    const failed = Boolean(error) || !finish || finish === "tool-calls";
    const text = await forward(GATE, id, { hook: "session.idle", message, failed });
    if (!text) return;
    await client.session.promptAsync({
      path: { id },
      body: { agent, model: { providerID, modelID }, parts: [{ type: "text", text }] },
    });
  };

  return {
    "chat.message": async (input, output) => {
      const id = input.sessionID;
      if ((await rootOf(id)) !== id) return;
      // opencode's own start event cannot carry text, and skips a session that is resumed.
      if (!started.has(id)) {
        started.set(id, newEnvFile());
        await forward(TRACKER, id, { hook: "session.created" });
      }
      const parts = output.parts.filter((part) => part.type === "text");
      await forward(TRACKER, id, { hook: "chat.message", input, output: { parts } });
      const last = output.parts.at(-1);
      if (!last) return;
      for (const [index, text] of takeWaiting(id).entries()) {
        const place = { id: `${last.id}${index}`, sessionID: id, messageID: last.messageID };
        output.parts.push({ ...place, type: "text", text, synthetic: true });
      }
    },

    "tool.execute.before": async (input, output) => {
      if (!isWatched(input.tool)) return;
      const event = { hook: "tool.execute.before", input, output };
      const refusal = await forward(GATE, input.sessionID, event);
      if (refusal) throw new Error(refusal);
      await forward(TRACKER, input.sessionID, event);
    },

    "tool.execute.after": async (input, output) => {
      if (!isWatched(input.tool)) return;
      await forward(TRACKER, input.sessionID, { hook: "tool.execute.after", input, output });
      // An MCP server's result has no such text, so ours waits for the next.
      if (typeof output.output !== "string") return;
      for (const text of takeWaiting(input.sessionID)) output.output += `\n\n${text}`;
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      const session = (env.SAGE_VERIFY_OPENCODE_SESSION = await rootOf(sessionID));
      const envFile = started.get(session);
      if (envFile && !env.BASH_ENV) env.BASH_ENV = envFile;
    },

    event: async ({ event }) => {
      if (event.type !== "session.idle" && event.type !== "session.compacted") return;
      const id = event.properties.sessionID;
      if ((await rootOf(id)) !== id) return;
      if (event.type === "session.idle") await endOfTurn(id).catch(() => {});
      else await forward(TRACKER, id, { hook: "session.created" });
    },
  };
};
