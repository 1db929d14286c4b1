//! Ada does each thing with Bob through its panel, in a made-up language, at each size of screen.

use tickrealm::{
    online::{AccountNotices, AnswerNotice, wire::NoticeAnswered},
    social::*,
};

use super::{
    pseudo_language::{Tour, pseudo},
    *,
};
use crate::together::{OPEN_GUILD_BANK, OPEN_MAIL, OPEN_MARKET};

struct Pair {
    tour: Tour,
    size: Vec2,
}

impl Pair {
    fn new(size: Vec2) -> Self {
        let mut tour = Tour::start();
        tour.screen.skip_the_welcome();
        if size.min_element() < 500.0 {
            tour.screen.app.insert_resource(FormFactor::Handheld);
        }
        // Their names and their words go with them, to the edge of the screen and beyond.
        let server = tour.screen.game.server_mut();
        let npcs: Vec<_> = server.query_filtered::<Entity, With<Npc>>().iter(server).collect();
        npcs.into_iter().for_each(|it| server.entity_mut(it).retire());
        tour.screen.resize(size);
        let (bob, beside) = (tour.screen.bob, tour.screen.at().offset(1, 0));
        tour.screen.game.teleport(bob, beside);
        tour.screen.game.give(bob, "coins", 500);
        tour.screen.give("coins", 500);
        tour.screen.give("logs", 2);
        Self { tour, size }
    }

    /// No text may stick out of the screen.
    fn settle(&mut self) {
        self.tour.screen.ticks(4);
        self.tour.look();
        for (text, place) in self.tour.screen.texts() {
            assert!(place.min.x >= 0.0 && place.max.x <= self.size.x, "{text} at {place:?}");
        }
    }

    fn click(&mut self, labels: &[&str]) {
        for label in labels {
            self.tour.click_on(label);
            self.settle();
        }
    }

    fn ada(&mut self, action: impl Serialize + Send + 'static) {
        self.tour.act(action);
        self.settle();
    }

    fn bob(&mut self, action: impl Serialize + Send + 'static) {
        self.tour.screen.game.act(self.tour.screen.bob, action);
        self.settle();
    }

    fn both_use(&mut self, verb: &'static str, blueprint: &str) {
        let beside = self.tour.screen.at().offset(0, 1);
        let thing = self.tour.screen.game.spawn(blueprint, beside);
        self.ada(Interact::new(verb, thing));
        self.bob(Interact::new(verb, thing));
    }

    #[track_caller]
    fn seen<C: Component>(&self) -> &C {
        self.tour.screen.ada().get().expect("Ada has it")
    }

    fn bobs_coins(&self) -> InventoryItem {
        self.tour.screen.game.held(self.tour.screen.bob, "coins")
    }
}

fn do_everything(size: Vec2) {
    let mut pair = Pair::new(size);
    let logs = pair.tour.screen.game.id("logs");

    pair.bob(PartyAction::Invite("Ada".into()));
    pair.click(&["Accept", "Social", "Party"]);
    assert_eq!(pair.seen::<PartyView>().members.len(), 2);

    pair.click(&["Guild"]);
    pair.bob(GuildAction::Found("Совы".into(), "СОВ".into()));
    pair.bob(GuildAction::Invite("Ada".into()));
    pair.click(&["Accept"]);
    assert_eq!(pair.seen::<GuildTag>().0, "СОВ");

    pair.click(&["House", "Go home", "Open storage"]);
    pair.seen::<HouseStorageScreen>();
    pair.ada(CloseScreen);
    pair.ada(LeaveInstance);
    pair.ada(ShowLeaderboard(Board::TotalLevel));
    assert!(pair.seen::<LeaderboardScreen>().own_place.is_some());

    pair.both_use(OPEN_GUILD_BANK, "thimble_guild_coffer");
    pair.bob(GuildAction::Deposit(pair.bobs_coins(), 77));
    pair.bob(GuildAction::SetRank("Ada".into(), pair.tour.screen.game.id("thimble_fellow")));
    pair.settle();
    pair.click(&["77", "History"]);
    assert_eq!(pair.seen::<GuildBankScreen>().history[0].change, -1);

    pair.both_use(OPEN_MAIL, "thimble_post_box");
    pair.bob(MailAction::Send {
        to: "Ada".into(),
        text: "Привет".into(),
        items: vec![(pair.bobs_coins(), 7)],
    });
    pair.settle();
    pair.click(&["with items, 30 days left", "Take the items", "Reply"]);
    assert_eq!(pair.tour.screen.carried("coins"), 508);

    pair.both_use(OPEN_MARKET, "thimble_exchange");
    pair.bob(MarketAction::Buy(logs, 2, 40));
    pair.ada(MarketAction::Look(logs));
    pair.click(&["Sell for 40", "Collect", "Buy and sell", "Back"]);
    assert_eq!(pair.tour.screen.carried("coins"), 548);

    pair.ada(CloseScreen);
    pair.bob(DuelAction::Challenge("Ada".into()));
    pair.click(&["Accept", "No magic"]);
    pair.bob(DuelAction::Stake(pair.bobs_coins(), 9));
    pair.bob(DuelAction::Accept(pair.seen::<DuelScreen>().revision));
    pair.tour.screen.ticks(12);
    pair.click(&["Accept"]);
    assert_eq!(pair.seen::<Dueling>().rules.len(), 1);
    pair.bob(DuelAction::Forfeit);
    assert_eq!(pair.tour.screen.carried("coins"), 557);

    pair.both_use("social.enter_dungeon", "tithe_door");
    assert!(pair.seen::<DungeonView>().ends_on.is_some());
    pair.tour.finish(100);
}

#[test]
fn a_player_is_reported_and_a_moderators_notices_are_answered() {
    let mut pair = Pair::new(vec2(390.0, 844.0));
    let write = |pair: &mut Pair, field, text: &str| {
        pair.click(&[field]);
        pair.tour.screen.strike(KeyCode::KeyQ, Key::Character(text.into()));
        pair.settle();
    };
    pair.tour.screen.game.server_mut().init_resource::<tickrealm::core::wire::History>();
    let bob = pair.tour.screen.at().offset(1, 0);
    pair.tour.screen.point_at(bob, 0.5);
    pair.tour.screen.click(MouseButton::Right);
    pair.tour.screen.click_on(&format!("{} Bob", pseudo("Report")));
    pair.settle();
    write(&mut pair, "What happened?", "Обман");
    pair.click(&["Scam", "Send the report"]);
    assert!(!pair.tour.screen.shows(&pseudo("Send the report")));
    assert!(
        pair.tour
            .screen
            .world()
            .resource::<NoticeLog>()
            .iter()
            .any(|it| it.starts_with(&pseudo("Thank you.")))
    );

    #[derive(Resource, Default)]
    struct Answers(Vec<AnswerNotice>);
    let server = pair.tour.screen.game.server_mut();
    server.init_resource::<Answers>();
    server.add_observer(|it: On<NoticeAnswered>, mut answers: ResMut<Answers>| {
        answers.0.push(it.answer.clone())
    });
    let show = |pair: &mut Pair, warning: Option<&str>| {
        let mut notices = AccountNotices::default();
        (notices.warning, notices.must_rename) = (warning.map(str::to_owned), true);
        let server = pair.tour.screen.game.server_mut();
        let ada = server
            .query::<(Entity, &Name)>()
            .iter(server)
            .find(|it| it.1.as_str() == "Ada")
            .unwrap()
            .0;
        server.entity_mut(ada).insert(notices);
        pair.settle();
    };
    show(&mut pair, Some("Хватит"));
    assert!(pair.tour.screen.shows("Хватит"));
    pair.click(&["I have read it"]);
    show(&mut pair, None);
    write(&mut pair, "Your new name", "Сова");
    pair.click(&["Take this name"]);
    let answers = &pair.tour.screen.game.server().resource::<Answers>().0;
    assert_eq!(*answers, [AnswerNotice::Acknowledge, AnswerNotice::ChooseName("Сова".into())]);
    pair.tour.finish(20);
}

#[test]
fn on_a_desktop() {
    do_everything(vec2(1280.0, 720.0));
}

#[test]
fn on_a_phone() {
    do_everything(vec2(390.0, 844.0));
}
