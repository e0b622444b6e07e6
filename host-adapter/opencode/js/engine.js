// The link to the engine, which keeps its failures away from the host.

import bundle from "./bundle.js"
import { launch } from "./process.js"
import { Restarts } from "./restarts.js"

/** @import { EngineProcess } from "./process.js" */
/** @import { Call, Hello, Manifest, Output, Replies } from "./protocol.js" */
/** @import { Restart } from "./restarts.js" */

const DEADLINE_MS = 2000
/** An engine that has megabytes to read is not hanging, and the next one would be sent them again. */
const EXTRA_MS_PER_MB = 500
/** A first start may have to wait for a virus scanner or a cold disk, and no request waits for it twice. */
const FIRST_START_MS = 10_000
/** Deadlines are counted in ticks, so that the engine is not blamed while the host is too busy to read. */
const TICK_MS = 100
/** While a call waits, each side learns from these whether the other still runs. */
const HEARTBEAT_MS = 250

/** @typedef {Call extends infer Each ? (Each extends Call ? keyof Each : never) : never} CallName */
/**
 * @template {CallName} Name
 * @typedef {Extract<Call, Record<Name, unknown>>[Name]} Arguments
 */
/**
 * @typedef {object} Listener
 * @property {(output: Output) => void} [output] Anything but a reply.
 * @property {() => void} [started] Calls made here reach a new engine before any other.
 * @property {(text: string) => void} [complained] It wrote to its standard error.
 * @property {(cause: string, restart: Restart | undefined) => void} [stopped] Its open calls have been settled.
 */

export class Engine {
  /** @type {EngineProcess | undefined} */
  #process
  /** @type {Map<number, { settle: (value: unknown) => void, timer: NodeJS.Timeout, size: number }>} */
  #open = new Map()
  /** @type {Listener[]} */
  #listeners = []
  #restarts = new Restarts()
  /** @type {NodeJS.Timeout | undefined} */
  #pause
  #lastId = 0
  #hasAnswered = false
  #isClosed = false
  #greeting

  /** @param {() => Omit<Hello, "protocol" | "restarted">} greeting */
  constructor(greeting) {
    this.#greeting = greeting
  }

  /** @param {Listener} listener */
  listen(listener) {
    this.#listeners.push(listener)
  }

  /**
   * Starts the program. Once it has answered, it is restarted whenever it stops.
   * @returns {Promise<Manifest | undefined>}
   */
  async start() {
    if (this.#isClosed) return undefined
    this.#restarts.noteStart()
    try {
      const started = launch(
        (output) => this.#process === started && this.#receive(output),
        (cause) => this.#process === started && this.#stop(cause),
        (text) => {
          for (const listener of this.#listeners) listener.complained?.(text)
        },
      )
      this.#process = started
    } catch (error) {
      this.#stop(`could not start (${error instanceof Error ? error.message : error})`)
      return undefined
    }
    const reply = this.#greet()
    for (const listener of this.#listeners) listener.started?.()
    const manifest = /** @type {Manifest | undefined} */ (await reply)
    if (manifest && manifest.protocol !== bundle.protocol) {
      this.#isClosed = true
      this.#stop("was replaced by another version")
      return undefined
    }
    this.#hasAnswered ||= Boolean(manifest)
    return manifest
  }

  /**
   * Calls the engine. The result is undefined if no plugin has an answer or the engine failed; it never rejects.
   * An engine that misses its deadline is killed, so it cannot act on a call that the host has given up on.
   * @template {CallName} Name
   * @param {Name} name
   * @param {Arguments<Name>} args
   * @param {number} [reread] How much text from earlier calls this one has the engine go through again.
   * @returns {Promise<(Name extends keyof Replies ? Replies[Name] : never) | undefined>}
   */
  ask(name, args, reread = 0) {
    const call = /** @type {Call} */ (/** @type {unknown} */ ({ [name]: args }))
    return /** @type {Promise<never>} */ (this.#send(call, DEADLINE_MS, reread))
  }

  /** Whether an engine is there to be asked. */
  get isRunning() {
    return Boolean(this.#process)
  }

  /** Ends the engine for good. */
  close() {
    this.#isClosed = true
    clearTimeout(this.#pause)
    this.#process?.close()
    this.#abandon()
  }

  #greet() {
    const hello = { ...this.#greeting(), protocol: bundle.protocol, restarted: this.#hasAnswered }
    return this.#send({ hello }, this.#hasAnswered ? DEADLINE_MS : FIRST_START_MS)
  }

  /**
   * @param {Call} call
   * @param {number} deadline
   */
  #send(call, deadline, reread = 0) {
    const target = this.#process
    if (!target) return Promise.resolve(undefined)
    const id = ++this.#lastId
    const size = target.send(id, call) + reread
    const backlog = [...this.#open.values()].reduce((sum, open) => sum + open.size, size)
    let patience = deadline + (backlog / 1e6) * EXTRA_MS_PER_MB
    const timer = setInterval(() => {
      patience -= TICK_MS
      if (patience <= 0) this.#stop(`did not answer in time (${Object.keys(call)})`)
    }, TICK_MS)
    return new Promise((settle) => this.#open.set(id, { settle, timer, size }))
  }

  /** @param {Output} output */
  #receive(output) {
    if (output.type !== "reply" && output.type !== "later") {
      for (const listener of this.#listeners) listener.output?.(output)
      return
    }
    const open = this.#open.get(output.id)
    if (!open) return
    clearInterval(open.timer)
    if (output.type === "reply") {
      this.#open.delete(output.id)
      open.settle(output.value ?? undefined)
    } else {
      // This call has no deadline now, and a turn that waits for it may make no other.
      open.timer = setInterval(() => this.ask("heartbeat", null), HEARTBEAT_MS)
      open.size = 0
    }
  }

  /** @param {string} cause */
  #stop(cause) {
    this.#process?.kill()
    this.#abandon()
    const restart = this.#hasAnswered && !this.#isClosed ? this.#restarts.afterStop() : undefined
    for (const listener of this.#listeners) listener.stopped?.(cause, restart)
    if (restart?.pauseMs) this.#pause = setTimeout(() => this.start(), restart.pauseMs).unref()
    else if (restart) this.start()
  }

  #abandon() {
    this.#process = undefined
    for (const { settle, timer } of this.#open.values()) {
      clearInterval(timer)
      settle(undefined)
    }
    this.#open.clear()
  }
}
