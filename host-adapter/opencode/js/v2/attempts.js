// V2's attempts to get a reply, and its retries. These hooks fire for every transport.

import { setTimeout } from "node:timers/promises"
import { checkAttempt } from "../attempts.js"

/** @import { SessionId, Work } from "../protocol.js" */
/** @import { HostError } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string }} About */
/** @typedef {About & { kind: string, model: { providerID: string, id: string } }} ModelRequest */
/** @typedef {About & { attempt: number, error: HostError, decision: { retry: boolean, delay?: number } }} Failure */

const MAX_ERROR_CHARS = 8000
/** A step that overflowed the window never ends, so its successor waits no longer than this. */
const USAGE_PATIENCE_MS = 500

/** @type {Record<string, Work | undefined>} */
const WORK_OF_KIND = { primary: "step", compaction: "summary" }

/** @param {ShimV2} shim */
export async function serveAttempts(shim) {
  const steps = new StepEnds(shim)

  await shim.hook("model.request", async (/** @type {ModelRequest} */ { sessionID, kind, model }) => {
    const work = WORK_OF_KIND[kind] ?? "aside"
    if (work !== "aside") await steps.lastHasEnded(sessionID)
    const session = await shim.sessions.describe(sessionID)
    await checkAttempt(shim, { session, work, model: await shim.modelOf(model.providerID, model.id) })
    if (work === "step") steps.begin(sessionID)
  })

  for (const part of ["text", "reasoning", "tool.input"])
    shim.onOurs(`session.${part}.started`, (session) =>
      shim.engine.ask("stepEvent", { session, event: "beganReply" }),
    )

  await shim.hook("retry", async (/** @type {Failure} */ failure) => {
    const { sessionID: session, attempt, error, decision } = failure
    steps.end(session)
    const direction = await shim.engine.ask("hostRetry", {
      session,
      number: attempt - 1,
      willRetry: decision.retry,
      status: error.status,
      error: error.message,
      body: error.response?.body?.slice(0, MAX_ERROR_CHARS) ?? "",
      retryAfterMs: error.retryAfterMs,
    })
    if (direction && "delay" in direction) failure.decision = { retry: true, delay: direction.delay }
    if (direction && "stop" in direction) {
      failure.decision = { retry: false }
      error.message = direction.stop
    }
  })
}

/** Events lag behind hooks. This lets an attempt wait until the usage of the step before it has been reported. */
class StepEnds {
  /** @type {Map<SessionId, { ended: Promise<unknown>, end(): void }>} */
  #running = new Map()

  /** @param {ShimV2} shim */
  constructor(shim) {
    for (const event of ["session.step.ended", "session.step.failed"])
      shim.on(event, (/** @type {About} */ { sessionID }) => this.end(sessionID))
    shim.sessions.onRunEnd((session) => this.end(session))
  }

  /** @param {SessionId} session */
  begin(session) {
    let end = () => {}
    const ended = new Promise((resolve) => {
      end = () => resolve(undefined)
    })
    this.#running.set(session, { ended, end })
  }

  /** @param {SessionId} session */
  end(session) {
    this.#running.get(session)?.end()
    this.#running.delete(session)
  }

  /** @param {SessionId} session */
  async lastHasEnded(session) {
    const step = this.#running.get(session)
    if (step) await Promise.race([step.ended, setTimeout(USAGE_PATIENCE_MS, undefined, { ref: false })])
  }
}
