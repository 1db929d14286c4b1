use bevy::prelude::*;
use bevy_egui::egui::{Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_social::{
    Furnishing, House, HouseAccess, HouseStorage, HouseStorageScreen, HouseView, prelude::*,
};
use tickrealm_tiles::prelude::*;

use super::{button, name_form, social_page, with_form, withdrawal_grid};
use crate::{
    client_spec,
    prelude::*,
    systems::USE_ON,
    touch_layout::OpenSheet,
    widgets::{self, Quantity, caption, heading},
};

#[derive(Resource, Clone, Default)]
struct HouseForm {
    name: String,
    /// The slot of the piece whose buttons show.
    chosen: Option<usize>,
}

/// The piece that the next click on the ground places.
#[derive(Resource, Clone, Copy)]
struct Placing(InventoryItem);

pub(super) fn plugin(app: &mut App) {
    let spec = client_spec(
        Phase::Input,
        "ui.place_furniture",
        "Offers to place the picked furniture on the tile under the pointer.",
    );
    app.init_resource::<HouseForm>()
        .declare_panel(
            social_page(
                "ui.house",
                "Goes to houses, and furnishes the player's own.",
                translatable("House"),
                -2,
            ),
            show_page,
        )
        .declare_panel(
            Panel::status("ui.placing", "Asks where the picked furniture should go.")
                .order(12)
                .only_with::<Placing>(),
            show_placing,
        )
        .declare_panel(
            Panel::screen("ui.house_storage", "Shows the storage of a house.").with_inventory(),
            show_storage,
        )
        .declare_item_choices::<HouseStorageScreen>(|hud, held, stack| {
            let verbs = [phrase!("verb" => "Deposit {count}"), phrase!("verb" => "Deposit all")];
            Quantity::choices(hud, verbs, stack, |count| HouseAction::Store(held, count))
        })
        .declare_system(spec.after(USE_ON).before(TAKE_CHOICE), offer_to_place);
}

fn offer_to_place(world: &mut World) {
    let Some((&Placing(held), tile)) =
        world.get_resource().zip(world.resource::<PointerTarget>().tile)
    else {
        return;
    };
    let place = Choice::new(
        phrase!("verb" => "Place"),
        Item::name_of(held.item, world.resource()),
        move |world| {
            world.remove_resource::<Placing>();
            world.act(HouseAction::Place(held, tile, Edge::South));
        },
    );
    world.insert_resource(Choices(vec![place]));
}

fn show_placing(ui: &mut Ui, hud: &mut Hud, view: &HouseView) {
    ui.label(ui.tr("Choose a spot for it."));
    if button(ui, phrase!("Cancel"))
        || !view.is_home
        || hud.world.resource::<Controls>().just_pressed(Control::Cancel)
    {
        hud.queue(|world| _ = world.remove_resource::<Placing>());
    }
}

fn show_page(ui: &mut Ui, hud: &mut Hud, view: &HouseView) {
    let house = hud.player.get::<House>().cloned().unwrap_or_default();
    with_form(hud, |hud, form: &mut HouseForm| {
        if view.is_home {
            show_furniture(ui, hud, &house, &mut form.chosen);
        } else if button(ui, phrase!("Go home")) {
            hud.act(HouseAction::Enter);
        }
        ui.separator();
        name_form(
            ui,
            hud,
            &mut form.name,
            &[
                (phrase!("Visit"), HouseAction::Visit),
                (phrase!("Add guest"), HouseAction::AddGuest),
            ],
        );
        ui.label(caption(ui, "Who may come in"));
        let (mut access, choices) = (
            house.access,
            [
                (HouseAccess::Nobody, phrase!("Nobody")),
                (HouseAccess::Guests, phrase!("Guests")),
                (HouseAccess::Friends, phrase!("Friends too")),
                (HouseAccess::Everyone, phrase!("Everyone")),
            ],
        );
        if widgets::picker(ui, choices, 2, &mut access) {
            hud.act(HouseAction::SetAccess(access));
        }
        for name in &house.guests {
            if widgets::row(ui, Phrase::verbatim(name), "Take off the list", false, true).clicked()
            {
                hud.act(HouseAction::RemoveGuest(name.clone()));
            }
        }
    });
}

fn show_furniture(ui: &mut Ui, hud: &mut Hud, house: &House, chosen: &mut Option<usize>) {
    if button(ui, phrase!("Open storage")) {
        hud.act(HouseAction::OpenStorage);
    }
    let (content, bag) = (hud.content, hud.player.get::<Inventory>());
    let carried: Vec<_> = bag
        .into_iter()
        .flat_map(|it| it.iter())
        .filter(|it| !it.1.noted && content.get::<Furnishing>(it.1.item).is_some())
        .collect();
    ui.label(caption(
        ui,
        if carried.is_empty() {
            phrase!("You carry no furniture.")
        } else {
            phrase!("Furniture to place")
        },
    ));
    widgets::grid(ui, 3, carried, |ui, (slot, stack)| {
        let response = widgets::slot(ui, hud, Some(stack), Sense::click());
        widgets::item_actions(&response, hud, stack, None, |_| {
            vec![Choice::new(
                phrase!("verb" => "Place"),
                Item::name_of(stack.item, content),
                move |world| {
                    world.insert_resource(Placing(InventoryItem { slot, item: stack.item }));
                    world.resource_mut::<OpenSheet>().0 = None;
                },
            )]
        });
    });
    for (slot, stack) in house.container().iter() {
        if widgets::row(ui, Item::name_of(stack.item, content), "", *chosen == Some(slot), true)
            .clicked()
        {
            *chosen = Some(slot).filter(|&it| *chosen != Some(it));
        }
        if *chosen == Some(slot)
            && let Some(at) =
                widgets::tabs(ui, [phrase!("verb" => "Turn"), phrase!("verb" => "Pick up")], 2, 2)
        {
            hud.act([HouseAction::Turn, HouseAction::Remove][at](slot));
        }
    }
}

fn show_storage(ui: &mut Ui, hud: &mut Hud, _: &HouseStorageScreen) {
    let Some(storage) = hud.player.get::<HouseStorage>() else { return };
    ui.set_width(ui.screen_width(440.0));
    ui.label(heading(ui, "Storage"));
    ui.label(caption(
        ui,
        phrase!(
            "{used} of {count} slots",
            used = storage.stacks().count(),
            count = storage.capacity()
        ),
    ));
    widgets::scroll_area(ui, "storage", 188.0, |ui| {
        let goods = storage.iter().map(|(slot, stack)| (stack, storage.data(slot)));
        withdrawal_grid(ui, hud, goods, (HouseAction::Take, HouseAction::TakeUnique));
    });
    ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
}
