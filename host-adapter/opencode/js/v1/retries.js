// V1 has no retry hook, and alone knows which failures it retries. So a retry is judged as it starts.

import { Deliberate } from "../shim.js"

/** @import { Requests } from "../requests.js" */
/** @import { ShimV1 } from "./shim.js" */

const UNFINISHED = "The reply broke off."

/** @typedef {{ agent: string, retries: number, failure?: string, calledTool?: boolean }} Attempt */
/** @typedef {{ sessionID: string }} About */

/**
 * @param {ShimV1} shim
 * @param {Requests} requests
 */
export function serveRetries(shim, requests) {
  /** @type {Map<string, Attempt>} Each running session's latest request. */
  const attempts = new Map()
  shim.sessions.onRunEnd((session) => attempts.delete(session))

  shim.on("session.status", (/** @type {About & { status: { type: string, message: string } }} */ event) => {
    const attempt = attempts.get(event.sessionID)
    if (attempt && event.status.type === "retry") attempt.failure = event.status.message
  })
  // After a reply that just breaks off, V1 asks again at once and without limit, but does not call it a retry.
  shim.on(
    "message.part.updated",
    (/** @type {{ part: About & { type: string, reason?: string } }} */ { part }) => {
      const attempt = attempts.get(part.sessionID)
      if (!attempt) return
      if (part.type === "tool") attempt.calledTool = true
      if (part.type === "step-finish" && part.reason === "unknown" && !attempt.calledTool)
        attempt.failure = UNFINISHED
    },
  )

  shim.hook("chat.headers", async (/** @type {About & { agent: string }} */ { sessionID, agent }) => {
    if (agent === "title") return
    const last = attempts.get(sessionID)
    const attempt = { agent, retries: 0 }
    attempts.set(sessionID, attempt)
    if (last?.failure === undefined || last.agent !== agent) return
    attempt.retries = last.retries + 1
    const refusal = await requests.refusal(sessionID, attempt.retries, last.failure)
    if (refusal) throw new Deliberate(new Error(refusal))
  })
}
