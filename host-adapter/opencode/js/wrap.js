// Breaks text into lines. The hosts' own wrapping also breaks after a comma or a dot, and so inside a number.

/** A number with its sign, unit and closing marks, or else one character. */
const UNBREAKABLE = /[(~-]*\$?\d(?:[.,]?\d)*%?[).,;:]*|.\p{M}*/gsu

/** The columns that a terminal gives a text. A host that runs on Node has no terminal. */
const widthOf =
  /** @type {{ Bun?: { stringWidth(text: string): number } }} */ (globalThis).Bun?.stringWidth ??
  ((/** @type {string} */ text) => text.length)

/**
 * @param {string} text
 * @param {number} columns
 */
export function wrap(text, columns) {
  return text.split("\n").flatMap((paragraph) => {
    const lines = [""]
    let used = 0
    for (const word of paragraph.match(/ +|[^ ]+/g) ?? []) {
      const pieces = widthOf(word) > columns ? (word.match(UNBREAKABLE) ?? []) : [word]
      for (const piece of pieces) {
        const width = widthOf(piece)
        if (used > 0 && used + width > columns) {
          if (piece.startsWith(" ")) {
            used = columns
            continue
          }
          lines.push("")
          used = 0
        }
        lines[lines.length - 1] += piece
        used += width
      }
    }
    return lines.map((line) => line.trimEnd())
  })
}
