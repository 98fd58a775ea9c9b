//! Sensors: pairs that are watched at the end of each step, and never solved.

use crate::Builtin;
use crate::narrow::collide;
use crate::pairs::Pairs;
use crate::table::ShapeIx;

/// A sensor and a solid shape that are near each other, in the order that the narrow phase wants.
pub struct Overlap {
    pub shapes: [ShapeIx; 2],
    pub touching: bool,
    /// Whether it must be looked at even though neither body is awake.
    unseen: bool,
}

impl Overlap {
    pub fn new(shapes: [ShapeIx; 2]) -> Overlap {
        Overlap { shapes, touching: false, unseen: true }
    }
}

impl Builtin {
    pub(crate) fn watch_sensors(&mut self) {
        let Pairs { overlaps, ledger, .. } = &mut self.pairs;
        overlaps.retain_mut(|overlap| {
            let [motion_a, motion_b] =
                overlap.shapes.map(|shape| &self.bodies.motions[self.shapes.table[shape].body]);
            let moved = std::mem::take(&mut overlap.unseen) || motion_a.is_awake() || motion_b.is_awake();
            if moved {
                let pose = motion_a.pose.view_of(&motion_b.pose);
                let touching = collide(&self.shapes, overlap.shapes, &pose, 0.0).separation < 0.0;
                if std::mem::replace(&mut overlap.touching, touching) != touching {
                    ledger.note(overlap.shapes, touching, &self.shapes);
                }
            }
            let [fat_a, fat_b] = overlap.shapes.map(|shape| self.broad.fat(shape));
            let stays = overlap.touching || (moved && fat_a.overlaps(fat_b));
            if !stays {
                ledger.forget(overlap.shapes, false, &self.shapes);
            }
            stays
        });
    }
}
