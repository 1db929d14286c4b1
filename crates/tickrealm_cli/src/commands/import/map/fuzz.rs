//! A damaged map is refused, or becomes a game that loads. It never panics.

#[path = "../../../../../../tests/suite/support/fuzz.rs"]
mod rounds;

use std::{fs, sync::Arc};

use tickrealm::{core::Dice, prelude::GamePlugins};

use self::rounds::{Rounds, garble};
use super::*;

macro_rules! corpus {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../../tests/maps/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    corpus!["yard.tmx", "wilds.tmx", "yard.tmj", "rocks.tsx", "well.tx"];

#[test]
fn fuzz_a_damaged_tiled_map_is_refused_or_imported() {
    let factory =
        GameFactory(Arc::new(|app, content| _ = app.add_plugins(GamePlugins::new(content))));
    let home = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(home.path().join(name), bytes).unwrap();
    let import = |name: &str, is_committed: bool| -> Result {
        let map = if name.contains(".tm") { name } else { FILES[0].0 };
        let to =
            Destination { folder: home.path().join("game"), id: None, force: false, json: false };
        let import = ImportMap { file: home.path().join(map), project: None, to };
        let (staged, ..) = import.convert(&factory)?;
        let committed = is_committed.then(|| staged.commit(&import.to, &factory)).transpose();
        _ = fs::remove_dir_all(&import.to.folder);
        committed.map(drop)
    };
    FILES.iter().for_each(|(name, text)| write(name, text.as_bytes()));
    FILES[..3].iter().for_each(|(name, _)| import(name, true).unwrap());

    let mut outcomes = [0; 2];
    for mut dice in Rounds::at_least(300) {
        let ((name, text), (_, other)) = (dice.pick(&FILES).unwrap(), dice.pick(&FILES).unwrap());
        write(name, &garble(text, other, &mut dice));
        outcomes[usize::from(import(name, dice.chance(1, 25)).is_err())] += 1;
        write(name, text.as_bytes());
    }
    assert!(outcomes.iter().all(|&it| it >= 30), "imported and refused: {outcomes:?}");
}
