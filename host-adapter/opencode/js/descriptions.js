// The plugins' descriptions of the host's tools, which must stay the same whatever becomes of the engine.

import { Recent } from "./recent.js"

/** @import { Described, ToolSpec } from "./protocol.js" */
/** @import { Engine } from "./engine.js" */

const MAX_TOOLS = 512

export class Descriptions {
  /** @type {Recent<Described | null>} By the host's own definition. */
  #known = new Recent(MAX_TOOLS)
  #engine

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine
  }

  /**
   * For each tool, what the model is to be told instead, if anything.
   * @param {ToolSpec[]} tools
   */
  async of(tools) {
    const keys = tools.map((tool) => JSON.stringify(tool))
    const unknown = [...keys.keys()].filter((index) => !this.#known.has(keys[index]))
    if (unknown.length > 0) {
      const answers = await this.#engine.ask(
        "describe",
        unknown.map((index) => tools[index]),
      )
      for (const [at, answer] of (answers ?? []).entries()) this.#known.use(keys[unknown[at]], () => answer)
    }
    return keys.map((key) => this.#known.get(key))
  }
}
