//! An engine that keeps going back to its snapshots, and must repeat what it did from each.
//!
//! After every stretch of steps it saves, repeats an earlier stretch from that one's snapshot, and returns to the
//! present. So it goes both back and ahead, and any state that a snapshot leaves out is then of the wrong moment.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use enginebay_api::{
    Area, Batch, BatchBuffer, Engine, Failure, Grab, Output, Reason, Result, Snapshot, Statistic,
    StepRequest, Supplement,
};
use enginebay_physics::lock;

use super::audit::Audit;
use super::examined::copy_of;

/// Steps between two snapshots. It is odd, as some libraries use two buffers by turns.
const STRETCH: usize = 7;
/// Stretches that are kept. After that the oldest go, so that a long case takes no more memory.
const MOST_KEPT: usize = 64;

enum Logged {
    Supplement(Supplement),
    Apply(BatchBuffer),
    Grab(Option<Grab>),
    Step(StepRequest, Output),
}

pub struct RolledBack {
    engine: Box<dyn Engine + Send>,
    audit: Arc<Mutex<Audit>>,
    /// Each with the calls that followed it. The last is still growing.
    stretches: Vec<(Snapshot, Vec<Logged>)>,
    steps: usize,
}

impl RolledBack {
    pub fn new(engine: Box<dyn Engine + Send>, audit: Arc<Mutex<Audit>>) -> RolledBack {
        RolledBack { engine, audit, stretches: Vec::new(), steps: 0 }
    }

    fn log(&mut self, call: Logged) {
        if let Some((_, calls)) = self.stretches.last_mut() {
            calls.push(call);
        }
    }

    fn save_present(&mut self) -> Result<Snapshot> {
        let declined = || Failure::new(Reason::BadOutput, "the engine claims snapshots, and took none");
        self.engine.save()?.ok_or_else(declined)
    }

    fn after_step(&mut self, request: &StepRequest, output: &Output) -> Result {
        self.log(Logged::Step(*request, output.clone()));
        self.steps += 1;
        if !self.steps.is_multiple_of(STRETCH) {
            return Ok(());
        }
        let present = self.save_present()?;
        if let Some(last) = self.stretches.len().checked_sub(1) {
            // The one that has just ended, and one from long before.
            for place in [last, last * (self.steps % 3) / 3] {
                let differs = !repeats(&mut *self.engine, &self.stretches[place])?;
                lock(&self.audit).breaches.note(differs, "a step differs after a restore");
            }
            self.engine.restore(&present)?;
        }
        if self.stretches.len() == MOST_KEPT {
            self.stretches.remove(0);
        }
        self.stretches.push((present, Vec::new()));
        Ok(())
    }
}

fn repeats(engine: &mut dyn Engine, (snapshot, calls): &(Snapshot, Vec<Logged>)) -> Result<bool> {
    engine.restore(snapshot)?;
    for call in calls {
        match call {
            Logged::Supplement(supplement) => engine.supplement(supplement)?,
            Logged::Apply(batch) => engine.apply(&batch.as_batch())?,
            Logged::Grab(grab) => _ = engine.grab(grab.as_ref())?,
            Logged::Step(request, before) => {
                let mut again = Output::default();
                engine.step(request, &mut again)?;
                if bits(&again) != bits(before) {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// All but the notice, which an engine may give only once.
fn bits(output: &Output) -> [&[u8]; 4] {
    use bytemuck::cast_slice;
    [
        cast_slice(&output.bodies),
        cast_slice(&output.touches),
        cast_slice(&output.contacts),
        cast_slice(&output.reactions),
    ]
}

impl Engine for RolledBack {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.engine.apply(batch)?;
        self.log(Logged::Apply(copy_of(batch)));
        if self.stretches.is_empty() {
            // This batch has built the world.
            let start = self.save_present()?;
            self.stretches.push((start, Vec::new()));
        }
        Ok(())
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.log(Logged::Supplement(supplement.clone()));
        self.engine.supplement(supplement)
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.engine.step(request, output)?;
        self.after_step(request, output)
    }

    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        self.log(Logged::Apply(copy_of(batch)));
        let spent = self.engine.tick(batch, request, output)?;
        self.after_step(request, output).map(|()| spent)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        self.log(Logged::Grab(grab.copied()));
        self.engine.grab(grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.engine.statistics()
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.engine.broad_phase(view)
    }
}

#[cfg(test)]
mod tests {
    use enginebay_api::{Config, Description, Plugin, Touch};
    use enginebay_physics::Catalogue;

    use super::super::{Checker, Verdict, cases};
    use super::*;

    /// The built-in engine behind an adapter with state of its own, of which a restore leaves out one part.
    struct Forgetful {
        sound: Box<dyn Engine + Send>,
        forgets: f64,
        /// Nudges gravity, as a stale cache would nudge a solver.
        steps: u32,
        /// Those that have begun. It reports the end of no other.
        touching: Vec<[enginebay_api::ShapeId; 2]>,
    }

    const PARTS: [&str; 4] = ["nothing", "library", "steps", "touching"];

    impl Plugin for Forgetful {
        fn describe() -> Result<Description> {
            Ok(Catalogue::default()
                .prepare_fallback()?
                .description()
                .clone()
                .choice("forgets", &PARTS, "A part"))
        }

        fn create(config: &Config) -> Result<Self> {
            let sound = Catalogue::default().prepare_fallback()?.create()?.engine;
            Ok(Forgetful { sound, forgets: config.get("forgets"), steps: 0, touching: Vec::new() })
        }
    }

    impl Engine for Forgetful {
        fn apply(&mut self, batch: &Batch) -> Result {
            let mut batch = *batch;
            batch.world.gravity.y += (self.steps / 50) as f32 * 1e-5;
            self.sound.apply(&batch)
        }

        fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
            self.steps += 1;
            self.sound.step(request, output)?;
            output.touches.retain(|&Touch { a, b, begins, .. }| {
                let pair = [a.min(b), a.max(b)];
                let was_known = self.touching.extract_if(.., |it| *it == pair).count() > 0;
                self.touching.extend(begins.is_on().then_some(pair));
                begins.is_on() || was_known
            });
            Ok(())
        }

        fn save(&mut self) -> Result<Option<Snapshot>> {
            Ok(self.sound.save()?.map(|sound| Snapshot::new((sound, self.steps, self.touching.clone()), 0)))
        }

        fn restore(&mut self, snapshot: &Snapshot) -> Result {
            let (sound, steps, touching): &(Snapshot, u32, Vec<_>) = snapshot.state()?;
            let keeps = |part| PARTS[self.forgets as usize] != part;
            if keeps("steps") {
                self.steps = *steps;
            }
            if keeps("touching") {
                self.touching.clone_from(touching);
            }
            if keeps("library") { self.sound.restore(sound) } else { Ok(()) }
        }
    }

    #[test]
    fn an_adapter_that_forgets_any_part_of_its_state_fails() {
        let (catalogue, cases) = (Catalogue::default().with_linked::<Forgetful>("forgetful"), cases());
        let case = cases.iter().find(|case| case.name == "snapshots-stack").unwrap();
        for part in PARTS {
            let checker =
                Checker::new(&catalogue, &format!("forgetful:forgets={part}").parse().unwrap()).unwrap();
            let outcome = checker.run(case);
            assert_eq!(outcome.verdict == Verdict::Passed, part == "nothing", "{part}: {outcome:#?}");
        }
    }
}
