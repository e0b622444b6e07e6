// Loads Frugal and times each of its hooks from inside the host. It writes one line of milliseconds for loading,
// and then one for each model request.

import { appendFileSync } from "node:fs"

/** @typedef {(...args: unknown[]) => unknown} Hook */
/** @typedef {{ name: string, execute: Hook }} Callable A tool or a command. */
/** @typedef {{ transform: (edit: (list: { add: (item: Callable) => void }) => void) => Promise<unknown> }} Registry */
/** @typedef {{ hook: (name: string, hook: Hook) => Promise<unknown> }} Sessions */

/** V1 does not await the first. The second never asks the engine, and runs amid the host's work on all tools. */
const NEVER_WAIT = ["event", "tool.definition"]

const importing = performance.now()
const frugal = (await import(`${process.env.STOPWATCH_BUNDLE}/server.js`)).default
const importMs = performance.now() - importing

/** @type {Record<string, number>} */
let spent = {}

/**
 * @param {string} name
 * @param {number} since
 */
function charge(name, since) {
  spent[name] = (spent[name] ?? 0) + performance.now() - since
}

/** Work that the host has queued runs as soon as any hook waits. Run first, it is timed apart from ours. */
async function letHostCatchUp() {
  const started = performance.now()
  await new Promise((resume) => setImmediate(resume))
  charge("(host's own work, not counted)", started)
}

function flush() {
  appendFileSync(`${process.env.HOME}/stopwatch.jsonl`, `${JSON.stringify(spent)}\n`)
  spent = {}
}

/**
 * @param {string} name
 * @param {Hook} hook
 * @returns {Hook}
 */
function timed(name, hook) {
  return async (...args) => {
    const waits = !NEVER_WAIT.includes(name)
    if (waits) await letHostCatchUp()
    const started = performance.now()
    const result = hook(...args)
    if (waits && result instanceof Promise) await result.catch(() => {})
    charge(name, started)
    return result
  }
}

/**
 * @template T
 * @param {() => Promise<T>} start
 */
async function load(start) {
  const started = performance.now()
  const loaded = await start()
  charge("start", started)
  spent.import = importMs
  flush()
  return loaded
}

/**
 * On V1 Frugal wraps `fetch`, so a wrapper on each side of it gives the time between.
 * @param {unknown[]} args
 */
async function server(...args) {
  const network = globalThis.fetch
  let entered = 0
  globalThis.fetch = (url, init) => {
    if (String(url).endsWith("/chat/completions")) {
      charge("fetch", entered)
      flush()
    }
    return network(url, init)
  }
  /** @type {Record<string, unknown>} */
  const hooks = await load(() => frugal.server(...args))
  const wrapped = globalThis.fetch
  globalThis.fetch = (url, init) => {
    entered = performance.now()
    return wrapped(url, init)
  }
  for (const [name, hook] of Object.entries(hooks))
    if (typeof hook === "function" && name !== "config") hooks[name] = timed(name, /** @type {Hook} */ (hook))
  for (const [name, tool] of Object.entries(/** @type {Record<string, Callable>} */ (hooks.tool ?? {})))
    tool.execute = timed(name, tool.execute)
  return hooks
}

/**
 * @param {Registry} registry
 * @returns {Registry}
 */
function timeCalls(registry) {
  /** @param {Callable} item */
  const wrap = (item) => ({ ...item, execute: timed(item.name, item.execute) })
  return {
    ...registry,
    transform: (edit) => registry.transform((list) => edit({ ...list, add: (item) => list.add(wrap(item)) })),
  }
}

/** @param {{ session: Sessions, tool: Registry, command: Registry }} ctx */
async function setup(ctx) {
  /** @type {Sessions} */
  const session = { ...ctx.session, hook: (name, hook) => ctx.session.hook(name, timed(name, hook)) }
  const cleanUp = await load(() =>
    frugal.setup({ ...ctx, session, tool: timeCalls(ctx.tool), command: timeCalls(ctx.command) }),
  )
  await ctx.session.hook("http.response", flush)
  return cleanUp
}

export default { id: frugal.id, server, setup }
