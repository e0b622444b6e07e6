// Describes an error without its message, which may quote a prompt.

const MAX_PLACES = 3
/** The end of a stack frame: the file with its folder, and the line. A reloaded module has a query in between. */
const PLACE = /^\s+at .*?((?:[\w.-]+[/\\])?[\w.-]+\.[cm]?[jt]s)(?:\?[^:]*)?(:\d+)(?::\d+)?\)?$/

/** @param {unknown} error */
export function kindOf(error) {
  return error instanceof Error ? error.name : "error"
}

/**
 * Its kind, the system's code if it has one, and where it was thrown.
 * @param {unknown} error
 */
export function describeError(error) {
  if (!(error instanceof Error)) return kindOf(error)
  const code = "code" in error && /^E[A-Z_]+$/.test(String(error.code)) ? ` ${error.code}` : ""
  const frames = String(error.stack).replace(error.message, "").split("\n")
  const places = frames.flatMap((frame) => PLACE.exec(frame)?.slice(1).join("") ?? []).slice(0, MAX_PLACES)
  return `${error.name}${code} at ${places.join(", from ") || "an unknown place"}`
}
