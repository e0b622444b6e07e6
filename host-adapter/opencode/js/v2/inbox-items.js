// V2's shapes of a user's message: as a prompt takes it, and as its inbox keeps it.

/** @import { PromptSummary } from "../protocol.js" */
/** @import { PromptInput } from "./host.js" */

/** @typedef {Omit<PromptInput, "files"> & { files?: { mime: string, data: string }[] }} Payload */

/**
 * @param {string} id
 * @param {{ text: string, files?: unknown[] }} message
 * @returns {PromptSummary}
 */
export function summarise(id, { text, files }) {
  return { id, text, attachments: files?.length ?? 0 }
}

/**
 * The prompt that makes this item again, with its files as they were when it was sent.
 * @param {Payload} payload
 * @returns {PromptInput}
 */
export function promptOf({ files, ...rest }) {
  return {
    ...rest,
    files: files?.map(({ mime, data, ...file }) => ({ ...file, uri: `data:${mime};base64,${data}` })),
  }
}

/**
 * A mention says where a file or an agent is named in the old text, so none is kept.
 * @param {PromptInput} prompt
 * @param {string} text
 * @returns {PromptInput}
 */
export function withText({ files, agents, skills, metadata }, text) {
  /** @type {<Item extends { mention?: object }>(items?: Item[]) => Omit<Item, "mention">[] | undefined} */
  const unmentioned = (items) => items?.map(({ mention: _, ...item }) => item)
  return {
    text,
    metadata,
    files: unmentioned(files),
    agents: unmentioned(agents),
    skills: unmentioned(skills),
  }
}
