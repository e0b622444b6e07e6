// Which notices are toasts, and how they are laid out.

import { wrap } from "./wrap.js"

/** Both hosts' toasts have room for this much, so they break no line again. */
const COLUMNS = 50
const MAX_LINES = 12
const DURATION_MS = { least: 4000, perLine: 1000 }

/**
 * How long a toast stays, or nothing if the text needs a dialog.
 * @param {string} text
 */
export function toastDuration(text) {
  const lines = wrap(text, COLUMNS).length
  return lines <= MAX_LINES ? DURATION_MS.least + lines * DURATION_MS.perLine : undefined
}

/**
 * A toast's text with its line breaks. A dialog makes its own.
 * @param {string} text
 */
export function layOutForTerminal(text) {
  const lines = wrap(text, COLUMNS)
  return lines.length <= MAX_LINES ? lines.join("\n") : text
}
