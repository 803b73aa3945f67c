export const Scopehooks = async ({ directory }) => {
  const parents = new Map();
  const greetings = new Map();
  const untold = new Map();
  const roots = new Set();
  let events = Promise.resolve(); // opencode does not wait for these, so each call does

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const take = (id) => [untold.get(id), untold.delete(id)][0];
  const send = async (id, hook, input, output) => {
    roots.add(rootOf(id));
    const reply = await ask({ hook, input, output, cwd: directory, root: rootOf(id) });
    if (reply.context) untold.set(id, [untold.get(id), reply.context].filter(Boolean).join("\n"));
    return reply;
  };

  return {
    event: async ({ event }) => {
      const { info, part, sessionID } = event.properties ?? {};
      if (event.type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      const hasFailed = event.type === "message.part.updated" && part?.type === "tool" && part.state?.status === "error";
      if (!hasFailed && event.type !== "session.created" && event.type !== "session.idle") return;
      events = events.then(async () => {
        await send(sessionID, "event", event);
        if (event.type === "session.created") greetings.set(sessionID, take(sessionID));
      });
      await events;
    },
    "chat.message": async ({ sessionID }) => {
      await events;
      await send(sessionID, "chat.message", { sessionID });
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      await events;
      if (greetings.get(sessionID)) output.system.push(greetings.get(sessionID));
    },
    "shell.env": async ({ sessionID }, output) => {
      if (!sessionID) return; // a person's terminal
      output.env.SCOPEHOOKS_OPENCODE_SESSION = sessionID;
      output.env.SCOPEHOOKS_OPENCODE_ROOT = rootOf(sessionID);
    },
    "tool.execute.before": async (input, output) => {
      await events;
      const { denial } = await send(input.sessionID, "tool.execute.before", input, output);
      if (denial) throw new Error(denial);
    },
    "tool.execute.after": async (input, output) => {
      await send(input.sessionID, "tool.execute.after", input);
      // An MCP tool's result has another shape, so what there is to tell waits for the next call.
      if (typeof output?.output === "string" && untold.has(input.sessionID)) output.output += `\n\n${take(input.sessionID)}`;
    },
    dispose: async () => {
      await events;
      for (const sessionID of [...roots]) await send(sessionID, "dispose", { sessionID });
    },
  };
};
