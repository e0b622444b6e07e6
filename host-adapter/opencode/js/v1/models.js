// What V1 knows of a model, and when it compacts a session of that model.

import { modelFinder } from "../accounting.js"

/** @import { Compaction } from "../protocol.js" */
/** @import { Config, ModelRecord } from "./host.js" */
/** @import { ShimV1 } from "./shim.js" */

// V1's own constants.
const LONGEST_REPLY = 32_000
const MOST_RESERVED = 20_000
const TAIL = { least: 2000, most: 15_000, share: 0.25 }

/** @param {ShimV1} shim */
export function modelsOf(shim) {
  /** @type {Config["compaction"]} */
  let settings
  shim.hook("config", (/** @type {Config} */ config) => {
    settings = config.compaction
  })
  return modelFinder(shim, async (provider, id) => {
    const { data } = await shim.client.config.providers()
    const record = data?.providers.find((each) => each.id === provider)?.models[id]
    if (!record) return undefined
    const { api, limit, cost, options, capabilities } = record
    return {
      wireId: api?.id,
      package: api?.npm,
      limit,
      tiers: cost && [cost, ...(cost.tiers ?? [])],
      cacheTtl: options?.cacheControl?.ttl ?? options?.promptCacheRetention,
      needsReasoning: typeof capabilities?.interleaved === "object",
      compaction: compactionOf(limit, settings),
    }
  })
}

/**
 * @param {ModelRecord["limit"]} limit
 * @param {Config["compaction"]} settings
 * @returns {Compaction | undefined}
 */
function compactionOf({ context, input, output } = {}, settings = {}) {
  if (!context || settings.auto === false) return undefined
  const reply = Math.min(output || LONGEST_REPLY, LONGEST_REPLY)
  const room = input ? input - (settings.reserved ?? Math.min(MOST_RESERVED, reply)) : context - reply
  const tail = settings.preserve_recent_tokens ?? Math.min(TAIL.most, Math.max(TAIL.least, room * TAIL.share))
  return room > 0 ? { atTokens: Math.floor(room), keepsTokens: Math.floor(tail), isCached: false } : undefined
}
