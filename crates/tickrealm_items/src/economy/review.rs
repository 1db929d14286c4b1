//! Finds items that can be bought in one shop and sold at a profit in another.

use std::collections::BTreeMap;

use tickrealm_content::Review;

use super::shop::Shop;

pub(super) fn review_shops(review: &mut Review) {
    let content = review.content();
    // For each currency and listed item, the shop that pays best. The item `None` stands for all unlisted items.
    let mut buyers = BTreeMap::<_, (_, &Shop)>::new();
    for (id, shop) in content.iter::<Shop>() {
        let unlisted = shop.buys_anything.then_some(None);
        for item in shop.listed().map(Some).chain(unlisted) {
            let best = buyers.entry((shop.currency, item)).or_insert((id, shop));
            if payout_rate(shop) > payout_rate(best.1) {
                *best = (id, shop);
            }
        }
    }

    for (id, shop) in content.iter::<Shop>() {
        for (line, item) in shop.listed().enumerate() {
            let Some(asks) = shop.asks(item, shop.usual_stock(item), content).next() else {
                continue;
            };
            let buyers =
                [Some(item), None].into_iter().filter_map(|it| buyers.get(&(shop.currency, it)));
            let offers = buyers.filter_map(|&(id, it)| {
                Some((it.pays(item, it.usual_stock(item), content)?.next()?, id))
            });
            if let Some((pays, buyer)) = offers.max().filter(|it| it.0 > asks) {
                let (item, seller, buyer) =
                    (content.id_text(item), content.id_text(id), content.id_text(buyer));
                let message = format!(
                    "`{item}` costs {asks} at `{seller}` and sells for {pays} at `{buyer}`, so money can be made without end"
                );
                let help = format!("raise `asks` here, or lower `pays` at `{buyer}`");
                review.report(review.place(id, &["stock", &line.to_string()]), message, help);
            }
        }
    }
}

fn payout_rate(shop: &Shop) -> u32 {
    shop.prices.pays.max(shop.prices.pays_at_least)
}
