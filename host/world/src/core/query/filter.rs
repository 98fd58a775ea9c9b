//! Which shapes a query may find.

use enginebay_api::{BodyKind, ShapeDef, Surface};

use crate::{Body, Serial};

/// What a cast does with a shape that it touches or overlaps where it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AtStart {
    /// Hits it at a distance of zero. The point and the normal are those of the shortest way out.
    #[default]
    Hit,
    /// The same, but only if the cast leads deeper into it. What slides along a surface or leaves it hits nothing.
    HitIfDeeper,
    Ignore,
}

/// A test of the caller's own. It may be called for any shape near the query, in any order.
pub type Accept<'a> = &'a dyn Fn(&Body, &ShapeDef) -> bool;

/// A shape must pass every part. The default takes all solid shapes.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    /// The categories to find. All bits also find a shape that has none.
    pub mask: u32,
    /// Finds only what a shape with this category, mask and group would meet.
    pub surface: Option<Surface>,
    pub solids: bool,
    pub sensors: bool,
    pub statics: bool,
    pub kinematics: bool,
    pub dynamics: bool,
    /// A body to leave out, such as the one that asks.
    pub except: Option<Serial>,
    pub accept: Option<Accept<'a>>,
    pub at_start: AtStart,
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Filter {
            mask: u32::MAX,
            surface: None,
            solids: true,
            sensors: false,
            statics: true,
            kinematics: true,
            dynamics: true,
            except: None,
            accept: None,
            at_start: AtStart::Hit,
        }
    }
}

impl Filter<'_> {
    /// `look_up` is called only if the rest does not decide.
    #[inline]
    pub(super) fn takes<'w>(
        &self,
        serial: Serial,
        is_sensor: bool,
        look_up: impl FnOnce() -> Option<(&'w Body, &'w ShapeDef)>,
    ) -> bool {
        let takes_any_kind = self.statics && self.kinematics && self.dynamics;
        let is_open =
            takes_any_kind && self.mask == u32::MAX && self.surface.is_none() && self.accept.is_none();
        (if is_sensor { self.sensors } else { self.solids })
            && self.except != Some(serial)
            && (is_open || look_up().is_some_and(|(body, shape)| self.takes_details(body, shape)))
    }

    fn takes_details(&self, body: &Body, shape: &ShapeDef) -> bool {
        let takes_kind = match body.properties.kind {
            BodyKind::STATIC => self.statics,
            BodyKind::KINEMATIC => self.kinematics,
            _ => self.dynamics,
        };
        takes_kind
            && (self.mask == u32::MAX || shape.surface.category & self.mask != 0)
            && self.surface.is_none_or(|surface| surface.meets(&shape.surface))
            && self.accept.is_none_or(|accept| accept(body, shape))
    }
}
