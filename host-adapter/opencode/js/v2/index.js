import { serveAttempts } from "./attempts.js"
import { serveCommands, serveTools } from "./calls.js"
import { serveContext } from "./context.js"
import { relayEvents } from "./events.js"
import { servePrompts } from "./prompts.js"
import { serveQuestions } from "./questions.js"
import { serveRequests } from "./requests.js"
import { ShimV2 } from "./shim.js"

/** @param {import("./host.js").Ctx} ctx */
export async function serveV2(ctx) {
  const shim = new ShimV2(ctx)
  await shim.start()
  try {
    await relayEvents(shim)
    await serveContext(shim)
    await serveTools(shim)
    await serveCommands(shim)
    if (shim.uses("request", "retry")) await serveRequests(shim)
    if (shim.uses("vetoRequest", "request", "retry")) await serveAttempts(shim)
    if (shim.uses("prompt")) await servePrompts(shim)
    if (shim.uses("question")) await serveQuestions(shim)
  } catch (error) {
    shim.logFailure("Setting up")(error)
    shim.dispose()
    throw error
  }
  shim.deliverEvents()
  return () => shim.dispose()
}
