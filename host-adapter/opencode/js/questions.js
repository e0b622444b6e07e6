// One request of the question tool, from when the user sees it until it ends. The same on both hosts.

/** @import { QuestionOutcome, QuestionVerdict, SessionId } from "./protocol.js" */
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

/**
 * The answers as the transcript is to show them.
 * @param {QuestionVerdict} verdict
 */
export const answersShown = ({ answers, note }) =>
  answers.map((labels) =>
    labels.map((label, index) => (index === labels.length - 1 ? `${label} ${note}` : label)),
  )

export class ShownQuestion {
  isOpen = true
  /** @type {[string, string][]} Each question, with the answer of the verdict. */
  #answers = []
  #shim
  #id
  #session

  /**
   * @param {Shim} shim
   * @param {string} id
   * @param {SessionId} session
   */
  constructor(shim, id, session) {
    this.#shim = shim
    this.#id = id
    this.#session = session
  }

  /**
   * Waits for a plugin's answer. There is none if the engine fails or the request ends first.
   * @param {HostQuestion[]} asked
   * @param {string} [agent]
   */
  async verdict(asked, agent) {
    const session = await this.#shim.sessions.describe(this.#session, agent)
    const root = this.#shim.sessions.root(this.#session)
    if (!this.isOpen) return undefined
    const questions = asked.map(({ question, header = "", multiple, options }) => ({
      header,
      text: question,
      multiple: multiple === true,
      options: options.map(({ label, description = "" }) => ({ label, description })),
    }))
    const verdict = await this.#shim.engine.ask("question", { id: this.#id, session, root, questions })
    this.#answers = verdict?.answers.map((labels, index) => [asked[index].question, labels.join(", ")]) ?? []
    return this.isOpen ? verdict : undefined
  }

  /**
   * Tells the engine. Only a failed reply leaves the request open.
   * @param {QuestionOutcome} outcome
   */
  report(outcome) {
    if (!this.isOpen) return
    this.isOpen = outcome === "replyFailed"
    const { sessions } = this.#shim
    const answers = outcome === "pluginAnswered" ? this.#answers : []
    sessions.emit(this.#session, {
      question: { id: this.#id, root: sessions.root(this.#session), outcome, answers },
    })
  }
}
