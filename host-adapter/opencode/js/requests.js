// Puts model requests to the engine, and reports the replies that it wants to see.

import { digestOf } from "./digest.js"
import { Recent } from "./recent.js"
import { Watch } from "./watch.js"

/** @import { Head } from "./digest.js" */
/** @import { Circumstances, RequestKind, SessionId } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/** From this size on, hashing a body would noticeably delay it. */
const LARGE_BODY = 64 * 1024
const MAX_LARGE_SIZES = 2000

/** @typedef {Head & { size?: number, body: () => Promise<Buffer | undefined>, signal?: AbortSignal | null }} Outgoing */
/** @typedef {{ reply?: Response, watch?: Watch }} Route */

export class Requests {
  /** @type {Recent<Watch>} The first large request of each size. */
  #firstOfSize = new Recent(MAX_LARGE_SIZES)
  #lastId = 0
  #shim

  /** @param {Shim} shim */
  constructor(shim) {
    this.#shim = shim
  }

  /**
   * Asks what becomes of a request, which may mean waiting for another. An abort ends the wait.
   * @param {SessionId} sessionId
   * @param {RequestKind} kind
   * @param {Outgoing} outgoing
   * @returns {Promise<Route>}
   */
  async route(sessionId, kind, outgoing) {
    const { engine, sessions } = this.#shim
    const session = await sessions.describe(sessionId)
    const id = ++this.#lastId
    const watch = new Watch(engine, id)
    const isTopLevel = kind === "conversation" && !session.parent && this.#shim.uses("request")
    const digest = isTopLevel ? await this.#digest(sessionId, outgoing, watch) : undefined

    const withdraw = () => watch.fail()
    outgoing.signal?.addEventListener("abort", withdraw)
    const ask = async (/** @type {Circumstances | undefined} */ circumstances) =>
      outgoing.signal?.aborted
        ? undefined
        : engine.ask("request", { id, session, kind, digest, circumstances })
    let verdict = await ask(undefined)
    while (verdict?.type === "needsCircumstances")
      verdict = await ask(await this.#circumstances(sessionId, outgoing))
    outgoing.signal?.removeEventListener("abort", withdraw)
    // Without a verdict no report will follow, and a deferred digest would hold on to the body.
    if (!verdict) watch.deferDigest(undefined)

    if (verdict?.type !== "reply") return { watch: verdict?.watch ? watch : undefined }
    return { reply: new Response(verdict.stream, { headers: { "content-type": "text/event-stream" } }) }
  }

  /**
   * @param {SessionId} session
   * @param {Outgoing} outgoing
   * @returns {Promise<Circumstances>}
   */
  async #circumstances(session, outgoing) {
    const hasZeroTemperature = temperatureIn(await outgoing.body()) === 0
    return { hasZeroTemperature, isShown: await this.#shim.isShown(session) }
  }

  /**
   * A body of a new size repeats nothing, so a large one goes out first and is hashed while its reply comes.
   * @param {SessionId} session
   * @param {Outgoing} outgoing
   * @param {Watch} watch
   */
  async #digest(session, outgoing, watch) {
    const digest = async () => {
      const body = await outgoing.body()
      return body && digestOf(session, outgoing, body)
    }
    const { size = 0 } = outgoing
    if (size < LARGE_BODY) return digest()
    const first = this.#firstOfSize.use(String(size), () => watch)
    if (first === watch) return void watch.deferDigest(digest)
    await first.reportDigest()
    return digest()
  }
}

/**
 * Gemini has it in `generationConfig`; OpenAI's two formats and Anthropic's have it at the top.
 * @param {Buffer | undefined} body
 * @returns {unknown}
 */
function temperatureIn(body) {
  try {
    const fields = JSON.parse(String(body))
    return (fields.generationConfig ?? fields).temperature
  } catch {
    return undefined
  }
}
