// V1's messages as the adapter's, and the adapter's edits on V1's messages.

import { isMadeUp } from "./notices.js"

/** @import { Draft, DraftPart } from "../context.js" */
/** @import { Edit, Role, StandIn } from "../protocol.js" */
/** @import { StoredMessage, StoredPart, ToolPart } from "./host.js" */

/**
 * @param {StoredMessage} message
 * @returns {Draft}
 */
export function project(message) {
  return {
    id: message.info.id,
    role: roleOf(message),
    parts: message.parts.flatMap((part) => projectPart(part) ?? []),
  }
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
function projectPart(part) {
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
      const { status, input, output, error, metadata, time } = part.state
      const isSent = status === "completed" && !time?.compacted
      return {
        type: "tool",
        callId: part.callID,
        name: part.tool,
        input,
        status: isSent ? "completed" : status === "error" ? "failed" : "absent",
        output: String((isSent ? output : error) ?? ""),
        carriesInstructions: Boolean(metadata?.loaded?.length),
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
  for (const edit of edits) {
    if (edit.type === "output") {
      const part = /** @type {ToolPart} */ (messages[edit.message].parts.filter(projectPart)[edit.part])
      part.state = { ...part.state, output: edit.text }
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
