// V1 has no request hook, so the global `fetch` is wrapped. That runs beneath an auth plugin's own `fetch`.

import { randomUUID } from "node:crypto"
import bundle from "../bundle.js"
import { Requests } from "../requests.js"
import { serveRetries } from "./retries.js"

/** @import { RequestKind } from "../protocol.js" */
/** @import { Route } from "../requests.js" */
/** @import { ShimV1 } from "./shim.js" */

/** Tells a model request from other traffic, as `OWNER PROJECT KIND SESSION`. It is taken off again. */
const MARKER = `x-${bundle.name}-request`
/** Another copy of this module may have wrapped `fetch` too. */
const OWNER = randomUUID()

/** @type {Map<string, { shim: ShimV1, requests: Requests }>} One `fetch` serves all of a server's projects. */
const projects = new Map()
let lastProject = 0

/** @param {ShimV1} shim */
export function serveRequests(shim) {
  const requests = new Requests(shim)
  serveRetries(shim, requests)

  const project = String(++lastProject)
  if (lastProject === 1) globalThis.fetch = new Proxy(globalThis.fetch, { apply: intercept })
  projects.set(project, { shim, requests })
  shim.onDispose(() => projects.delete(project))

  shim.hook(
    "chat.headers",
    (
      /** @type {{ sessionID: string, agent: string }} */ { sessionID, agent },
      /** @type {{ headers: Record<string, string> }} */ { headers },
    ) => {
      const kind = agent === "title" ? "aside" : "conversation"
      headers[MARKER] = `${OWNER} ${project} ${kind} ${encodeURIComponent(sessionID)}`
    },
  )
}

/**
 * @param {typeof fetch} inner
 * @param {unknown} receiver
 * @param {Parameters<typeof fetch>} args
 */
function intercept(inner, receiver, args) {
  const headers = markedHeaders(...args)
  return headers ? fetchModel(inner, args[0], args[1] ?? {}, headers) : Reflect.apply(inner, receiver, args)
}

/**
 * @param {Parameters<typeof fetch>[0]} input
 * @param {RequestInit} [init]
 */
function markedHeaders(input, init) {
  try {
    const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined))
    return headers.get(MARKER)?.startsWith(OWNER) ? headers : undefined
  } catch {
    // Malformed headers are for the real `fetch` to refuse.
    return undefined
  }
}

/**
 * @param {typeof fetch} inner
 * @param {Parameters<typeof fetch>[0]} input
 * @param {RequestInit} init
 * @param {Headers} headers
 */
async function fetchModel(inner, input, init, headers) {
  const [, project, kind, session] = String(headers.get(MARKER)).split(" ")
  // A signature that lists the marker, as Bedrock's does, is void without it.
  if (!headers.get("authorization")?.includes(MARKER)) headers.delete(MARKER)

  const request = input instanceof Request ? input : undefined
  const outgoing = {
    url: request?.url ?? String(input),
    headers,
    signal: init.signal ?? request?.signal,
    size: typeof init.body === "string" ? init.body.length : undefined,
    body: async () => {
      if (typeof init.body === "string" || init.body instanceof Uint8Array) return Buffer.from(init.body)
      return request && !init.body ? Buffer.from(await request.clone().arrayBuffer()) : undefined
    },
  }
  /** @type {Route} */
  let route = {}
  const owner = projects.get(project)
  await owner?.shim.guard("request", async () => {
    route = await owner.requests.route(
      decodeURIComponent(session),
      /** @type {RequestKind} */ (kind),
      outgoing,
    )
  })()
  if (route.reply) return route.reply

  try {
    const response = await inner(input, { ...init, headers: Object.fromEntries(headers) })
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
