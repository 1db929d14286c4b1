// What is stored on `me` is shared by all players. What is stored on `player` goes with them.
fn on_interact(me, player) {
    let hails = (player["watchman_hails"] ?? 0) + 1;
    player["watchman_hails"] = hails;
    if hails == 1 {
        me["faces"] = (me["faces"] ?? 0) + 1;
        me.Say(tr("A new face. That makes {count}.", #{count: me["faces"]}));
    } else if hails == 5 {
        me.Say("Take this and stop hailing me.");
        player.GiveItem("coins", 5);
    } else {
        me.Say(tr("Move along, {name}.", #{name: player.name()}));
    }
}
