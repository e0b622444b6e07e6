// Tells notices from the user's messages on V1, whose `chat.message` fires for both alike.

/** @import { Client, StoredPart } from "./host.js" */

/** @typedef {{ path?: { id?: string }, body?: { noReply?: boolean, parts?: StoredPart[] } }} PromptCall */

/**
 * Plugins share one client, and some post a `noReply` message from inside a tool and wait for it. Holding
 * that until the turn ends would hang the turn, and only the call itself shows that it wants no reply.
 * @param {Client} client
 * @returns {(session: string, parts: StoredPart[]) => boolean}
 */
export function watchNotices(client) {
  const calls = /** @type {{ prompt(call: PromptCall): Promise<unknown> }} */ (
    /** @type {unknown} */ (client.session)
  )
  const prompt = calls.prompt.bind(calls)
  /** @type {Set<PromptCall>} */
  const open = new Set()
  calls.prompt = (call) => {
    if (!call?.body?.noReply) return prompt(call)
    open.add(call)
    return prompt(call).finally(() => open.delete(call))
  }

  return (session, parts) =>
    parts.every((part) => part.type === "text" && (part.ignored || part.synthetic)) ||
    [...open].some(({ path, body }) => path?.id === session && typedText(body?.parts) === typedText(parts))
}

/**
 * The text that the sender wrote, without what V1 adds for attachments.
 * @param {StoredPart[]} parts
 */
export function typedText(parts = []) {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")
}
