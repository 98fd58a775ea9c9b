//! `enginebay render`, judged by the pixels of its files.

use std::fs::File;
use std::io::BufReader;

use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_tests::Sandbox;
use serde_json::json;

#[derive(Clone)]
struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn png(sandbox: &Sandbox, name: &str) -> Picture {
        let file = BufReader::new(File::open(sandbox.path().join(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Picture { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    /// What a viewer shows after each frame, and the hundredths of a second that all take.
    fn gif(sandbox: &Sandbox, name: &str) -> (Vec<Picture>, u16) {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut decoder = options.read_info(File::open(sandbox.path().join(name)).unwrap()).unwrap();
        let width = usize::from(decoder.width());
        let mut shown = Picture { width, pixels: vec![[0; 3]; width * usize::from(decoder.height())] };
        let (mut pictures, mut duration) = (Vec::new(), 0);
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            let rows = &mut shown.pixels[usize::from(frame.top) * width..];
            for (pixel, &[red, green, blue, alpha]) in rows.iter_mut().zip(frame.buffer.as_chunks().0) {
                *pixel = if alpha > 0 { [red, green, blue] } else { *pixel };
            }
            duration += frame.delay;
            pictures.push(shown.clone());
        }
        (pictures, duration)
    }

    /// The middle of the pixels in those columns that have the ball's colour.
    fn ball(&self, columns: std::ops::Range<usize>) -> Option<[usize; 2]> {
        let is_green = |&[red, green, blue]: &[u8; 3]| green > 100 && red < 40 && blue < 40;
        let places = self.pixels.iter().enumerate().filter(|(_, pixel)| is_green(pixel));
        let places = places.map(|(index, _)| [index % self.width, index / self.width]);
        let places: Vec<_> = places.filter(|[x, _]| columns.contains(x)).collect();
        let middle = |axis: usize| places.iter().map(|place| place[axis]).sum::<usize>() / places.len();
        (!places.is_empty()).then(|| [middle(0), middle(1)])
    }

    /// Whether a failure is written in those columns.
    fn has_red_in(&self, columns: std::ops::Range<usize>) -> bool {
        let is_red = |&[red, green, blue]: &[u8; 3]| red > 200 && green < 130 && blue < 130;
        self.pixels.chunks(self.width).any(|row| row[columns.clone()].iter().any(is_red))
    }
}

/// A ball that goes right at 4 m/s, and up at 1 m/s.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let ball = json!({ "name": "ball", "circle": 1, "velocity": [4, 1], "color": "#00ff00" });
    sandbox.write("scene.json", json!({ "gravity": [0, 0], "seconds": 1, "bodies": [ball] }));
    sandbox
}

/// A tile of 200 pixels square shows ten of them to the metre.
const VIEW: &str = "--view -9,-9,9,9 --hide labels";

#[track_caller]
fn assert_at(place: Option<[usize; 2]>, expected: [usize; 2]) {
    let is_near = |place: [usize; 2]| (0..2).all(|axis| place[axis].abs_diff(expected[axis]) <= 3);
    assert!(place.is_some_and(is_near), "the ball is at {place:?}, not {expected:?}");
}

#[test]
fn a_png_shows_each_engines_last_step_in_its_own_tile() {
    let sandbox = sandbox();
    Stub::c().quirk(Quirk::Frozen).install(&sandbox.engines(), "frozen");
    sandbox
        .run(&format!("render scene.json -o out.PNG --engines box2d,frozen --size 402x200 {VIEW}"))
        .exits(0);
    let picture = Picture::png(&sandbox, "out.PNG");
    assert_eq!((picture.width, picture.pixels.len()), (402, 402 * 200));
    assert_at(picture.ball(0..200), [140, 90]);
    assert_at(picture.ball(200..402), [302, 100]);

    sandbox.run(&format!("render scene.json -o out.png --size 200x200 --follow ball {VIEW}")).exits(0);
    assert_at(Picture::png(&sandbox, "out.png").ball(0..200), [100, 100]);
}

#[test]
fn the_view_stays_where_a_followed_body_was_removed() {
    let sandbox = Sandbox::new();
    for (hz, speed) in [(30, 40), (240, -80)] {
        let hero = json!({ "name": "hero", "circle": 1, "velocity": [speed, 0] });
        let mark = json!({ "kind": "static", "position": [speed / 2, 4], "circle": 1, "color": "#00ff00" });
        let (actions, bodies) = (json!([{ "when": "time > 0.51", "remove": "hero" }]), [hero, mark]);
        sandbox.write(
            "scene.json",
            json!({ "gravity": [0, 0], "hz": hz, "seconds": 1, "bodies": bodies, "actions": actions }),
        );
        let [still, moving] = ["out.png", "out.gif --fps 2"]
            .map(|out| format!("render scene.json -o {out} --size 200x200 --follow hero {VIEW}"));
        sandbox.run(&still).exits(0);
        sandbox.run(&moving).exits(0);
        let place = Picture::png(&sandbox, "out.png").ball(0..200).expect("the mark is in view");
        assert!(place[0].abs_diff(100) < 16 && place[1].abs_diff(60) < 3, "{place:?} at {hz} Hz");
        assert_at(Picture::gif(&sandbox, "out.gif").0[2].ball(0..200), place);
    }
}

#[test]
fn a_gif_plays_the_run_in_real_time_and_ends_as_the_png_does() {
    let sandbox = sandbox();
    let report = sandbox.json(&format!("render scene.json -o out.gif --size 200x200 --fps 30 {VIEW}"));
    let (pictures, duration) = Picture::gif(&sandbox, "out.gif");
    assert_eq!((&report["frames"], pictures.len(), duration), (&json!(31), 31, 103));
    assert_at(pictures[0].ball(0..200), [100, 100]);
    assert_at(pictures[15].ball(0..200), [120, 95]);
    sandbox.run(&format!("render scene.json -o out.png --size 200x200 {VIEW}")).exits(0);
    let (last, exact) = (pictures[30].pixels.as_flattened(), Picture::png(&sandbox, "out.png").pixels);
    let worst = last.iter().zip(exact.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst < Some(24), "a channel is off by {worst:?}");

    sandbox
        .run(&format!("render scene.json -o out.gif --size 200x200 --from 0.5 --speed 0.1 {VIEW}"))
        .exits(0);
    let (slow, _) = Picture::gif(&sandbox, "out.gif");
    assert_eq!(slow.len(), 126);
    assert_at(slow[0].ball(0..200), [120, 95]);

    sandbox.run("render scene.json -o out.gif --size 200x200 --seconds 9 --fps 2").exits(0);
    let (fitted, _) = Picture::gif(&sandbox, "out.gif");
    assert!(fitted.iter().all(|picture| picture.ball(0..200).is_some()), "the view takes in the whole path");
}

#[test]
fn a_failure_is_written_in_its_tile_and_only_a_lone_engine_falls_back() {
    let sandbox = sandbox();
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "crash");
    let render = |options: &str, status| {
        let command = format!("render scene.json -o out.png --size 402x200 {VIEW} --json {options}");
        let report = sandbox.run(&command).exits(status).tells("crash failed at step 3").json();
        (report, Picture::png(&sandbox, "out.png"))
    };
    let (report, picture) = render("--engines builtin,crash", 1);
    assert_eq!(report["engines"], json!(["builtin", null]));
    assert_at(picture.ball(0..200), [140, 90]);
    assert_eq!([picture.has_red_in(0..200), picture.has_red_in(200..402)], [false, true]);

    let (report, picture) = render("--engine crash", 0);
    assert_eq!((&report["engines"], &report["steps"]), (&json!(["builtin"]), &json!(120)));
    assert!(picture.has_red_in(0..402));
    assert_eq!(render("--engine crash --no-fallback", 1).0["steps"], 2);
    sandbox.run("render scene.json -o none.gif --engine absent --no-fallback").exits(1);
    assert!(!sandbox.path().join("none.gif").exists());
}

#[test]
fn what_cannot_be_meant_is_refused_and_the_smallest_picture_is_not() {
    let sandbox = sandbox();
    for (options, advice) in [
        ("-o out.jpg", "in .png for a picture"),
        ("-o absent/out.png", "its folder does not exist"),
        ("-o out.png --size 99999x10", "sides from 16 to 8192"),
        ("-o out.png --view 1,2,1,5", "two opposite corners"),
        ("-o out.png --follow bal", "it has ball"),
        ("-o out.gif --from 2", "after the run's end"),
        ("-o out.gif --seconds 9999", "the limit is 10000"),
    ] {
        sandbox.run(&format!("render scene.json {options}")).exits(2).tells(advice);
    }
    let engines = ["builtin"; 7].join(",");
    for options in
        ["--layout tiled", "--layout overlaid --show trails,contacts,velocities,limits,chunks,broad-phase"]
    {
        sandbox
            .run(&format!(
                "render hammer -o out.gif --size 16x16 --steps 9 --engines absent,{engines} {options}"
            ))
            .exits(1);
        assert_eq!(Picture::gif(&sandbox, "out.gif").0.len(), 2);
    }
}
