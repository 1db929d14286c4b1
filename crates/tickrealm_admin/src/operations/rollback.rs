//! Repairs that replace a character's state, and so may need a preview.

use serde::Deserialize;
use tickrealm_realm::wire::Repair;
use tickrealm_store::StaffRole;

use super::{Operation, Outcome, Preview, repairs::Patient};
use crate::{
    Result, Staff, refuse,
    staff::typed,
    time::{Time, parse_time},
};

/// Replaces one part of a character's state, such as where it stands. A change to its items is shown first, and needs --confirm
#[derive(clap::Args, Deserialize)]
pub struct Set {
    player: String,
    /// A key that `player` shows, such as `tiles.position`
    key: String,
    /// Its new value, in RON
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// The code that the preview gives
    #[arg(long, value_name = "CODE")]
    confirm: Option<String>,
    /// Any world of the character's realm [default: the first]
    #[arg(long)]
    world: Option<String>,
}

/// Shows what taking a character back to an earlier time would do, and with --confirm does it
#[derive(clap::Args, Deserialize)]
pub struct RollBack {
    player: String,
    /// It goes back to its last snapshot up to this time: UTC like `2027-01-31 18:30`, or how long ago like `2h`
    #[arg(value_name = "TIME")]
    to: String,
    /// The code that the preview gives
    #[arg(long, value_name = "CODE")]
    confirm: Option<String>,
    /// Any world of the character's realm [default: the first]
    #[arg(long)]
    world: Option<String>,
}

/// Undoes a repair. One that puts earlier items back is shown first, and needs --confirm
#[derive(clap::Args, Deserialize)]
pub struct Undo {
    /// The repair's id, which `actions` shows
    action: String,
    /// The code that the preview gives
    #[arg(long, value_name = "CODE")]
    confirm: Option<String>,
}

impl Operation for Set {
    const NEEDS: StaffRole = StaffRole::Support;
    type Output = Outcome;

    fn run(self, staff: &mut Staff) -> Result<Outcome> {
        let patient = Patient::find(staff, &self.player, self.world.as_deref())?;
        let (key, state) = (typed("a key", &self.key)?, &patient.character.state);
        let Some(&(version, _)) = state.parts.get(key) else {
            return refuse(format!(
                "the character of {} has no state called `{key}`",
                patient.account.name
            ));
        };
        let what = format!("set {key} to {}", self.value.chars().take(200).collect::<String>());
        let repair = Repair::Set(key.to_owned(), Some((version, self.value)), state.tick);
        let preview = Preview::of(staff, &patient, what, &repair, None)?;
        preview.settle(staff, patient, self.confirm, repair, None)
    }
}

impl Operation for RollBack {
    const NEEDS: StaffRole = StaffRole::Support;
    type Output = Outcome;

    fn run(self, staff: &mut Staff) -> Result<Outcome> {
        let (patient, (_, last)) =
            (Patient::find(staff, &self.player, self.world.as_deref())?, parse_time(&self.to)?);
        let (name, snapshots) =
            (&patient.account.name, staff.store.snapshots(&patient.realm, patient.account.id)?);
        if let Some(left) = patient.character.left_at.filter(|it| *it <= last) {
            return refuse(format!(
                "the character of {name} has not changed since {}",
                Time::from(left)
            ));
        }
        let Some(&at) = snapshots.iter().find(|it| **it <= last) else {
            let oldest = snapshots.last().map_or("there is none at all".to_owned(), |it| {
                format!("the oldest is of {}", Time::from(*it))
            });
            return refuse(format!("there is no snapshot of {name} from that early; {oldest}"));
        };
        let repair =
            Repair::RollBack(staff.store.snapshot(&patient.realm, patient.account.id, at)?);
        let what = format!("roll back to {}", Time::from(at));
        let preview = Preview::of(staff, &patient, what, &repair, Some(at))?;
        preview.settle(staff, patient, self.confirm, repair, None)
    }
}

impl Operation for Undo {
    const NEEDS: StaffRole = StaffRole::Support;
    type Output = Outcome;

    fn run(self, staff: &mut Staff) -> Result<Outcome> {
        let Some(action) = staff.store.find_action(typed("an id", &self.action)?)? else {
            return refuse(format!("there is no action {:?}", self.action));
        };
        let repair = action.undo.and_then(|it| ron::from_str::<Repair>(&it).ok());
        let (Some(repair), Some(player), Some(realm)) = (repair, action.player, action.realm)
        else {
            return refuse("only a repair that was made can be undone");
        };
        if let Some(other) = action.undone_by.filter(|it| Some(it) != staff.action_id.as_ref()) {
            return refuse(format!("that has been undone already, by {other}"));
        }
        let account = staff.account(&player)?;
        let (patient, what) = (
            Patient::in_realm(staff, account, realm)?,
            format!("undo {} ({})", action.id, action.what),
        );
        let mut preview = Preview::of(staff, &patient, what, &repair, Some(action.at))?;
        preview.is_complete &= staff.store.oldest_move()?.is_none_or(|it| it <= action.at);
        preview.settle(staff, patient, self.confirm, repair, Some(action.id))
    }
}
