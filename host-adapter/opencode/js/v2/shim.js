// The shim with V2's context, and the one subscription to V2's events.

import { RPC } from "../channel.js"
import { Shim } from "../shim.js"

/** @import { FromTui, ToTui } from "../channel-messages.js" */
/** @import { Ctx } from "./host.js" */

export class ShimV2 extends Shim {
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
      exists: (sessionID) =>
        ctx.session.get({ sessionID }).then(
          (session) => session && true,
          (error) => (/^Session\.?NotFoundError$/.test(error?._tag) ? false : undefined),
        ),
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

  /** Delivers events until disposal. They come from every directory: `sessions.has` tells which are ours. */
  subscribe() {
    let isOpen = true
    this.onDispose(() => (isOpen = false))
    this.guard("event", async () => {
      for await (const event of this.ctx.event.subscribe()) {
        if (!isOpen) break
        this.deliver(event, event.data)
      }
    })()
  }
}
