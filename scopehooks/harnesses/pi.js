export default function (pi) {
  const untold = [];
  const take = () => [...new Set(untold.splice(0))].join("\n");

  const send = async ({ type, reason, toolName, toolCallId, input, isError }, ctx) => {
    const sid = ctx.sessionManager.getSessionId();
    const reply = await ask({ type, reason, toolName, toolCallId, input, isError, sid, cwd: ctx.cwd });
    if (reply.context) untold.push(reply.context);
    return reply;
  };

  for (const type of ["session_start", "agent_start", "agent_end", "session_shutdown"]) {
    pi.on(type, async (event, ctx) => void (await send(event, ctx)));
  }
  pi.on("before_agent_start", async () => {
    const content = take();
    if (content) return { message: { customType: "scopehooks", content, display: false } };
  });
  pi.on("tool_call", async (event, ctx) => {
    const { denial } = await send(event, ctx);
    if (denial) return { block: true, reason: denial };
  });
  pi.on("tool_result", async (event, ctx) => {
    await send(event, ctx);
    const text = take();
    if (text) return { content: [...event.content, { type: "text", text }] };
  });
}
