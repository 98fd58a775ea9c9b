//! The scene as it is written: its entries, and the bodies and joints that they make at tick 0.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use enginebay_api::{BodyId, BodyKind, JointId, JointKind, Rotation, ShapeDef};
use enginebay_scene::edit::{Editor as Text, EntryId, List, Path};
use enginebay_scene::{Scene, SceneError, SceneText};
use enginebay_world::{Body, Frame, Joint, JointSerial, Serial};
use kurbo::{Affine, Line, ParamCurveNearest, Point, Rect, Vec2};
use serde_json::Value;

use super::edit::Edit;
use super::entry::{self, Decimals};

/// The editor holds the whole text as a tree, which takes some thirty times its size.
const MOST_BYTES: usize = 8 << 20;
/// Up to these, the scene is built again at each move of a drag.
const LIGHT_BYTES: usize = 256 << 10;
const LIGHT_BODIES: usize = 20_000;

/// Points and lengths are in the scene's units.
pub struct Model {
    pub source: Arc<SceneText>,
    pub text: Text,
    pub root: Value,
    pub scene: Arc<Scene>,
    pub frame: Frame,
    pub decimals: Decimals,
    /// In the order of their serials.
    bodies: Vec<(Serial, BodyId)>,
    joints: Vec<(JointSerial, JointId)>,
}

impl Model {
    /// `scene` is what `source` builds.
    pub fn new(source: Arc<SceneText>, mut scene: Arc<Scene>) -> Result<Model> {
        let written = source.written();
        ensure!(
            written.len() <= MOST_BYTES,
            "The editor takes a scene's text up to {} MiB.",
            MOST_BYTES >> 20
        );
        let text = Text::new(written, &source.origin)?;
        let root = text.get(&Path::scene()).unwrap_or_default();
        // Chunks take far bodies out of the world, where they could be neither seen nor picked.
        if !root["chunks"].is_null() {
            let mut whole = text.clone();
            whole.remove(&Path::scene().key("chunks"))?;
            scene = Arc::new(source.edited(whole.finish())?.scene()?);
        }
        let mut bodies: Vec<_> = scene.world.bodies().map(|body| (body.serial(), body.id())).collect();
        let mut joints: Vec<_> = scene.world.joints().map(|joint| (joint.serial(), joint.def().id)).collect();
        bodies.sort_by_key(|it| it.0);
        joints.sort_by_key(|it| it.0);
        let (frame, decimals) = (scene.world.uncached_frame(), Decimals::of(scene.units));
        Ok(Model { source, text, root, scene, frame, decimals, bodies, joints })
    }

    /// Fails if the result is no valid scene.
    pub fn edited(&self, edit: &Edit) -> Result<Model> {
        let build = || {
            let mut text = self.text.clone();
            edit.apply(&mut text)?;
            let source = self.source.edited(text.finish())?;
            let scene = source.scene()?;
            Model::new(Arc::new(source), Arc::new(scene))
        };
        build().map_err(|error| match error.downcast_ref() {
            // Its line is that of a text which nobody sees.
            Some(SceneError { field, problem, owner, .. }) => {
                let key = field.split_once("].").map_or(&**field, |(_, key)| key);
                anyhow!("{}: {problem}", [owner.as_deref().unwrap_or_default(), key].join(" ").trim())
            }
            None => error,
        })
    }

    pub fn is_light(&self) -> bool {
        let included: usize = self.source.included.iter().map(|file| file.text.len()).sum();
        self.source.text.len() + included <= LIGHT_BYTES && self.bodies.len() <= LIGHT_BODIES
    }

    /// How many of the scene's lengths make a metre.
    pub fn metre(&self) -> f64 {
        self.scene.units.pixels_per_metre
    }

    /// The sign of y that the view shows as up.
    pub fn up(&self) -> f64 {
        if self.scene.units.y_down { -1.0 } else { 1.0 }
    }

    pub fn point(&self, metres: enginebay_api::Vec2) -> Point {
        Point::new(f64::from(metres.x) * self.metre(), f64::from(metres.y) * self.metre())
    }

    pub fn entries(&self, list: List) -> &[Value] {
        entry::items(&self.root[list.key()])
    }

    pub fn ids(&self, list: List) -> impl Iterator<Item = EntryId> + use<> {
        self.text.entries(list)
    }

    /// Null if there is none.
    pub fn entry(&self, id: EntryId) -> &Value {
        &self.root[id.list.key()][id.index]
    }

    /// Its name, or else what it is and its place.
    pub fn label(&self, id: EntryId) -> String {
        let written = self.entry(id);
        self.text.name(id).unwrap_or_else(|| format!("({} {})", entry::noun(written), id.index))
    }

    pub fn bodies_of(&self, id: EntryId) -> impl Iterator<Item = &Body> {
        self.scene.origins.bodies_of(id).filter_map(|serial| {
            let place = self.bodies.binary_search_by_key(&serial, |it| it.0).ok()?;
            self.scene.world.body(self.bodies[place].1)
        })
    }

    pub fn joints_of(&self, id: EntryId) -> impl Iterator<Item = &Joint> {
        self.scene.origins.joints_of(id).filter_map(|serial| {
            let place = self.joints.binary_search_by_key(&serial, |it| it.0).ok()?;
            self.scene.world.joint(self.joints[place].1)
        })
    }

    /// `None` for a body of an included file.
    pub fn entry_of(&self, body: &Body) -> Option<EntryId> {
        self.scene.origins.body(body.serial()).map(|it| it.entry).filter(|it| it.list == List::Bodies)
    }

    /// The entries of `joints`, each with what it makes.
    pub fn written_joints(&self) -> impl Iterator<Item = (EntryId, &Joint)> {
        self.ids(List::Joints).filter_map(|id| Some((id, self.joints_of(id).next()?)))
    }

    /// `None` for the fixed world.
    pub fn ends(&self, joint: &Joint) -> [Option<&Body>; 2] {
        [joint.def().a, joint.def().b].map(|id| self.scene.world.body(id))
    }

    /// For a gear, those of its two joints. A motor or friction joint acts only at anchor `b`, which is then both.
    pub fn anchors(&self, joint: &Joint) -> [Point; 2] {
        match self.scene.world.joints_geared_by(joint) {
            Some(joints) => joints.map(|it| self.anchors(it)[1]),
            None if matches!(joint.def().kind, JointKind::MOTOR | JointKind::FRICTION) => {
                [self.point(self.scene.world.anchors(joint)[1]); 2]
            }
            None => self.scene.world.anchors(joint).map(|anchor| self.point(anchor)),
        }
    }

    /// Where a joint is marked and picked: at anchor `b`, or for a gear where its two wheels would meet.
    pub fn place_of(&self, joint: &Joint) -> Point {
        let [a, b] = self.anchors(joint);
        let rail = |it: &Joint| self.axis(it).filter(|_| it.def().kind == JointKind::PRISMATIC);
        let Some((joints, gear)) = self.scene.world.joints_geared_by(joint).zip(joint.supplement()) else {
            return b;
        };
        match joints.map(rail) {
            [Some(axis), None] => a + axis * axis.dot(b - a),
            [None, Some(axis)] => b + axis * axis.dot(a - b),
            _ => a.lerp(b, 1.0 / (1.0 + f64::from(gear.ratio.abs()))),
        }
    }

    /// Where the ropes of a pulley end.
    pub fn grounds(&self, joint: &Joint) -> Option<[Point; 2]> {
        let pulley = joint.supplement().filter(|_| joint.def().kind == JointKind::PULLEY)?;
        Some([pulley.ground_a, pulley.ground_b].map(|ground| self.point(ground)))
    }

    /// The rod of a distance joint, or the rope of a pulley.
    pub fn line_of(&self, joint: &Joint) -> Option<Vec<Point>> {
        let [a, b] = self.anchors(joint);
        let rope = self.grounds(joint).map(|[over_a, over_b]| vec![a, over_a, over_b, b]);
        rope.or((joint.def().kind == JointKind::DISTANCE).then(|| vec![a, b]))
    }

    /// From the frame in which a motor joint's target is written to the world's, and that target's place in the world.
    pub fn target(&self, joint: &Joint) -> Option<(Affine, Point)> {
        let motor = joint.supplement().filter(|_| joint.def().kind == JointKind::MOTOR)?;
        let frame = self
            .pose_of(self.ends(joint)[0])
            .with_translation(self.point(self.scene.world.anchors(joint)[0]).to_vec2());
        Some((frame, frame * self.point(motor.target.anchor)))
    }

    /// From a body's own frame to the world's, or no change for the fixed world.
    pub fn pose_of(&self, body: Option<&Body>) -> Affine {
        body.map_or(Affine::IDENTITY, |body| {
            let motion = body.motion();
            entry::placed(self.point(motion.position).to_vec2(), f64::from(motion.angle).to_degrees())
        })
    }

    /// The corners or centres of a shape in the world.
    pub fn core<'a>(&'a self, body: &Body, shape: &'a ShapeDef) -> impl Iterator<Item = Point> + use<'a> {
        let (center, rotation) = (body.state().position, Rotation::new(body.state().angle));
        shape.core().iter().map(move |&vertex| self.point(center + rotation.apply(vertex)))
    }

    /// Around the shapes of bodies, in the coordinates of `frame`.
    pub fn bounds<'b>(&self, bodies: impl Iterator<Item = &'b Body>, frame: Affine) -> Option<Rect> {
        let inverse = frame.inverse();
        let of_shape = |body, shape: &'b ShapeDef| {
            let radius = f64::from(shape.radius) * self.metre();
            let around = |point| Rect::from_points(inverse * point, inverse * point).inflate(radius, radius);
            self.core(body, shape).map(around).reduce(|a, b| a.union(b))
        };
        let rects =
            bodies.flat_map(|body| body.shapes().iter().filter_map(move |shape| of_shape(body, shape)));
        let Rect { x0, y0, x1, y1 } = rects.reduce(|a, b| a.union(b))?;
        let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(|side| self.decimals.round(side));
        Some(Rect { x0, y0, x1, y1 })
    }

    /// The bodies that may come within `reach` of a point.
    pub fn bodies_near(&self, at: Point, reach: f64) -> impl Iterator<Item = &Body> {
        self.scene.world.bodies().filter(move |body| {
            (self.point(body.state().position) - at).hypot() <= f64::from(body.reach()) * self.metre() + reach
        })
    }

    /// Zero or less inside the body.
    pub fn distance(&self, body: &Body, at: Point) -> f64 {
        let at = self.scene.units.vector_to_si([at.x, at.y]);
        let distances = body.shapes().iter().map(|shape| f64::from(body.distance(shape, at)));
        distances.fold(f64::INFINITY, f64::min) * self.metre()
    }

    /// Those at a point or within `reach` of it. The nearest come first, and of those the smallest, which larger
    /// ones could hide.
    pub fn bodies_at(&self, at: Point, reach: f64) -> Vec<&Body> {
        let measured = self.bodies_near(at, reach).map(|body| (self.distance(body, at).max(0.0).abs(), body));
        let mut hits: Vec<_> = measured.filter(|hit| hit.0 <= reach).collect();
        hits.reverse();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.reach().total_cmp(&b.1.reach())));
        hits.into_iter().map(|hit| hit.1).collect()
    }

    /// What a joint could hold there: the bodies that move, then those that do not, without fixed sensors.
    pub fn holds_at(&self, at: Point, reach: f64) -> Vec<&Body> {
        let mut bodies = self.bodies_at(at, reach);
        bodies.retain(|body| !is_static(body) || body.shapes().iter().any(|shape| !shape.sensor.is_on()));
        bodies.sort_by_key(|body| is_static(body));
        bodies
    }

    /// Joints come before bodies.
    pub fn entries_at(&self, at: Point, reach: f64) -> Vec<EntryId> {
        let is_there = |(_, joint): &(_, &Joint)| {
            match self.line_of(joint) {
                // Its ends lie on bodies, which must stay easy to take.
                Some(line) => {
                    line.windows(2)
                        .any(|it| Line::new(it[0], it[1]).nearest(at, 0.0).distance_sq <= reach * reach)
                        && self.ends(joint).into_iter().flatten().all(|end| self.distance(end, at) > 0.0)
                }
                None => self.place_of(joint).distance(at) <= 0.7 * reach,
            }
        };
        let mut found: Vec<_> = self.written_joints().filter(is_there).map(|(id, _)| id).collect();
        for id in self.bodies_at(at, reach).into_iter().filter_map(|body| self.entry_of(body)) {
            if !found.contains(&id) {
                found.push(id);
            }
        }
        found
    }

    /// Those that lie wholly inside.
    pub fn entries_in(&self, area: Rect) -> Vec<EntryId> {
        let is_inside = |id: &EntryId| {
            self.bounds(self.bodies_of(*id), Affine::IDENTITY).is_some_and(|it| area.contains_rect(it))
        };
        let joints =
            self.written_joints().filter(|(_, it)| self.anchors(it).iter().all(|&at| area.contains(at)));
        self.ids(List::Bodies).filter(is_inside).chain(joints.map(|(id, _)| id)).collect()
    }

    /// The way that a slider or a wheel slides, as a unit vector.
    pub fn axis(&self, joint: &Joint) -> Option<Vec2> {
        let angle = self.ends(joint)[0].map_or(0.0, |body| body.state().angle) + joint.def().frame_a.angle;
        matches!(joint.def().kind, JointKind::PRISMATIC | JointKind::WHEEL)
            .then(|| Vec2::from_angle(angle.into()))
    }
}

pub fn is_static(body: &Body) -> bool {
    body.properties().kind == BodyKind::STATIC
}
