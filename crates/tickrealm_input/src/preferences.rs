//! What a player has set on this machine, each part in a RON file of its own.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use ron::{Value, extensions::Extensions, ser::PrettyConfig};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickrealm_content::decode_text;
use tickrealm_core::{prelude::*, user_folder};

const MOST_BYTES: u64 = 1 << 20;
/// In a warning of what is passed over.
const MOST_NAMES: usize = 10;

/// Where preferences are kept; with `None` they are not. The default is `preferences` in the user's folder.
#[derive(Resource, Clone, Debug)]
pub struct PreferencesFolder(pub Option<PathBuf>);

impl Default for PreferencesFolder {
    fn default() -> Self {
        Self(user_folder().map(|folder| folder.join("preferences")))
    }
}

/// Keeps a client's resources from one run to the next.
pub trait DeclarePreferences {
    /// Adds the resource `R`, reads it from `NAME.ron` at launch, and writes it there whenever it differs.
    ///
    /// A file that cannot be read is renamed to `NAME.broken.ron`, and the player is told why. They are
    /// also told of fields that `R` passes over, which stay in the file until the resource changes.
    ///
    /// All games on a machine share the folder, whichever release they are built on. So start `name` with
    /// your game's, and give `R` `#[serde(default)]` and no `deny_unknown_fields`.
    fn declare_preferences<R>(&mut self, name: &'static str) -> &mut Self
    where
        R: Resource + Clone + Default + PartialEq + Serialize + DeserializeOwned;
}

/// The value that its file holds.
#[derive(Resource)]
struct Kept<R>(R);

impl DeclarePreferences for App {
    fn declare_preferences<R>(&mut self, name: &'static str) -> &mut Self
    where
        R: Resource + Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let file =
            move |folder: &PreferencesFolder| Some(folder.0.as_ref()?.join(format!("{name}.ron")));
        let load = move |world: &mut World| {
            if let Some(path) = file(world.resource()).filter(|path| path.exists()) {
                match read::<R>(&path) {
                    Ok((value, text)) => {
                        if let Some(warning) = passed_over(&path, &text, &value) {
                            world.write_message(warning);
                        }
                        world.insert_resource(value);
                    }
                    Err(error) => _ = world.write_message(set_aside(&path, &error)),
                }
            }
            world.insert_resource(Kept(world.resource::<R>().clone()));
        };
        let save = move |mut commands: Commands,
                         value: Res<R>,
                         kept: Res<Kept<R>>,
                         folder: Res<PreferencesFolder>| {
            if let Some(path) = file(&folder).filter(|_| value.is_changed() && *value != kept.0) {
                commands.insert_resource(Kept(value.clone()));
                if let Err(error) = write(&path, &*value, &kept.0) {
                    commands.write_message(complain(format!(
                        "{} cannot be written: {error}",
                        path.display()
                    )));
                }
            }
        };
        let loads =
            SystemSpec::once(format!("preferences.load_{name}"), "Reads what the player has set.");
        let saves = SystemSpec::frame(
            Phase::PostRender,
            format!("preferences.save_{name}"),
            "Writes what the player changes.",
        );
        self.init_resource::<PreferencesFolder>()
            .init_resource::<R>()
            .declare_system(loads.only_on(Role::Client).priority(-100), load)
            .declare_system(saves.only_on(Role::Client), save)
    }
}

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES)
}

/// The value, and the text that it is from.
fn read<R: DeserializeOwned>(path: &Path) -> Result<(R, String), String> {
    let mut bytes = Vec::new();
    let file =
        fs::File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if file.map_err(|error| error.to_string())? as u64 > MOST_BYTES {
        return Err("it is over 1 MiB".to_owned());
    }
    let text = decode_text(&bytes).map_err(|error| error.to_string())?;
    let value = options().from_str(&text).map_err(|error| error.to_string())?;
    Ok((value, text))
}

/// Any RON. Only by way of an untagged enum does a `Value` keep a bare name, such as the key `Jump`.
#[derive(Deserialize)]
#[serde(untagged)]
enum AnyRon {
    Value(Value),
}

/// Names what `text` has and `value` lacks: slips of the pen, or settings of a later release.
fn passed_over(path: &Path, text: &str, value: &impl Serialize) -> Option<Notice> {
    let parse = |text: &str| options().from_str::<AnyRon>(text).ok().map(|AnyRon::Value(it)| it);
    let mut names = Vec::new();
    list_lost(&parse(text)?, &parse(&options().to_string(value).ok()?)?, "", &mut names);
    if names.is_empty() {
        return None;
    } else if names.len() > MOST_NAMES {
        names.truncate(MOST_NAMES);
        names.push("and more".to_owned());
    }
    let (path, names) = (path.display(), names.join(", "));
    Some(complain(format!("{path} has what this game does not know, and passes over: {names}.")))
}

fn list_lost(written: &Value, kept: &Value, prefix: &str, names: &mut Vec<String>) {
    let Value::Map(fields) = written else { return };
    for (key, value) in fields.iter() {
        let Value::String(name) = key else { continue };
        let counterpart = if let Value::Map(kept) = kept { kept.get(key) } else { None };
        match counterpart {
            Some(kept) => list_lost(value, kept, &format!("{prefix}{name}."), names),
            // A type may well leave out what is `None`.
            None if matches!(value, Value::Option(None)) => {}
            None => names.push(format!("`{prefix}{name}`")),
        }
    }
}

/// By way of another file, so that a full disk leaves the old one whole. If that says more than `before`, as
/// with comments or another game's settings, a copy of it is kept.
fn write<R: Serialize>(path: &Path, value: &R, before: &R) -> io::Result<()> {
    let text = |value| {
        let text = options().to_string_pretty(value, PrettyConfig::new().depth_limit(1));
        text.map(|it| it + "\n").map_err(io::Error::other)
    };
    if path.exists() && fs::read(path)? != text(before)?.as_bytes() {
        fs::copy(path, spare_path(path, "old"))?;
    }
    let draft = path.with_extension("new");
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(&draft, text(value)?)?;
    fs::rename(draft, path)
}

/// Such as `bindings.old.ron`, or `bindings.old-2.ron` if that is taken.
fn spare_path(path: &Path, word: &str) -> PathBuf {
    let (mut spare, mut number) = (path.with_extension(format!("{word}.ron")), 1);
    while spare.exists() {
        number += 1;
        spare = path.with_extension(format!("{word}-{number}.ron"));
    }
    spare
}

fn set_aside(path: &Path, error: &str) -> Notice {
    let aside = spare_path(path, "broken");
    let fate = fs::rename(path, &aside).map(|()| format!(" It is kept as {}.", aside.display()));
    complain(format!("{} cannot be read: {error}.{}", path.display(), fate.unwrap_or_default()))
}

fn complain(text: String) -> Notice {
    let text = printable(&text);
    warn!("{text}");
    Notice(text)
}
