// V2's hooks for a request and its response over HTTP.

import { isFailure, waitOut } from "../attempts.js"
import { destinationOf } from "../digest.js"
import { Requests } from "../requests.js"
import { resendWindowOf } from "./models.js"

/** @import { Watch } from "../watch.js" */
/** @import { ShimV2 } from "./shim.js" */

/**
 * @typedef {object} Exchange
 * @property {string} sessionID
 * @property {string} kind
 * @property {{ providerID: string, id: string }} model
 * @property {Request} request
 * @property {Response} response
 */

/** Events lag, so the reply at hand may be the next run's. The host gets this long to start reading it. */
const UNREAD_MS = 2000

/** @param {ShimV2} shim */
export async function serveRequests(shim) {
  const requests = new Requests(shim)
  /** @type {WeakMap<Request, Response>} */
  const replies = new WeakMap()
  /** @type {WeakMap<Request, Watch>} */
  const asides = new WeakMap()
  /** @type {Map<string, { request: Request, sentAt: number, watch?: Watch, destination?: string }>} By session. */
  const sent = new Map()
  /** @type {Map<string, Watch>} Each running session's latest reply. */
  const followed = new Map()
  /** @type {Map<string, AbortController>} Ends the requests that the shim itself has sent for a session. */
  const resends = new Map()
  const isAside = (/** @type {Exchange} */ { kind }) => kind !== "primary" && kind !== "compaction"
  const takeSent = (/** @type {string} */ session) => {
    const call = sent.get(session)
    sent.delete(session)
    return call
  }
  shim.sessions.onRunEnd((session, how) => {
    takeSent(session)?.watch?.fail()
    resends.get(session)?.abort()
    resends.delete(session)
    const watch = followed.get(session)
    followed.delete(session)
    // V2 neither reads nor cancels a reply whose headers arrive just as the user interrupts.
    if (how === "aborted") setTimeout(() => watch?.closeIfUnread(), UNREAD_MS).unref()
  })

  await shim.hook("http.request", async (/** @type {Exchange} */ exchange) => {
    const { sessionID, request } = exchange
    const { url, headers } = request
    const size = Number(headers.get("content-length"))
    const body = async () => Buffer.from(await request.clone().arrayBuffer())
    const [kind, sentAt] = /** @type {const} */ ([isAside(exchange) ? "aside" : "conversation", Date.now()])
    const { reply, watch } = await requests.route(sessionID, kind, { url, headers, size, body })
    if (reply) {
      // The hook cannot answer a request, but it can send it nowhere and replace what comes back.
      exchange.request = new Request("data:,")
      replies.set(exchange.request, reply)
    } else if (kind === "conversation") {
      sent.set(sessionID, { request, sentAt, watch, destination: watch && destinationOf(sessionID, request) })
    } else if (watch) {
      asides.set(request, watch)
    }
  })

  await shim.hook("http.response", async (/** @type {Exchange} */ exchange) => {
    const { sessionID, request, response } = exchange
    exchange.response = replies.get(request) ?? asides.get(request)?.follow(response) ?? response
    const call = !isAside(exchange) && takeSent(sessionID)
    if (!call) return
    // If a later plugin changed the request, the digest no longer says what was asked, or on whose account.
    if (call.watch && call.request === request && call.destination === destinationOf(sessionID, request)) {
      exchange.response = call.watch.follow(response)
      followed.set(sessionID, call.watch)
    } else {
      call.watch?.fail()
    }
    if (isFailure({ response }) && shim.uses("retry")) await sendAgain(exchange, call.sentAt)
  })

  // A request that cannot connect gets no response hook.
  await shim.hook("retry", (/** @type {Exchange} */ { sessionID }) => takeSent(sessionID)?.watch?.fail())

  /**
   * @param {Exchange} exchange
   * @param {number} sentAt
   */
  async function sendAgain(exchange, sentAt) {
    const { sessionID, request, response, model } = exchange
    const until = sentAt + (await resendWindowOf(shim.ctx, model.providerID, model.id))
    const controller = resends.get(sessionID) ?? new AbortController()
    resends.set(sessionID, controller)
    const { signal } = controller
    const send = async () => {
      const { url, method, headers } = request
      // Bun gives up on a silent response after five minutes, unless `timeout` is off as it is for V2's own.
      const init = { method, headers, signal, body: await request.clone().arrayBuffer(), timeout: false }
      return fetch(url, init)
    }
    const result = await waitOut(shim, sessionID, { response }, { send, until, signal })
    // The hook cannot report a failed connection, so V2 gets the first refusal, and retries that.
    if ("response" in result) exchange.response = result.response
  }
}
