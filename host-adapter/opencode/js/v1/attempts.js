// V1's attempts to get a reply. It has no retry hook, so the engine is told what a step's events say.

import { checkAttempt } from "../attempts.js"

/** @import { StepEvent, Work } from "../protocol.js" */
/** @import { ShimV1 } from "./shim.js" */

/** @typedef {{ sessionID: string }} About */
/** @typedef {About & { agent: string, model: { providerID: string, id: string } }} Headers */
/** @typedef {About & { type: string, reason?: string, state?: { status: string }, time?: object }} Part */

/** @type {Record<string, Work | undefined>} */
const WORK_OF_AGENT = { title: "aside", compaction: "summary" }

/** @param {ShimV1} shim */
export function serveAttempts(shim) {
  const { sessions, engine } = shim
  const report = (/** @type {string} */ session, /** @type {StepEvent} */ event) =>
    sessions.isBusy(session) && engine.ask("stepEvent", { session, event })

  // This hook runs before each try, and before V1's timeouts start.
  shim.hook("chat.headers", async (/** @type {Headers} */ { sessionID, agent, model }) =>
    checkAttempt(shim, {
      session: await sessions.describe(sessionID),
      model: await shim.modelOf(model.providerID, model.id),
      work: WORK_OF_AGENT[agent] ?? "step",
    }),
  )

  shim.on(
    "session.status",
    (
      /** @type {About & { status: { type: string, attempt: number, message: string } }} */ {
        sessionID,
        status,
      },
    ) => {
      if (status.type === "retry")
        report(sessionID, { retrying: { number: status.attempt, error: status.message } })
    },
  )
  shim.on("message.part.updated", (/** @type {{ part: Part }} */ { part }) => {
    if (part.type === "tool" && part.state?.status === "pending") report(part.sessionID, "calledTool")
    // Only the model's parts have a time.
    if (["text", "reasoning"].includes(part.type) && part.time) report(part.sessionID, "beganReply")
    if (part.type === "step-finish") report(part.sessionID, { finished: { reason: part.reason ?? "" } })
  })
}
