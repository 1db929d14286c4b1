use super::*;

#[test]
fn a_look_that_is_on_offer_is_kept_and_any_other_is_refused() {
    let rules = field_game(
        r##"(settings: (appearance: (colors: {Skin: ["#102030"]}, hairstyles: [("Block", "missile")])))"##,
    );
    let (save, skin) = (Save::new(), Rgb([0x10, 0x20, 0x30]));
    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    for unoffered in [Restyle::Color(Dye::Hair, skin), Restyle::Color(Dye::Skin, Rgb([0; 3]))] {
        assert_eq!(game.refused(ada, unoffered), "That look is not on offer.");
    }
    game.send(ada, Restyle::Color(Dye::Skin, skin));
    game.send(ada, Restyle::Hairstyle(game.id("missile")));
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    let Appearance { colors, hairstyle, .. } = game.seen(ada);
    assert_eq!((colors, *hairstyle), (&[(Dye::Skin, skin)].into(), Some(game.id("missile"))));
}
