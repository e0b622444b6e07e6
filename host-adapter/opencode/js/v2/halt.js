// V2 goes on to its next queued message after a failed turn, a dismissed question or a refused permission.
// Only an interrupt in the same tick stops it, which leaves no time to ask the engine.

/** @import { InboxLink } from "../prompts.js" */
/** @import { SessionId } from "../protocol.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string, error?: { type: string, message: string } }} Failure */
/** @typedef {{ sessionID: string, decision?: { retry: boolean } }} RetryEvent */

/** A reload aborts a tool call in the same way, but the turn goes on. Only the wording tells them apart. */
const BY_THE_USER = /^The user (declined|dismissed) /

/**
 * @param {ShimV2} shim
 * @param {InboxLink} link
 * @param {(session: SessionId) => boolean} hasQueue
 */
export async function haltQueueAfterFailure(shim, link, hasQueue) {
  /** @type {Map<SessionId, RetryEvent>} Kept whole, since a later hook may still change the decision. */
  const retries = new Map()
  /** @type {Set<SessionId>} Sessions in whose current step the user said no. */
  const refused = new Set()
  const halt = (/** @type {SessionId} */ sessionID) =>
    hasQueue(sessionID) && shim.ctx.session.interrupt({ sessionID })

  await shim.hook("retry", (/** @type {RetryEvent} */ event) => retries.set(event.sessionID, event))
  shim.on("session.retry.scheduled", (/** @type {Failure} */ { sessionID }) => retries.delete(sessionID))
  shim.on("session.tool.failed", (/** @type {Failure} */ { sessionID, error }) => {
    if (error?.type === "aborted" && BY_THE_USER.test(error.message)) refused.add(sessionID)
  })
  // A no that did not end its step must not halt a later one that is retried.
  shim.on("session.step.started", (/** @type {Failure} */ { sessionID }) => refused.delete(sessionID))
  shim.on("session.step.failed", (/** @type {Failure} */ { sessionID, error }) => {
    // A stream that was cut fails its step, but is retried.
    const isRetried = retries.get(sessionID)?.decision?.retry
    retries.delete(sessionID)
    if (refused.delete(sessionID)) return halt(sessionID)
    if (isRetried || error?.type === "aborted" || !hasQueue(sessionID)) return
    link.tell(sessionID, "turnFailing")
    return halt(sessionID)
  })
  // Some failures, such as an unknown model, come before any step.
  shim.on("session.execution.failed", (/** @type {Failure} */ { sessionID }) => {
    retries.delete(sessionID)
    return halt(sessionID)
  })
}
