// Where the engine's program is: in this package, or, if that came from npm, in the platform's own.

import { createRequire } from "node:module"
import { basename, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import bundle from "./bundle.js"

/** @typedef {{ cause: string, advice: string }} Absence */

const PACKAGE = `opencode-${bundle.name}`
const FOLDER = dirname(fileURLToPath(import.meta.url))

/** @type {{ path: string, absence?: undefined } | { path?: undefined, absence: Absence }} */
export const program = find()

function find() {
  if (!bundle.engines) return { path: join(FOLDER, bundle.binary) }
  const platform = `${process.platform}-${process.arch}`
  const engine = bundle.engines[platform]
  if (!engine) {
    const cause = `${PACKAGE} has no build for ${platform}`
    return { absence: { cause, advice: "Build it from source, as its README describes." } }
  }
  try {
    const manifest = createRequire(import.meta.url).resolve(`${engine.package}/package.json`)
    return { path: join(dirname(manifest), engine.binary) }
  } catch {
    const cause = `the package ${engine.package} is not installed`
    const advice = `Check that your registry has it and that npm does not omit optional packages. ${remedy()}`
    return { absence: { cause, advice } }
  }
}

/** Neither OpenCode nor npx completes a copy that it has fetched, so its folder has to go. */
function remedy() {
  const root = dirname(dirname(FOLDER))
  // V2 has a numbered folder inside the one that is named after the spec.
  const ofHost = [root, dirname(root)].find((folder) => basename(folder).startsWith(`${PACKAGE}@`))
  if (ofHost) return `Then delete ${ofHost} and restart OpenCode.`
  if (basename(dirname(root)) === "_npx") return `Then delete ${root} and try again.`
  return `Then install ${PACKAGE} again.`
}
