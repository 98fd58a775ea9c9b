//! Random scenes of a few bodies. Each has few features, so that a difference points to its cause.

use fastrand::Rng;
use serde_json::{Value, json};

pub fn random(seed: u64) -> Value {
    let mut maker = Maker { rng: Rng::with_seed(seed), words: Vec::new() };
    let mut scene = match seed % 8 {
        0..4 => maker.on_the_ground(),
        4..7 => maker.jointed(),
        _ => maker.machine(),
    };
    (scene["hz"], scene["seconds"]) = (json!(480), json!(1.5));
    scene["description"] = json!(maker.words.join(", "));
    scene
}

struct Maker {
    rng: Rng,
    /// What it has chosen so far.
    words: Vec<&'static str>,
}

fn joined(mut object: Value, more: Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

impl Maker {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        ((low + (high - low) * self.rng.f64()) * 1e3).round() / 1e3
    }

    fn within(&mut self, most: f64) -> f64 {
        self.between(-most, most)
    }

    fn point(&mut self, most: f64) -> [f64; 2] {
        [self.within(most), self.within(most)]
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        self.words.push_mut(words[self.rng.usize(..words.len())])
    }

    /// Gives an object each of these keys, with a chance of one in `odds`.
    fn vary<const N: usize>(
        &mut self,
        mut object: Value,
        odds: u32,
        keys: [(&'static str, Value); N],
    ) -> Value {
        for (key, value) in keys {
            if self.rng.u32(..odds) == 0 {
                self.words.push(key);
                object[key] = value;
            }
        }
        object
    }

    /// It reaches `half` below its origin, and less than 1 m from it.
    fn body(&mut self, name: &str, position: [f64; 2], half: f64) -> Value {
        let long = self.between(0.3, 0.7);
        let corners = [[-long, -half], [long, -half], [0.5 * long, half], [-0.8 * long, half]];
        let outline = match self.pick(&["circle", "box", "rounded", "capsule", "polygon", "compound", "loop"])
        {
            "circle" => json!({ "circle": half }),
            "box" => json!({ "box": [2.0 * long, 2.0 * half] }),
            "rounded" => json!({ "box": [2.0 * long, 2.0 * half], "round": 0.1 }),
            "capsule" => json!({ "capsule": [long, half] }),
            "polygon" => json!({ "polygon": corners }),
            "compound" => {
                json!({ "shapes": [{ "box": [long, 2.0 * half] }, { "circle": half, "offset": [0.5, 0] }] })
            }
            _ => json!({ "chain": corners, "closed": true }),
        };
        let body = json!({ "name": name, "position": position, "mass": self.between(0.5, 4.0) });
        let keys = [
            ("linear_damping", json!(self.between(0.0, 2.0))),
            ("angular_damping", json!(self.between(0.0, 2.0))),
            ("gravity_scale", json!(self.between(0.3, 2.0))),
            ("fixed_rotation", json!(true)),
            ("bullet", json!(true)),
        ];
        self.vary(joined(body, outline), 10, keys)
    }

    /// A body slides, rolls or lands on ground whose top is near y = 0, and may meet a second one.
    fn on_the_ground(&mut self) -> Value {
        let bend = self.within(0.01);
        let curve = |step: usize| {
            Vec::from_iter((-12..=12).step_by(step).map(|x| [x.into(), bend * f64::from(x * x)]))
        };
        let outline = match self.pick(&["slab", "segment", "chain", "long chain", "bar"]) {
            "slab" => json!({ "box": [30, 1], "offset": [0, -0.5] }),
            "segment" => json!({ "segment": [[-15, 0], [15, 0]] }),
            "chain" => json!({ "chain": curve(1) }),
            "long chain" => json!({ "chain": curve(12) }),
            _ => json!({ "capsule": [30, 0.5], "offset": [0, -0.5] }),
        };
        let ground =
            json!({ "name": "ground", "kind": "static", "friction": self.between(-0.2, 0.8).max(0.0) });
        let keys = [
            ("one_way", json!([0, 1])),
            ("surface_speed", json!(self.within(3.0))),
            ("angle", json!(self.within(5.0))),
        ];
        let mut ground = self.vary(joined(ground, outline), 5, keys);
        if self.pick(&["fixed", "fixed", "fixed", "moving"]) == "moving" {
            ground = joined(
                ground,
                json!({ "kind": "kinematic", "velocity": self.point(0.5), "spin": self.within(4.0) }),
            );
        }
        let (half, x, drop) = (self.between(0.15, 0.4), self.within(1.0), self.between(0.11, 0.6));
        let keys = [
            ("restitution", json!(self.between(0.1, 0.7))),
            ("rolling_resistance", json!(self.between(0.0, 0.2))),
            ("spin", json!(self.within(200.0))),
        ];
        let first =
            joined(self.body("a", [x, half + drop], half), json!({ "velocity": [self.within(5.0), 0] }));
        let mut bodies = vec![ground, self.vary(first, 5, keys)];
        if self.pick(&["alone", "alone", "and"]) == "and" {
            bodies.push(self.body("b", [x + 2.0, 0.6], 0.3));
        }
        json!({ "bodies": bodies })
    }

    /// One joint, from the world, a kinematic body or a free one.
    fn jointed(&mut self) -> Value {
        let kind = self.pick(&["distance", "revolute", "prismatic", "weld", "wheel", "friction"]);
        let mut joint = json!({ "kind": kind, "b": "b" });
        let (reach, rate) = if kind == "revolute" {
            (400.0, 400.0)
        } else {
            (1.0, if kind == "wheel" { 400.0 } else { 1.0 })
        };
        let mut spring = json!({ "hz": self.between(0.3, 3.0), "damping": self.between(0.0, 1.0) });
        let mut limits = json!([-self.between(0.0, reach), self.between(0.0, reach)]);
        let motor = json!({ "speed": self.within(rate), "max_force": self.between(1.0, 40.0) });
        let more = match kind {
            "distance" => json!({ "anchor_a": self.point(0.3), "anchor_b": self.point(0.3) }),
            "friction" => {
                json!({ "max_force": self.between(1.0, 40.0), "max_torque": self.between(0.0, 2.0) })
            }
            "prismatic" | "wheel" => {
                json!({ "anchor": [2.0 + self.within(0.3), self.within(0.3)], "axis": self.point(1.0) })
            }
            _ => json!({ "anchor": [2.0 + self.within(0.6), self.within(0.6)] }),
        };
        joint = joined(joint, more);
        match kind {
            "distance" => limits = json!([self.between(0.5, 1.4), self.between(2.7, 3.0)]),
            "weld" | "friction" => {}
            _ => spring["target"] = json!(self.within(reach)),
        }
        joint = match kind {
            "friction" => joint,
            "weld" => self.vary(joint, 2, [("spring", spring)]),
            _ => self.vary(joint, 2, [("spring", spring), ("limits", limits), ("motor", motor)]),
        };
        let mut bodies = vec![self.flying("b", [2.0, 0.0])];
        match self.pick(&["from the world", "from a kinematic", "from a free"]) {
            "from the world" => return json!({ "bodies": bodies, "joints": [joint] }),
            "from a kinematic" => bodies.push(json!({
                "name": "a", "kind": "kinematic", "circle": 0.2, "velocity": self.point(1.0), "spin": self.within(60.0)
            })),
            _ => bodies.push(self.flying("a", [0.0, 0.0])),
        }
        json!({ "bodies": bodies, "joints": [joined(joint, json!({ "a": "a" }))] })
    }

    fn flying(&mut self, name: &str, position: [f64; 2]) -> Value {
        let motion =
            json!({ "angle": self.within(400.0), "velocity": self.point(2.0), "spin": self.within(200.0) });
        joined(self.body(name, position, 0.3), motion)
    }

    /// Two bodies, tied by a pulley, a gear or a rack.
    fn machine(&mut self) -> Value {
        let (kind, ratio) = (self.pick(&["pulley", "gear", "rack"]), self.between(0.3, 3.0));
        let bodies = [self.flying("a", [0.0, 0.0]), self.flying("b", [4.0, 0.0])];
        let hinge = json!({ "name": "first", "kind": "revolute", "b": "a", "anchor": self.point(0.3) });
        let second = if kind == "gear" {
            json!({ "kind": "revolute" })
        } else {
            json!({ "kind": "prismatic", "axis": self.point(1.0) })
        };
        let joints = match kind {
            "pulley" => json!([{
                "kind": "pulley", "a": "a", "b": "b", "ratio": ratio, "anchor_a": self.point(0.3),
                "ground_a": [self.within(1.0), 12], "ground_b": [4, 12]
            }]),
            _ => json!([
                hinge,
                joined(second, json!({ "name": "second", "b": "b", "anchor": [4, 0] })),
                { "kind": "gear", "joints": ["first", "second"], "ratio": if self.rng.bool() { ratio } else { -ratio } }
            ]),
        };
        json!({ "bodies": bodies, "joints": joints })
    }
}
