// Written by `carryover setup`. Delete this line to keep your own changes.
// It passes OpenCode's events to `carryover hook`, named and shaped as Claude Code's are.
import { execFile } from "node:child_process"

const { command, events } = SETUP_FILLS_THIS_IN

const options = process.argv.slice(2)
const isScripted = options.includes("run") && !options.some((o) => /^(-i|--interactive)$/.test(o))

// The hook's answer. If Carryover is broken or gone it is empty, and OpenCode carries on.
function hook(name, fields) {
  const { tools, seconds } = events[name]
  if (tools && !new RegExp(`^(${tools})$`).test(fields.tool_name)) return Promise.resolve({})
  return new Promise((resolve) => {
    const how = { timeout: seconds * 1000, windowsHide: true }
    const child = execFile(command[0], command.slice(1), how, (_, output) => resolve(output))
    child.stdin?.on("error", () => {})
    child.stdin?.end(JSON.stringify({ hook_event_name: name, is_scripted: isScripted, ...fields }))
  })
    .then(JSON.parse)
    .catch(() => ({}))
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

  function sessionOf(id) {
    // `start` is why it is due a briefing. Only what it hasn't had yet is given on "resume".
    if (!sessions.has(id)) sessions.set(id, { identity: identify(id), start: "resume" })
    return sessions.get(id)
  }

  // One at a time, so that a session's events are captured in their order.
  function send(session, name, fields) {
    const before = [session.identity, session.last]
    session.last = Promise.all(before).then(([identity]) => hook(name, { ...identity, ...fields }))
    return session.last
  }

  // What to tell the agent now: its briefing, if that is due, and what this event brings.
  async function contextFor(id, name, fields) {
    const session = sessionOf(id)
    const { agent_id } = await session.identity
    const source = session.start
    session.start = undefined
    const start = agent_id ? "SubagentStart" : "SessionStart"
    const briefing = source && send(session, start, { source })
    const answers = await Promise.all([briefing, send(session, name, fields)])
    return answers.flatMap((answer) => answer?.additionalContext ?? []).join("\n\n")
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      const prompt = typed.map((part) => part.text).join("\n\n")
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
      const ran = { output: result?.output, exit_code: result?.metadata?.exit }
      const call = { tool_name: tool, tool_input: args, tool_response: tool === "bash" ? ran : {} }
      // The result of an MCP tool has no text to add to.
      if (typeof ran.output !== "string") return send(sessionOf(sessionID), "PostToolUse", call)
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
