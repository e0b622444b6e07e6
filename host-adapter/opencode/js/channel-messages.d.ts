// What the server half and the TUI half say to each other.

import type { InboxAction, InboxEvent, Notice, Panel, SessionId } from "./protocol.js"

export type ToTui =
  | ({ type: "notice" } & Notice)
  | { type: "panels"; session: SessionId; now: number; panels: Panel[] }
  /** Forget the panels and ask again: the engine stopped or started, or the TUI has yet to hear from it. */
  | { type: "reset" }
  | { type: "inbox"; session: SessionId; action: InboxAction }
  /** A TUI that shows this session now answers with `shown`. */
  | { type: "isShown"; session: SessionId }

export type FromTui =
  /** A TUI is there, and shows this session if any. Until it has heard something, messages to it may be lost. */
  | { type: "watch"; session?: SessionId; hasHeard: boolean }
  | { type: "shown"; session: SessionId }
  /** An `inbox` action threw. The server half keeps the log. */
  | { type: "failed"; session: SessionId; error: string }
  | { type: "input"; session: SessionId }
  | { type: "inbox"; session: SessionId; event: InboxEvent }
