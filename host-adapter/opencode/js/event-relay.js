// Passes events on to the engine. What was spent is repeated until an engine has heard it, or budgets would miss it.

/** @import { Engine } from "./engine.js" */
/** @import { Event, SessionId } from "./protocol.js" */

/** Far more steps than fit in the longest pause between two engines. */
const MAX_UNHEARD = 10_000

/** @typedef {{ session: SessionId, event: Event }} Report */

export class EventRelay {
  /** @type {Set<Report>} */
  #unheard = new Set()
  #stops = 0
  #engine

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine
    engine.listen({
      stopped: () => this.#stops++,
      started: () => {
        for (const report of this.#unheard) this.#ask(report)
      },
    })
  }

  /**
   * @param {SessionId} session
   * @param {Event} event
   */
  send(session, event) {
    const report = { session, event }
    const isUsage = typeof event === "object" && ("stepEnded" in event || "summarised" in event)
    if (isUsage && this.#unheard.size < MAX_UNHEARD) this.#unheard.add(report)
    // The deletion follows the usage, which would otherwise bring the session's files back.
    if (event === "deleted" && this.#unheard.size > 0) this.#unheard.add(report)
    this.#ask(report)
  }

  /** @param {Report} report */
  async #ask(report) {
    if (!this.#engine.isRunning) return
    const stops = this.#stops
    await this.#engine.ask("event", report)
    if (stops === this.#stops) this.#unheard.delete(report)
  }
}
