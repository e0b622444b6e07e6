// Puts the host's attempts to get a reply to the engine, and sends a refused request again when told to.

import { setTimeout } from "node:timers/promises"
import { Deliberate } from "./shim.js"

/** @import { HttpFailure, Model, Session, SessionId } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

const MAX_ERROR_CHARS = 8000
/** How long both hosts wait for a response's headers, unless the user has set another time. */
const HEADER_TIMEOUT_MS = 300_000
/** The share of that time in which a request may be sent again. The rest is the provider's, to answer in. */
const RESEND_SHARE = 0.6

/** @typedef {{ timeout?: number | false, headerTimeout?: number | false }} Timeouts */
/** @typedef {{ response: Response } | { error: unknown }} Result */

/**
 * Returns when the host may ask the model, and throws the error that ends the turn if it may not.
 * @param {Shim} shim
 * @param {{ session: Session, model: Model, work: "step" | "summary" | "aside" }} attempt
 */
export async function checkAttempt(shim, attempt) {
  const direction = await shim.engine.ask("attempt", attempt)
  if (direction && "stop" in direction) throw new Deliberate(new Error(direction.stop))
  if (direction && "delay" in direction) await setTimeout(direction.delay, undefined, { ref: false })
}

/**
 * For how long after its start a request can be sent again without the host's timeouts noticing.
 * @param {Timeouts} timeouts
 */
export function resendWindow({ timeout, headerTimeout } = {}) {
  // A limit on the whole reply would cut short one that began late.
  return timeout ? 0 : Math.floor((headerTimeout || HEADER_TIMEOUT_MS) * RESEND_SHARE)
}

/**
 * @param {() => Promise<Response>} send
 * @returns {Promise<Result>}
 */
export async function resultOf(send) {
  try {
    return { response: await send() }
  } catch (error) {
    return { error }
  }
}

/** @param {Result} result */
export function isFailure(result) {
  return "error" in result || result.response.status >= 400
}

/**
 * Reports a failed request, and sends it again for as long as the engine says.
 * @param {Shim} shim
 * @param {SessionId} session
 * @param {Result} first
 * @param {{ send: () => Promise<Response>, until: number, signal?: AbortSignal | null }} resend
 * @returns {Promise<Result & { hostDelay?: number }>} For the host, with the wait that it should make before a retry.
 */
export async function waitOut(shim, session, first, { send, until, signal }) {
  let result = first
  while (isFailure(result) && !signal?.aborted) {
    const failure = { ...(await describe(result)), freeWaitMs: Math.max(0, until - Date.now()) }
    const direction = await shim.engine.ask("httpFailure", { session, failure })
    if (!direction || "stop" in direction) break
    if ("delay" in direction) return { ...result, hostDelay: direction.delay }
    const isAborted = await setTimeout(direction.resend, false, { signal: signal ?? undefined }).catch(
      () => true,
    )
    if (!isAborted) result = await resultOf(send)
  }
  return result
}

/**
 * @param {Result} result
 * @returns {Promise<Omit<HttpFailure, "freeWaitMs">>}
 */
async function describe(result) {
  if ("error" in result) return { text: wordsOf(result.error).slice(0, MAX_ERROR_CHARS) }
  const { status, headers } = result.response
  const body = await result.response
    .clone()
    .text()
    .catch(() => "")
  return {
    status,
    text: body.slice(0, MAX_ERROR_CHARS),
    retryAfterMs: headers.get("retry-after-ms") ?? undefined,
    retryAfter: headers.get("retry-after") ?? undefined,
  }
}

/**
 * Bun puts a connection's code on the error, and Node on its cause.
 * @param {unknown} error
 */
function wordsOf(error) {
  const causes = /** @type {({ code?: string, message?: string } | undefined)[]} */ ([
    error,
    Object(error).cause,
  ])
  return causes
    .flatMap((cause) => (cause ? [cause.code, cause.message] : []))
    .filter(Boolean)
    .join(": ")
}
