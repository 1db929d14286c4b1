//! `play` in a real window, on a display of the test's own and with no GPU.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::support::{Home, Running};

/// Only a failing test waits this long. With no GPU, the shaders alone can take a minute.
const PATIENCE: Duration = Duration::from_secs(400);
/// The window is 1280 by 720 at half scale.
const SCREEN: &str = "640x360x24";
/// Neither green nor magenta is in the HUD or the sky in any quantity.
const GAME: &str = r##"(
    grounds: {"grass": (color: "#20c020")},
    terrains: {"field": (seed: 1, origin: (-16, -16), size: (32, 32), bands: [(ground: "grass")])},
    models: {"pawn": (parts: [(shape: Box, size: (1, 2, 1), at: (0, 1, 0), color: "#ff00ff", glows: true)])},
    players: {"player": (name: "Pawn", model: "pawn", start: (0, 0))},
)"##;

/// An Xvfb, which ends when its shell's input does. So it goes even if the test is killed, and the game with it.
struct Display {
    shell: Child,
    name: String,
    picture: PathBuf,
}

impl Display {
    fn start(folder: &Path) -> Self {
        let script = r#"Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 "$0" -fbdir "$1" & exec >&-; read _; kill $!; wait"#;
        let mut command = Command::new("sh");
        command
            .args(["-c", script, SCREEN])
            .arg(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let (mut shell, mut number) = (command.spawn().unwrap(), String::new());
        BufReader::new(shell.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = Self {
            shell,
            name: format!(":{}", number.trim()),
            picture: folder.join("Xvfb_screen0"),
        };
        assert!(!number.is_empty(), "Xvfb did not start; `scripts/test` installs it");
        display
    }

    /// Whether it succeeded.
    fn xdotool(&self, arguments: &str) -> bool {
        let mut command = Command::new("xdotool");
        command.args(arguments.split(' ')).env("DISPLAY", &self.name);
        command.output().expect("`scripts/test` installs xdotool").status.success()
    }

    /// The share of the screen's pixels that `is_wanted`, as red, green and blue.
    fn share(&self, is_wanted: fn([u16; 3]) -> bool) -> f32 {
        // An XWD file: a header of numbers, a palette, and four bytes for each pixel.
        let file = fs::read(&self.picture).unwrap();
        let field =
            |at: usize| u32::from_be_bytes(file[4 * at..][..4].try_into().unwrap()) as usize;
        let pixels = file[field(0) + 12 * field(19)..].chunks_exact(4);
        let wanted = pixels.clone().filter(|it| is_wanted([it[2], it[1], it[0]].map(u16::from)));
        wanted.count() as f32 / pixels.len() as f32
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Waiting closes the shell's input.
        _ = self.shell.wait();
    }
}

/// Where the save has the only character.
fn saved_place(save: &Path) -> Option<(i32, i32)> {
    let sql =
        rusqlite::Connection::open_with_flags(save, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)
            .ok()?;
    let query = "SELECT data FROM state WHERE key = 'tiles.position'";
    let text: String = sql.query_row(query, [], |row| row.get(0)).ok()?;
    let mut numbers = text.trim_matches(['(', ')']).split(',').map(|it| it.parse().unwrap());
    numbers.next().zip(numbers.next())
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver, which `scripts/test` installs"]
fn the_window_draws_the_world_and_a_click_in_it_moves_the_player() {
    let home = Home::new();
    let [game, save, log] = ["game", "save.db", "play.log"].map(|it| home.0.path().join(it));
    fs::create_dir(&game).unwrap();
    fs::write(game.join("game.ron"), GAME).unwrap();
    let display = Display::start(home.0.path());
    let is_ground = |[red, green, blue]: [u16; 3]| green > 20 && 2 * green > 3 * red.max(blue);
    let is_pawn = |[red, green, blue]: [u16; 3]| red.min(blue) > 2 * green + 40;
    assert_eq!((display.share(is_ground), display.share(is_pawn)), (0.0, 0.0));

    let mut command = home.command(&["play", "game", "--db", "save.db"]);
    command
        .env("DISPLAY", &display.name)
        .env_remove("WAYLAND_DISPLAY")
        .env("WINIT_X11_SCALE_FACTOR", "0.5");
    let mut play = Running(command.stderr(File::create(&log).unwrap()).spawn().unwrap());
    let started = Instant::now();
    let mut wait_for = |what: &str, is_done: &dyn Fn() -> bool| {
        while !is_done() {
            let is_hopeful = play.0.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE;
            assert!(is_hopeful, "still no {what}:\n{}", fs::read_to_string(&log).unwrap());
            thread::sleep(Duration::from_millis(500));
        }
    };

    let has_picture = || display.share(is_ground) > 0.3 && display.share(is_pawn) > 0.001;
    wait_for("picture of the ground and the character", &has_picture);
    wait_for("saved character", &|| saved_place(&save).is_some());
    assert_eq!(saved_place(&save), Some((0, 0)));

    // With no window manager, nothing else gives it the focus.
    wait_for("focus", &|| display.xdotool("search --name Tickrealm windowfocus"));
    // A click is lost on a loading screen, so it is made until it counts. East is to the right.
    wait_for("step to the east", &|| {
        assert!(display.xdotool("mousemove 410 190 click 1"));
        saved_place(&save).is_some_and(|(east, _)| east > 0)
    });
    wait_for("picture after the walk", &has_picture);
}
