// The inside of a dialog that scrolls. The hosts' own alert runs off the screen.

import { createMemo, createSignal, onCleanup } from "opentui:runtime-module:solid-js"
import { wrap } from "../wrap.js"
import { BOLD, node } from "./node.js"

/** @import { Notice } from "../protocol.js" */
/** @import { Terminal } from "./view.js" */

/** Both hosts make a large dialog this wide, less on a narrow screen, and start it a quarter of the way down. */
const DIALOG = { columns: 88, sideMargins: 2, topShare: 0.25 }
const PADDING = 2
/** The dialog's top edge, the title, the hint, the gaps around the text, and a margin below. */
const ROWS_BESIDE_TEXT = 7
const WHEEL_LINES = 3

/**
 * @param {Notice} notice
 * @param {Terminal} terminal
 */
export function drawReport({ title, text }, { renderer, colours, closeDialog }) {
  const [screen, setScreen] = createSignal({ columns: renderer.width, rows: renderer.height })
  const [wantedTop, setWantedTop] = createSignal(0)
  const lines = createMemo(() => {
    const columns = Math.min(DIALOG.columns, screen().columns - DIALOG.sideMargins) - 2 * PADDING
    return wrap(text, columns)
  })
  const page = () => Math.max(1, Math.floor(screen().rows * (1 - DIALOG.topShare)) - ROWS_BESIDE_TEXT)
  const top = () => Math.max(0, Math.min(wantedTop(), lines().length - page()))
  const scroll = (/** @type {number} */ by) => setWantedTop(top() + by)

  /** @type {Record<string, () => void>} */
  const keys = {
    up: () => scroll(-1),
    k: () => scroll(-1),
    down: () => scroll(1),
    j: () => scroll(1),
    pageup: () => scroll(-page()),
    pagedown: () => scroll(page()),
    space: () => scroll(page()),
    home: () => scroll(-lines().length),
    end: () => scroll(lines().length),
    return: closeDialog,
  }
  const onKey = (/** @type {unknown} */ event) => {
    const key = /** @type {{ name: string, preventDefault(): void, stopPropagation(): void }} */ (event)
    if (!Object.hasOwn(keys, key.name)) return
    key.preventDefault()
    key.stopPropagation()
    keys[key.name]()
  }
  const onResize = () => setScreen({ columns: renderer.width, rows: renderer.height })
  const onMouseScroll = (/** @type {{ scroll?: { direction: string } }} */ wheel) =>
    scroll(wheel.scroll?.direction === "up" ? -WHEEL_LINES : WHEEL_LINES)
  renderer.keyInput.prependListener("keypress", onKey)
  renderer.prependListener("resize", onResize)
  onCleanup(() => {
    renderer.keyInput.off("keypress", onKey)
    renderer.off("resize", onResize)
  })

  const shown = () => lines().slice(top(), top() + page())
  const hint = () => {
    const place = `Lines ${top() + 1}-${top() + shown().length} of ${lines().length}. Arrows scroll. `
    return `${lines().length > page() ? place : ""}Esc closes.`
  }
  return node(
    "box",
    { paddingLeft: PADDING, paddingRight: PADDING, paddingBottom: 1, gap: 1, onMouseScroll },
    [
      node("text", { fg: colours().plain, attributes: BOLD }, title),
      node("text", { fg: colours().plain, wrapMode: "none" }, () => shown().join("\n")),
      node("text", { fg: colours().muted }, hint),
    ],
  )
}
