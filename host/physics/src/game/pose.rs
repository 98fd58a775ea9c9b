//! Where to draw what has moved.

use std::sync::{Mutex, OnceLock, PoisonError};

use enginebay_api::{self as api, Vec2};
use enginebay_world as inner;

use super::{BodyId, Scale, World};
use crate::lock;

/// Where to draw a body, from [`World::poses`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Which body.
    pub body: BodyId,
    /// Its [user data](super::Body::user_data).
    pub user_data: u64,
    /// Of its origin.
    pub position: Vec2,
    /// In radians, with whole turns.
    pub angle: f32,
}

/// The list is made when it is asked for, so a game that steps many times for each frame pays for it once.
#[derive(Default)]
pub(super) struct Poses {
    fresh: OnceLock<Vec<Pose>>,
    /// Its memory while it is outdated, and scratch.
    spare: Mutex<(Vec<Pose>, Vec<api::BodyId>)>,
}

impl Poses {
    /// Returns whether the game has seen the list.
    #[inline]
    pub fn outdate(&mut self) -> bool {
        let seen = self.fresh.take();
        seen.map(|list| self.spare.get_mut().unwrap_or_else(PoisonError::into_inner).0 = list).is_some()
    }
}

/// # Drawing
impl World {
    /// Where to draw each body that has moved, been added or been placed since this was last called. The first call lists
    /// all. What sleeps or is fixed is then left out, so the cost follows what moves. No body comes twice.
    ///
    /// After [`advance`](World::advance) each pose lies between the last two ticks, so it is up to a tick behind
    /// [`position`](super::BodyRef::position). After a [`step`](World::step) that no
    /// [`accumulate`](World::accumulate) asked for, the two are the same.
    ///
    /// ```
    /// # use enginebay_physics::{Body, Shape, World};
    /// let mut world = World::new();
    /// let mut sprites = [[0.0; 2]; 8];
    /// world.add_body(Body::dynamic(Shape::circle(0.5)).user_data(3))?;
    /// world.advance(1.0 / 60.0)?;
    /// for pose in world.poses() {
    ///     sprites[pose.user_data as usize] = pose.position.into();
    /// }
    /// assert!(sprites[3][1] < 0.0);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn poses(&self) -> &[Pose] {
        self.poses.fresh.get_or_init(|| {
            let (spare, scratch) = &mut *lock(&self.poses.spare);
            let mut list = std::mem::take(spare);
            list.clear();
            self.inner().each_moved(scratch, |body| list.push(self.pose_of(body)));
            list
        })
    }

    #[inline]
    pub(super) fn pose_of(&self, body: &inner::Body) -> Pose {
        let (position, angle) = self.inner().pose_between(body, self.state.share);
        let position = self.state.units.to_game(position);
        Pose { body: self.handle_of(body), user_data: body.user_data(), position, angle }
    }
}
