import { asCommand, COMMAND_EVENT, fromCommand } from "../channel.js"
import { repeatIfReset } from "../v1/resets.js"
import { createView } from "./view.js"

/**
 * The parts of V1's TUI that the shim relies on.
 * @typedef {object} Api
 * @property {{ tui: { publish(call: { body: object }): Promise<unknown> } }} client
 * @property {{ on(type: string, handler: (event: { properties: { command: string } }) => void): () => void }} event
 * @property {{ current: Record<string, unknown> }} theme
 * @property {{ current: { params?: { sessionID?: string } } }} route
 * @property {import("./view.js").Renderer} renderer
 * @property {{ register(plugin: { order: number, slots: Record<string, () => object> }): void }} slots
 * @property {{ onDispose(cleanup: () => void): void }} lifecycle
 * @property {object} ui
 * @property {(toast: object) => void} ui.toast
 * @property {{ replace(draw: () => object): void, setSize(size: string): void, clear(): void }} ui.dialog
 */

/** @param {Api} api */
export async function showInV1(api) {
  const shownSession = () => api.route.current.params?.sessionID
  const view = createView({
    shownSession,
    send: (message) => repeatIfReset(() => api.client.tui.publish({ body: asCommand("server", message) })),
    colours() {
      const { text, textMuted, success, warning } = api.theme.current
      return { plain: text, muted: textMuted, good: success, warning }
    },
    renderer: api.renderer,
    toast: ({ title, text, level }, duration) =>
      api.ui.toast({ title, message: text, variant: level, duration }),
    openDialog(draw) {
      api.ui.dialog.replace(draw)
      api.ui.dialog.setSize("large")
    },
    closeDialog: () => api.ui.dialog.clear(),
  })
  const unsubscribe = api.event.on(COMMAND_EVENT, ({ properties }) => {
    const message = fromCommand("tui", properties.command)
    if (message) view.receive(message)
  })
  const unlisten = api.event.on("server.connected", view.watch)
  api.slots.register({
    order: 150,
    slots: {
      sidebar_content: () => view.draw("sidebar"),
      app_bottom() {
        view.follow(shownSession)
        return view.draw("composer")
      },
    },
  })
  api.lifecycle.onDispose(() => {
    unsubscribe()
    unlisten()
    view.dispose()
  })
}
