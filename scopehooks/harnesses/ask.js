// @ts-nocheck
// Written by scopehooks, which `scopehooks uninstall` undoes. Do not edit.
import { execFile } from "node:child_process";

const COMMANDS = "@commands";
const [SHELL, ...WORDS] =
  process.platform === "win32" ? ["powershell", "-NoProfile", "-Command", COMMANDS.powershell] : ["sh", "-c", COMMANDS.sh];

// Resolves to { denial } or { context } or {}. A fault of ours never stops the agent, and is always told.
function ask(payload) {
  return new Promise((resolve) => {
    const failed = (error) => resolve({ context: `scopehooks: this call was not checked: ${error.message}` });
    try {
      const child = execFile(SHELL, WORDS, { cwd: payload.cwd, timeout: 60000 }, (error, output) => {
        try {
          const reply = JSON.parse(output);
          resolve({ context: reply.systemMessage, ...reply });
        } catch (unread) {
          failed(error ?? unread);
        }
      });
      child.stdin.on("error", () => {}); // it reads nothing where scopehooks is not installed
      child.stdin.end(JSON.stringify(payload));
    } catch (error) {
      failed(error);
    }
  });
}
