// Tool calls and slash commands, which end the same way on both hosts.

import bundle from "./bundle.js"
import { Deliberate } from "./shim.js"

/** @import { CommandCall, ToolCall } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/**
 * The tool's result. An error thrown here reaches the model, and the turn goes on.
 * @param {Shim} shim
 * @param {ToolCall} call
 */
export async function runTool(shim, call) {
  const output = await shim.engine.ask("tool", call)
  if (!output) throw new Error(`${call.name} is unavailable right now. Try once more, then go on without it.`)
  if ("refusal" in output) throw new Error(output.refusal)
  return output.text
}

/**
 * Stops a call that a plugin refuses. The model gets the reason as the tool's error, and the turn goes on.
 * @param {Shim} shim
 * @param {ToolCall} call
 */
export async function checkCall(shim, call) {
  const { vetoKeywords } = shim.manifest
  const input = JSON.stringify(call.input)
  if (!vetoKeywords.some((keyword) => input.includes(JSON.stringify(keyword).slice(1, -1)))) return
  const reason = await shim.engine.ask("veto", call)
  if (reason) throw new Deliberate(new Error(reason))
}

/**
 * Shows the command's report, or returns what else the engine wants done.
 * @param {Shim} shim
 * @param {CommandCall} call
 */
export async function runCommand(shim, call) {
  shim.showUnseen()
  const output = await shim.engine.ask("command", call)
  if (output && !("report" in output)) return output
  shim.notify(
    output?.report ?? { level: "error", title: bundle.name, text: `/${call.name} is unavailable right now.` },
  )
  return undefined
}
