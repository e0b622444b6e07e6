// A user's message on V1, before V1 has stored it.

import { typedText } from "./notices.js"

/** @import { PromptSummary } from "../protocol.js" */
/** @import { StoredMessage, StoredPart } from "./host.js" */

/**
 * What `chat.message` may change, and V1 then stores.
 * @typedef {object} Draft
 * @property {StoredMessage["info"] & { time: { created: number }, tools?: object, model?: { variant?: string } }} message
 * @property {StoredPart[]} parts
 */

/**
 * @param {Draft} draft
 * @returns {PromptSummary}
 */
export function summarise({ message, parts }) {
  const attachments = parts.filter((part) => part.type === "file").length
  return { id: message.id, text: typedText(parts), attachments }
}

/**
 * A copy with another id and text. Its files stay, with what V1 has read from them.
 * @param {Draft} draft
 * @param {string} id
 * @param {string} text
 * @returns {Draft}
 */
export function rewritten({ message, parts }, id, text) {
  const typed = { type: "text", text, id: id.replace(/^msg/, "prt"), sessionID: message.sessionID }
  const others = parts.filter((part) => part.type !== "text" || part.synthetic)
  return {
    message: { ...message, id },
    parts: [/** @type {StoredPart} */ (typed), ...others].map((part) => ({ ...part, messageID: id })),
  }
}
