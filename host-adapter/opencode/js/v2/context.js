// V2's context and compaction hooks.

import { modelFinder } from "../accounting.js"
import { Context } from "../context.js"
import { Projection } from "./history.js"

/** @import { Purpose, Session } from "../protocol.js" */
/** @import { Request } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @param {ShimV2} shim */
export async function serveContext(shim) {
  const context = new Context(shim)
  const modelOf = modelFinder(async (provider, id) => {
    const { data } = await shim.ctx.model.list()
    const record = data.find((each) => each.providerID === provider && each.id === id)
    return (
      record && { wireId: record.modelID, package: record.package, limit: record.limit, tiers: record.cost }
    )
  })
  const block = (/** @type {string} */ text) => /** @type {const} */ ({ type: "text", text })

  /**
   * @param {Request} request
   * @param {Session} session
   * @param {Purpose} purpose
   */
  async function rewrite(request, session, purpose) {
    if (!shim.uses("history")) return
    const projection = new Projection(request.messages)
    const model = await modelOf(request.model.providerID, request.model.id)
    projection.apply(await context.edits({ session, model, purpose }, projection.drafts))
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

  await shim.hook("context", async (/** @type {Request} */ request) => {
    const session = await shim.sessions.describe(request.sessionID, request.agent)
    await Promise.all([instruct(request, session), rewrite(request, session, "turn")])
  })

  await shim.hook("compaction", async (/** @type {Request} */ request) => {
    const session = await shim.sessions.describe(request.sessionID)
    if (shim.uses("compactionNote")) {
      request.system.push(...((await shim.engine.ask("compactionNotes", session)) ?? []).map(block))
    }
    await rewrite(request, session, "compaction")
  })
}
