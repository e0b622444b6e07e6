// The part of the server half that is the same on both hosts.

import { randomUUID } from "node:crypto"
import { Audience } from "./audience.js"
import bundle from "./bundle.js"
import { Engine } from "./engine.js"
import { describeError, kindOf } from "./errors.js"
import { EventRelay } from "./event-relay.js"
import { logToFile, logWritten } from "./log.js"
import { processWide } from "./process-wide.js"
import { program } from "./program.js"
import { LONGEST_PAUSE_MS } from "./restarts.js"
import { Sessions } from "./sessions.js"
import { shareValuesWith } from "./shared-values.js"
import { layOutForTerminal } from "./toasts.js"

/** @import { FromTui, ToTui } from "./channel-messages.js" */
/** @import { AskKind, Hook, LogEntry, Manifest, Notice, SessionId } from "./protocol.js" */
/** @import { Restart } from "./restarts.js" */

const MAX_UNSEEN_NOTICES = 8

/**
 * @typedef {object} Host
 * @property {string} directory
 * @property {unknown} options
 * @property {boolean} [hasInbox]
 * @property {(session: SessionId) => Promise<SessionId | undefined>} parentOf
 * @property {(session: SessionId) => Promise<boolean | undefined>} exists False only if the host says so.
 * @property {(message: ToTui) => Promise<unknown>} toTui
 * @property {(notice: Notice) => Promise<unknown>} show
 * @property {(entry: LogEntry) => Promise<unknown>} [log] Without it, everything goes to our own file.
 */

/** @typedef {{ type: string, location?: { directory: string } }} Envelope */

/** Thrown through a guarded hook, to hand the host an error on purpose. */
export class Deliberate {
  /** @param {unknown} thrown */
  constructor(thrown) {
    this.thrown = thrown
  }
}

export class Shim {
  /** @type {Manifest} */
  manifest = {
    protocol: bundle.protocol,
    hooks: [],
    tools: [],
    commands: [],
    vetoKeywords: [],
    hasNotifier: false,
  }
  /** Whether a TUI has ever spoken. It may have left since. */
  hasSeenTui = false
  /** @type {Notice[] | undefined} Notices from before anyone was there to see them. */
  #unseen = []
  /** @type {Set<string>} */
  #told = new Set()
  /** @type {(() => void)[]} */
  #cleanups = []
  /** @type {Map<string, ((data: never, event: Envelope) => Promise<void>)[]>} */
  #eventHandlers = new Map()
  #audience = new Audience((session) => this.toTui({ type: "isShown", session }))
  #host

  /** @param {Host} host */
  constructor(host) {
    const { directory, options } = host
    const memory = processWide(`memory in ${directory}`, /** @type {Record<string, unknown>} */ ({}))
    this.#host = host
    this.sessions = new Sessions(host.parentOf)
    this.engine = new Engine(() => ({
      directory,
      options: options ?? null,
      host: { pid: process.pid, id: processWide("id", randomUUID()), hasInbox: Boolean(host.hasInbox) },
      memory,
      busy: this.sessions.busy(),
    }))
    this.onDispose(shareValuesWith(this.engine))
    const events = new EventRelay(this.engine)
    this.sessions.listen((session, event) => {
      if (event === "prompted" || event === "busy") this.showUnseen()
      events.send(session, event)
    })
    this.engine.listen({
      started: () => this.toTui({ type: "reset" }),
      complained: (text) => this.#logError(`The engine wrote: ${text.trim()}`),
      stopped: (cause, restart) => this.#reportStop(cause, restart),
      output: (output) => {
        if (output.type === "notice") this.notify(output)
        else if (output.type === "log") this.log(output)
        else if (output.type === "remember") memory[output.plugin] = output.value
        else if (output.type === "lookUp") this.#lookUp(output.sessions)
        else if (output.type === "panels") this.toTui(output)
      },
    })
  }

  /** Starts the engine. Without one, the manifest stays empty and the host runs as if unplugged. */
  async start() {
    const manifest = await this.engine.start()
    if (manifest) this.manifest = manifest
    else this.engine.close()
  }

  /** @param {Hook[]} hooks Whether some plugin declares any of these. */
  uses(...hooks) {
    return hooks.some((hook) => this.manifest.hooks.includes(hook))
  }

  /**
   * Reports a question or a permission prompt that the host shows, so that the user can be told of it.
   * @param {{ id: string, sessionID: string }} prompt
   * @param {AskKind} kind
   * @param {string} text
   */
  reportAsked({ id, sessionID }, kind, text) {
    if (this.manifest.hasNotifier && this.sessions.has(sessionID))
      this.engine.ask("asked", { id, session: this.sessions.known(sessionID), kind, text })
  }

  /** @param {string} id */
  reportAnswered(id) {
    if (this.manifest.hasNotifier) this.engine.ask("answered", id)
  }

  /**
   * Wraps a hook so that only a `Deliberate` error reaches the host, which would fail the turn.
   * @template {unknown[]} Args
   * @param {string} name
   * @param {(...args: Args) => unknown} hook
   */
  guard(name, hook) {
    return async (/** @type {Args} */ ...args) => {
      try {
        await hook(...args)
      } catch (error) {
        if (error instanceof Deliberate) throw error.thrown
        this.logFailure(`The ${name} hook`)(error)
        this.#tellOnce("hook", `The ${name} hook failed (${kindOf(error)}). Work goes on without it.`)
      }
    }
  }

  /**
   * A handler that logs an error and swallows it.
   * @param {string} what
   */
  logFailure(what) {
    return (/** @type {unknown} */ error) => void this.#logError(`${what} failed: ${describeError(error)}`)
  }

  /**
   * Adds a guarded handler for one of the host's events. Handlers start in the order of adding, in the event's tick.
   * @param {string} type
   * @param {(data: never, event: Envelope) => unknown} handler
   */
  on(type, handler) {
    this.#eventHandlers.set(type, [...(this.#eventHandlers.get(type) ?? []), this.guard(type, handler)])
  }

  /**
   * @protected
   * @param {Envelope} event
   * @param {unknown} data
   */
  deliver(event, data) {
    for (const handle of this.#eventHandlers.get(event.type) ?? []) handle(/** @type {never} */ (data), event)
  }

  /** @param {Notice} notice */
  notify({ level, title, text }) {
    if (!this.#unseen) {
      const notice = { level, title, text: this.hasSeenTui ? layOutForTerminal(text) : text }
      this.#host.show(notice).catch(this.logFailure("Showing a notice"))
    } else if (this.#unseen.length < MAX_UNSEEN_NOTICES) this.#unseen.push({ level, title, text })
  }

  /** Call once someone may be looking. Toasts replace each other, so the backlog is shown as one. */
  showUnseen() {
    const unseen = this.#unseen ?? []
    this.#unseen = undefined
    const text = unseen.map(({ title, text }) => `${title}: ${text}`).join("\n")
    if (unseen.length > 0)
      this.notify(unseen.length === 1 ? unseen[0] : { level: "warning", title: bundle.name, text })
  }

  /**
   * Failures go to our own file on both hosts, where `doctor` finds them.
   * @param {LogEntry} entry
   */
  log({ service, level, message }) {
    this.#host.log?.({ service, level, message }).catch(() => {})
    if (!this.#host.log || level !== "info") logToFile({ service, level, message })
  }

  /** @param {ToTui} message */
  toTui(message) {
    this.#host.toTui(message).catch(this.logFailure("Reaching the TUI"))
  }

  /** @param {FromTui} message */
  fromTui(message) {
    this.hasSeenTui = true
    if (message.type === "watch" && !message.hasHeard) return this.toTui({ type: "reset" })
    this.showUnseen()
    if (message.type === "input") this.sessions.emit(message.session, "input")
    else if (message.type === "inbox") this.sessions.emit(message.session, { inbox: message.event })
    else if (message.type === "shown") this.#audience.confirm(message.session)
    else if (message.type === "failed") this.#logError(`A TUI could not change the queue: ${message.error}`)
    else if (message.session) this.engine.ask("watch", message.session)
  }

  /** @param {SessionId} session */
  async isShown(session) {
    return this.hasSeenTui && this.#audience.isShown(session)
  }

  /** @param {() => void} cleanup Runs before the engine is closed. */
  onDispose(cleanup) {
    this.#cleanups.push(cleanup)
  }

  /** Resolves once the log is written. */
  dispose() {
    for (const cleanup of this.#cleanups.splice(0)) cleanup()
    this.engine.close()
    return logWritten()
  }

  /** @param {SessionId[]} ids */
  async #lookUp(ids) {
    for (const id of ids) {
      const exists = await this.#host.exists(id).catch(() => undefined)
      this.sessions.emit(id, { lookedUp: { exists: exists ?? null } })
    }
  }

  /**
   * @param {string} cause
   * @param {Restart | undefined} restart
   */
  #reportStop(cause, restart) {
    const text = `The engine ${cause}${sequelOf(restart)}`
    this.#logError(text)
    if (restart?.pauseMs === 0) return this.#tellOnce("restart", text)
    this.toTui({ type: "reset" })
    // The first pause's notice speaks for those that follow.
    if (restart && !restart.isFirstPause) return
    const advice = restart
      ? `If it keeps failing, the pauses grow to ${LONGEST_PAUSE_MS / 60_000} minutes. For the causes run`
      : "Restart OpenCode, and if this recurs run"
    const remedy = program.absence?.advice ?? `${advice}: ${program.path} doctor`
    this.notify({ level: "error", title: bundle.name, text: `${text} ${remedy}` })
  }

  /**
   * @param {string} topic
   * @param {string} text
   */
  #tellOnce(topic, text) {
    if (!this.#told.has(topic)) this.notify({ level: "error", title: bundle.name, text })
    this.#told.add(topic)
  }

  /** @param {string} text */
  #logError(text) {
    this.log({ service: bundle.name, level: "error", message: `[${bundle.name}] ${text}` })
  }
}

/**
 * The rest of the sentence that says why the engine stopped.
 * @param {Restart | undefined} restart
 */
function sequelOf(restart) {
  if (!restart) return ". OpenCode works on without it."
  if (restart.pauseMs === 0) return " and was restarted."
  return `. OpenCode works on without it, and starts it again in ${restart.pauseMs / 1000} s.`
}
