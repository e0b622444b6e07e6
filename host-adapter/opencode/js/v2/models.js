// What V2 knows of a model, and when it compacts a session of that model.

import { modelFinder } from "../accounting.js"
import { resendWindow } from "../attempts.js"

/** @import { Compaction } from "../protocol.js" */
/** @import { Ctx, ModelRecord } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

// V2's defaults. It does not show plugins its compaction settings.
const BUFFER = { share: 0.15, least: 16_000 }
/** What stays has its results cropped, so in a small window it is far less than the most. */
const TAIL = { most: 15_000, share: 0.03 }

/** @param {ShimV2} shim */
export function modelsOf(shim) {
  return modelFinder(shim, async (provider, id) => {
    const record = await recordOf(shim.ctx, provider, id)
    if (!record) return undefined
    const { modelID, limit, cost, settings, compatibility } = record
    return {
      wireId: modelID,
      package: record.package,
      limit,
      tiers: cost,
      cacheTtl: settings?.cache?.ttl,
      needsReasoning: Boolean(compatibility?.reasoningField),
      compaction: compactionOf(limit),
    }
  })
}

/**
 * For how long the shim may send one of this model's requests again by itself.
 * @param {Ctx} ctx
 * @param {string} provider
 * @param {string} id
 */
export async function resendWindowOf(ctx, provider, id) {
  const record = await recordOf(ctx, provider, id)
  // Any client but V2's own may have a `fetch` below the hooks, which signs or redirects the request.
  if (!record?.package?.startsWith("@opencode/ai/")) return 0
  const { data } = await ctx.provider.list()
  return resendWindow({ ...data.find((each) => each.id === provider)?.settings, ...record.settings })
}

/**
 * @param {Ctx} ctx
 * @param {string} provider
 * @param {string} id
 */
async function recordOf(ctx, provider, id) {
  const { data } = await ctx.model.list()
  return data.find((each) => each.providerID === provider && each.id === id)
}

/**
 * @param {ModelRecord["limit"]} limit
 * @returns {Compaction | undefined}
 */
function compactionOf({ context, input } = {}) {
  const window = Math.min(context || Infinity, input || Infinity)
  if (window === Infinity) return undefined
  const buffer = Math.max(Math.floor(window * BUFFER.share), window >= 2 * BUFFER.least ? BUFFER.least : 0)
  const keepsTokens = Math.min(TAIL.most, Math.floor(window * TAIL.share))
  return { atTokens: window - buffer, keepsTokens, isCached: true }
}
