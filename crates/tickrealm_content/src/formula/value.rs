use tickrealm_core::{PhraseValue, prelude::*};

/// What a formula gives.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FormulaValue {
    /// What an unset value reads as. It counts as 0, false and empty text.
    #[default]
    Nothing,
    /// It counts as 1 or 0.
    Bool(bool),
    /// It is always finite.
    Number(f64),
    /// Text that is shown as it is.
    Text(String),
    /// Text that is translated, such as a mob's name.
    Phrase(Phrase),
    /// A list or a map that a script has stored. It counts as its length.
    Collection(DataValue),
}

impl FormulaValue {
    /// As a number. Text counts as 0.
    pub fn number(&self) -> f64 {
        match self {
            &Self::Bool(truth) => f64::from(truth),
            &Self::Number(number) => number,
            Self::Collection(DataValue::List(all)) => all.len() as f64,
            Self::Collection(DataValue::Map(all)) => all.len() as f64,
            _ => 0.0,
        }
    }

    /// The text, if it is one.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Phrase(phrase) => Some(phrase.untranslated()),
            _ => None,
        }
    }

    /// Whether it is true: text that is not empty, or a number other than 0.
    pub fn is_true(&self) -> bool {
        self.text().map_or(self.number() != 0.0, |text| !text.is_empty())
    }

    /// As a value to store. `None` removes the stored one.
    pub fn into_data(self) -> Option<DataValue> {
        const MAX_EXACT: f64 = (1_u64 << 53) as f64;
        Some(match self {
            Self::Nothing => return None,
            Self::Bool(truth) => DataValue::Bool(truth),
            Self::Number(it) if it.fract() == 0.0 && it.abs() <= MAX_EXACT => {
                DataValue::Int(it as i64)
            }
            Self::Number(number) => DataValue::Float(number),
            Self::Text(text) => DataValue::Text(text),
            Self::Phrase(phrase) => DataValue::Text(phrase.untranslated()),
            Self::Collection(all) => all,
        })
    }

    /// As the value of a placeholder. A number is rounded to two decimals.
    pub fn into_phrase_value(self) -> PhraseValue {
        match self {
            Self::Text(text) => text.into(),
            Self::Phrase(phrase) => phrase.into(),
            // Adding 0 turns -0 into 0.
            other => ((other.number() * 100.0).round() / 100.0 + 0.0).into(),
        }
    }
}

impl From<f64> for FormulaValue {
    fn from(number: f64) -> Self {
        Self::Number(if number.is_finite() { number } else { 0.0 })
    }
}

macro_rules! from_numbers {
    ($($type:ty),*) => {$(
        impl From<$type> for FormulaValue {
            fn from(number: $type) -> Self {
                (number as f64).into()
            }
        }
    )*};
}

from_numbers!(u8, u16, u32, u64, usize, i16, i32, i64, f32);

impl From<bool> for FormulaValue {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<String> for FormulaValue {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Phrase> for FormulaValue {
    fn from(phrase: Phrase) -> Self {
        Self::Phrase(phrase)
    }
}

impl From<DataValue> for FormulaValue {
    fn from(value: DataValue) -> Self {
        match value {
            DataValue::Bool(truth) => truth.into(),
            DataValue::Int(number) => number.into(),
            DataValue::Float(number) => number.into(),
            DataValue::Text(text) => text.into(),
            other => Self::Collection(other),
        }
    }
}

impl<T: Into<Self>> From<Option<T>> for FormulaValue {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nothing, Into::into)
    }
}
