// The TUI half's state, the same on both hosts: which session is open, and what the engine last said of it.

import { createEffect, createSignal } from "opentui:runtime-module:solid-js"
import { toastDuration } from "../toasts.js"
import { drawPanels } from "./panels.js"
import { drawReport } from "./report.js"

/** @import { FromTui, ToTui } from "../channel-messages.js" */
/** @import { Notice, Panel, Place, SessionId } from "../protocol.js" */
/** @import { Colours } from "./panels.js" */

const TICK_MS = 250
/** A TUI can speak before it can hear. It repeats itself at each of these first ticks, until it is answered. */
const GREETING_TICKS = 240

/** How a terminal reports that a mouse button went down, after an escape. Moving and scrolling differ. */
const CLICK = /\[<[012];\d+;\d+M/

/** @typedef {Record<"prependListener" | "off", (name: string, listener: (data: unknown) => void) => void>} Emitter */
/** @typedef {Emitter & { keyInput: Emitter, stdin?: Emitter, width: number, height: number }} Renderer */

/**
 * @typedef {object} Terminal
 * @property {(message: FromTui) => Promise<unknown>} send
 * @property {() => SessionId | undefined} shownSession
 * @property {() => Colours} colours
 * @property {Renderer} renderer
 * @property {(notice: Notice, duration: number) => void} toast
 * @property {(draw: () => object) => void} openDialog A large one.
 * @property {() => void} closeDialog
 */

/** @param {Terminal} terminal */
export function createView(terminal) {
  const [panels, setPanels] = createSignal(/** @type {Panel[]} */ ([]))
  const [tick, setTick] = createSignal(0)
  /** @type {SessionId | undefined} */
  let open
  /** The engine's clock minus ours. An attached server may be another machine. */
  let skew = 0
  let hasHeard = false

  const send = (/** @type {FromTui} */ message) => void terminal.send(message).catch(() => {})
  const watch = () => {
    setPanels([])
    send({ type: "watch", session: open, hasHeard })
  }
  const onInput = () => {
    if (open && panels().some((panel) => panel.watchesInput)) send({ type: "input", session: open })
  }
  const onData = (/** @type {unknown} */ data) => CLICK.test(String(data)) && onInput()
  const { keyInput, stdin } = terminal.renderer
  // Prepended, because the question panel swallows the keys that it uses.
  for (const name of ["keypress", "paste"]) keyInput.prependListener(name, onInput)
  stdin?.prependListener("data", onData)
  const ticker = setInterval(() => {
    setTick(tick() + 1)
    if (!hasHeard && tick() < GREETING_TICKS) watch()
  }, TICK_MS)
  const now = () => {
    tick()
    return Date.now() + skew
  }
  const show = (/** @type {Notice} */ notice) => {
    const duration = toastDuration(notice.text)
    if (duration) terminal.toast(notice, duration)
    else terminal.openDialog(() => drawReport(notice, terminal))
  }
  watch()

  return {
    /** Asks for the panels again. Call it when the connection comes back, since pushes were missed. */
    watch,

    /** @param {ToTui} message */
    receive(message) {
      const isFirst = !hasHeard
      hasHeard = true
      if (isFirst || message.type === "reset") watch()
      if (message.type === "panels" && message.session === open) {
        skew = message.now - Date.now()
        setPanels(message.panels)
      }
      if (message.type === "isShown" && message.session === terminal.shownSession())
        send({ type: "shown", session: message.session })
      if (message.type === "notice") show(message)
    },

    /**
     * Keeps track of the open session. Call it inside a slot.
     * @param {() => SessionId | undefined} session
     */
    follow(session) {
      createEffect(() => {
        const id = session()
        if (id === open) return
        open = id
        watch()
      })
    },

    /** @param {Place} place */
    draw: (place) =>
      drawPanels(() => panels().filter((panel) => panel.place === place), terminal.colours, now),

    dispose() {
      clearInterval(ticker)
      for (const name of ["keypress", "paste"]) keyInput.off(name, onInput)
      stdin?.off("data", onData)
    },
  }
}
