// Tries an installed release in a throwaway home, with nothing but Node.js in the host's place:
//
//   node smoke.js node_modules/opencode-frugal

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { test } from "node:test"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath, pathToFileURL } from "node:url"

const IS_WINDOWS = process.platform === "win32"
const PACKAGE = resolve(process.argv[2])
const HOME = fs.mkdtempSync(join(tmpdir(), "Zoë's home "))
const PROJECT = join(HOME, "project")
const { version } = readJson(join(PACKAGE, "package.json"))

for (const name of Object.keys(process.env))
  if (/^(XDG_|OPENCODE_|PATH$)/i.test(name)) delete process.env[name]
Object.assign(process.env, { HOME, USERPROFILE: HOME, [IS_WINDOWS ? "Path" : "PATH"]: join(HOME, "bin") })
fs.mkdirSync(join(PROJECT, ".git"), { recursive: true })

test("the command that npm installs registers the package, and doctor finds OpenCode", () => {
  fs.mkdirSync(join(HOME, "bin"))
  if (IS_WINDOWS) fs.writeFileSync(join(HOME, "bin", "opencode.cmd"), "@echo 1.19.5\r\n")
  else fs.writeFileSync(join(HOME, "bin", "opencode"), "#!/bin/sh\necho 1.19.5\n", { mode: 0o755 })
  launcher(["install"])
  assert.equal(registered(), `opencode-frugal@${version}`)
  const report = JSON.parse(launcher(["doctor", "--json"]))
  assert.deepEqual([report.problems, report.opencode?.version], [[], "1.19.5"])
})

test("the shim's engine retrieves what the command stored, after the project was renamed", async () => {
  const log = Array.from({ length: 2000 }, (_, number) => `test case_${number} ... ok\n`).join("")
  const short = launcher(["headroom", "compress", "--tool", "bash", "--command", "cargo test"], log)
  assert.ok(short.length < log.length / 10, short)
  const hash = /\b[0-9a-f]{12,}\b/.exec(short)?.[0]

  const renamed = join(HOME, "renamed")
  fs.renameSync(PROJECT, renamed)
  fs.mkdirSync(PROJECT)
  await withPlugin(PACKAGE, renamed, async (hooks) => {
    const caller = { sessionID: "session", callID: "call" }
    assert.match(await hooks.tool.headroom_retrieve.execute({ hash }, caller), /test case_123 \.\.\. ok/)
  })
})

test("the command reports on an export, and edits an option", () => {
  const time = { created: Date.now() }
  const tokens = { input: 9000, output: 10, reasoning: 0, cache: { read: 0, write: 0 } }
  const reply = { id: "2", role: "assistant", time, tokens, cost: 0.03, providerID: "p", modelID: "m" }
  const messages = [
    { info: { id: "1", role: "user", time }, parts: [{ type: "text", text: "Hello." }] },
    { info: reply, parts: [{ type: "text", text: "Hi." }] },
  ]
  const file = join(HOME, "an export.json")
  fs.writeFileSync(
    file,
    JSON.stringify({ info: { id: "ses_1", title: "T", directory: PROJECT, time }, messages }),
  )
  assert.match(launcher(["report", file]), /^Spent \$0\.03 in 1 session/)
  launcher(["config", "set", "concise.level", "balanced"])
  assert.equal(launcher(["config", "get", "concise.level"]), "balanced\n")
  launcher(["config", "unset", "concise"])
})

test("the program alone installs itself, upgrades while it runs, and deletes itself", async () => {
  const { program } = await import(pathToFileURL(join(PACKAGE, "program.js")).href)
  const name = IS_WINDOWS ? "frugal.exe" : "frugal"
  const inHome = join(".local", "share", "frugal", "opencode-frugal")
  const [loose, folder] = [join(HOME, name), join(HOME, inHome)]
  const installed = join(folder, "bin", name)
  fs.copyFileSync(program.path, loose)
  assert.ok(run(loose, ["install"]).includes(join(inHome, "bin", name)), "a command that a shell can run")
  assert.equal(fileURLToPath(registered()), folder)

  await withPlugin(folder, PROJECT, async () => {
    // Bytes after its end make another build of a program, but spoil its signature on macOS.
    if (process.platform !== "darwin") fs.appendFileSync(loose, "newer")
    assert.match(run(loose, ["install"]), /^Upgraded/)
    assert.ok(fs.readFileSync(installed).equals(fs.readFileSync(loose)))
  })
  run(installed, ["doctor"])
  // The engines end once they have seen their input close.
  await setTimeout(2000)
  run(installed, ["uninstall", "--purge"])
  assert.ok(!fs.existsSync(folder))
})

/**
 * Loads the package as OpenCode V1 does, and checks the system prompt before and after `work`.
 * @param {string} folder
 * @param {string} directory
 * @param {(hooks: { tool: Record<string, { execute(...args: object[]): Promise<string> }> }) => Promise<void>} work
 */
async function withPlugin(folder, directory, work) {
  const { default: plugin } = await import(pathToFileURL(join(folder, "server.js")).href)
  /** @type {string[]} */
  const complaints = []
  const log = async (/** @type {{ body: { level: string, message: string } }} */ { body }) =>
    body.level !== "info" && complaints.push(body.message)
  const ok = async () => ({})
  const session = { get: ok, prompt: ok, promptAsync: ok }
  const hooks = await plugin.server({
    client: { app: { log }, session, tui: { publish: ok, showToast: ok } },
    directory,
  })
  const checkSystem = async (/** @type {string} */ sessionID) => {
    const output = { system: ["Primary."] }
    await hooks["experimental.chat.system.transform"]?.({ sessionID }, output)
    assert.deepEqual(complaints, [])
    for (const trace of ["[concise-communication]", "ONE-SHOT mode", "[SQ:manual]"])
      assert.ok(output.system[0].includes(trace), trace)
  }
  try {
    await checkSystem("before")
    await work(hooks)
    await checkSystem("after")
  } finally {
    await hooks.dispose()
  }
}

function registered() {
  const [entry] = readJson(join(HOME, ".config", "opencode", "opencode.json")).plugin
  return Array.isArray(entry) ? entry[0] : entry
}

/** @param {string} path */
function readJson(path) {
  return JSON.parse(fs.readFileSync(path, "utf8"))
}

/** @param {string[]} args */
function launcher(args, input = "") {
  return run(process.execPath, [join(PACKAGE, "launcher.js"), ...args], input)
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args, input = "") {
  return execFileSync(program, args, { cwd: PROJECT, input, encoding: "utf8" })
}
