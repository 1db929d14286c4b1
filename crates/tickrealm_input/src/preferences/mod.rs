//! The player's preferences on this machine. Each resource is saved in its own RON file.

#[cfg(not(target_family = "wasm"))]
mod files;
#[cfg(target_family = "wasm")]
mod local_storage;

use std::{
    io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use ron::{Value, extensions::Extensions, ser::PrettyConfig};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickrealm_content::decode_text;
use tickrealm_core::prelude::*;

#[cfg(not(target_family = "wasm"))]
use self::files as storage;
#[cfg(target_family = "wasm")]
use self::local_storage as storage;

const MAX_BYTES: u64 = 1 << 20;
/// The most unknown fields that one warning lists.
const MAX_NAMES: usize = 10;

/// The folder of the preference files, or `None` to save nothing. The default is `preferences` in the user's folder.
/// In a browser the paths are keys of its local storage.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
pub struct PreferencesFolder(pub Option<PathBuf>);

impl Default for PreferencesFolder {
    fn default() -> Self {
        Self(storage::user_folder().map(|folder| folder.join("preferences")))
    }
}

/// Saves a client's resources between runs.
pub trait DeclarePreferences {
    /// Adds the resource `R`, reads it from `NAME.ron` at launch, and writes it there whenever it changes.
    ///
    /// A file that cannot be read is renamed to `NAME.broken.ron`, and the player is told why. They are also
    /// told of fields that `R` does not know. Those stay in the file until the resource changes.
    ///
    /// All games on a machine share the folder, whichever release they are built on. So start `name` with
    /// your game's, and give `R` `#[serde(default)]` and no `deny_unknown_fields`.
    fn declare_preferences<R>(&mut self, name: &'static str) -> &mut Self
    where
        R: Resource + Clone + Default + PartialEq + Serialize + DeserializeOwned;
}

/// The value as it was last loaded or saved, to detect real changes.
#[derive(Resource)]
struct LastSaved<R>(R);

impl DeclarePreferences for App {
    fn declare_preferences<R>(&mut self, name: &'static str) -> &mut Self
    where
        R: Resource + Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let file =
            move |folder: &PreferencesFolder| Some(folder.0.as_ref()?.join(format!("{name}.ron")));
        let load = move |world: &mut World| {
            if let Some(path) = file(world.resource()).filter(|path| storage::exists(path)) {
                match read::<R>(&path) {
                    Ok((value, text)) => {
                        if let Some(warning) = unknown_fields_warning(&path, &text, &value) {
                            warn_player(world, warning);
                        }
                        world.insert_resource(value);
                    }
                    Err(error) => warn_player(world, rename_broken_file(&path, error)),
                }
            }
            world.insert_resource(LastSaved(world.resource::<R>().clone()));
        };
        let save = move |mut commands: Commands,
                         value: Res<R>,
                         kept: Res<LastSaved<R>>,
                         folder: Res<PreferencesFolder>| {
            if let Some(path) = file(&folder).filter(|_| value.is_changed() && *value != kept.0) {
                commands.insert_resource(LastSaved(value.clone()));
                if let Err(error) = write(&path, &*value, &kept.0) {
                    let text = phrase!(
                        "{path} cannot be written: {error}",
                        path = path.display().to_string(),
                        error = error.to_string()
                    );
                    commands.queue(move |world: &mut World| warn_player(world, text));
                }
            }
        };
        let loads = SystemSpec::once(
            format!("preferences.load_{name}"),
            "Loads the preferences from their file.",
        )
        .in_stage(LaunchStage::Content);
        let saves = SystemSpec::frame(
            Phase::PostRender,
            format!("preferences.save_{name}"),
            "Saves the preferences when they change.",
        );
        self.init_resource::<PreferencesFolder>()
            .init_resource::<R>()
            .declare_system(loads.only_on(Role::Client), load)
            .declare_system(saves.only_on(Role::Client), save)
    }
}

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES)
}

/// Returns the parsed value and the text of the file.
fn read<R: DeserializeOwned>(path: &Path) -> Result<(R, String), Phrase> {
    let bytes = storage::read(path).map_err(|error| Phrase::verbatim(error.to_string()))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(phrase!("it is over 1 MiB"));
    }
    let text = decode_text(&bytes).map_err(|error| Phrase::verbatim(error.to_string()))?;
    let value = options().from_str(&text).map_err(|error| Phrase::verbatim(error.to_string()))?;
    Ok((value, text))
}

/// Any RON value. A `Value` keeps a bare identifier, such as the map key `Jump`, only when it is parsed through
/// an untagged enum.
#[derive(Deserialize)]
#[serde(untagged)]
enum AnyRon {
    Value(Value),
}

/// Warns of fields that `text` has and `value` lacks. They are typos, or settings of a later release.
fn unknown_fields_warning(path: &Path, text: &str, value: &impl Serialize) -> Option<Phrase> {
    let parse = |text: &str| options().from_str::<AnyRon>(text).ok().map(|AnyRon::Value(it)| it);
    let mut names = Vec::new();
    list_unknown_fields(&parse(text)?, &parse(&options().to_string(value).ok()?)?, "", &mut names);
    let warning = match names.len() {
        0 => return None,
        1..=MAX_NAMES => {
            phrase!("{path} has what this game does not know, and passes over: {names}.")
        }
        _ => {
            phrase!("{path} has what this game does not know, and passes over: {names}, and more.")
        }
    };
    names.truncate(MAX_NAMES);
    Some(warning.with("path", path.display().to_string()).with("names", names.join(", ")))
}

fn list_unknown_fields(written: &Value, kept: &Value, prefix: &str, names: &mut Vec<String>) {
    let Value::Map(fields) = written else { return };
    for (key, value) in fields.iter() {
        let Value::String(name) = key else { continue };
        let counterpart = if let Value::Map(kept) = kept { kept.get(key) } else { None };
        match counterpart {
            Some(kept) => list_unknown_fields(value, kept, &format!("{prefix}{name}."), names),
            // A type may skip `None` fields when serializing, so these do not count as unknown.
            None if matches!(value, Value::Option(None)) => {}
            None => names.push(format!("`{prefix}{name}`")),
        }
    }
}

/// If the old file is not exactly `before` serialized, as when it has comments or another game's settings, it is backed
/// up first.
fn write<R: Serialize>(path: &Path, value: &R, before: &R) -> io::Result<()> {
    let text = |value| {
        let text = options().to_string_pretty(value, PrettyConfig::new().depth_limit(1));
        text.map(|it| it + "\n").map_err(io::Error::other)
    };
    if storage::exists(path) && storage::read(path)? != text(before)?.as_bytes() {
        storage::copy(path, &unused_path(path, "old"))?;
    }
    storage::write(path, &text(value)?)
}

/// A free file name, such as `bindings.old.ron`, or `bindings.old-2.ron` if that is taken.
fn unused_path(path: &Path, word: &str) -> PathBuf {
    let (mut unused, mut number) = (path.with_extension(format!("{word}.ron")), 1);
    while storage::exists(&unused) {
        number += 1;
        unused = path.with_extension(format!("{word}-{number}.ron"));
    }
    unused
}

fn rename_broken_file(path: &Path, error: Phrase) -> Phrase {
    let renamed = unused_path(path, "broken");
    let warning = match storage::rename(path, &renamed) {
        Ok(()) => phrase!(
            "{path} cannot be read: {error}. It is kept as {renamed}.",
            renamed = renamed.display().to_string()
        ),
        Err(_) => phrase!("{path} cannot be read: {error}."),
    };
    warning.with("path", path.display().to_string()).with("error", error)
}

fn warn_player(world: &mut World, text: Phrase) {
    warn!("{}", printable(&text.untranslated()));
    let text = world.resource::<Catalog>().tr(text);
    world.write_message(Notice(printable(&text)));
}
