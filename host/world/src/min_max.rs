//! The greater and the lesser of two numbers, with the same bits on every platform.
//!
//! Given 0 and -0, the standard `max` and `min` return either, by the CPU and the optimiser. That sign then shows in
//! the state hash, and turns an `atan2` by a whole turn.

/// `max` and `min` that return the argument if the two are equal. Like the standard ones, they ignore a NaN.
pub trait MinMax {
    #[must_use]
    fn at_least(self, floor: Self) -> Self;
    #[must_use]
    fn at_most(self, ceiling: Self) -> Self;
}

macro_rules! min_max {
    ($($Float:ty),*) => {$(
        impl MinMax for $Float {
            #[inline]
            fn at_least(self, floor: Self) -> Self {
                if self > floor || floor.is_nan() { self } else { floor }
            }

            #[inline]
            fn at_most(self, ceiling: Self) -> Self {
                if self < ceiling || ceiling.is_nan() { self } else { ceiling }
            }
        }
    )*};
}

min_max!(f32, f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_have_the_arguments_sign_and_nan_is_ignored() {
        let nan = f32::NAN;
        for [a, b, greater, lesser] in [
            [1.0, 2.0, 2.0, 1.0],
            [2.0, 1.0, 2.0, 1.0],
            [-0.0, 0.0, 0.0, 0.0],
            [0.0, -0.0, -0.0, -0.0],
            [nan, 1.0, 1.0, 1.0],
            [1.0, nan, 1.0, 1.0],
        ] {
            let found = [a.at_least(b), a.at_most(b)];
            assert_eq!(found.map(f32::to_bits), [greater, lesser].map(f32::to_bits), "of {a} and {b}");
        }
    }
}
