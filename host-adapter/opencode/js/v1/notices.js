// Tells notices from the user's messages on V1, whose `chat.message` fires for both alike.

/** @import { Client, StoredPart } from "./host.js" */

const MAX_EXPECTED = 64

/** @typedef {{ path?: { id?: string }, body?: { noReply?: boolean, parts?: StoredPart[] } }} PromptCall */
/** @typedef {Record<"prompt" | "promptAsync", (call: PromptCall) => unknown>} PromptCalls */

/**
 * Only the call that posts a message shows that it wants no reply, so this watches the client that plugins
 * share, and changes no call. Holding a notice would hang a tool that waits for it.
 * @param {Client} client
 * @returns {(session: string, parts: StoredPart[]) => boolean} To be asked once for each message.
 */
export function watchNotices(client) {
  const calls = /** @type {PromptCalls} */ (/** @type {unknown} */ (client.session))
  /** @type {PromptCall[]} Posted, and not yet seen by `chat.message`. */
  let expected = []
  for (const name of /** @type {const} */ (["prompt", "promptAsync"])) {
    calls[name] = new Proxy(calls[name], {
      apply(post, receiver, /** @type {[PromptCall?]} */ args) {
        const [call] = args
        if (call?.body?.noReply && Array.isArray(call.body.parts))
          expected = [...expected.slice(1 - MAX_EXPECTED), call]
        return Reflect.apply(post, receiver, args)
      },
    })
  }

  return (session, parts) => {
    const text = typedText(parts)
    const index = expected.findIndex(
      ({ path, body }) => path?.id === session && typedText(body?.parts) === text,
    )
    if (index >= 0) expected.splice(index, 1)
    return index >= 0 || isMadeUp(parts)
  }
}

/**
 * Whether none of a message is the user's own.
 * @param {StoredPart[]} parts
 */
export function isMadeUp(parts) {
  return parts.every((part) => part.type === "text" && (part.ignored || part.synthetic))
}

/**
 * The text that the sender wrote, without what V1 adds for attachments.
 * @param {StoredPart[]} parts
 */
export function typedText(parts = []) {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")
}
