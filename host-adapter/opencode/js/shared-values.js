// Passes a plugin's shared values to the engines of all directories that this process serves, now or later.

import { processWide } from "./process-wide.js"

/** @import { Engine } from "./engine.js" */
/** @import { SharedValue } from "./protocol.js" */

/** @type {Set<Engine>} */
const engines = processWide("engines", new Set())
/** @type {Map<string, SharedValue>} The latest of each plugin in each project. */
const latest = processWide("shared values", new Map())

/**
 * @param {Engine} engine One that has yet to start.
 * @returns {() => void} Ends its part.
 */
export function shareValuesWith(engine) {
  engines.add(engine)
  engine.listen({
    started() {
      for (const shared of latest.values()) engine.ask("shared", shared)
    },
    output(output) {
      if (output.type !== "share") return
      const { plugin, project, value } = output
      latest.set(`${plugin} in ${project}`, { plugin, project, value })
      for (const each of engines) each.ask("shared", { plugin, project, value })
    },
  })
  return () => void engines.delete(engine)
}
