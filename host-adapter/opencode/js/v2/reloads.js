// V2 reloads a plugin even in the middle of a run, and tells the new one nothing of what went before.

import { processState } from "../shim.js"

/**
 * A value that the shims of one directory hand on to each other. The old one may live until its step ends.
 * @template Value
 * @param {import("./shim.js").ShimV2} shim
 * @param {string} name
 * @param {Value} first
 * @returns {Value}
 */
export function keptThroughReloads(shim, name, first) {
  const state = /** @type {Record<string, unknown>} */ (processState)
  const key = `${name} in ${shim.ctx.location.directory}`
  state[key] ??= first
  return /** @type {Value} */ (state[key])
}
