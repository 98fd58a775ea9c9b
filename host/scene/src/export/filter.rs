//! A scene's collision filters in Box2D 2's 16 bits.
//!
//! A bit or a group keeps its number where it can, since the game that loads the file may use it.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_api::Surface;
use enginebay_world::Body;

use super::json::Object;
use crate::import::warnings::Warnings;

const BITS: u32 = u16::BITS;

pub struct Filters {
    /// For each bit that is in some category, the one that stands for it.
    bits: Vec<(u32, u16)>,
    /// All negative, since Box2D's positive groups always collide.
    groups: BTreeMap<u32, i16>,
}

impl Filters {
    pub fn new(bodies: &[&Body], warnings: &mut Warnings) -> Filters {
        let surfaces = || bodies.iter().flat_map(|body| body.shapes()).map(|shape| &shape.surface);
        let categories = surfaces().fold(0, |all, surface| all | surface.category);
        let masks = surfaces().map(|surface| surface.mask).collect();
        let groups = surfaces().map(|surface| surface.group).filter(|&group| group != 0).collect();
        Filters { bits: bits(categories, &masks, warnings), groups: self::groups(&groups, warnings) }
    }

    /// Leaves out what is as loaders assume.
    pub fn added_to(&self, fixture: Object, surface: &Surface) -> Object {
        let moved =
            |given: u32| self.bits.iter().filter(|it| given & it.0 != 0).fold(0, |all, it| all | it.1);
        let (category, mask) =
            (moved(surface.category), moved(surface.mask) | (surface.mask as u16 & !moved(!0)));
        fixture
            .with_any("filter-categoryBits", (category != 1).then_some(category))
            .with_any("filter-maskBits", (mask != u16::MAX).then_some(mask))
            .with_any("filter-groupIndex", self.groups.get(&surface.group))
    }
}

fn bits(categories: u32, masks: &BTreeSet<u32>, warnings: &mut Warnings) -> Vec<(u32, u16)> {
    let used: Vec<u32> = (0..u32::BITS).filter(|bit| categories >> bit & 1 == 1).collect();
    let places: Vec<u32> = if used.len() <= BITS as usize {
        let mut free = (0..BITS).filter(|bit| !used.contains(bit));
        used.iter().flat_map(|&bit| if bit < BITS { Some(bit) } else { free.next() }).collect()
    } else {
        // Bits that no mask tells apart can share one, and the same pairs still collide.
        let mut kinds: Vec<u32> = Vec::new();
        let place = |&bit: &u32| {
            let alike = kinds
                .iter()
                .position(|other| masks.iter().all(|mask| (mask >> bit ^ mask >> other) & 1 == 0));
            kinds.extend(alike.is_none().then_some(bit));
            alike.unwrap_or(kinds.len() - 1) as u32
        };
        used.iter().map(place).collect()
    };
    let pair = |(bit, place): (u32, u32)| {
        let (from, to) = (1_u32 << bit, 1_u16 << place.min(BITS - 1));
        let what = match place < BITS {
            true => "categories were renumbered to fit in Box2D's 16 bits",
            false => "categories past Box2D's 16 share its last one, so more pairs collide",
        };
        warnings.add_many(what, (from != u32::from(to)).into(), &format!("{from} to {to}"));
        (from, to)
    };
    used.into_iter().zip(places).map(pair).collect()
}

fn groups(used: &BTreeSet<u32>, warnings: &mut Warnings) -> BTreeMap<u32, i16> {
    let own = |group: u32| match i16::try_from(group as i32).ok()? {
        negative @ ..0 => Some(negative),
        positive => (!used.contains(&(-i32::from(positive) as u32))).then_some(-positive),
    };
    let taken: BTreeSet<_> = used.iter().filter_map(|&group| own(group)).collect();
    let all = (i16::MIN..0).rev();
    let (mut free, mut shared) = (all.clone().filter(|it| !taken.contains(it)), all.cycle());
    let number = |&group: &u32| {
        let number = own(group).or_else(|| free.next()).or_else(|| {
            warnings.add("collision groups past Box2D's 32,768 share a number, so fewer pairs collide", "");
            shared.next()
        });
        Some((group, number?))
    };
    used.iter().filter_map(number).collect()
}
