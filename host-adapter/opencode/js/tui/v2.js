import { RPC } from "../channel.js"
import { describeError } from "../errors.js"
import { actOnInbox } from "./inbox.js"
import { createView } from "./view.js"

/** @import { FromTui, ToTui } from "../channel-messages.js" */

/** @typedef {{ directory: string }} Location */

/**
 * @typedef {object} Rpc
 * @property {(input: FromTui, options: { location?: Location }) => Promise<unknown>} message
 * @property {{ on(name: string, handler: (event: { data: ToTui, location?: Location }) => void): () => void }} events
 */

/**
 * The parts of V2's TUI that the shim relies on.
 * @typedef {object} Ctx
 * @property {Location} [location]
 * @property {{ rpc(definition: object): Rpc, session: unknown }} client
 * @property {object} data
 * @property {{ get(id: string): { location?: Location } | undefined }} data.session
 * @property {(type: string, handler: () => void) => () => void} data.on
 * @property {{ text: { base: unknown, muted: unknown, feedback: Record<string, { base: unknown }> } }} theme
 * @property {import("./view.js").Renderer} renderer
 * @property {object} ui
 * @property {(slot: { append: string, render: (props: { sessionID: string }) => object }) => void} ui.slot
 * @property {{ show(toast: object): void }} ui.toast
 * @property {{ show(draw: () => object): void, set(look: { size: string }): void, clear(): void }} ui.dialog
 * @property {{ current(): { sessionID?: string } }} ui.router
 */

/** @param {Ctx} ctx */
export function showInV2(ctx) {
  const rpc = ctx.client.rpc(RPC)
  const shownSession = () => ctx.ui.router.current().sessionID
  /** Each directory has its own engine, and the open session need not be in the TUI's. */
  const location = (session = shownSession()) =>
    (session && ctx.data.session.get(session)?.location) || ctx.location
  const send = async (/** @type {FromTui} */ message) =>
    rpc.message(message, { location: location(message.session) })

  const view = createView({
    send,
    shownSession,
    colours() {
      const { base, muted, feedback } = ctx.theme.text
      return { plain: base, muted, good: feedback.success.base, warning: feedback.warning.base }
    },
    renderer: ctx.renderer,
    toast: ({ title, text, level }, duration) =>
      ctx.ui.toast.show({ title, message: text, variant: level, duration }),
    openDialog(draw) {
      ctx.ui.dialog.show(draw)
      ctx.ui.dialog.set({ size: "large" })
    },
    closeDialog: () => ctx.ui.dialog.clear(),
  })
  const unsubscribe = rpc.events.on("message", ({ data, location: from }) => {
    if (data.type === "inbox")
      actOnInbox(ctx, data.session, data.action, send)
        .catch((error) => send({ type: "failed", session: data.session, error: describeError(error) }))
        .catch(() => {})
    else if (data.type === "panels" || from?.directory === location()?.directory) view.receive(data)
  })
  const unlisten = ctx.data.on("server.connected", view.watch)
  ctx.ui.slot({ append: "sidebar.content", render: () => view.draw("sidebar") })
  ctx.ui.slot({
    append: "session.composer.top",
    render(props) {
      view.follow(() => props.sessionID)
      return view.draw("composer")
    },
  })
  return () => {
    unsubscribe()
    unlisten()
    view.dispose()
  }
}
