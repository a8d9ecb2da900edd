// Cline gives a plugin three seconds, and counts any more as a failure.
const PATIENCE_MS = 2500

let session = {}
const agents = new Map()

function agentOf({ agentId, parentAgentId }) {
  const identity = parentAgentId ? { agent_id: agentId } : {}
  if (!agents.has(agentId)) agents.set(agentId, { identity, texts: [], last: Promise.resolve() })
  return agents.get(agentId)
}

// An agent's events go one at a time, in their order. A text that comes too late for one answer
// goes with the next.
async function send(agent, sent) {
  let denial, timer
  for (const [name, fields] of sent) {
    agent.last = agent.last.then(async () => {
      const answer = await hook(name, { ...session, ...agent.identity, ...fields })
      if (answer.skip) denial ??= answer
      if (answer.appendContext) agent.texts.push(answer.appendContext)
    })
  }
  await Promise.race([agent.last, new Promise((go) => (timer = setTimeout(go, PATIENCE_MS)))])
  clearTimeout(timer)
  return denial ?? { appendContext: agent.texts.splice(0).join("\n\n") || undefined }
}

// The arguments of one call, in any of the forms that Cline lets a model write them.
function argumentsOf(tool, input) {
  if (tool === "run_commands") {
    const line = (one) => (one?.command ? [one.command, ...(one.args ?? [])].join(" ") : one)
    return { command: [input?.commands ?? input].flat().map(line).join("\n") }
  }
  if (tool !== "read_files") return input
  return { path: [input?.files ?? input?.paths ?? input].flat().map((one) => one?.path ?? one) }
}

function lastPrompt(messages) {
  const isTyped = (message) => message.role === "user" && !message.metadata?.displayRole
  const text = (messages.findLast(isTyped)?.content ?? []).map((part) => part.text ?? "").join("\n")
  return text.match(/<user_input[^>]*>(.*)<\/user_input>/s)?.[1] ?? text
}

export default {
  name: "carryover",
  manifest: { capabilities: ["hooks"] },

  setup(_, context) {
    const cwd = context.cwd ?? context.workspaceInfo?.rootPath
    session = { session_id: context.session?.sessionId, cwd }
  },

  hooks: {
    beforeRun({ snapshot }) {
      const isNew = !agents.has(snapshot.agentId)
      const start = snapshot.parentAgentId ? "SubagentStart" : "SessionStart"
      // On "resume" it is given only what it hasn't had yet.
      const briefing = isNew ? [[start, { source: "resume" }]] : []
      const prompt = ["UserPromptSubmit", { prompt: lastPrompt(snapshot.messages) }]
      return send(agentOf(snapshot), [...briefing, prompt])
    },

    beforeTool({ snapshot, toolCall: { toolName }, input }) {
      const call = { tool_name: toolName, tool_input: argumentsOf(toolName, input) }
      return send(agentOf(snapshot), [["PreToolUse", call]])
    },

    afterTool({ snapshot, toolCall: { toolName }, input, result }) {
      // Each of several commands has a result of its own.
      const calls = [result.isError ? [] : result.output].flat().flatMap((one) => {
        if (toolName !== "run_commands") return []
        const tool_response = { output: one.result, exit_code: one.success ? 0 : 1 }
        return [{ tool_input: { command: one.query }, tool_response }]
      })
      if (toolName !== "run_commands" && !result.isError && result.output?.success !== false) {
        calls.push({ tool_input: argumentsOf(toolName, input) })
      }
      const sent = calls.map((call) => ["PostToolUse", { tool_name: toolName, ...call }])
      return send(agentOf(snapshot), sent)
    },

    async afterRun({ snapshot, result }) {
      const agent = agentOf(snapshot)
      const late = await send(agent, [["Stop", { last_assistant_message: result.outputText }]])
      if (late.appendContext) agent.texts.push(late.appendContext)
    },
  },
}
