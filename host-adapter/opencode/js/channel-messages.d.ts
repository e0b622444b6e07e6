// What the server half and the TUI half say to each other.

import type { InboxAction, InboxEvent, Notice, Panel, SessionId } from "./protocol.js"

export type ToTui =
  | ({ type: "notice" } & Notice)
  | { type: "panels"; session: SessionId; now: number; panels: Panel[] }
  /** The engine stopped or started: forget its panels, and ask again. */
  | { type: "reset" }
  | { type: "inbox"; session: SessionId; action: InboxAction }

export type FromTui =
  /** A TUI is there, and shows this session if any. */
  | { type: "watch"; session?: SessionId }
  | { type: "input"; session: SessionId }
  | { type: "inbox"; session: SessionId; event: InboxEvent }
