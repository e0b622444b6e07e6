// What holding a message has in common on both hosts: asking the engine, and keeping its standing orders.

/** @import { InboxAction, InboxEvent, Prompt, SessionId, StandingOrder } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/** The way between the engine and a host's held messages. */
export class InboxLink {
  /** @type {Promise<unknown>} Asking can take two calls, and no message may overtake another. */
  #lastAsked = Promise.resolve()
  #stops = 0
  #shim

  /**
   * @param {Shim} shim
   * @param {Map<SessionId, StandingOrder>} orders The latest of each session that has held messages.
   * @param {(session: SessionId, action: InboxAction) => unknown} act
   */
  constructor(shim, orders, act) {
    this.#shim = shim
    this.orders = orders
    const guarded = shim.guard("inbox", act)
    shim.engine.listen({
      stopped: () => this.#stops++,
      output: (output) => {
        if (output.type === "inbox") guarded(output.session, output.action)
        else if (output.type === "order" && output.order) orders.set(output.session, output.order)
        else if (output.type === "order") orders.delete(output.session)
      },
    })
    shim.sessions.onRunEnd((session, how) => {
      const order = orders.get(session)
      if (how === "deleted") orders.delete(session)
      else if (order && how !== "completed") order.isPaused = true
    })
  }

  /**
   * Whether the message has to wait.
   * @param {Prompt} prompt
   */
  async holds(prompt) {
    const asked = this.#lastAsked.then(() => this.#ask(prompt))
    this.#lastAsked = asked
    const isHeld = (await asked) === "hold"
    const order = this.orders.get(prompt.session.id)
    if (!isHeld && order?.resumesAtPrompt) order.isPaused = false
    return isHeld
  }

  /**
   * @param {SessionId} session
   * @param {InboxEvent} inbox
   */
  tell(session, inbox) {
    this.#shim.sessions.emit(session, { inbox })
  }

  /** Tells a new engine which queues were running. Call it once that has been told of the messages. */
  reportOrders() {
    for (const [session, order] of this.orders) if (!order.isPaused) this.tell(session, "lineupStands")
  }

  /**
   * If the engine dies over the question, the next one is asked.
   * @param {Prompt} prompt
   */
  async #ask(prompt) {
    const { engine } = this.#shim
    const stops = this.#stops
    const verdict = await engine.ask("prompt", prompt)
    return stops === this.#stops ? verdict : engine.ask("prompt", prompt)
  }
}
