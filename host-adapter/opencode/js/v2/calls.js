// The plugins' tools and slash commands on V2.

import { checkCall, runCommand, runTool } from "../calls.js"

/** @import { ShimV2 } from "./shim.js" */

/** @param {ShimV2} shim */
export async function serveTools(shim) {
  if (shim.uses("vetoCall")) {
    const check = async (
      /** @type {{ tool: string, sessionID: string, input: unknown }} */ { tool, sessionID, input },
    ) => checkCall(shim, { session: await shim.sessions.describe(sessionID), name: tool, input: input ?? {} })
    await shim.ctx.tool.hook("execute.before", shim.guard("execute.before", check))
  }
  await shim.ctx.tool.transform((tools) => {
    for (const { name, description, input } of shim.manifest.tools) {
      tools.add({
        name,
        description,
        input,
        options: { codemode: false },
        async execute(input, { sessionID, agent }) {
          const session = await shim.sessions.describe(sessionID, agent)
          // `truncated` tells V2 that the result needs no cutting.
          return {
            content: await runTool(shim, { session, name, input: input ?? {} }),
            metadata: { truncated: false },
          }
        },
      })
    }
  })
}

/** @param {ShimV2} shim */
export async function serveCommands(shim) {
  await shim.ctx.command.transform((commands) => {
    for (const { name, description } of shim.manifest.commands) {
      commands.add({
        name,
        description,
        async execute({ sessionID, prompt, delivery }) {
          const session = await shim.sessions.describe(sessionID)
          const call = { session, name, arguments: prompt.text ?? "" }
          const output = await runCommand(shim, call)
          if (!output) return
          if ("prompt" in output)
            return void (await shim.ctx.session.prompt({ sessionID, text: output.prompt, delivery }))
          const { files, agents, skills } = output.needsMessage.withAttachments
            ? prompt
            : /** @type {typeof prompt} */ ({})
          const content = JSON.stringify({ files, agents, skills })
          await runCommand(shim, { ...call, message: { content, attachments: files?.length ?? 0 } })
        },
      })
    }
  })
}
