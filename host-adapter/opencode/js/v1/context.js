// V1's system prompt, history and compaction hooks.

import { pricesOf } from "../accounting.js"
import { Context } from "../context.js"
import { apply, project } from "./history.js"

/** @import { Instruction, Model } from "../protocol.js" */
/** @import { Client, Config, StoredMessage } from "./host.js" */
/** @import { ShimV1 } from "./shim.js" */

/** The system hook is not told its agent, so titles and summaries are known by how their prompts begin. */
const SIDE_AGENTS = {
  title: "You are a title generator",
  compaction: "You are a context summarization agent",
}

/** @param {ShimV1} shim */
export function serveContext(shim) {
  const { sessions } = shim
  const context = new Context(shim)
  const modelOf = modelFinder(shim.client)
  /** @type {Set<string>} Sessions whose next history goes to the summariser. */
  const compacting = new Set()
  let sidePrompts = Object.values(SIDE_AGENTS)
  sessions.listen((id, event) => typeof event === "object" && "idle" in event && compacting.delete(id))

  shim.hook("config", (/** @type {Config} */ config) => {
    sidePrompts = Object.entries(SIDE_AGENTS).map(([name, prompt]) => config.agent?.[name]?.prompt || prompt)
  })

  shim.hook(
    "experimental.session.compacting",
    async (
      /** @type {{ sessionID: string }} */ { sessionID },
      /** @type {{ context: string[] }} */ output,
    ) => {
      compacting.add(sessionID)
      if (!shim.uses("compactionNote")) return
      output.context.push(
        ...((await shim.engine.ask("compactionNotes", await sessions.describe(sessionID))) ?? []),
      )
    },
  )

  shim.hook(
    "experimental.chat.messages.transform",
    async (/** @type {unknown} */ _, /** @type {{ messages: StoredMessage[] }} */ { messages }) => {
      const prompt = messages.findLast(({ info }) => info.role === "user")?.info
      if (!prompt) return
      const purpose = compacting.delete(prompt.sessionID) ? "compaction" : "turn"
      const session = await sessions.describe(prompt.sessionID, purpose === "turn" ? prompt.agent : undefined)
      if (!shim.uses("history")) return
      const request = /** @type {const} */ ({ session, model: await modelOf(prompt.model), purpose })
      apply(await context.edits(request, messages.map(project)), messages, prompt)
    },
  )

  if (!shim.uses("system")) return
  shim.hook(
    "experimental.chat.system.transform",
    async (
      /** @type {{ sessionID?: string }} */ { sessionID },
      /** @type {{ system: string[] }} */ { system },
    ) => {
      if (!sessionID || system.length === 0 || sidePrompts.some((prompt) => system[0].startsWith(prompt)))
        return
      join(await context.instructions(await sessions.describe(sessionID), system), system)
    },
  )
}

/**
 * Adds instructions to existing entries, because each new entry could become another system message.
 * @param {Instruction[]} instructions
 * @param {string[]} system
 */
function join(instructions, system) {
  if (instructions.length === 0) return
  const last = system.length - 1
  for (const { text } of instructions.filter((each) => each.afterPrimary)) system[0] += `\n\n${text}`
  for (const { text } of instructions.filter((each) => !each.afterPrimary)) system[last] += `\n\n${text}`

  // V1 merges other plugins' entries into one message only if the first entry is unchanged. So that falls to
  // us, also for entries that later plugins push.
  const push = (/** @type {string[]} */ ...entries) => {
    const rest = [...system.splice(1), ...entries]
    if (rest.length > 0) system[1] = rest.join("\n")
    return system.length
  }
  push()
  Object.defineProperty(system, "push", { value: push, configurable: true })
}

/** @param {Client} client */
function modelFinder(client) {
  /** @type {Map<string, Model>} */
  const found = new Map()
  return async (/** @type {StoredMessage["info"]["model"]} */ name) => {
    const { providerID: provider = "", modelID: id = "" } = name ?? {}
    const known = found.get(`${provider}/${id}`)
    if (known) return known
    // These records hold API keys: only prices and limits are taken.
    const providers = await client.config.providers().catch(() => undefined)
    const record = providers?.data?.providers.find((each) => each.id === provider)?.models[id]
    const model = {
      provider,
      id,
      wireId: record?.api?.id ?? id,
      package: record?.api?.npm ?? "",
      contextLimit: record?.limit?.context || undefined,
      inputLimit: record?.limit?.input || undefined,
      prices: record?.cost ? [record.cost, ...(record.cost.tiers ?? [])].map(pricesOf) : [],
    }
    if (record) found.set(`${provider}/${id}`, model)
    return model
  }
}
