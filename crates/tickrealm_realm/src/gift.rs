//! The effect `SendParcel`.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::{Goods, prelude::*};

use crate::{hand_over, prelude::*};

const EVENT: &str = "parcel";

/// Gives items to a character exactly once, even if they are offline or in another world, as in
/// `SendParcel(to: "target.name", item: "coins", count: 5)`. It refuses if too many tasks are waiting for the realm.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SendParcel {
    /// A formula for the character's name, such as `"'Ada'"` or `"target.name"`.
    to: Formula<FormulaValue>,
    /// What to send.
    item: Id<Item>,
    /// A formula for how many. Without it 1 is sent, and at 0 nothing is.
    #[serde(default)]
    count: Option<Formula<u32>>,
    /// Whether the items come out of the subject's inventory. The effect then refuses if they are not there. Otherwise
    /// they are new.
    #[serde(default)]
    taken: bool,
    /// What the recipient is told, in place of "A parcel has come for you…".
    #[serde(default)]
    says: Option<ContentText>,
}

impl Effect for SendParcel {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let scope = plan.scope();
        let stack = Stack::new(
            self.item,
            self.count.as_ref().map_or(1, |it| it.get(&scope)).min(Stack::MAX),
        );
        let (to, says) = (
            self.to.get(&scope).text().unwrap_or_default(),
            self.says.as_ref().map(|it| it.fill(&scope)),
        );
        if stack.count == 0 {
            return Ok(());
        }
        let gift = Gift { item: stack.item, amount: stack.count, is_new: !self.taken, says };
        let task = RealmTask::new(move |realm| {
            let ((to, _), cargo) = (realm.character(&to)?, std::mem::take(realm.carried()));
            realm.post(to, &gift, cargo)
        });
        let bag = Inventory::of(plan.subject().id());
        if self.taken {
            task.stage_with(plan, |items| Ok(vec![items.take(bag, stack)?]))
        } else {
            task.stage(plan)
        }
    }

    fn check(&self, check: &mut Check) {
        self.says.iter().for_each(|it| it.check(check));
    }
}

/// New items are made only as it arrives, so none are lost if there is nobody to send it to.
#[derive(Serialize, Deserialize)]
struct Gift {
    item: Id<Item>,
    amount: u32,
    is_new: bool,
    says: Option<Phrase>,
}

impl Stored for Gift {
    const KIND: &str = "realm.gift";
}

impl Parcel for Gift {
    fn unpack(&self, items: &mut Transaction, recipient: Entity, mut goods: Vec<Goods>) -> Verdict {
        goods.extend(
            self.is_new
                .then(|| items.create(Cause::new("effect"), Stack::new(self.item, self.amount))),
        );
        goods.into_iter().try_for_each(|goods| hand_over(items, recipient, goods))
    }

    fn arrive(self, world: &mut World, recipient: Option<Entity>) {
        let Some(player) = recipient else { return };
        let item = phrase!(Item::name_of(self.item, world.resource()));
        let usual = phrase!(
            "A parcel has come for you: {count} × {item}.",
            count = self.amount,
            item = item
        );
        world.resource_mut::<Outbox>().tell(player, self.says.unwrap_or(usual));
        GameEvent::announce(world, player, EVENT, |world| {
            EffectContext::default()
                .with_text("item", world.resource::<Content>().id_text(self.item))
                .with_number("count", self.amount)
        });
    }
}

pub(crate) fn plugin(app: &mut App) {
    if app.is_plugin_added::<ItemsPlugin>() {
        app.declare_parcel::<Gift>()
            .declare_effect::<SendParcel>("SendParcel")
            // Event `parcel`: a player received the items of a `SendParcel`.
            .declare_event(EVENT, &["item", "count"]);
    }
}
