// V2's messages as the adapter's, and the adapter's edits on V2's messages.

import { isSignedCall, isSignedReasoning, withoutReasoning } from "../signatures.js"

/** @import { Draft, DraftPart, DraftTool } from "../context.js" */
/** @import { Edit, Role } from "../protocol.js" */
/** @import { Content, ToolResult, WireMessage } from "./host.js" */

/** V2 sends tool results as messages of their own; the adapter keeps them with their calls. */
export class Projection {
  /** @type {Draft[]} */
  drafts = []
  /** @type {number[]} Where each draft starts among V2's messages. */
  #starts = []
  /** @type {Map<DraftPart, ToolResult>} */
  #results = new Map()
  /** @type {Map<DraftPart, Content>} */
  #sources = new Map()
  #messages

  /** @param {WireMessage[]} messages */
  constructor(messages) {
    this.#messages = messages
    for (const [index, message] of messages.entries()) {
      if (message.role === "tool") {
        for (const content of message.content) this.#attach(content)
      } else {
        const parts = message.content.flatMap((content) => this.#project(content))
        this.drafts.push({ id: message.id ?? "", role: roleOf(message), parts })
        this.#starts.push(index)
      }
    }
  }

  /**
   * Edits in place. V2 builds its messages afresh for each request, but not the values inside them.
   * @param {Edit[]} edits
   */
  apply(edits) {
    /** @type {Set<Content | undefined>} */
    const omitted = new Set()
    for (const edit of edits) {
      if (edit.type === "output" || edit.type === "annotate") {
        const content = this.#results.get(this.drafts[edit.message].parts[edit.part])
        if (!content) continue
        const { result } = content
        content.result = edit.type === "output" ? withText(result, edit.text) : withNote(result, edit.text)
      } else if (edit.type === "omit") {
        const part = this.drafts[edit.message].parts[edit.part]
        omitted.add(this.#sources.get(part)).add(this.#results.get(part))
      } else if (edit.type === "append") {
        const message = this.#messages[this.#starts[edit.message]]
        message.content = withEnding(message.content, edit.text)
      } else {
        const standIns = edit.with.flatMap((standIn) => Object.entries(standIn))
        const invented = standIns.map(([role, text]) => ({ role, content: [{ type: "text", text }] }))
        const start = this.#starts[edit.start]
        this.#messages.splice(
          start,
          this.#starts[edit.end] - start,
          .../** @type {WireMessage[]} */ (invented),
        )
      }
    }
    if (omitted.size > 0) this.#leaveOut(omitted)
  }

  /** @param {Set<Content | undefined>} omitted */
  #leaveOut(omitted) {
    for (const message of this.#messages.splice(0)) {
      if (message.content.some((content) => omitted.has(content))) {
        const losesReasoning = message.content.some(
          (content) => content.type === "reasoning" && omitted.has(content),
        )
        message.content = message.content.filter((content) => !omitted.has(content))
        if (losesReasoning) message.content = message.content.map(untied)
        if (message.content.length === 0) continue
      }
      this.#messages.push(message)
    }
  }

  /** @param {Content} content */
  #project(content) {
    const part = projectPart(content)
    if (part) this.#sources.set(part, content)
    return part ?? []
  }

  /** @param {Content} content */
  #attach(content) {
    if (content.type !== "tool-result") return
    // Some providers repeat ids, so a result belongs to the first call of that id that has none.
    const isItsCall = (/** @type {DraftPart} */ part) =>
      part.type === "tool" && part.callId === content.id && !this.#results.has(part)
    const call = /** @type {DraftTool | undefined} */ (this.drafts.at(-1)?.parts.find(isItsCall))
    if (!call) return
    const { result } = content
    call.status = result.type === "error" ? "failed" : "completed"
    call.output = textOf(result)
    call.moreOutput = moreTextOf(result)
    call.hasAttachments = result.type === "content" && result.value.some((block) => block.type !== "text")
    this.#results.set(call, content)
  }
}

/**
 * @param {WireMessage} message
 * @returns {Role}
 */
function roleOf({ role, content: [first], metadata }) {
  if (role === "assistant") return "assistant"
  if (first?.type === "text" && first.text.startsWith("<conversation-checkpoint>")) return "summary"
  // V2 gives every prompt a metadata object, and none to the messages that it adds in the user's name.
  return role === "user" && metadata ? "user" : "note"
}

/**
 * @param {Content} content
 * @returns {DraftPart | undefined}
 */
function projectPart(content) {
  switch (content.type) {
    case "text":
      return { type: "text", text: content.text }
    case "reasoning":
      return {
        type: "reasoning",
        length: content.text.length,
        signed: isSignedReasoning(content.providerMetadata),
      }
    case "media":
      return { type: "attachment", name: content.filename ?? "media" }
    case "tool-call": {
      const { id: callId, name, input } = content
      const signed = isSignedCall(content.providerMetadata)
      return {
        type: "tool",
        callId,
        name,
        input,
        status: "absent",
        output: "",
        moreOutput: "",
        carriesInstructions: false,
        hasAttachments: false,
        signed,
      }
    }
    default:
      return undefined
  }
}

/**
 * On some routes V2 joins a message's texts except while it is the newest, so a second block would change later.
 * @param {Content[]} content
 * @param {string} text
 * @returns {Content[]}
 */
function withEnding(content, text) {
  const last = content.at(-1)
  if (last?.type !== "text") return [...content, { type: "text", text }]
  return [...content.slice(0, -1), { ...last, text: `${last.text}\n${text}` }]
}

/**
 * The block that holds the output proper. The others say such things as the exit code.
 * @param {{ type: string, text?: string }[]} blocks
 */
function longest(blocks) {
  const texts = blocks.filter((block) => block.type === "text")
  return texts.reduce(
    (best, block) => ((block.text?.length ?? 0) > (best.text?.length ?? 0) ? block : best),
    texts[0],
  )
}

/**
 * @param {ToolResult["result"]} result
 * @param {string} text
 * @returns {ToolResult["result"]}
 */
function withText(result, text) {
  if (result.type !== "content") return { type: "text", value: text }
  const output = longest(result.value)
  return { ...result, value: result.value.map((block) => (block === output ? { ...block, text } : block)) }
}

/** @param {ToolResult["result"]} result */
function textOf(result) {
  if (result.type === "content") return longest(result.value)?.text ?? ""
  return typeof result.value === "string" ? result.value : (JSON.stringify(result.value) ?? "")
}

/**
 * @param {ToolResult["result"]} result
 * @param {string} text
 * @returns {ToolResult["result"]}
 */
function withNote(result, text) {
  if (result.type === "content") return { ...result, value: [...result.value, { type: "text", text }] }
  if (result.type !== "error") return { type: "text", value: `${textOf(result)}\n${text}` }
  const { value } = result
  return {
    ...result,
    value: typeof value === "string" ? `${value}\n${text}` : { ...Object(value), note: text },
  }
}

/** @param {ToolResult["result"]} result */
function moreTextOf(result) {
  if (result.type !== "content") return ""
  const output = longest(result.value)
  return result.value.flatMap((block) => (block !== output && block.text) || []).join("\n")
}

/**
 * @param {Content} content
 * @returns {Content}
 */
function untied(content) {
  if (!("providerMetadata" in content) || !content.providerMetadata) return content
  return { ...content, providerMetadata: withoutReasoning(content.providerMetadata) }
}
