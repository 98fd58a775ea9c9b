//! Gestures on small scenes, judged by the text that they leave.

use enginebay_scene::SceneText;
use enginebay_scene::edit::List;
use kurbo::{Point, Vec2};
use serde_json::{Value, json};

use super::handles::{Handle, Handles};
use super::keys::Operation;
use super::snap::Snap;
use super::tool::{Figure, Link, Trace};
use super::*;

/// An editor that shows fifty points to the metre, and snaps to half metres.
struct Bench {
    editor: Editor,
    snap: Snap,
    shift: bool,
}

impl Bench {
    fn new(scene: impl ToString) -> Bench {
        let source = SceneText::new(scene.to_string(), "test");
        let scene = source.scene().unwrap();
        let model = Model::new(Arc::new(source), Arc::new(scene)).unwrap();
        let snap = Snap {
            dot: 0.02 * model.metre(),
            step: Some(0.5 * model.metre()),
            points: true,
            degrees: Some(15.0),
        };
        let mut editor = Editor::new();
        editor.adopt(model);
        editor.snap = snap;
        Bench { editor, snap, shift: false }
    }

    fn of(bodies: Value) -> Bench {
        Bench::new(json!({ "bodies": bodies }))
    }

    fn model(&self) -> Rc<Model> {
        self.editor.model.clone().unwrap()
    }

    fn with(&mut self, tool: Tool) -> &mut Bench {
        self.editor.use_tool(tool);
        self
    }

    fn drag(&mut self, path: &[(f64, f64)]) -> &mut Bench {
        let pointers = Vec::from_iter(path.iter().map(|&at| Pointer {
            at: at.into(),
            shift: self.shift,
            snap: self.snap,
        }));
        let model = self.model();
        self.editor.press(&model, pointers[0]);
        pointers.iter().for_each(|&pointer| self.editor.point_at(&model, pointer));
        let edit = self.editor.release(&model, pointers[path.len() - 1]);
        self.editor.commit(edit);
        self
    }

    fn click(&mut self, x: f64, y: f64) -> &mut Bench {
        self.drag(&[(x, y)])
    }

    fn pull(&mut self, handle: Handle, way: (f64, f64)) -> &mut Bench {
        let handles = Handles::of(&self.model(), &self.editor.selection, self.snap.dot);
        let from = handles.all.iter().find(|it| it.0 == handle).expect("it has that handle").1;
        self.drag(&[from.into(), (from + Vec2::from(way)).into()])
    }

    fn does(&mut self, operation: Operation) -> &mut Bench {
        self.editor.operate(operation);
        self
    }

    fn body(&self, index: usize) -> Value {
        self.model().entry(EntryId::body(index)).clone()
    }

    fn joint(&self, index: usize) -> Value {
        self.model().entry(EntryId::joint(index)).clone()
    }

    fn selected(&self) -> Vec<String> {
        self.editor.selection.iter().map(|&id| self.model().label(id)).collect()
    }

    fn warning(&mut self) -> String {
        let warning = |command| if let Command::Warn(text) = command { Some(text) } else { None };
        self.editor.commands().into_iter().filter_map(warning).collect()
    }
}

fn side(x: f64, y: f64) -> Handle {
    Handle::Side(Vec2::new(x, y))
}

#[test]
fn figures_are_drawn_on_the_grid_in_the_scenes_own_units() {
    let mut bench = Bench::of(json!([]));
    bench.with(Tool::Draw(Figure::Box)).drag(&[(3.1, 2.04), (0.93, 0.9)]).click(-4.1, 0.1);
    assert_eq!(bench.body(0), json!({ "name": "box", "position": [2, 1.5], "box": [2, 1] }));
    assert_eq!(bench.body(1), json!({ "name": "box2", "position": [-4, 0], "box": [1, 1] }));
    bench.editor.style.is_static = true;
    bench.with(Tool::Draw(Figure::Capsule)).drag(&[(8.0, 1.0), (8.0, 4.0)]);
    let capsule = json!({ "name": "capsule", "kind": "static", "position": [8, 2.5], "angle": 90, "capsule": [3, 0.2] });
    assert_eq!((bench.body(2), bench.selected()), (capsule, vec!["capsule".into()]));

    let mut pixels = Bench::new(json!({ "units": { "pixels_per_metre": 32, "y": "down" } }));
    pixels.with(Tool::Draw(Figure::Circle)).drag(&[(99.0, 62.0), (99.0, 112.0)]);
    assert_eq!(pixels.body(0), json!({ "name": "circle", "position": [96, 64], "circle": 48 }));
}

#[test]
fn a_preview_has_the_shapes_that_the_click_then_adds() {
    for figure in [
        Figure::Box,
        Figure::Circle,
        Figure::Capsule,
        Figure::Car,
        Figure::Ragdoll,
        Figure::Rope,
        Figure::Bridge,
    ] {
        let mut bench = Bench::of(json!([]));
        let (model, pointer) =
            (bench.model(), Pointer { at: Point::new(1.0, 2.0), shift: false, snap: bench.snap });
        bench.with(Tool::Draw(figure)).editor.point_at(&model, pointer);
        let preview = bench.editor.feedback.sketch.take().unwrap();
        let made = bench.click(1.0, 2.0).model();
        let shapes = |frame: &enginebay_world::Frame| {
            Vec::from_iter(frame.draw_list.bodies.iter().flatten().map(|body| body.shapes.clone()))
        };
        assert!(!preview.states.is_empty());
        assert_eq!(
            (shapes(&preview), &preview.states),
            (shapes(&made.frame), &made.frame.states),
            "{figure:?}"
        );
    }
}

#[test]
fn a_point_snaps_to_a_corner_then_to_an_edge_and_never_to_a_seam() {
    let ell =
        json!({ "kind": "static", "polygon": [[0, 0], [4, 0], [4, 1.3], [1.3, 1.3], [1.3, 4], [0, 4]] });
    let bench = Bench::of(json!([ell]));
    let landed =
        |x, y| <(f64, f64)>::from(bench.snap.point_or_edge(&bench.model(), Point::new(x, y), &[]).at);
    assert_eq!(
        [landed(3.95, 1.35), landed(2.6, 1.33), landed(2.6, 1.9)],
        [(4.0, 1.3), (2.5, 1.3), (2.5, 2.0)]
    );
    // Whichever way it is cut into convex pieces, one of these lies on the cut.
    assert_eq!(
        [landed(0.7, 1.31), landed(1.31, 0.7), landed(0.3, 0.7), landed(0.72, 0.7)],
        [(0.5, 1.5), (1.5, 0.5), (0.5, 0.5), (0.5, 0.5)]
    );
}

#[test]
fn a_polygon_ends_at_its_first_point_and_one_that_crosses_itself_is_kept_for_mending() {
    let mut bench = Bench::of(json!([]));
    bench.with(Tool::Trace(Trace::Polygon)).click(0.0, 0.0).click(2.0, 0.0).click(0.0, 2.0).click(2.0, 2.0);
    assert!(bench.does(Operation::Finish).warning().contains("cross"));
    bench.does(Operation::Delete).click(0.02, 0.03);
    assert_eq!(
        bench.body(0),
        json!({ "name": "polygon", "position": [1, 1], "polygon": [[-1, -1], [1, -1], [-1, 1]] })
    );
}

#[test]
fn terrain_is_solid_below_its_surface_whichever_way_it_is_drawn_and_y_points() {
    for (y, up) in [("up", 1.0), ("down", -1.0)] {
        let mut bench = Bench::new(json!({ "units": { "y": y } }));
        bench
            .with(Tool::Trace(Trace::Terrain))
            .click(20.0, 4.0 * up)
            .click(0.0, 0.0)
            .click(10.0, 3.0 * up)
            .click(10.0, 3.0 * up);
        let model = bench.model();
        let is_solid = |x, y: f64| !model.bodies_at(Point::new(x, y * up), 0.0).is_empty();
        assert!(
            is_solid(10.0, 2.95) && is_solid(19.0, -0.9) && !is_solid(10.0, 3.05) && !is_solid(5.0, -1.1),
            "{y}"
        );
        assert_eq!(bench.body(0)["kind"], "static");
    }
}

#[test]
fn a_point_of_a_smooth_hill_takes_its_neighbours_along_but_not_the_corners() {
    for is_smooth in [true, false] {
        let mut bench = Bench::of(json!([]));
        bench
            .with(Tool::Trace(Trace::Terrain))
            .click(0.0, 0.0)
            .click(3.0, 1.0)
            .click(6.0, 0.0)
            .does(Operation::Finish);
        let before = bench.body(0);
        bench.editor.style.is_smooth = is_smooth;
        let after = bench.with(Tool::Select).drag(&[(3.0, 1.0), (3.0, 2.0)]).body(0);
        let pairs = entry::items(&before["polygon"]).iter().zip(entry::items(&after["polygon"]));
        let rises: Vec<_> =
            pairs.map(|(before, after)| entry::point(after).y - entry::point(before).y).collect();
        assert_eq!(rises.iter().copied().fold(0.0, f64::max), 1.0);
        assert_eq!(rises.iter().filter(|&&rise| rise > 0.0).count() > 4, is_smooth);
        assert_eq!([rises[0], rises[rises.len() - 1], rises[rises.len() - 2]], [0.0; 3]);
    }
}

#[test]
fn clicks_shift_and_a_band_select_and_a_further_click_goes_deeper() {
    let mut bench = Bench::of(json!([
        { "name": "small", "circle": 0.5 },
        { "name": "large", "box": [4, 4] },
        { "name": "car", "car": {}, "position": [8, 0] },
    ]));
    assert_eq!(bench.click(0.1, 0.1).selected(), ["small"]);
    assert_eq!(bench.click(0.1, 0.1).selected(), ["large"]);
    bench.shift = true;
    assert_eq!(bench.click(9.0, -0.6).selected(), ["large", "car"]);
    assert_eq!(bench.click(1.0, 1.0).selected(), ["car"]);
    bench.shift = false;
    assert_eq!(bench.drag(&[(-3.0, 3.0), (8.0, -3.0)]).selected(), ["small", "large"]);
    assert!(bench.click(4.0, 5.0).selected().is_empty());
    assert!(bench.editor.commands().is_empty(), "selecting changed the scene");
}

#[test]
fn a_click_on_a_handle_selects_the_neighbour_under_it() {
    let mut bench = Bench::of(
        json!([{ "name": "a", "box": [1, 1] }, { "name": "b", "box": [1, 1], "position": [1, 0] }]),
    );
    assert_eq!(bench.click(0.0, 0.0).pull(side(1.0, 0.0), (0.0, 0.0)).selected(), ["b"]);
}

#[test]
fn a_move_changes_only_the_numbers_that_it_must() {
    let text = "{ \"bodies\": [\n  // Mine.\n  { \"position\": [1.0, 2.50], \"box\": [1, 1] /* too */ }\n] }";
    let mut bench = Bench::new(text);
    bench.drag(&[(1.0, 2.5), (4.1, 2.45)]);
    assert_eq!(bench.model().source.written(), text.replace("1.0,", "4,"));
}

#[test]
fn a_hinge_goes_with_its_body_and_a_spring_stays_on_the_world() {
    let mut bench = Bench::new(json!({
        "bodies": [{ "name": "ball", "position": [0, 4], "circle": 1 }],
        "joints": [
            { "kind": "revolute", "b": "ball", "anchor": [0, 4] },
            { "kind": "distance", "b": "ball", "anchor_a": [3, 6] },
        ],
    }));
    bench.drag(&[(-0.8, 4.0), (-2.8, 3.0)]);
    assert_eq!([&bench.joint(0)["anchor"], &bench.joint(1)["anchor_a"]], [&json!([-2, 3]), &json!([3, 6])]);
    bench.does(Operation::SelectAll).does(Operation::Nudge(Vec2::new(2.0, 0.0)));
    assert_eq!([&bench.joint(0)["anchor"], &bench.joint(1)["anchor_a"]], [&json!([-1, 3]), &json!([4, 6])]);
}

#[test]
fn a_hinge_with_an_anchor_on_each_body_stays_closed_when_either_moves() {
    for (x, hinge) in [(-1.5, (0.0, 0.0)), (1.5, (0.0, 2.0))] {
        let mut bench = Bench::new(json!({
            "bodies": [
                { "name": "a", "position": [-1, 0], "box": [2, 1] },
                { "name": "b", "position": [1, 0], "angle": 90, "box": [1, 2] },
            ],
            "joints": [{ "kind": "revolute", "a": "a", "b": "b", "anchor_a": [1, 0], "anchor_b": [0, 1] }],
        }));
        let model = bench.drag(&[(x, 0.0), (x, 2.0)]).model();
        let anchors = model.anchors(model.written_joints().next().unwrap().1);
        assert!(anchors.iter().all(|anchor| anchor.distance(hinge.into()) < 1e-4), "{anchors:?}");
    }
}

#[test]
fn a_turn_snaps_and_takes_positions_anchors_and_axes_round() {
    let mut bench = Bench::new(json!({
        "bodies": [{ "name": "a", "position": [-2, 0], "box": [2, 2] }, { "name": "b", "position": [2, 0], "box": [2, 2] }],
        "joints": [{ "kind": "prismatic", "a": "a", "b": "b", "anchor": [2, 0] }],
    }));
    bench.does(Operation::SelectAll).pull(Handle::Turn, (-3.0, -1.5));
    assert_eq!(bench.body(1), json!({ "name": "b", "position": [0, 2], "angle": 90, "box": [2, 2] }));
    assert_eq!([&bench.joint(0)["anchor"], &bench.joint(0)["axis"]], [&json!([0, 2]), &json!([0, 1])]);
}

#[test]
fn a_resize_keeps_the_opposite_side_and_the_proportions_of_what_cannot_stretch() {
    let mut bench = Bench::of(json!([
        { "box": [2, 1], "angle": 90 },
        { "circle": 1, "position": [10, 0] },
        { "capsule": [2, 0.5], "position": [20, 0] },
        { "ragdoll": {}, "position": [30, 0] },
    ]));
    bench.click(0.0, 0.0).pull(side(1.0, 0.0), (0.3, 2.1));
    assert_eq!(bench.body(0), json!({ "box": [4, 1], "angle": 90, "position": [0, 1] }));
    bench.click(10.0, 0.0).pull(side(1.0, 1.0), (2.0, 0.5));
    assert_eq!(bench.body(1), json!({ "circle": 2, "position": [11, 1] }));
    bench.click(20.0, 0.0).pull(side(-1.0, 0.0), (-1.0, 0.0));
    assert_eq!(bench.body(2), json!({ "capsule": [3, 0.5], "position": [19.5, 0] }));
    let height =
        |bench: &Bench| Handles::of(&bench.model(), &[EntryId::body(3)], 1.0).frame.unwrap().rect.height();
    bench.click(30.0, 0.0).pull(side(1.0, 1.0), (0.0, 1.25));
    assert!((height(&bench) - 3.1).abs() < 1e-3, "{}", height(&bench));
    // Past the opposite side, it is as small as the grid allows.
    bench.click(0.0, 0.0).pull(side(1.0, 0.0), (0.0, -9.0));
    assert_eq!(bench.body(0)["box"], json!([0.5, 1]));
}

#[test]
fn points_are_moved_added_and_deleted_in_the_shapes_own_frame() {
    let shape = json!({ "polygon": [[0, 0], [4, 0], [0, 4]], "offset": [1, 0] });
    let mut bench =
        Bench::of(json!([{ "position": [10, 0], "angle": 90, "shapes": [{ "circle": 0.2 }, shape] }]));
    let points = |bench: &Bench| bench.body(0)["shapes"][1]["polygon"].clone();
    bench.click(9.0, 2.0).drag(&[(10.0, 5.0), (10.0, 7.0)]).drag(&[(8.0, 1.0), (8.0, -1.0)]);
    assert_eq!(points(&bench), json!([[0, 0], [6, 0], [0, 4], [-2, 2]]));
    bench.click(10.0, 1.0).does(Operation::Delete);
    assert_eq!(points(&bench), json!([[6, 0], [0, 4], [-2, 2]]));
    assert!(bench.click(10.0, 7.0).does(Operation::Delete).warning().contains("at least 3"));
}

#[test]
fn each_joint_tool_holds_the_bodies_under_it_and_names_them() {
    let scene =
        json!([{ "circle": 0.5, "position": [1, 0] }, { "box": [4, 1] }, { "car": {}, "position": [10, 0] }]);
    for (link, kind) in
        [(Link::Hinge, "revolute"), (Link::Weld, "weld"), (Link::Wheel, "wheel"), (Link::Slider, "prismatic")]
    {
        let joint = Bench::of(scene.clone()).with(Tool::Join(link)).click(1.05, 0.05).joint(0);
        assert_eq!(
            json!([joint["kind"], joint["a"], joint["b"], joint["anchor"]]),
            json!([kind, "box", "circle", [1, 0]])
        );
    }
    let mut bench = Bench::of(scene);
    bench.with(Tool::Join(Link::Tether)).drag(&[(11.0, -0.4), (11.0, 3.0)]);
    let tether = json!({ "name": "tether", "kind": "distance", "b": "car.front_wheel", "anchor_a": [11, 3], "limits": [0, 3.4] });
    assert_eq!(bench.joint(0), tether);
    bench.with(Tool::Join(Link::Slider)).drag(&[(-1.0, 0.0), (-0.95, 3.0)]);
    assert_eq!(
        bench.joint(1),
        json!({ "name": "slider", "kind": "prismatic", "b": "box", "anchor": [-1, 0], "axis": [0, 1] })
    );
    assert!(bench.with(Tool::Join(Link::Hinge)).click(5.0, 5.0).warning().contains("a body that can move"));
}

#[test]
fn a_duplicate_has_its_own_names_and_only_the_joints_among_its_bodies() {
    let mut bench = Bench::new(json!({
        "bodies": [
            { "name": "car", "car": {} },
            { "name": "flag", "position": [0, 2], "box": [1, 1] },
            { "name": "far", "position": [-20, 0], "box": [1, 1] },
        ],
        "joints": [
            { "name": "mast", "kind": "weld", "a": "car.chassis", "b": "flag", "anchor": [0, 1] },
            { "kind": "distance", "a": "far", "b": "flag" },
        ],
    }));
    bench.drag(&[(-3.0, -3.0), (3.0, 3.0)]).does(Operation::Duplicate);
    assert_eq!(bench.selected(), ["car2", "flag2", "mast2"]);
    assert_eq!(
        bench.joint(2),
        json!({ "name": "mast2", "kind": "weld", "a": "car2.chassis", "b": "flag2", "anchor": [4, 1] })
    );
    assert_eq!(bench.model().entries(List::Joints).len(), 3);
}

#[test]
fn a_new_car_has_keys_which_go_when_it_is_deleted() {
    let mut bench = Bench::of(json!([]));
    bench.with(Tool::Draw(Figure::Car)).click(0.0, 1.0).click(8.0, 1.0);
    let keys =
        |bench: &Bench| Vec::from_iter(bench.model().scene.world.keys().iter().map(|(key, _)| key.name()));
    assert_eq!(keys(&bench).len(), 4);
    let drive = drive::Drive::of(&bench.model(), "car").unwrap();
    // Clockwise, at 8 m/s on wheels of 0.4 m.
    assert_eq!((drive.keys.1, drive.speed), ("Left, Right", -1146.0));
    bench.does(Operation::Delete);
    assert_eq!(keys(&bench), ["left", "right"]);
}

#[test]
fn every_bundled_scene_survives_each_operation_on_all_of_it() {
    for bundled in enginebay_scenes::all().iter().filter(|it| !it.is_benchmark()) {
        let mut bench = Bench::new(bundled.text);
        let places = |bench: &Bench| {
            let model = bench.model();
            let anchors = model.written_joints().flat_map(|(_, joint)| model.anchors(joint));
            // The spawns with which an emitter starts are edited in the file.
            let bodies = model.scene.world.bodies().filter(|body| model.entry_of(body).is_some());
            Vec::from_iter(bodies.map(|body| model.point(body.state().position)).chain(anchors))
        };
        let (before, metre) = (places(&bench), bench.model().metre());
        bench.does(Operation::SelectAll).does(Operation::Nudge(Vec2::new(4.0, 0.0)));
        let is_moved = |(before, after): (&Point, Point)| {
            (after - *before - Vec2::new(2.0 * metre, 0.0)).hypot() < 2e-3 * metre
        };
        assert!(before.iter().zip(places(&bench)).all(is_moved), "{}", bundled.name);
        bench.pull(side(1.0, 1.0), (metre, metre)).does(Operation::Duplicate);
        assert_eq!(places(&bench).len(), 2 * before.len(), "{}: {}", bundled.name, bench.warning());
        let expectations = bench.model().scene.expect.len();
        bench.does(Operation::SelectAll).does(Operation::Delete);
        assert_eq!(places(&bench).len(), 0, "{}: {}", bundled.name, bench.warning());
        let has_lost_some = bench.model().scene.expect.len() < expectations;
        assert_eq!(bench.warning().contains("expectations that named it"), has_lost_some, "{}", bundled.name);
    }
}

#[test]
fn bodies_far_from_the_active_chunks_can_be_edited() {
    let mut bench = Bench::new(
        json!({ "chunks": {}, "bodies": [{ "name": "far", "position": [900, 0], "box": [1, 1] }] }),
    );
    bench.drag(&[(900.0, 0.0), (902.0, 0.0)]);
    assert_eq!((&bench.body(0)["position"], &bench.model().root["chunks"]), (&json!([902, 0]), &json!({})));
}

#[test]
fn the_gear_tool_adds_missing_hinges_and_finds_the_ratio_at_which_two_bodies_roll() {
    let mut bench = Bench::of(json!([
        { "circle": 1 }, { "position": [3, 0], "circle": 2 }, { "position": [3, -2.5], "box": [6, 1] }
    ]));
    bench.with(Tool::Join(Link::Slider)).drag(&[(1.0, -2.5), (9.0, -2.5)]);
    bench.with(Tool::Join(Link::Gear)).drag(&[(0.0, 0.0), (3.0, 1.0)]).drag(&[(3.0, 1.0), (5.0, -2.5)]);
    assert_eq!(
        bench.joint(1),
        json!({ "name": "hinge", "kind": "revolute", "b": "circle", "anchor": [0, 0] })
    );
    assert_eq!(
        bench.joint(3),
        json!({ "name": "gear", "kind": "gear", "joints": ["hinge", "hinge2"], "ratio": 2 })
    );
    assert_eq!(
        bench.joint(4),
        json!({ "name": "gear2", "kind": "gear", "joints": ["hinge2", "slider"], "ratio": -0.5 })
    );
    assert_eq!(bench.with(Tool::Select).click(1.0, 0.0).selected(), ["gear"]);

    bench.editor.select(vec![EntryId::body(0), EntryId::body(1)]);
    bench.does(Operation::Duplicate).does(Operation::Nudge(Vec2::new(0.0, 1.0)));
    assert_eq!(
        bench.joint(7),
        json!({ "name": "gear3", "kind": "gear", "joints": ["hinge3", "hinge4"], "ratio": 2 })
    );
    assert_eq!((bench.joint(8), bench.warning()), (Value::Null, String::new()));
}

#[test]
fn a_pulleys_wheels_and_a_motor_joints_target_have_handles_and_move_with_their_bodies() {
    let mut bench = Bench::of(
        json!([{ "name": "a", "circle": 0.5 }, { "name": "b", "position": [4, 1], "circle": 0.5 }]),
    );
    bench.with(Tool::Join(Link::Pulley)).drag(&[(0.0, 0.5), (4.0, 1.5)]);
    bench.with(Tool::Select).pull(Handle::Ground(0), (1.0, 0.0));
    bench.with(Tool::Join(Link::Motor)).click(4.0, 1.0).with(Tool::Select).pull(Handle::Target, (0.0, -3.0));
    bench.with(Tool::Join(Link::Friction)).click(0.0, 0.0);
    bench.with(Tool::Select).editor.select(vec![EntryId::body(0), EntryId::body(1)]);
    bench.does(Operation::Nudge(Vec2::new(2.0, 0.0)));
    let pulley = json!({ "name": "pulley", "kind": "pulley", "a": "a", "b": "b", "anchor_a": [0, 0.5], "anchor_b": [0, 0.5],
                         "ground_a": [2, 3.5], "ground_b": [5, 3.5] });
    assert_eq!((bench.joint(0), &bench.joint(1)["target"]), (pulley, &json!({ "position": [5, -2] })));
    let friction =
        json!({ "name": "friction", "kind": "friction", "b": "a", "max_force": 3.1, "max_torque": 0.77 });
    assert_eq!(bench.joint(2), friction);
}
