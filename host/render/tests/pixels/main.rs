//! Draws small frames and reads their pixels.

mod layers;

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use enginebay_api::*;
use enginebay_render::{Camera, Canvas, Pixel, grid_spacing, subject};
use enginebay_world::{Bounds, Color, Drawable, FluidSpec, Frame, Serial, SurfaceEffects};

const RED: Color = Color([255, 0, 0]);

fn circle(radius: f32) -> ShapeDef {
    ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius })
}

fn slab(x: f32, y: f32, radius: f32) -> ShapeDef {
    let vertices = &[(-x, -y), (x, -y), (x, y), (-x, y)].map(|(x, y)| Vec2::new(x, y));
    ShapeDef::new(Geometry::Polygon { vertices, radius })
}

fn capsule(half: f32, radius: f32) -> ShapeDef {
    ShapeDef::new(Geometry::Capsule { a: Vec2::X * -half, b: Vec2::X * half, radius })
}

/// Adds a red dynamic body.
fn add(frame: &mut Frame, shape: ShapeDef, position: Vec2, angle: f32) -> BodyId {
    let id = BodyId { index: frame.states.len() as u32, generation: 1 };
    let reach = shape.core().iter().map(|v| v.length()).fold(0.0, f32::max) + shape.radius;
    let (serial, shapes) = (Serial(id.index.into()), Arc::from([shape]));
    let drawable = Drawable {
        serial,
        kind: BodyKind::DYNAMIC,
        color: Some(RED),
        shapes,
        effects: None,
        up: None,
        reach,
        fill: None,
        is_marker: false,
    };
    Arc::make_mut(&mut frame.draw_list).bodies.push(Some(drawable));
    frame.states.push(BodyState { id, position, angle, ..BodyState::default() });
    id
}

fn drawable(frame: &mut Frame, index: usize) -> &mut Drawable {
    Arc::make_mut(&mut frame.draw_list).bodies[index].as_mut().unwrap()
}

fn alone(shape: ShapeDef, position: Vec2, angle: f32) -> Frame {
    let mut frame = Frame::default();
    add(&mut frame, shape, position, angle);
    frame
}

/// 201 x 163 pixels around the origin, which no tile size divides.
fn camera(scale: f64) -> Camera {
    let mut camera = Camera::new(201, 163, false);
    camera.zoom(scale / camera.scale(), camera.to_pixel(Vec2::ZERO));
    camera
}

fn draw(frame: &Frame, camera: &Camera) -> Vec<u32> {
    let ([width, height], mut canvas) = (camera.size(), Canvas::default());
    let mut pixels = vec![u32::MAX; width * height];
    canvas.draw(frame, camera);
    canvas.copy_to(&mut pixels, width);
    pixels
}

fn color_at(frame: &Frame, camera: &Camera, x: f32, y: f32) -> u32 {
    let pixel = camera.to_pixel(Vec2::new(x, y));
    draw(frame, camera)[pixel.y as usize * camera.size()[0] + pixel.x as usize]
}

fn changed(frame: &Frame, before: &Frame, camera: &Camera) -> usize {
    draw(frame, camera).iter().zip(draw(before, camera)).filter(|&(&a, b)| a != b).count()
}

/// How many pixels a red body covers, fractions included, by how far it turns the backdrop's colour into its own.
fn area(frame: &Frame, camera: &Camera) -> f32 {
    let (mut white, mut pixels) = (frame.clone(), 0.0);
    drawable(&mut white, 0).color = Some(Color([255; 3]));
    for (red, white) in draw(frame, camera).into_iter().zip(draw(&white, camera)) {
        // The blues differ by 255 on the rim and by 179 in the fill.
        pixels += ((white & 0xff) as f32 - (red & 0xff) as f32).min(179.0) / 179.0;
    }
    pixels
}

#[test]
fn every_shape_covers_its_area_at_every_size() {
    let shapes = [
        (circle(1.0), PI),
        (slab(1.0, 0.5, 0.0), 2.0),
        (slab(0.5, 0.25, 0.5), 0.5 + 1.5 + PI / 4.0),
        (capsule(0.6, 0.5), 1.2 + PI / 4.0),
    ];
    for (shape, square_metres) in shapes {
        for scale in [6.0, 20.0, 70.0] {
            let found = area(&alone(shape, Vec2::new(0.013, 0.027), 0.4), &camera(scale.into()));
            let expected = square_metres * scale * scale;
            // The brighter rim counts for a fifth of a pixel more along an edge of some six metres.
            assert!((found - expected).abs() < 1.5 * scale, "{:?}: {found}, not {expected}", shape.kind);
        }
    }
}

#[test]
fn a_slanted_edge_is_smooth() {
    let pixels = draw(&alone(slab(9.0, 1.0, 0.0), Vec2::ZERO, 0.05), &camera(40.0));
    let steps =
        pixels.chunks(201).flat_map(|row| row.windows(2).map(|two| (two[0] >> 16).abs_diff(two[1] >> 16)));
    // A row takes twenty pixels to cross the edge, where a jagged one would jump by over 200 at once.
    assert!((10..40).contains(&steps.max().unwrap()));
    assert!(pixels.iter().any(|pixel| pixel >> 16 > 240));
}

#[test]
fn y_runs_up_unless_it_is_told_to_run_down() {
    let frame = alone(slab(0.3, 0.3, 0.0), Vec2::Y, 0.0);
    for (y_down, row) in [(false, 10), (true, 90)] {
        let pixels = draw(&frame, &Camera::new(100, 100, y_down));
        assert!(pixels[row * 100 + 50] >> 16 > 128 && pixels[(100 - row) * 100 + 50] >> 16 < 40);
    }
}

#[test]
fn a_circle_shows_its_angle() {
    let (level, upright) = (alone(circle(1.0), Vec2::ZERO, 0.0), alone(circle(1.0), Vec2::ZERO, FRAC_PI_2));
    let camera = camera(40.0);
    assert!(color_at(&level, &camera, 0.5, 0.0) > color_at(&level, &camera, 0.0, 0.5));
    assert!(color_at(&upright, &camera, 0.5, 0.0) < color_at(&upright, &camera, 0.0, 0.5));
}

#[test]
fn kinds_sleepers_and_sensors_look_different() {
    let mut plain = alone(slab(1.0, 1.0, 0.0), Vec2::ZERO, 0.0);
    drawable(&mut plain, 0).color = None;
    let mut frames = vec![plain; 5];
    drawable(&mut frames[1], 0).kind = BodyKind::STATIC;
    drawable(&mut frames[2], 0).kind = BodyKind::KINEMATIC;
    frames[3].states[0].asleep = Flag::ON;
    drawable(&mut frames[4], 0).shapes = Arc::from([ShapeDef { sensor: Flag::ON, ..slab(1.0, 1.0, 0.0) }]);
    frames.push(Frame::default());
    let mut colors: Vec<_> = frames.iter().map(|frame| color_at(frame, &camera(40.0), 0.35, 0.35)).collect();
    colors.sort_unstable();
    colors.dedup();
    assert_eq!(colors.len(), frames.len());
}

#[test]
fn the_pieces_of_scenery_show_no_seam() {
    let half = |x: f32| ShapeDef {
        vertices: slab(0.5, 1.0, 0.0).vertices.map(|v| v + Vec2::X * x),
        ..slab(0.5, 1.0, 0.0)
    };
    let mut frame = alone(slab(1.0, 1.0, 0.0), Vec2::X * 0.0125, 0.0);
    drawable(&mut frame, 0).kind = BodyKind::STATIC;
    drawable(&mut frame, 0).shapes = Arc::from([half(-0.5), half(0.5)]);
    let red = |x| color_at(&frame, &camera(40.0), x, 0.35) >> 16;
    assert!(red(0.0) < red(0.5) + 10 && red(1.05) > red(0.5) + 100);

    let (mut layer, mut canvas, mut pixels) =
        (enginebay_render::Layer::new(&frame), Canvas::default(), vec![0; 201 * 163]);
    layer.selected = Some(Serial(0));
    canvas.draw_layers(&[layer], &camera(40.0), Default::default());
    canvas.copy_to(&mut pixels, 201);
    assert!(pixels[70 * 201..][90..110].iter().all(|pixel| pixel & 0xff < 30), "the halo shows through");
}

#[test]
fn a_sensor_lets_bodies_show_through() {
    let mut frame = alone(slab(1.0, 1.0, 0.0), Vec2::ZERO, 0.0);
    add(&mut frame, ShapeDef { sensor: Flag::ON, ..circle(1.9) }, Vec2::ZERO, 0.0);
    let red = |x| color_at(&frame, &camera(40.0), x, 0.35) >> 16;
    assert!(red(0.35) > red(1.35) + 100);
}

#[test]
fn a_speck_and_a_segment_stay_visible() {
    let segment = Geometry::Segment { a: -Vec2::X, b: Vec2::X, previous: None, next: None };
    let count = |shape| changed(&alone(shape, Vec2::ZERO, 0.3), &Frame::default(), &camera(40.0));
    assert!((1..10).contains(&count(circle(1e-4))));
    assert!((160..330).contains(&count(ShapeDef::new(segment))));
}

#[test]
fn each_joint_and_the_pull_has_a_look_of_its_own() {
    let mut bare = Frame::default();
    let b = add(&mut bare, circle(0.4), Vec2::new(1.5, 0.0), 0.0);
    let limit = Limit { enabled: Flag::ON, low: 0.0, high: 2.0 };
    let spring = Spring { enabled: Flag::ON, ..Spring::default() };
    let of = |kind| JointDef { kind, b, ..JointDef::default() };
    let joints = [
        of(JointKind::DISTANCE),
        JointDef { limit, ..of(JointKind::DISTANCE) },
        JointDef { spring, ..of(JointKind::DISTANCE) },
        of(JointKind::REVOLUTE),
        of(JointKind::WELD),
        of(JointKind::WHEEL),
        of(JointKind::PRISMATIC),
        JointDef { limit, ..of(JointKind::PRISMATIC) },
    ];
    let mut frames = vec![bare.clone(); joints.len()];
    frames
        .iter_mut()
        .zip(joints)
        .for_each(|(frame, joint)| Arc::make_mut(&mut frame.draw_list).joints.push(joint));
    frames.push(Frame { grab: Some(Grab { body: b, anchor: Vec2::ZERO, target: Vec2::Y }), ..bare.clone() });
    frames.push(bare);
    for (i, frame) in frames.iter().enumerate() {
        for (j, other) in frames[..i].iter().enumerate() {
            assert!(changed(frame, other, &camera(40.0)) > 10, "looks {i} and {j} are alike");
        }
    }
}

#[test]
fn the_edge_of_a_vast_shape_is_where_it_belongs() {
    for shape in [circle(4096.0), slab(4096.0, 4096.0, 0.0), slab(4096.0, 2048.0, 2048.0)] {
        let camera = camera(1e5);
        let pixels = draw(&alone(shape, Vec2::new(0.0, -4096.0), 0.0), &camera);
        for (i, pixel) in pixels.into_iter().enumerate() {
            assert_eq!(pixel >> 16 > 100, i / 201 >= 81, "{:?}, row {}", shape.kind, i / 201);
        }
    }
}

#[test]
fn any_size_zoom_and_place_fills_exactly_the_picture() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut magnitude = || 10f32.powf(14.0 * random.f32() - 7.0);
        let shape =
            [circle(magnitude()), slab(magnitude(), magnitude(), 0.0), capsule(magnitude(), magnitude())];
        let (place, zoom) = (Vec2::new(magnitude(), -magnitude()), magnitude());
        let mut frame = alone(shape[random.usize(..3)], place, 1e4 * random.f32());
        add(&mut frame, circle(1.0), Vec2::new(f32::MAX, f32::NAN), f32::INFINITY);
        let mut camera = Camera::new(random.usize(0..40), random.usize(0..40), random.bool());
        camera.fit(Bounds { min: place, max: place });
        camera.zoom(zoom.into(), Pixel::new(3.0, 4.0));
        assert!(draw(&frame, &camera).iter().all(|&pixel| pixel <= 0xffffff));
    }
}

#[test]
fn zooming_leaves_the_point_under_the_pointer_in_place() {
    for y_down in [false, true] {
        let (mut camera, pointer) = (Camera::new(640, 480, y_down), Pixel::new(100.0, 400.0));
        let point = camera.to_world(pointer);
        camera.zoom(7.5, pointer);
        assert!((camera.to_world(pointer) - point).length() < 1e-5);
        camera.pan(Pixel::new(30.0, -20.0));
        assert!((camera.to_world(Pixel::new(130.0, 380.0)) - point).length() < 1e-5);
    }
}

#[test]
fn a_fit_ignores_an_endless_floor_and_a_stray() {
    let mut frame = alone(slab(500.0, 1.0, 0.0), -Vec2::Y, 0.0);
    drawable(&mut frame, 0).kind = BodyKind::STATIC;
    for position in [Vec2::new(-3.0, 1.0), Vec2::new(3.0, 8.0), Vec2::new(0.0, -9e4)] {
        add(&mut frame, circle(1.0), position, 0.0);
    }
    let bounds = subject(&frame).unwrap();
    assert_eq!(bounds, Bounds { min: Vec2::new(-29.0, -2.0), max: Vec2::new(29.0, 9.0) });

    let mut camera = Camera::new(1916, 525, false);
    camera.fit(bounds);
    let (left, right) = (camera.to_pixel(bounds.min).x, camera.to_pixel(bounds.max).x);
    assert!((1.0..100.0).contains(&left) && (1816.0..1915.0).contains(&right));
    assert_eq!(subject(&Frame::default()), None);
}

#[test]
fn water_tints_what_is_under_it_and_is_kept_in_view() {
    let (dry, camera) = (alone(circle(1.0), Vec2::ZERO, FRAC_PI_2), camera(40.0));
    let mut wet = dry.clone();
    let region = Bounds { min: Vec2::new(-9.0, -9.0), max: Vec2::new(9.0, 0.0) };
    let fluids = [Some(region), None].map(|region| FluidSpec { region, ..FluidSpec::default() });
    Arc::make_mut(&mut wet.draw_list).fluids = fluids.into();
    assert_eq!(color_at(&wet, &camera, 0.5, 0.5), color_at(&dry, &camera, 0.5, 0.5));
    let [_, red, _, blue] = color_at(&wet, &camera, 0.5, -0.5).to_be_bytes();
    assert!(red > 100 && blue > 40, "the ball shows through the water: {red}, {blue}");
    assert_eq!(subject(&wet).unwrap().min, region.min);
}

#[test]
fn the_grids_lines_are_plain_to_see_and_as_far_apart_as_it_says() {
    // A scene in metres, and one with 32 pixels to the metre.
    for (unit, scale) in
        [1.0, 1.0 / 32.0].into_iter().flat_map(|unit| [3.0, 9.0, 13.0, 47.0, 900.0].map(|it| (unit, it)))
    {
        let mut camera = camera(scale);
        camera.set_grid_unit(unit);
        let pixels = draw(&Frame::default(), &camera);
        let backdrop = pixels.iter().min().unwrap();
        let row = pixels.chunks(201).find(|row| row.contains(backdrop)).unwrap();
        let lines: Vec<_> = (0..201).filter(|&x| row[x] != *backdrop).collect();
        assert!(lines.len() >= 2 && lines.iter().all(|&x| (row[x] & 0xff) >= (backdrop & 0xff) + 15));
        let spacing = grid_spacing(&camera);
        assert!(
            ["1e", "5e"].iter().any(|start| format!("{:e}", spacing as f32).starts_with(start)),
            "{spacing}"
        );
        for pair in lines.windows(2) {
            assert!(((pair[1] - pair[0]) as f64 - spacing * unit * scale).abs() <= 1.0, "{unit} at {scale}");
        }
    }
}

#[test]
fn a_one_way_shape_marks_its_solid_side_and_a_belts_top_runs_toward_plus_x() {
    let (camera, plain) = (camera(40.0), alone(slab(2.0, 1.0, 0.0), Vec2::ZERO, 0.0));
    let with = |effects, time| {
        let mut frame = Frame { time, ..plain.clone() };
        drawable(&mut frame, 0).effects = Some(Arc::from([effects]));
        frame
    };
    let ledge = with(SurfaceEffects { one_way: Some(Vec2::Y), ..SurfaceEffects::default() }, 0.0);
    let is_marked = |y| color_at(&ledge, &camera, 0.1, y) != color_at(&plain, &camera, 0.1, y);
    assert_eq!([0.97, -0.97].map(is_marked), [true, false]);

    let belt = SurfaceEffects { speed: Some(1.0), ..SurfaceEffects::default() };
    let [before, after] = [0.0, 0.1].map(|time| draw(&with(belt, time), &camera));
    for (y, pixels) in [(0.92, 4), (-0.92, -4)] {
        let start = camera.to_pixel(Vec2::new(-1.0, y)).y as usize * camera.size()[0] + 60;
        let moved = start.strict_add_signed(pixels);
        let lit = |row: &[u32]| Vec::from_iter(row[..80].iter().map(|pixel| pixel >> 8 & 0xff > 100));
        assert_eq!(lit(&before[start..]), lit(&after[moved..]));
        assert_ne!(lit(&before[start..]), lit(&after[start..]));
    }
}

#[test]
fn a_fill_covers_its_loops_but_not_their_holes_and_can_be_picked() {
    let square = |half: f32| {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec2::new(x, y) * half).into()
    };
    let mut frame = alone(circle(0.5), Vec2::ZERO, 0.0);
    let (camera, bare) = (camera(10.0), frame.clone());
    // The outer loop reaches far past every side of the picture.
    let fill = enginebay_world::Fill { loops: vec![square(5000.0), square(4.0), square(2.0)] };
    (drawable(&mut frame, 0).fill, drawable(&mut frame, 0).reach) = (Some((fill.into(), Vec2::ZERO)), 8000.0);
    for (x, y, is_inside) in
        [(9.9, -7.9, true), (-4.2, 0.3, true), (3.8, 0.3, false), (0.3, -2.2, false), (1.8, 1.8, true)]
    {
        assert_eq!(color_at(&frame, &camera, x, y) != color_at(&bare, &camera, x, y), is_inside, "{x}, {y}");
        let hit =
            enginebay_render::Layer::new(&frame).body_at(&camera, camera.to_pixel(Vec2::new(x, y)), 0.0);
        assert_eq!(hit.is_some(), is_inside, "{x}, {y}");
    }
}

#[test]
fn a_gauge_lies_over_its_body_and_is_as_long_as_its_share() {
    let mut frame = alone(circle(1.0), Vec2::ZERO, 0.0);
    let (camera, bare) = (camera(20.0), frame.clone());
    frame.gauges = vec![(0, 0.5)];
    let [left, right, none] =
        [(&frame, -0.5), (&frame, 0.5), (&bare, 0.5)].map(|(it, x)| color_at(it, &camera, x, 1.25));
    assert!(left >> 16 > 0xc0 && right >> 16 < 0x40 && right != none, "{left:x}, {right:x}");
}
