//! Tests the suite itself: the built-in engine with one thing broken must fail the case about that thing.

use std::sync::atomic::{AtomicU32, Ordering};

use enginebay_api::{
    Batch, Config, Description, Engine, JointSupplement, Output, Plugin, Push, Result, StepRequest,
    Supplement, SurfaceSupplement, Vec2,
};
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

/// A flaw in reading a supplement, a case that must notice it, and what it makes of each entry.
type Misreading<T> = (&'static str, &'static str, fn(&mut T));

const SURFACE_FLAWS: [Misreading<SurfaceSupplement>; 8] = [
    ("ignores_one_way", "one-way", |it| it.one_way = Vec2::ZERO),
    ("reverses_one_way", "one-way", |it| it.one_way = -it.one_way),
    ("mirrors_one_way", "one-way-turned", |it| it.one_way.x = -it.one_way.x),
    ("ignores_passing", "one-way-drop", |it| it.passes_one_way = false.into()),
    ("ignores_belts", "belt", |it| it.surface_speed = 0.0),
    ("reverses_belts", "belt", |it| it.surface_speed = -it.surface_speed),
    ("ignores_rolling_resistance", "rolling-resistance", |it| it.rolling_resistance = 0.0),
    ("doubles_rolling_resistance", "rolling-resistance", |it| it.rolling_resistance *= 2.0),
];

const JOINT_FLAWS: [Misreading<JointSupplement>; 20] = [
    ("swaps_geared_joints", "gear", |it| (it.first, it.second) = (it.second, it.first)),
    ("ignores_gear_ratio", "gear", |it| it.ratio = 1.0),
    ("reverses_gears", "gear", |it| it.ratio = -it.ratio),
    ("drops_the_ratios_sign", "gear-negative-ratio", |it| it.ratio = it.ratio.abs()),
    ("ignores_gear_error", "gear-error", |it| it.error = 0.0),
    ("reverses_gear_error", "gear-error", |it| it.error = -it.error),
    ("wraps_gear_error", "gear-error", |it| it.error = enginebay_api::wrap_angle(it.error)),
    ("inverts_pulley_ratio", "pulley-ratio", |it| it.ratio = it.ratio.recip()),
    ("takes_the_rope_as_placed", "pulley-slack", |it| it.rope = 10.0),
    ("ignores_ground_a", "pulley", |it| it.ground_a = Vec2::ZERO),
    ("ignores_ground_b", "pulley", |it| it.ground_b = Vec2::ZERO),
    ("swaps_grounds", "pulley", |it| (it.ground_a, it.ground_b) = (it.ground_b, it.ground_a)),
    ("ignores_target_position", "motor-joint-target", |it| it.target.anchor = Vec2::ZERO),
    ("reverses_target_position", "motor-joint-target", |it| it.target.anchor = -it.target.anchor),
    ("ignores_target_angle", "motor-joint-target", |it| it.target.angle = 0.0),
    ("reverses_target_angle", "motor-joint-target", |it| it.target.angle = -it.target.angle),
    ("has_any_force", "motor-joint", |it| it.max_force = 1e6),
    ("has_any_torque", "motor-joint-torque", |it| it.max_torque = 1e6),
    ("has_no_force", "friction-joint", |it| it.max_force = 0.0),
    ("has_no_torque", "friction-joint", |it| it.max_torque = 0.0),
];

fn flaws() -> impl Iterator<Item = (&'static str, &'static str)> {
    let of_surfaces = SURFACE_FLAWS.map(|(flaw, case, _)| (flaw, case));
    FLAWS.into_iter().chain(of_surfaces).chain(JOINT_FLAWS.map(|(flaw, case, _)| (flaw, case)))
}

fn misread<T>(flaws: &[Misreading<T>], flaw: &str, entries: &mut [T]) {
    if let Some((.., spoil)) = flaws.iter().find(|(name, ..)| *name == flaw) {
        entries.iter_mut().for_each(spoil);
    }
}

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
        Ok(sound.choice("flaw", &Vec::from_iter(flaws().map(|(flaw, _)| flaw)), "What is broken"))
    }

    fn create(config: &Config) -> Result<Self> {
        let (flaw, number) = (
            flaws().nth(config.get("flaw") as usize).unwrap().0,
            ENGINES_MADE.fetch_add(1, Ordering::Relaxed),
        );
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

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        let mut supplement = supplement.clone();
        misread(&SURFACE_FLAWS, self.flaw, &mut supplement.surfaces);
        misread(&JOINT_FLAWS, self.flaw, &mut supplement.joints);
        self.sound.supplement(&supplement)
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
    for (flaw, name) in flaws() {
        let spec: EngineSpec = format!("flawed:flaw={flaw}").parse().unwrap();
        let checker = Checker::new(&catalogue, &spec).unwrap();
        let run = |name: &str| checker.run(cases.iter().find(|case| case.name == name).unwrap());
        let outcome = run(name);
        assert_eq!((outcome.verdict, outcome.failure), (Verdict::Failed, None), "{flaw}");
        assert_eq!(run("circle").verdict, Verdict::Passed, "{flaw}");
    }
}
