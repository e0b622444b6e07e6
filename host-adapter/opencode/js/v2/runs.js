// When a session's run starts and how it ends, on V2.

import { setTimeout } from "node:timers/promises"
import { processWide } from "../process-wide.js"

/** @import { HostError } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string, error?: HostError }} Ending */

const TOO_LATE = { type: "interrupted", message: "OpenCode began this message before it could be held back." }
const UNHEARD = "The turn ended while OpenCode reloaded the plugin, so how it went is unknown."
/** How far events can lag behind the end of a run. */
const EVENT_PATIENCE_MS = 3000

/** @param {ShimV2} shim */
export function relayRuns(shim) {
  const { sessions } = shim
  /** @type {Map<string, { error?: HostError, isNewTurn?: boolean }>} What has happened since each one's last step. */
  const latest = new Map()
  const reportFailure = (/** @type {string} */ id, /** @type {HostError | undefined} */ error) => {
    // A stream that fails midway has the status of its start.
    const status = error?.status && error.status >= 400 ? error.status : undefined
    sessions.setFailing(id, { status, error: error?.message ?? "" })
  }
  sessions.onRunEnd((id) => [latest, shim.interrupted].map((bySession) => bySession.delete(id)))

  shim.onOurs("session.execution.started", (id) => sessions.setBusy(id))
  // A run that began before this shim was loaded, or without a prompt, shows only in its steps.
  shim.onOurs("session.step.started", (id) => {
    sessions.setBusy(id)
    latest.set(id, { ...latest.get(id), error: undefined })
  })
  for (const event of ["session.tool.failed", "session.step.ended"])
    shim.onOurs(event, (id) => latest.delete(id))
  shim.onOurs("session.step.failed", (id, /** @type {Ending} */ { error }) => {
    if (error?.type !== "aborted") latest.set(id, { error })
  })
  shim.onOurs("session.inbox.delivered", (id) => latest.set(id, { isNewTurn: true }))

  shim.onOurs("session.execution.succeeded", (id) => sessions.setIdle(id, "completed"))
  shim.onOurs("session.execution.failed", (id, /** @type {Ending} */ { error }) => {
    reportFailure(id, error)
    sessions.setIdle(id, "failed")
  })
  shim.onOurs("session.execution.interrupted", (id) => {
    const [ordered, { error, isNewTurn } = {}] = [shim.interrupted.get(id), latest.get(id)]
    const outcome = ordered && isNewTurn ? "failed" : (ordered ?? "aborted")
    if (outcome === "failed") reportFailure(id, isNewTurn ? TOO_LATE : error)
    sessions.setIdle(id, outcome)
  })
  carryOverRuns(shim)
}

/**
 * V2 reloads a plugin even in the middle of a run, and tells the new one nothing of what went before.
 * @param {ShimV2} shim
 */
function carryOverRuns(shim) {
  const { ctx, sessions } = shim
  const running = processWide(`running in ${ctx.location.directory}`, /** @type {Set<string>} */ (new Set()))
  sessions.listen((id, event) => event === "busy" && running.add(id))
  sessions.onRunEnd((id) => running.delete(id))
  const carriedOver = new Set(running)
  sessions.onRunEnd((id) => carriedOver.delete(id))
  for (const sessionID of carriedOver) {
    sessions.setBusy(sessionID)
    // If the run ended between the two shims, no event will tell how, and it may have failed.
    const endUnheard = async () => {
      await setTimeout(EVENT_PATIENCE_MS, undefined, { ref: false })
      if (!carriedOver.has(sessionID)) return
      sessions.setFailing(sessionID, { error: UNHEARD })
      sessions.setIdle(sessionID, "failed")
    }
    ctx.session.wait({ sessionID }).then(endUnheard, endUnheard)
  }
  shim.onDispose(() => carriedOver.clear())
}
