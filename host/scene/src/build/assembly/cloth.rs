//! The `cloth` generator: particles that are joined to their four neighbours, and hang from pins.

use std::collections::HashSet;

use enginebay_api::{BodyKind, JointKind};
use enginebay_world::{BodySpec, JointSpec};

use super::lattice::{Lattice, SIDES};
use super::{Assembly, Instance, Part};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::error::{Built, Fault};
use crate::format;

pub struct Cloth {
    lattice: Lattice,
    pin: BodySpec,
    /// Their columns and rows. Without them, the whole top row is pinned.
    pins: Option<HashSet<[usize; 2]>>,
    hinged: bool,
}

impl Cloth {
    pub fn new(written: format::Cloth, prototype: &Prototype) -> Built<Cloth> {
        let hinged = written.hinged.unwrap_or(false);
        let lattice = Lattice::new([written.columns, written.rows], written.spacing, hinged, prototype)?;
        let last = [lattice.columns - 1, lattice.rows - 1];
        let pin = |(index, cell): (usize, format::Cell)| {
            let cell = cell.0.map(|it| it.0 as usize);
            if cell[0] > last[0] || cell[1] > last[1] {
                let problem =
                    format!("is outside the cloth, whose columns and rows go from [0, 0] to {last:?}");
                return Err(Fault::new("", problem).within("pins", index));
            }
            Ok(cell)
        };
        let pins = written.pins.map(|pins| pins.0.into_iter().enumerate().map(pin).collect()).transpose()?;
        Ok(Cloth {
            pin: BodySpec { kind: BodyKind::STATIC, ..prototype.spec.clone() },
            lattice,
            pins,
            hinged,
        })
    }

    fn is_pinned(&self, index: usize) -> bool {
        let (column, row) = (index % self.lattice.columns, index / self.lattice.columns);
        self.pins.as_ref().map_or(row == 0, |pins| pins.contains(&[column, row]))
    }
}

impl Assembly for Cloth {
    fn counts(&self) -> Counts {
        self.lattice.counts(&SIDES)
    }

    fn part(&self, index: usize) -> Part<'_> {
        let part = self.lattice.part(index);
        if self.is_pinned(index) { Part { body: &self.pin, ..part } } else { part }
    }

    fn part_name(&self, index: usize) -> String {
        self.lattice.name(index)
    }

    fn join(&self, instance: &mut Instance) -> Built {
        for (a, b, way) in self.lattice.pairs(&SIDES) {
            let spec = match self.hinged {
                true => Instance::hinge(
                    instance.id(a),
                    instance.id(b),
                    (self.part(a).position + self.part(b).position) / 2.0,
                ),
                false => JointSpec::new(JointKind::DISTANCE, instance.id(a), instance.id(b)),
            };
            instance.joint(format_args!("{}.{way}", self.lattice.name(a)), spec)?;
        }
        Ok(())
    }

    fn passes_through_itself(&self) -> bool {
        true
    }
}
