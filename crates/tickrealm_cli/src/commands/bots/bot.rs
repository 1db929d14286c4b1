//! One bot's connection, and the timing of its actions.

use std::{sync::Arc, time::Instant};

use tickrealm::{
    core::Phrase,
    net::{LightClient, LightClientKit},
    prelude::*,
};

use super::{
    brain::{Brain, SharedKnowledge},
    report::Report,
};

pub(super) struct Bot {
    login: Login,
    client: Option<LightClient>,
    brain: Brain,
    has_played: bool,
    is_deaf: bool,
    login_failure: Option<Farewell>,
    /// When to act next. Only an accepted action advances this, so a refused one is followed by another at once.
    next_action: Instant,
    /// The action that awaits an answer: its serial number, its kind and when it was sent.
    unanswered: Option<(u32, &'static str, Instant)>,
    accepted: u32,
}

impl Bot {
    pub(super) fn new(number: u32, login: Login) -> Self {
        Self {
            login,
            client: None,
            brain: Brain::new(number),
            has_played: false,
            is_deaf: false,
            login_failure: None,
            next_action: Instant::now(),
            unanswered: None,
            accepted: 0,
        }
    }

    pub(super) fn is_logging_in(&self) -> bool {
        !self.has_played
    }

    /// What keeps it out of the world for now.
    pub(super) fn login_progress(&self) -> Option<Phrase> {
        self.login.progress()
    }

    /// Why it has given up logging in, if it has.
    pub(super) fn login_failure(&self) -> Option<&Farewell> {
        self.login_failure.as_ref()
    }

    pub(super) fn reset_counts(&mut self) {
        self.accepted = 0;
    }

    /// How many of its actions were accepted. `None` for a deaf bot, which reads no answers.
    pub(super) fn accepted(&self) -> Option<u32> {
        (!self.is_deaf).then_some(self.accepted)
    }

    /// Makes the bot deaf: it stops reading its socket but goes on sending, and does not reconnect once it is dropped.
    pub(super) fn stop_reading(&mut self, report: &mut Report) {
        self.client.iter().for_each(LightClient::stop_reading);
        self.is_deaf = true;
        report.deaf += 1;
    }

    pub(super) fn update(
        &mut self,
        kit: &Arc<LightClientKit>,
        knowledge: &mut SharedKnowledge,
        report: &mut Report,
    ) {
        match self.login.poll() {
            Ok(Some(link)) => self.client = Some(LightClient::new(kit.clone(), link)),
            Ok(None) => {}
            Err(farewell) => self.login_failure = Some(farewell),
        }
        report.last_in_queue = report.last_in_queue.max(self.login.queue_place().unwrap_or(0));
        if let Err(farewell) = self.play(knowledge, report) {
            self.client = None;
            if self.is_deaf {
                return report.deaf_dropped += 1;
            }
            report.disconnected(&farewell.reason);
            self.unanswered = None;
            self.login.lost(farewell);
        }
    }

    fn play(
        &mut self,
        knowledge: &mut SharedKnowledge,
        report: &mut Report,
    ) -> Result<(), Farewell> {
        let Some(client) = &mut self.client else { return Ok(()) };
        let mut is_done = false;
        while client.receive()? {
            for answer in client.messages::<ActionAnswered>() {
                if let Some((serial, kind, sent)) =
                    self.unanswered.take_if(|it| it.0 <= answer.serial)
                {
                    let is_accepted = serial == answer.serial && answer.accepted;
                    report.answered(kind, is_accepted, sent.elapsed());
                    self.accepted += u32::from(is_accepted);
                    is_done |= is_accepted;
                }
            }
        }
        let Some(character) = client.character() else { return Ok(()) };
        self.has_played = true;
        if is_done || (self.is_deaf && self.unanswered.take().is_some()) {
            self.next_action =
                Instant::now().max(self.next_action + self.brain.next_delay(knowledge));
        }
        if Instant::now() >= self.next_action && self.unanswered.is_none() {
            knowledge.update_from(client);
            let sent = self.brain.act(client, character, knowledge);
            self.unanswered = sent.map(|(kind, serial)| (serial, kind, Instant::now()));
        }
        Ok(())
    }
}
