// V1's system prompt, history and compaction hooks.

import { Context } from "../context.js"
import { serveDescriptions } from "./descriptions.js"
import { apply, project } from "./history.js"

/** @import { Instruction } from "../protocol.js" */
/** @import { Config, StoredMessage } from "./host.js" */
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
  const sparedIn = serveDescriptions(shim)
  /** @type {Set<string>} Sessions whose next history goes to the summariser. */
  const compacting = new Set()
  let sidePrompts = Object.values(SIDE_AGENTS)
  sessions.onRunEnd((id) => compacting.delete(id))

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
      const model = await shim.modelOf(prompt.model?.providerID ?? "", prompt.model?.modelID ?? "")
      const request = /** @type {const} */ ({ session, model, purpose, sparedTokens: sparedIn(session) })
      apply(await context.edits(request, project(messages)), messages, prompt)
      if (purpose === "turn") context.askAheadForInstructions(session)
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
