// What holding a message has in common on both hosts.

/** @import { InboxAction, InboxEvent, Prompt, SessionId } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/** The way between the engine and a host's waiting messages. */
export class InboxLink {
  /** @type {Set<SessionId>} Sessions whose messages should follow a completed turn. */
  flowing = new Set()
  #stops = 0
  #shim

  /**
   * @param {Shim} shim
   * @param {(session: SessionId, action: InboxAction) => unknown} act
   */
  constructor(shim, act) {
    this.#shim = shim
    const guarded = shim.guard("inbox", act)
    shim.engine.listen({
      stopped: () => this.#stops++,
      output: (output) => {
        if (output.type !== "inbox") return
        const { session, action } = output
        if (!("flowing" in action)) guarded(session, action)
        else if (action.flowing) this.flowing.add(session)
        else this.flowing.delete(session)
      },
    })
    shim.sessions.listen((session, event) => event === "deleted" && this.flowing.delete(session))
  }

  /**
   * Whether the message has to wait. If the engine dies over the question, the next one is asked.
   * @param {Prompt} prompt
   */
  async holds(prompt) {
    const { engine } = this.#shim
    const stops = this.#stops
    const verdict = await engine.ask("prompt", prompt)
    return (stops === this.#stops ? verdict : await engine.ask("prompt", prompt)) === "hold"
  }

  /**
   * @param {SessionId} session
   * @param {InboxEvent} inbox
   */
  tell(session, inbox) {
    this.#shim.sessions.emit(session, { inbox })
  }
}
