// V2's messages as the adapter's, and the adapter's edits on V2's messages.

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
  #messages

  /** @param {WireMessage[]} messages */
  constructor(messages) {
    this.#messages = messages
    for (const [index, message] of messages.entries()) {
      if (message.role === "tool") {
        for (const content of message.content) this.#attach(content)
      } else {
        const parts = message.content.flatMap((content) => projectPart(content) ?? [])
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
    for (const edit of edits) {
      if (edit.type === "output") {
        const content = this.#results.get(this.drafts[edit.message].parts[edit.part])
        if (content) content.result = withText(content.result, edit.text)
      } else if (edit.type === "append") {
        const message = this.#messages[this.#starts[edit.message]]
        message.content = [...message.content, { type: "text", text: edit.text }]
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
    if (result.type === "content") call.output = longest(result.value)?.text ?? ""
    else call.output = typeof result.value === "string" ? result.value : (JSON.stringify(result.value) ?? "")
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
    case "reasoning": {
      const { signature, redactedData } = content.providerMetadata?.anthropic ?? {}
      return { type: "reasoning", length: content.text.length, signed: Boolean(signature || redactedData) }
    }
    case "media":
      return { type: "attachment", name: content.filename ?? "media" }
    case "tool-call": {
      const { id: callId, name, input } = content
      return { type: "tool", callId, name, input, status: "absent", output: "", carriesInstructions: false }
    }
    default:
      return undefined
  }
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
