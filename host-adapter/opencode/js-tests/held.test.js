import assert from "node:assert/strict"
import { test } from "node:test"
import { setImmediate } from "node:timers/promises"
import { InboxLink } from "../js/held.js"
import { Sessions } from "../js/sessions.js"
import { promptOf, withText } from "../js/v2/inbox-items.js"
import { interruptFor } from "../js/v2/interrupts.js"

function linkTo(ask) {
  const engine = { ask, listen: (listener) => Object.assign(engine, listener) }
  const sessions = new Sessions(async () => undefined)
  return {
    engine,
    sessions,
    link: new InboxLink({ engine, sessions, guard: (_, act) => act }, new Map(), () => {}),
  }
}

const prompt = (text) => ({ session: { id: "s" }, summary: { text } })

test("a message whose engine dies is put to the next, and none overtakes it", async () => {
  const asked = []
  const { engine, link } = linkTo(async (_, { summary }) => {
    if (asked.push(summary.text) > 1) return "hold"
    await setImmediate()
    return void engine.stopped()
  })
  assert.deepEqual(await Promise.all([link.holds(prompt("first")), link.holds(prompt("second"))]), [
    true,
    true,
  ])
  assert.deepEqual(asked, ["first", "first", "second"])
})

test("without an engine, a failed turn pauses the order, and a prompt ends that only if the order says so", async () => {
  for (const resumesAtPrompt of [true, false]) {
    const { engine, sessions, link } = linkTo(async () => undefined)
    engine.output({ type: "order", session: "s", order: { isPaused: false, resumesAtPrompt } })
    sessions.emit("s", { idle: "failed" })
    assert.equal(link.orders.get("s").isPaused, true)
    assert.equal(await link.holds(prompt("Why?")), false)
    assert.equal(link.orders.get("s").isPaused, !resumesAtPrompt)
    sessions.emit("s", "deleted")
    assert.equal(link.orders.size, 0)
  }
})

test("an interrupt needs its event, and each of its facts to match whole", () => {
  const interrupt = { event: "ended", facts: { finish: "stop|length", isPaused: "true" } }
  const order = { isPaused: true, interrupts: [interrupt] }
  assert.equal(interruptFor(order, "ended", { finish: "length" }), interrupt)
  assert.equal(interruptFor(order, "ended", { finish: "stopped" }), undefined)
  assert.equal(interruptFor(order, "failed", { finish: "stop" }), undefined)
  assert.equal(interruptFor({ ...order, isPaused: false }, "ended", { finish: "stop" }), undefined)
})

test("an edited message keeps its files, but not their places in the old text", () => {
  const stored = {
    text: "See @a",
    files: [{ name: "a", mime: "text/plain", data: "YQ==", mention: { start: 4 } }],
  }
  const { text, files } = withText(promptOf(stored), "New")
  assert.deepEqual([text, files], ["New", [{ name: "a", uri: "data:text/plain;base64,YQ==" }]])
})
