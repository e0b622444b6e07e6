// Held messages on V2, which keeps those that the user types in its own inbox.

import { InboxLink } from "../held.js"
import { processWide } from "../process-wide.js"
import { Recent } from "../recent.js"
import { Deliberate } from "../shim.js"
import { summarise, withText } from "./inbox-items.js"
import { carryOutInterrupts } from "./interrupts.js"

/** @import { Delivery, InboxAction, PromptSummary, SessionId, StandingOrder } from "../protocol.js" */
/** @import { PromptInput } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

const MAX_REMEMBERED = 1000

/** @typedef {{ sessionID: string, messageID: string, prompt: PromptInput, delivery: string }} PromptEvent */
/** @typedef {{ sessionID: string, inboxID: string }} About */
/** @typedef {{ session: SessionId, summary: PromptSummary, delivery: string }} Pending */

/** @param {ShimV2} shim */
export async function servePrompts(shim) {
  const { ctx, sessions } = shim
  const orders = processWide(
    `orders in ${ctx.location.directory}`,
    /** @type {Map<SessionId, StandingOrder>} */ (new Map()),
  )
  const link = new InboxLink(shim, orders, act)
  const pending = relayInbox(shim, link)
  /** Resolves once the message that is being held may join the inbox. */
  let postedAhead = Promise.resolve()

  /**
   * @param {SessionId} session
   * @param {InboxAction} action
   */
  async function act(session, action) {
    sessions.note(session)
    if ("discard" in action) return
    if ("keepAhead" in action) {
      postedAhead = keepAhead(session, action.keepAhead).catch(shim.logFailure("Keeping the queue's order"))
      return
    }
    if ("check" in action) return void (await settleDelivered(session, action.check))
    if ("send" in action && (action.send.content || action.send.text || !action.send.joinsTurn))
      return send(session, action.send).catch(shim.logFailure("Sending a held message"))
    if (shim.hasSeenTui) shim.toTui({ type: "inbox", session, action })
    else link.tell(session, "needsTerminal")
  }

  /**
   * A prompt with the id of a waiting message adds nothing, and starts the inbox. A new one goes before that.
   * @param {SessionId} sessionID
   * @param {Delivery} delivery
   */
  async function send(sessionID, delivery) {
    if (pending.has(delivery.id) || !(await settleDelivered(sessionID, [delivery.id])))
      await post(sessionID, delivery, "steer")
  }

  /**
   * A TUI that shows the session takes the new message out of the inbox instead.
   * @param {SessionId} session
   * @param {Delivery[]} deliveries
   */
  async function keepAhead(session, deliveries) {
    if (await shim.isShown(session)) return
    for (const delivery of deliveries) await post(session, delivery, "queue")
  }

  /**
   * @param {SessionId} sessionID
   * @param {Delivery} message
   * @param {"steer" | "queue"} delivery
   */
  async function post(sessionID, { id, content, text }, delivery) {
    /** @type {PromptInput} */
    const stored = { text: "", ...JSON.parse(content ?? "{}") }
    const prompt = text ? withText(stored, text) : stored
    shim.sending.add(id)
    try {
      await ctx.session.prompt({ ...prompt, sessionID, id, delivery, resume: delivery === "steer" })
    } finally {
      shim.sending.delete(id)
    }
  }

  /**
   * @param {SessionId} sessionID
   * @param {string[]} ids
   * @returns {Promise<boolean>} Whether any of them is in the transcript.
   */
  async function settleDelivered(sessionID, ids) {
    const delivered = (await ctx.session.context({ sessionID })).filter(({ id }) => ids.includes(id))
    for (const { id } of delivered) link.tell(sessionID, { alreadySent: id })
    return delivered.length > 0
  }

  await shim.hook("prompt", async (/** @type {PromptEvent} */ event) => {
    const { sessionID, messageID: id, prompt } = event
    if (shim.sending.has(id)) {
      // V2 runs this hook only for an id that it does not know, so an empty message was to wake one that is gone.
      if (prompt.text || prompt.files?.length) return
      link.tell(sessionID, { left: id })
      throw new Deliberate(new Error("The queued message is gone."))
    }
    const session = await sessions.describe(sessionID)
    if (!(await link.holds({ session, summary: summarise(id, prompt) }))) return
    event.delivery = "queue"
    await postedAhead
  })
  await carryOutInterrupts(shim, orders)
}

/**
 * Tells the engine what joins and leaves the inbox, and returns what is in it.
 * @param {ShimV2} shim
 * @param {InboxLink} link
 */
function relayInbox(shim, link) {
  // Steering messages are among them, since the user can move those into the queue.
  const pending = processWide(
    `pending in ${shim.ctx.location.directory}`,
    /** @type {Recent<Pending>} */ (new Recent(MAX_REMEMBERED)),
  )
  const reportIfQueued = (/** @type {Pending} */ { session, summary, delivery }) =>
    delivery === "queue" && link.tell(session, { held: { summary } })
  const reportAll = () => {
    for (const item of pending.values()) if (shim.sessions.isBusy(item.session)) reportIfQueued(item)
    link.reportOrders()
  }
  reportAll()
  // The last engine may have stopped before its list was on disk.
  shim.engine.listen({ started: reportAll })

  /**
   * @template {About} Data
   * @param {string} change
   * @param {(data: Data) => void} handler
   */
  const on = (change, handler) =>
    shim.onOurs(`session.inbox.${change}`, (_, /** @type {Data} */ data) => handler(data))

  on(
    "enqueued",
    (/** @type {About & { item: { type: string, delivery: string, payload: PromptInput } }} */ data) => {
      if (data.item.type !== "user") return
      const { payload, delivery } = data.item
      reportIfQueued(
        pending.use(data.inboxID, () => ({
          session: data.sessionID,
          summary: summarise(data.inboxID, payload),
          delivery,
        })),
      )
    },
  )
  on("delivery.changed", (/** @type {About & { delivery: string }} */ { sessionID, inboxID, delivery }) => {
    const item = pending.get(inboxID)
    if (item) reportIfQueued(Object.assign(item, { delivery }))
    if (delivery !== "queue") link.tell(sessionID, { left: inboxID })
  })
  on("delivered", ({ sessionID, inboxID }) => {
    pending.delete(inboxID)
    link.tell(sessionID, { arrived: inboxID })
  })
  on("cancelled", ({ sessionID, inboxID }) => {
    pending.delete(inboxID)
    link.tell(sessionID, { left: inboxID })
  })
  shim.sessions.onRunEnd((id, how) => {
    // An undo or a deletion empties the inbox without a word, and a run completes only when it is empty.
    if (how !== "deleted" && how !== "completed") return
    for (const [inboxID, { session }] of pending) if (session === id) pending.delete(inboxID)
  })
  return pending
}
