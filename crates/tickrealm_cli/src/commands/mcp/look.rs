//! The lists in replies: things nearby, carried items, and what can be done.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde_json::{Map, Value};
use tickrealm::{content::GameJson, core::DeclaredActions, prelude::*};

use super::{
    marking::{Marker, plain},
    offers::{self, Offers},
    powers,
    state::{self, State, covers},
};
use crate::commands::agent::view;

const MAX_CHOICES: usize = 40;
/// Components of other entities that their line tells of, or that add nothing to it.
const HIDDEN: [&str; 10] = [
    "core.",
    "content.",
    "tiles.",
    "art.",
    "net.",
    "physics.",
    "items.",
    "combat.level",
    "combat.zone",
    "social.furniture",
];
/// Actions that tools and offers already lead to.
const OFFERED: [&str; 18] = [
    "tiles.walk",
    "tiles.interact",
    "tiles.close_screen",
    "items.",
    "skills.make",
    "story.respond",
    "story.track_quest",
    "screens.press",
    "online.say",
    "instances.leave",
    "art.restyle",
    "social.party",
    "social.house",
    "social.duel",
    "social.guild",
    "social.mail",
    "social.market",
    "social.leaderboard",
];
const EXAMPLES: [(&str, &str); 7] = [
    ("tiles.set_running", "true"),
    ("tiles.follow", "ID"),
    ("combat.choose", r#"{"Style":1} or {"Cast":"SPELL"} or {"Retaliate":false}"#),
    ("combat.set_prayer", r#"["PRAYER",true]"#),
    ("abilities.use", r#"{"ability":"ABILITY","target":{"Tile":[2,3]}}"#),
    ("online.contact", r#"{"Befriend":"NAME"} or {"Ignore":"NAME"} or {"Forget":"NAME"}"#),
    ("online.hop", r#""WORLD""#),
];

/// What the character sees at one moment.
pub(super) struct Sight<'w> {
    pub(super) world: &'w World,
    pub(super) me: EntityRef<'w>,
    pub(super) components: Map<String, Value>,
    pub(super) marker: Marker<'w>,
}

pub(super) fn holds(line: &str, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|it| line.to_lowercase().contains(&it.to_lowercase()))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn label(offer: &Value) -> &str {
    offer["label"].as_str().unwrap_or_default()
}

fn labels(offers: &[Value]) -> String {
    offers.iter().map(label).collect::<Vec<_>>().join(" ")
}

impl<'w> Sight<'w> {
    pub(super) fn new(world: &'w World, me: EntityRef<'w>) -> Self {
        let components = GameJson::new(world).components(me);
        Self { world, me, marker: Marker::new(world, me, &components), components }
    }

    fn content(&self) -> &'w Content {
        self.world.resource()
    }

    pub(super) fn state(&self) -> State {
        state::state(self.content(), self.me, &self.components, &self.marker)
    }

    /// Where the character is, and its health.
    pub(super) fn status(&self) -> String {
        let mut line = "You".to_owned();
        if let Some(tile) = self.me.get::<Position>().map(|it| it.tile()) {
            line += &format!(": at ({},{})", tile.x, tile.z);
            line.extend((tile.floor != 0).then(|| format!(" on floor {}", tile.floor)));
            let regions = Region::all_at(self.content(), tile);
            line.extend(regions.map(|it| format!(", in {}", plain(&it.1.name))));
        }
        line.extend(self.me.get().map(|it: &Health| format!(", health {}/{}", it.current, it.max)));
        line
    }

    pub(super) fn details(&self) -> Vec<String> {
        let lines = state::details(&self.components, &self.marker).into_iter();
        let places = self.content().iter::<Region>().map(|(_, Region { name, from, to, .. })| {
            let floor =
                if from.floor == 0 { String::new() } else { format!(" floor {}", from.floor) };
            format!("{} ({},{}) to ({},{}){floor}", plain(name), from.x, from.z, to.0, to.1)
        });
        let places = format!("Places: {}", places.collect::<Vec<_>>().join("; "));
        lines.map(|(name, it)| format!("{name}: {it}")).chain([places]).collect()
    }

    /// The things in view, nearest first. Without `wanted`, only the nearest of each kind has a line.
    pub(super) fn things(
        &self,
        offers: &mut Offers,
        wanted: Option<&str>,
        limit: usize,
    ) -> Vec<String> {
        let view = view::describe(self.world, self.me, usize::MAX);
        let (mut kinds, mut found) = (BTreeMap::new(), Vec::<(&Value, usize)>::new());
        for thing in list(&view["entities"]) {
            let kind = format!("{} {}", thing["name"], labels(list(&thing["offers"])));
            if !holds(&kind, wanted) {
                continue;
            }
            let index = *kinds.entry(kind).or_insert(found.len());
            match found.get_mut(index).filter(|_| wanted.is_none()) {
                Some((_, others)) => *others += 1,
                None => found.push((thing, 0)),
            }
        }
        let more = found.len().saturating_sub(limit);
        let lines = found.into_iter().take(limit).filter_map(|(thing, others)| {
            let mut line = self.thing(offers, thing, wanted.is_some())?;
            line.extend((others > 0).then(|| format!(" (+{others} further off)")));
            Some(line)
        });
        lines.chain((more > 0).then(|| format!("(+{more} more: use `find`)"))).collect()
    }

    fn thing(&self, offers: &mut Offers, thing: &Value, is_examined: bool) -> Option<String> {
        let id = serde_json::from_value::<EntityId>(thing["id"].clone()).ok()?;
        let entity = self.world.entity(self.world.resource::<EntityIndex>().get(id)?);
        let kind = if entity.contains::<Player>() { "Player " } else { "" };
        let mut line = format!("#{} {kind}{}", thing["id"], self.marker.name_of(entity));
        let components = thing["components"].as_object()?;
        let count = thing["components"]["items.pile"]["slots"][0]["count"].as_u64();
        line.extend(count.filter(|&it| it > 1).map(|it| format!(" x{it}")));
        line.extend(entity.get::<Position>().map(|at| format!(" ({},{})", at.x, at.z)));
        line.extend(components.get("combat.level").map(|it| format!(" level {it}")));
        line.extend(entity.get().map(|it: &Health| format!(" health {}/{}", it.current, it.max)));
        let is_wanted = |name: &str| !HIDDEN.iter().any(|it| covers(it, name));
        let others = state::others(components, &self.marker, is_wanted);
        line.extend(others.iter().map(|(name, it)| format!(" {name}={it}")));
        let blueprint = entity.get().and_then(|it: &FromBlueprint| self.content().get(it.0));
        let examine = blueprint.map(|it: &Blueprint| &it.examine).filter(|it| !it.is_empty());
        line.extend(examine.filter(|_| is_examined).map(|it| format!(" \"{}\"", plain(it))));
        Some(line + &self.inline(offers, list(&thing["offers"])))
    }

    fn inline(&self, offers: &mut Offers, all: &[Value]) -> String {
        all.iter()
            .map(|it| format!(" {}", offers.show(it, &plain(label(it)), &self.marker)))
            .collect()
    }

    /// The choices of the conversation or the screens that are showing.
    pub(super) fn open_choices(&self) -> Vec<Value> {
        // What a social screen offers is told from the standing offers by whether that screen is open.
        let is_open = |plugin: &str| {
            let is_its_screen = |it: &String| it.starts_with(plugin) && it.ends_with("_screen");
            self.components.keys().any(is_its_screen)
        };
        let is_choice = |offer: &Value| match offer["action"].as_str().unwrap_or_default() {
            "abilities.use" | "instances.leave" | "online.say" => false,
            action => !action.starts_with("social.") || is_open(action),
        };
        view::screen_offers(self.world, self.me).into_iter().filter(is_choice).collect()
    }

    /// One line for each of `all` whose label holds `wanted`.
    pub(super) fn choices(
        &self,
        offers: &mut Offers,
        all: &[Value],
        wanted: Option<&str>,
    ) -> Vec<String> {
        let found: Vec<_> = all.iter().filter(|it| holds(label(it), wanted)).collect();
        let more = found.len().saturating_sub(MAX_CHOICES);
        let lines = found.into_iter().take(MAX_CHOICES).map(|offer| {
            let price = offers::price(self.content(), self.me, offer).unwrap_or_default();
            offers.show(offer, &(self.marker.quoted(label(offer)) + &price), &self.marker)
        });
        lines
            .chain((more > 0).then(|| format!("(+{more} more: use `list_actions` with `find`)")))
            .collect()
    }

    /// Everything that is about no carried item and no thing nearby.
    pub(super) fn own_offers(&self) -> Vec<Value> {
        let mut all = view::screen_offers(self.world, self.me);
        all.extend(offers::undoing_offers(self.world, self.me));
        all
    }

    /// A line for each kind of item in the pack, with the offers of its first stack.
    pub(super) fn items(&self, offers: &mut Offers, wanted: Option<&str>) -> Vec<String> {
        let view = view::describe(self.world, self.me, 0);
        let stacks = list(&view["inventory"]);
        let is_alike =
            |a: &Value, b: &Value| ["item", "noted", "properties"].iter().all(|it| a[it] == b[it]);
        let line = |stack: &Value| {
            let mut alike = stacks.iter().filter(|it| is_alike(it, stack)).peekable();
            alike.peek().filter(|first| first["slot"] == stack["slot"])?;
            let total: u64 = alike.filter_map(|it| it["count"].as_u64()).sum();
            let (slot, count) = (stack["slot"].as_u64()? as usize, total.try_into().ok()?);
            let mut all = list(&stack["offers"]).to_vec();
            all.extend(offers::screen_offer(self.world, self.me, slot, count));
            let mut line = state::amount(stack["name"].as_str()?, total, stack["noted"] == true);
            holds(&format!("{line} {}", labels(&all)), wanted).then_some(())?;
            line.extend(stack.get("properties").map(|it| format!(" {}", self.marker.data(it))));
            Some(line + &self.inline(offers, &all))
        };
        stacks.iter().filter_map(line).collect()
    }

    /// The actions that no offer leads to, among them those of a game's own plugins.
    pub(super) fn other_actions(&self, wanted: Option<&str>) -> Vec<String> {
        let declared = self.world.resource::<DeclaredActions>();
        let is_listed = |name: &&str| {
            !OFFERED.iter().any(|it| covers(it, name))
                && powers::check_action(self.world, name).is_ok()
        };
        let line = |name: &str| {
            let mut line = format!("{name}: {}", declared.description(name).unwrap_or_default());
            let example = EXAMPLES.iter().find(|it| it.0 == name);
            line.extend(example.map(|it| format!(" args: {}", it.1)));
            line
        };
        declared.names().filter(is_listed).map(line).filter(|it| holds(it, wanted)).collect()
    }
}
