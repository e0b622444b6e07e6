// The descriptions of V1's built-in tools.

import { Descriptions } from "../descriptions.js"
import { jsonSchemaOf } from "./schema.js"

/** @import { Session } from "../protocol.js" */
/** @import { Node } from "./schema.js" */
/** @import { ShimV1 } from "./shim.js" */

/** @typedef {{ description: string, parameters?: { ast?: Node }, jsonSchema?: object }} Definition */

/** V1 defines every tool and only then withholds some, so for a subagent only these are sure to be sent. */
const TOOLS_OF_EVERY_AGENT = ["bash", "glob", "grep", "read", "webfetch"]

/**
 * @param {ShimV1} shim
 * @returns {(session: Session) => number} The tokens that this takes off a session's requests.
 */
export function serveDescriptions(shim) {
  if (!shim.uses("describe")) return () => 0
  const descriptions = new Descriptions(shim.engine)
  /** @type {Map<string, number>} The tokens spared by each tool of the latest step. */
  const spared = new Map()
  let isStepOver = false

  shim.hook(
    "tool.definition",
    async (/** @type {{ toolID: string }} */ { toolID: name }, /** @type {Definition} */ output) => {
      if (isStepOver) spared.clear()
      isStepOver = false
      const schema = output.jsonSchema ?? jsonSchemaOf(output.parameters)
      const [described] = await descriptions.of([
        { name, description: output.description, input: schema ?? {} },
      ])
      if (!described) return
      spared.set(name, described.sparedTokens)
      output.description = described.tool.description
      if (schema) offerSchema(output, described.tool.input)
    },
  )

  return (session) => {
    isStepOver = true
    const sent = session.parent ? TOOLS_OF_EVERY_AGENT : [...spared.keys()]
    return sent.reduce((sum, name) => sum + (spared.get(name) ?? 0), 0)
  }
}

/**
 * V1 prefers a changed `jsonSchema` to `parameters`, so ours gives way if a later plugin sets those.
 * @param {Definition} output
 * @param {object} schema
 */
function offerSchema(output, schema) {
  let { parameters } = output
  const [original, ours] = [output.jsonSchema, structuredClone(schema)]
  output.jsonSchema = ours
  Object.defineProperty(output, "parameters", {
    enumerable: true,
    configurable: true,
    get: () => parameters,
    set(value) {
      if (value !== parameters && output.jsonSchema === ours) output.jsonSchema = original
      parameters = value
    },
  })
}
