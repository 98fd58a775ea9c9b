//! Categories, masks and groups, as Rapier's interaction groups wherever those can say them.
//!
//! A hook costs a pair its contact recycling. So while no mask leaves anything out, the 32 bits spell the group instead: a
//! shape is a member of its group's 16 bits, and meets the members of the other 16. No two groups have the same bits.

use std::collections::HashMap;

use enginebay_api::Surface;
use rapier2d::prelude::{ActiveHooks, Collider, ColliderSet, Group, InteractionGroups, InteractionTestMode};

use crate::convert::unpack;

#[derive(Clone, Default)]
pub struct Filters {
    /// Whether the bits are needed for categories and masks.
    has_masks: bool,
    /// A number for each group, for as long as there are any left.
    numbers: HashMap<u32, u16>,
}

#[inline]
pub fn group_of(collider: &Collider) -> u32 {
    unpack(collider.user_data)[2]
}

impl Filters {
    /// Must come before a collider gets a surface. The first that leaves anything out takes the bits from all groups.
    pub fn make_room(&mut self, surface: &Surface, colliders: &mut ColliderSet) {
        if self.has_masks || (surface.mask == u32::MAX && surface.category != 0) {
            return;
        }
        self.has_masks = true;
        for (_, collider) in colliders.iter_mut() {
            let [_, _, group, category] = unpack(collider.user_data);
            let hooks = self.set(collider, &Surface { group, category, mask: u32::MAX, ..*surface });
            collider.set_active_hooks(collider.active_hooks() | hooks);
        }
    }

    /// Returns the hooks that the collider needs beside its bits.
    pub fn set(&mut self, collider: &mut Collider, surface: &Surface) -> ActiveHooks {
        let number = (surface.group != 0 && !self.has_masks).then(|| self.number(surface.group)).flatten();
        let [memberships, filter] = match number.map(|number| u32::from(number) << 16 | u32::from(!number)) {
            Some(bits) => [bits, !bits],
            None if self.has_masks => [surface.category, surface.mask],
            None => [u32::MAX; 2],
        }
        .map(Group::from_bits_retain);
        collider.set_collision_groups(InteractionGroups::new(memberships, filter, InteractionTestMode::And));
        match surface.group != 0 && number.is_none() {
            true => ActiveHooks::FILTER_CONTACT_PAIRS,
            false => ActiveHooks::empty(),
        }
    }

    fn number(&mut self, group: u32) -> Option<u16> {
        match u16::try_from(self.numbers.len()) {
            Ok(next) => Some(*self.numbers.entry(group).or_insert(next)),
            Err(_) => self.numbers.get(&group).copied(),
        }
    }
}
