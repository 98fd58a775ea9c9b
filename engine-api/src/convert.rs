//! Vectors to and from the forms that other code has them in.

use crate::Vec2;

macro_rules! conversions {
    ($Other:ty, $vector:ident => $to:expr, $other:pat => $from:expr) => {
        impl From<Vec2> for $Other {
            #[inline]
            fn from($vector: Vec2) -> $Other {
                $to
            }
        }

        impl From<$Other> for Vec2 {
            #[inline]
            fn from($other: $Other) -> Vec2 {
                $from
            }
        }
    };
}

conversions!([f32; 2], it => [it.x, it.y], [x, y] => Vec2 { x, y });
conversions!((f32, f32), it => (it.x, it.y), (x, y) => Vec2 { x, y });
#[cfg(feature = "glam")]
conversions!(glam::Vec2, it => glam::Vec2::new(it.x, it.y), it => Vec2::new(it.x, it.y));
#[cfg(feature = "mint")]
conversions!(mint::Vector2<f32>, it => mint::Vector2 { x: it.x, y: it.y }, it => Vec2::new(it.x, it.y));
#[cfg(feature = "mint")]
conversions!(mint::Point2<f32>, it => mint::Point2 { x: it.x, y: it.y }, it => Vec2::new(it.x, it.y));
