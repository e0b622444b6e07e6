// V2's request, response and retry hooks.

import { destinationOf } from "../digest.js"
import { Requests } from "../requests.js"

/** @import { Watch } from "../watch.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @typedef {{ sessionID: string, kind: string, request: Request, response: Response }} Exchange */
/** @typedef {{ sessionID: string, attempt: number, error: { message: string }, decision: { retry: boolean } }} Failure */

/** Events lag, so the reply at hand may be the next run's. The host gets this long to start reading it. */
const UNREAD_MS = 2000

/** @param {ShimV2} shim */
export async function serveRequests(shim) {
  const requests = new Requests(shim)
  /** @type {WeakMap<Request, Response>} */
  const replies = new WeakMap()
  /** @type {Map<string, { watch: Watch, request: Request, destination: string }>} By session. */
  const watched = new Map()
  const kindOf = (/** @type {Exchange} */ { kind }) =>
    kind === "primary" || kind === "compaction" ? "conversation" : "aside"
  const takeWatched = (/** @type {string} */ session) => {
    const call = watched.get(session)
    watched.delete(session)
    return call
  }
  /** @type {Map<string, Watch>} Each running session's latest reply. */
  const followed = new Map()
  shim.sessions.onRunEnd((session, how) => {
    takeWatched(session)?.watch.fail()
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
    const { reply, watch } = await requests.route(sessionID, kindOf(exchange), { url, headers, size, body })
    if (reply) {
      // The hook cannot answer a request, but it can send it nowhere and replace what comes back.
      exchange.request = new Request("data:,")
      replies.set(exchange.request, reply)
    } else if (watch) {
      watched.set(sessionID, { watch, request, destination: destinationOf(sessionID, request) })
    }
  })

  await shim.hook("http.response", (/** @type {Exchange} */ exchange) => {
    const { sessionID, request, response } = exchange
    exchange.response = replies.get(request) ?? response
    const call = kindOf(exchange) === "conversation" && takeWatched(sessionID)
    if (!call) return
    // If a later plugin changed the request, the digest no longer says what was asked, or on whose account.
    const isAsDigested = call.request === request && call.destination === destinationOf(sessionID, request)
    if (!isAsDigested) return call.watch.fail()
    exchange.response = call.watch.follow(response)
    followed.set(sessionID, call.watch)
  })

  await shim.hook("retry", async (/** @type {Failure} */ failure) => {
    const { sessionID, attempt, error, decision } = failure
    // A request that cannot connect gets no response hook.
    takeWatched(sessionID)?.watch.fail()
    const refusal = decision.retry && (await requests.refusal(sessionID, attempt - 1, error.message))
    if (!refusal) return
    failure.decision = { retry: false }
    error.message = refusal
  })
}
