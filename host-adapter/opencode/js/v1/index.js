import { processWide } from "../process-wide.js"
import { serveAttempts } from "./attempts.js"
import { catchCommandMessages, serveCommands } from "./commands.js"
import { serveContext } from "./context.js"
import { relayEvents, relayPrompts } from "./events.js"
import { servePrompts } from "./prompts.js"
import { serveQuestions } from "./questions.js"
import { serveRequests } from "./requests.js"
import { ShimV1 } from "./shim.js"
import { serveTools } from "./tools.js"

/**
 * Nothing here may await the client: V1 answers it only once its plugins have loaded.
 * @param {import("./host.js").Input} input
 * @param {unknown} [options]
 */
export async function serveV1(input, options) {
  // V1 loads one plugin twice if it is listed under two paths.
  const served = processWide("served", /** @type {Set<string>} */ (new Set()))
  if (served.has(input.directory)) return {}
  served.add(input.directory)
  const shim = new ShimV1(input, options)
  shim.onDispose(() => served.delete(input.directory))
  await shim.start()

  const features = [
    // First, so that no other feature takes a command's message for a prompt.
    catchCommandMessages,
    relayEvents,
    serveContext,
    serveTools,
    shim.uses("vetoRequest", "request", "retry") && serveAttempts,
    shim.uses("request", "retry") && serveRequests,
    shim.uses("prompt") && servePrompts,
    // After the prompts, so that a released message also waits for a command's abort.
    serveCommands,
    shim.uses("question") && serveQuestions,
    // Last, so that a message that was held counts from its release.
    relayPrompts,
  ]
  // A host that lacks what one feature needs still gets the others.
  for (const feature of features) if (feature) await shim.guard(feature.name, feature)(shim)
  return shim.hooks
}
