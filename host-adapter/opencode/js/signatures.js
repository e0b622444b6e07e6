// What providers attach to a reply in order to check its reasoning later. Each route has its own spelling.

/** @typedef {Record<string, Record<string, unknown> | undefined>} Metadata By provider. */

const SIGNATURES = ["signature", "redactedData", "reasoningOpaque"]
const DETAILS = ["reasoning_details", "reasoningDetails"]
/** Routes repeat reasoning on a step's texts and calls, and OpenAI refuses an item's id without its reasoning. */
const TIED_TO_REASONING = [...DETAILS, "reasoningOpaque", "itemId"]

/** @param {Metadata} metadata */
const fieldsOf = (metadata) => Object.values(metadata).flatMap((fields) => Object.entries(fields ?? {}))

/** @param {Metadata} [metadata] */
export function isSignedReasoning(metadata) {
  if (!metadata) return false
  const isSealed = (/** @type {{ signature?: string, data?: string } | null} */ detail) =>
    detail?.signature || detail?.data
  return fieldsOf(metadata).some(([name, value]) =>
    DETAILS.includes(name)
      ? Array.isArray(value) && value.some(isSealed)
      : SIGNATURES.includes(name) && value,
  )
}

/**
 * Whether a tool call is tied to its step's reasoning.
 * @param {Metadata} [metadata]
 */
export function isSignedCall(metadata) {
  if (!metadata) return false
  return fieldsOf(metadata).some(([name]) => /signature|reasoning/i.test(name))
}

/**
 * The metadata of a text or a call whose step has lost its reasoning.
 * @param {Metadata} metadata
 * @returns {Metadata}
 */
export function withoutReasoning(metadata) {
  const untied = (/** @type {Metadata[string]} */ fields) =>
    fields && typeof fields === "object"
      ? Object.fromEntries(Object.entries(fields).filter(([name]) => !TIED_TO_REASONING.includes(name)))
      : fields
  return Object.fromEntries(Object.entries(metadata).map(([provider, fields]) => [provider, untied(fields)]))
}
