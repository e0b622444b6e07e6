import assert from "node:assert/strict"
import { test } from "node:test"
import { setImmediate } from "node:timers/promises"
import { modelFinder } from "../js/accounting.js"
import { digestOf } from "../js/digest.js"
import { repeatingIfReset } from "../js/v1/resets.js"
import { Watch } from "../js/watch.js"

function digest(session, { key = "one", url = "http://provider.invalid/v1", prompt = "Hello" } = {}) {
  const headers = new Headers({ authorization: key, "x-session-id": session, traceparent: `of ${session}` })
  return digestOf(
    session,
    { url, headers },
    Buffer.from(JSON.stringify({ prompt, prompt_cache_key: session })),
  )
}

test("a digest ignores the session, and nothing that selects an account or a reply", () => {
  assert.equal(digest("ses_a"), digest("ses_b"))
  for (const change of [{ key: "two" }, { url: "http://other.invalid/v1" }, { prompt: "Bye" }])
    assert.notEqual(digest("ses_a", change), digest("ses_a"))
})

test("a session's id inside a prompt counts", () => {
  const quoting = (session) => digest(session, { prompt: `,"prompt_cache_key":"${session}"` })
  assert.notEqual(quoting("ses_a"), quoting("ses_b"))
})

function watched(source, status = 200) {
  const reports = []
  const watch = new Watch({ ask: (_, report) => reports.push(report) }, 1)
  return { reports, response: watch.follow(new Response(new ReadableStream(source), { status })) }
}

test("a reply reaches the host and the engine whole, though a character is split", async () => {
  const bytes = Buffer.from("día")
  const { reports, response } = watched({
    start(stream) {
      for (const piece of [bytes.subarray(0, 2), bytes.subarray(2)]) stream.enqueue(piece)
      stream.close()
    },
  })
  assert.equal(await response.text(), "día")
  await setImmediate()
  assert.deepEqual([reports.map(({ text }) => text).join(""), reports.at(-1).state], ["día", "closed"])
})

test("a broken reply and an error status are each reported once as failed", async () => {
  const [broken, refused] = [watched({ pull: (stream) => stream.error(new Error("cut")) }), watched({}, 500)]
  await assert.rejects(broken.response.text(), /cut/)
  await setImmediate()
  for (const { reports } of [broken, refused])
    assert.deepEqual(
      reports.map(({ state }) => state),
      ["failed"],
    )
})

test("the host's abort reaches the provider", async (t) => {
  const cancel = t.mock.fn()
  await watched({ cancel }).response.body.cancel("Esc")
  assert.deepEqual(cancel.mock.calls[0].arguments, ["Esc"])
})

test("a model is looked up until the host answers, and only its prices and limits are taken", async () => {
  const answers = [
    undefined,
    { apiKey: "secret", cacheTtl: "1h", tiers: [{ input: 3, cache: { read: 0.3 } }] },
  ]
  const find = modelFinder({ logFailure: () => () => {} }, async () => answers.shift())
  assert.deepEqual((await find("p", "m")).prices, [])
  await find("p", "m")
  const model = await find("p", "m")
  assert.deepEqual(model.prices, [{ input: 3, output: 0, cacheRead: 0.3, cacheWrite: 0, aboveTokens: 0 }])
  assert.equal(model.cacheTtlMs, 3_600_000)
  assert.doesNotMatch(JSON.stringify(model), /secret/)
})

test("a call of V1's client is made once more after a reset, and after no other failure", async () => {
  const session = {
    failures: ["ECONNRESET", undefined, "ECONNRESET", "ECONNRESET", "ECONNREFUSED"],
    async get(id) {
      const code = this.failures.shift()
      if (code) throw { code }
      return id
    },
  }
  const client = repeatingIfReset({ session })
  assert.equal(await client.session.get("s"), "s")
  await assert.rejects(client.session.get("s"), { code: "ECONNRESET" })
  await assert.rejects(client.session.get("s"), { code: "ECONNREFUSED" })
})
