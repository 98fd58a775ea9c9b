//! Runs whole scenes through the library's public API, and sums up each run in a line of `golden.txt`.
//!
//! The scenes are built in, since WebAssembly has no files: the bundled ones but the benchmarks, the frozen ones,
//! which use every key of the format, and any file that is put in `scenes` here.

mod in_code;

use enginebay_physics::{Error, Event, Filter, Shape, Vec2, World};
use include_dir::{Dir, File, include_dir};

static FOLDERS: [(&str, Dir); 2] = [
    ("tests/cross/scenes", include_dir!("$CARGO_MANIFEST_DIR/scenes")),
    ("tests/frozen/scenes", include_dir!("$CARGO_MANIFEST_DIR/../frozen/scenes")),
];

const TICKS: u64 = 300;
/// Each is held for so many ticks, after as many without it.
const KEYS: [(&str, u64); 9] = [
    ("right", 41),
    ("up", 29),
    ("left", 97),
    ("down", 131),
    ("w", 23),
    ("d", 37),
    ("a", 89),
    ("s", 113),
    ("x", 17),
];
const TICKS_BETWEEN_QUERIES: u64 = 30;

/// For each scene: its last state hash, a hash of what a game would have read on the way, and its file.
///
/// # Panics
/// If a scene cannot be loaded or run.
pub fn lines() -> impl Iterator<Item = String> {
    let bundled = enginebay_scenes::all().into_iter().filter(|scene| !scene.is_benchmark());
    let bundled =
        bundled.map(|it| (format!("scenes/{}/{}.json", it.folder, it.name), World::from_text(it.text)));
    let files = FOLDERS.iter().flat_map(|(path, folder)| {
        let scenes = folder.files().filter(|file| file.path().extension().is_some_and(|it| it == "json"));
        scenes.map(move |file| (format!("{path}/{}", file.path().display()), load(file, folder)))
    });
    let made = [("tests/cross/src/in_code.rs".to_owned(), in_code::world())];
    made.into_iter().chain(files).chain(bundled).map(|(name, world)| match world.and_then(run) {
        Ok([state, readings]) => format!("{state:016x} {readings:016x} {name}"),
        Err(error) => panic!("{name}: {error}"),
    })
}

/// What a scene includes lies in the folders beside it.
fn load(scene: &File, folder: &Dir) -> Result<World, Error> {
    let files = [scene].into_iter().chain(folder.dirs().flat_map(Dir::files));
    let texts = files.filter_map(|file| file.path().to_str().zip(file.contents_utf8()));
    World::from_files(&texts.collect::<Vec<_>>())
}

fn run(mut world: World) -> Result<[u64; 2], Error> {
    let mut readings = Readings::default();
    world.measure_impacts(true);
    for tick in 0..TICKS {
        for (key, period) in KEYS {
            world.set_key(key, tick / period % 2 == 1)?;
        }
        world.step()?;
        world.events().try_for_each(|event| readings.add_event(event))?;
        if tick % TICKS_BETWEEN_QUERIES == 0 {
            readings.add_queries(&world)?;
            // Restoring must change nothing, on any platform.
            let snapshot = world.snapshot()?;
            world.step()?;
            world.restore(&snapshot)?;
        }
    }
    Ok([world.hash(), readings.0])
}

/// A hash of numbers in their order.
#[derive(Default)]
struct Readings(u64);

impl Readings {
    fn add<const N: usize>(&mut self, words: [u64; N]) {
        for word in words {
            self.0 = (self.0.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        }
    }

    fn add_vectors<const N: usize>(&mut self, vectors: [Vec2; N]) {
        self.add(vectors.map(|it| u64::from(it.x.to_bits()) << 32 | u64::from(it.y.to_bits())));
    }

    fn add_event(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::ContactBegin(contact) => {
                let impact = contact.impact()?;
                self.add([0, contact.a.body.number(), contact.b.body.number()]);
                self.add_vectors([impact.point, impact.normal, Vec2::new(impact.speed, impact.impulse)]);
            }
            Event::ContactEnd(it) | Event::SensorBegin(it) | Event::SensorEnd(it) => {
                self.add([1, it.a.body.number(), it.b.body.number()]);
            }
            Event::Spawned { body, .. } | Event::Removed { body, .. } => self.add([2, body.number()]),
            Event::JointBroke { joint } => self.add([3, joint.number()]),
            other => panic!("{other:?}"),
        }
        Ok(())
    }

    /// Aims at some of the bodies, from a distance that suits their size.
    fn add_queries(&mut self, world: &World) -> Result<(), Error> {
        self.add([world.hash()]);
        for body in world.bodies().step_by(world.bodies().count() / 8 + 1) {
            let [low, high] = body.bounds();
            let size = (high - low).length() + 1.0;
            let (from, to) = (high + Vec2::new(1.0, 3.0) * size, low - Vec2::new(1.0, 2.0) * size);
            let probe = Shape::rectangle(size, 0.5 * size).rotation(0.3);
            let rays = world.cast_ray_all(from, to, Filter::ALL)?;
            for hit in rays.into_iter().chain(world.cast_shape(&probe, from, to, Filter::ALL)?) {
                self.add([hit.body.number(), hit.distance.to_bits().into()]);
                self.add_vectors([hit.point, hit.normal]);
            }
            let overlapping = world.overlap_shape(&probe, body.position(), Filter::ALL)?;
            overlapping.into_iter().for_each(|other| self.add([other.number()]));
        }
        Ok(())
    }
}
