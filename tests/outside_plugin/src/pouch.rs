//! A container with a rule of its own, filled by a typed handler and drawn with the HUD's widgets.

use bevy::{ecs::world::FilteredEntityRef, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm::{
    prelude::*,
    ui::{
        egui::{Sense, Ui},
        widgets,
    },
};

/// Holds at most three things.
#[derive(Component, Serialize, Deserialize)]
pub struct Pouch(pub Container);

/// How often a player has moved something.
#[derive(Component, Default)]
pub struct Moves(pub u32);

/// Action: move a stack into the pouch, or out of it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Stow {
    /// From the inventory.
    In(Stack),
    /// To the inventory.
    Out(Stack),
}

impl Holds for Pouch {
    fn container(&self) -> &Container {
        &self.0
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.0
    }

    fn permits(_: FilteredEntityRef, after: &Container) -> Verdict {
        match after.stacks().map(|it| it.count).sum::<u32>() {
            0..=3 => Ok(()),
            count => Err(phrase!("The pouch would burst with {count}.", count = count).into()),
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_container::<Pouch>("my_game.pouch", Audience::Owner)
        .declare_action("my_game.stow", "Moves items to or from the pouch.", stow)
        .declare_panel(Panel::status("my_game.pouch_panel", "Shows the pouch."), show)
        .add_observer(|added: On<Add, Player>, mut commands: Commands, role: Res<Role>| {
            if *role == Role::Server {
                commands
                    .entity(added.entity)
                    .insert_if_new((Pouch(Container::stacking(2)), Moves(0)));
            }
        });
}

fn stow(
    In(request): In<Request<Stow>>,
    mut items: ItemTransactions<Moves>,
    mut moves: Query<&mut Moves>,
    mut outbox: ResMut<Outbox>,
) -> Verdict {
    let (bag, pouch) = (Inventory::of(request.player), Pouch::of(request.player));
    let mut moves = moves.get_mut(request.player).map_err(|_| Refusal::unavailable())?;
    items.transact(|it| match request.action {
        Stow::In(stack) => it.transfer(bag, pouch, stack, false),
        Stow::Out(stack) => it.transfer(pouch, bag, stack, false),
    })?;
    moves.0 += 1;
    outbox.tell(request.player, "The pouch rustles.");
    Ok(())
}

fn show(ui: &mut Ui, hud: &mut Hud, pouch: &Pouch) {
    ui.label(widgets::heading(ui, "Pouch"));
    widgets::grid(ui, 2, 0..pouch.0.capacity(), |ui, index| {
        let stack = pouch.0.get(index);
        let slot = widgets::slot(ui, hud, stack, Sense::click());
        if let Some(stack) = stack {
            widgets::item_actions(&slot, hud, stack, None, |hud| {
                vec![Choice::action(
                    "Take out",
                    Item::name_of(stack.item, hud.content),
                    Stow::Out(stack),
                )]
            });
        }
    });
}
