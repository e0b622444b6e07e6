// What the shim knows of each session. It outlives the engine, and tells the engine of each change once.

import { Recent } from "./recent.js"

/** @import { Event, Failure, Outcome, Session, SessionId } from "./protocol.js" */

const MAX_SESSIONS = 2000

/** @typedef {{ parent?: SessionId, agent?: string, isBusy?: boolean, lookup?: Promise<unknown> }} Facts */

export class Sessions {
  /** @type {Recent<Facts>} */
  #known = new Recent(MAX_SESSIONS)
  /** @type {((session: SessionId, event: Event) => void)[]} */
  #listeners = []
  #parentOf

  /** @param {(session: SessionId) => Promise<SessionId | undefined>} parentOf Asks the host. */
  constructor(parentOf) {
    this.#parentOf = parentOf
  }

  /** @param {(session: SessionId, event: Event) => void} listener */
  listen(listener) {
    this.#listeners.push(listener)
  }

  /** @param {(session: SessionId, how: Outcome | "deleted") => unknown} listener */
  onRunEnd(listener) {
    this.listen((session, event) => {
      if (event === "deleted") listener(session, event)
      else if (typeof event === "object" && "idle" in event) listener(session, event.idle)
    })
  }

  /**
   * Tells the listeners, of which the engine is the first.
   * @param {SessionId} id
   * @param {Event} event
   */
  emit(id, event) {
    if (event === "deleted") this.#known.delete(id)
    for (const listener of this.#listeners) listener(id, event)
  }

  /**
   * Whether a hook has run for this session, which makes it this directory's.
   * @param {SessionId} id
   */
  has(id) {
    return this.#known.has(id)
  }

  /**
   * Records what a hook or event told of a session.
   * @param {SessionId} id
   * @param {string} [agent]
   */
  note(id, agent) {
    const facts = this.#known.use(id, () => ({}))
    facts.agent = agent ?? facts.agent
    return facts
  }

  /**
   * Records a new session, which saves asking the host for its parent.
   * @param {SessionId} id
   * @param {SessionId | undefined} parent
   */
  created(id, parent) {
    Object.assign(this.note(id), { parent, lookup: Promise.resolve() })
  }

  /**
   * @param {SessionId} id
   * @param {string} [agent] The agent, where the hook names it.
   * @returns {Promise<Session>}
   */
  async describe(id, agent) {
    const facts = this.note(id, agent)
    facts.lookup ??= this.#parentOf(id).then(
      (parent) => Object.assign(facts, { parent }),
      () => Object.assign(facts, { lookup: undefined }),
    )
    await facts.lookup
    if (facts.parent) await this.describe(facts.parent)
    return this.known(id)
  }

  /**
   * The session as far as it has been described, with no wait.
   * @param {SessionId} id
   * @returns {Session}
   */
  known(id) {
    const { parent, agent } = this.#known.get(id) ?? {}
    return { id, parent, agent, topmostParent: parent && this.root(parent) }
  }

  /**
   * The session that the user talks in: this one, or a subagent's topmost parent.
   * @param {SessionId} id
   * @returns {SessionId}
   */
  root(id) {
    const parent = this.#known.get(id)?.parent
    return parent ? this.root(parent) : id
  }

  /** @param {SessionId} id */
  isBusy(id) {
    return Boolean(this.#known.get(id)?.isBusy)
  }

  /** @param {SessionId} id */
  hasBusyChild(id) {
    return [...this.#known.values()].some((facts) => facts.isBusy && facts.parent === id)
  }

  busy() {
    return [...this.#known.keys()].filter((id) => this.isBusy(id))
  }

  /** @param {SessionId} id */
  setBusy(id) {
    if (this.isBusy(id)) return
    this.note(id).isBusy = true
    this.emit(id, "busy")
  }

  /**
   * @param {SessionId} id
   * @param {Failure} failure Why its run is about to end.
   */
  setFailing(id, failure) {
    if (this.isBusy(id) && this.root(id) === id) this.emit(id, { failed: failure })
  }

  /**
   * @param {SessionId} id
   * @param {Outcome} outcome
   */
  setIdle(id, outcome) {
    if (!this.isBusy(id)) return
    this.note(id).isBusy = false
    this.emit(id, { idle: outcome })
  }
}
