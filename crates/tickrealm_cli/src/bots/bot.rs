//! One bot's link, and the timing of its actions.

use std::{sync::Arc, time::Instant};

use tickrealm::{
    net::{LightClient, LightClientKit},
    prelude::*,
};

use super::{
    brain::{Brain, Lore},
    report::Report,
};

pub(super) struct Bot {
    login: Login,
    client: Option<LightClient>,
    brain: Brain,
    has_played: bool,
    is_deaf: bool,
    refusal: Option<Farewell>,
    /// Only an accepted action moves this on, so a refused one is followed by another at once.
    next_action: Instant,
    /// Serial, kind and time of sending.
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
            refusal: None,
            next_action: Instant::now(),
            unanswered: None,
            accepted: 0,
        }
    }

    pub(super) fn is_arriving(&self) -> bool {
        !self.has_played
    }

    /// Why it has given up, if it has.
    pub(super) fn refusal(&self) -> Option<&Farewell> {
        self.refusal.as_ref()
    }

    pub(super) fn start_afresh(&mut self) {
        self.accepted = 0;
    }

    /// How many of its actions were accepted, unless it is deaf and cannot know.
    pub(super) fn accepted(&self) -> Option<u32> {
        (!self.is_deaf).then_some(self.accepted)
    }

    /// It acts blindly from now on, and does not come back once it is dropped.
    pub(super) fn go_deaf(&mut self, report: &mut Report) {
        self.client.iter().for_each(LightClient::stop_reading);
        self.is_deaf = true;
        report.deaf += 1;
    }

    pub(super) fn update(
        &mut self,
        kit: &Arc<LightClientKit>,
        lore: &mut Lore,
        report: &mut Report,
    ) {
        match self.login.poll() {
            Ok(Some(link)) => self.client = Some(LightClient::new(kit.clone(), link)),
            Ok(None) => {}
            Err(farewell) => self.refusal = Some(farewell),
        }
        if let Err(farewell) = self.play(lore, report) {
            self.client = None;
            if self.is_deaf {
                return report.deaf_dropped += 1;
            }
            report.disconnected(&farewell.reason);
            self.unanswered = None;
            self.login.lost(farewell);
        }
    }

    fn play(&mut self, lore: &mut Lore, report: &mut Report) -> Result<(), Farewell> {
        let Some(client) = &mut self.client else { return Ok(()) };
        let mut is_done = false;
        while client.receive()? {
            for answer in client.messages::<Answered>() {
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
            self.next_action = Instant::now().max(self.next_action + self.brain.pause(lore));
        }
        if Instant::now() >= self.next_action && self.unanswered.is_none() {
            lore.learn(client);
            let sent = self.brain.act(client, character, lore);
            self.unanswered = sent.map(|(kind, serial)| (serial, kind, Instant::now()));
        }
        Ok(())
    }
}
