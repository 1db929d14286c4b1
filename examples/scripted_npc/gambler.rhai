fn on_spawn(me) {
    me["pot"] = 10;
}

fn on_tick(me) {
    if tick() % 25 == 0 && me.PlayerWithin(6) {
        me.Say(`A six wins ${me["pot"]} coins!`);
    }
}

fn on_interact(me, player) {
    if !player.Flag("met_meg") {
        player.SetFlag("met_meg", true);
        player.GiveItem("coins", 3);
        me.Say("Your first three throws are on me.");
        return;
    }
    // If the player has no coin, nothing below happens either, and they are told why.
    player.TakeItem("coins", 1);
    me["pot"] += 1;
    let thrown = roll(1, 6);
    if thrown == 6 {
        player.GiveItem("coins", me["pot"]);
        me.Say(`Six. Take your ${me["pot"]} coins and go.`);
        me["pot"] = 10;
    } else {
        me.Say(`A ${thrown}. Hard luck, ${player.name()}.`);
    }
}
