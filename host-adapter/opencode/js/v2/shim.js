// The shim with V2's context and its events.

import { RPC } from "../channel.js"
import { Shim } from "../shim.js"
import { modelsOf } from "./models.js"

/** @import { FromTui, ToTui } from "../channel-messages.js" */
/** @import { Outcome, SessionId } from "../protocol.js" */
/** @import { Ctx, HostEvent } from "./host.js" */

export class ShimV2 extends Shim {
  /** @type {Map<SessionId, Outcome>} How the turns really ended that the shim is interrupting. */
  interrupted = new Map()
  /** @type {Set<string>} The ids of the messages that the shim itself is sending. */
  sending = new Set()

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
    this.modelOf = modelsOf(this)
  }

  /**
   * Like `on`, for an event about a session of this directory.
   * @template {{ sessionID: string }} Data
   * @param {string} type
   * @param {(session: SessionId, data: Data) => unknown} handler
   */
  onOurs(type, handler) {
    this.on(
      type,
      (/** @type {Data} */ data) => this.sessions.has(data.sessionID) && handler(data.sessionID, data),
    )
  }

  /**
   * Adds a guarded handler to one of V2's session hooks.
   * @param {string} name
   * @param {(event: never) => unknown} handler
   */
  hook(name, handler) {
    return this.ctx.session.hook(name, this.guard(name, handler))
  }

  /** Starts to call the handlers that were given to `on`. */
  deliverEvents() {
    this.subscribe(undefined, (event) => this.deliver(event, event.data))
  }

  /**
   * Hears events until disposal. They come from every directory: `sessions.has` tells which are ours.
   * @param {string[] | undefined} types
   * @param {(event: HostEvent) => unknown} handler
   */
  subscribe(types, handler) {
    let isOpen = true
    this.onDispose(() => (isOpen = false))
    const guarded = this.guard("event", handler)
    this.guard("event", async () => {
      for await (const event of this.ctx.event.subscribe({ types })) {
        if (!isOpen) break
        guarded(event)
      }
    })()
  }
}
