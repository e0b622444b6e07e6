// V1 has no request hook, so the global `fetch` is wrapped. That runs beneath an auth plugin's own `fetch`.

import { kept } from "../kept.js"
import { Recent } from "../recent.js"
import { Requests } from "../requests.js"
import { serveRetries } from "./retries.js"

/** @import { Route } from "../requests.js" */
/** @import { ShimV1 } from "./shim.js" */

/** V1 sets this on model requests, and on no other traffic. */
const SESSION_HEADER = "x-opencode-session-id"
/** V1's whole first message in a title request. Quoted in a conversation, it would be escaped twice. */
const TITLE_REQUEST = JSON.stringify("Generate a title for this conversation:\n")
/** Only the title agent's prompt comes before it. */
const TITLE_WITHIN = 64 * 1024
const MAX_SESSIONS = 2000

/** @typedef {{ shim: ShimV1, requests: Requests }} Owner */

/** @type {Recent<Owner>} By session, since one `fetch` serves all of a server's projects. */
const owners = kept("request owners", new Recent(MAX_SESSIONS))
const wrapping = kept("fetch", { isDone: false })

/** @param {ShimV1} shim */
export function serveRequests(shim) {
  const owner = { shim, requests: new Requests(shim) }
  serveRetries(shim, owner.requests)

  if (!wrapping.isDone) globalThis.fetch = new Proxy(globalThis.fetch, { apply: intercept })
  wrapping.isDone = true
  shim.hook("chat.headers", (/** @type {{ sessionID: string }} */ { sessionID }) => {
    owners.delete(sessionID)
    owners.use(sessionID, () => owner)
  })
  shim.onDispose(() => {
    for (const [session, each] of owners) if (each === owner) owners.delete(session)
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
async function fetchModel({ shim, requests }, input, init, headers, send) {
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
  /** @type {Route} */
  let route = {}
  await shim.guard("request", async () => {
    const start = text?.slice(0, TITLE_WITHIN) ?? (await outgoing.body())?.subarray(0, TITLE_WITHIN)
    const kind = start?.includes(TITLE_REQUEST) ? "aside" : "conversation"
    route = await requests.route(String(headers.get(SESSION_HEADER)), kind, outgoing)
  })()
  if (route.reply) return route.reply

  try {
    const response = await send()
    const followed = route.watch?.follow(response) ?? response
    return route.isLastTry && response.status >= 400 ? withoutRetryDelay(followed) : followed
  } catch (error) {
    route.watch?.fail()
    throw error
  }
}

/**
 * Spares the user the provider's `retry-after`, which can be hours, before a retry that will be refused.
 * @param {Response} response
 */
function withoutRetryDelay(response) {
  const copy = new Response(response.body, response)
  copy.headers.set("retry-after-ms", "0")
  return copy
}
