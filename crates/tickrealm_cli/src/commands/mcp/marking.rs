//! Sets what players wrote apart from what the game and this program say.
//!
//! Players' text goes in «guillemets», and the game's in "quotes". Neither can hold a closing mark or a line break, so
//! neither can pass for anything else.

use std::{collections::BTreeSet, sync::LazyLock};

use bevy::prelude::*;
use regex::Regex;
use serde_json::{Map, Value};
use tickrealm::{content::Template, core::placeholders, prelude::*};

/// The fields of the engine's components under which players' names are found, as values or as keys. `Text` is a
/// property of an item.
const NAME_FIELDS: [&str; 15] = [
    "name",
    "from",
    "tag",
    "guild",
    "host",
    "guests",
    "challenger",
    "opponent_name",
    "player",
    "invitations",
    "rows",
    "friends",
    "friends_online",
    "ignored",
    "Text",
];
const MAPS_BY_NAME: [&str; 3] = ["friends", "friends_online", "ignored"];
/// Fields that only the server fills.
const SERVER_FIELDS: [&str; 4] = ["world", "worlds", "step", "board"];
/// The placeholders of the engine's sentences that players' text goes into.
const PLAYERS_PLACEHOLDERS: [&str; 4] = ["player", "partner", "guild", "text"];

/// The server sends finished sentences. These match them, and capture what players wrote.
static SENTENCES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let phrases = Template::engine().phrases();
    let sources = phrases.flat_map(|it| [Some(it.source()), it.plural()].map(|it| pattern(it?)));
    sources.flatten().collect()
});

fn pattern(source: &str) -> Option<Regex> {
    // With `{name}` a sentence is one that the HUD puts together, and it would match nearly anything.
    if !placeholders(source).any(|it| PLAYERS_PLACEHOLDERS.contains(&it.1))
        || source.contains("{name}")
    {
        return None;
    }
    let (mut pattern, mut end) = ("(?s)^".to_owned(), 0);
    for (range, name) in placeholders(source) {
        pattern += &regex::escape(&source[end..range.start]);
        pattern += if PLAYERS_PLACEHOLDERS.contains(&name) { "(.+)" } else { ".+" };
        end = range.end;
    }
    Regex::new(&format!("{pattern}{}$", regex::escape(&source[end..]))).ok()
}

/// `text` on one line, with no invisible characters and nothing that looks like a mark.
pub(super) fn plain(text: &str) -> String {
    let replace = |character| match character {
        '«' | '‹' | '《' | '〈' | '≪' | '⟪' | '❮' => '(',
        '»' | '›' | '》' | '〉' | '≫' | '⟫' | '❯' => ')',
        '"' | '“' | '”' | '＂' => '\'',
        '\u{200B}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}' => '\u{FFFD}',
        other => other,
    };
    printable(&text.replace('\n', " ")).chars().map(replace).collect()
}

/// Marks `text` as a player's.
pub(super) fn theirs(text: &str) -> String {
    format!("«{}»", plain(text))
}

/// Takes the marks off a name that an agent has copied from a reply.
pub(super) fn unmarked(text: &str) -> &str {
    text.strip_prefix('«').and_then(|it| it.strip_suffix('»')).unwrap_or(text)
}

/// `value` with each text and key replaced. `replace` also gets the field that it is under, and whether it is a key.
pub(super) fn map_texts(
    value: &Value,
    field: &str,
    replace: &mut impl FnMut(&str, &str, bool) -> String,
) -> Value {
    match value {
        Value::String(text) => replace(text, field, false).into(),
        Value::Array(all) => all.iter().map(|it| map_texts(it, field, replace)).collect(),
        Value::Object(all) => {
            let entry =
                |(key, it): (&String, _)| (replace(key, field, true), map_texts(it, key, replace));
            Value::Object(all.iter().map(entry).collect())
        }
        other => other.clone(),
    }
}

fn is_identifier(text: &str) -> bool {
    text.len() <= 40 && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '.'))
}

fn is_name(field: &str, is_key: bool) -> bool {
    if is_key { MAPS_BY_NAME.contains(&field) } else { NAME_FIELDS.contains(&field) }
}

/// Finds players' text, by what a client knows at one moment.
pub(super) struct Marker<'w> {
    content: &'w Content,
    /// Those of the players in view, and those in the character's party, guild, mail and the like.
    names: BTreeSet<String>,
}

impl<'w> Marker<'w> {
    /// `components` are those of the character `me`.
    pub(super) fn new(world: &'w World, me: EntityRef, components: &Map<String, Value>) -> Self {
        let mut players = world.try_query_filtered::<&Name, With<Player>>();
        let in_view = players.iter_mut().flat_map(|it| it.iter(world));
        let mut names: BTreeSet<_> = in_view.map(Name::to_string).collect();
        // Screens hold the game's texts under the same fields.
        for (_, value) in components.iter().filter(|it| !it.0.starts_with("screens.")) {
            map_texts(value, "", &mut |text, field, is_key| {
                names.extend(is_name(field, is_key).then(|| text.to_owned()));
                String::new()
            });
        }
        let own = me.get::<Name>().map_or("", Name::as_str);
        names.retain(|it| !it.is_empty() && it != own);
        Self { content: world.resource(), names }
    }

    /// A text of the game's in quotes, with what players wrote marked within it.
    pub(super) fn quoted(&self, text: &str) -> String {
        format!("\"{}\"", self.within(text))
    }

    fn within(&self, text: &str) -> String {
        // A name can be chosen so that two sentences match, so all matches count.
        let matches: Vec<_> = SENTENCES.iter().filter_map(|it| it.captures(text)).collect();
        let captured = matches.iter().flat_map(|it| it.iter().skip(1).flatten());
        let known = self.names.iter().flat_map(|name| text.match_indices(name.as_str()));
        let known = known.map(|(start, name)| start..start + name.len()).filter(|it| {
            !text[..it.start].ends_with(char::is_alphanumeric)
                && !text[it.end..].starts_with(char::is_alphanumeric)
        });
        let mut is_theirs = vec![false; text.len()];
        captured.map(|it| it.range()).chain(known).for_each(|range| is_theirs[range].fill(true));

        let (mut marked, mut start) = (String::new(), 0);
        for run in is_theirs.chunk_by(PartialEq::eq) {
            let part = &text[start..start + run.len()];
            marked += &if run[0] { theirs(part) } else { plain(part) };
            start += run.len();
        }
        marked
    }

    pub(super) fn name_of(&self, entity: EntityRef) -> String {
        let name = entity.get::<Name>().map_or("Something", Name::as_str);
        let blueprint = entity.get().and_then(|it: &FromBlueprint| self.content.get(it.0));
        if entity.contains::<Player>() {
            theirs(name)
        } else if blueprint.is_some_and(|it: &Blueprint| it.name == name) {
            plain(name)
        } else {
            self.within(name)
        }
    }

    /// A component or a message of any plugin. Any text in it but an id of the content may be a player's.
    pub(super) fn data(&self, value: &Value) -> Value {
        let mut ids = None;
        map_texts(value, "", &mut |text, field, is_key| {
            let mut is_id = || {
                let all = ids.get_or_insert_with(|| self.content.all_ids().collect::<Vec<_>>());
                all.iter().any(|it| it.1.binary_search(&text).is_ok())
            };
            let is_servers =
                if is_key { is_identifier(text) } else { SERVER_FIELDS.contains(&field) };
            if !is_name(field, is_key) && (is_key || field != "text") && (is_servers || is_id()) {
                plain(text)
            } else {
                theirs(text)
            }
        })
    }

    /// The arguments of an offer, which are mostly ids and the names of variants.
    pub(super) fn arguments(&self, value: &Value) -> Value {
        map_texts(value, "", &mut |text, _, is_key| {
            let is_servers = is_identifier(text) && (is_key || !self.names.contains(text));
            if is_servers { text.to_owned() } else { theirs(text) }
        })
    }
}
