//! A vector as `[x, y]`, for `#[serde(with)]`.

use enginebay_api::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(vector: &Vec2, to: S) -> Result<S::Ok, S::Error> {
    [vector.x, vector.y].serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec2, D::Error> {
    <[f32; 2]>::deserialize(from).map(|[x, y]| Vec2::new(x, y))
}

pub(crate) mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(vector: &Option<Vec2>, to: S) -> Result<S::Ok, S::Error> {
        vector.map(|vector| [vector.x, vector.y]).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec2>, D::Error> {
        Ok(Option::deserialize(from)?.map(|[x, y]: [f32; 2]| Vec2::new(x, y)))
    }
}
