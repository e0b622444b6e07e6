// V2's hooks for a turn, a summary and a keep-alive. All three get the same changes, so that each of those
// requests extends the others and is read from the cache.

import { Context } from "../context.js"
import { Descriptions } from "../descriptions.js"
import { Projection } from "./history.js"

/** @import { Purpose, Session } from "../protocol.js" */
/** @import { Request } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

const block = (/** @type {string} */ text) => /** @type {const} */ ({ type: "text", text })

/** @param {ShimV2} shim */
export async function serveContext(shim) {
  const context = new Context(shim)
  const descriptions = new Descriptions(shim.engine)

  /**
   * @param {Request} request
   * @returns {Promise<number>} The tokens that this takes off it.
   */
  async function describe({ tools = {} }) {
    if (!shim.uses("describe")) return 0
    const offered = Object.entries(tools).map(([name, { description, input }]) => ({
      name,
      description,
      input,
    }))
    let sparedTokens = 0
    for (const described of await descriptions.of(offered)) {
      if (!described) continue
      const { name, description, input } = described.tool
      Object.assign(tools[name], { description, input: structuredClone(input) })
      sparedTokens += described.sparedTokens
    }
    return sparedTokens
  }

  /**
   * @param {Request} request
   * @param {Session} session
   * @param {Purpose} purpose
   */
  async function rewrite(request, session, purpose) {
    const sparedTokens = await describe(request)
    if (!shim.uses("history")) return
    const projection = new Projection(request.messages)
    const model = await shim.modelOf(request.model.providerID, request.model.id)
    projection.apply(await context.edits({ session, model, purpose, sparedTokens }, projection.drafts))
  }

  /**
   * @param {Request} request
   * @param {Session} session
   */
  async function instruct({ system }, session) {
    if (!shim.uses("system")) return
    const instructions = await context.instructions(
      session,
      system.map(({ text }) => text),
    )
    system.splice(1, 0, ...instructions.filter((each) => each.afterPrimary).map(({ text }) => block(text)))
    system.push(...instructions.filter((each) => !each.afterPrimary).map(({ text }) => block(text)))
  }

  /**
   * @param {Request} request
   * @param {Purpose} purpose
   */
  async function prepare(request, purpose) {
    const session = await shim.sessions.describe(request.sessionID, request.agent)
    await Promise.all([instruct(request, session), rewrite(request, session, purpose)])
    return session
  }

  await shim.hook("context", (/** @type {Request} */ request) => prepare(request, "turn"))
  await shim.hook("generate", (/** @type {Request} */ request) => prepare(request, "echo"))
  await shim.hook("compaction", async (/** @type {Request} */ request) => {
    const session = await prepare(request, "compaction")
    const notes = shim.uses("compactionNote") ? await shim.engine.ask("compactionNotes", session) : undefined
    if (notes?.length) request.messages.push({ role: "user", content: [block(notes.join("\n\n"))] })
  })
}
