// Reduces a request to a digest, so that neither its body nor its credentials leave the host.

import { createHash } from "node:crypto"

/** Headers that are new with every request or prompt, and say nothing of the account. */
const PER_REQUEST_HEADERS = new Set(["b3", "traceparent", "tracestate", "x-opencode-request"])
/** Inside a JSON string the quotes would be escaped, so this matches only a real field. */
const BEFORE_CACHE_KEY = /[{,]"(?:prompt_cache_key|promptCacheKey)":"(?:ses_)?$/
const BEFORE_CACHE_KEY_LENGTH = ',"prompt_cache_key":"ses_'.length

/** @typedef {{ url: string, headers: Headers }} Head */

/**
 * The endpoint and account, as text. Any header may select an account, so all count but those known not to.
 * @param {string} session
 * @param {Head} head
 */
export function destinationOf(session, { url, headers }) {
  const names = namesOf(session, headers)
  /** @type {string[]} */
  const fields = [url]
  headers.forEach((value, name) => {
    if (!PER_REQUEST_HEADERS.has(name) && !names.includes(value)) fields.push(name, value)
  })
  return JSON.stringify(fields)
}

/**
 * @param {string} session
 * @param {Head} head
 * @param {Buffer} body
 */
export function digestOf(session, head, body) {
  const hash = createHash("sha256").update(destinationOf(session, head))
  const [start, end] = cacheKeyIn(body, namesOf(session, head.headers)) ?? [0, 0]
  return hash.update(body.subarray(0, start)).update(body.subarray(end)).digest("hex")
}

/**
 * What the host calls the session towards the provider. On V2 a fork also goes by its source's id.
 * @param {string} session
 * @param {Headers} headers
 */
function namesOf(session, headers) {
  return [session, headers.get("x-session-affinity") || session]
}

/**
 * Finds the session's id in the body's cache key. A search costs far less than parsing megabytes of JSON.
 * @param {Buffer} body
 * @param {string[]} names
 */
function cacheKeyIn(body, names) {
  for (const name of new Set(names)) {
    const key = Buffer.from(`${name.replace(/^ses_/, "")}"`)
    for (let at = body.indexOf(key); at >= 0; at = body.indexOf(key, at + 1)) {
      const before = body.toString("latin1", Math.max(0, at - BEFORE_CACHE_KEY_LENGTH), at)
      if (BEFORE_CACHE_KEY.test(before)) return [at, at + key.length]
    }
  }
  return undefined
}
