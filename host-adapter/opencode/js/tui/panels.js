// Draws panels. They are data from the engine, which has already made their text safe for a terminal.

import { BOLD, node } from "./node.js"

/** @import { Cell, Panel, Row, Tone } from "../protocol.js" */

/** @typedef {Record<Tone, unknown>} Colours */

/**
 * @param {() => Panel[]} panels
 * @param {() => Colours} colours
 * @param {() => number} now
 */
export function drawPanels(panels, colours, now) {
  const drawRow = (/** @type {Row} */ { label, value, tone }) =>
    node("box", { flexDirection: "row", gap: 1, flexShrink: 0 }, [
      ...(label ? [node("text", { fg: colours().muted, flexShrink: 0 }, label)] : []),
      node("text", { fg: colours()[tone], flexShrink: 1 }, () => textOf(value, now)),
    ])
  const drawLine = (/** @type {Row[]} */ rows) =>
    rows.length === 1
      ? drawRow(rows[0])
      : node(
          "box",
          { flexDirection: "row", flexWrap: "wrap", columnGap: 2, flexShrink: 0 },
          rows.map(drawRow),
        )
  const drawPanel = (/** @type {Panel} */ { title, place, rows }) =>
    node("box", { flexShrink: 0, paddingLeft: place === "composer" ? 3 : 0 }, [
      node("text", { fg: colours().plain, attributes: BOLD }, title),
      ...linesOf(rows).map(drawLine),
    ])
  return node("box", { gap: 1, flexShrink: 0 }, () => panels().map(drawPanel))
}

/** @param {Row[]} rows */
function linesOf(rows) {
  /** @type {Row[][]} */
  const lines = []
  for (const row of rows) {
    if (row.isBeside && lines.length > 0) lines[lines.length - 1].push(row)
    else lines.push([row])
  }
  return lines
}

/**
 * @param {Cell} cell
 * @param {() => number} now
 */
function textOf(cell, now) {
  if ("text" in cell) return cell.text
  const exact =
    "until" in cell ? Math.ceil((cell.until - now()) / 1000) : Math.floor((now() - cell.since) / 1000)
  const seconds = Math.max(0, exact)
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60]
  return `${hours ? `${hours}h ` : ""}${hours || minutes ? `${minutes}m ` : ""}${seconds % 60}s`
}
