// How messages between the two halves are wrapped on each host.

import bundle from "./bundle.js"

/** @import { FromTui, ToTui } from "./channel-messages.js" */

/** V2's definition of the channel. */
export const RPC = {
  id: bundle.name,
  methods: { message: { input: { type: "object" }, output: { type: "object" } } },
  events: { message: { schema: { type: "object" } } },
}

/** V1 has no channel for plugins, but it relays TUI commands and ignores those that it does not know. */
export const COMMAND_EVENT = "tui.command.execute"

/** @typedef {{ tui: ToTui, server: FromTui }} MessageTo */

/**
 * @template {keyof MessageTo} Half
 * @param {Half} to
 * @param {MessageTo[Half]} message
 */
export function asCommand(to, message) {
  return { type: COMMAND_EVENT, properties: { command: `${bundle.name}:${to}:${JSON.stringify(message)}` } }
}

/**
 * @template {keyof MessageTo} Half
 * @param {Half} to
 * @param {string} command
 * @returns {MessageTo[Half] | undefined}
 */
export function fromCommand(to, command) {
  const prefix = `${bundle.name}:${to}:`
  return command.startsWith(prefix) ? JSON.parse(command.slice(prefix.length)) : undefined
}
