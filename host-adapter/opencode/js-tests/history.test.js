import assert from "node:assert/strict"
import { test } from "node:test"
import { isSignedReasoning, withoutReasoning } from "../js/signatures.js"
import { apply, project } from "../js/v1/history.js"
import { Projection } from "../js/v2/history.js"

const text = (text) => ({ type: "text", text })

test("each route's signature is recognised, and taken off what outlasts the reasoning", () => {
  const signed = [
    { anthropic: { signature: "x" } },
    { bedrock: { redactedData: "x" } },
    { copilot: { reasoningOpaque: "x" } },
    { openrouter: { reasoning_details: [null, { data: "x" }] } },
  ]
  const unsigned = [
    undefined,
    { anthropic: { signature: "" } },
    { openrouter: { reasoning_details: [{ text: "x" }] } },
  ]
  assert.deepEqual([signed.every(isSignedReasoning), unsigned.some(isSignedReasoning)], [true, false])
  assert.deepEqual(withoutReasoning({ openai: { itemId: "1", phase: "final" } }), {
    openai: { phase: "final" },
  })
})

function storedByV1() {
  const tool = (state) => ({ type: "tool", callID: "c", tool: "bash", state: { input: {}, ...state } })
  const parts = [
    { type: "step-start" },
    { type: "reasoning", text: "hm" },
    tool({ status: "completed", output: "long" }),
    tool({ status: "error", error: "failed" }),
    tool({ status: "completed", output: "pruned", time: { compacted: 1 } }),
  ]
  return [
    { info: { id: "1", role: "user" }, parts: [text("Go.")] },
    { info: { id: "2", role: "assistant" }, parts },
    { info: { id: "3", role: "assistant", error: { name: "APIError" } }, parts: [parts[2]] },
    { info: { id: "4", role: "user" }, parts: [{ ...text("Made up."), synthetic: true }] },
  ]
}

test("V1's history is read as V1 will send it", () => {
  const outline = project(storedByV1()).map(({ role, parts }) => [
    role,
    ...parts.map((it) => it.status ?? it.type),
  ])
  assert.deepEqual(outline, [
    ["user", "text"],
    ["assistant", "reasoning", "completed", "failed", "cleared"],
    ["assistant", "absent"],
    ["note", "text"],
  ])
})

test("edits on V1 count parts as they were before any was left out", () => {
  const messages = storedByV1()
  const edit = (type, part) => ({ type, message: 1, part, text: "new" })
  apply(
    [edit("omit", 0), edit("output", 1), edit("annotate", 2), edit("annotate", 3)],
    messages,
    messages[0].info,
  )
  assert.deepEqual(
    messages[1].parts.map(({ type, state }) => state?.output ?? state?.error ?? type),
    ["step-start", "new", "failed\nnew", "[Old tool result content cleared]\nnew"],
  )
})

function sentByV2() {
  const call = () => ({ type: "tool-call", id: "same", name: "shell", input: {} })
  const result = (...texts) => ({
    type: "tool-result",
    id: "same",
    result: { type: "content", value: texts.map(text) },
  })
  return [
    { role: "user", metadata: {}, content: [text("Go.")] },
    { role: "assistant", content: [call(), call()] },
    { role: "tool", content: [result("the first output", "exit 1")] },
    { role: "tool", content: [result("second")] },
    { role: "user", content: [text("A note.")] },
  ]
}

test("V2's results join their calls, even where ids repeat", () => {
  const { drafts } = new Projection(sentByV2())
  assert.deepEqual(
    drafts.map(({ role }) => role),
    ["user", "assistant", "note"],
  )
  assert.deepEqual(
    drafts[1].parts.map(({ output, moreOutput }) => [output, moreOutput]),
    [
      ["the first output", "exit 1"],
      ["second", ""],
    ],
  )
})

test("an edit on V2 keeps the exit code, and a call leaves with its result", () => {
  const messages = sentByV2()
  new Projection(messages).apply([
    { type: "output", message: 1, part: 0, text: "short" },
    { type: "append", message: 0, text: "Record." },
    { type: "omit", message: 1, part: 1 },
  ])
  assert.deepEqual(
    messages.map(({ role, content }) => `${role} ${content.length}`),
    ["user 1", "assistant 1", "tool 1", "user 1"],
  )
  assert.deepEqual(messages[0].content, [text("Go.\nRecord.")])
  assert.deepEqual(messages[2].content[0].result.value, [text("short"), text("exit 1")])
})

test("a fold on V2 takes the results along", () => {
  const messages = sentByV2()
  new Projection(messages).apply([
    { type: "replace", start: 0, end: 2, with: [{ user: "Marker" }, { assistant: "Summary" }] },
  ])
  assert.deepEqual(
    messages.map(({ content }) => content[0].text),
    ["Marker", "Summary", "A note."],
  )
})
