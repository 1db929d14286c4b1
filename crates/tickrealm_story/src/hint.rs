//! The effect `Hint`, which shows a player a short piece of advice.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::{Recipients, prelude::*};

/// A piece of advice for the player, in their language. The HUD shows it unless they have turned hints off.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct Hint {
    /// The advice.
    pub text: String,
    /// The same for a touch screen, if that differs.
    pub touch: Option<String>,
    /// The name of a tab to draw attention to, such as `ui.inventory`.
    pub tab: Option<String>,
}

/// Shows the subject a card with a piece of advice, as in `Hint(text: "Click food to eat it.")`. Players can turn hints
/// off.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShowHint {
    /// The advice. It is translated, and may hold terms such as `{name}`.
    text: ContentText,
    /// The advice to show in place of `text` in the layout for touch screens.
    touch: Option<ContentText>,
    /// The name of a tab whose button pulses while the hint shows. The built-in tabs are `ui.inventory`,
    /// `ui.equipment`, `ui.skills`, `ui.journal`, `ui.combat`, `ui.prayers` and `ui.spells`.
    tab: Option<String>,
}

impl Effect for ShowHint {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (player, scope) = (Recipients::Player(plan.subject().id()), plan.scope());
        let (text, touch) = (self.text.fill(&scope), self.touch.as_ref().map(|it| it.fill(&scope)));
        let tab = self.tab.clone();
        // It is translated as it is sent, since a player who has just joined has no language yet.
        let hint = move |catalog: &Catalog| Hint {
            text: catalog.tr(&text),
            touch: touch.as_ref().map(|it| catalog.tr(it)),
            tab: tab.clone(),
        };
        plan.then(move |subject| subject.resource_mut::<Outbox>().in_each_language(player, hint));
        Ok(())
    }

    fn check(&self, check: &mut Check) {
        std::iter::once(&self.text).chain(&self.touch).for_each(|it| it.check(check));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.replicate_message::<Hint>("story.hint").declare_effect::<ShowHint>("Hint");
}
