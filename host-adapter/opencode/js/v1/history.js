// V1's messages as the adapter's, and the adapter's edits on V1's messages.

import { isSignedCall, isSignedReasoning, withoutReasoning } from "../signatures.js"
import { isMadeUp } from "./notices.js"

/** @import { Draft, DraftPart } from "../context.js" */
/** @import { Edit, Role, StandIn } from "../protocol.js" */
/** @import { StoredMessage, StoredPart, ToolPart } from "./host.js" */

/** @typedef {Extract<StoredPart, { type: "text" | "reasoning" | "file" | "tool" }>} ProjectedPart */

/** How V1's reminders of plan mode, and of having left it, begin. */
const REMINDER = /^<system-reminder>\s*(# Plan Mode|Your operational mode has changed)/
/** What V1 sends for a result that `compaction.prune` has cleared. */
const CLEARED = "[Old tool result content cleared]"

/**
 * @param {StoredMessage[]} messages
 * @returns {Draft[]}
 */
export function project(messages) {
  const newestPrompt = messages.findLast(({ info }) => info.role === "user")
  return messages.map((message) => {
    const isSent = isMessageSent(message)
    const parts = message.parts.filter(isProjected).map((part) => projectPart(part, isSent))
    const last = message === newestPrompt ? message.parts.at(-1) : undefined
    if (last?.type === "text" && last.synthetic && !last.ignored && REMINDER.test(last.text))
      parts[parts.length - 1] = { type: "reminder", text: last.text }
    return { id: message.info.id, role: roleOf(message), parts }
  })
}

/**
 * V1 leaves out a reply that failed, but not one that was interrupted.
 * @param {StoredMessage} message
 */
function isMessageSent({ info }) {
  return !info.error || info.error.name === "MessageAbortedError"
}

/**
 * @param {StoredMessage} message
 * @returns {Role}
 */
function roleOf({ info, parts }) {
  if (info.summary === true || parts.some((part) => part.type === "compaction")) return "summary"
  if (info.role === "assistant") return "assistant"
  return isMadeUp(parts) ? "note" : "user"
}

/**
 * Whether plugins see a part. The others are V1's own records, such as the start of a step.
 * @param {StoredPart} part
 * @returns {part is ProjectedPart}
 */
function isProjected(part) {
  if (part.type === "text") return !part.ignored
  return part.type === "tool" || part.type === "reasoning" || part.type === "file"
}

/**
 * @param {ProjectedPart} part
 * @param {boolean} isMessageSent
 * @returns {DraftPart}
 */
function projectPart(part, isMessageSent) {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text }
    case "reasoning":
      return { type: "reasoning", length: part.text.length, signed: isSignedReasoning(part.metadata) }
    case "file":
      return { type: "attachment", name: part.filename ?? part.mime }
    case "tool": {
      const { status, input, output, error, metadata, time, attachments } = part.state
      const hasResult = isMessageSent && status === "completed"
      const completed = time?.compacted ? "cleared" : "completed"
      return {
        type: "tool",
        callId: part.callID,
        name: part.tool,
        input,
        status: hasResult ? completed : isMessageSent && status === "error" ? "failed" : "absent",
        output: String((hasResult ? output : error) ?? ""),
        moreOutput: "",
        carriesInstructions: Boolean(metadata?.loaded?.length),
        hasAttachments: Boolean(attachments?.length),
        signed: isSignedCall(part.metadata),
      }
    }
  }
}

/**
 * Edits in place, as V1 requires. It reads the stored history afresh for each request.
 * @param {Edit[]} edits
 * @param {StoredMessage[]} messages
 * @param {StoredMessage["info"]} prompt The last user message, whose session and model stand-ins take.
 */
export function apply(edits, messages, prompt) {
  /** @type {Map<number, StoredPart[]>} The parts that edits count, as they were before any was left out. */
  const counted = new Map()
  const partAt = (/** @type {{ message: number, part: number }} */ { message, part }) => {
    if (!counted.has(message)) counted.set(message, messages[message].parts.filter(isProjected))
    return counted.get(message)?.[part]
  }
  for (const edit of edits) {
    if (edit.type === "output" || edit.type === "annotate") {
      const part = /** @type {ToolPart} */ (partAt(edit))
      if (part.state.status === "error") {
        part.state = { ...part.state, error: `${part.state.error}\n${edit.text}` }
        continue
      }
      const state = part.state.time?.compacted ? uncleared(part.state, edit.type === "output") : part.state
      part.state = { ...state, output: edit.type === "output" ? edit.text : `${state.output}\n${edit.text}` }
    } else if (edit.type === "omit") {
      const [message, part] = [messages[edit.message], partAt(edit)]
      const parts = message.parts.filter((each) => each !== part)
      if (part?.type === "reasoning") parts.forEach(untie)
      messages[edit.message] = { ...message, parts }
    } else if (edit.type === "append") {
      messages[edit.message].parts.push({ type: "text", text: edit.text, synthetic: true })
    } else {
      const id = messages[edit.start].info.id
      const standIns = edit.with.map((standIn, index) => invent(standIn, `${id}_${index}`, prompt))
      messages.splice(edit.start, edit.end - edit.start, ...standIns)
    }
  }
}

/**
 * A result that V1 has cleared, in a state where V1 sends whatever text it is given.
 * @param {ToolPart["state"]} state
 * @param {boolean} keepsAttachments
 */
function uncleared(state, keepsAttachments) {
  const attachments = keepsAttachments ? state.attachments : []
  return { ...state, output: CLEARED, attachments, time: { ...state.time, compacted: undefined } }
}

/** @param {StoredPart} part */
function untie(part) {
  if ((part.type === "text" || part.type === "tool") && part.metadata)
    part.metadata = withoutReasoning(part.metadata)
}

/**
 * @param {StandIn} standIn
 * @param {string} id
 * @param {StoredMessage["info"]} prompt
 * @returns {StoredMessage}
 */
function invent(standIn, id, prompt) {
  const [role, text] = /** @type {["user" | "assistant", string]} */ (Object.entries(standIn)[0])
  return {
    info: { ...prompt, ...prompt.model, id, role, summary: undefined },
    parts: [{ type: "text", text }],
  }
}
