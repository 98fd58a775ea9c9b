//! What the records of bodies, joints, fluids and emitters are made of.
//!
//! Those hold the very numbers that the world was given. A scene's entries cannot serve, as their degrees, pixels and
//! outlines are rounded and cut up on the way in. The keys and the defaults of a record are permanent. Each conversion
//! from a spec names every field, so that one which the world gains is not forgotten.

use anyhow::{Result, ensure};
use enginebay_api::Vec2;
use serde::Serialize;

pub(super) type Pair = [f32; 2];

pub(super) fn pair(vector: Vec2) -> Pair {
    [vector.x, vector.y]
}

pub(super) fn vector([x, y]: Pair) -> Vec2 {
    Vec2::new(x, y)
}

/// Declares a struct whose fields each have a default, at which they are left out of the text.
macro_rules! sparse {
    ($(#[$doc:meta])* $Name:ident { $($(#[$meaning:meta])* $field:ident: $Field:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $Name {
            $($(#[$meaning])* pub(super) $field: $Field,)*
        }

        impl Default for $Name {
            fn default() -> $Name {
                $Name { $($field: $default,)* }
            }
        }

        impl serde::Serialize for $Name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let (usual, mut map) = ($Name::default(), to.serialize_map(None)?);
                $(if !$crate::recording::fields::is_same(&self.$field, &usual.$field) {
                    map.serialize_entry(stringify!($field), &self.$field)?;
                })*
                map.end()
            }
        }
    };
}

/// Unlike `==`, it tells -0 from 0, as the hash does.
pub(super) fn is_same<T: PartialEq + Serialize>(a: &T, b: &T) -> bool {
    a == b && serde_json::to_vec(a).ok() == serde_json::to_vec(b).ok()
}

/// Declares an enum of the words for one of the ABI's sets of tags.
macro_rules! words {
    ($Name:ident for $Tag:ident { $($Word:ident = $TAG:ident),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $Name {
            $($Word),*
        }

        impl $Name {
            pub(super) fn of(tag: $Tag) -> Option<$Name> {
                [$($Name::$Word),*].into_iter().find(|word| word.tag() == tag)
            }

            pub(super) fn tag(self) -> $Tag {
                match self {
                    $($Name::$Word => $Tag::$TAG),*
                }
            }
        }
    };
}

pub(super) use {sparse, words};

/// Names are shown in terminals as they are.
pub(super) fn checked_name(name: &Option<String>) -> Result<Option<String>> {
    let is_plain = name.as_ref().is_none_or(|name| enginebay_text::printable(name) == *name);
    ensure!(is_plain, "`name` holds control characters");
    Ok(name.clone())
}
