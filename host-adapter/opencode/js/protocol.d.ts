// Generated from src/protocol by `UPDATE_TYPES=1 cargo test -p host-adapter-opencode`.

export type AskKind = "question" | "permission";

export type Asked = { id: string, session: Session, kind: AskKind, text: string, };

export type AttemptStart = { session: Session, model: Model, work: Work, };

export type Call = { "hello": Hello } | { "system": SystemRequest } | { "history": HistoryUpdate } | { "describe": Array<ToolSpec> } | { "veto": ToolCall } | { "compactionNotes": Session } | { "attempt": AttemptStart } | { "request": ModelRequest } | { "response": ModelResponse } | { "httpFailure": { session: SessionId, failure: HttpFailure, } } | { "hostRetry": HostRetry } | { "stepEvent": { session: SessionId, event: StepEvent, } } | { "prompt": Prompt } | { "question": QuestionRequest } | { "tool": ToolCall } | { "command": CommandCall } | { "event": { session: SessionId, event: Event, } } | { "watch": SessionId } | { "asked": Asked } | { "answered": string } | { "shared": SharedValue } | { "heartbeat": null };

export type Cell = { "text": string } | { "since": number } | { "until": number };

export type Circumstances = { isShown: boolean, hasZeroTemperature: boolean, };

export type CommandCall = { session: Session, name: string, arguments: string, message?: CommandMessage, };

export type CommandMessage = { content: string, attachments: number, };

export type CommandOutput = { "report": Notice } | { "prompt": string } | { "needsMessage": { withAttachments: boolean, } };

export type CommandSpec = { name: string, description: string, };

export type Compaction = { atTokens: number, keepsTokens: number, isCached: boolean, };

export type Delivery = { id: string, content: string | null, text: string | null, joinsTurn: boolean, };

export type Described = { tool: ToolSpec, sparedTokens: number, };

export type Direction = { "stop": string } | { "resend": number } | { "delay": number };

export type Edit = { "type": "output", message: number, part: number, text: string, } | { "type": "annotate", message: number, part: number, text: string, } | { "type": "omit", message: number, part: number, } | { "type": "append", message: number, text: string, } | { "type": "replace", start: number, end: number, with: Array<StandIn>, };

export type Event = "prompted" | "busy" | { "failed": Failure } | { "idle": Outcome } | { "stepEnded": { message: string, root: SessionId, usage: Usage, } } | { "summarised": { root: SessionId, usage: Usage, } } | { "asideEnded": { root: SessionId, usage: Usage, } } | "undone" | "compacted" | "deleted" | { "lookedUp": { exists: boolean | null, } } | { "forked": { sources: Array<SessionId>, } } | "input" | { "inbox": InboxEvent } | { "question": QuestionEvent };

export type Failure = { status?: number, error: string, };

export type HeldMessage = { summary: PromptSummary, content?: string, };

export type Hello = { protocol: string, directory: string, options: unknown, host: HostProcess, restarted: boolean, memory: Record<string, unknown>, busy: Array<SessionId>, };

export type HistoryReply = { "type": "edits", keep: number, edits: Array<Edit>, } | { "type": "repeat" } | { "type": "resend" };

export type HistoryRequest = { session: Session, model: Model, purpose: Purpose, sparedTokens: number, };

export type HistoryUpdate = { request: HistoryRequest, keep: number, messages: Array<Message>, };

export type Hook = "system" | "history" | "describe" | "vetoCall" | "compactionNote" | "vetoRequest" | "request" | "retry" | "prompt" | "question";

export type HostProcess = { pid: number, id: string, hasInbox: boolean, };

export type HostRetry = { session: SessionId, number: number, willRetry: boolean, status?: number, error: string, body: string, retryAfterMs?: number, };

export type HttpFailure = { status?: number, text: string, retryAfterMs?: string, retryAfter?: string, freeWaitMs: number, };

export type InboxAction = { "send": Delivery } | { "keepAhead": Array<Delivery> } | { "discard": Array<string> } | { "fetch": Array<string> } | { "withdraw": Array<string> } | { "check": Array<string> };

export type InboxEvent = { "held": HeldMessage } | { "arrived": string } | { "alreadySent": string } | { "left": string } | "needsTerminal" | "lineupStands";

export type Instruction = { text: string, afterPrimary: boolean, };

export type Interrupt = { event: string, facts: { [key in string]: string }, outcome: Outcome, };

export type Level = "info" | "warning" | "error";

export type LogEntry = { service: string, level: Level, message: string, };

export type Manifest = { protocol: string, hooks: Array<Hook>, tools: Array<ToolSpec>, commands: Array<CommandSpec>, vetoKeywords: Array<string>, hasNotifier: boolean, };

export type Message = { id: string, role: Role, parts: Array<Part>, };

export type Model = { provider: string, id: string, wireId: string, package: string, contextLimit?: number, inputLimit?: number, prices: Array<Prices>, cacheTtlMs?: number, needsReasoning: boolean, compaction?: Compaction, };

export type ModelRequest = { id: number, session: Session, kind: RequestKind, digest?: string, circumstances?: Circumstances, };

export type ModelResponse = { id: number, text: string, state: ResponseState, digest?: string, };

export type Notice = { level: Level, title: string, text: string, };

export type Outcome = "completed" | "failed" | "aborted";

export type Output = { "type": "reply", id: number, value: unknown, } | { "type": "later", id: number, } | { "type": "notice" } & Notice | { "type": "log" } & LogEntry | { "type": "remember", plugin: string, value: unknown, } | { "type": "panels", session: SessionId, now: number, panels: Array<Panel>, } | { "type": "inbox", session: SessionId, action: InboxAction, } | { "type": "order", session: SessionId, order: StandingOrder | null, } | { "type": "share" } & SharedValue | { "type": "lookUp", sessions: Array<SessionId>, };

export type Panel = { title: string, place: Place, rows: Array<Row>, watchesInput: boolean, };

export type Part = { "type": "text", text: string, } | { "type": "reminder", text: string, } | { "type": "reasoning", length: number, signed: boolean, } | { "type": "tool" } & ToolUse | { "type": "attachment", name: string, };

export type Place = "sidebar" | "composer";

export type Prices = { aboveTokens: number, input: number, output: number, cacheRead: number, cacheWrite: number, };

export type Prompt = { session: Session, summary: PromptSummary, };

export type PromptSummary = { id: string, text: string, attachments: number, };

export type PromptVerdict = "hold";

export type Purpose = "turn" | "compaction" | "echo";

export type Question = { header: string, text: string, multiple: boolean, options: Array<QuestionOption>, };

export type QuestionEvent = { id: string, root: SessionId, outcome: QuestionOutcome, answers: Array<[string, string]>, };

export type QuestionOption = { label: string, description: string, };

export type QuestionOutcome = "userAnswered" | "dismissed" | "pluginAnswered" | "replyFailed";

export type QuestionRequest = { id: string, session: Session, root: SessionId, questions: Array<Question>, };

export type QuestionVerdict = { answers: Array<Array<string>>, result: string, note: string, };

export type Replies = { hello: Manifest, system: Array<Instruction>, history: HistoryReply, describe: Array<Described | null>, veto: string, compactionNotes: Array<string>, request: RequestVerdict, attempt: Direction, httpFailure: Direction, hostRetry: Direction, prompt: PromptVerdict, question: QuestionVerdict, tool: ToolOutput, command: CommandOutput, };

export type RequestKind = "conversation" | "aside";

export type RequestVerdict = { "type": "send", watch: boolean, } | { "type": "reply", stream: string, } | { "type": "needsCircumstances" };

export type ResponseState = "streaming" | "closed" | "failed";

export type Role = "user" | "assistant" | "note" | "summary";

export type Row = { label: string, value: Cell, tone: Tone, isBeside: boolean, };

export type Session = { id: SessionId, parent?: SessionId, topmostParent?: SessionId, agent?: string, };

export type SessionId = string;

export type SharedValue = { plugin: string, project: string, value: unknown, };

export type StandIn = { "user": string } | { "assistant": string };

export type StandingOrder = { sendAfterTurn: Array<string>, isPaused: boolean, resumesAtPrompt: boolean, interrupts: Array<Interrupt>, };

export type StepEvent = { "retrying": { number: number, error: string, } } | "beganReply" | "calledTool" | { "finished": { reason: string, } };

export type SystemRequest = { session: Session, segments: Array<string>, };

export type Tone = "plain" | "muted" | "good" | "warning";

export type ToolCall = { session: Session, name: string, input: unknown, };

export type ToolOutput = { "text": string } | { "refusal": string };

export type ToolSpec = { name: string, description: string, input: { properties?: Record<string, object> }, };

export type ToolStatus = "completed" | "cleared" | "failed" | "absent";

export type ToolUse = { callId: string, name: string, input: string, status: ToolStatus, output: string, moreOutput: string, carriesInstructions: boolean, hasAttachments: boolean, signed: boolean, };

export type Usage = { input: number, cacheRead: number, cacheWrite: number, output: number, reasoning: number, cost: number, };

export type Work = "step" | "summary" | "aside";
