// Held messages on V1, which has no inbox: a message waits inside `chat.message`, before V1 has stored it.

import { setImmediate } from "node:timers/promises"
import { InboxLink } from "../held.js"
import { Recent } from "../recent.js"
import { NO_CONTENT } from "./commands.js"
import { rewritten, summarise } from "./drafts.js"
import { watchNotices } from "./notices.js"

/** @import { Delivery, InboxAction, SessionId } from "../protocol.js" */
/** @import { Draft } from "./drafts.js" */
/** @import { Client, Result, StoredMessage } from "./host.js" */
/** @import { ShimV1 } from "./shim.js" */

const MAX_ON_THEIR_WAY = 64

/** @typedef {{ draft: Draft, release(): void, discard(): void }} Parked */
/**
 * @typedef {object} SessionCalls
 * @property {(call: { path: { id: string } }) => Result<{ revert?: object }>} get
 * @property {(call: { path: { id: string, messageID: string } }) => Result<StoredMessage>} message
 * @property {(call: { path: { id: string }, query: { limit: number } }) => Result<StoredMessage[]>} messages
 * @property {(call: { path: { id: string }, body: object }) => Result<unknown>} promptAsync
 */

/** @param {ShimV1} shim */
export function servePrompts(shim) {
  const inbox = new Inbox(shim)
  const isNotice = watchNotices(shim.sharedClient)

  shim.hook("chat.message", async (/** @type {unknown} */ _, /** @type {Draft} */ draft) => {
    if (!inbox.completeResend(draft) && !isNotice(draft.message.sessionID, draft.parts))
      await inbox.admit(draft)
  })
  shim.on("message.updated", (/** @type {Pick<StoredMessage, "info">} */ { info }) => {
    if (info.role === "user") inbox.noteStored(info.sessionID, info.id)
  })
}

/** @param {Client} client */
function sessionCalls(client) {
  return /** @type {SessionCalls} */ (/** @type {unknown} */ (client.session))
}

class Inbox {
  /** @type {Map<SessionId, Map<string, Parked>>} In the order of holding. */
  #parked = new Map()
  /** @type {Recent<{ sent?: Draft }>} By id: messages that were let through or sent. */
  #onTheirWay = new Recent(MAX_ON_THEIR_WAY)
  /** @type {Map<string, Draft>} By id: messages sent anew, until they come by `chat.message`. */
  #resent = new Map()
  #shim
  #calls
  #link

  /** @param {ShimV1} shim */
  constructor(shim) {
    this.#shim = shim
    this.#calls = sessionCalls(shim.client)
    this.#link = new InboxLink(shim, new Map(), (session, action) => this.#act(session, action))

    shim.sessions.onRunEnd((session, how) => {
      if (how === "deleted") this.#discardAll(session)
      else this.#sendWithoutEngine(session)
    })
    shim.engine.listen({
      started: () => this.#reportWaiting(),
      stopped: (_, restart) => {
        if (restart?.pauseMs !== 0)
          for (const session of this.#parked.keys()) this.#sendWithoutEngine(session)
      },
    })
    // They are on disk, and the next instance brings them back.
    shim.onDispose(() => {
      for (const session of this.#parked.keys()) this.#discardAll(session)
    })
  }

  /**
   * Returns when the message may go on, and throws if it is dropped.
   * @param {Draft} draft
   */
  async admit(draft) {
    const { id, sessionID } = draft.message
    const session = await this.#shim.sessions.describe(sessionID)
    if (!(await this.#link.holds({ session, summary: summarise(draft) }))) {
      this.#onTheirWay.use(id, () => ({}))
      return
    }
    this.#take(sessionID, id)?.discard()
    this.#reportHeld(draft)
    await new Promise((resolve, reject) => {
      const parked = { draft, release: () => resolve(undefined), discard: () => reject(NO_CONTENT) }
      this.#parked.set(sessionID, (this.#parked.get(sessionID) ?? new Map()).set(id, parked))
    })
  }

  /**
   * Puts the held message in place of the empty one that `#send` posted, if this is one. Posting the real
   * parts would have V1 read each attachment into the message a second time.
   * @param {Draft} draft
   */
  completeResend(draft) {
    const held = this.#resent.get(draft.message.id)
    if (!held) return false
    this.#resent.delete(draft.message.id)
    Object.assign(draft.message, held.message)
    draft.parts.splice(0, draft.parts.length, ...held.parts)
    return true
  }

  /**
   * @param {SessionId} session
   * @param {string} id
   */
  noteStored(session, id) {
    if (!this.#onTheirWay.delete(id)) return
    const order = this.#link.orders.get(session)
    if (order) order.sendAfterTurn = order.sendAfterTurn.filter((other) => other !== id)
    this.#link.tell(session, { arrived: id })
  }

  /**
   * @param {SessionId} session
   * @param {InboxAction} action
   */
  async #act(session, action) {
    // Said at once, so that nothing takes the session for idle meanwhile.
    if ("send" in action) this.#shim.sessions.emit(session, "prompted")
    // The verdict that holds a message may have come in the same read, and `admit` has yet to park it.
    await setImmediate()
    if ("send" in action) await this.#send(session, action.send)
    if ("discard" in action) for (const id of action.discard) this.#take(session, id)?.discard()
    if ("check" in action) for (const id of action.check) await this.#settleIfStored(session, id)
  }

  /**
   * @param {SessionId} session
   * @param {Pick<Delivery, "id"> & Partial<Delivery>} delivery
   */
  async #send(session, delivery) {
    const { id } = delivery
    const path = { id: session }
    const way = this.#onTheirWay.use(id, () => ({}))
    const { data: record } = await this.#calls.get({ path })
    const stored = way.sent ?? (await this.#draftOf(session, delivery))
    if ((await this.#settleIfStored(session, id)) || !this.#onTheirWay.has(id)) return

    const parked = this.#take(session, id)
    const draft = stored ?? parked?.draft
    if (!draft) return
    // V1 orders history by this time. A repeat keeps it, and so overwrites the first copy with an equal one.
    if (draft !== way.sent) draft.message.time.created = Date.now()
    way.sent = draft
    // V1 makes an undo final only at the start of a prompt, and a parked one is past that.
    if (parked?.draft === draft && !record?.revert) return parked.release()
    parked?.discard()

    const { agent, model, tools } = draft.message
    const body = { messageID: id, agent, model, variant: model?.variant, tools, parts: [] }
    this.#resent.set(id, draft)
    // Only the queue may repeat this, after it has looked in the transcript.
    await sessionCalls(this.#shim.sharedClient).promptAsync({ path, body })
  }

  /**
   * The message that a delivery describes, unless it stands for a parked one as it is.
   * @param {SessionId} session
   * @param {Pick<Delivery, "id"> & Partial<Delivery>} delivery
   * @returns {Promise<Draft | undefined>}
   */
  async #draftOf(session, { id, content, text }) {
    if (!text) return content && !this.#parked.get(session)?.has(id) ? JSON.parse(content) : undefined
    if (content) return rewritten(JSON.parse(content), id, text)
    const { data: [last] = [] } = await this.#calls.messages({ path: { id: session }, query: { limit: 1 } })
    const messageID = last?.info.parentID
    const prompt = messageID ? (await this.#calls.message({ path: { id: session, messageID } })).data : last
    if (!prompt) return undefined
    return rewritten(
      { message: { ...prompt.info, summary: undefined, time: { created: 0 } }, parts: [] },
      id,
      text,
    )
  }

  /**
   * The transcript is the last word on what was sent, whichever process sent it.
   * @param {SessionId} session
   * @param {string} id
   */
  async #settleIfStored(session, id) {
    const { data } = await this.#calls.message({ path: { id: session, messageID: id } })
    if (!data?.parts.length) return false
    this.#onTheirWay.delete(id)
    this.#take(session, id)?.discard()
    this.#link.tell(session, { alreadySent: id })
    return true
  }

  /** @param {SessionId} session */
  #sendWithoutEngine(session) {
    const order = this.#link.orders.get(session)
    if (!order || order.isPaused || this.#shim.engine.isRunning || this.#shim.sessions.isBusy(session)) return
    const [id] = order.sendAfterTurn
    // Any other message is in the plugin's store, and waits for the next engine.
    if (this.#parked.get(session)?.has(id))
      this.#send(session, { id }).catch(this.#shim.logFailure("Sending a held message"))
  }

  #reportWaiting() {
    for (const waiting of this.#parked.values())
      for (const { draft } of waiting.values()) this.#reportHeld(draft)
    this.#link.reportOrders()
  }

  /** @param {Draft} draft */
  #reportHeld(draft) {
    this.#link.tell(draft.message.sessionID, {
      held: { summary: summarise(draft), content: JSON.stringify(draft) },
    })
  }

  /**
   * @param {SessionId} session
   * @param {string} id
   */
  #take(session, id) {
    const waiting = this.#parked.get(session)
    const parked = waiting?.get(id)
    if (waiting?.delete(id) && waiting.size === 0) this.#parked.delete(session)
    return parked
  }

  /** @param {SessionId} session */
  #discardAll(session) {
    for (const parked of this.#parked.get(session)?.values() ?? []) parked.discard()
    this.#parked.delete(session)
  }
}
