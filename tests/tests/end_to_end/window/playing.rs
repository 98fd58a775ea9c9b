//! The tools, the sliders, the overlays and the timeline.

use super::*;

const DETAILS: Area = [962..1280, 80..800];
const GRAVITY_Y_FIELD: Point = [1238, 145];
/// The timeline's bar stands for the first ten seconds.
const TIMELINE: [usize; 2] = [404, 812];

/// Anything brighter than the backdrop and its grid.
fn is_body(pixel: [u8; 3]) -> bool {
    pixel.iter().any(|&part| part > 100)
}

fn wait_for_ball(desktop: &Desktop, what: &str, test: impl Fn(Point) -> bool) {
    desktop.wait_to_see(what, &STAGE, |shot| shot.find(is_red).is_some_and(&test));
}

#[test]
fn bodies_are_added_thrown_and_deleted() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let [x, y] = find_ball(&desktop, &STAGE);
    desktop.act(&format!("key F3 mousemove {x} {y} mousedown 1 mousemove {} {y} mouseup 1", x + 100));
    desktop.rest_pointer();
    wait_for_ball(&desktop, "the ball to fly right", |at| at[0] > x + 60 && at[1].abs_diff(y) <= 2);

    rewind(&desktop, "Ball on builtin");
    wait_for_ball_at(&desktop, &STAGE, ORIGIN);
    let corner = [300..480, 400..590];
    for tool in ["F6", "F8"] {
        desktop.act(&format!("key {tool}"));
        desktop.click([390, 500]);
        desktop.wait_to_see("a new body", &corner, |shot| {
            shot.count(is_body) > 300 && shot.count(is_white) < 300
        });
        // One click takes all of a ragdoll.
        desktop.act("key F4");
        desktop.click([390, 500]);
        desktop.wait_to_see("it to go", &corner, |shot| shot.count(is_body) == 0);
    }

    desktop.act("key Escape");
    desktop.click([x, y]);
    desktop.act("key Delete");
    desktop.wait_to_see("the selected ball to go", &STAGE, |shot| shot.count(is_red) == 0);
}

#[test]
fn sliders_tune_the_world_and_the_selected_body() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({ "linear_damping": 20 }));
    let [x, y] = find_ball(&desktop, &STAGE);
    rewind(&desktop, "Ball on builtin");
    desktop.click(GRAVITY_Y_FIELD);
    desktop.enter("-20");

    desktop.change(&DETAILS, || desktop.click([x, y]));
    desktop.wait_to_see("its halo", &STAGE, |shot| shot.count(is_white) > 100);
    // A tap on the left end of the slider for its gravity scale.
    desktop.click([1091, 408]);
    desktop.act("key space");
    wait_for_ball(&desktop, "the ball to fall upward", |at| at[1] < y - 20);
}

#[test]
fn the_timeline_goes_back_and_play_resumes_from_there() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({ "velocity": [-1, 0], "linear_damping": 0 }));
    rewind(&desktop, "Ball on builtin");
    let [x, y] = ORIGIN;
    let second = |time: usize| [TIMELINE[0] + (TIMELINE[1] - TIMELINE[0]) * time / 10, 622];
    wait_for_ball_at(&desktop, &STAGE, ORIGIN);
    desktop.act("key greater greater space");
    wait_for_ball(&desktop, "two seconds to pass", |at| at[0] < x - 2 * METRE);

    desktop.click(second(1));
    desktop.wait_for_title("Ball on builtin (paused)");
    wait_for_ball_at(&desktop, &STAGE, [x - METRE, y]);
    desktop.act(&format!("key --delay 0 {}", "n ".repeat(30)));
    wait_for_ball_at(&desktop, &STAGE, [x - METRE * 3 / 2, y]);
    desktop.act("key Home");
    wait_for_ball_at(&desktop, &STAGE, [x, y]);
}

#[test]
fn motion_is_drawn_between_ticks() {
    // It is at a whole number of metres at every tick.
    let (sandbox, mut scene) =
        (Sandbox::new(), ball_scene(&json!({ "velocity": [-1, 0], "linear_damping": 0 })));
    scene["hz"] = json!(1);
    sandbox.write("ball.json", scene);
    let desktop = Desktop::open(&sandbox, &["ball.json"]);
    rewind(&desktop, "Ball on builtin");
    wait_for_ball_at(&desktop, &STAGE, ORIGIN);
    desktop.act("key space");
    wait_for_ball(&desktop, "the ball between two ticks", |at| {
        (10..METRE - 10).contains(&(ORIGIN[0].abs_diff(at[0]) % METRE))
    });
}

#[test]
fn the_menu_switches_an_overlay_on() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({ "velocity": [0, -10] }));
    rewind(&desktop, "Ball on builtin");
    wait_for_ball_at(&desktop, &STAGE, ORIGIN);
    let [x, y] = ORIGIN;
    let below = [x - 20..x + 20, y + 35..y + 120];
    assert_eq!(desktop.look(&below).count(is_white), 0);
    desktop.change(&STAGE, || desktop.click([595, 22]));
    desktop.click([640, 158]);
    desktop.wait_to_see("the velocity's arrow", &below, |shot| shot.count(is_white) > 10);
}

#[test]
fn a_larger_scale_enlarges_the_panels_and_clicks_still_hit() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.json", ball_scene(&json!({})));
    let desktop = Desktop::open(&sandbox, &["ball.json", "--ui-scale", "1.5"]);
    desktop.resize([1920, 800]);
    let stage = [380..1436, 146..560];
    desktop.wait_to_see("the ball at the new size", &stage, |shot| {
        shot.find(is_red).is_some_and(|at| at[1] < 400)
    });
    drag_ball(&desktop, &stage, find_ball(&desktop, &stage));
    desktop.click(PAUSE_BUTTON.map(|points| points * 3 / 2));
    desktop.wait_for_title("Ball on builtin (paused)");
}

#[test]
fn the_query_tool_shows_what_a_ray_hits_until_it_is_left() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    rewind(&desktop, "Ball on builtin");
    let [x, y] = find_ball(&desktop, &STAGE);
    let is_marked = |[red, green, blue]: [u8; 3]| red > 230 && (170..205).contains(&green) && blue < 110;
    desktop.act(&format!(
        "key F10 mousemove {} {y} mousedown 1 mousemove {} {y} mouseup 1",
        x - 150,
        x + 150
    ));
    desktop.rest_pointer();
    desktop.wait_to_see("the ball's outline", &STAGE, |shot| shot.count(is_marked) > 40);
    desktop.act("key Escape");
    desktop.wait_to_see("it to go", &STAGE, |shot| shot.count(is_marked) == 0);
}

#[test]
fn the_view_follows_the_scenes_body_until_it_is_panned() {
    let sandbox = Sandbox::new();
    let mut scene = ball_scene(&json!({ "name": "ball" }));
    scene["camera"] = json!({ "follow": "ball", "size": [12, 10] });
    scene["actions"] = json!([{ "key": "x", "move": { "body": "ball", "position": [2, 0] } }]);
    sandbox.write("ball.json", scene);
    let desktop = Desktop::open(&sandbox, &["ball.json"]);
    desktop.wait_for_title("Ball on builtin");
    let [x, y] = find_ball(&desktop, &STAGE);
    let first_mark = wait_for("the mark", || desktop.look(&STAGE).find(is_green));

    desktop.act("key x");
    let mark = [x.midpoint(first_mark[0]), first_mark[1]];
    desktop.wait_to_see("the mark to come nearer", &STAGE, |shot| {
        shot.find(is_green).is_some_and(|at| is_near(at, mark, 3))
    });
    wait_for_ball_at(&desktop, &STAGE, [x, y]);

    desktop.act("mousemove 400 500 mousedown 3 mousemove 350 500 mouseup 3");
    wait_for_ball_at(&desktop, &STAGE, [x - 50, y]);
    desktop.act("key f");
    wait_for_ball_at(&desktop, &STAGE, [x, y]);
}
