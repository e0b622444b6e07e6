// Puts model requests and retries to the engine, and reports the replies that it wants to see.

import { digestOf } from "./digest.js"

/** @import { Head } from "./digest.js" */
/** @import { Engine } from "./engine.js" */
/** @import { RequestKind, ResponseState, SessionId } from "./protocol.js" */
/** @import { Shim } from "./shim.js" */

/** A reply comes a token at a time; the engine hears of it in pieces this far apart. */
const PIECE_MS = 100

/** @typedef {Head & { body: () => Promise<Buffer | undefined>, signal?: AbortSignal | null }} Outgoing */
/** @typedef {{ reply?: Response, watch?: Watch, isLastTry?: boolean }} Route */

export class Requests {
  /** @type {Set<SessionId>} Sessions whose next request repeats one that failed. */
  #retrying = new Set()
  #lastId = 0
  #shim

  /** @param {Shim} shim */
  constructor(shim) {
    this.#shim = shim
    onRunEnd(shim, (session) => this.#retrying.delete(session))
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
    const body = kind === "conversation" && !session.parent ? await outgoing.body() : undefined
    const digest = body && digestOf(sessionId, outgoing, body)
    const retry = kind === "conversation" && this.#retrying.delete(sessionId)
    if (outgoing.signal?.aborted) return {}

    const id = ++this.#lastId
    const watch = new Watch(engine, id)
    const withdraw = () => watch.fail()
    outgoing.signal?.addEventListener("abort", withdraw)
    const verdict = await engine.ask("request", { id, session, kind, retry, digest })
    outgoing.signal?.removeEventListener("abort", withdraw)

    if (verdict?.type !== "reply")
      return { watch: verdict?.watch ? watch : undefined, isLastTry: verdict?.lastTry }
    return { reply: new Response(verdict.stream, { headers: { "content-type": "text/event-stream" } }) }
  }

  /**
   * Asks about a retry that the host means to make.
   * @param {SessionId} session
   * @param {number} number
   * @param {string} error
   * @returns {Promise<string | undefined>} The error to end the turn with instead.
   */
  async refusal(session, number, error) {
    const verdict = await this.#shim.engine.ask("retry", { session, number, error })
    if (!verdict) this.#retrying.add(session)
    return verdict?.message
  }
}

/**
 * @param {Shim} shim
 * @param {(session: SessionId) => unknown} listener
 */
export function onRunEnd(shim, listener) {
  shim.sessions.listen((session, event) => {
    if (event === "deleted" || (typeof event === "object" && "idle" in event)) listener(session)
  })
}

/** The reports about one request's reply. */
export class Watch {
  #decoder = new TextDecoder()
  #unreported = ""
  /** @type {NodeJS.Timeout | undefined} */
  #timer
  #isOver = false
  #engine
  #id

  /**
   * @param {Engine} engine
   * @param {number} id
   */
  constructor(engine, id) {
    this.#engine = engine
    this.#id = id
  }

  fail() {
    this.#report("failed")
  }

  /**
   * The same response, read only as the host reads it. A `tee` would keep the connection open after an abort.
   * @param {Response} response
   */
  follow(response) {
    if (!response.ok || !response.body) {
      this.fail()
      return response
    }
    const reader = response.body.getReader()
    /** @type {import("node:stream/web").UnderlyingSource<Uint8Array>} */
    const source = {
      pull: async (controller) => {
        const { done, value } = await reader.read().catch((error) => {
          this.fail()
          throw error
        })
        if (done) {
          this.#report("closed")
          return controller.close()
        }
        controller.enqueue(value)
        this.#unreported += this.#decoder.decode(value, { stream: true })
        this.#timer ??= setTimeout(() => this.#report("streaming"), PIECE_MS)
      },
      // V2 cancels every stream once it has the last event, so this is not always an abort.
      cancel: (reason) => {
        this.#report("closed")
        return reader.cancel(reason)
      },
    }
    return new Response(new ReadableStream(source, { highWaterMark: 0 }), response)
  }

  /** @param {ResponseState} state */
  #report(state) {
    clearTimeout(this.#timer)
    if (!this.#isOver) this.#engine.ask("response", { id: this.#id, text: this.#unreported, state })
    this.#timer = undefined
    this.#unreported = ""
    this.#isOver ||= state !== "streaming"
  }
}
