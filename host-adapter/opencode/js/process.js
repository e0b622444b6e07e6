// One run of the engine's program: JSON lines in, JSON lines out.

import { spawn } from "node:child_process"
import { program } from "./program.js"

/** @import { Call, Output } from "./protocol.js" */

/** JSON.stringify escapes only lone surrogates, which Rust refuses. An escaped backslash is matched to skip it. */
const LONE_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g

/**
 * @typedef {object} EngineProcess
 * @property {(id: number, call: Call) => number} send Returns the length of what it wrote.
 * @property {() => void} close Lets it finish and exit.
 * @property {() => void} kill
 */

/**
 * Starts the program. It may throw, or report the failure through `onEnd`, perhaps more than once.
 * @param {(output: Output) => void} onOutput
 * @param {(cause: string) => void} onEnd
 * @param {(text: string) => void} onStderr
 * @returns {EngineProcess}
 */
export function launch(onOutput, onEnd, onStderr) {
  if (program.absence) throw new Error(program.absence.cause)
  // In a process group of its own it is spared the terminal's signals, and ends when its input closes.
  const detached = process.platform !== "win32"
  const child = spawn(program.path, ["engine"], { stdio: "pipe", detached, windowsHide: true })
  child.on("error", (error) => onEnd(`could not start (${error.message})`))
  child.on("close", (status, signal) => onEnd(`stopped (${signal ?? `status ${status}`})`))
  const pipes = [child.stdin, child.stdout, child.stderr]
  for (const pipe of pipes) pipe.on("error", () => {})
  for (const handle of /** @type {{ unref?: () => void }[]} */ ([child, ...pipes])) handle.unref?.()
  child.stderr.setEncoding("utf8").on("data", onStderr)

  // Not readline, which also ends a line at U+2028.
  let unfinished = ""
  child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
    const lines = chunk.split("\n")
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop() ?? ""
    for (const line of lines) {
      const output = parse(line)
      if (!output) return onEnd("wrote something unreadable")
      onOutput(output)
    }
  })

  return {
    send(id, call) {
      let line = JSON.stringify([id, call])
      if (line.includes("\\ud"))
        line = line.replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\\ufffd"))
      child.stdin.write(`${line}\n`)
      return line.length
    },
    close: () => child.stdin.end(),
    kill: () => child.kill("SIGKILL"),
  }
}

/**
 * @param {string} line
 * @returns {Output | undefined}
 */
function parse(line) {
  try {
    const output = JSON.parse(line)
    return typeof output.type === "string" ? output : undefined
  } catch {
    return undefined
  }
}
