use bevy::prelude::*;
use bevy_egui::egui::{Sense, Stroke, StrokeKind, Ui};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use super::{abilities::Aiming, shop};
use crate::systems::{EXAMINE_PILES, USE_ON};
use crate::{client_spec, panel::DeclaredItemChoices, prelude::*, widgets};

pub(super) const INVENTORY: &str = "ui.inventory";

/// The item that the next click uses on something.
#[derive(Resource, Clone, Copy)]
struct SelectedItem(InventoryItem);

impl SelectedItem {
    fn verb(self, content: &Content) -> Phrase {
        phrase!("verb" => "Use {item} on", item = phrase!(Item::name_of(self.0.item, content)))
    }

    fn on(self, target: UseTarget) -> UseItemOn {
        UseItemOn::new(self.0, target)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab(INVENTORY, "Shows the inventory.", "Pack").icon("icon_pack").order(-70),
        show,
    )
    .declare_system(
        client_spec(
            Phase::Input,
            USE_ON,
            "Offers to use the picked item on what is under the pointer.",
        )
        .after(EXAMINE_PILES)
        .before(TAKE_CHOICE),
        offer_to_use,
    );
}

fn offer_to_use(world: &mut World) {
    let pointed = world.resource::<PointerTarget>();
    let Some(&selected) = world.get_resource::<SelectedItem>().filter(|_| pointed.at.is_some())
    else {
        return;
    };
    let use_on = |&target: &Entity| {
        let target = world.get_entity(target).ok()?;
        Some(Choice::approach(
            selected.verb(world.resource()),
            target,
            selected.on(UseTarget::Entity(*target.get()?)),
        ))
    };
    let choices =
        pointed.entities.iter().filter_map(use_on).chain([Choice::new("Cancel", "", |_| {})]);
    let choices = Choices(choices.map(then_deselect).collect());
    world.insert_resource(choices);
}

fn then_deselect(choice: Choice) -> Choice {
    Choice::new(choice.verb_phrase(), choice.subject_phrase(), move |world| {
        world.remove_resource::<SelectedItem>();
        choice.take(world);
    })
}

fn show(ui: &mut Ui, hud: &mut Hud, inventory: &Inventory) {
    let selected = hud.world.get_resource::<SelectedItem>().copied();
    let is_gone = |SelectedItem(held): SelectedItem| {
        inventory.get(held.slot).is_none_or(|stack| stack.item != held.item)
    };
    if selected.is_some_and(is_gone)
        || hud.world.resource::<Controls>().just_pressed(Control::Cancel)
    {
        hud.queue(|world| _ = world.remove_resource::<SelectedItem>());
    }
    widgets::grid(ui, 4, 0..inventory.capacity(), |ui, slot| {
        let stack = inventory.get(slot);
        let response = widgets::slot(ui, hud, stack, Sense::click_and_drag());
        if let Some(from) =
            response.dnd_release_payload::<InventoryItem>().filter(|from| from.slot != slot)
        {
            hud.act(SwapSlots { from: *from, to: slot });
        }
        let Some(stack) = stack else { return };
        let held = InventoryItem { slot, item: stack.item };
        widgets::drag(&response, hud, stack, held);
        if selected.is_some_and(|selected| selected.0 == held) {
            ui.painter().rect_stroke(
                response.rect,
                4,
                Stroke::new(2.0, ui.palette().accent),
                StrokeKind::Inside,
            );
        }
        let remark = hud.player.get().map(|screen| shop::selling_price(screen, stack, hud.content));
        widgets::unique_item_actions(&response, hud, stack, inventory.data(slot), remark, |hud| {
            choices(hud, held, stack, selected)
        });
    });
}

fn choices(
    hud: &Hud,
    held: InventoryItem,
    stack: Stack,
    selected: Option<SelectedItem>,
) -> Vec<Choice> {
    let name = Item::name_of(stack.item, hud.content);
    if let Some((_, choices)) =
        hud.world.resource::<DeclaredItemChoices>().0.iter().find(|it| it.0(hud.player))
    {
        return choices(hud, held, stack);
    } else if let Some(aimed) =
        hud.world.get_resource::<Aiming>().and_then(|it| it.choice_for_item(held, hud.content))
    {
        return vec![aimed];
    } else if let Some(selected) = selected {
        return vec![then_deselect(match selected.0 == held {
            true => Choice::new("Cancel", "", |_| {}),
            false => {
                Choice::action(selected.verb(hud.content), name, selected.on(UseTarget::Item(held)))
            }
        })];
    }
    let offers = hud.world.resource::<ItemVerbs>().offers(stack, hud.content);
    let mut choices: Vec<_> = offers
        .iter()
        .map(|it| Choice::action(it.label, name, UseItem::new(held, it.verb)))
        .collect();
    let plain = offers.iter().take_while(|it| it.is_plain).count();
    choices.insert(
        plain,
        Choice::new("Use", name, move |world| world.insert_resource(SelectedItem(held))),
    );
    choices
}
