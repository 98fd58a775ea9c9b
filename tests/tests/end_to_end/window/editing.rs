//! The editor, judged by the file that it saves and by what that file then does.

use super::*;

/// Where the origin is in the editor's viewport, and the pixels in a metre.
const MIDDLE: [f64; 2] = [622.0, 462.0];
const SCALE: f64 = 20.0;
const VIEWPORT: Area = [286..958, 126..800];
const SCENE_TAB: Point = [1123, 64];

const LEVEL: &str = r##"{
  "name": "Level",
  "camera": { "center": [0, 0], "size": [31.096, 10] },
  "bodies": [
    // The floor, as I typed it.
    { "name": "ground", "kind": "static", "position": [0.0, -0.50], "box": [200, 1], "color": "#0f0" }
  ]
}"##;

struct Session<'s> {
    desktop: Desktop<'s>,
    sandbox: &'s Sandbox,
}

impl Session<'_> {
    fn open(sandbox: &Sandbox) -> Session<'_> {
        sandbox.write("level.json", LEVEL);
        let desktop = Desktop::open(sandbox, &["level.json"]);
        desktop.wait_for_title("Level on builtin");
        desktop.act("key ctrl+e");
        let is_ground =
            |shot: &Shot| shot.find(is_green).is_some_and(|at| is_near(at, pixel([0.0, -0.5]), 3));
        desktop.wait_to_see("the editor", &VIEWPORT, is_ground);
        Session { desktop, sandbox }
    }

    /// Presses a key, and makes a click or a drag for each list of points.
    fn draw(&self, key: &str, strokes: &[&[[f64; 2]]]) {
        let to = |&point: &[f64; 2]| format!("mousemove {} {}", pixel(point)[0], pixel(point)[1]);
        let stroke = |points: &&[[f64; 2]]| {
            format!("{} mousedown 1 {} mouseup 1", to(&points[0]), to(&points[points.len() - 1]))
        };
        self.desktop.act(&format!("key {key}"));
        strokes.iter().map(stroke).for_each(|script| self.desktop.act(&script));
    }

    /// Clicks the row of the properties at that height, and enters a text.
    fn type_in_row(&self, y: usize, text: &str) {
        self.desktop.click([1130, y]);
        self.desktop.enter(text);
    }

    /// Saves until the file passes a test, and returns its text.
    #[track_caller]
    fn saved(&self, what: &str, test: impl Fn(&Value) -> bool) -> String {
        wait_for(what, || {
            self.desktop.act("key ctrl+s");
            let text = fs::read_to_string(self.sandbox.path().join("level.json")).unwrap();
            test(&parse(&text)).then_some(text)
        })
    }
}

fn pixel([x, y]: [f64; 2]) -> Point {
    [MIDDLE[0] + SCALE * x, MIDDLE[1] - SCALE * y].map(|it| it.round() as usize)
}

fn parse(text: &str) -> Value {
    serde_json::from_str(&text.lines().filter(|line| !line.trim().starts_with("//")).collect::<String>())
        .unwrap()
}

#[test]
fn bodies_are_drawn_moved_renamed_and_undone_in_the_users_own_file() {
    let sandbox = Sandbox::new();
    let session = Session::open(&sandbox);
    session.draw("b", &[&[[-4.0, 0.0], [-2.0, 3.0]]]);
    session.draw("h", &[&[[-3.0, 2.5]]]);
    session.draw("v", &[&[[-3.0, 0.9], [2.0, 4.9]]]);
    session.desktop.act("key F2");
    session.desktop.enter("gate");
    let text = session.saved("the gate", |scene| scene["bodies"][1]["name"] == "gate");
    assert!(text.starts_with(LEVEL.trim_end_matches([' ', '\n', ']', '}'])), "{text}");
    assert_eq!(parse(&text)["bodies"][1], json!({ "name": "gate", "position": [2, 5.5], "box": [2, 3] }));
    assert_eq!(
        parse(&text)["joints"],
        json!([{ "name": "hinge", "kind": "revolute", "b": "gate", "anchor": [2, 6.5] }])
    );

    session.desktop.act("key ctrl+d");
    session.saved("a copy with its hinge", |scene| scene["joints"][1]["anchor"] == json!([4.5, 6.5]));
    session.desktop.act("key ctrl+z ctrl+z ctrl+z ctrl+z ctrl+z");
    assert_eq!(session.saved("the file as it was", |scene| scene["bodies"][1].is_null()), LEVEL);
}

fn put_a_car_on_a_hill_and_expect_it_across(session: &Session) {
    session.draw("t", &[&[[-8.0, 0.0]], &[[2.0, 2.0]], &[[12.0, 0.0]]]);
    session.desktop.act("key Return");
    session.draw("k", &[&[[-12.0, 1.0]]]);
    let (starting_speed, bound, add) = (346, [1220, 387], [1130, 460]);
    session.type_in_row(starting_speed, "6");
    session.desktop.click(SCENE_TAB);
    session.desktop.click(bound);
    session.desktop.enter("10");
    session.desktop.click(add);
}

#[test]
fn a_car_on_a_drawn_hill_passes_the_test_that_was_put_together_for_it() {
    let sandbox = Sandbox::new();
    let session = Session::open(&sandbox);
    put_a_car_on_a_hill_and_expect_it_across(&session);
    let text =
        session.saved("the expectation", |scene| scene["expect"] == json!(["x car.chassis > 10 within 5"]));
    assert_eq!(parse(&text)["actions"].as_array().unwrap().len(), 4);
    sandbox.run("test level.json").exits(0);
    sandbox.run("test level.json --with car.car.speed=0").exits(1);
}

#[test]
fn clicks_and_keys_of_one_frame_each_find_what_those_before_them_have_made() {
    let has_expectation = |scene: &Value| scene["expect"].is_array();
    let (at_ease, in_haste) = (Sandbox::new(), Sandbox::new());
    let session = Session::open(&at_ease);
    put_a_car_on_a_hill_and_expect_it_across(&session);
    let expected = session.saved("the expectation", has_expectation);

    let session = Session::open(&in_haste);
    session.desktop.in_one_frame(|| put_a_car_on_a_hill_and_expect_it_across(&session));
    let text = session.saved("the expectation", has_expectation);
    assert_eq!(parse(&text)["bodies"][2]["car"]["speed"], 6, "{text}");
    assert_eq!(text, expected);
}

#[test]
fn play_runs_what_was_drawn_and_the_editor_shows_it_as_written_again() {
    let sandbox = Sandbox::new();
    let session = Session::open(&sandbox);
    session.draw("c", &[&[[0.0, 6.0], [1.0, 6.0]]]);
    let color = 419;
    session.type_in_row(color, "#f00");
    session.desktop.act("key Escape Escape");
    wait_for_ball_at(&session.desktop, &VIEWPORT, pixel([0.0, 6.0]));
    session.desktop.act("key space");
    session.desktop.wait_to_see("the ball on the ground", &STAGE, |shot| {
        shot.find(is_red)
            .zip(shot.find(is_green))
            .is_some_and(|(ball, ground)| ground[1].abs_diff(ball[1]) < 45)
    });
    session.desktop.act("key ctrl+e");
    wait_for_ball_at(&session.desktop, &VIEWPORT, pixel([0.0, 6.0]));
}

#[test]
fn a_placing_tool_previews_its_own_shape_in_a_running_scene() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    rewind(&desktop, "Ball on builtin");
    let is_sketch = |[red, _, blue]: [u8; 3]| blue > 130 && red < 90;
    // The corner of a box of a metre, which a circle of that size leaves empty.
    let corner = [408..412, 478..482];
    desktop.act("key F6 mousemove 390 500");
    desktop.wait_to_see("the box's corner", &corner, |shot| shot.count(is_sketch) == 16);
    desktop.act("key F5");
    desktop.wait_to_see("a ball", &corner, |shot| shot.count(is_sketch) == 0);
    assert_eq!(desktop.look(&[385..389, 490..494]).count(is_sketch), 16);
}
