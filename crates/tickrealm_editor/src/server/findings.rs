//! Runs `check` on the draft, in a world and a thread of its own, whenever the builders pause.

use std::{
    thread::{self, JoinHandle},
    time::Duration,
};

use bevy::prelude::*;
use tickrealm_content::{ContentError, prelude::*, review};
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_online::Game;

use super::session::Session;
use crate::{AllowEditing, Finding};

const PAUSE: Duration = Duration::from_secs(1);
const MAX_FINDINGS: usize = 200;

#[derive(Default)]
pub(super) struct Checker {
    pub(super) findings: Vec<Finding>,
    /// The draft's revision, and since when it has had it.
    latest: (u64, Duration),
    /// The revision that was last checked.
    checked: u64,
    running: Option<JoinHandle<Vec<ContentError>>>,
}

impl Checker {
    pub(super) fn update(&mut self, session: &mut Session, world: &World) {
        let now = world.resource::<Time<Real>>().elapsed();
        if self.latest.0 != session.revision {
            self.latest = (session.revision, now);
        }
        let finished = self.running.take_if(|it| it.is_finished()).and_then(|it| it.join().ok());
        if self.checked == session.revision {
            self.findings = finished.map_or_else(
                || std::mem::take(&mut self.findings),
                |errors| session.locate(&errors, world.resource()),
            );
        } else if !session.errors.is_empty() {
            self.findings = session.locate(&session.errors.clone(), world.resource());
            (self.checked, self.running) = (session.revision, None);
        } else if self.running.is_none() && now >= self.latest.1 + PAUSE {
            self.checked = session.revision;
            let (game, source) = (world.get_resource::<Game>().cloned(), session.source(0));
            self.running = game.map(|game| thread::spawn(move || check(&game, source)));
        } else if self.findings.iter().any(|it| it.stops_loading) {
            self.findings.clear();
        }
    }
}

fn check(game: &Game, source: ContentSource) -> Vec<ContentError> {
    let launched = game.headless_app_with(Role::Server, |app| {
        app.insert_resource(source).world_mut().remove_resource::<AllowEditing>();
        Ok::<_, LaunchError>(())
    });
    match launched {
        Ok(app) => review(app.world()).into_values().flatten().collect(),
        Err(error) => error.causes().cloned().collect(),
    }
}

impl Session {
    fn locate(&mut self, errors: &[ContentError], content: &Content) -> Vec<Finding> {
        let (index, land) = (self.index(), self.land(content));
        let finding = |error: &ContentError| {
            let file = self.draft.files.iter().position(|it| it.path == error.file);
            let offset = file.and_then(|file| {
                let text = &self.draft.files[file].text;
                let start: usize =
                    text.split_inclusive('\n').take(error.line.checked_sub(1)?).map(str::len).sum();
                Some((
                    file,
                    start + text[start..].char_indices().nth(error.column.saturating_sub(1))?.0,
                ))
            });
            let definition = offset.and_then(|(file, at)| {
                // An error may point at the id, which comes before the value.
                let around = index.all().filter(|it| {
                    it.value.file == file
                        && it.group.0.range.contains(&at)
                        && at < it.value.range.end
                });
                around
                    .min_by_key(|it| it.value.range.start)
                    .map(|it| (it.key.clone(), at.saturating_sub(it.value.range.start)))
            });
            let (message, place) = match error.line {
                0 => (format!("{} {}", error.file, error.message), error.file.clone()),
                line => {
                    (format!("{}; {}", error.message, error.help), format!("{}:{line}", error.file))
                }
            };
            let tile = offset.and_then(|(file, at)| land.tile_at(file, at, &self.draft));
            Finding { message, place, definition, tile, stops_loading: !self.errors.is_empty() }
        };
        errors.iter().take(MAX_FINDINGS).map(finding).collect()
    }
}
