use serde::Deserialize;

/// How a shop's prices follow its stock. All are in thousandths of an item's `value`. So that buying and selling back
/// never makes a profit, `asks` must be at least `pays` plus `change`, and `asks_at_least` at least `pays_at_least`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Prices {
    /// The price that a player pays when the shop has its usual stock. Default 1,300.
    pub asks: u32,
    /// The price that a player is paid when the shop has its usual stock. Default 400.
    pub pays: u32,
    /// Added to the price for each unit below the usual stock, and subtracted for each above it. Default 30.
    pub change: u32,
    /// The least that it asks, and never under one coin. Default 300.
    pub asks_at_least: u32,
    /// The least that it pays. Default 100.
    pub pays_at_least: u32,
}

impl Default for Prices {
    fn default() -> Self {
        Self { asks: 1_300, pays: 400, change: 30, asks_at_least: 300, pays_at_least: 100 }
    }
}

impl Prices {
    /// The price of each successive unit that a player buys, when a shop has `stock` and usually has `usual`. The
    /// iterator continues past the last unit in stock.
    pub fn to_buy(self, value: u32, usual: u32, stock: u32) -> impl Iterator<Item = u64> {
        (0..=u32::MAX).map(move |bought| {
            let left = i64::from(stock) - i64::from(bought);
            self.unit_price(value, self.asks, self.asks_at_least, usual, left).max(1)
        })
    }

    /// The payment for each successive unit that a player sells.
    pub fn to_sell(self, value: u32, usual: u32, stock: u32) -> impl Iterator<Item = u64> {
        (stock..=u32::MAX).map(move |held| {
            self.unit_price(value, self.pays, self.pays_at_least, usual, held.into())
        })
    }

    fn unit_price(self, value: u32, rate: u32, floor: u32, usual: u32, stock: i64) -> u64 {
        let shortage = i128::from(usual) - i128::from(stock);
        let rate = (i128::from(rate) + i128::from(self.change) * shortage).max(floor.into());
        u64::try_from(i128::from(value) * rate / 1_000).unwrap_or(u64::MAX)
    }
}
