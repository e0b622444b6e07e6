import assert from "node:assert/strict"
import { test } from "node:test"
import { describeError } from "../js/errors.js"
import { layOutForTerminal, toastDuration } from "../js/toasts.js"
import { wrap } from "../js/wrap.js"

test("lines break at spaces, and keep their indentation and blank lines", () => {
  assert.deepEqual(wrap("  one two three\n\nfour", 9), ["  one two", "three", "", "four"])
})

test("no width splits a number or loses a character", () => {
  const numbers = ["1,234,567", "$0.0042", "(31%)", "-12.5"]
  const text = `Spent ${numbers.join(" and ")} in path/to/${numbers.join("/")}/end`
  for (let columns = 10; columns < 60; columns++) {
    const lines = wrap(text, columns)
    assert.ok(lines.every((line) => line.length <= columns))
    assert.equal(lines.join("").replaceAll(" ", ""), text.replaceAll(" ", ""))
    for (const number of numbers)
      assert.equal(lines.join("\n").split(number).length, 3, `${number} at ${columns}`)
  }
})

test("a long word is cut between characters, never inside one", () => {
  assert.deepEqual(wrap("a😀e\u0301b", 2), ["a", "😀", "e\u0301", "b"])
})

test("a long notice is left whole for a dialog", () => {
  const [short, long] = [20, 200].map((count) => "word ".repeat(count).trim())
  assert.equal(toastDuration(short), 6000)
  assert.equal(toastDuration(layOutForTerminal(short)), 6000)
  assert.equal(layOutForTerminal(short).split("\n").length, 2)
  assert.equal(toastDuration(long), undefined)
  assert.equal(layOutForTerminal(long), long)
})

test("an error is described without its message", () => {
  const error = Object.assign(new TypeError("secret\n    at prompt (secret.js:1:1)"), { code: "ENOENT" })
  assert.match(describeError(error), /^TypeError ENOENT at js-tests.text\.test\.js:\d+/)
  assert.doesNotMatch(describeError(error), /secret/)
  assert.equal(describeError("secret"), "error")
})
