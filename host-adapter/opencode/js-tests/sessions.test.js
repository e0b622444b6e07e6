import assert from "node:assert/strict"
import { test } from "node:test"
import { EventRelay } from "../js/event-relay.js"
import { Recent } from "../js/recent.js"
import { Restarts } from "../js/restarts.js"
import { Sessions } from "../js/sessions.js"

test("a bounded map forgets what was used longest ago", () => {
  const recent = new Recent(2)
  for (const key of ["a", "b", "a", "c"]) recent.use(key, () => key)
  assert.deepEqual([...recent.keys()], ["a", "c"])
})

test("pauses grow to a limit, and start afresh after a steady minute", (t) => {
  let now = 0
  t.mock.method(performance, "now", () => now)
  const restarts = new Restarts()
  const stopAfter = (lifetime) => {
    restarts.noteStart()
    now += lifetime
    return restarts.afterStop().pauseMs / 1000
  }
  assert.deepEqual(Array(12).fill(10).map(stopAfter), [0, 0, 0, 0, 5, 10, 20, 40, 80, 160, 300, 300])
  assert.equal(stopAfter(60_000), 0)
})

test("a subagent's ancestors are looked up once, and again only after a failure", async () => {
  const asked = []
  const sessions = new Sessions(async (id) => {
    if (asked.push(id) === 1) throw new Error("the host is busy")
    return { grandchild: "child", child: "top" }[id]
  })
  assert.equal((await sessions.describe("grandchild")).parent, undefined)
  await sessions.describe("grandchild", "explore")
  const expected = { id: "grandchild", parent: "child", agent: "explore", topmostParent: "top" }
  assert.deepEqual(await sessions.describe("grandchild"), expected)
  assert.deepEqual(asked, ["grandchild", "grandchild", "child", "top"])
})

test("busy and idle alternate, and only a top-level session's failure is told", () => {
  const [sessions, heard] = [new Sessions(async () => undefined), []]
  sessions.created("child", "top")
  sessions.listen((id, event) => heard.push(`${id} ${JSON.stringify(event)}`))
  for (const id of ["top", "child"]) {
    sessions.setIdle(id, "completed")
    sessions.setBusy(id)
    sessions.setBusy(id)
    sessions.setFailing(id, {})
    sessions.setIdle(id, "failed")
    sessions.setIdle(id, "completed")
  }
  assert.deepEqual(heard, [
    'top "busy"',
    'top {"failed":{}}',
    'top {"idle":"failed"}',
    'child "busy"',
    'child {"idle":"failed"}',
  ])
})

test("usage is repeated until an engine has heard it, and other events are not", async () => {
  const sent = []
  const engine = { isRunning: true, ask: async (_, { session }) => void sent.push(session) }
  engine.listen = (listener) => Object.assign(engine, listener)
  const [relay, usage] = [new EventRelay(engine), { stepEnded: {} }]
  const restart = async (meanwhile) => {
    engine.isRunning = false
    engine.stopped()
    meanwhile()
    engine.isRunning = true
    engine.started()
    await new Promise(setImmediate)
  }
  relay.send("heard", usage)
  await new Promise(setImmediate)
  relay.send("unanswered", usage)
  await restart(() => {
    relay.send("missed", usage)
    relay.send("idle", { idle: "completed" })
    relay.send("deleted", "deleted")
  })
  await restart(() => {})
  assert.deepEqual(sent, ["heard", "unanswered", "unanswered", "missed", "deleted"])
})
