//! Times the stage at 1280 x 800, filled with circles and turned boxes: `cargo bench -p enginebay-render`.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use enginebay_api::{BodyKind, BodyState, Geometry, ShapeDef, Vec2};
use enginebay_render::{Camera, Canvas, subject};
use enginebay_world::{Cast, Figure, Frame, Serial};

const SIZE: [usize; 2] = [1280, 800];
const RUNS: usize = 101;

fn crowd(count: usize) -> Frame {
    let columns = (count as f32 * SIZE[0] as f32 / SIZE[1] as f32).sqrt() as usize;
    let square = [(-0.4, -0.4), (0.4, -0.4), (0.4, 0.4), (-0.4, 0.4)].map(|(x, y)| Vec2::new(x, y));
    let looks = [
        (Geometry::Circle { center: Vec2::ZERO, radius: 0.5 }, 0.5),
        (Geometry::Polygon { vertices: &square, radius: 0.0 }, square[0].length()),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut figures, mut states) = (Vec::new(), Vec::new());
    for i in 0..count {
        let (geometry, reach) = looks[random.usize(..2)];
        let (serial, shapes) = (Serial(i as u64), Arc::from([ShapeDef::new(geometry)]));
        figures.push(Some(Figure { serial, kind: BodyKind::DYNAMIC, color: None, shapes, reach }));
        let position = Vec2::new((i % columns) as f32, (i / columns) as f32);
        states.push(BodyState { position, angle: 6.0 * random.f32(), ..BodyState::default() });
    }
    Frame { cast: Arc::new(Cast { figures, ..Cast::default() }), states, ..Frame::default() }
}

fn main() {
    let (mut canvas, mut pixels) = (Canvas::default(), vec![0; SIZE[0] * SIZE[1]]);
    for count in [1, 100, 1_000, 10_000, 30_000, 100_000] {
        let frame = crowd(count);
        let mut camera = Camera::new(SIZE[0], SIZE[1], false);
        camera.fit(subject(&frame).expect("the crowd is not empty"));
        let mut times = [0.0; RUNS].map(|_| {
            let start = Instant::now();
            canvas.draw(&frame, &camera);
            canvas.copy_to(black_box(&mut pixels), SIZE[0]);
            start.elapsed().as_secs_f64() * 1e3
        });
        times.sort_by(f64::total_cmp);
        println!("{count:>7} bodies: median {:.2} ms, least {:.2} ms", times[RUNS / 2], times[0]);
    }
}
