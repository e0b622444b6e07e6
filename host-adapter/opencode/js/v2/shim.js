// The shim with V2's context, and the one subscription to V2's events.

import { RPC } from "../channel.js"
import { Shim } from "../shim.js"

/** @import { FromTui, ToTui } from "../channel-messages.js" */
/** @import { Ctx, HostEvent } from "./host.js" */

export class ShimV2 extends Shim {
  /** @type {Map<string, ((data: never, event: HostEvent) => Promise<void>)[]>} */
  #eventHandlers = new Map()

  /** @param {Ctx} ctx */
  constructor(ctx) {
    const message = async (/** @type {FromTui} */ input) => {
      this.fromTui(input)
      return {}
    }
    const channel = ctx.rpc.register(RPC, { message })
    const toTui = async (/** @type {ToTui} */ output) => (await channel).events.emit("message", output)
    super({
      directory: ctx.location.directory,
      options: ctx.options,
      hasInbox: true,
      parentOf: async (sessionID) => (await ctx.session.get({ sessionID }))?.parentID,
      toTui,
      show: (notice) => toTui({ type: "notice", ...notice }),
    })
    this.ctx = ctx
  }

  /**
   * Adds a guarded handler to one of V2's session hooks.
   * @param {string} name
   * @param {(event: never) => unknown} handler
   */
  hook(name, handler) {
    return this.ctx.session.hook(name, this.guard(name, handler))
  }

  /**
   * Adds a guarded handler for one of V2's events. Handlers start in the order of adding, in the event's tick.
   * Events come from every directory of the server: `sessions.has` tells which are ours.
   * @param {string} type
   * @param {(data: never, event: HostEvent) => unknown} handler
   */
  on(type, handler) {
    this.#eventHandlers.set(type, [...(this.#eventHandlers.get(type) ?? []), this.guard(type, handler)])
  }

  /** Delivers events until the shim is disposed of. */
  subscribe() {
    let isOpen = true
    this.onDispose(() => (isOpen = false))
    this.guard("event", async () => {
      for await (const event of this.ctx.event.subscribe()) {
        if (!isOpen) break
        for (const handle of this.#eventHandlers.get(event.type) ?? [])
          handle(/** @type {never} */ (event.data), event)
      }
    })()
  }
}
