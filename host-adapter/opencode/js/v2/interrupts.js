// Carries out the engine's standing orders to interrupt a session, in the tick of the event that they name.

/** @import { SessionId, StandingOrder } from "../protocol.js" */
/** @import { HostError } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string, error?: HostError, finish?: string }} Ending */
/** @typedef {{ sessionID: string, decision?: { retry: boolean } }} RetryEvent */

/** @type {Record<string, object>} */
const FACTS_AFTER = {
  "session.step.started": { calledTool: false },
  "session.tool.input.started": { calledTool: true },
  "session.retry.scheduled": { retry: undefined },
}
const ENDINGS = [
  "session.tool.failed",
  "session.step.failed",
  "session.step.ended",
  "session.execution.failed",
]

/**
 * The first of the order's interrupts that an event calls for.
 * @param {StandingOrder | undefined} order
 * @param {string} event
 * @param {Record<string, unknown>} facts
 */
export function interruptFor(order, event, facts) {
  /** @type {Record<string, unknown>} */
  const known = { ...facts, isPaused: order?.isPaused }
  const holds = (/** @type {[string, string | undefined]} */ [name, pattern]) =>
    new RegExp(`^(?:${pattern})$`, "s").test(String(known[name]))
  return order?.interrupts.find((each) => each.event === event && Object.entries(each.facts).every(holds))
}

/**
 * @param {ShimV2} shim
 * @param {Map<SessionId, StandingOrder>} orders
 */
export async function carryOutInterrupts(shim, orders) {
  /** @type {Map<SessionId, { calledTool?: boolean, retry?: RetryEvent }>} What each running step has done. */
  const steps = new Map()
  const note = (/** @type {SessionId} */ id, /** @type {object} */ facts) =>
    shim.sessions.has(id) && steps.set(id, { ...steps.get(id), ...facts })
  shim.sessions.onRunEnd((id) => steps.delete(id))
  // Kept whole, since a later hook may still change the decision.
  await shim.hook("retry", (/** @type {RetryEvent} */ retry) => note(retry.sessionID, { retry }))

  // A subscription of their own, because among all events these would wait behind a reply's text.
  shim.subscribe([...Object.keys(FACTS_AFTER), ...ENDINGS], (event) => {
    const { sessionID, error, finish } = /** @type {Ending} */ (event.data)
    if (event.type in FACTS_AFTER) return note(sessionID, FACTS_AFTER[event.type])
    const step = steps.get(sessionID)
    const interrupt = interruptFor(orders.get(sessionID), event.type, {
      finish,
      errorType: error?.type,
      errorMessage: error?.message,
      calledTool: Boolean(step?.calledTool),
      isRetried: Boolean(step?.retry?.decision?.retry),
    })
    if (!interrupt) return undefined
    if (event.type !== "session.execution.failed") shim.interrupted.set(sessionID, interrupt.outcome)
    // With `resume`, messages that were meant for the running turn still get their answer.
    return shim.ctx.session.interrupt({ sessionID, resume: interrupt.outcome === "completed" })
  })
}
