//! Tests the suite itself: the built-in engine with one thing broken must fail the case about that thing.

use std::sync::atomic::{AtomicU32, Ordering};

use enginebay_api::{Batch, Config, Description, Engine, Output, Plugin, Push, Result, StepRequest};
use enginebay_physics::{Catalogue, EngineSpec};

use super::{Checker, Verdict, cases};

/// Each flaw, and a case that must notice it.
const FLAWS: [(&str, &str); 13] = [
    ("ignores_joints", "distance"),
    ("ignores_joint_changes", "revolute-motor"),
    ("ignores_removal", "remove"),
    ("ignores_body_changes", "teleport"),
    ("ignores_shape_changes", "filter-mask"),
    ("ignores_impulses", "impulse"),
    ("keeps_forces", "force-lasts-one-step"),
    ("always_wakes", "pushing-a-sleeper"),
    ("forgets_generations", "slot-reuse"),
    ("reports_twice", "churn"),
    ("reports_no_ends", "contact-events"),
    ("tunnels", "ccd-static"),
    ("varies", "determinism"),
];

static ENGINES_MADE: AtomicU32 = AtomicU32::new(0);

struct Flawed {
    sound: Box<dyn Engine + Send>,
    flaw: &'static str,
    number: u32,
    forces: Vec<Push>,
}

impl Plugin for Flawed {
    fn describe() -> Result<Description> {
        let sound = Catalogue::default().prepare_fallback()?.description().clone();
        Ok(sound.choice("flaw", &FLAWS.map(|(flaw, _)| flaw), "What is broken"))
    }

    fn create(config: &Config) -> Result<Self> {
        let (flaw, number) =
            (FLAWS[config.get("flaw") as usize].0, ENGINES_MADE.fetch_add(1, Ordering::Relaxed));
        let mut sound = Catalogue::default().prepare_fallback()?;
        sound.config.threads = config.threads;
        Ok(Flawed { sound: sound.create()?.engine, flaw, number, forces: Vec::new() })
    }
}

impl Engine for Flawed {
    fn apply(&mut self, batch: &Batch) -> Result {
        let waking: Vec<_> = batch.impulses.iter().map(|&push| Push { wake: true.into(), ..push }).collect();
        self.forces.extend(batch.forces);
        let mut batch = *batch;
        match self.flaw {
            "ignores_joints" => batch.added_joints = &[],
            "ignores_joint_changes" => batch.changed_joints = &[],
            "ignores_removal" => batch.removed_bodies = &[],
            "ignores_body_changes" => batch.changed_bodies = &[],
            "ignores_shape_changes" => batch.changed_shapes = &[],
            "ignores_impulses" => batch.impulses = &[],
            "keeps_forces" => batch.forces = &self.forces,
            "always_wakes" => batch.impulses = &waking,
            "tunnels" => batch.world.continuous = false.into(),
            "varies" => batch.world.gravity.x += self.number as f32 * 1e-5,
            _ => {}
        }
        self.sound.apply(&batch)
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.sound.step(request, output)?;
        match self.flaw {
            "forgets_generations" => output.bodies.iter_mut().for_each(|state| state.id.generation = 1),
            "reports_twice" => output.bodies.extend_from_within(..),
            "reports_no_ends" => output.touches.retain(|touch| touch.begins.is_on()),
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn each_flaw_fails_its_own_case_and_not_an_unrelated_one() {
    let (catalogue, cases) = (Catalogue::default().with_linked::<Flawed>("flawed"), cases());
    for (flaw, name) in FLAWS {
        let spec: EngineSpec = format!("flawed:flaw={flaw}").parse().unwrap();
        let checker = Checker::new(&catalogue, &spec).unwrap();
        let run = |name: &str| checker.run(cases.iter().find(|case| case.name == name).unwrap());
        let outcome = run(name);
        assert_eq!((outcome.verdict, outcome.failure), (Verdict::Failed, None), "{flaw}");
        assert_eq!(run("circle").verdict, Verdict::Passed, "{flaw}");
    }
}
