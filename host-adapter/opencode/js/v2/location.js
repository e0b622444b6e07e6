// V2 runs a wrapped tool among the plugin's Effect services, which lack the project's location. Its events
// then carry none, and V2's clients do not show a form without one. No API passes it on, so this reaches in.

/** @import { Caller, Ctx } from "./host.js" */

/** @typedef {{ context?: { base?: Map<string, unknown>, mapUnsafe?: Map<string, unknown> } }} Fiber */

const LOCATION = "@opencode/Location"

const currentServices = () =>
  /** @type {Record<string, Fiber | undefined>} */ (/** @type {unknown} */ (globalThis))[
    "~effect/Fiber/currentFiber"
  ]?.context

/**
 * Copies the location from the running tool call to the plugin's services. Call it before the call's first await.
 * @param {Ctx} ctx
 * @param {Caller} caller
 */
export async function passOnLocation(ctx, { sessionID }) {
  const location = currentServices()?.mapUnsafe?.get(LOCATION)
  if (!location) return
  // V2 reads a call's arguments among the plugin's services.
  await ctx.session.get({
    get sessionID() {
      const services = currentServices()
      const own = services?.base ?? services?.mapUnsafe
      own?.set(LOCATION, location)
      return sessionID
    },
  })
}
