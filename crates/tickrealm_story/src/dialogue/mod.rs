mod review;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

/// The verb that starts a conversation.
pub const TALK: &str = "story.talk";

#[derive(Deserialize)]
pub(crate) struct Dialogue {
    /// Where the conversation begins. The first opening whose `when` holds is used, and the last must have no `when`.
    start: Vec<Opening>,
    /// The steps of the conversation, by name.
    nodes: BTreeMap<String, DialogueNode>,
}

/// One way for a dialogue to begin.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Opening {
    /// The opening is used only if these conditions hold.
    #[serde(default)]
    when: Conditions,
    /// The name of the node at which the conversation begins.
    node: String,
}

/// One step of a dialogue: what the speaker says, and what the player may answer.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DialogueNode {
    /// What the speaker says. `{name}` is the player's name, and other terms in braces work too.
    says: ContentText,
    /// Effects that happen as the node is reached. The player is the subject, and the speaker is the target.
    #[serde(default)]
    then: Effects,
    /// The answers from which the player chooses.
    #[serde(default)]
    responses: Vec<Response>,
    /// The name of the node that follows when no response is on offer. Without it the conversation ends there.
    next: Option<String>,
}

/// An answer that the player can give in a dialogue.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Response {
    /// What the player says. Terms in braces are filled in.
    says: ContentText,
    /// The response is offered only while these conditions hold.
    #[serde(default)]
    when: Conditions,
    /// Effects that happen when it is chosen. These and the effects of the next node happen together or not at all.
    #[serde(default)]
    then: Effects,
    /// The name of the node that it leads to. Without it the conversation ends.
    next: Option<String>,
}

impl ContentKind for Dialogue {
    const NAME: &str = "dialogue";
}

impl Section for Dialogue {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        for node in self.nodes.values() {
            node.says.check(check);
            node.responses.iter().for_each(|response| response.says.check(check));
        }
        if self.start.last().is_none_or(|opening| !opening.when.is_empty()) {
            check.fail("start", "`start` must end with an opening that has no `when`");
        }
        let onward = self.nodes.values().flat_map(|node| {
            node.responses.iter().filter_map(|response| response.next.as_ref()).chain(&node.next)
        });
        let known: Vec<_> = self.nodes.keys().map(String::as_str).collect();
        for name in self.start.iter().map(|opening| &opening.node).chain(onward) {
            check.one_of("node", name, &known);
        }
    }
}

/// The dialogue that begins when a player talks to it.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct BlueprintDialogue(pub(crate) Id<Dialogue>);

impl Section for BlueprintDialogue {
    type Of = Blueprint;
}

/// What a player is being told, and may answer.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct Conversation {
    /// Who speaks, in the source language.
    pub speaker: String,
    /// What they say, in the player's language.
    pub text: String,
    /// The available answers, in the same language. If there are none, choice 0 continues the conversation.
    pub responses: Vec<String>,
    /// Changes with each line that is shown. A [`Respond`] must give the current value.
    pub serial: u64,
    dialogue: Id<Dialogue>,
    node: String,
    /// The index of each offered response in the node's full list.
    offered: Vec<usize>,
}

/// Action: answer a [`Conversation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Respond {
    /// The conversation's serial, so that a repeated click cannot answer the next line.
    pub serial: u64,
    /// Which of its responses.
    pub choice: usize,
}

impl Respond {
    /// Picks the response `choice` of the conversation that has this `serial`.
    pub fn new(serial: u64, choice: usize) -> Self {
        Self { serial, choice }
    }
}

/// How many lines a player has been shown. It is the source of [`Conversation::serial`].
#[derive(Component, Default, Serialize, Deserialize)]
struct LinesHeard(u64);

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new(TALK, "Starts a conversation.", |it| {
        it.section::<BlueprintDialogue>().map(|_| "Talk to")
    });
    app.declare_content::<Dialogue>("dialogues")
        .declare_fields::<Dialogue>()
        .declare_section::<BlueprintDialogue>("dialogue")
        .declare_review("dialogues", review::review_dialogues)
        .declare_screen::<Conversation>("story.conversation")
        .declare_state::<LinesHeard>("story.lines_heard")
        .declare_verb(verb.priority(-2), talk)
        .declare_action("story.respond", "Answers in a conversation.", respond)
        .declare_system(
            SystemSpec::once("story.end_stale_talks", "Ends conversations that a reload rewrites.")
                .in_stage(LaunchStage::Setup)
                .and_on_reload()
                .only_on(Role::Server),
            end_stale_conversations,
        );
}

/// A choice is sent as an index, which after a reload may mean a different answer than the one on the screen.
fn end_stale_conversations(
    reloaded: If<Res<Reloaded>>,
    mut commands: Commands,
    talks: Query<(Entity, &Conversation)>,
) {
    for (player, _) in talks.iter().filter(|(_, talk)| reloaded.changes(talk.dialogue)) {
        commands.entity(player).close_screen();
    }
}

/// Whether `conditions` hold for `player`, with `anchor` as the target.
pub(crate) fn hold_at(
    conditions: &Conditions,
    world: &World,
    player: Entity,
    anchor: Option<EntityId>,
) -> bool {
    conditions.holds_in(
        &Scope::new(world, world.entity(player)).with_context(&EffectContext::targeting(anchor)),
    )
}

/// Carries out a plan whose target is `anchor`, and anchors any screen that it opens there. Returns whether it opened one.
pub(crate) fn carry_out_anchored(
    world: &mut World,
    player: Entity,
    anchor: Option<EntityId>,
    stage: impl FnOnce(&mut Plan) -> Verdict,
) -> Verdict<bool> {
    Plan::carry_out(world, player, |plan| {
        plan.then(|player| player.close_screen());
        plan.with_context(EffectContext::targeting(anchor), stage)
    })?;
    let mut attending = world.get_mut::<OpenScreen>(player);
    Ok(attending.as_mut().map(|attending| attending.anchor = anchor).is_some())
}

/// Who speaks which dialogue to whom.
struct DialogueSession {
    player: Entity,
    anchor: Option<EntityId>,
    speaker: String,
    dialogue: Id<Dialogue>,
}

impl DialogueSession {
    /// Runs `effects` and those of the node `next`, all or none, and then shows that node.
    fn proceed(self, world: &mut World, effects: &Effects, next: Option<&String>) -> Verdict {
        let content = world.resource::<Content>().clone();
        let next =
            next.and_then(|name| content.get::<Dialogue>(self.dialogue)?.nodes.get_key_value(name));
        let opened_screen = carry_out_anchored(world, self.player, self.anchor, |plan| {
            effects.stage(plan)?;
            next.map_or(Ok(()), |(_, node)| node.then.stage(plan))
        })?;
        let Some((name, node)) = next.filter(|_| !opened_screen) else {
            return Ok(());
        };

        let offered: Vec<_> = (0..node.responses.len())
            .filter(|&at| hold_at(&node.responses[at].when, world, self.player, self.anchor))
            .collect();
        let reader = world.entity(self.player);
        let context = EffectContext::targeting(self.anchor);
        let scope = Scope::new(world, reader).with_context(&context);
        let fill_in = |says: &ContentText| PlayerLanguage::translate(reader, says.fill(&scope));
        let text = fill_in(&node.says);
        let responses = offered.iter().map(|&at| fill_in(&node.responses[at].says)).collect();

        let mut player = world.entity_mut(self.player);
        let mut heard = player.entry::<LinesHeard>().or_default().into_mut();
        heard.0 = heard.0.wrapping_add(1);
        let conversation = Conversation {
            speaker: self.speaker,
            text,
            responses,
            serial: heard.0,
            dialogue: self.dialogue,
            node: name.clone(),
            offered,
        };
        player.open_screen(conversation, self.anchor);
        Ok(())
    }
}

fn talk(
    In(Attempt { actor: player, target, .. }): In<Attempt>,
    world: &mut World,
) -> Verdict<Progress> {
    let (content, speaker) = (world.resource::<Content>().clone(), world.entity(target));
    let dialogue =
        content.of_entity::<BlueprintDialogue>(speaker).ok_or_else(Refusal::unavailable)?.0;
    let openings = content.get::<Dialogue>(dialogue).map_or(&[][..], |it| &it.start);
    let opening = openings
        .iter()
        .find(|opening| hold_at(&opening.when, world, player, speaker.get().copied()));
    let session = DialogueSession {
        player,
        anchor: speaker.get().copied(),
        speaker: speaker.get::<Name>().map(Name::to_string).unwrap_or_default(),
        dialogue,
    };
    session.proceed(world, &Effects::default(), opening.map(|opening| &opening.node))?;
    Ok(Progress::Done)
}

fn respond(In(Request { player, action, .. }): In<Request<Respond>>, world: &mut World) -> Verdict {
    let too_late = || Refusal::new("That answer is no longer on offer.");
    let said = world
        .get::<Conversation>(player)
        .filter(|it| it.serial == action.serial)
        .ok_or_else(too_late)?
        .clone();
    let content = world.resource::<Content>().clone();
    let node = content
        .get::<Dialogue>(said.dialogue)
        .and_then(|it| it.nodes.get(&said.node))
        .ok_or_else(too_late)?;
    let anchor = world.entity_mut(player).anchor();
    let session =
        DialogueSession { player, anchor, speaker: said.speaker, dialogue: said.dialogue };
    if said.offered.is_empty() && action.choice == 0 {
        return session.proceed(world, &Effects::default(), node.next.as_ref());
    }
    let response = said.offered.get(action.choice).and_then(|&at| node.responses.get(at));
    let response =
        response.filter(|it| hold_at(&it.when, world, player, anchor)).ok_or_else(too_late)?;
    session.proceed(world, &response.then, response.next.as_ref())
}
