use super::*;

#[test]
fn examining_something_tells_its_description() {
    let mut screen = Screen::open(r#"(npcs: {"monk": (name: "Monk", examine: "He is humming.")})"#);
    screen.game.spawn("monk", tile(-2, 1));
    screen.ticks(2);
    screen.point_at(tile(-2, 1), 0.15);

    let choices = screen.world().resource::<Choices>().to_vec();
    choices.iter().find(|it| phrase(it) == "Examine Monk").unwrap().take(screen.app.world_mut());
    screen.frames(2);
    assert_eq!(screen.world().resource::<NoticeLog>().iter().next_back(), Some("He is humming."));
}
