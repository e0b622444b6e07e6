// V1 has no request hook, so the global `fetch` is wrapped. That runs beneath an auth plugin's own `fetch`.

import { isFailure, resendWindow, resultOf, waitOut } from "../attempts.js"
import { processWide } from "../process-wide.js"
import { Recent } from "../recent.js"
import { Requests } from "../requests.js"

/** @import { Timeouts } from "../attempts.js" */
/** @import { Route } from "../requests.js" */
/** @import { ShimV1 } from "./shim.js" */

/** V1 sets this on model requests, and on no other traffic. */
const SESSION_HEADER = "x-opencode-session-id"
/** V1's whole first message in a title request. Quoted in a conversation, it would be escaped twice. */
const TITLE_REQUEST = JSON.stringify("Generate a title for this conversation:\n")
/** Only the title agent's prompt comes before it. */
const TITLE_WITHIN = 64 * 1024
const MAX_SESSIONS = 2000

/** @typedef {{ shim: ShimV1, requests: Requests, window: number }} Owner */

/** @type {Recent<Owner>} By session, since one `fetch` serves all of a server's projects. */
const owners = processWide("request owners", new Recent(MAX_SESSIONS))
const wrapping = processWide("fetch", { isDone: false })

/** @param {ShimV1} shim */
export function serveRequests(shim) {
  const requests = new Requests(shim)

  if (!wrapping.isDone) globalThis.fetch = new Proxy(globalThis.fetch, { apply: intercept })
  wrapping.isDone = true
  shim.hook(
    "chat.headers",
    (
      /** @type {{ sessionID: string, agent: string, provider?: { options?: Timeouts } }} */ {
        sessionID,
        agent,
        provider,
      },
    ) => {
      // A title runs beside a step, perhaps with another provider.
      if (agent !== "title") owners.delete(sessionID)
      owners.use(sessionID, () => ({ shim, requests, window: resendWindow(provider?.options) }))
    },
  )
  shim.onDispose(() => {
    for (const [session, each] of owners) if (each.shim === shim) owners.delete(session)
  })
}

/**
 * @param {typeof fetch} inner
 * @param {unknown} receiver
 * @param {Parameters<typeof fetch>} args
 */
function intercept(inner, receiver, args) {
  const [input, init] = args
  const headers = headersOf(input, init)
  const owner = owners.get(headers?.get(SESSION_HEADER) ?? "")
  const send = () => Reflect.apply(inner, receiver, args)
  return headers && owner ? fetchModel(owner, input, init ?? {}, headers, send) : send()
}

/**
 * @param {Parameters<typeof fetch>[0]} input
 * @param {RequestInit} [init]
 */
function headersOf(input, init) {
  try {
    return new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined))
  } catch {
    // Malformed headers are for the real `fetch` to refuse.
    return undefined
  }
}

/**
 * @param {Owner} owner
 * @param {Parameters<typeof fetch>[0]} input
 * @param {RequestInit} init
 * @param {Headers} headers
 * @param {() => Promise<Response>} send Makes the call exactly as V1 did.
 */
async function fetchModel({ shim, requests, window }, input, init, headers, send) {
  const request = input instanceof Request ? input : undefined
  const text = typeof init.body === "string" ? init.body : undefined
  const outgoing = {
    url: request?.url ?? String(input),
    headers,
    signal: init.signal ?? request?.signal,
    size: text?.length,
    body: async () => {
      if (typeof init.body === "string" || init.body instanceof Uint8Array) return Buffer.from(init.body)
      return request && !init.body ? Buffer.from(await request.clone().arrayBuffer()) : undefined
    },
  }
  const session = String(headers.get(SESSION_HEADER))
  // Only a body that is still at hand can be sent again.
  const until = typeof init.body === "string" || init.body instanceof Uint8Array ? Date.now() + window : 0
  /** @type {Route} */
  let route = {}
  let isAside = true
  await shim.guard("request", async () => {
    const start = text?.slice(0, TITLE_WITHIN) ?? (await outgoing.body())?.subarray(0, TITLE_WITHIN)
    isAside = Boolean(start?.includes(TITLE_REQUEST))
    route = await requests.route(session, isAside ? "aside" : "conversation", outgoing)
  })()
  if (route.reply) return route.reply

  /** @type {Awaited<ReturnType<typeof waitOut>>} */
  let result = await resultOf(send)
  if ("response" in result && !isFailure(result))
    return route.watch?.follow(result.response) ?? result.response
  route.watch?.fail()
  if (!isAside && shim.uses("retry"))
    result = await waitOut(shim, session, result, { send, until, signal: outgoing.signal })
  if ("error" in result) throw result.error
  return result.hostDelay === undefined ? result.response : withRetryDelay(result.response, result.hostDelay)
}

/**
 * V1 obeys this header before any other.
 * @param {Response} response
 * @param {number} delay
 */
function withRetryDelay(response, delay) {
  const copy = new Response(response.body, response)
  copy.headers.set("retry-after-ms", String(delay))
  return copy
}
