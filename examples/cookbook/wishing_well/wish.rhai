import "ranking.rhai" as ranking;

// `event` holds what was typed into the screen's fields.
fn on_run(player, event) {
    player.TakeItem("coins", event.coins);
    let wish = #{who: player.name(), coins: event.coins, wish: event.wish};
    set_world("wishes", ranking::with_entry(world("wishes") ?? [], wish, "coins", 5));
    player.after(3, "splash");
}

fn splash(player) {
    for other in player.find(#{within: 3, who: "Players", include_me: true}) {
        other.Tell(tr("The fountain gurgles at {name}.", #{name: player.name()}));
    }
}
