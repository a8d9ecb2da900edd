// Written by `carryover setup`. Delete this line to keep your own changes.
// It passes the client's events to `carryover hook`, named and shaped as Claude Code's are.
import { execFile } from "node:child_process"

const { command, events } = SETUP_FILLS_THIS_IN

// The hook's answer. If Carryover is broken or gone it is empty, and the client carries on.
function hook(name, fields) {
  const { tools, seconds } = events[name]
  if (tools && !new RegExp(`^(${tools})$`).test(fields.tool_name)) return Promise.resolve({})
  return new Promise((resolve) => {
    const how = { timeout: seconds * 1000, windowsHide: true }
    const child = execFile(command[0], command.slice(1), how, (_, output) => resolve(output))
    child.stdin?.on("error", () => {})
    child.stdin?.end(JSON.stringify({ hook_event_name: name, ...fields }))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}
