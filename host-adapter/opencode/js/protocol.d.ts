// Generated from src/protocol by `UPDATE_TYPES=1 cargo test -p host-adapter-opencode`.

export type Call = { "hello": Hello } | { "system": SystemRequest } | { "history": HistoryUpdate } | { "describe": Array<ToolSpec> } | { "veto": ToolCall } | { "compactionNotes": Session } | { "request": ModelRequest } | { "response": ModelResponse } | { "retry": Retry } | { "prompt": Prompt } | { "question": QuestionRequest } | { "tool": ToolCall } | { "command": CommandCall } | { "event": { session: SessionId, event: Event, } } | { "watch": SessionId };

export type Cell = { "text": string } | { "since": number } | { "until": number };

export type Circumstances = { isShown: boolean, hasZeroTemperature: boolean, };

export type CommandCall = { session: Session, name: string, arguments: string, };

export type CommandOutput = { "report": Notice } | { "prompt": string };

export type CommandSpec = { name: string, description: string, };

export type Compaction = { atTokens: number, keepsTokens: number, isCached: boolean, };

export type Described = { tool: ToolSpec, sparedTokens: number, };

export type Edit = { "type": "output", message: number, part: number, text: string, } | { "type": "annotate", message: number, part: number, text: string, } | { "type": "omit", message: number, part: number, } | { "type": "append", message: number, text: string, } | { "type": "replace", start: number, end: number, with: Array<StandIn>, };

export type Event = "prompted" | "busy" | { "idle": Outcome } | { "stepEnded": { message: string, usage: Usage, } } | { "summarised": Usage } | "compacted" | "deleted" | { "lookedUp": { exists: boolean | null, } } | { "forked": { sources: Array<SessionId>, } } | "input" | { "inbox": InboxEvent } | { "question": QuestionEvent } | "replayed" | "retriesStopped";

export type Hello = { protocol: string, directory: string, options: unknown, host: HostProcess, restarted: boolean, memory: Record<string, unknown>, busy: Array<SessionId>, };

export type HistoryReply = { "type": "edits", keep: number, edits: Array<Edit>, } | { "type": "repeat" } | { "type": "resend" };

export type HistoryRequest = { session: Session, model: Model, purpose: Purpose, sparedTokens: number, };

export type HistoryUpdate = { request: HistoryRequest, keep: number, messages: Array<Message>, };

export type Hook = "system" | "history" | "describe" | "vetoCall" | "compactionNote" | "request" | "retry" | "prompt" | "question";

export type HostProcess = { pid: number, id: string, hasInbox: boolean, };

export type InboxAction = { "send": { id: string, content: string | null, } } | { "wake": string } | { "promote": Array<string> } | { "cancel": Array<string> } | { "check": Array<string> } | { "switch": ModeSwitch } | { "flowing": boolean };

export type InboxEvent = { "joined": PromptSummary } | { "arrived": string } | { "left": string } | "turnFailing" | "needsTerminal" | { "switched": ModeSwitch } | { "recovered": { waiting: Array<PromptSummary>, flowing: boolean, } };

export type Instruction = { text: string, afterPrimary: boolean, };

export type Level = "info" | "warning" | "error";

export type LogEntry = { service: string, level: Level, message: string, };

export type Manifest = { protocol: string, hooks: Array<Hook>, tools: Array<ToolSpec>, commands: Array<CommandSpec>, };

export type Message = { id: string, role: Role, parts: Array<Part>, };

export type ModeSwitch = { project: string, hold: boolean, at: number, };

export type Model = { provider: string, id: string, wireId: string, package: string, contextLimit?: number, inputLimit?: number, prices: Array<Prices>, cacheTtlMs?: number, needsReasoning: boolean, compaction?: Compaction, };

export type ModelRequest = { id: number, session: Session, kind: RequestKind, retry: boolean, digest?: string, circumstances?: Circumstances, };

export type ModelResponse = { id: number, text: string, state: ResponseState, digest?: string, };

export type Notice = { level: Level, title: string, text: string, };

export type Outcome = "completed" | "failed" | "aborted";

export type Output = { "type": "reply", id: number, value: unknown, } | { "type": "later", id: number, } | { "type": "notice" } & Notice | { "type": "log" } & LogEntry | { "type": "remember", plugin: string, value: unknown, } | { "type": "panels", session: SessionId, now: number, panels: Array<Panel>, } | { "type": "inbox", session: SessionId, action: InboxAction, } | { "type": "lookUp", sessions: Array<SessionId>, };

export type Panel = { title: string, place: Place, rows: Array<Row>, watchesInput: boolean, };

export type Part = { "type": "text", text: string, } | { "type": "reminder", text: string, } | { "type": "reasoning", length: number, signed: boolean, } | { "type": "tool" } & ToolUse | { "type": "attachment", name: string, };

export type Place = "sidebar" | "composer";

export type Prices = { aboveTokens: number, input: number, output: number, cacheRead: number, cacheWrite: number, };

export type Prompt = { session: Session, summary: PromptSummary, content?: string, };

export type PromptSummary = { id: string, text: string, attachments: number, };

export type PromptVerdict = "hold" | "needsContent";

export type Purpose = "turn" | "compaction" | "echo";

export type Question = { header: string, text: string, multiple: boolean, options: Array<QuestionOption>, };

export type QuestionEvent = { id: string, root: SessionId, outcome: QuestionOutcome, };

export type QuestionOption = { label: string, description: string, };

export type QuestionOutcome = "userAnswered" | "dismissed" | "pluginAnswered" | "replyFailed";

export type QuestionRequest = { id: string, session: Session, root: SessionId, questions: Array<Question>, };

export type QuestionVerdict = { answers: Array<Array<string>>, result: string, };

export type Replies = { hello: Manifest, system: Array<Instruction>, history: HistoryReply, describe: Array<Described | null>, veto: string, compactionNotes: Array<string>, request: RequestVerdict, retry: RetryVerdict, prompt: PromptVerdict, question: QuestionVerdict, tool: ToolOutput, command: CommandOutput, };

export type RequestKind = "conversation" | "aside";

export type RequestVerdict = { "type": "send", watch: boolean, lastTry: boolean, } | { "type": "reply", stream: string, } | { "type": "needsCircumstances" };

export type ResponseState = "streaming" | "closed" | "failed";

export type Retry = { session: SessionId, number: number, error: string, };

export type RetryVerdict = { "type": "stop", message: string, };

export type Role = "user" | "assistant" | "note" | "summary";

export type Row = { label: string, value: Cell, tone: Tone, };

export type Session = { id: SessionId, parent?: SessionId, agent?: string, };

export type SessionId = string;

export type StandIn = { "user": string } | { "assistant": string };

export type SystemRequest = { session: Session, segments: Array<string>, };

export type Tone = "plain" | "muted" | "good" | "warning";

export type ToolCall = { session: Session, name: string, input: unknown, };

export type ToolOutput = { "text": string } | { "refusal": string };

export type ToolSpec = { name: string, description: string, input: { properties?: Record<string, object> }, };

export type ToolStatus = "completed" | "cleared" | "failed" | "absent";

export type ToolUse = { callId: string, name: string, input: string, status: ToolStatus, output: string, moreOutput: string, carriesInstructions: boolean, hasAttachments: boolean, signed: boolean, };

export type Usage = { input: number, cacheRead: number, cacheWrite: number, output: number, reasoning: number, cost: number, };
