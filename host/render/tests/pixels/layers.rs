//! Several engines in one picture, moments between ticks, and the overlays.

use enginebay_render::{ENGINE_COLORS, Layer, Overlays, Trails, tiles};

use super::*;

fn draw_with(layers: &[Layer], switch: impl Fn(&mut Overlays)) -> Vec<u32> {
    let (mut canvas, mut overlays, mut pixels) = (Canvas::default(), Overlays::default(), vec![0; 201 * 163]);
    switch(&mut overlays);
    canvas.draw_layers(layers, &camera(40.0), overlays);
    canvas.copy_to(&mut pixels, 201);
    pixels
}

/// The places in the world whose pixels a switch changes.
fn marked(layer: Layer, switch: impl Fn(&mut Overlays)) -> Vec<Vec2> {
    let pairs = draw_with(&[layer], switch).into_iter().zip(draw_with(&[layer], |_| ())).enumerate();
    let place = |i: usize| camera(40.0).to_world(Pixel::new((i % 201) as f64 + 0.5, (i / 201) as f64 + 0.5));
    pairs.filter(|(_, (a, b))| a != b).map(|(i, _)| place(i)).collect()
}

#[test]
fn a_moment_between_two_ticks_is_drawn_between_them_unless_the_body_is_new() {
    let at = |x: f32, angle: f32| alone(slab(0.5, 0.25, 0.0), Vec2::X * x, angle);
    let (earlier, mut later, camera) = (at(-1.0, 0.0), at(1.0, 2.0), camera(40.0));
    let between = |later: &Frame| draw_with(&[Layer::between(&earlier, later, 0.25)], |_| ());
    assert!(between(&later) == draw(&at(-0.5, 0.5), &camera));
    drawable(&mut later, 0).serial = Serial(9);
    assert!(between(&later) == draw(&later, &camera));
}

#[test]
fn each_overlaid_engine_shows_in_its_colour_even_where_they_agree() {
    let frames = [-1.2, 1.2, 1.2].map(|x| alone(slab(1.0, 1.0, 0.0), Vec2::X * x, 0.3));
    let layers = [0, 1, 2].map(|i| Layer::new(&frames[i]).tinted(ENGINE_COLORS[i]));
    let pixels = draw_with(&layers, |_| ());
    for Color(color) in &ENGINE_COLORS[..3] {
        let is_near = |pixel: &&u32| (0..3).all(|i| pixel.to_be_bytes()[i + 1].abs_diff(color[i]) < 60);
        assert!(pixels.iter().filter(is_near).count() > 30, "{color:?}");
    }
}

#[test]
fn tiles_keep_inside_the_picture_and_suit_the_subject() {
    let shaped = |x, y| Some(Bounds { min: Vec2::ZERO, max: Vec2::new(x, y) });
    let corners =
        |count, subject| tiles(count, [802, 602], subject).iter().map(|it| it.corner).collect::<Vec<_>>();
    assert_eq!(corners(2, shaped(1.0, 1.0)), [[0, 0], [402, 0]]);
    assert_eq!(corners(2, shaped(9.0, 1.0)), [[0, 0], [0, 302]]);
    assert_eq!(corners(3, None), [[0, 0], [402, 0], [0, 302]]);
    for (count, side) in (0..5).flat_map(|count| (0..9).map(move |side| (count, side))) {
        let all = tiles(count, [side, 3], shaped(0.0, 0.0));
        assert_eq!(all.len(), count);
        assert!(all.iter().all(|it| it.corner[0] + it.size[0] <= side && it.corner[1] + it.size[1] <= 3));
    }
}

#[test]
fn a_click_finds_the_body_as_it_is_drawn_and_prefers_one_that_moves() {
    let (mut earlier, camera) = (alone(circle(0.3), Vec2::ZERO, FRAC_PI_2), camera(40.0));
    add(&mut earlier, slab(9.0, 9.0, 0.0), Vec2::ZERO, 0.0);
    drawable(&mut earlier, 1).kind = BodyKind::STATIC;
    let mut later = earlier.clone();
    later.states[0].position.x = 2.0;
    let hit = |x| Layer::between(&earlier, &later, 0.5).body_at(&camera, camera.to_pixel(Vec2::X * x), 6.0);
    assert_eq!([1.2, 1.4, 2.0].map(|x| hit(x).unwrap().serial.0), [0, 0, 1]);
    assert!((hit(1.2).unwrap().anchor - Vec2::new(0.0, -0.2)).length() < 1e-4);
    assert_eq!(hit(9.2), None);
}

#[test]
fn a_cell_is_outlined_and_one_around_the_whole_picture_shows_nowhere() {
    let (frame, cells) =
        (Frame::default(), [1.0, 1e30].map(|it| Area { min: Vec2::splat(-it), max: Vec2::splat(it) }));
    let mut layer = Layer::new(&frame);
    layer.cells = &cells;
    assert_eq!(marked(layer, |it| it.cells = true).len(), 4 * 80);
}

#[test]
fn contacts_velocities_and_chunks_are_marked_where_they_are() {
    let mut frame = alone(circle(0.1), Vec2::ZERO, 0.0);
    frame.states[0].velocity = Vec2::Y * 5.0;
    let contacts = [ContactPoint { position: Vec2::X, normal: Vec2::Y, ..ContactPoint::default() }];
    let chunks = [Bounds { min: Vec2::splat(-2.0), max: Vec2::splat(-1.0) }];
    let mut layer = Layer::new(&frame);
    (layer.contacts, layer.chunks) = (&contacts, &chunks);
    let lies_around = |marks: Vec<Vec2>, center: Vec2, reach: f32| {
        marks.len() > 15 && marks.iter().all(|&mark| (mark - center).length() < reach)
    };
    assert!(lies_around(marked(layer, |it| it.contacts = true), Vec2::X, 0.15));
    assert!(lies_around(marked(layer, |it| it.velocities = true), Vec2::Y * 0.5, 0.55));
    assert!(lies_around(marked(layer, |it| it.chunks = true), Vec2::splat(-1.5), 0.75));
}

#[test]
fn a_limit_shows_the_side_that_the_limb_may_swing_to() {
    // It points along x and is at its low limit, so it may swing toward y.
    let mut frame = Frame::default();
    let b = add(&mut frame, capsule(0.8, 0.1), Vec2::X, 0.0);
    let joint = JointDef {
        kind: JointKind::REVOLUTE,
        b,
        frame_a: JointFrame { anchor: Vec2::ZERO, angle: 0.5 },
        frame_b: JointFrame { anchor: -Vec2::X, angle: 0.0 },
        limit: Limit { enabled: Flag::ON, low: -0.5, high: 0.5 },
        ..JointDef::default()
    };
    Arc::make_mut(&mut frame.draw_list).joints.push(joint);
    let marks = marked(Layer::new(&frame), |it| it.limits = true);
    assert!(marks.iter().any(|mark| mark.y > 0.5) && marks.iter().all(|mark| mark.y > -0.06));
}

#[test]
fn a_trail_follows_its_body_and_a_rewind_clears_it() {
    let at = |tick: u8| Frame {
        time: 0.1 * f64::from(tick),
        ..alone(circle(0.1), Vec2::X * (0.2 * f32::from(tick)), 0.0)
    };
    let mut trails = Trails::default();
    let mut marks_at = |tick| {
        let frame = at(tick);
        trails.record(&frame, None);
        let mut layer = Layer::new(&frame);
        layer.trails = Some(&trails);
        marked(layer, |it| it.trails = true)
    };
    let marks = (0..10).map(&mut marks_at).collect::<Vec<_>>().pop().unwrap();
    assert!(marks.iter().any(|mark| mark.x < 0.1) && marks.iter().all(|mark| mark.y.abs() < 0.05));
    assert_eq!(marks_at(3), []);
}

#[test]
fn the_selected_body_has_a_halo() {
    let frame = alone(circle(1.0), Vec2::ZERO, 0.0);
    let mut layer = Layer::new(&frame);
    let white = |layer| draw_with(&[layer], |_| ()).into_iter().filter(|&pixel| pixel == 0xffffff).count();
    assert_eq!(white(layer), 0);
    layer.selected = Some(Serial(0));
    assert!(white(layer) > 200);
}
