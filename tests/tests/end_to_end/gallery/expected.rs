//! What each scene of the gallery is about. Runs are as short as the behaviour allows.

use super::behaviour::Reading::*;
use super::behaviour::{Expectation, after};

pub fn all() -> Vec<Expectation> {
    [actions, basics, contacts, emitters, fluids, joints, machines, ragdolls, soft]
        .into_iter()
        .flat_map(|folder: fn() -> Vec<Expectation>| folder())
        .collect()
}

fn actions() -> Vec<Expectation> {
    vec![
        // Gravity has pointed right for two seconds.
        after(3.9, "gravity").some(35, "ball", X, 0.0..).some(25, "crate", X, 0.0..),
        // Without the burn it would have crashed at 3.2 s, and be at rest.
        after(4.0, "lander").all("lander", Y, 1.95..2.3).all("lander", Speed, 0.8..1.2),
        after(5.0, "sensors")
            .event("sensor_begin", "pad", "ball")
            .event("sensor_begin", "hoop", "ball")
            .number("confetti", 20, 20),
    ]
}

fn basics() -> Vec<Expectation> {
    vec![
        after(4.0, "dominoes")
            .all("top", Angle, ..-60.0)
            .some(1, "middle", Angle, 20.0..)
            .all("bottom", Angle, -1.0..1.0)
            .unless_it_approximates("friction"),
        // The top of the first bounce: 0.8² of a fall of 4.5 m, above a radius of 0.5 m.
        after(1.75, "hammer").all("ball", Y, 3.3..3.45).unless_it_approximates("circle"),
        after(2.0, "pixels").all("plank", Angle, 10.0..20.0).some(8, "crate", Y, ..450.0),
        after(2.0, "playground").all("drum", Angle, 68.0..72.0).all("brick", Y, 0.25..4.0),
        after(3.0, "shapes").some(5, "circle", Y, ..5.0).all("circle", Y, 0.3..).all("star", Y, 0.2..12.0),
        after(4.2, "sleeping").all("west", Asleep, 1.0..).some(15, "middle", Asleep, ..1.0).all(
            "east",
            Asleep,
            1.0..,
        ),
    ]
}

fn contacts() -> Vec<Expectation> {
    vec![
        after(3.0, "arch")
            .all("keystone", Y, -0.1..0.01)
            .all("load", Y, 4.6..6.4)
            .unless_it_approximates("friction"),
        after(3.0, "avalanche").some(60, "stone", X, 2.0..).all("stone", X, -13.0..13.0).all(
            "stone",
            Y,
            0.0..,
        ),
        // Taking each collision at its exact time sets 12 balls off. Solving them together shares the blow more widely.
        after(1.5, "billiards").some(12, "ball", Speed, 0.3..).all("ball", X, -7.5..7.5).all(
            "ball",
            Y,
            -5.5..5.5,
        ),
        // One whole bounce from 7.4 m takes 2.46 s.
        after(2.45, "bounce").all("clay", Y, 0.55..0.65).all("wood", Y, ..2.0).all("ideal", Y, 7.85..8.05),
        after(10.0, "brazil-nut").some(1, "nut", Y, 1.5..).all("grain", From("tray"), ..4.6),
        after(2.0, "continuous")
            .all("fastest", X, ..400.0)
            .some(10, "fastest", X, 385.0..)
            .unless_it_lacks("ccd.static"),
        // Each slides ½ g (sin 20° - µ cos 20°) t² from x = -5.4.
        after(2.0, "friction-ramps")
            .all("ice", X, 0.8..1.0)
            .all("steel", X, -4.1..-3.85)
            .all("rubber", X, -5.45..-5.35)
            .unless_it_approximates("friction"),
        after(6.0, "galton").some(2, "ball", Y, ..7.0).some(200, "ball", X, -3.0..3.0).all("ball", Y, 0.0..),
        after(3.0, "gas")
            .some(2, "hot", X, 0.0..)
            .some(35, "hot", Speed, 2.0..)
            .all("hot", From("box"), ..10.0)
            .all("cold", From("box"), ..10.0),
        after(2.0, "heavy-on-light")
            .all("ten", Y, 2.95..3.05)
            .all("hundred", Y, 3.2..3.3)
            .all("thousand", Y, 3.45..3.55)
            .except_on("box2d", CRUSHES)
            .except_on("rapier", CRUSHES)
            .except_on("chipmunk", CRUSHES)
            .except_on("matter", CRUSHES),
        after(7.0, "sieve")
            .some(28, "red", X, ..-4.0)
            .some(24, "blue", X, 4.0..)
            .all("green", X, -4.0..4.0)
            .all("green", Y, ..6.0),
        after(2.0, "tunnelling").all("slow", X, ..400.0).some(1, "fastest", X, 600.0..),
    ]
}

const CRUSHES: &str = "it misses the accuracy case `mass-ratio-1000`, which this scene shows";

fn emitters() -> Vec<Expectation> {
    vec![
        after(7.0, "conveyor").some(1, "parcel", Y, 4.8..6.0).some(2, "parcel", X, 0.0..),
        // A lifetime and a little more: 60 a second for 5 s.
        after(5.2, "fountain").number("drop", 299, 301).some(50, "drop", Y, 7.0..).some(50, "drop", Y, ..4.0),
        // Sixty have been fired.
        after(3.0, "turret").number("bullet", 6, 14).some(1, "can", Y, ..7.0),
    ]
}

fn fluids() -> Vec<Expectation> {
    vec![
        // Each left at about 56°, and up to 25° askew.
        after(2.0, "arrows").all("arrow", Yaw, ..20.0).some(1, "arrow", Angle, ..-10.0),
        after(5.0, "boat").all("boat", Angle, 95.0..115.0).all("boat", Speed, 3.0..).all("boat", Yaw, ..15.0),
        // The surface is at 5.5, and each block is 1 high.
        after(8.0, "floating")
            .all("cork", Y, 5.7..5.9)
            .all("pine", Y, 5.45..5.55)
            .all("oak", Y, 5.1..5.2)
            .all("stone", Y, 0.45..0.55),
        // √(g / k), within 2%.
        after(2.5, "sinking").all("weight.1", Speed, 3.07..3.19).all("weight.2", Speed, 2.17..2.26).all(
            "weight.4",
            Speed,
            1.085..1.13,
        ),
        after(3.0, "water-wheel").all("wheel", Angle, 80.0..110.0).some(1, "apple", X, -1.0..),
    ]
}

fn joints() -> Vec<Expectation> {
    vec![
        after(3.0, "breakable")
            .some(2, "straw", Y, ..10.0)
            .all("steel", Y, 2.5..)
            .all("boulder", Y, 3.5..9.0)
            .unless_it_lacks("output.reactions"),
        after(3.0, "bridge").all("plank", Y, -1.8..0.1).all("crate", Y, -1.5..).some(8, "crate", Y, ..1.0),
        after(1.8, "cradle").all("ball.3", X, 4.5..).all("ball.1", X, -0.15..0.15).all(
            "striker",
            X,
            -2.2..-1.9,
        ),
        // They began 1 cm apart.
        after(6.0, "double-pendulum").some(1, "tip", From("tip.1"), 0.2..).all("elbow", Y, -2.05..2.05),
        // The first is back after one swing, and the fourth has made a quarter more.
        after(5.0, "pendulum-wave").all("bob.0", X, -3.05..-2.85).all("bob.3", X, -0.1..0.1),
        after(2.6, "wrecking-ball").all("ball", X, 3.5..).some(20, "block", X, 6.0..),
    ]
}

fn machines() -> Vec<Expectation> {
    vec![
        // Over the bridge, and upright.
        after(4.0, "car").all("car.chassis", X, 4.0..).all("car", Y, 9.8..).all(
            "car.chassis",
            Angle,
            -30.0..30.0,
        ),
        after(3.5, "catapult").all("stone", X, 5.0..).some(1, "roof", Speed, 1.0..),
        after(0.75, "pinball").all("left", Angle, 23.0..27.0).all("right", Angle, -27.0..-23.0).all(
            "ball",
            Y,
            11.0..12.3,
        ),
        // A turn and a half: the top of a stroke of 2.6 m.
        after(1.04, "piston").all("piston", Y, 7.0..7.45).all("piston", X, -0.02..0.02),
        after(3.0, "slingshot").all("ball", X, 6.0..).some(1, "beam", X, 7.5..),
    ]
}

fn ragdolls() -> Vec<Expectation> {
    let mut stairs = after(4.0, "stairs");
    for (doll, torso, reach) in [
        ("child", "child.torso", 0.5),
        ("adult", "adult.torso", 1.0),
        ("ogre", "ogre.torso", 1.5),
        ("giant", "giant.torso", 2.0),
    ] {
        stairs = stairs.all(doll, Y, 0.0..3.5).all(doll, From(torso), ..reach);
    }
    vec![
        after(1.5, "cartwheels")
            .all("stiff", Angle, 177.0..183.0)
            .some(4, "loose", Angle, ..135.0)
            .except_on("rapier", "its joint friction slips, unless it is given more `iterations`"),
        stairs,
        after(2.0, "tumble-dryer").some(30, "doll", X, 0.8..).all("doll", From("drum"), ..3.3).all(
            "doll.0",
            From("doll.0.torso"),
            ..1.0,
        ),
    ]
}

fn soft() -> Vec<Expectation> {
    vec![
        // The hem is pushed aside, and 13 rods of 0.38 m hold it to its pin.
        after(2.0, "cloth").some(20, "cloth", Speed, 0.5..).all("cloth.7.13", From("cloth.7.0"), ..5.1),
        after(3.0, "ropes").all("light", Y, 2.5..).all("ball", Y, 2.5..4.5),
        // It has fallen, and is as wide as it was: 1.98 m from the middle to a corner.
        after(2.5, "soft-body")
            .all("firm", Y, 0.0..6.5)
            .all("firm", From("firm.2.2"), ..2.3)
            .some(4, "firm", From("firm.2.2"), 1.7..)
            .unless_it_approximates("distance.spring"),
    ]
}
