// V1's events as the adapter's.

import { usageOf } from "../accounting.js"
import { COMMAND_EVENT, fromCommand } from "../channel.js"
import { isMadeUp } from "./notices.js"

/** @import { Outcome } from "../protocol.js" */
/** @import { SessionInfo, StoredMessage, StoredPart } from "./host.js" */
/** @import { ShimV1 } from "./shim.js" */

/** @typedef {{ sessionID: string }} About */
/** @typedef {{ name: string, data?: { message?: string, statusCode?: number } }} HostError */

/** @param {ShimV1} shim */
export function relayEvents(shim) {
  const { sessions } = shim
  /** @type {Map<string, Outcome>} How each busy session's run ends, unless it goes on. */
  const endings = new Map()
  /** @type {Map<string, HostError | undefined>} The error that an expected failure has. */
  const errors = new Map()
  /** @type {Map<string, string>} The summary that each session is writing. */
  const summaries = new Map()
  const expect = (/** @type {string} */ id, /** @type {Outcome} */ outcome) =>
    sessions.isBusy(id) && endings.set(id, outcome)

  shim.on("session.status", (/** @type {About & { status: { type: string } }} */ { sessionID, status }) => {
    const ending = endings.get(sessionID) ?? "completed"
    const error = errors.get(sessionID)
    for (const expected of [endings, errors]) expected.delete(sessionID)
    if (status.type === "idle") {
      if (ending === "failed")
        sessions.setFailing(sessionID, {
          status: error?.data?.statusCode,
          error: error?.data?.message ?? error?.name ?? "",
        })
      summaries.delete(sessionID)
      return sessions.setIdle(sessionID, ending)
    }
    sessions.setBusy(sessionID)
    // An abort during the wait for a retry is announced by nothing but the idle that follows.
    if (status.type === "retry") expect(sessionID, "aborted")
  })
  shim.on("session.error", (/** @type {About & { error?: HostError }} */ { sessionID, error }) => {
    // Dropping a held `prompt_async` is reported like this, and the running turn is none the worse.
    if (error?.data?.message?.includes("~effect/http/HttpServerResponse")) return
    if (expect(sessionID, error?.name === "MessageAbortedError" ? "aborted" : "failed"))
      errors.set(sessionID, error)
  })
  shim.on("question.rejected", (/** @type {About} */ { sessionID }) => expect(sessionID, "aborted"))
  shim.on("permission.replied", (/** @type {About & { reply: string }} */ { sessionID, reply }) => {
    if (reply === "reject") expect(sessionID, "aborted")
  })

  shim.on("session.created", (/** @type {{ info: SessionInfo }} */ { info }) => {
    sessions.created(info.id, info.parentID)
    return announceFork(shim, info)
  })
  shim.on("session.updated", (/** @type {{ info: SessionInfo }} */ { info }) => {
    if (info.revert && !sessions.isBusy(info.id)) sessions.emit(info.id, "undone")
  })
  shim.on("session.compacted", (/** @type {About} */ { sessionID }) => sessions.emit(sessionID, "compacted"))
  shim.on("session.deleted", (/** @type {{ info: { id: string } }} */ { info }) =>
    sessions.emit(info.id, "deleted"),
  )

  shim.on("message.updated", (/** @type {Pick<StoredMessage, "info">} */ { info }) => {
    if (info.summary === true && sessions.isBusy(info.sessionID)) summaries.set(info.sessionID, info.id)
  })
  shim.on("message.part.updated", (/** @type {{ part: StoredPart }} */ { part }) => {
    // A fork announces every part that it copies, but is not busy.
    if (part.type !== "step-finish" || !sessions.isBusy(part.sessionID)) return
    const [message, root, usage] = [part.messageID, sessions.root(part.sessionID), usageOf(part)]
    const isSummary = summaries.get(part.sessionID) === message
    sessions.emit(
      part.sessionID,
      isSummary ? { summarised: { root, usage } } : { stepEnded: { message, root, usage } },
    )
  })

  // Before the message may be held.
  shim.hook("chat.message", (/** @type {About} */ { sessionID }, /** @type {StoredMessage} */ { parts }) => {
    if (!isMadeUp(parts)) sessions.emit(sessionID, "input")
  })
  relayAsks(shim)

  shim.on(COMMAND_EVENT, (/** @type {{ command: string }} */ { command }) => {
    const message = fromCommand("server", command)
    if (message) shim.fromTui(message)
  })
}

/** @param {ShimV1} shim */
function relayAsks(shim) {
  shim.on(
    "question.asked",
    (/** @type {About & { id: string, questions: { question: string }[] }} */ asked) =>
      shim.reportAsked(asked, "question", asked.questions.map(({ question }) => question).join(" ")),
  )
  shim.on(
    "permission.asked",
    (/** @type {About & { id: string, permission: string, patterns: string[] }} */ asked) =>
      shim.reportAsked(asked, "permission", `${asked.permission}: ${asked.patterns.join(", ")}`),
  )
  for (const event of ["question.replied", "question.rejected", "permission.replied"])
    shim.on(event, (/** @type {{ requestID: string }} */ { requestID }) => shim.reportAnswered(requestID))
}

/**
 * V1 shows a fork only by its title, which is its source's with a number added or raised.
 * @param {ShimV1} shim
 * @param {SessionInfo} fork
 */
async function announceFork({ sessions, client }, { id, title = "" }) {
  const [, name, number] = /^(.+) \(fork #(\d+)\)$/s.exec(title) ?? []
  if (!name) return
  // The source may be deleted before the list arrives.
  sessions.emit(id, { forked: { sources: [] } })
  const sourceTitle = number === "1" ? name : `${name} (fork #${Number(number) - 1})`
  const { data = [] } = await client.session.list({ query: { search: sourceTitle } })
  const sources = data.filter((session) => session.title === sourceTitle).map((session) => session.id)
  if (sources.length > 0) sessions.emit(id, { forked: { sources } })
}

/** @param {ShimV1} shim */
export function relayPrompts(shim) {
  shim.hook("chat.message", (/** @type {About} */ { sessionID }, /** @type {StoredMessage} */ { parts }) => {
    // What the host or a plugin posts in the user's name must not pass for the user's word.
    if (!isMadeUp(parts)) shim.sessions.emit(sessionID, "prompted")
  })
}
