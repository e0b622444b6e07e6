// Held messages on V2, which keeps and delivers them in its own inbox.

import { kept } from "../kept.js"
import { InboxLink } from "../prompts.js"
import { Recent } from "../recent.js"
import { Deliberate } from "../shim.js"
import { haltQueueAfterFailure } from "./halt.js"

/** @import { InboxAction, PromptSummary, SessionId } from "../protocol.js" */
/** @import { ShimV2 } from "./shim.js" */

const MAX_REMEMBERED = 1000

/** @typedef {{ text: string, files?: unknown[] }} Content */
/** @typedef {{ sessionID: string, messageID: string, prompt: Content, delivery: string }} PromptEvent */
/** @typedef {{ sessionID: string, inboxID: string }} About */
/** @typedef {{ session: SessionId, joined: PromptSummary, delivery: string }} Pending */
/** @typedef {{ context(call: { sessionID: string }): Promise<{ id: string }[]> }} Transcripts */

/** @param {ShimV2} shim */
export async function servePrompts(shim) {
  const { ctx, sessions } = shim
  /** @type {Set<string>} The messages by whose ids a session is being woken. */
  const waking = new Set()
  const link = new InboxLink(shim, act)

  /**
   * @param {SessionId} sessionID
   * @param {InboxAction} action
   */
  async function act(sessionID, action) {
    sessions.note(sessionID)
    if ("wake" in action) {
      // A prompt with the id of a waiting message adds nothing, and starts the inbox.
      waking.add(action.wake)
      await ctx.session
        .prompt({ sessionID, id: action.wake, text: "", delivery: "queue" })
        .catch(shim.logFailure("Resuming the queue"))
      waking.delete(action.wake)
    } else if ("check" in action) {
      const transcripts = /** @type {Transcripts} */ (/** @type {unknown} */ (ctx.session))
      for (const { id } of await transcripts.context({ sessionID }))
        if (action.check.includes(id)) link.tell(sessionID, { left: id })
    } else if (shim.hasSeenTui) shim.toTui({ type: "inbox", session: sessionID, action })
    else link.tell(sessionID, "needsTerminal")
  }

  await shim.hook("prompt", async (/** @type {PromptEvent} */ event) => {
    const { sessionID, messageID: id, prompt } = event
    // V2 runs this hook only for an id that it does not know.
    if (waking.has(id)) {
      link.tell(sessionID, { left: id })
      throw new Deliberate(new Error("The queued message is gone."))
    }
    const session = await sessions.describe(sessionID)
    if (await link.holds({ session, summary: summarise(id, prompt) })) event.delivery = "queue"
  })
  const pending = relayInbox(shim, link)
  // The engine knows of messages from before a restart, but hears of new ones too late for this.
  const hasQueue = (/** @type {SessionId} */ id) =>
    link.flowing.has(id) ||
    [...pending.values()].some(({ session, delivery }) => session === id && delivery === "queue")
  await haltQueueAfterFailure(shim, link, hasQueue)
}

/**
 * Tells the engine what joins and leaves the inbox, and returns what is in it.
 * @param {ShimV2} shim
 * @param {InboxLink} link
 */
function relayInbox(shim, link) {
  // Steering messages are among them, since the user can move those into the queue.
  const pending = kept(
    `pending in ${shim.ctx.location.directory}`,
    /** @type {Recent<Pending>} */ (new Recent(MAX_REMEMBERED)),
  )
  const reportIfQueued = (/** @type {Pending} */ { session, joined, delivery }) =>
    delivery === "queue" && link.tell(session, { joined })
  const reportAll = () => {
    for (const item of pending.values()) if (shim.sessions.isBusy(item.session)) reportIfQueued(item)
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
    shim.on(
      `session.inbox.${change}`,
      (/** @type {Data} */ data) => shim.sessions.has(data.sessionID) && handler(data),
    )

  on(
    "enqueued",
    (/** @type {About & { item: { type: string, delivery: string, payload: Content } }} */ data) => {
      if (data.item.type !== "user") return
      const { payload, delivery } = data.item
      reportIfQueued(
        pending.use(data.inboxID, () => ({
          session: data.sessionID,
          joined: summarise(data.inboxID, payload),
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

/**
 * @param {string} id
 * @param {Content} content
 * @returns {PromptSummary}
 */
function summarise(id, { text, files }) {
  return { id, text, attachments: files?.length ?? 0 }
}
