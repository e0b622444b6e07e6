// V2's context and compaction hooks.

import { pricesOf } from "../accounting.js"
import { Context } from "../context.js"
import { Projection } from "./history.js"

/** @import { Model, Purpose, Session } from "../protocol.js" */
/** @import { Ctx, Request } from "./host.js" */
/** @import { ShimV2 } from "./shim.js" */

/** @param {ShimV2} shim */
export async function serveContext(shim) {
  const context = new Context(shim)
  const modelOf = modelFinder(shim.ctx)
  const block = (/** @type {string} */ text) => /** @type {const} */ ({ type: "text", text })

  /**
   * @param {Request} request
   * @param {Session} session
   * @param {Purpose} purpose
   */
  async function rewrite(request, session, purpose) {
    if (!shim.uses("history")) return
    const projection = new Projection(request.messages)
    projection.apply(
      await context.edits({ session, model: await modelOf(request.model), purpose }, projection.drafts),
    )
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

/** @param {Ctx} ctx */
function modelFinder(ctx) {
  /** @type {Map<string, Model>} */
  const found = new Map()
  return async (/** @type {Request["model"]} */ { providerID: provider, id }) => {
    const known = found.get(`${provider}/${id}`)
    if (known) return known
    // These records hold API keys: only prices and limits are taken.
    const records = await ctx.model.list().catch(() => undefined)
    const record = records?.data.find((each) => each.providerID === provider && each.id === id)
    const model = {
      provider,
      id,
      wireId: record?.modelID ?? id,
      package: record?.package ?? "",
      contextLimit: record?.limit?.context || undefined,
      inputLimit: record?.limit?.input || undefined,
      prices: (record?.cost ?? []).map(pricesOf),
    }
    if (record) found.set(`${provider}/${id}`, model)
    return model
  }
}
