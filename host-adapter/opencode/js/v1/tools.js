// The plugins' tools on V1, and their say in the calls of others.

import { checkCall, runTool } from "../calls.js"
import { Recent } from "../recent.js"

/** @import { ShimV1 } from "./shim.js" */

/** @typedef {{ sessionID: string, callID: string, agent?: string }} Caller */

const MAX_RESULTS_IN_FLIGHT = 64

/** @param {ShimV1} shim */
export function serveTools(shim) {
  if (shim.uses("vetoCall")) {
    shim.hook(
      "tool.execute.before",
      async (/** @type {Caller & { tool: string }} */ call, /** @type {{ args: unknown }} */ { args }) =>
        checkCall(shim, {
          session: await shim.sessions.describe(call.sessionID),
          name: call.tool,
          input: args ?? {},
        }),
    )
  }
  const { tools } = shim.manifest
  if (tools.length === 0) return
  /** @type {Recent<string>} V1 cuts a long result, but not what is put back after the call. */
  const whole = new Recent(MAX_RESULTS_IN_FLIGHT)
  const keyOf = (/** @type {Caller} */ caller, /** @type {string} */ tool, /** @type {unknown} */ input) =>
    JSON.stringify([caller.sessionID, caller.callID, tool, input])

  const definitions = tools.map(({ name, description, input: schema }) => {
    const execute = async (/** @type {unknown} */ input, /** @type {Caller} */ caller) => {
      const session = await shim.sessions.describe(caller.sessionID, caller.agent)
      const text = await runTool(shim, { session, name, input: input ?? {} })
      whole.use(keyOf(caller, name, input), () => text)
      return text
    }
    return [name, { description, args: schema.properties ?? {}, execute }]
  })
  shim.hooks.tool = Object.fromEntries(definitions)

  // From `args` alone, V1 would call every argument required.
  shim.hook(
    "tool.definition",
    (/** @type {{ toolID: string }} */ { toolID }, /** @type {{ jsonSchema: object }} */ output) => {
      const tool = tools.find(({ name }) => name === toolID)
      if (tool) output.jsonSchema = tool.input
    },
  )

  shim.hook(
    "tool.execute.after",
    (
      /** @type {Caller & { tool: string, args: unknown }} */ call,
      /** @type {{ output: string, metadata?: { truncated?: boolean } }} */ result,
    ) => {
      if (whole.size === 0) return
      const key = keyOf(call, call.tool, call.args)
      const text = whole.get(key)
      whole.delete(key)
      if (text !== undefined && result.metadata?.truncated)
        Object.assign(result, { output: text, metadata: {} })
    },
  )
}
