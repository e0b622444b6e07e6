use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Answer, Attempt, CommandCall, CommandOutput, CommandSpec, Context, Event, History, HistoryRequest,
    Instruction, Millis, ModelRequest, ModelResponse, Panel, Prompt, PromptVerdict, QuestionRequest,
    QuestionVerdict, Refusal, RefusalVerdict, RequestVerdict, Result, Retry, RetryVerdict, Rewrite, Session,
    SessionId, SystemRequest, ToolCall, ToolOutput, ToolSpec,
};

/// A hook that costs the host something, and so is only wired up for plugins that declare it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Hook {
    /// [`Plugin::system`].
    System,
    /// [`Plugin::history`].
    History,
    /// [`Plugin::describe`].
    Describe,
    /// [`Plugin::veto_call`].
    VetoCall,
    /// [`Plugin::compaction_note`].
    CompactionNote,
    /// [`Plugin::veto_request`].
    VetoRequest,
    /// [`Plugin::request`] and [`Plugin::response`].
    Request,
    /// [`Plugin::refusal`] and [`Plugin::retry`].
    Retry,
    /// [`Plugin::prompt`], and [`Event::Inbox`].
    Prompt,
    /// [`Plugin::question`], and [`Event::Question`].
    Question,
}

/// What a plugin does. Every method defaults to doing nothing.
///
/// Methods answer at once; whatever has to wait takes a [`Ticket`](crate::Ticket). After an error or a
/// panic the request goes on without that plugin's change, and the user is told once.
#[allow(unused_variables, reason = "the names document the default methods")]
pub trait Plugin {
    /// The hooks to call. Asked once, after loading; a hook that is not listed is never called.
    fn hooks(&self) -> Vec<Hook> {
        Vec::new()
    }

    /// The tools that it gives the model. Asked once, after loading.
    fn tools(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    /// The slash commands that it gives the user. Asked once, after loading.
    fn commands(&self) -> Vec<CommandSpec> {
        Vec::new()
    }

    /// An addition to the system prompt of a turn's request, never of a title or a summary.
    ///
    /// Keep it constant for a session and agent, or the provider's prompt cache is lost. It is also asked
    /// for with no segments, to learn whether it has changed.
    fn system(&mut self, cx: &mut Context, request: &SystemRequest) -> Result<Option<Instruction>> {
        Ok(None)
    }

    /// Every edit to the history that the model is about to be sent, earlier ones included.
    fn history(&mut self, cx: &mut Context, request: &HistoryRequest, history: &History) -> Result<Rewrite> {
        Ok(Rewrite::Edits(Vec::new()))
    }

    /// Another description or argument schema for one of the host's tools.
    ///
    /// The answer is remembered for as long as the host runs, so that the tools stay constant.
    fn describe(&mut self, cx: &mut Context, tool: &ToolSpec) -> Result<Option<ToolSpec>> {
        Ok(None)
    }

    /// Why a call of any tool must not run. The model gets the reason as the tool's error.
    fn veto_call(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Option<String>> {
        Ok(None)
    }

    /// A text without which [`Self::veto_call`] never objects. The host may then skip calls whose arguments lack it,
    /// which saves each a wait. Asked once, after loading.
    fn veto_keyword(&self) -> &'static str {
        ""
    }

    /// A note for the model that summarises the session.
    fn compaction_note(&mut self, cx: &mut Context, session: &Session) -> Result<Option<String>> {
        Ok(None)
    }

    /// Why the turn must end, with this as its error, before the model is asked again. Every plugin is asked.
    fn veto_request(&mut self, cx: &mut Context, attempt: &Attempt) -> Result<Option<String>> {
        Ok(None)
    }

    /// May answer an HTTP request that nobody vetoed. All plugins then hear [`Event::Requested`].
    fn request(&mut self, cx: &mut Context, request: &ModelRequest) -> Result<Answer<RequestVerdict>> {
        Ok(Answer::Pass)
    }

    /// Hears how a request ended.
    fn response(&mut self, cx: &mut Context, response: &ModelResponse) -> Result<()> {
        Ok(())
    }

    /// May have a request sent again that the provider turned away. Every plugin is asked.
    fn refusal(&mut self, cx: &mut Context, refusal: &Refusal) -> Result<Option<RefusalVerdict>> {
        Ok(None)
    }

    /// Decides at once whether the host may retry a failed request.
    fn retry(&mut self, cx: &mut Context, retry: &Retry) -> Result<Answer<RetryVerdict>> {
        Ok(Answer::Pass)
    }

    /// Decides when a message from the user reaches the model.
    fn prompt(&mut self, cx: &mut Context, prompt: &Prompt) -> Result<Answer<PromptVerdict>> {
        Ok(Answer::Pass)
    }

    /// May answer the agent's questions for the user.
    fn question(&mut self, cx: &mut Context, request: &QuestionRequest) -> Result<Answer<QuestionVerdict>> {
        Ok(Answer::Pass)
    }

    /// Runs one of [`Self::tools`].
    fn tool(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        Ok(Answer::Pass)
    }

    /// Runs one of [`Self::commands`].
    fn command(&mut self, cx: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        Ok(Answer::Pass)
    }

    /// Hears what happened in a session.
    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        Ok(())
    }

    /// Hears what it has [shared](Context::share) from any folder of this project.
    fn hear_shared(&mut self, cx: &mut Context, value: &Value) -> Result<()> {
        Ok(())
    }

    /// Hears that the host stood still for this long while it waited for a ticket, as when a laptop sleeps. Deadlines
    /// that passed meanwhile are only acted on after this call.
    fn suspended(&mut self, cx: &mut Context, duration: Millis) -> Result<()> {
        Ok(())
    }

    /// Hears that the user has switched it off or on in a top-level session, and may add a sentence to the reply.
    ///
    /// While it is off, it is not asked about that session's requests, failures, prompts and questions, nor about its
    /// subagents'. All else is still called, so that what the model was sent stays as it is. [`Self::history`] should
    /// then repeat its edits and make no new ones: see [`Context::is_off`].
    fn switched(&mut self, cx: &mut Context, session: &SessionId, is_on: bool) -> Result<Option<String>> {
        Ok(None)
    }

    /// A phrase on how it is set in this session, if the user should know, such as its mode.
    fn state(&self, session: &SessionId) -> Option<String> {
        None
    }

    /// What to show beside a session. Asked after every change while the session is on screen, so keep it cheap.
    fn panels(&mut self, cx: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        Ok(Vec::new())
    }

    /// When [`Self::wake`] is next due.
    fn deadline(&self) -> Option<Millis> {
        None
    }

    /// Runs when [`Self::deadline`] has passed, and after any [`Waker`](crate::Waker) was used.
    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }
}
