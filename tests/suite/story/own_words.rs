use super::*;

#[derive(Deserialize)]
struct IsHurt;

impl Condition for IsHurt {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<Health>().is_some_and(|health| health.current < health.max)
    }
}

#[derive(Deserialize)]
struct Rename {
    to: String,
}

impl Effect for Rename {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let name = Name::new(self.to.clone());
        plan.then(|subject| _ = subject.insert(name));
        Ok(())
    }
}

#[test]
fn content_uses_a_plugins_own_condition_and_effect() {
    let (mut game, ada) = TestGame::start_with(
        r#"(props: {"mirror": (name: "Mirror", use_verb: "Look in", on_use: [
            (when: [Not(IsHurt)], then: [Rename(to: "Fairest")]),
            (then: [Rename(to: "Scarface")]),
        ])})"#,
        |app| _ = app.declare_condition::<IsHurt>("IsHurt").declare_effect::<Rename>("Rename"),
    );
    let mirror = game.spawn("mirror", tile(1, 0));

    for (health, name) in [(10, "Fairest"), (9, "Scarface")] {
        game.set_health(ada, health);
        game.interact(ada, USE_OBJECT, mirror);
        assert_eq!(game.seen::<Name>(ada).as_str(), name);
    }
}
