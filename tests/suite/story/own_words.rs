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

#[test]
fn words_about_one_component_read_it_change_it_and_need_it() {
    #[derive(Component)]
    struct Karma(i32);

    let ron = r#"(props: {"shrine": (name: "Shrine", use_verb: "Pray at", on_use: [
        (when: [Blessed(5)], then: [Forget, Tell("Enough.")]),
        (then: [Bless(3), Tell("More.")]),
    ])})"#;
    let (mut game, ada) = TestGame::start_with(ron, |app| {
        app.declare_condition_on("Blessed", |karma: &Karma, least: &i32| karma.0 >= *least)
            .declare_effect_on("Bless", |karma: &mut Karma, more: &i32| karma.0 += more)
            .declare_effect_on("Forget", |karma: &mut Karma, (): &()| karma.0 = 0);
    });
    let shrine = game.spawn("shrine", tile(1, 0));
    game.interact(ada, "story.use_object", shrine);
    assert_eq!(game.last_notice(ada), Refusal::unavailable().to_string());

    game.character(ada).insert(Karma(0));
    for expected in [3, 6, 0] {
        game.interact(ada, "story.use_object", shrine);
        assert_eq!(game.character(ada).get::<Karma>().unwrap().0, expected);
    }
    let content = game.server().resource::<Content>();
    assert!(content.effect("Bless", &[2.into()]).is_ok() && content.effect("Forget", &[]).is_ok());
    assert!(content.condition("Blessed", &["five".into()]).is_err());
}
