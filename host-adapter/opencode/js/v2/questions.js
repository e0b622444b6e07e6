// Answers V2's questions by wrapping their tool: the server half cannot reply to a form, and no TUI need be there.

import { answersShown, callKey, QUESTION_TOOL, ShownQuestion } from "../questions.js"
import { passOnLocation } from "./location.js"

/** @import { QuestionVerdict } from "../protocol.js" */
/** @import { HostQuestion } from "../questions.js" */
/** @import { Tool } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ id: string, sessionID: string, metadata?: { kind?: string, tool?: { id: string } } }} Form */

const UNSEEN = "If its question is not on screen, open the session again."

/** @param {ShimV2} shim */
export async function serveQuestions(shim) {
  /** @type {Map<string, (form: string) => Promise<void>>} The running calls, each waiting for its form. */
  const calls = new Map()

  // The tool may first ask for permission, or be denied it, so nothing starts before the form is up.
  shim.on("form.created", (/** @type {{ form: Form }} */ { form: { id, sessionID, metadata } }, event) => {
    const begin = metadata?.kind === "question" && calls.get(callKey(sessionID, metadata.tool?.id))
    if (!begin) return
    if (!event.location) shim.notify({ level: "warning", title: "The agent asks", text: UNSEEN })
    return begin(id)
  })

  /**
   * @param {Tool["execute"]} askUser
   * @returns {Tool["execute"]}
   */
  const wrap = (askUser) => async (input, caller) => {
    await shim.guard("question", passOnLocation)(shim.ctx, caller)
    const key = callKey(caller.sessionID, caller.id)
    const withdraw = new AbortController()
    /** @type {{ shown?: ShownQuestion, verdict?: QuestionVerdict }} */
    const call = {}
    calls.set(key, async (form) => {
      calls.delete(key)
      call.shown = new ShownQuestion(shim, form, caller.sessionID)
      const { questions } = /** @type {{ questions: HostQuestion[] }} */ (input)
      call.verdict = await call.shown.verdict(questions, caller.agent)
      if (call.verdict) withdraw.abort()
    })
    try {
      const result = await askUser(input, {
        ...caller,
        signal: AbortSignal.any([caller.signal, withdraw.signal]),
      })
      call.shown?.report("userAnswered")
      return result
    } catch (error) {
      const verdict = caller.signal.aborted ? undefined : call.verdict
      call.shown?.report(verdict ? "pluginAnswered" : "dismissed")
      if (!verdict) throw error
      const { answers, result } = verdict
      return { content: result, output: { answers }, metadata: { answers: answersShown(verdict) } }
    } finally {
      calls.delete(key)
    }
  }

  await shim.ctx.tool.transform((tools) =>
    tools.update(QUESTION_TOOL, (tool) => {
      tool.execute = wrap(tool.execute.bind(tool))
    }),
  )
}
