//! Box2D's collision filters, as a scene's.
//!
//! A negative group means the same in both. Shapes that share a positive one always collide, whatever their masks,
//! and a scene has no such thing. But it has 32 bits to Box2D's 16, so such a group gets a spare bit to itself.

use std::collections::BTreeMap;

use crate::import::draft::Body;
use crate::import::warnings::Warnings;

const BOX2D_BITS: u32 = 16;
const EVERYTHING: u32 = (1 << BOX2D_BITS) - 1;

pub fn translate(bodies: &mut [Body], warnings: &mut Warnings) {
    // For each positive group, the bits that are in every category and every mask. With one, all of it meets anyway.
    let mut common = BTreeMap::new();
    for material in bodies.iter().flat_map(|body| &body.shapes).map(|shape| shape.material) {
        if material.group > 0 {
            *common.entry(material.group).or_insert(EVERYTHING) &= material.category & material.mask;
        }
    }
    let mut needy = common.into_iter().filter(|&(_, bits)| bits == 0).map(|(group, _)| group);
    let spare: BTreeMap<_, u32> =
        (BOX2D_BITS..u32::BITS).zip(&mut needy).map(|(bit, it)| (it, 1 << bit)).collect();
    for group in needy {
        warnings.add(
            "beyond 16 positive collision groups, masks alone decide for the groups",
            &group.to_string(),
        );
    }
    for material in bodies.iter_mut().flat_map(|body| &mut body.shapes).map(|shape| &mut shape.material) {
        let bit = spare.get(&material.group).copied().unwrap_or(0);
        (material.category, material.mask) = (material.category | bit, material.mask | bit);
        material.group = material.group.min(0);
        if spare.is_empty() && material.mask == EVERYTHING {
            material.mask = u32::MAX;
        }
    }
}
