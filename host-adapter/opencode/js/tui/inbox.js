/**
 * @param {import("./v2.js").Ctx} _ctx
 * @param {import("../protocol.js").SessionId} _session
 * @param {import("../protocol.js").InboxAction} _action
 * @param {(message: import("../channel-messages.js").FromTui) => Promise<unknown>} _send
 */
export async function actOnInbox(_ctx, _session, _action, _send) {}
