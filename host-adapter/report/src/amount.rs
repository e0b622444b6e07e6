//! Money, where some models have a price and some have none.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

/// Dollars for an uncached input token of a typical model. It only weighs models without a price against others.
pub(crate) const TYPICAL_INPUT_PRICE: f64 = 3e-6;

/// A cost or a saving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Amount {
    /// On models with a price.
    pub dollars: f64,
    /// On models without one, in tokens at the price of uncached input.
    pub tokens: f64,
}

impl Amount {
    pub fn dollars(dollars: f64) -> Self {
        Self { dollars, tokens: 0.0 }
    }

    pub fn tokens(tokens: f64) -> Self {
        Self { dollars: 0.0, tokens }
    }

    /// One number, for ranks.
    pub fn weight(self) -> f64 {
        self.dollars + self.tokens * TYPICAL_INPUT_PRICE
    }

    pub fn is_mostly_dollars(self) -> bool {
        self.dollars > self.weight() / 2.0
    }

    /// Of the dollars alone, so that it agrees with them, unless most of the work had no price.
    pub fn share_of(self, whole: Self) -> Option<f64> {
        if whole.is_mostly_dollars() && whole.dollars > 0.0 {
            return Some(self.dollars / whole.dollars);
        }
        (whole.weight() > 0.0).then(|| self.weight() / whole.weight())
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { dollars: self.dollars + other.dollars, tokens: self.tokens + other.tokens }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { dollars: self.dollars - other.dollars, tokens: self.tokens - other.tokens }
    }
}

impl Mul<f64> for Amount {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { dollars: self.dollars * factor, tokens: self.tokens * factor }
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}
