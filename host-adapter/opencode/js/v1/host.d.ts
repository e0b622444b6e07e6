// The parts of OpenCode V1 that the shim relies on.

import type { Amounts, Tier } from "../accounting.js"
import type { Metadata } from "../signatures.js"

export interface Input {
  directory: string
  client: Client
}

/** Calls resolve with `error` set when the server refuses them. */
export type Result<Data> = Promise<{ data?: Data; error?: unknown }>

export interface Client {
  app: { log(call: { body: { service: string; level: string; message: string } }): Result<unknown> }
  config: { providers(): Result<{ providers: { id: string; models: Record<string, ModelRecord> }[] }> }
  session: {
    get(call: { path: { id: string } }): Result<{ parentID?: string }>
    list(call: { query: { search: string } }): Result<SessionInfo[]>
    abort(call: { path: { id: string } }): Result<unknown>
  }
  tui: {
    publish(call: { body: object }): Result<unknown>
    showToast(call: {
      body: { title: string; message: string; variant: string; duration: number }
    }): Result<unknown>
  }
  /** The HTTP client underneath, for routes that have no method. */
  _client: Record<"get" | "post", <Data>(call: { url: string; body?: object }) => Result<Data>>
}

export interface SessionInfo {
  id: string
  title?: string
  parentID?: string
  /** Present after an undo. */
  revert?: object
}

export interface ModelRecord {
  api?: { id: string; npm: string }
  limit?: { context?: number; input?: number; output?: number }
  capabilities?: { interleaved?: boolean | object }
  options?: CacheOptions
  cost?: Tier & { tiers?: Tier[] }
}

export interface CacheOptions {
  cacheControl?: { ttl?: string }
  promptCacheRetention?: string
}

export interface Config {
  compaction?: { auto?: boolean; reserved?: number; preserve_recent_tokens?: number }
  agent?: Record<string, { prompt?: string } | undefined>
  command?: Record<string, { template: string; description?: string }>
}

export interface StoredMessage {
  info: {
    id: string
    sessionID: string
    role: "user" | "assistant"
    agent?: string
    /** The user's message that an assistant's answers. */
    parentID?: string
    model?: { providerID: string; modelID: string }
    /** True on a compaction's summary; a user's message keeps something else here. */
    summary?: unknown
    error?: { name: string }
  }
  parts: StoredPart[]
}

export type StoredPart =
  | { type: "text"; text: string; ignored?: boolean; synthetic?: boolean; metadata?: Metadata }
  | {
      type: "reasoning"
      text: string
      metadata?: Metadata
    }
  | { type: "file"; mime: string; filename?: string }
  | { type: "compaction" | "subtask" | "agent" | "step-start" | "patch" }
  | { type: "step-finish"; messageID: string; sessionID: string; tokens?: Amounts; cost?: number }
  | ToolPart

export interface ToolPart {
  type: "tool"
  callID: string
  tool: string
  metadata?: Metadata
  state: {
    status: "pending" | "running" | "completed" | "error"
    input?: unknown
    output?: string
    error?: string
    attachments?: unknown[]
    metadata?: { loaded?: string[] }
    time?: { compacted?: number }
  }
}
