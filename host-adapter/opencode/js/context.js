// Asks the engine what the model should be sent, and repeats its last word while it cannot answer.

import { Recent } from "./recent.js"

/** @import { Edit, HistoryRequest, Instruction, Message, Part, Session, ToolUse } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

const MAX_SESSIONS = 32

/**
 * A message as the engine will see it, except that tool arguments are serialised only if it is sent.
 * @typedef {Omit<ToolUse, "input"> & { type: "tool", input: unknown }} DraftTool
 * @typedef {Exclude<Part, { type: "tool" }> | DraftTool} DraftPart
 * @typedef {Omit<Message, "parts"> & { parts: DraftPart[] }} Draft
 */

/**
 * @typedef {object} Mirror
 * @property {Draft[]} messages The last history.
 * @property {boolean} isSynced Whether the engine has that history.
 * @property {Edit[]} edits The engine's last edits.
 * @property {number} edited How many leading messages are still those that the edits were made for.
 * @property {Map<string | undefined, Instruction[]>} instructions The last ones, by agent.
 * @property {{ agent?: string, segments: string[], answer?: Promise<Instruction[] | undefined> }} [system] The last
 * system prompt, and what the engine says of it for the next request.
 */

export class Context {
  /** @type {Recent<Mirror>} */
  #mirrors = new Recent(MAX_SESSIONS)
  #engine

  /** @param {Shim} shim */
  constructor(shim) {
    this.#engine = shim.engine
    shim.sessions.listen((session, event) => event === "deleted" && this.#mirrors.delete(session))
  }

  /**
   * @param {Session} session
   * @param {string[]} segments
   */
  async instructions(session, segments) {
    const mirror = this.#mirror(session)
    const { instructions, system: last } = mirror
    mirror.system = { agent: session.agent, segments: [...segments] }
    const isExpected = last && last.agent === session.agent && isSameList(last.segments, segments)
    const fresh =
      (isExpected && (await last.answer)) || (await this.#engine.ask("system", { session, segments }))
    if (fresh) instructions.set(session.agent, fresh)
    return instructions.get(session.agent) ?? []
  }

  /**
   * Asks about the last system prompt again while the host builds the next one, which is nearly always the same.
   * @param {Session} session
   */
  askAheadForInstructions(session) {
    const { system } = this.#mirror(session)
    if (system && system.agent === session.agent)
      system.answer = this.#engine.ask("system", { session, segments: system.segments })
  }

  /**
   * The edits to apply, in order.
   * @param {HistoryRequest} request
   * @param {Draft[]} messages
   */
  async edits(request, messages) {
    const mirror = this.#mirror(request.session)
    const changed = messages.findIndex((message, index) => !isSame(message, mirror.messages[index]))
    const same = changed < 0 ? messages.length : changed
    const send = (/** @type {number} */ keep) => {
      // Before a compaction, plugins put away all that the host is about to drop.
      const reread = request.purpose === "compaction" ? lengthOf(messages.slice(0, keep)) : 0
      return this.#engine.ask(
        "history",
        { request, keep, messages: messages.slice(keep).map(finish) },
        reread,
      )
    }

    const keep = mirror.isSynced ? same : 0
    Object.assign(mirror, { messages, isSynced: false, edited: Math.min(mirror.edited, same) })
    let reply = await send(keep)
    if (reply?.type === "resend") reply = await send(0)
    // This request was interrupted, and a newer one has taken over the mirror.
    if (mirror.messages !== messages) return []

    mirror.isSynced = reply?.type === "edits" || reply?.type === "repeat"
    if (reply?.type === "edits") {
      mirror.edits = mirror.edits.slice(0, reply.keep).concat(reply.edits)
      mirror.edited = messages.length
    }
    const stillFits = (/** @type {Edit} */ edit) =>
      (edit.type === "replace" ? edit.end : edit.message) < mirror.edited
    return inOrderOfApplying(mirror.edits.filter(stillFits))
  }

  /** @param {Session} session */
  #mirror(session) {
    const blank = () => ({ messages: [], isSynced: false, edits: [], edited: 0, instructions: new Map() })
    return this.#mirrors.use(session.id, blank)
  }
}

/**
 * Those that remove messages come last and from the end, so that indices stay valid.
 * @param {Edit[]} edits
 */
function inOrderOfApplying(edits) {
  /** @type {Record<Edit["type"], Edit[]>} */
  const byType = { output: [], annotate: [], append: [], omit: [], replace: [] }
  for (const edit of edits) byType[edit.type].push(edit)
  const startOf = (/** @type {Edit} */ edit) => (edit.type === "replace" ? edit.start : 0)
  const { output, annotate, append, omit, replace } = byType
  replace.sort((a, b) => startOf(b) - startOf(a))
  return output.concat(annotate, append, omit, replace)
}

/** @param {Draft[]} messages */
function lengthOf(messages) {
  const texts = messages.flatMap(({ parts }) =>
    parts.map((part) => (part.type === "text" ? part.text : part.type === "tool" ? part.output : "")),
  )
  return texts.reduce((sum, text) => sum + text.length, 0)
}

/**
 * @param {string[]} a
 * @param {string[]} b
 */
function isSameList(a, b) {
  return a.length === b.length && a.every((text, index) => text === b[index])
}

/**
 * @param {Draft} now
 * @param {Draft | undefined} before
 */
function isSame(now, before) {
  if (now.id !== before?.id || now.role !== before.role || now.parts.length !== before.parts.length)
    return false
  return now.parts.every((/** @type {Record<string, unknown>} */ part, index) => {
    const old = /** @type {Record<string, unknown>} */ (before.parts[index])
    // A call's arguments are fixed once it has a result.
    for (const key in part) if (key !== "input" && part[key] !== old[key]) return false
    return true
  })
}

/**
 * @param {Draft} draft
 * @returns {Message}
 */
function finish(draft) {
  const parts = draft.parts.map((part) =>
    part.type === "tool" ? { ...part, input: JSON.stringify(part.input ?? {}) } : part,
  )
  return { ...draft, parts }
}
