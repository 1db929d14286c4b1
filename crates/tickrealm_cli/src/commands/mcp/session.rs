//! The game's side: keeps the client up to date, and carries out one call at a time.

use serde_json::Value;
use tickrealm::{content::GameJson, net::MessageTap, prelude::*};
use tokio::sync::oneshot;

use super::{
    look::Sight,
    marking::plain,
    powers,
    report::Reporter,
    requests,
    server::{Call, Reply},
    tools::ToolCall,
    waiting::{Goal, Waiting},
};

const NOT_PLAYING: &str = "You are between worlds, or reconnecting. Try again in a moment.";

pub(super) struct Session {
    client: HeadlessClient,
    reporter: Reporter,
    pending: Option<(Waiting, oneshot::Sender<Reply>)>,
    /// Why the link has ended for good, once it has.
    farewell: Option<Farewell>,
}

enum Begun {
    Finished(String),
    Waiting(Waiting),
}

impl Session {
    pub(super) fn new(client: HeadlessClient) -> Self {
        Self { client, reporter: Reporter::default(), pending: None, farewell: None }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.pending.is_some()
    }

    pub(super) fn farewell(&self) -> Option<&Farewell> {
        self.farewell.as_ref()
    }

    /// Sends and receives once, and answers the call that is waiting if its time has come.
    pub(super) fn update(&mut self) {
        if self.farewell.is_none() {
            self.farewell = self.client.update().err();
        }
        self.pending.take_if(|it| it.1.is_closed());
        let messages = std::mem::take(&mut self.client.resource_mut::<MessageTap>().0);
        if let Some(outcome) = self.take_in(messages)
            && let Some((_, reply)) = self.pending.take()
        {
            _ = reply.send(outcome);
        }
    }

    /// Records `messages`, and returns the reply to the waiting call if it is over.
    fn take_in(&mut self, messages: Vec<(&'static str, Value)>) -> Option<Reply> {
        let Some(me) = self.client.character() else {
            self.reporter.offers.forget_all();
            return Some(Err(self.absence()));
        };
        if messages.is_empty() && self.pending.is_none() {
            return None;
        }
        let (sight, mut messages) = (Sight::new(&self.client, me), messages.into_iter().peekable());
        let (mut waiting, mut refusal) = (self.pending.as_mut().map(|it| &mut it.0), None);
        while let Some((name, data)) = messages.next() {
            let is_answer = |serial: &mut u32| name == "core.answered" && data["serial"] == *serial;
            let answered = waiting.as_mut().and_then(|it| it.unanswered.take_if(is_answer));
            if answered.is_some() && data["accepted"] == false {
                let reason = messages.next_if(|it| it.0 == "core.notice").map(|it| it.1);
                let reason =
                    reason.as_ref().and_then(Value::as_str).unwrap_or("No reason was given.");
                refusal = Some(format!("Refused: {}", sight.marker.quoted(reason)));
            }
            self.reporter.events.record(&self.client, me, &sight.marker, (name, &data));
        }
        let waiting = waiting?;
        if let Some(refusal) = refusal {
            return Some(Err(self.reporter.report(&sight, &refusal)));
        } else if waiting.unanswered.is_some() && waiting.is_overdue() {
            return Some(Err("The server has not answered yet. It may still act.".to_owned()));
        }
        let has_news = self.reporter.has_news(&sight, waiting.until.as_deref());
        Some(Ok(self.reporter.report(&sight, waiting.ending(&sight, has_news)?)))
    }

    fn absence(&self) -> String {
        let closed =
            |it: &Farewell| format!("The connection has ended: \"{}\"", plain(&it.to_string()));
        self.farewell.as_ref().map_or(NOT_PLAYING.to_owned(), closed)
    }

    pub(super) fn begin(&mut self, Call { tool, reply }: Call) {
        if reply.is_closed() {
            return;
        }
        match self.start(tool) {
            Ok(Begun::Waiting(waiting)) => self.pending = Some((waiting, reply)),
            Ok(Begun::Finished(text)) => _ = reply.send(Ok(text)),
            Err(reason) => _ = reply.send(Err(reason)),
        }
    }

    fn start(&mut self, tool: ToolCall) -> Result<Begun, String> {
        let me = self.client.character().ok_or_else(|| self.absence())?;
        let sight = Sight::new(&self.client, me);
        let to_idle = |until, seconds| Waiting::new(Goal::Idle(None), until, seconds);
        let ((name, args), mut waiting) = match tool {
            ToolCall::Look(it) => return self.reporter.look(&sight, &it).map(Begun::Finished),
            ToolCall::ListActions(it) => {
                return Ok(Begun::Finished(self.reporter.list_actions(&sight, &it)));
            }
            ToolCall::Wait(it) => {
                return Waiting::new(Goal::News, it.until, it.seconds).map(Begun::Waiting);
            }
            ToolCall::Act(it) => {
                (requests::act(&self.reporter.offers, &it)?, to_idle(it.until, it.seconds)?)
            }
            ToolCall::Walk(it) => (
                requests::walk(&sight, &it)?,
                Waiting::new(Goal::Idle(Some((it.x, it.z))), None, it.seconds)?,
            ),
            ToolCall::UseItem(it) => (requests::use_item(&sight, &it)?, to_idle(None, it.seconds)?),
            ToolCall::Say(it) => {
                (requests::say(&sight, &it)?, Waiting::new(Goal::Answer, None, None)?)
            }
        };
        powers::check(&self.client, me, &name, &args).map_err(|it| format!("Refused: {it}"))?;
        let action = GameJson::new(&self.client).action(&name, args);
        let action = action.map_err(|error| format!("Not sent: {}", plain(&error)))?;
        waiting.unanswered = Some(action.send(&mut self.client));
        Ok(Begun::Waiting(waiting))
    }
}
