//! Opens screens, keeps them up to date, and answers their buttons.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{StalePlayers, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{
    ScreenLayout,
    view::{ScreenView, Widget, render},
};
use crate::show;

/// The screen that a player has opened.
#[derive(Component, Clone, Debug, PartialEq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct ContentScreen(ScreenView);

/// What the effects that opened a screen were about.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct ScreenContext(EffectContext);

impl ScreenContext {
    fn new(mut context: EffectContext, world: &World) -> Self {
        context.suspend(world);
        Self(context)
    }

    fn resumed(&self, world: &World) -> EffectContext {
        let mut context = self.0.clone();
        context.resume(world);
        context
    }
}

/// The screens that show by themselves, since their `shown_while` holds.
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct ShownScreens(Vec<ScreenView>);

/// Action: press a button or an item slot of a screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PressButton {
    /// Which screen.
    pub screen: Id<ScreenLayout>,
    /// The `button` of the [`Widget`].
    pub button: u32,
    /// What is typed in the screen's fields, by name. One that is left out has its `start`.
    #[serde(default)]
    pub fields: BTreeMap<String, String>,
}

impl PressButton {
    /// Presses `button` of `view`, with its fields as they start.
    pub fn new(view: &ScreenView, button: u32) -> Self {
        Self { screen: view.screen, button, fields: BTreeMap::new() }
    }
}

/// Effect: opens a screen for the subject, as in `OpenScreen("dice")`. The screen keeps the target, the item and the
/// `event` values that this effect has. It refuses if the subject is not a player.
#[derive(Deserialize)]
#[serde(transparent)]
struct Open(Id<ScreenLayout>);

impl Effect for Open {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.subject().get::<Player>().ok_or_else(Refusal::unavailable)?;
        let (screen, context) = (self.0, plan.scope().current_context());
        plan.then(move |player| {
            let scope = Scope::new(player.world(), player.as_readonly()).with_context(&context);
            if let Some((view, _)) = render(&scope, screen) {
                let anchor = player.anchor();
                player.open_screen(ContentScreen(view), anchor);
                player.insert(ScreenContext::new(context, player.world()));
            }
        });
        Ok(())
    }
}

/// Effect: closes whatever the subject has open, such as a screen or a bank.
#[derive(Deserialize)]
struct Close;

impl Effect for Close {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then(|player| player.close_screen());
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_screen::<ContentScreen>("screens.open")
        .declare_state::<ScreenContext>("screens.context")
        .replicate::<ShownScreens>("screens.shown", Audience::Owner)
        .declare_effect::<Open>("OpenScreen")
        .declare_effect::<Close>("CloseScreen")
        // Event `press`: the subject pressed a button of a screen, whose id is `screen`. What they entered in each
        //   field is a value under the field's name. A button in a `List` also gives its `key` and `entry`.
        .declare_event("press", &["screen", "key", "entry"])
        .declare_action("screens.press", "Presses a button of a screen.", press)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "screens.refresh_open",
                "Fills in each open screen again.",
            )
            .priority(110)
            .skip_when_empty::<With<ScreenContext>>(),
            refresh_open,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "screens.refresh_shown",
                "Finds the screens that show by themselves, and fills them in.",
            )
            .priority(110),
            refresh_shown,
        );
}

fn sorted<'a>(players: impl Iterator<Item = (&'a EntityId, Entity)>) -> Vec<Entity> {
    players.map(|(&id, player)| (id, player)).collect::<BTreeMap<_, _>>().into_values().collect()
}

fn refresh_open(
    world: &mut World,
    players: &mut QueryState<(&EntityId, Entity), With<ScreenContext>>,
) {
    for player in sorted(players.iter(world)) {
        let entity = world.entity(player);
        let Some((open, context)) =
            entity.get::<ContentScreen>().zip(entity.get::<ScreenContext>())
        else {
            world.entity_mut(player).remove::<ScreenContext>();
            continue;
        };
        match render(&Scope::new(world, entity).with_context(&context.resumed(world)), open.screen)
        {
            Some((view, _)) if view == open.0 => {}
            Some((view, _)) => _ = world.entity_mut(player).insert(ContentScreen(view)),
            None => world.entity_mut(player).close_screen(),
        }
    }
}

fn refresh_shown(
    world: &mut World,
    showing: &mut QueryState<(&EntityId, Entity), With<ShownScreens>>,
) {
    let content = world.resource::<Content>().clone();
    let layouts = || {
        content.iter::<ScreenLayout>().filter_map(|(id, it)| Some((id, it.shown_while.as_ref()?)))
    };
    let stale = if layouts().next().is_some() { StalePlayers::find(world) } else { default() };
    showing.update_archetypes(world);
    let stale = stale.iter().filter_map(|&player| Some((world.get(player)?, player)));
    for player in sorted(stale.chain(showing.iter_manual(world))) {
        let scope = Scope::new(world, world.entity(player));
        let views =
            layouts().filter(|it| it.1.holds_in(&scope)).filter_map(|it| render(&scope, it.0));
        let views = ShownScreens(views.map(|it| it.0).collect());
        show(world, player, views);
    }
}

/// The screen is filled in afresh, so only what it would offer now can be pressed.
fn press(
    In(Request { player, action, .. }): In<Request<PressButton>>,
    world: &mut World,
) -> Verdict {
    let (entity, content) = (world.entity(player), world.resource::<Content>());
    let too_late = || Refusal::new("That is no longer on offer.");
    let is_open = entity.get::<ContentScreen>().is_some_and(|it| it.screen == action.screen);
    let kept = entity
        .get::<ScreenContext>()
        .filter(|_| is_open)
        .map(|it| (it.0.clone(), it.resumed(world)));
    let mut scope = Scope::new(world, entity);
    if let Some((_, resumed)) = &kept {
        scope = scope.with_context(resumed);
    } else {
        let shown_while =
            content.get::<ScreenLayout>(action.screen).and_then(|it| it.shown_while.as_ref());
        shown_while.filter(|it| it.holds_in(&scope)).ok_or_else(too_late)?;
    }
    let (view, presses) = render(&scope, action.screen).ok_or_else(too_late)?;
    let press = presses.into_iter().find(|it| it.button == action.button).ok_or_else(too_late)?;
    let (effects, mut context) =
        (press.effects.clone(), press.context.with_text("screen", content.id_text(action.screen)));
    for widget in view.rows.iter().flatten() {
        context.values.extend(read_field(widget, &action.fields)?);
    }
    effects.run(world, player, &context)?;
    // The press may have changed the screen's item, which must still be known for the next.
    if let Some((_, resumed)) =
        kept.filter(|it| world.get::<ScreenContext>(player).is_some_and(|now| now.0 == it.0))
    {
        let context = ScreenContext::new(resumed, world);
        world.entity_mut(player).insert(context);
    }
    GameEvent::announce(world, player, "press", |_| context);
    Ok(())
}

/// The name and the value of `widget`, if it is a field.
fn read_field(
    widget: &Widget,
    typed: &BTreeMap<String, String>,
) -> Verdict<Option<(String, DataValue)>> {
    Ok(match *widget {
        Widget::Number { ref name, ref label, min, max, start } => {
            let number = typed.get(name).map_or(Some(start), |it| it.trim().parse().ok());
            let out_of_range = || {
                phrase!(
                    "{field} must be a whole number from {min} to {max}.",
                    field = label,
                    min = min,
                    max = max
                )
            };
            let number = number.filter(|it| (min..=max).contains(it)).ok_or_else(out_of_range)?;
            Some((name.clone(), DataValue::Int(number.into())))
        }
        Widget::Field { ref name, longest, ref start, .. } => {
            let text = typed.get(name).unwrap_or(start).trim_matches(' ');
            let text = if text.is_empty() { text } else { plain_text(text, longest.into())? };
            Some((name.clone(), DataValue::Text(text.to_owned())))
        }
        _ => None,
    })
}
