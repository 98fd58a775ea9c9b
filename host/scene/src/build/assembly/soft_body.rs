//! The `soft_body` generator: particles with springs to their eight neighbours.

use enginebay_api::JointKind;
use enginebay_world::{JointSpec, SpringSpec};

use super::lattice::{DIAGONALS, Lattice, Neighbour, SIDES};
use super::{Assembly, Instance, Part};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::error::Built;
use crate::format;

const WAYS: [Neighbour; 4] = [SIDES[0], SIDES[1], DIAGONALS[0], DIAGONALS[1]];
/// A block of a few metres wobbles on landing, and keeps its form under its own weight.
const SPRING: SpringSpec = SpringSpec { hz: 10.0, damping: 0.3, target: None };

pub struct SoftBody(Lattice);

impl SoftBody {
    pub fn new(written: format::SoftBody, prototype: &Prototype) -> Built<SoftBody> {
        let mut lattice = Lattice::new([written.columns, written.rows], written.spacing, false, prototype)?;
        lattice.level = (lattice.rows - 1) as f32 / 2.0;
        Ok(SoftBody(lattice))
    }
}

impl Assembly for SoftBody {
    fn counts(&self) -> Counts {
        self.0.counts(&WAYS)
    }

    fn part(&self, index: usize) -> Part<'_> {
        self.0.part(index)
    }

    fn part_name(&self, index: usize) -> String {
        self.0.name(index)
    }

    fn join(&self, instance: &mut Instance) -> Built {
        self.0.pairs(&WAYS).try_for_each(|(a, b, way)| {
            let rod = JointSpec::new(JointKind::DISTANCE, instance.id(a), instance.id(b));
            instance
                .joint(format_args!("{}.{way}", self.0.name(a)), JointSpec { spring: Some(SPRING), ..rod })
        })
    }
}
