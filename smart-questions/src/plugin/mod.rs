//! The plugin: carries the host's questions and events to the core, and its answers back.

mod debug_log;
mod panel;
mod settings;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use host_adapter::settings::Sources;
use host_adapter::{
    Answer, Check, Context, Definition, Environment, Event, Hook, Instruction, Level, Loaded, Millis, Panel,
    Plugin, QuestionEvent, QuestionOutcome, QuestionRequest, QuestionVerdict, Result, SessionId,
    SystemRequest, Ticket,
};

use crate::{Choice, Countdowns, Detector, MAX_OPEN_REQUESTS, Origin, Phase, Question};
use debug_log::DebugLog;
use panel::LeftRequest;
pub use settings::{Settings, UiText};

/// Follows each answer in the transcript, which would otherwise pass for the user's.
const TIMER_NOTE: &str = "(chosen by a timer)";

/// Answers the agent's questions with its own recommendation when the user does not.
pub struct SmartQuestions {
    /// `None` while auto-selection is off.
    detector: Option<Detector>,
    countdowns: Countdowns,
    /// The counts of answers in a row that a restarted runtime would get.
    remembered: Vec<(String, u32)>,
    tickets: HashMap<String, Ticket<QuestionVerdict>>,
    left_to_user: VecDeque<LeftRequest>,
    settings: Settings,
    log: DebugLog,
}

impl Definition for SmartQuestions {
    const NAME: &str = "smart-questions";
    const SUMMARY: &str = "picks the agent's recommended answer after a countdown";
    const REPLACES: &[&str] = &["opencode-smart-questions"];
    type Settings = Settings;

    fn sources(env: &Environment) -> Sources {
        Sources { files: settings::first_file(env).into_iter().collect(), variables: &[] }
    }

    fn load(cx: &mut Context, env: &Environment, loaded: Loaded<Settings>) -> Result<Self> {
        let mut log = DebugLog::default();
        let detector = match settings::check(env, &loaded) {
            Ok(checked) if loaded.value.enabled => {
                if let Some(path) = checked.debug_log
                    && !env.is_rehearsal
                {
                    log = DebugLog::open(cx, &path);
                }
                Some(checked.detector)
            }
            Err(cause) if loaded.value.enabled && !cx.restarted() => {
                cx.notify_once("off", Level::Warning, &format!("Auto-selection is off. {cause}"));
                None
            }
            _ => None,
        };
        let settings = loaded.value;
        let mut countdowns =
            Countdowns::new(Duration::from_millis(settings.timeout_ms), settings.max_consecutive);
        let remembered: Vec<_> = cx.recall().unwrap_or_default();
        countdowns.restore_answers_in_a_row(remembered.clone());
        Ok(Self {
            remembered,
            detector,
            countdowns,
            tickets: HashMap::new(),
            left_to_user: VecDeque::new(),
            settings,
            log,
        })
    }

    fn checks(env: &Environment, loaded: &Loaded<Settings>) -> Vec<Check> {
        const SUBJECT: &str = "auto-selection";
        match settings::check(env, loaded) {
            _ if !loaded.value.enabled => vec![Check::fine(SUBJECT, "off, since \"enabled\" is false")],
            Ok(checked) => {
                let markers = checked.detector.markers().join(" or ");
                let log = checked.debug_log.map(|path| Check::fine("debug log", path.display().to_string()));
                [Check::fine(SUBJECT, format!("on, for labels that end with {markers}"))]
                    .into_iter()
                    .chain(log)
                    .collect()
            }
            Err(cause) => {
                vec![Check::problem(SUBJECT, format!("off. {cause}"), "correct that, then restart the host")]
            }
        }
    }
}

impl Plugin for SmartQuestions {
    fn hooks(&self) -> Vec<Hook> {
        if self.detector.is_some() { vec![Hook::System, Hook::Question] } else { Vec::new() }
    }

    fn system(&mut self, _: &mut Context, _: &SystemRequest) -> Result<Option<Instruction>> {
        Ok(self.detector.as_ref().map(|detector| Instruction::at_end(detector.instruction())))
    }

    fn question(&mut self, cx: &mut Context, request: &QuestionRequest) -> Result<Answer<QuestionVerdict>> {
        let Some(detector) = &self.detector else { return Ok(Answer::Pass) };
        let id = &request.id;
        let origin = Origin {
            session: request.session.id.to_string(),
            conversation: request.root.to_string(),
            agent: request.session.agent.clone(),
        };
        let selection = match detector.select(&request.questions.iter().map(translate).collect::<Vec<_>>()) {
            Ok(selection) => selection,
            Err(reason) => {
                self.log.write(cx, format_args!("{id:?} is left to the user: {reason}"));
                self.left_to_user.truncate(MAX_OPEN_REQUESTS - 1);
                self.left_to_user.push_front(LeftRequest { id: id.clone(), origin, reason });
                return Ok(Answer::Pass);
            }
        };
        let Some(phase) = self.countdowns.ask(id, origin, selection, Duration::from_millis(cx.now())) else {
            return Ok(Answer::Pass);
        };
        if phase == Phase::OverLimit {
            self.log.write(cx, format_args!("{id:?} is left to the user: maxConsecutive is reached"));
            return Ok(Answer::Pass);
        }
        self.log.write(cx, format_args!("{id:?} counts down"));
        let ticket = cx.ticket();
        self.tickets.insert(id.clone(), ticket);
        Ok(Answer::Later(ticket))
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        match event {
            Event::Prompted => self.countdowns.user_spoke(session.as_str()),
            Event::Input => self.countdowns.interrupt(session.as_str()),
            Event::Idle(_) | Event::Deleted => {
                self.countdowns.close_session(session.as_str());
                self.left_to_user.retain(|left| left.origin.session != session.as_str());
            }
            Event::Question(event) => self.settle(cx, event),
            _ => return Ok(()),
        }
        let is_counting =
            |id: &str| self.countdowns.get(id).is_some_and(|request| request.deadline().is_some());
        for (id, ticket) in self.tickets.extract_if(|id, _| !is_counting(id)) {
            self.log.write(cx, format_args!("{id:?} is cancelled"));
            cx.pass(ticket);
        }
        self.remember_counts(cx)
    }

    fn panels(&mut self, _: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        let Some(detector) = &self.detector else { return Ok(Vec::new()) };
        let left = self.left_to_user.iter().rev().filter(|left| left.origin.belongs_to(session.as_str()));
        Ok(panel::of(self.countdowns.open_in(session.as_str()), left, detector, &self.settings))
    }

    fn switched(&mut self, cx: &mut Context, session: &SessionId, is_on: bool) -> Result<Option<String>> {
        if is_on {
            return Ok(None);
        }
        self.event(cx, session, &Event::Input)?;
        Ok(Some("Questions wait for you.".into()))
    }

    fn suspended(&mut self, _: &mut Context, duration: Millis) -> Result<()> {
        self.countdowns.postpone(Duration::from_millis(duration));
        Ok(())
    }

    fn deadline(&self) -> Option<Millis> {
        self.countdowns.next_deadline().map(millis)
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        self.log.check(cx);
        for request in self.countdowns.expire(Duration::from_millis(cx.now())) {
            if let Some(ticket) = self.tickets.remove(&request.id) {
                self.log.write(cx, format_args!("{:?} is due", request.id));
                let selection = request.selection;
                cx.resolve(
                    ticket,
                    QuestionVerdict {
                        answers: selection.labels(),
                        result: selection.report(),
                        note: TIMER_NOTE.into(),
                    },
                );
            }
        }
        self.remember_counts(cx)
    }
}

impl SmartQuestions {
    fn remember_counts(&mut self, cx: &mut Context) -> Result<()> {
        let counts = self.countdowns.answers_in_a_row();
        if counts != self.remembered {
            cx.remember(&counts)?;
            self.remembered = counts;
        }
        Ok(())
    }

    fn settle(&mut self, cx: &mut Context, QuestionEvent { id, root, outcome, .. }: &QuestionEvent) {
        self.log.write(cx, format_args!("{id:?} ended as {outcome:?}"));
        self.left_to_user.retain(|left| left.id != *id);
        match outcome {
            QuestionOutcome::UserAnswered => {
                self.countdowns.user_spoke(root.as_str());
                self.countdowns.close(id);
            }
            QuestionOutcome::Dismissed | QuestionOutcome::PluginAnswered => self.countdowns.close(id),
            QuestionOutcome::ReplyFailed => {
                if self.countdowns.fail(id) {
                    cx.notify(Level::Error, &self.settings.ui_text.auto_reply_failed);
                }
            }
        }
    }
}

fn translate(question: &host_adapter::Question) -> Question {
    let host_adapter::Question { header, text, multiple, options } = question.clone();
    let choices =
        options.into_iter().map(|it| Choice { label: it.label, description: it.description }).collect();
    Question { header, text, multiple, choices }
}

fn millis(time: Duration) -> Millis {
    time.as_millis().try_into().unwrap_or(Millis::MAX)
}
