// V1's messages as the adapter's, and the adapter's edits on V1's messages.

import { isSignedCall } from "../context.js"
import { isMadeUp } from "./notices.js"

/** @import { Draft, DraftPart } from "../context.js" */
/** @import { Edit, Role, StandIn } from "../protocol.js" */
/** @import { StoredMessage, StoredPart, ToolPart } from "./host.js" */

/** How V1's reminders of plan mode, and of having left it, begin. */
const REMINDER = /^<system-reminder>\s*(# Plan Mode|Your operational mode has changed)/

/**
 * @param {StoredMessage[]} messages
 * @returns {Draft[]}
 */
export function project(messages) {
  const newestPrompt = messages.findLast(({ info }) => info.role === "user")
  return messages.map((message) => {
    const isSent = isMessageSent(message)
    const parts = message.parts.flatMap((part) => projectPart(part, isSent) ?? [])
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
 * @param {StoredPart} part
 * @returns {DraftPart | undefined}
 */
function projectPart(part, isMessageSent = true) {
  switch (part.type) {
    case "text":
      return part.ignored ? undefined : { type: "text", text: part.text }
    case "reasoning": {
      const { signature, redactedData } = part.metadata?.anthropic ?? {}
      return { type: "reasoning", length: part.text.length, signed: Boolean(signature || redactedData) }
    }
    case "file":
      return { type: "attachment", name: part.filename ?? part.mime }
    case "tool": {
      const { status, input, output, error, metadata, time, attachments } = part.state
      const isSent = isMessageSent && status === "completed" && !time?.compacted
      return {
        type: "tool",
        callId: part.callID,
        name: part.tool,
        input,
        status: isSent ? "completed" : isMessageSent && status === "error" ? "failed" : "absent",
        output: String((isSent ? output : error) ?? ""),
        carriesInstructions: Boolean(metadata?.loaded?.length),
        hasAttachments: Boolean(attachments?.length),
        signed: isSignedCall(part.metadata),
      }
    }
    default:
      return undefined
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
    if (!counted.has(message))
      counted.set(
        message,
        messages[message].parts.filter((each) => projectPart(each)),
      )
    return counted.get(message)?.[part]
  }
  for (const edit of edits) {
    if (edit.type === "output" || edit.type === "annotate") {
      const part = /** @type {ToolPart} */ (partAt(edit))
      const output = edit.type === "output" ? edit.text : `${part.state.output}\n${edit.text}`
      part.state = { ...part.state, output }
    } else if (edit.type === "omit") {
      const [message, part] = [messages[edit.message], partAt(edit)]
      messages[edit.message] = { ...message, parts: message.parts.filter((each) => each !== part) }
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
