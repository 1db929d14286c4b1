use std::env;

use tickrealm::core::Dice;

use super::{plain_search::plain_route, *};

/// A random map on a floor of its own, with doors and crates that come and go.
struct Scene {
    dice: Dice,
    centre: Tile,
    radius: u8,
    doors: Vec<Entity>,
    crates: Vec<Entity>,
}

impl Scene {
    fn build(world: &mut World, seed: u16) -> Self {
        let mut dice = Dice::new(seed.into());
        let centre = tile(dice.offset(200), dice.offset(200)).on_floor(seed as i16 + 1);
        // A few are wider than a route's window.
        let radius = if seed.is_multiple_of(8) { 72 } else { dice.roll(4..=14) as u8 };
        let mut scene = Self { dice, centre, radius, doors: Vec::new(), crates: Vec::new() };

        let [holes, walls] = [(); 2].map(|()| scene.pick(&[0, 1, 4, 12, 30]));
        let mut collision = world.resource_mut::<Collision>();
        for tile in Area::around(centre, radius).tiles() {
            collision.set_ground(tile, !scene.dice.chance(holes, 100));
            if scene.dice.chance(walls, 100) {
                collision.add_wall(tile, scene.pick(&Edge::ALL), Blocks::Walking);
            }
        }
        for _ in 0..5 {
            scene.add_fence(world);
        }
        scene
    }

    /// A long wall with a door in it.
    fn add_fence(&mut self, world: &mut World) {
        let (mut at, edge) = (self.tile(), self.pick(&Edge::ALL));
        let length = self.dice.roll(2..=2 * u32::from(self.radius));
        let doorway = self.dice.roll(1..=length);
        for post in 1..=length {
            if post == doorway {
                let door = (Position::new(at), Facing(edge), Blocks::Walking, Door::default());
                self.doors.push(world.spawn(door).id());
            } else {
                world.resource_mut::<Collision>().add_wall(at, edge, Blocks::Walking);
            }
            at = at.step(edge.turned(Edge::West));
        }
    }

    fn stir(&mut self, world: &mut World) {
        for &door in &self.doors {
            world.entity_mut(door).insert(Door::new(self.dice.chance(1, 2)));
        }
        let obstacle = (Position::new(self.tile()), self.size(), Blocks::Walking);
        self.crates.push(world.spawn(obstacle).id());
        if self.crates.len() > 3 {
            world.despawn(self.crates.remove(0));
        }
        world.flush();
    }

    fn request(&mut self) -> (Area, Goal) {
        let mover = Area::new(self.tile(), self.size());
        let closed = Edge::ALL.into_iter().filter(|_| self.dice.chance(1, 3)).collect();
        let astride = Reach::Astride(self.pick(&Edge::ALL));
        let reaches = [Reach::Upon, Reach::Beside { closed }, astride, Reach::Within(4)];
        let target = self.tile().offset(self.dice.offset(4), self.dice.offset(4));
        (mover, Goal::new(Area::new(target, self.size()), self.pick(&reaches)))
    }

    fn tile(&mut self) -> Tile {
        let radius = self.radius.into();
        self.centre.offset(self.dice.offset(radius), self.dice.offset(radius))
    }

    fn size(&mut self) -> Footprint {
        let (width, length) =
            self.pick(&[(1, 1), (1, 1), (1, 1), (1, 1), (2, 2), (3, 3), (1, 2), (4, 2)]);
        Footprint::new(width, length)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.dice.pick(choices).unwrap()
    }
}

/// Returns the tiles of the route, and whether it comes to the goal.
#[track_caller]
fn assert_follows_the_rule(collision: &Collision, mover: Area, goal: Goal) -> (Vec<Tile>, bool) {
    let (expected, is_reachable) = plain_route(collision, mover, goal);
    let found: Vec<_> = collision.route(mover, goal).tiles(mover.corner).collect();
    assert_eq!(found, expected, "from {mover:?} to {goal:?}");
    let exact: Vec<_> = collision.exact_route(mover, goal).tiles(mover.corner).collect();
    assert_eq!(exact, if is_reachable { expected } else { Vec::new() }, "{mover:?} to {goal:?}");
    (found, is_reachable)
}

fn open_ground(radius: u8) -> Collision {
    let mut collision = Collision::default();
    for tile in Area::around(tile(0, 0), radius).tiles() {
        collision.set_ground(tile, true);
    }
    collision
}

#[test]
fn routes_on_random_maps_are_those_of_a_plain_search() {
    let maps = env::var("TICKREALM_ROUTE_MAPS").map_or(32, |count| count.parse().unwrap());
    let (mut game, _) = TestGame::start("");
    let world = game.server_mut();
    let (mut reached, mut approached, mut large) = (0, 0, 0);
    for seed in 0..maps {
        let mut scene = Scene::build(world, seed);
        for _ in 0..if scene.radius > 64 { 5 } else { 20 } {
            scene.stir(world);
            let (mover, goal) = scene.request();
            let (tiles, is_reachable) = assert_follows_the_rule(world.resource(), mover, goal);
            if !tiles.is_empty() {
                *if is_reachable { &mut reached } else { &mut approached } += 1;
                large += u32::from(mover.size != Footprint::default());
            }
        }
    }
    assert!(reached > 100 && approached > 50 && large > 50, "{reached}, {approached}, {large}");
}

#[test]
fn a_route_ends_at_the_edge_of_its_window() {
    let collision = open_ground(70);
    let end = |side: u8, goal: Tile| {
        let mover = Area::new(tile(0, 0), Footprint::new(side, side));
        assert_follows_the_rule(&collision, mover, Goal::new(goal, Reach::Upon)).0.pop()
    };
    assert_eq!(end(1, tile(66, -66)), Some(tile(63, -64)));
    assert_eq!(end(3, tile(-66, 66)), Some(tile(-64, 61)));
    assert_eq!(end(1, tile(1_000_000, 0)), None);
}

#[test]
fn a_winding_route_ends_at_its_25th_turn_and_an_approach_within_99_steps() {
    let mut collision = open_ground(12);
    for wall in Area::around(tile(0, 0), 12).tiles() {
        if wall.z != if wall.x % 2 == 0 { 12 } else { -12 } {
            collision.add_wall(wall, Edge::East, Blocks::Walking);
        }
    }
    let (start, far) = (tile(-12, -12), Goal::new(tile(12, 0), Reach::Upon));
    let (tiles, _) = assert_follows_the_rule(&collision, start.into(), far);
    assert_eq!(tiles.last(), Some(&tile(0, 12)));

    // Each tile next to it is 100 steps away or more.
    collision.set_ground(tile(-7, -12), false);
    let blocked = Goal::new(tile(-7, -12), Reach::Upon);
    let (tiles, _) = assert_follows_the_rule(&collision, start.into(), blocked);
    assert_eq!((tiles.len(), tiles.last()), (99, Some(&tile(-9, -12))));
}

#[test]
fn places_far_apart_and_on_other_floors_are_told_apart() {
    let places = (-20..20).flat_map(|far| (-4..4).map(move |it| tile(far << 15, 7).on_floor(it)));
    let is_ground = |index: usize| index.is_multiple_of(3);
    let mut collision = Collision::default();
    for (index, place) in places.clone().enumerate() {
        collision.set_ground(place, is_ground(index));
    }
    for (index, place) in places.enumerate() {
        assert_eq!(collision.is_walkable(place), is_ground(index), "{place:?}");
        let route = collision.exact_route(place.offset(1, 0).into(), Goal::new(place, Reach::Upon));
        assert_eq!(route.first_turn(), is_ground(index).then_some(place));
    }
}
