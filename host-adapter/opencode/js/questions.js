// One request of the question tool, from when the user sees it until it ends. The same on both hosts.

/** @import { QuestionOutcome, SessionId } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/**
 * @typedef {object} HostQuestion
 * @property {string} question
 * @property {string} [header]
 * @property {boolean} [multiple]
 * @property {{ label: string, description?: string }[]} options
 */

export const QUESTION_TOOL = "question"

/**
 * A call's id is the provider's, and so may repeat in another session.
 * @param {SessionId} session
 * @param {string | undefined} call
 */
export const callKey = (session, call) => `${session}/${call}`

export class ShownQuestion {
  isOpen = true
  #shim
  #id
  #session
  #root

  /**
   * @param {Shim} shim
   * @param {string} id
   * @param {SessionId} session
   */
  constructor(shim, id, session) {
    this.#shim = shim
    this.#id = id
    this.#session = session
    this.#root = shim.sessions.root(session)
  }

  /**
   * Waits for a plugin's answer. There is none if the engine fails or the request ends first.
   * @param {HostQuestion[]} asked
   * @param {string} [agent]
   */
  async verdict(asked, agent) {
    const session = await this.#shim.sessions.describe(this.#session, agent)
    const root = await this.#root
    if (!this.isOpen) return undefined
    const questions = asked.map(({ question, header = "", multiple, options }) => ({
      header,
      text: question,
      multiple: multiple === true,
      options: options.map(({ label, description = "" }) => ({ label, description })),
    }))
    const verdict = await this.#shim.engine.ask("question", { id: this.#id, session, root, questions })
    return this.isOpen ? verdict : undefined
  }

  /**
   * Tells the engine. Only a failed reply leaves the request open.
   * @param {QuestionOutcome} outcome
   */
  async report(outcome) {
    if (!this.isOpen) return
    this.isOpen = outcome === "replyFailed"
    this.#shim.sessions.emit(this.#session, { question: { id: this.#id, root: await this.#root, outcome } })
  }
}
