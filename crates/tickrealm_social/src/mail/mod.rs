//! Mail: text and items for any character of the realm.

mod mailbox;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_online::{check_not_muted, prelude::*};
use tickrealm_realm::prelude::*;

use self::mailbox::{Letter, MAIL, MailNews, Mailbox};
use crate::{
    counter::{Counter, declare_counter},
    players::{about_tradeable, name_of, permit, uuid_of},
    screens::{RealmScreen, declare_realm_screen, refresh},
};

const DAY: u64 = 86_400;

/// The limits of mail.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MailSettings {
    /// The most letters in a mailbox. Default 30.
    pub letters: u8,
    /// The most letters from one sender in a mailbox, up to 255. Default 10.
    pub per_sender: u8,
    /// The most characters in a letter. Default 400.
    pub length: u16,
    /// The most stacks of items in a letter. Default 6.
    pub attachments: u8,
    /// After this many real days a letter is removed, and its items go back to the sender. Default 30.
    pub days: u16,
}

impl Default for MailSettings {
    fn default() -> Self {
        Self { letters: 30, per_sender: 10, length: 400, attachments: 6, days: 30 }
    }
}

impl Settings for MailSettings {
    fn check(&self, check: &mut Check) {
        check.within("letters", self.letters, 1..=50);
        check.at_least("per_sender", self.per_sender, 1);
        check.within("length", self.length, 1..=1_000);
        check.within("attachments", self.attachments, 0..=12);
        check.at_least("days", self.days, 1);
    }
}

/// A player who has their mailbox open, and what is in it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct MailScreen {
    /// The latest first.
    pub letters: Vec<LetterView>,
    /// How many letters have been sent since it was opened.
    pub sent: u32,
}

/// A letter, as its recipient sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct LetterView {
    /// What actions name it by.
    pub number: u64,
    /// The sender's name.
    pub from: String,
    /// What they wrote.
    pub text: String,
    /// The items that have not been taken.
    pub goods: Cargo,
    /// The days until it is removed, rounded up.
    pub days_left: u64,
}

/// Action: something done at an open mailbox.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MailAction {
    /// Sends a letter.
    Send {
        /// The recipient's name.
        to: String,
        /// It may be empty if there are items.
        #[serde(default)]
        text: String,
        /// Up to so many of what is in each of these slots.
        #[serde(default)]
        items: Vec<(InventoryItem, u32)>,
    },
    /// Takes the items out of a letter.
    Take(u64),
    /// Removes a letter. Any items in it go back to its sender.
    Delete(u64),
}

impl RealmScreen for MailScreen {
    fn load(&self, world: &World, player: Entity) -> RealmTask<Self> {
        let (owner, contacts) =
            (uuid_of(world, player), world.get::<Contacts>(player).cloned().unwrap_or_default());
        RealmTask::new(move |realm| {
            let (mailbox, now) =
                (Mailbox::sort_out(realm, owner, |it| contacts.ignores(&it.from))?, realm.now());
            let view = |Letter { number, from, text, goods, expires, .. }| LetterView {
                number,
                from,
                text,
                goods,
                days_left: (expires - now).div_ceil(DAY),
            };
            Ok(Self { letters: mailbox.letters.into_iter().rev().map(view).collect(), sent: 0 })
        })
        .because(MAIL)
    }

    fn updated(&self, loaded: Self) -> Option<Self> {
        Some(Self { sent: self.sent, ..loaded })
    }
}

impl Counter for MailScreen {
    const FIELD: &str = "mailbox";
    const EFFECT: &str = "OpenMail";
    const VERB: &str = "social.open_mail";
    const DESCRIPTION: &str = "Opens the player's mailbox.";
    const LABEL: &str = translatable_verb("Mail");

    fn open(world: &mut World, player: Entity, anchor: Option<EntityId>) -> Verdict {
        Self::open_and_load(world, player, anchor)
    }
}

pub(crate) fn plugin(app: &mut App) {
    declare_realm_screen::<MailScreen>(app, "social.mail_screen", "social.refresh_mail");
    declare_counter::<MailScreen>(app);
    app.declare_settings::<MailSettings>("mail")
        .declare_action("social.mail", "Sends mail, or takes or deletes it.", handle)
        .declare_guarded(&["mail.send", "mail.attach", "mail.take"])
        .add_plugins(mailbox::plugin);
}

fn handle(
    In(Request { player, action, .. }): In<Request<MailAction>>,
    world: &mut World,
) -> Verdict {
    world.get::<MailScreen>(player).ok_or(Refusal::new("You are not at a mailbox."))?;
    let owner = uuid_of(world, player);
    match action {
        MailAction::Send { to, text, items } => send(world, player, &to, &text, &items)?,
        MailAction::Take(number) => {
            permit(world, player, "mail.take", &default())?;
            let task = RealmTask::new(move |realm| {
                let mut mailbox = Mailbox::sort_out(realm, owner, |_| false)?;
                let letter = mailbox
                    .letters
                    .iter_mut()
                    .find(|it| it.number == number && !it.goods.is_empty());
                let goods = std::mem::take(
                    &mut letter.ok_or(Refusal::new("That is no longer there."))?.goods,
                );
                mailbox.save(realm, owner)?;
                realm.post(owner, &MailNews::Taken, goods)
            });
            task.because(MAIL).start(world, player)?;
        }
        MailAction::Delete(number) => RealmTask::new(move |realm| {
            Mailbox::sort_out(realm, owner, |it| it.number == number).map(drop)
        })
        .because(MAIL)
        .start(world, player)?,
    }
    refresh::<MailScreen>(world, player);
    Ok(())
}

fn send(
    world: &mut World,
    player: Entity,
    to: &str,
    text: &str,
    attached: &[(InventoryItem, u32)],
) -> Verdict {
    let (settings, to) = (*world.resource::<MailSettings>(), plain_text(to, 64)?.to_owned());
    let text = if text.trim().is_empty() && !attached.is_empty() {
        ""
    } else {
        plain_text(text, settings.length.into())?
    }
    .to_owned();
    if !text.is_empty() {
        check_not_muted(world.entity(player), *world.resource())?;
    }
    if attached.len() > settings.attachments.into() {
        return Err(phrase!(
            "A letter holds at most {limit} stacks.",
            limit = settings.attachments
        )
        .into());
    }
    permit(
        world,
        player,
        "mail.send",
        &EffectContext::default()
            .with_text("player", &to)
            .with_number("stacks", attached.len() as i64),
    )?;
    let bag = world.get::<Inventory>(player).ok_or_else(Refusal::unavailable)?;
    for &(held, count) in attached {
        // A limit on an item must hold for the letter, however it is split up.
        let asked = attached.iter().filter(|it| it.0.item == held.item).map(|it| i64::from(it.1));
        let owned = bag.iter().filter(|it| it.1.item == held.item).map(|it| i64::from(it.1.count));
        let context = about_tradeable(world, player, held, count)?
            .with_number("count", asked.sum::<i64>().min(owned.sum()))
            .with_text("player", &to);
        permit(world, player, "mail.attach", &context)?;
    }

    let (sender, from, stacks) =
        (uuid_of(world, player), name_of(world, player), attached.len() as u32);
    let task = RealmTask::new(move |realm| {
        let (recipient, name) = Some(realm.character(&to)?)
            .filter(|it| it.0 != sender)
            .ok_or(Refusal::new("That is you."))?;
        let mut mailbox = Mailbox::sort_out(realm, recipient, |_| false)?;
        let from_sender = mailbox.letters.iter().filter(|it| it.sender == sender).count();
        if mailbox.letters.len() >= settings.letters.into() {
            return Err(phrase!("The mailbox of {player} is full.", player = name).into());
        } else if from_sender >= settings.per_sender.into() {
            return Err(phrase!(
                "The mailbox of {player} has no room for more from you.",
                player = name
            )
            .into());
        }
        let (number, expires, goods) = (
            realm.next_number(),
            realm.now() + u64::from(settings.days) * DAY,
            std::mem::take(realm.carried()),
        );
        mailbox.letters.push(Letter {
            number,
            sender,
            from: from.clone(),
            to: name.clone(),
            text: text.clone(),
            goods,
            expires,
        });
        mailbox.save(realm, recipient)?;
        realm.post(recipient, &MailNews::Received(from.clone()), default())?;
        realm.post(sender, &MailNews::Sent(name, stacks), default())
    });
    let task = task.then_with_player(|player, ()| {
        player.get_mut::<MailScreen>().into_iter().for_each(|mut it| it.sent += 1)
    });
    task.because(MAIL).start_with(world, player, |items| {
        let bag = Inventory::of(player);
        // Each slot gives its own first, so that one attachment cannot empty the slot of another.
        let mut goods = attached
            .iter()
            .map(|&(held, count)| items.take_slot(bag, held.slot, count))
            .collect::<Verdict<Vec<_>>>()?;
        for (at, &(_, count)) in attached
            .iter()
            .enumerate()
            .filter(|it| goods[it.0].data().next().is_none())
            .collect::<Vec<_>>()
        {
            let taken = goods[at].stack();
            let more = items.view(bag)?.count_plain(taken).min(count - taken.count);
            goods.push(items.take(bag, taken.with_count(more))?);
        }
        Ok(goods)
    })
}
