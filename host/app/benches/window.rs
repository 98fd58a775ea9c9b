//! Times the whole window at 1280 x 800, viewport and panels, while a scene runs in it:
//! `cargo bench -p enginebay --bench window`. It needs no display, and leaves out only the copy to the screen.

// The program is no library, so the benchmark takes the window in as the program does, and uses part of it.
#[allow(dead_code, unused_imports)]
#[path = "../src/window/mod.rs"]
mod window;
#[path = "../src/wording.rs"]
mod wording;

use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use enginebay_lab::Document;
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Catalogue, EngineOptions, EngineSpec, Fallback};
use enginebay_scene::SceneText;
use serde_json::{Value, json};

use window::{Composer, Startup};

const SIZE: [usize; 2] = [1280, 800];
const DRAWS: usize = 101;
const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// Long enough for the plots to fill their width.
const WARM_UP: Duration = Duration::from_secs(6);

struct Case {
    /// Of bodies, a metre apart.
    columns: usize,
    rows: usize,
    engines: usize,
    /// Metres across and up that the camera takes in, if not all.
    view: Option<[f64; 2]>,
    /// Milliseconds.
    target: Option<f64>,
}

const CASES: [Case; 5] = [
    Case { columns: 2, rows: 1, engines: 1, view: None, target: None },
    Case { columns: 125, rows: 80, engines: 1, view: None, target: Some(6.0) },
    Case { columns: 400, rows: 250, engines: 1, view: None, target: Some(12.0) },
    Case { columns: 400, rows: 250, engines: 1, view: Some([40.0, 25.0]), target: None },
    Case { columns: 125, rows: 80, engines: 4, view: None, target: None },
];

/// Circles and boxes by turns, all spinning and adrift, so that every frame differs.
fn scene(&Case { columns, rows, view, .. }: &Case) -> Value {
    let half = |x: f64, shape: &str, size: Value| {
        let grid = json!({ "columns": columns / 2, "rows": rows, "spacing": [2, 1] });
        json!({ "grid": grid, "position": [x, 0], shape: size, "spin": 40, "velocity": [0.02, 0] })
    };
    let bodies = [half(0.0, "circle", json!(0.48)), half(1.0, "box", json!([0.68, 0.68]))];
    let mut scene = json!({ "name": "Crowd", "gravity": [0, 0], "hz": 30, "sleep": false, "bodies": bodies });
    if let Some(size) = view {
        scene["camera"] = json!({ "center": [0, rows / 2], "size": size });
    }
    scene
}

/// The milliseconds that each draw of a new tick takes, in order of size.
fn time(case: &Case) -> anyhow::Result<Vec<f64>> {
    let tuning = EngineOptions { spare_cores: 1, ..EngineOptions::default() };
    let startup = Startup {
        catalogue: Catalogue::new(SearchPath::new(&[]), LoadOptions::default(), tuning),
        document: Document::new(SceneText::new(scene(case).to_string(), "crowd"))?,
        origin: "crowd".into(),
        engines: vec![EngineSpec::builtin(); case.engines],
        fallback: Fallback::None,
        import: Default::default(),
    };
    let (mut app, mut composer, began) = (startup.start(1.0), Composer::new(), Instant::now());
    let mut times = Vec::new();
    while times.len() < DRAWS {
        let start = Instant::now();
        if app.refresh() {
            composer.draw(&mut app, &[], SIZE);
            black_box(composer.picture());
            times.extend((began.elapsed() > WARM_UP).then(|| 1e3 * start.elapsed().as_secs_f64()));
        }
        anyhow::ensure!(!app.title().contains("(failed)"), "an engine has failed: {}", app.title());
        thread::sleep(FRAME_TIME.saturating_sub(start.elapsed()));
    }
    times.sort_by(f64::total_cmp);
    Ok(times)
}

fn main() -> anyhow::Result<()> {
    println!("Milliseconds to draw viewport and panels at {} x {}, over {DRAWS} draws", SIZE[0], SIZE[1]);
    println!(
        "{:>8} {:>6} {:>10} {:>7} {:>7} {:>7}  target",
        "bodies", "tiles", "in view", "least", "median", "p90"
    );
    for case in &CASES {
        let times = time(case)?;
        let [least, median, slow] = [0, DRAWS / 2, DRAWS * 9 / 10].map(|place| times[place]);
        let view = case.view.map_or("all".into(), |[width, height]| format!("{width} x {height} m"));
        let verdict = |target| format!("under {target}: {}", if median < target { "met" } else { "MISSED" });
        let (bodies, verdict) = (case.columns * case.rows, case.target.map(verdict).unwrap_or_default());
        println!(
            "{bodies:>8} {:>6} {view:>10} {least:>7.2} {median:>7.2} {slow:>7.2}  {verdict}",
            case.engines
        );
    }
    Ok(())
}
