// Usage and prices, which both hosts spell alike.

/** @import { Prices, Usage } from "./protocol.js" */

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
export function pricesOf(tier) {
  return { ...flatten(tier), aboveTokens: tier.tier?.size ?? 0 }
}
