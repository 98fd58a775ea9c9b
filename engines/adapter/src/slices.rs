//! Joins the outputs of several short steps into that of one.

use enginebay_api::{BodyState, ContactPoint, Output};

use crate::slot;

#[derive(Default)]
pub struct Slices {
    /// For a body's index, its place in the output, if that place holds it.
    places: Vec<usize>,
    /// Each with the number of its slice.
    points: Vec<(u32, ContactPoint)>,
    count: u32,
}

impl Slices {
    pub fn add(&mut self, slice: &Output, output: &mut Output) {
        slice.bodies.iter().for_each(|state| self.report(state, output));
        output.touches.extend(&slice.touches);
        output.reactions.clone_from(&slice.reactions);
        if !output.notice.contains(&slice.notice) {
            output.notify(&slice.notice);
        }
        self.points.extend(slice.contacts.iter().map(|&point| (self.count, point)));
        self.count += 1;
    }

    /// Adds a body's state, or replaces it.
    pub fn report(&mut self, state: &BodyState, output: &mut Output) {
        let place = slot(&mut self.places, state.id.index);
        match output.bodies.get_mut(*place).filter(|known| known.id == state.id) {
            Some(known) => *known = *state,
            None => {
                *place = output.bodies.len();
                output.bodies.push(*state);
            }
        }
    }

    /// Gives each pair its latest points, which share its mean force over the whole step.
    pub fn finish(&mut self, output: &mut Output) {
        let pair = |(_, point): &(u32, ContactPoint)| (point.a.min(point.b), point.a.max(point.b));
        let total = |points: &[(u32, ContactPoint)]| points.iter().map(|(_, point)| point.force).sum::<f32>();
        self.points.sort_by_key(pair);
        for all in self.points.chunk_by(|one, other| pair(one) == pair(other)) {
            let latest = &all[all.partition_point(|(slice, _)| *slice < all[all.len() - 1].0)..];
            let (mean, last) = (total(all) / self.count as f32, total(latest));
            output.contacts.extend(latest.iter().map(|&(_, point)| {
                let share = if last > 0.0 { point.force / last } else { 1.0 / latest.len() as f32 };
                ContactPoint { force: mean * share, ..point }
            }));
        }
        self.points.clear();
        self.count = 0;
    }
}
