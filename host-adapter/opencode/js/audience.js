// Finds out whether a TUI shows a session. A TUI can leave without a word, so only a fresh answer counts.

import { setTimeout } from "node:timers/promises"

/** @import { SessionId } from "./protocol.js" */

/** The question is repeated, because a TUI opens a new session only just after sending its first prompt. */
const ASK_EVERY_MS = 100
/** A TUI that shows another session, or is gone, costs the asker this many waits. */
const MAX_ASKS = 6

export class Audience {
  /** @type {Set<{ session: SessionId, confirm(): void }>} */
  #open = new Set()
  #ask

  /** @param {(session: SessionId) => void} ask Puts the question to all TUIs. */
  constructor(ask) {
    this.#ask = ask
  }

  /** @param {SessionId} session */
  async isShown(session) {
    const question = { session, confirm() {} }
    const confirmed = new Promise((resolve) => {
      question.confirm = () => resolve(true)
    })
    this.#open.add(question)
    let isShown = false
    for (let asks = 0; asks < MAX_ASKS && !isShown; asks++) {
      this.#ask(session)
      isShown = await Promise.race([confirmed, setTimeout(ASK_EVERY_MS, false)])
    }
    this.#open.delete(question)
    return isShown
  }

  /** @param {SessionId} session A TUI has said that it shows this one. */
  confirm(session) {
    for (const question of this.#open) if (question.session === session) question.confirm()
  }
}
