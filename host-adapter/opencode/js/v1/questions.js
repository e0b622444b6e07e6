// Answers V1's questions through its API, as a user would, and then corrects what the tool tells the model.

import { answersShown, callKey, QUESTION_TOOL, ShownQuestion } from "../questions.js"

/** @import { QuestionVerdict } from "../protocol.js" */
/** @import { HostQuestion } from "../questions.js" */
/** @import { ShimV1 } from "./shim.js" */

/** @typedef {{ tool: string, sessionID: string, callID: string }} ToolCall */
/** @typedef {{ id: string, sessionID: string, questions: HostQuestion[], tool?: { callID: string } }} Asked */

/**
 * A running call of the question tool.
 * @typedef {object} Call
 * @property {string} session
 * @property {string} [request]
 * @property {ShownQuestion} [shown]
 * @property {Promise<QuestionVerdict | undefined>} [taken] Set before our reply is sent; the verdict if V1 took it.
 */

/** @param {ShimV1} shim */
export function serveQuestions(shim) {
  const http = shim.client._client
  /** @type {Map<string, Call>} Other tools ask too, for approval, and are left alone. */
  const calls = new Map()
  const callOf = (/** @type {string} */ request) =>
    [...calls.values()].find((call) => call.request === request)

  shim.hook("tool.execute.before", (/** @type {ToolCall} */ { tool, sessionID, callID }) => {
    if (tool === QUESTION_TOOL) calls.set(callKey(sessionID, callID), { session: sessionID })
  })

  shim.on("question.asked", async (/** @type {Asked} */ { id, sessionID, questions, tool }) => {
    const call = calls.get(callKey(sessionID, tool?.callID))
    if (!call || call.shown) return
    const shown = new ShownQuestion(shim, id, sessionID)
    Object.assign(call, { request: id, shown })
    const verdict = await shown.verdict(questions)
    if (!verdict) return
    const reply = { url: `/question/${encodeURIComponent(id)}/reply`, body: { answers: verdict.answers } }
    call.taken = http.post(reply).then(
      ({ data }) => (data ? verdict : undefined),
      () => undefined,
    )
    if (!(await call.taken) && (await stillWaits(id))) shown.report("replyFailed")
  })

  shim.hook(
    "tool.execute.after",
    async (
      /** @type {ToolCall} */ { sessionID, callID },
      /** @type {{ output: string, metadata?: object }} */ output,
    ) => {
      const call = calls.get(callKey(sessionID, callID))
      if (!call) return
      calls.delete(callKey(sessionID, callID))
      const verdict = await call.taken
      if (verdict) {
        output.output = verdict.result
        output.metadata = { ...output.metadata, answers: answersShown(verdict) }
      }
      call.shown?.report(verdict ? "pluginAnswered" : "userAnswered")
    },
  )

  shim.on("question.rejected", (/** @type {{ requestID: string }} */ { requestID }) =>
    callOf(requestID)?.shown?.report("dismissed"),
  )

  // After an abort V1 says nothing of the question, and would still take an answer.
  shim.sessions.onRunEnd((session) => {
    for (const [key, call] of calls) {
      if (call.session !== session) continue
      calls.delete(key)
      call.shown?.report("dismissed")
    }
  })

  /**
   * A reply is also refused when the user was faster, which is no failure.
   * @param {string} id
   */
  async function stillWaits(id) {
    const listed = await http.get({ url: "/question" }).catch(() => undefined)
    return !Array.isArray(listed?.data) || listed.data.some((request) => request.id === id)
  }
}
