#!/usr/bin/env node
// The command that npm installs. It hands its arguments and its terminal to the engine's program.

import { spawn } from "node:child_process"
import bundle from "./bundle.js"
import { program } from "./program.js"

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"]

try {
  if (program.absence) fail(`${program.absence.cause}. ${program.absence.advice}`)
  else run(program.path)
} catch (error) {
  fail(`cannot run ${program.path}: ${error instanceof Error ? error.message : error}`)
}

/** @param {string} path */
function run(path) {
  const child = spawn(path, process.argv.slice(2), { stdio: "inherit" })
  child.on("error", (error) => fail(`cannot run ${path}: ${error.message}`))
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal))
  child.on("exit", (status, signal) => {
    process.exitCode = status ?? 1
    if (!signal) return
    // Ending the same way lets a shell tell an interruption from a failure.
    process.removeAllListeners(signal)
    process.kill(process.pid, signal)
  })
}

/** @param {string} message */
function fail(message) {
  process.stderr.write(`${bundle.name}: ${message}\n`)
  process.exitCode = 1
}
