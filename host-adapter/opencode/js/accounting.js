// Usage and prices, which both hosts spell alike.

/** @import { Compaction, Model, Prices, Usage } from "./protocol.js" */

/** @typedef {{ input?: number, output?: number, reasoning?: number, cache?: { read?: number, write?: number } }} Amounts */
/** @typedef {Amounts & { tier?: { size: number } }} Tier */

/** @param {Amounts} amounts */
function flatten({ input, output, cache }) {
  return {
    input: input ?? 0,
    output: output ?? 0,
    cacheRead: cache?.read ?? 0,
    cacheWrite: cache?.write ?? 0,
  }
}

/**
 * @param {{ tokens?: Amounts, cost?: number }} step
 * @returns {Usage}
 */
export function usageOf({ tokens = {}, cost = 0 }) {
  return { ...flatten(tokens), reasoning: tokens.reasoning ?? 0, cost }
}

/**
 * @param {Tier} tier
 * @returns {Prices}
 */
function pricesOf(tier) {
  return { ...flatten(tier), aboveTokens: tier.tier?.size ?? 0 }
}

/** @type {Record<string, number>} */
const UNITS_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

/** @param {string} [duration] */
function millisecondsOf(duration = "") {
  const [, count, unit] = /^(\d{1,6})(ms|s|m|h|d)$/.exec(duration) ?? []
  return count ? Number(count) * UNITS_MS[unit] : undefined
}

/**
 * @typedef {object} ModelFacts All that is taken from a host's record of a model, which also holds API keys.
 * @property {string} [wireId]
 * @property {string} [package]
 * @property {{ context?: number, input?: number }} [limit]
 * @property {Tier[]} [tiers]
 * @property {string} [cacheTtl] Such as `1h`.
 * @property {boolean} [needsReasoning]
 * @property {Compaction} [compaction]
 */

/**
 * Describes models, and asks the host about each only until it answers.
 * @param {import("./shim.js").Shim} shim
 * @param {(provider: string, id: string) => Promise<ModelFacts | undefined>} lookUp
 */
export function modelFinder(shim, lookUp) {
  /** @type {Map<string, ModelFacts | undefined>} */
  const found = new Map()
  /** @type {(provider: string, id: string) => Promise<Model>} */
  return async (provider, id) => {
    const key = `${provider}/${id}`
    const facts = found.get(key) ?? (await lookUp(provider, id).catch(shim.logFailure("Looking up a model")))
    found.set(key, facts)
    return {
      provider,
      id,
      wireId: facts?.wireId ?? id,
      package: facts?.package ?? "",
      contextLimit: facts?.limit?.context || undefined,
      inputLimit: facts?.limit?.input || undefined,
      prices: (facts?.tiers ?? []).map(pricesOf),
      cacheTtlMs: millisecondsOf(facts?.cacheTtl),
      needsReasoning: Boolean(facts?.needsReasoning),
      compaction: facts?.compaction,
    }
  }
}
