//! A character's mailbox as a realm record, and the parcels that tell of it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{Uuid, prelude::*};
use tickrealm_items::{Goods, prelude::*};
use tickrealm_online::{AccountErased, prelude::*};
use tickrealm_realm::{hand_over, hold_for, prelude::*};

use crate::players::{announce, tell, uuid_of};

/// The list of all mailboxes, in the order in which their next letters expire.
const DUE: &str = "due";
pub(super) const MAIL: Cause = Cause::new("mail");
const SWEEP_TICKS: u32 = 100;
const MAILBOXES_PER_SWEEP: u32 = 50;

/// Its key is its owner's id.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Mailbox {
    pub(super) letters: Vec<Letter>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Letter {
    pub(super) number: u64,
    pub(super) sender: EntityUuid,
    pub(super) from: String,
    pub(super) to: String,
    pub(super) text: String,
    pub(super) goods: Cargo,
    /// In seconds since 1970.
    pub(super) expires: u64,
}

impl Stored for Mailbox {
    const KIND: &str = "social.mailbox";
}

impl Record for Mailbox {
    fn place(&self) -> Option<ListPlace> {
        Some(ListPlace {
            list: DUE.to_owned(),
            rank: self.letters.iter().map(|it| it.expires).min()?.cast_signed(),
            tie: 0,
        })
    }

    fn cargo(&self) -> Vec<&Cargo> {
        self.letters.iter().map(|it| &it.goods).collect()
    }

    fn holder(&self, key: &str) -> (Option<EntityUuid>, String) {
        (key.parse().ok().map(EntityUuid), "mailbox".to_owned())
    }
}

impl Mailbox {
    /// The mailbox of `owner`, without the letters that have expired or are unwanted. Their items are sent back.
    pub(super) fn sort_out(
        realm: &mut RealmTransaction,
        owner: EntityUuid,
        is_unwanted: impl Fn(&Letter) -> bool,
    ) -> Verdict<Self> {
        let (mut mailbox, now) =
            (realm.get::<Self>(&owner.0.to_string())?.unwrap_or_default(), realm.now());
        let gone: Vec<_> =
            mailbox.letters.extract_if(.., |it| it.expires <= now || is_unwanted(it)).collect();
        if !gone.is_empty() {
            mailbox.save(realm, owner)?;
        }
        for letter in gone.into_iter().filter(|it| !it.goods.is_empty()) {
            realm.post(letter.sender, &MailNews::Returned(letter.to), letter.goods)?;
        }
        Ok(mailbox)
    }

    pub(super) fn save(&self, realm: &mut RealmTransaction, owner: EntityUuid) -> Verdict {
        let key = owner.0.to_string();
        if self.letters.is_empty() { realm.remove::<Self>(&key) } else { realm.put(&key, self) }
    }
}

/// Each but `Taken` has the other player's name.
#[derive(Serialize, Deserialize)]
pub(super) enum MailNews {
    /// With the number of its stacks.
    Sent(String, u32),
    Received(String),
    Taken,
    Returned(String),
}

impl Stored for MailNews {
    const KIND: &str = "social.mail_news";
}

impl Parcel for MailNews {
    fn unpack(&self, items: &mut Transaction, recipient: Entity, goods: Vec<Goods>) -> Verdict {
        match self {
            Self::Taken => {
                goods.into_iter().try_for_each(|goods| hand_over(items, recipient, goods))
            }
            _ => hold_for(items, recipient, goods),
        }
    }

    fn arrive(self, world: &mut World, recipient: Option<Entity>) {
        let Some(player) = recipient else { return };
        let mut context = EffectContext::default();
        let (event, text, other) = match self {
            Self::Received(from)
                if world.get::<Contacts>(player).is_some_and(|it| it.ignores(&from)) =>
            {
                let owner = uuid_of(world, player);
                return RealmTask::new(move |realm| {
                    Mailbox::sort_out(realm, owner, |it| it.from == from).map(drop)
                })
                .because(MAIL)
                .unhurried()
                .queue(world);
            }
            Self::Received(from) => ("mail_receive", phrase!("You have mail from {player}."), from),
            Self::Sent(to, stacks) => {
                context = context.with_number("stacks", stacks);
                ("mail_send", phrase!("Your letter to {player} is sent."), to)
            }
            Self::Returned(to) => {
                ("mail_return", phrase!("What you sent to {player} has come back."), to)
            }
            Self::Taken => return,
        };
        tell(world, player, text.with("player", &other));
        announce(world, player, event, context.with_text("player", &other));
    }
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.return_mail",
        "Sends back the mail that nobody has claimed.",
    );
    app.declare_parcel::<MailNews>()
        .add_observer(|erased: On<AccountErased>, mut commands: Commands| {
            let owner = erased.0;
            let task =
                RealmTask::new(move |realm| Mailbox::sort_out(realm, owner, |_| true).map(drop));
            commands.queue(move |world: &mut World| task.because(MAIL).queue(world));
        })
        // Event `mail_send`: the subject sent a letter, which is now in the recipient's mailbox. `player` is the
        //   recipient's name, and `stacks` is the number of stacks in it.
        .declare_event("mail_send", &["player", "stacks"])
        // Event `mail_receive`: the subject was told of a new letter. `player` is the sender's name.
        .declare_event("mail_receive", &["player"])
        // Event `mail_return`: the subject got the items of a letter back. `player` is the name of its recipient.
        .declare_event("mail_return", &["player"])
        .declare_system(spec.every(SWEEP_TICKS), sweep);
}

/// Any world may do this, since a letter that has been sent back is gone.
fn sweep(world: &mut World) {
    if world.resource::<Realm>().counter() == 0 {
        return;
    }
    let task = RealmTask::new(|realm| {
        let due = realm.list::<Mailbox>(
            DUE,
            i64::MIN..=realm.now().cast_signed(),
            MAILBOXES_PER_SWEEP,
        )?;
        let mut owners = due.iter().filter_map(|it| it.0.parse::<Uuid>().ok());
        owners
            .try_for_each(|owner| Mailbox::sort_out(realm, EntityUuid(owner), |_| false).map(drop))
    });
    task.because(MAIL).unhurried().queue(world);
}
