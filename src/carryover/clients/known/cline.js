// Cline gives a plugin three seconds, and counts any more as a failure.
const PATIENCE_MS = 2500

let session = {}
const agents = new Map()

function agentOf({ agentId, parentAgentId }) {
  const identity = parentAgentId ? { agent_id: agentId } : {}
  if (!agents.has(agentId)) agents.set(agentId, { identity, texts: [], last: Promise.resolve() })
  return agents.get(agentId)
}

async function run(agent, name, fields) {
  const answer = await hook(name, { ...session, ...agent.identity, ...fields })
  if (answer.appendContext) agent.texts.push(answer.appendContext)
  return answer
}

// One at a time, so that an agent's events are captured in their order.
function queue(agent, sent) {
  for (const event of sent) agent.last = agent.last.then(() => run(agent, ...event))
  return agent.last
}

async function inTime(answer) {
  let timer
  const patience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)))
  return Promise.race([answer, patience]).finally(() => clearTimeout(timer))
}

// A text that comes too late for one answer goes with the next.
const textsOf = (agent) => ({ appendContext: agent.texts.splice(0).join("\n\n") || undefined })

async function send(agent, sent) {
  await inTime(queue(agent, sent))
  return textsOf(agent)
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

function ranAs({ query, result, success }) {
  const tool_response = { output: result, exit_code: success ? 0 : 1 }
  return { tool_input: { command: query }, tool_response }
}

function promptsIn(messages) {
  const isTyped = (message) => message.role === "user" && !message.metadata?.displayRole
  return messages.filter(isTyped).map(({ content }) => {
    const text = (content ?? []).map((part) => part.text ?? "").join("\n")
    return text.match(/<user_input[^>]*>(.*)<\/user_input>/s)?.[1] ?? text
  })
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
      const earlier_prompts = promptsIn(snapshot.messages)
      const prompt = ["UserPromptSubmit", { prompt: earlier_prompts.pop() ?? "" }]
      // On "resume" it is given only what it hasn't had yet.
      const briefing = isNew ? [[start, { source: "resume", earlier_prompts }]] : []
      return send(agentOf(snapshot), [...briefing, prompt])
    },

    // Not in the queue, where a guard could come too late.
    async beforeTool({ snapshot, toolCall: { toolName }, input }) {
      const call = { tool_name: toolName, tool_input: argumentsOf(toolName, input) }
      const agent = agentOf(snapshot)
      const answer = await inTime(run(agent, "PreToolUse", call))
      return answer?.skip ? answer : textsOf(agent)
    },

    afterTool({ snapshot, toolCall: { toolName }, input, result }) {
      const hasFailed = result.isError || result.output?.success === false
      // Each of several commands has a result of its own.
      const calls = hasFailed ? []
        : toolName === "run_commands" ? [result.output].flat().map(ranAs)
        : [{ tool_input: argumentsOf(toolName, input) }]
      const sent = calls.map((call) => ["PostToolUse", { tool_name: toolName, ...call }])
      return send(agentOf(snapshot), sent)
    },

    async afterRun({ snapshot, result }) {
      const stop = ["Stop", { last_assistant_message: result.outputText }]
      await inTime(queue(agentOf(snapshot), [stop]))
    },
  },
}
