// The shim with V1's client, and the table of hooks that V1 is handed.

import { asCommand } from "../channel.js"
import { Recent } from "../recent.js"
import { Shim } from "../shim.js"
import { toastDuration } from "../toasts.js"
import { modelsOf } from "./models.js"
import { repeatIfReset, repeatingIfReset } from "./resets.js"

/** @import { ToTui } from "../channel-messages.js" */
/** @import { Draft } from "./drafts.js" */
/** @import { Client, Input } from "./host.js" */

const LONG_TOAST_MS = 30_000
/** More than the engine draws panels for. */
const MAX_SHOWN_SESSIONS = 64

/** @typedef {(...args: never[]) => unknown} Handler */

export class ShimV1 extends Shim {
  /** @type {Record<string, unknown>} What V1 is handed. */
  hooks = { dispose: async () => this.dispose() }
  /** @type {Map<string, (draft: Draft) => Promise<never>>} By a made-up text: the commands that await their message. */
  commandMessages = new Map()

  /**
   * @param {Input} input
   * @param {unknown} options
   */
  constructor({ client: sharedClient, directory }, options) {
    const client = repeatingIfReset(sharedClient)
    super({
      directory,
      options,
      parentOf: async (id) => (await client.session.get({ path: { id } })).data?.parentID,
      exists: async (id) => {
        const { data, error } = await client.session.get({ path: { id } })
        const isGone = /** @type {{ name?: string } | undefined} */ (error)?.name === "NotFoundError"
        return isGone ? false : data && true
      },
      toTui: publisherOf(sharedClient),
      log: async ({ level, ...entry }) =>
        client.app.log({ body: { ...entry, level: level.replace("warning", "warn") } }),
      show: async (notice) => {
        const duration = toastDuration(notice.text)
        if (!duration && this.hasSeenTui) return this.toTui({ type: "notice", ...notice })
        const { title, text: message, level: variant } = notice
        return client.tui.showToast({
          body: { title, message, variant, duration: duration ?? LONG_TOAST_MS },
        })
      },
    })
    this.client = client
    /** The one that all plugins get, which repeats nothing. */
    this.sharedClient = sharedClient
    this.modelOf = modelsOf(this)
    this.hooks.event = async (/** @type {{ event: { type: string, properties: unknown } }} */ { event }) =>
      this.deliver(event, event.properties)
  }

  /**
   * Adds a guarded handler to one of V1's hooks. Handlers run in the order of adding, each awaited.
   * @param {string} name
   * @param {Handler} handler
   */
  hook(name, handler) {
    const earlier = /** @type {Handler | undefined} */ (this.hooks[name])
    const guarded = this.guard(name, handler)
    this.hooks[name] = async (/** @type {never[]} */ ...args) => {
      await earlier?.(...args)
      await guarded(...args)
    }
  }
}

/**
 * A reset can take seconds to come, so panels that have been redrawn meanwhile are not repeated.
 * @param {Client} client
 */
function publisherOf(client) {
  /** @type {Recent<{ newest?: ToTui }>} */
  const panels = new Recent(MAX_SHOWN_SESSIONS)
  return (/** @type {ToTui} */ message) => {
    const shown = message.type === "panels" ? panels.use(message.session, () => ({})) : {}
    shown.newest = message
    return repeatIfReset(async () => {
      if (shown.newest === message) await client.tui.publish({ body: asCommand("tui", message) })
    })
  }
}
