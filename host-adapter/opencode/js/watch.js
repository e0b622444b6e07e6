// Reports one request's reply to the engine, without holding it up.

/** @import { Engine } from "./engine.js" */
/** @import { ResponseState } from "./protocol.js" */

/** A reply comes a token at a time; the engine hears of it in pieces this far apart. */
const PIECE_MS = 100

export class Watch {
  #decoder = new TextDecoder()
  #unreported = ""
  /** @type {NodeJS.Timeout | undefined} */
  #timer
  /** @type {(() => Promise<string | undefined>) | undefined} */
  #deferredDigest
  /** Keeps the reports in order. */
  #reported = Promise.resolve()
  #isOver = false
  /** @type {{ cancel(): Promise<void> } | undefined} The reply, until the host starts to read it. */
  #unread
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

  /** @param {(() => Promise<string | undefined>) | undefined} digest Called for the first report. */
  deferDigest(digest) {
    this.#deferredDigest = digest
  }

  /** Resolves once the engine has been sent the deferred digest. */
  reportDigest() {
    if (this.#deferredDigest) this.#report("streaming")
    return this.#reported
  }

  fail() {
    this.#report("failed")
  }

  /** Stops the provider streaming a reply that the host has walked away from. */
  closeIfUnread() {
    if (!this.#unread) return
    this.fail()
    this.#unread.cancel().catch(() => {})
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
    this.#unread = reader
    /** @type {import("node:stream/web").UnderlyingSource<Uint8Array>} */
    const source = {
      pull: async (controller) => {
        this.#unread = undefined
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
    const piece = { id: this.#id, text: this.#unreported, state }
    const digest = state === "failed" ? undefined : this.#deferredDigest
    clearTimeout(this.#timer)
    this.#timer = this.#deferredDigest = undefined
    this.#unreported = ""
    if (this.#isOver) return
    this.#isOver = state !== "streaming"
    this.#reported = this.#reported.then(async () => {
      this.#engine.ask("response", { ...piece, digest: await digest?.().catch(() => undefined) })
    })
  }
}
