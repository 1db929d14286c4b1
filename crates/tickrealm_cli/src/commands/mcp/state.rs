//! The character's own state as titled lines, so that a reply can give just those that have changed.

use bevy::prelude::*;
use serde_json::{Map, Value};
use tickrealm::{
    items::Shop,
    mechanics::{ContentScreen, ScreenView, ShownScreens, Widget},
    online::AccountNotices,
    prelude::*,
    social::PartyView,
};

use super::marking::{Marker, plain, theirs};

/// Components that other lines tell of, or that mean nothing without a picture.
const HIDDEN: [&str; 25] = [
    "core.name",
    "core.visual",
    "core.player",
    "core.health",
    "core.operator",
    "content.blueprint",
    "tiles.",
    "items.inventory",
    "items.equipment",
    "items.shop_screen",
    "items.bank_screen",
    "story.",
    "screens.",
    "skills.recipe_menu",
    "skills.making",
    "social.leaderboards",
    "social.guild_tag",
    "combat.level",
    "abilities.bar",
    "online.in_voice_chat",
    "online.notices",
    "art.",
    "editor.",
    "net.",
    "physics.",
];
/// Components that are shown only when details are asked for.
const DETAILS: [&str; 9] = [
    "core.levels",
    "skills.experience",
    "content.stats",
    "combat.options",
    "items.bank",
    "items.worn_data",
    "online.contacts",
    "online.social_view",
    "social.party",
];

/// Each line with its title.
pub(super) type State = Vec<(String, String)>;

pub(super) fn state(
    content: &Content,
    me: EntityRef,
    components: &Map<String, Value>,
    marker: &Marker,
) -> State {
    let stacks = |it: &Container| goods(content, it.iter().map(|it| it.1));
    let mut lines = State::new();
    lines.extend(me.get::<Inventory>().map(|it| {
        let free = it.capacity() - it.iter().count();
        ("Pack".to_owned(), format!("{} ({free} slots free)", stacks(it)))
    }));
    lines.extend(me.get::<Equipment>().map(|it| ("Worn".to_owned(), stacks(it))));
    lines.extend(me.get().into_iter().flat_map(|it| quests(content, it)));
    lines.extend(me.get().map(|Conversation { speaker, text, .. }| {
        let said = format!("{} says {}", marker.quoted(speaker), marker.quoted(text));
        ("Conversation".to_owned(), said)
    }));
    lines.extend(me.get::<ShopScreen>().and_then(|it| content.get::<Shop>(it.shop)).map(|shop| {
        let currency = Item::name_of(shop.currency, content);
        ("Shop".to_owned(), plain(&format!("{}, with prices in {currency}", shop.name)))
    }));
    let bank = me.get::<BankScreen>().and(me.get::<Bank>());
    lines
        .extend(bank.map(|it| ("Bank".to_owned(), goods(content, it.iter_plain().map(|it| it.1)))));
    let standing = me.get::<ShownScreens>().into_iter().flat_map(|it| it.iter());
    let screens = me.get::<ContentScreen>().map(|it| &**it).into_iter().chain(standing);
    lines.extend(screens.map(|it| screen(content, it, marker)));
    lines.extend(me.get().and_then(party));
    lines.extend(me.get().into_iter().flat_map(notices));
    lines.extend(others(components, marker, |name| {
        !DETAILS.contains(&name) && !HIDDEN.iter().any(|it| covers(it, name))
    }));
    lines
}

pub(super) fn details(components: &Map<String, Value>, marker: &Marker) -> State {
    others(components, marker, |name| DETAILS.contains(&name) || name == "tiles.run_energy")
}

/// A pattern that ends in a dot covers all of a plugin's names.
pub(super) fn covers(pattern: &str, name: &str) -> bool {
    pattern == name || (pattern.ends_with('.') && name.starts_with(pattern))
}

/// The components that `is_wanted` accepts, as short JSON. A game's own come this way.
pub(super) fn others(
    components: &Map<String, Value>,
    marker: &Marker,
    is_wanted: impl Fn(&str) -> bool,
) -> State {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Null => Some((name.clone(), "yes".to_owned())),
        _ => Some((name.clone(), marker.data(&shortened(value)?).to_string())),
    };
    components.iter().filter(|it| is_wanted(it.0)).filter_map(line).collect()
}

/// `value` without the fields that are empty or false. `None` if nothing is left.
fn shortened(value: &Value) -> Option<Value> {
    match value {
        Value::Null | Value::Bool(false) => None,
        Value::Array(all) if all.is_empty() => None,
        Value::Array(all) => {
            Some(all.iter().map(|it| shortened(it).unwrap_or_else(|| it.clone())).collect())
        }
        Value::Object(all) => {
            let is_container = all.contains_key("stacks_everything");
            let is_wanted = |key: &str| !is_container || matches!(key, "slots" | "data");
            let kept = all.iter().filter(|it| is_wanted(it.0));
            let kept: Map<_, _> =
                kept.filter_map(|(key, it)| Some((key.clone(), shortened(it)?))).collect();
            (!kept.is_empty()).then_some(Value::Object(kept))
        }
        other => Some(other.clone()),
    }
}

pub(super) fn amount(name: &str, count: u64, noted: bool) -> String {
    let note = if noted { " (noted)" } else { "" };
    let count = if count == 1 { String::new() } else { format!(" x{count}") };
    format!("{}{note}{count}", plain(name))
}

fn goods(content: &Content, stacks: impl Iterator<Item = Stack>) -> String {
    let mut totals = Vec::<(Stack, u64)>::new();
    for stack in stacks {
        match totals.iter_mut().find(|it| (it.0.item, it.0.noted) == (stack.item, stack.noted)) {
            Some((_, total)) => *total += u64::from(stack.count),
            None => totals.push((stack, stack.count.into())),
        }
    }
    let name = |&(it, total): &(Stack, _)| amount(Item::name_of(it.item, content), total, it.noted);
    let names: Vec<_> = totals.iter().map(name).collect();
    if names.is_empty() { "nothing".to_owned() } else { names.join(", ") }
}

fn notices(AccountNotices { warning, must_rename, .. }: &AccountNotices) -> State {
    let warning = warning.iter().map(|it| ("A moderator warns you", format!("\"{}\"", plain(it))));
    let rename = must_rename.then(|| ("Name", "a moderator has taken yours away".to_owned()));
    warning.chain(rename).map(|(title, text)| (title.to_owned(), text)).collect()
}

/// Where the members are is left to the details, or each of their steps would be news.
fn party(view: &PartyView) -> Option<(String, String)> {
    let members = view.members.iter().map(|it| theirs(&it.name));
    let invitations = view.invitations.iter().map(|it| format!("invited by {}", theirs(it)));
    let parts: Vec<_> = members.chain(invitations).collect();
    (!parts.is_empty()).then(|| ("Party".to_owned(), parts.join(", ")))
}

fn quests(content: &Content, journal: &Journal) -> State {
    let line = |(id, quest): (Id<Quest>, &Quest)| {
        let progress = journal.progress(id)?;
        let text = match (journal.status(id, content), journal.stage(id, content)) {
            (QuestStatus::Completed, _) => "completed".to_owned(),
            (_, None) => {
                format!("hand it in. \"{}\"", plain(quest.hand_in.as_deref().unwrap_or("")))
            }
            (_, Some(stage)) => {
                let goals = stage.goals.iter().enumerate().map(|(index, goal)| {
                    format!("{} ({}/{})", plain(&goal.text), progress.count(index), goal.count)
                });
                format!("{}. \"{}\"", goals.collect::<Vec<_>>().join("; "), plain(&stage.journal))
            }
        };
        Some((format!("Quest {}", plain(&quest.name)), text))
    };
    content.iter::<Quest>().filter_map(line).collect()
}

fn screen(content: &Content, view: &ScreenView, marker: &Marker) -> (String, String) {
    let widget = |widget: &Widget| match widget {
        Widget::Text(text) | Widget::Heading(text) => Some(marker.quoted(text)),
        Widget::Bar { label, value, max, .. } => {
            Some(format!("{} {value}/{max}", marker.quoted(label)))
        }
        Widget::Item { stack, .. } => Some(goods(content, [*stack].into_iter())),
        Widget::Number { name, label, min, max, .. } => {
            Some(format!("field {} {} from {min} to {max}", plain(name), marker.quoted(label)))
        }
        Widget::Field { name, label, longest, .. } => Some(format!(
            "field {} {} of up to {longest} characters",
            plain(name),
            marker.quoted(label)
        )),
        Widget::Button { label, button: None } => {
            Some(format!("{} (disabled)", marker.quoted(label)))
        }
        _ => None,
    };
    let rows =
        view.rows.iter().map(|row| row.iter().filter_map(widget).collect::<Vec<_>>().join(" "));
    let parts: Vec<_> =
        [marker.quoted(&view.title)].into_iter().chain(rows.filter(|it| !it.is_empty())).collect();
    (format!("Screen {}", plain(content.id_text(view.screen))), parts.join(" | "))
}
