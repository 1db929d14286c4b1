//! One bot's link, and the timing of its actions.

use std::{collections::VecDeque, sync::Arc, time::Instant};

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
    next_action: Instant,
    /// Serial, kind and time of sending.
    unanswered: VecDeque<(u32, &'static str, Instant)>,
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
            unanswered: VecDeque::new(),
        }
    }

    pub(super) fn is_arriving(&self) -> bool {
        !self.has_played
    }

    /// Why it has given up, if it has.
    pub(super) fn refusal(&self) -> Option<&Farewell> {
        self.refusal.as_ref()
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
            self.unanswered.clear();
            self.login.lost(farewell);
        }
    }

    fn play(&mut self, lore: &mut Lore, report: &mut Report) -> Result<(), Farewell> {
        let Some(client) = &mut self.client else { return Ok(()) };
        while client.receive()? {
            for answer in client.messages::<Answered>() {
                while let Some((serial, kind, sent)) =
                    self.unanswered.pop_front_if(|it| it.0 <= answer.serial)
                {
                    report.answered(
                        kind,
                        serial == answer.serial && answer.accepted,
                        sent.elapsed(),
                    );
                }
            }
        }
        let Some(character) = client.character() else { return Ok(()) };
        self.has_played = true;
        if self.is_deaf {
            self.unanswered.clear();
        }
        if Instant::now() >= self.next_action && self.unanswered.is_empty() {
            lore.learn(client);
            self.unanswered.extend(
                self.brain
                    .act(client, character, lore)
                    .map(|(kind, serial)| (serial, kind, Instant::now())),
            );
            self.next_action = Instant::now() + self.brain.pause(lore);
        }
        Ok(())
    }
}
