// What holding a message has in common on both hosts.

import { kept } from "./kept.js"

/** @import { InboxAction, InboxEvent, ModeSwitch, Prompt, SessionId } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/** @type {Set<InboxLink>} One for each directory that this process serves. */
const links = kept("inbox links", new Set())
/** @type {Map<string, { session: SessionId, switched: ModeSwitch }>} The latest of each project. */
const switches = kept("mode switches", new Map())

/** The way between the engine and a host's waiting messages. */
export class InboxLink {
  /** @type {Set<SessionId>} Sessions whose messages should follow a completed turn. */
  flowing = new Set()
  /** @type {Promise<unknown>} Asking can take two calls, and no message may overtake another. */
  #lastAsked = Promise.resolve()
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
      started: () => this.#tellSwitches(),
      stopped: () => this.#stops++,
      output: (output) => {
        if (output.type !== "inbox") return
        const { session, action } = output
        if ("switch" in action) this.#spread(session, action.switch)
        else if (!("flowing" in action)) guarded(session, action)
        else if (action.flowing) this.flowing.add(session)
        else this.flowing.delete(session)
      },
    })
    shim.sessions.listen((session, event) => event === "deleted" && this.flowing.delete(session))
    links.add(this)
    shim.onDispose(() => links.delete(this))
    this.#tellSwitches()
  }

  /**
   * Whether the message has to wait.
   * @param {Prompt} prompt
   * @param {object} [whole] All of the message, which the engine gets only if it has to store it.
   */
  async holds(prompt, whole) {
    const asked = this.#lastAsked.then(async () => {
      const first = await this.#ask(prompt)
      if (first !== "needsContent") return { verdict: first }
      // Wrapped, so that the next message does not wait while this one is written to the disk.
      return { verdict: this.#ask({ ...prompt, content: JSON.stringify(whole) }) }
    })
    this.#lastAsked = asked.catch(() => {})
    const { verdict } = await asked
    return (await verdict) === "hold"
  }

  /**
   * @param {SessionId} session
   * @param {InboxEvent} inbox
   */
  tell(session, inbox) {
    this.#shim.sessions.emit(session, { inbox })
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

  /**
   * @param {SessionId} session
   * @param {ModeSwitch} switched
   */
  #spread(session, switched) {
    switches.set(switched.project, { session, switched })
    for (const link of links) link.tell(session, { switched })
  }

  #tellSwitches() {
    for (const { session, switched } of switches.values()) this.tell(session, { switched })
  }
}
