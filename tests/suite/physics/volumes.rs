use super::*;

const PLATE: &str = r#"(props: {
    "plate": (name: "Plate", blocks: Nothing, volume: (height: 0.2, enter: [Tell("in")], stay: [Tell("still")], leave: [Tell("out")])),
    "scales": (name: "Scales", blocks: Nothing, size: (2, 2), volume: (anything: true)),
}, npcs: {"cat": (name: "Cat")})"#;

#[derive(Resource, Default)]
struct Visits(Vec<(EntityId, Visit)>);

impl Yard {
    fn watched(content: ContentSource) -> Self {
        let mut yard = Self::of(content, Duration::ZERO);
        yard.server_mut().init_resource::<Visits>();
        yard.server_mut().add_observer(|it: On<Visited>, mut visits: ResMut<Visits>| {
            visits.0.push((it.visitor, it.visit))
        });
        yard
    }

    fn of_walkers() -> Self {
        let walkers = include_str!("yard.ron").replace(", free_movement: ()", "");
        Self::watched(
            ContentSource::default().with_file("yard.ron", walkers).with_file("plate.ron", PLATE),
        )
    }

    fn comings_and_goings(&self, visitor: EntityId) -> Vec<Visit> {
        let visits = self.server().resource::<Visits>().0.iter();
        visits.filter(|it| it.0 == visitor && it.1 != Visit::Stay).map(|it| it.1).collect()
    }

    fn heard(&self) -> Vec<&str> {
        self.client(self.ada).resource::<NoticeLog>().iter().collect()
    }
}

const ONE_VISIT: [Visit; 2] = [Visit::Enter, Visit::Leave];

#[test]
fn a_free_character_enters_once_stays_each_tick_and_leaves_once() {
    let mut yard = Yard::watched(yard(PLATE));
    yard.put("plate", tile(2, 0));
    yard.go(EAST, 13);
    let stays = yard.times_told(yard.ada, "still");
    yard.steps(3 * STEPS_IN_A_TICK);
    assert_eq!(yard.times_told(yard.ada, "still"), stays + 3);

    yard.go(EAST, 20);
    assert_eq!(yard.comings_and_goings(yard.game.id_of(yard.ada)), ONE_VISIT);
    assert_eq!((yard.heard().first(), yard.heard().last()), (Some(&"in"), Some(&"out")));
}

#[test]
fn a_jump_clears_a_low_volume() {
    let mut yard = Yard::watched(yard(PLATE));
    yard.put("plate", tile(3, 0));
    yard.hold(EAST, 12);
    yard.steering().jump = true;
    yard.go(EAST, 25);
    assert!(yard.feet().x > 5.0 && yard.heard().is_empty(), "{:?}", yard.heard());
}

#[test]
fn a_walker_sets_a_volume_off_by_tile_even_when_running_over_it() {
    let mut yard = Yard::of_walkers();
    let ada = yard.ada;
    yard.spawn("plate", tile(3, 0));
    yard.send(ada, SetRunning(true));
    yard.walk(ada, tile(6, 0));
    assert_eq!(yard.heard(), ["in", "out"]);

    yard.teleport(ada, tile(3, 0));
    yard.ticks(2);
    yard.walk(ada, tile(3, 1));
    assert_eq!(yard.heard()[2..], ["in", "still", "still", "out"]);
}

#[test]
fn a_visitor_that_despawns_inside_leaves_once() {
    let mut yard = Yard::watched(yard(PLATE));
    yard.put("scales", tile(3, 0));
    let bob = yard.join_at("Bob", tile(4, 1));
    let visitors = [yard.put("crate", tile(3, 0)), yard.put("cat", tile(4, 0)), yard.id_of(bob)];
    assert_eq!(visitors.map(|it| yard.comings_and_goings(it)), [[Visit::Enter]; 3]);

    yard.entity(visitors[0]).retire();
    yard.entity(visitors[1]).despawn();
    yard.disconnect(bob);
    yard.ticks(4);
    assert_eq!(visitors.map(|it| yard.comings_and_goings(it)), [ONE_VISIT; 3]);
}

#[test]
fn a_volume_that_despawns_sees_its_visitors_out_and_only_players_count_unless_it_says() {
    let mut yard = Yard::of_walkers();
    let plate = yard.spawn("plate", tile(0, 0));
    let others = [yard.put("cat", tile(0, 0)), yard.put("crate", tile(0, 0))];
    yard.entity(plate).retire();
    yard.ticks(2);
    assert_eq!(yard.comings_and_goings(yard.game.id_of(yard.ada)), ONE_VISIT);
    assert_eq!(
        (yard.heard().last(), others.map(|it| yard.comings_and_goings(it))),
        (Some(&"out"), [vec![], vec![]])
    );
}

#[test]
fn a_body_that_sleeps_inside_has_not_left() {
    let mut yard = Yard::watched(yard(PLATE));
    yard.put("scales", tile(3, 0));
    let (ada, box_) = (yard.ada, yard.put("crate", tile(3, 0)));
    for x in [150, 0] {
        yard.teleport(ada, tile(x, 0));
        yard.ticks(3);
        assert_eq!(yard.on_server::<RigidBodyDisabled>(box_).is_some(), x == 150);
    }
    assert_eq!(yard.comings_and_goings(box_), [Visit::Enter]);
}
