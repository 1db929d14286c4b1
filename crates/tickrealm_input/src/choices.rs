//! Lists what a click could do, and runs the choice that the player picks.

use std::sync::Arc;

use bevy::prelude::*;
use serde::Serialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{input_spec, prelude::*, targeting::PICK_TARGET};

/// The system that fills [`Choices`].
pub const LIST_CHOICES: &str = "input.list_choices";
/// The system that takes the first of the [`Choices`] on a click, or opens the [`Menu`].
pub const TAKE_CHOICE: &str = "input.take_choice";

/// One line of a menu.
#[derive(Clone)]
pub struct Choice {
    /// What is done, such as "Chop", in the source language.
    pub verb: String,
    /// What it is done to, such as "Oak", in the source language. It may be empty.
    pub subject: String,
    /// The entity that the subject names, if it is one.
    pub about: Option<Entity>,
    /// What `verb` and `subject` were made from.
    phrases: (Phrase, Phrase),
    effect: Arc<dyn Fn(&mut World) + Send + Sync>,
}

impl Choice {
    /// A choice that runs `effect` on the client. A menu translates `verb` and `subject`, so pass a player's name as
    /// a [`Phrase::verbatim`].
    pub fn new(
        verb: impl IntoPhrase,
        subject: impl IntoPhrase,
        effect: impl Fn(&mut World) + Send + Sync + 'static,
    ) -> Self {
        let phrases = (verb.into_phrase(), subject.into_phrase());
        let (verb, subject) = (phrases.0.untranslated(), phrases.1.untranslated());
        Self { verb, subject, about: None, phrases, effect: Arc::new(effect) }
    }

    /// A choice that sends `action` to the server.
    pub fn action(
        verb: impl IntoPhrase,
        subject: impl IntoPhrase,
        action: impl Serialize + Clone + Send + Sync + 'static,
    ) -> Self {
        Self::new(verb, subject, move |world| world.act(action.clone()))
    }

    /// A choice that sends an `action` for which the player walks up to `target`. It also writes an [`MoveOrder`].
    pub fn approach(
        verb: impl IntoPhrase,
        target: EntityRef,
        action: impl Serialize + Clone + Send + Sync + 'static,
    ) -> Self {
        let goal = area_of(target).map(|area| {
            Goal::new(
                area,
                if target.contains::<GroundItem>() { Reach::Upon } else { Reach::default() },
            )
        });
        let choice = Self::new(verb, Phrase::name_of(target), move |world| {
            world.act(action.clone());
            world.write_message_batch(goal.map(|goal| MoveOrder { goal, is_walk: false }));
        });
        Self { about: Some(target.id()), ..choice }
    }

    /// A choice that walks to `tile`.
    pub fn walk(tile: Tile) -> Self {
        Self::new(translatable_verb("Walk here"), "", move |world| {
            world.act(Walk(tile));
            world.write_message(MoveOrder { goal: Goal::new(tile, Reach::Upon), is_walk: true });
        })
    }

    /// A choice that puts the translation of `text` in the message log.
    pub fn examine(subject: &str, text: &str) -> Self {
        let text = if text.is_empty() { subject } else { text }.to_owned();
        Self::new(translatable_verb("Examine"), subject, move |world| {
            let text = world.resource::<Catalog>().tr(&text);
            world.write_message(Notice(text));
        })
    }

    /// The verb, to be translated. It has the context [`Phrase::VERB`] unless it was given another.
    pub fn verb_phrase(&self) -> Phrase {
        let phrase = current_phrase(&self.phrases.0, &self.verb);
        if phrase.context().is_empty() { phrase.with_context(Phrase::VERB) } else { phrase }
    }

    /// The subject, to be translated.
    pub fn subject_phrase(&self) -> Phrase {
        current_phrase(&self.phrases.1, &self.subject)
    }

    /// Runs the choice.
    pub fn take(&self, world: &mut World) {
        (self.effect)(world);
    }
}

/// A plugin may have changed the public `text` since it was made from `original`.
fn current_phrase(original: &Phrase, text: &str) -> Phrase {
    if original.untranslated() == text { original.clone() } else { phrase!(text) }
}

/// What can be done under the pointer. A plain click takes the first.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Choices(pub Vec<Choice>);

/// An open list of choices, for a HUD to show. Remove it to close it.
#[derive(Resource, Clone)]
#[non_exhaustive]
pub struct Menu {
    /// Its position in the window, in logical pixels.
    pub at: Vec2,
    /// Its lines.
    pub choices: Vec<Choice>,
}

impl Menu {
    /// Lists `choices` at a point of the window, in logical pixels.
    pub fn new(at: Vec2, choices: Vec<Choice>) -> Self {
        Self { at, choices }
    }
}

/// Written when the player gives an order that moves their character, before the server has received it.
#[derive(Message, Clone, Copy, Debug, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct MoveOrder {
    /// The destination.
    pub goal: Goal,
    /// Whether this is a plain walk, with nothing to do on arrival.
    pub is_walk: bool,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Choices>()
        .add_message::<MoveOrder>()
        .declare_system(
            input_spec(LIST_CHOICES, "Lists what can be done under the pointer.")
                .after(PICK_TARGET),
            list_choices,
        )
        .declare_system(
            input_spec(TAKE_CHOICE, "Turns a click into an action, or a menu.").after(LIST_CHOICES),
            take_choice,
        )
        .declare_system(
            input_spec("input.cancel", "Closes the menu, or else the open screen.")
                .after(FIND_POINTED)
                .before(PICK_TARGET),
            cancel,
        );
}

fn cancel(
    mut commands: Commands,
    mut controls: ResMut<Controls>,
    menu: Option<Res<Menu>>,
    screens: Query<(), (With<LocalPlayer>, With<OpenScreen>)>,
) {
    if menu.is_some() && controls.take(Control::Cancel) {
        commands.remove_resource::<Menu>();
    } else if !screens.is_empty() && controls.take(Control::Cancel) {
        commands.act(CloseScreen);
    }
}

fn list_choices(world: &mut World, players: &mut QueryState<Entity, With<LocalPlayer>>) {
    let choices = players.single(world).map(|player| choices_for(world.entity(player), world));
    world.insert_resource(Choices(choices.unwrap_or_default()));
}

fn choices_for(actor: EntityRef, world: &World) -> Vec<Choice> {
    const FOLLOW: i32 = 100;
    const EXAMINE: i32 = 101;
    let (pointed, content) = (world.resource::<PointerTarget>(), world.resource::<Content>());
    let mut ranked = Vec::new();
    if let Some(tile) = pointed.tile {
        ranked.push((Verb::MENU_ONLY, Choice::walk(tile)));
    }
    for target in pointed.entities.iter().filter_map(|&it| world.get_entity(it).ok()) {
        let Some((&id, name)) = target.get::<EntityId>().zip(target.get::<Name>()) else {
            continue;
        };
        for offer in world.resource::<Verbs>().offers(VerbContext::new(actor, target, content)) {
            // Verbs that a left click can trigger all share one rank, so the nearer entity wins.
            let rank = if offer.priority < Verb::MENU_ONLY { 0 } else { offer.priority };
            ranked
                .push((rank, Choice::approach(offer.label, target, Interact::new(offer.verb, id))));
        }
        if target.contains::<Player>() {
            ranked.push((FOLLOW, Choice::approach("Follow", target, Follow(id))));
        } else if let Some(blueprint) = content.of_entity::<Blueprint>(target) {
            ranked.push((EXAMINE, Choice::examine(name, &blueprint.examine)));
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, choice)| choice).collect()
}

fn take_choice(
    mut commands: Commands,
    controls: Res<Controls>,
    choices: Res<Choices>,
    pointed: Res<PointerTarget>,
    menu: Option<Res<Menu>>,
) {
    let Some((at, first)) = pointed.at.zip(choices.first()) else { return };
    if controls.just_pressed(Control::OpenMenu) {
        commands.insert_resource(Menu { at, choices: choices.clone() });
    } else if controls.just_pressed(Control::Choose) && menu.is_some() {
        commands.remove_resource::<Menu>();
    } else if controls.just_pressed(Control::Choose) {
        let first = first.clone();
        commands.queue(move |world: &mut World| first.take(world));
    }
}
