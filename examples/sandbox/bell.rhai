fn on_trigger(me, visitor, event) {
    if event == "enter" {
        me["rings"] = (me["rings"] ?? 0) + 1;
        me.Say(`Dong! ${visitor.name()} makes it ${me["rings"]}.`);
    }
}
