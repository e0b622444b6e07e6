import bundle from "./bundle.js"

/**
 * A value that all shims of this process share. It is on the global object, because V2 evaluates a module
 * again for each directory and at each reload.
 * @template Value
 * @param {string} name
 * @param {Value} first
 * @returns {Value}
 */
export function processWide(name, first) {
  const globals = /** @type {Record<symbol, Value | undefined>} */ (globalThis)
  const key = Symbol.for(`opencode-${bundle.name} ${name}`)
  globals[key] ??= first
  return globals[key]
}
