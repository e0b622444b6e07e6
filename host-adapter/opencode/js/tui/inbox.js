// V2 lets only a TUI change its inbox, so the server half sends those changes here.

import { promptOf, summarise } from "../v2/inbox-items.js"

/** @import { InboxEvent } from "../protocol.js" */
/** @import { Payload } from "../v2/inbox-items.js" */

/** @typedef {{ sessionID: string, inboxID: string }} Item */
/**
 * @typedef {object} Inbox
 * @property {(call: { sessionID: string }) => Promise<{ id: string, payload: Payload }[]>} list
 * @property {(call: Item & { delivery: string }) => Promise<unknown>} update
 * @property {(call: Item) => Promise<unknown>} cancel
 */

/**
 * The host's own events report each change back.
 * @param {import("./v2.js").Ctx} ctx
 * @param {import("../protocol.js").SessionId} sessionID
 * @param {import("../protocol.js").InboxAction} action
 * @param {(message: import("../channel-messages.js").FromTui) => Promise<unknown>} send
 */
export async function actOnInbox(ctx, sessionID, action, send) {
  const { inbox } = /** @type {{ inbox: Inbox }} */ (ctx.client.session)
  const waiting = new Map((await inbox.list({ sessionID })).map(({ id, payload }) => [id, payload]))
  const tell = (/** @type {InboxEvent} */ event) => send({ type: "inbox", session: sessionID, event })
  // Another TUI, or the host, may get to a message first.
  const ignoreConflict = () => {}
  for (const inboxID of "send" in action ? [action.send.id] : Object.values(action).flat()) {
    const payload = waiting.get(inboxID)
    if (!payload) await tell({ left: inboxID })
    else if ("withdraw" in action) await inbox.cancel({ sessionID, inboxID }).catch(ignoreConflict)
    else if ("send" in action)
      await inbox.update({ sessionID, inboxID, delivery: "steer" }).catch(ignoreConflict)
    else
      await tell({
        held: { summary: summarise(inboxID, payload), content: JSON.stringify(promptOf(payload)) },
      })
  }
}
