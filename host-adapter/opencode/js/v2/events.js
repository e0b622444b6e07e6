// V2's events as the adapter's.

import { usageOf } from "../accounting.js"
import { kept } from "../kept.js"

/** @import { Amounts } from "../accounting.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string }} About */

/** @param {ShimV2} shim */
export async function relayEvents(shim) {
  const { sessions } = shim
  /**
   * @template {About} Data
   * @param {string} type
   * @param {(id: string, data: Data) => void} handler
   */
  const onOurs = (type, handler) =>
    shim.on(type, (/** @type {Data} */ data) => sessions.has(data.sessionID) && handler(data.sessionID, data))

  onOurs("session.execution.started", (id) => sessions.setBusy(id))
  onOurs("session.execution.succeeded", (id) => sessions.setIdle(id, "completed"))
  onOurs("session.execution.failed", (id) => sessions.setIdle(id, "failed"))
  onOurs("session.execution.interrupted", (id) => sessions.setIdle(id, "aborted"))
  // A run that began before this shim was loaded, or without a prompt, shows only in its steps.
  onOurs("session.step.started", (id) => sessions.setBusy(id))
  onOurs(
    "session.compaction.ended",
    (id, /** @type {About & { tokens?: Amounts, cost?: number }} */ summary) => {
      if (summary.tokens) sessions.emit(id, { summarised: usageOf(summary) })
      sessions.emit(id, "compacted")
    },
  )
  onOurs(
    "session.step.ended",
    (id, /** @type {About & { assistantMessageID: string, tokens?: Amounts, cost?: number }} */ step) =>
      sessions.emit(id, { stepEnded: { message: step.assistantMessageID, usage: usageOf(step) } }),
  )
  // Like a deletion, a fork may concern a session of an earlier run.
  shim.on("session.forked", (/** @type {About & { parentID: string }} */ { sessionID, parentID }) =>
    sessions.emit(sessionID, { forked: { sources: [parentID] } }),
  )
  // A session of an earlier run may have left data behind.
  shim.on("session.deleted", (/** @type {About} */ { sessionID }) => sessions.emit(sessionID, "deleted"))

  carryOverRuns(shim)

  await shim.hook("prompt", (/** @type {About} */ { sessionID }) => {
    sessions.note(sessionID)
    sessions.emit(sessionID, "prompted")
  })
}

/**
 * V2 reloads a plugin even in the middle of a run, and tells the new one nothing of what went before.
 * @param {ShimV2} shim
 */
function carryOverRuns(shim) {
  const { ctx, sessions } = shim
  const running = kept(`running in ${ctx.location.directory}`, /** @type {Set<string>} */ (new Set()))
  sessions.listen((id, event) => event === "busy" && running.add(id))
  sessions.onRunEnd((id) => running.delete(id))
  const runs = /** @type {{ wait(call: About): Promise<unknown> }} */ (/** @type {unknown} */ (ctx.session))
  for (const sessionID of running) {
    sessions.setBusy(sessionID)
    // The run may have ended between the two shims. Otherwise its own event comes first, with the outcome.
    const ended = () => sessions.setIdle(sessionID, "completed")
    runs.wait({ sessionID }).then(ended, ended)
  }
}
