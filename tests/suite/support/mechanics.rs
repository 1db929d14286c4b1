//! What a player does with abilities and screens, and sees of statuses and of their items' data.

use tickrealm::{
    content::{Stats, review},
    mechanics::{AbilityBar, ContentScreen, ScreenView, ShownPools, ShownScreens, Widget},
};

use super::*;

impl TestGame {
    #[track_caller]
    pub(crate) fn ability(&self, id: &str, target: AbilityTarget) -> UseAbility {
        UseAbility::new(self.id(id), target)
    }

    /// Uses an ability of the bar that needs no target.
    #[track_caller]
    pub(crate) fn cast(&mut self, client: TestClient, id: &str) {
        self.send(client, self.ability(id, AbilityTarget::None));
    }

    #[track_caller]
    pub(crate) fn cast_on(&mut self, client: TestClient, id: &str, target: EntityId) {
        self.send(client, self.ability(id, AbilityTarget::Entity(target)));
    }

    pub(crate) fn bar(&self, client: TestClient) -> Vec<&str> {
        let content = self.client(client).resource::<Content>();
        let entries = self.replica(client).get::<AbilityBar>().into_iter().flat_map(|it| it.iter());
        entries.map(|it| content.id_text(it.ability)).collect()
    }

    #[track_caller]
    pub(crate) fn pool(&self, client: TestClient, id: &str) -> u32 {
        let mut pools = self.seen::<ShownPools>(client).iter();
        pools.find(|it| it.pool == self.id(id)).expect("the pool is shown").current
    }

    #[track_caller]
    pub(crate) fn stat(&self, client: TestClient, id: &str) -> f32 {
        let mut stats = self.replica(client).get::<Stats>().into_iter().flat_map(|it| it.iter());
        stats.find(|it| it.0 == self.id(id)).map_or(0.0, |it| it.1)
    }

    /// How many stacks of a status the server has on `bearer`.
    #[track_caller]
    pub(crate) fn stacks(&self, bearer: EntityId, id: &str) -> u32 {
        let status = self.id(id);
        self.on_server::<Statuses>(bearer).and_then(|it| it.find(status)).map_or(0, |it| it.stacks)
    }

    #[track_caller]
    pub(crate) fn bears(&self, client: TestClient, id: &str) -> bool {
        self.replica(client).get::<Statuses>().is_some_and(|it| it.find(self.id(id)).is_some())
    }

    #[track_caller]
    pub(crate) fn health_of(&self, id: EntityId) -> u32 {
        self.on_server::<Health>(id).expect("it has health").current
    }

    /// A number that the server keeps on the player.
    pub(crate) fn value(&self, client: TestClient, key: &str) -> f64 {
        let stored = self.on_server::<KeyValues>(self.id_of(client)).and_then(|it| it.get(key));
        FormulaValue::from(stored.cloned()).number()
    }

    /// What the tooltips of the carried items of one kind say of their data.
    #[track_caller]
    pub(crate) fn described(&self, client: TestClient, item: &str) -> Vec<String> {
        let (bag, item) = (self.seen::<Inventory>(client), self.id(item));
        let describe = |slot| {
            let data = bag.data(slot).cloned().unwrap_or_default();
            let lines = data.describe(item, self.client(client).resource());
            lines.iter().map(Phrase::untranslated).collect::<Vec<_>>().join(", ")
        };
        bag.iter().filter(|it| it.1.item == item).map(|it| describe(it.0)).collect()
    }

    fn screens(&self, client: TestClient) -> impl Iterator<Item = &ScreenView> {
        let me = self.replica(client);
        let shown = me.get::<ShownScreens>().into_iter().flat_map(|it| it.iter());
        me.get::<ContentScreen>().map(|it| &**it).into_iter().chain(shown)
    }

    /// The texts and bars of the player's screens.
    pub(crate) fn screen_lines(&self, client: TestClient) -> Vec<String> {
        let line = |widget: &Widget| match widget {
            Widget::Text(text) | Widget::Heading(text) => Some(text.clone()),
            Widget::Bar { label, value, max, .. } => Some(format!("{label} {value}/{max}")),
            _ => None,
        };
        self.screens(client).flat_map(|it| it.rows.iter().flatten()).filter_map(line).collect()
    }

    /// The press of the button with this label, if it is on offer.
    pub(crate) fn button(&self, client: TestClient, text: &str) -> Option<PressButton> {
        self.screens(client).find_map(|view| {
            view.rows.iter().flatten().find_map(|widget| match widget {
                Widget::Button { label, button } if label == text => {
                    Some(PressButton::new(view, (*button)?))
                }
                _ => None,
            })
        })
    }

    #[track_caller]
    pub(crate) fn press(&mut self, client: TestClient, text: &str, fields: &[(&str, &str)]) {
        let mut press = self.button(client, text).expect("the button is on offer");
        press
            .fields
            .extend(fields.iter().map(|&(name, typed)| (name.to_owned(), typed.to_owned())));
        self.send(client, press);
    }

    /// What `tickrealm check` would report of the game.
    pub(crate) fn findings(&self) -> Vec<String> {
        review(self.server()).into_values().flatten().map(|it| it.to_string()).collect()
    }

    /// Cuts the link, and waits until the character has left.
    #[track_caller]
    pub(crate) fn log_out(&mut self, client: TestClient) {
        let id = self.id_of(client);
        self.disconnect(client);
        self.until(150, |game| game.on_server::<Player>(id).is_none());
    }
}
