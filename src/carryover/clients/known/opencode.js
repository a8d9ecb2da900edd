const options = process.argv.slice(2)
const isScripted = options.includes("run") && !options.some((o) => /^(-i|--interactive)$/.test(o))

function typedIn({ parts }) {
  const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
  return typed.map((part) => part.text).join("\n\n")
}

export const Carryover = async ({ client, directory }) => {
  const sessions = new Map()

  // A subagent has a session of its own here, which hooks know as an agent of the user's session.
  async function identify(id) {
    const found = await client.session.get({ path: { id } }).catch(() => undefined)
    const parent = found?.data?.parentID
    if (!parent) return { session_id: id, cwd: found?.data?.directory ?? directory }
    return { ...(await sessionOf(parent).identity), agent_id: id }
  }

  // A fork has its parent's, whose private words the agent may still repeat.
  async function promptsOf(id) {
    const found = await client.session.messages({ path: { id } }).catch(() => undefined)
    return (found?.data ?? []).filter(({ info }) => info.role === "user").map(typedIn)
  }

  function sessionOf(id) {
    // `start` is why it is due a briefing. Only what it hasn't had yet is given on "resume".
    if (!sessions.has(id)) sessions.set(id, { identity: identify(id), start: "resume" })
    return sessions.get(id)
  }

  // One at a time, so that a session's events are captured in their order.
  function send(session, name, fields) {
    const before = [session.identity, session.last]
    const run = ([identity]) => hook(name, { is_scripted: isScripted, ...identity, ...fields })
    session.last = Promise.all(before).then(run)
    return session.last
  }

  // What to tell the agent now: its briefing, if that is due, and what this event brings.
  async function contextFor(id, name, fields) {
    const session = sessionOf(id)
    const { agent_id } = await session.identity
    const source = session.start
    session.start = undefined
    const start = agent_id ? "SubagentStart" : "SessionStart"
    const briefing = source && send(session, start, { source, earlier_prompts: await promptsOf(id) })
    const answers = await Promise.all([briefing, send(session, name, fields)])
    return answers.flatMap((answer) => answer?.additionalContext ?? []).join("\n\n")
  }

  return {
    // The message that follows holds the command's template, which the user didn't type.
    "command.execute.before": async ({ sessionID, command, arguments: given }) => {
      sessionOf(sessionID).command = `/${command} ${given}`.trim()
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = sessionOf(sessionID)
      const prompt = session.command ?? typedIn({ parts })
      session.command = undefined
      const text = await contextFor(sessionID, "UserPromptSubmit", { prompt })
      if (!text) return
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}c`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const call = { tool_name: tool, tool_input: args }
      const { decision, reason } = await send(sessionOf(sessionID), "PreToolUse", call)
      if (decision) throw new Error(reason)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const { exit, answers } = result?.metadata ?? {}
      const response = tool === "bash" ? { output: result?.output, exit_code: exit } : { answers }
      const call = { tool_name: tool, tool_input: args, tool_response: response }
      // The result of an MCP tool has no text to add to.
      if (typeof result?.output !== "string") return send(sessionOf(sessionID), "PostToolUse", call)
      const text = await contextFor(sessionID, "PostToolUse", call)
      if (text) result.output += `\n\n${text}`
    },

    event: async ({ event: { type, properties } }) => {
      const part = properties?.part
      const session = sessions.get(properties?.sessionID ?? part?.sessionID)
      if (!session) return
      if (type === "message.part.updated" && part.type === "text" && part.time?.end) {
        session.answer = part.text
      } else if (type === "session.compacted") {
        // The last text was the summary.
        Object.assign(session, { start: "compact", answer: undefined })
      } else if (type === "message.removed") {
        // The user has undone a message, which may have held the briefing.
        session.start = "clear"
      } else if (type === "session.idle") {
        send(session, "Stop", { last_assistant_message: session.answer })
        session.answer = undefined
      }
    },

    // OpenCode waits for this as it quits, and not for `event`.
    dispose: async () => {
      const end = async (session) =>
        (await session.identity).agent_id ? session.last : send(session, "SessionEnd")
      await Promise.all([...sessions.values()].map(end))
    },
  }
}
