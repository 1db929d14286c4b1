//! Formulas: numbers and texts that content works out from the world, such as `"2 + source.level.magic / 10"`.

mod calendar;
mod expression;
mod parser;
mod refresh;
mod review;
mod standard_terms;
mod stored;
mod term;
mod value;
mod write;

use std::sync::Arc;

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, de, de::DeserializeOwned};
use tickrealm_core::prelude::*;

use self::expression::Expression;
pub(crate) use self::term::{Party, Path};
pub use self::{
    calendar::CalendarSettings,
    refresh::{FormulaInputs, StalePlayers},
    stored::{PendingValues, ValueHolder, WorldValues},
    term::Term,
    value::FormulaValue,
};
use crate::{
    logic::{is_reading_arguments, record_check, to_serde_error},
    outline,
    prelude::*,
};

/// A `T` that content writes either as it is, or as a formula in quotes. Use it as a field of a section or a word.
///
/// What a script passes is never read as a formula.
#[derive(Clone)]
pub struct Formula<T>(Written<T>);

#[derive(Clone)]
enum Written<T> {
    Fixed(T),
    Computed(Arc<Expression>),
}

/// A type that a [`Formula`] can give.
pub trait FromFormula: Clone + DeserializeOwned + Into<FormulaValue> {
    /// The nearest one to `value`. A whole number is rounded down.
    fn from_formula(value: FormulaValue) -> Self;
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl FromFormula for $type {
            fn from_formula(value: FormulaValue) -> Self {
                // The margin keeps 0.29 * 100 from rounding down to 28.
                (value.number() + 1e-9).floor() as Self
            }
        }
    )*};
}

whole_numbers!(u8, u16, u32, i32);

impl FromFormula for f64 {
    fn from_formula(value: FormulaValue) -> Self {
        value.number()
    }
}

impl FromFormula for FormulaValue {
    fn from_formula(value: FormulaValue) -> Self {
        value
    }
}

impl<'de> Deserialize<'de> for FormulaValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde_json::Value;
        match Value::deserialize(deserializer)? {
            Value::Null => Ok(Self::Nothing),
            Value::Bool(truth) => Ok(truth.into()),
            Value::Number(number) => Ok(number.as_f64().into()),
            Value::String(text) => Ok(text.into()),
            _ => Err(de::Error::custom("expected a number, a truth value or a formula in quotes")),
        }
    }
}

impl<T: FromFormula> Formula<T> {
    /// Works it out.
    pub fn get(&self, scope: &Scope) -> T {
        match &self.0 {
            Written::Fixed(value) => value.clone(),
            Written::Computed(expression) => T::from_formula(expression.value(scope)),
        }
    }

    /// Works it out, and leaves the result as it is.
    pub fn value(&self, scope: &Scope) -> FormulaValue {
        match &self.0 {
            Written::Fixed(value) => value.clone().into(),
            Written::Computed(expression) => expression.value(scope),
        }
    }

    /// Its value, if that is written out.
    pub fn fixed(&self) -> Option<T> {
        if let Written::Fixed(value) = &self.0 { Some(value.clone()) } else { None }
    }
}

impl<T> From<T> for Formula<T> {
    fn from(value: T) -> Self {
        Self(Written::Fixed(value))
    }
}

impl<T: Default> Default for Formula<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T> std::fmt::Debug for Formula<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Formula")
    }
}

impl<'de, T: FromFormula> Deserialize<'de> for Formula<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if is_reading_arguments() {
            return T::deserialize(deserializer).map(Self::from);
        }
        let text = outline::trim_raw(<&RawValue>::deserialize(deserializer)?);
        let Ok(formula) = outline::read(text, |parser| String::deserialize(parser)) else {
            let fixed = outline::read(text, |parser| T::deserialize(parser));
            return fixed.map(Self::from).map_err(|it| to_serde_error(it.0));
        };
        let expression = Arc::new(parser::parse(&formula).map_err(de::Error::custom)?);
        let checked = expression.clone();
        record_check(text, move |check| checked.check(check));
        Ok(Self(Written::Computed(expression)))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((calendar::plugin, standard_terms::plugin, stored::plugin, write::plugin))
        .refresh_formulas_on::<Levels>()
        .refresh_formulas_on::<KeyValues>()
        .declare_review("values", review::review_values);
}
