// The plugins' slash commands on V1.

import { randomUUID } from "node:crypto"
import { setImmediate } from "node:timers/promises"
import { runCommand } from "../calls.js"
import { Deliberate } from "../shim.js"
import { summarise } from "./drafts.js"

/** @import { Draft } from "./drafts.js" */
/** @import { Config, StoredPart } from "./host.js" */
/** @import { ShimV1 } from "./shim.js" */

/**
 * Only a throw stops V1 from sending a command or a prompt to the model. This imitates the empty
 * response of V1's HTTP library, so that the caller gets a 204 and no error.
 */
export const NO_CONTENT = new Deliberate({
  "~effect/http/HttpServerResponse": "~effect/http/HttpServerResponse",
  "~effect/ErrorReporter/ignore": true,
  status: 204,
  headers: {},
  cookies: { cookies: {} },
  body: { _tag: "Empty" },
})

/** V1 expands shell snippets and file names in a template's arguments. This one takes none of them. */
const EMPTY_TEMPLATE = "$999999"

/** @param {ShimV1} shim */
export function serveCommands(shim) {
  const { sessions, manifest } = shim
  const announceIdle = idleAnnouncer(shim)

  shim.hook("config", (/** @type {Config} */ config) => {
    config.command ??= {}
    for (const { name, description } of manifest.commands)
      config.command[name] = { template: EMPTY_TEMPLATE, description }
  })

  shim.hook(
    "command.execute.before",
    async (
      /** @type {{ command: string, sessionID: string, arguments?: string }} */ {
        command: name,
        sessionID: id,
        arguments: typed,
      },
      /** @type {{ parts: StoredPart[] }} */ { parts },
    ) => {
      if (!manifest.commands.some((command) => command.name === name)) return
      const call = { session: await sessions.describe(id), name, arguments: typed ?? "" }
      const output = await runCommand(shim, call)
      if (!output) return finish(id)
      const files = parts.filter((part) => part.type !== "text")
      if ("prompt" in output)
        return parts.splice(0, parts.length, { type: "text", text: output.prompt }, ...files)

      // Only the message that V1 makes of a command names the agent and the model that the user has chosen.
      const text = randomUUID()
      shim.commandMessages.set(text, async ({ message, parts }) => {
        const draft = { message, parts: parts.filter((part) => part.type !== "text" || part.text !== text) }
        const { attachments } = summarise(draft)
        await runCommand(shim, { ...call, message: { content: JSON.stringify(draft), attachments } })
        return finish(id)
      })
      const attached = output.needsMessage.withAttachments ? files : []
      return parts.splice(0, parts.length, { type: "text", text, ignored: true }, ...attached)
    },
  )

  /**
   * @param {string} session
   * @returns {Promise<never>}
   */
  async function finish(session) {
    // A TUI does not wait for it.
    if (!shim.hasSeenTui) await announceIdle(session)
    throw NO_CONTENT
  }
}

/** @param {ShimV1} shim */
export function catchCommandMessages(shim) {
  shim.hook("chat.message", (/** @type {unknown} */ _, /** @type {Draft} */ draft) => {
    for (const part of draft.parts) {
      const goOn = part.type === "text" && shim.commandMessages.get(part.text)
      if (goOn && shim.commandMessages.delete(part.text)) return goOn(draft)
    }
    return undefined
  })
}

/**
 * `opencode run --command` waits for an idle event, and aborting nothing is the one way to cause it.
 * This makes sure that there is nothing to abort.
 * @param {ShimV1} shim
 */
function idleAnnouncer(shim) {
  const { sessions } = shim
  /** @type {Set<string>} Sessions with a prompt that has not yet made them busy. */
  const starting = new Set()
  /** @type {Promise<unknown> | undefined} */
  let aborting
  const expectTurn = (/** @type {string} */ id) => sessions.isBusy(id) || starting.add(id)
  sessions.listen((id, event) => {
    if (event === "prompted") expectTurn(id)
    if (event === "busy" || event === "deleted") starting.delete(id)
  })
  shim.hook(
    "chat.message",
    async (
      /** @type {{ sessionID: string }} */ { sessionID },
      /** @type {{ parts: StoredPart[] }} */ { parts },
    ) => {
      await aborting
      // A message that the host or a plugin made up starts a turn too, unless the model will not see it.
      if (parts.some((part) => part.type !== "text" || !part.ignored)) expectTurn(sessionID)
    },
  )

  return async (/** @type {string} */ id) => {
    // A message that the command released gets to say so first.
    await setImmediate()
    if (sessions.isBusy(id) || starting.has(id) || sessions.hasBusyChild(id)) return
    aborting = shim.client.session.abort({ path: { id } }).catch(shim.logFailure("Ending a command"))
    await aborting
  }
}
