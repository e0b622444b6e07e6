// V2 lets only a TUI change its inbox, so the server half sends those changes here.

/** @typedef {{ sessionID: string, inboxID: string }} Item */
/**
 * @typedef {object} Inbox
 * @property {(call: { sessionID: string }) => Promise<{ id: string }[]>} list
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
  const waiting = new Set((await inbox.list({ sessionID })).map(({ id }) => id))
  const ids = "cancel" in action ? action.cancel : "promote" in action ? action.promote : []
  for (const inboxID of ids) {
    // Another TUI, or the host, may get to a message first.
    const ignoreConflict = () => {}
    if (!waiting.has(inboxID)) await send({ type: "inbox", session: sessionID, event: { left: inboxID } })
    else if ("cancel" in action) await inbox.cancel({ sessionID, inboxID }).catch(ignoreConflict)
    else await inbox.update({ sessionID, inboxID, delivery: "steer" }).catch(ignoreConflict)
  }
}
