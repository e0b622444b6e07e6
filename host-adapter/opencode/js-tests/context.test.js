import assert from "node:assert/strict"
import { test } from "node:test"
import { Context } from "../js/context.js"

const REQUEST = { session: { id: "s" }, purpose: "turn" }
const history = (...texts) => texts.map((text, id) => ({ id, role: "user", parts: [{ type: "text", text }] }))
const append = (message) => ({ type: "append", message, text: "note" })
const edits = (keep, ...list) => ({ type: "edits", keep, edits: list })

/** An engine that gives these replies in turn, with what it was sent as `kept+new`. */
function withReplies(...replies) {
  const sent = []
  const ask = async (_, { keep, messages }) => {
    sent.push(`${keep}+${messages?.length}`)
    return replies.shift()
  }
  return { sent, context: new Context({ engine: { ask }, sessions: { listen() {} } }) }
}

test("only the changed tails of the history and of the edits cross", async () => {
  const { context, sent } = withReplies(edits(0, append(0)), edits(1, append(2)), edits(1))
  await context.edits(REQUEST, history("a", "b"))
  assert.deepEqual(await context.edits(REQUEST, history("a", "b", "c")), [append(0), append(2)])
  assert.deepEqual(await context.edits(REQUEST, history("a", "changed", "c")), [append(0)])
  assert.deepEqual(sent, ["0+2", "2+1", "1+2"])
})

test("without an engine, the edits that still fit are repeated, and the next engine gets everything", async () => {
  const { context, sent } = withReplies(edits(0, append(0), append(1)), undefined, undefined)
  await context.edits(REQUEST, history("a", "b"))
  assert.deepEqual(await context.edits(REQUEST, history("a", "b", "c")), [append(0), append(1)])
  assert.deepEqual(await context.edits(REQUEST, history("a", "undone")), [append(0)])
  assert.deepEqual(sent, ["0+2", "2+1", "0+2"])
})

test("an engine that has forgotten the history is sent all of it", async () => {
  const { context, sent } = withReplies(edits(0), { type: "resend" }, edits(0, append(1)))
  await context.edits(REQUEST, history("a"))
  assert.deepEqual(await context.edits(REQUEST, history("a", "b")), [append(1)])
  assert.deepEqual(sent, ["0+1", "1+1", "0+2"])
})

test("edits that remove messages come last, from the end", async () => {
  const replace = (start) => ({ type: "replace", start, end: start + 1, with: [] })
  const [omit, output] = ["omit", "output"].map((type) => ({ type, message: 1, part: 0 }))
  const { context } = withReplies(edits(0, replace(0), omit, output, replace(2)))
  const ordered = await context.edits(REQUEST, history("a", "b", "c", "d"))
  assert.deepEqual(ordered, [output, omit, replace(2), replace(0)])
})

test("each agent keeps its last instructions while the engine is down", async () => {
  const { context } = withReplies(["for build"], undefined, undefined)
  const ask = (agent) => context.instructions({ id: "s", agent }, [])
  assert.deepEqual(
    [await ask("build"), await ask("plan"), await ask("build")],
    [["for build"], [], ["for build"]],
  )
})

test("instructions that were asked for ahead are used only for the same system prompt", async () => {
  const { context, sent } = withReplies(["first"], ["ahead"], ["outdated"], ["changed"], undefined, [
    "restarted",
  ])
  const session = { id: "s", agent: "build" }
  const request = (segment) => {
    context.askAheadForInstructions(session)
    return context.instructions(session, [segment])
  }
  assert.deepEqual(
    [await request("a"), await request("a"), await request("b"), await request("b")],
    [["first"], ["ahead"], ["changed"], ["restarted"]],
  )
  assert.equal(sent.length, 6)
})
