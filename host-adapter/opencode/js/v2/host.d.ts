// The parts of OpenCode V2 that the shim relies on.

import type { Tier } from "../accounting.js"
import type { Timeouts } from "../attempts.js"
import type { Metadata } from "../signatures.js"

export interface Ctx {
  location: { directory: string }
  options?: unknown
  session: {
    hook(name: string, handler: (event: never) => Promise<void>): Promise<unknown>
    get(call: { sessionID: string }): Promise<{ parentID?: string } | undefined>
    prompt(
      call: PromptInput & {
        sessionID: string
        id?: string
        delivery?: string
        resume?: boolean
      },
    ): Promise<unknown>
    context(call: { sessionID: string }): Promise<{ id: string }[]>
    wait(call: { sessionID: string }): Promise<unknown>
    interrupt(call: { sessionID: string; resume?: boolean }): Promise<unknown>
  }
  model: { list(): Promise<{ data: ModelRecord[] }> }
  provider: { list(): Promise<{ data: { id: string; settings?: Timeouts }[] }> }
  event: { subscribe(filter: { types?: string[] }): AsyncIterable<HostEvent> }
  tool: {
    transform(change: (tools: Registry<Tool>) => void): Promise<unknown>
    hook(name: string, handler: (event: never) => Promise<void>): Promise<unknown>
  }
  command: { transform(change: (commands: Registry<Command>) => void): Promise<unknown> }
  rpc: {
    register(
      definition: object,
      methods: Record<string, (input: never) => Promise<object>>,
    ): Promise<{ events: { emit(name: string, data: object): unknown } }>
  }
}

/** A message as `prompt` takes it. */
export interface PromptInput {
  text: string
  files?: { uri: string; mention?: object }[]
  agents?: { mention?: object }[]
  skills?: { mention?: object }[]
  metadata?: object
}

export interface HostError {
  type: string
  message: string
  status?: number
  retryAfterMs?: number
  response?: { body?: string }
}

export interface HostEvent {
  type: string
  location?: { directory: string }
  data: unknown
}

export interface Registry<Item> {
  add(item: Item): void
  update(name: string, change: (item: Item) => void): void
}

export interface Tool {
  name: string
  description: string
  input: object
  options?: { codemode: boolean }
  execute(input: unknown, caller: Caller): Promise<{ content: string; output?: unknown; metadata?: object }>
}

export interface Caller {
  sessionID: string
  messageID: string
  id: string
  agent: string
  signal: AbortSignal
}

export interface Command {
  name: string
  description: string
  execute(call: { sessionID: string; prompt: Partial<PromptInput>; delivery?: string }): Promise<void>
}

export interface ModelRecord {
  id: string
  providerID: string
  modelID?: string
  package?: string
  limit?: { context?: number; input?: number }
  cost?: Tier[]
  settings?: Timeouts & { cache?: { ttl?: string } }
  compatibility?: { reasoningField?: string }
}

/** The payload of the `context`, `compaction` and `generate` hooks. */
export interface Request {
  sessionID: string
  agent: string
  model: { id: string; providerID: string }
  system: { type: "text"; text: string }[]
  messages: WireMessage[]
  tools?: Record<string, { description: string; input: object }>
}

export interface WireMessage {
  id?: string
  role: "user" | "assistant" | "tool" | "system"
  content: Content[]
  metadata?: object
}

export type Content =
  | { type: "text"; text: string }
  | {
      type: "reasoning"
      text: string
      providerMetadata?: Metadata
    }
  | { type: "media"; filename?: string }
  | { type: "tool-call"; id: string; name: string; input: unknown; providerMetadata?: Metadata }
  | ToolResult

export interface ToolResult {
  type: "tool-result"
  id: string
  result:
    | { type: "text"; value: string }
    | { type: "content"; value: { type: string; text?: string }[] }
    | { type: "error" | "json"; value: unknown }
}
