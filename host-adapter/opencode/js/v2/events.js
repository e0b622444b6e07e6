// V2's events as the adapter's.

import { usageOf } from "../accounting.js"
import { relayRuns } from "./runs.js"

/** @import { Amounts } from "../accounting.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string }} About */
/** @typedef {About & { tokens?: Amounts, cost?: number }} Billed */

/** @param {ShimV2} shim */
export async function relayEvents(shim) {
  const { sessions } = shim
  relayRuns(shim)

  // A request that failed late has been billed all the same.
  for (const ending of ["ended", "failed"]) {
    shim.onOurs(`session.compaction.${ending}`, (id, /** @type {Billed} */ summary) => {
      if (summary.tokens)
        sessions.emit(id, { summarised: { root: sessions.root(id), usage: usageOf(summary) } })
    })
    shim.onOurs(
      `session.step.${ending}`,
      (id, /** @type {Billed & { assistantMessageID: string }} */ step) => {
        const message = step.assistantMessageID
        if (step.tokens)
          sessions.emit(id, { stepEnded: { message, root: sessions.root(id), usage: usageOf(step) } })
      },
    )
  }
  shim.onOurs("session.compaction.ended", (id) => sessions.emit(id, "compacted"))
  // Like a deletion, a fork may concern a session of an earlier run.
  shim.on("session.forked", (/** @type {About & { parentID: string }} */ { sessionID, parentID }) =>
    sessions.emit(sessionID, { forked: { sources: [parentID] } }),
  )
  // A session of an earlier run may have left data behind.
  shim.on("session.deleted", (/** @type {About} */ { sessionID }) => sessions.emit(sessionID, "deleted"))

  shim.on("session.revert.staged", (/** @type {About} */ { sessionID }) => sessions.emit(sessionID, "undone"))

  relayAsks(shim)

  await shim.hook("prompt", (/** @type {About & { messageID: string }} */ { sessionID, messageID }) => {
    sessions.note(sessionID)
    if (!shim.sending.has(messageID)) sessions.emit(sessionID, "input")
    sessions.emit(sessionID, "prompted")
  })
}

/** @param {ShimV2} shim */
function relayAsks(shim) {
  shim.on(
    "form.created",
    (
      /** @type {{ form: About & { id: string, title?: string, fields: { description?: string }[] } }} */ {
        form,
      },
    ) => {
      const questions = form.fields.flatMap((field) => field.description ?? []).join(" ")
      shim.reportAsked(form, "question", questions || (form.title ?? ""))
    },
  )
  shim.on(
    "permission.asked",
    (/** @type {About & { id: string, action: string, resources: string[] }} */ asked) =>
      shim.reportAsked(asked, "permission", `${asked.action}: ${asked.resources.join(", ")}`),
  )
  for (const event of ["form.replied", "form.cancelled"])
    shim.on(event, (/** @type {{ id: string }} */ { id }) => shim.reportAnswered(id))
  shim.on("permission.replied", (/** @type {{ requestID: string }} */ { requestID }) =>
    shim.reportAnswered(requestID),
  )
}
