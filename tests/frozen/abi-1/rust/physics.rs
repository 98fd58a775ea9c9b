//! The whole simulation: slippery balls, links between them, and walls.
//!
//! One idea does all the work. When two bodies are closer than they may be, [`separate`] moves them apart and
//! then stops them approaching. Contacts, links and walls differ only in how they find the direction and depth.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_api::{
    BodyKind, BodyProperties, BodyState, JointId, Rotation, ShapeDef, ShapeId, Vec2, WorldSettings,
};

/// Metres. Shapes this close count as touching, so that a resting pair does not flicker on and off.
const TOUCH_MARGIN: f32 = 0.005;

/// A ball if it moves, a wall if it is static.
#[derive(Default)]
pub struct Body {
    pub state: BodyState,
    pub properties: BodyProperties,
    /// A ball has one circle, or nothing. A wall has any shapes.
    pub shapes: Vec<ShapeDef>,
    /// Newtons, for the coming step.
    pub force: Vec2,
}

/// Keeps a point of one body between two distances from a point of another. For a rod, the two are equal.
pub struct Link {
    /// Indices into [`World::bodies`].
    pub bodies: [usize; 2],
    /// In each body's own frame.
    pub anchors: [Vec2; 2],
    pub shortest: f32,
    pub longest: f32,
    pub collide: bool,
}

#[derive(Default)]
pub struct World {
    pub settings: WorldSettings,
    pub bodies: Vec<Body>,
    pub links: BTreeMap<JointId, Link>,
    /// The pairs that touched during the last step, lesser id first.
    pub touching: BTreeSet<[ShapeId; 2]>,
}

impl World {
    /// Short substeps leave a fast ball less room to jump through a wall.
    pub fn step(&mut self, dt: f32, substeps: u32, link_passes: u32) {
        self.touching.clear();
        let mut balls: Vec<usize> = (0..self.bodies.len()).filter(|&i| self.bodies[i].is_ball()).collect();
        for _ in 0..substeps {
            self.integrate(dt / substeps as f32);
            // Mending one link disturbs the next, so they take several passes to agree.
            for _ in 0..link_passes {
                self.constrain();
            }
            self.collide(&mut balls);
            // Walls come last, so that nothing is left pushed into one.
            self.contain(&balls);
        }
        self.bodies.iter_mut().for_each(|body| body.force = Vec2::ZERO);
    }

    /// Forces change velocities, and then velocities change positions.
    fn integrate(&mut self, h: f32) {
        for Body { state, properties, force, .. } in self.bodies.iter_mut().filter(|body| body.moves()) {
            if properties.kind == BodyKind::DYNAMIC {
                state.velocity +=
                    (self.settings.gravity * properties.gravity_scale + *force / properties.mass) * h;
                state.velocity *= (-properties.linear_damping * h).exp();
                state.spin *= (-properties.angular_damping * h).exp();
            }
            state.position += state.velocity * h;
            state.angle += state.spin * h;
        }
    }

    /// A link that is too short pushes as a contact does. One that is too long pushes the other way.
    fn constrain(&mut self) {
        for link in self.links.values() {
            let [a, b] = self.bodies.get_disjoint_mut(link.bodies).expect("a link joins two bodies");
            let (direction, length) = aim(b.point(link.anchors[1]) - a.point(link.anchors[0]));
            if length < link.shortest {
                separate(a, b, direction, link.shortest - length, 0.0, 0.0);
            } else if length > link.longest {
                separate(a, b, -direction, length - link.longest, 0.0, 0.0);
            }
        }
    }

    /// Ball against ball. Sorted by their left edges, each need only look as far as its own right edge.
    fn collide(&mut self, balls: &mut [usize]) {
        balls.sort_by(|&i, &j| self.bodies[i].left().total_cmp(&self.bodies[j].left()));
        for (rank, &i) in balls.iter().enumerate() {
            for &j in &balls[rank + 1..] {
                let (a, b) = (&self.bodies[i], &self.bodies[j]);
                if b.left() > a.state.position.x + a.radius() + TOUCH_MARGIN {
                    break;
                }
                let (normal, distance) = aim(b.state.position - a.state.position);
                self.touch(i, 0, j, normal, a.radius() + b.radius() - distance);
            }
        }
    }

    /// Ball against wall.
    fn contain(&mut self, balls: &[usize]) {
        for i in 0..self.bodies.len() {
            if !self.bodies[i].is_wall() {
                continue;
            }
            let (origin, turn) = (self.bodies[i].state.position, Rotation::new(self.bodies[i].state.angle));
            for shape in 0..self.bodies[i].shapes.len() {
                for &j in balls {
                    let (wall, ball) = (&self.bodies[i].shapes[shape], &self.bodies[j]);
                    let (normal, distance) = way_out(wall.core(), turn.undo(ball.state.position - origin));
                    self.touch(i, shape, j, turn.apply(normal), wall.radius + ball.radius() - distance);
                }
            }
        }
    }

    /// Ball `j` overlaps a shape of body `i` by `depth`. If the two may meet, they are noted and separated.
    fn touch(&mut self, i: usize, shape: usize, j: usize, normal: Vec2, depth: f32) {
        if depth < -TOUCH_MARGIN {
            return;
        }
        let [a, b] = self.bodies.get_disjoint_mut([i, j]).expect("nothing touches itself");
        let (first, second) = (a.shapes[shape], b.shapes[0]);
        let excuses = |link: &Link| !link.collide && (link.bodies == [i, j] || link.bodies == [j, i]);
        let movable = a.inverse_mass() + b.inverse_mass() > 0.0;
        if movable && first.surface.meets(&second.surface) && !self.links.values().any(excuses) {
            if self.settings.touches.is_on() {
                self.touching.insert([first.id.min(second.id), first.id.max(second.id)]);
            }
            let restitution = first.surface.restitution.max(second.surface.restitution);
            separate(a, b, normal, depth, restitution, self.settings.bounce_threshold);
        }
    }
}

/// Solves one contact, whose unit `normal` points from `a` to `b`. The lighter body gives way more.
fn separate(a: &mut Body, b: &mut Body, normal: Vec2, depth: f32, restitution: f32, bounce_threshold: f32) {
    let total = a.inverse_mass() + b.inverse_mass();
    if depth <= 0.0 || total == 0.0 {
        return;
    }
    let (share_a, share_b) = (a.inverse_mass() / total, b.inverse_mass() / total);

    // First move them apart.
    a.state.position -= normal * (depth * share_a);
    b.state.position += normal * (depth * share_b);

    // Then one impulse cancels their approach, and gives some of it back as a bounce.
    let approach = (a.state.velocity - b.state.velocity).dot(normal).max(0.0);
    let change = if approach > bounce_threshold { approach * (1.0 + restitution) } else { approach };
    a.state.velocity -= normal * (change * share_a);
    b.state.velocity += normal * (change * share_b);
}

/// A vector's direction and length. Two centres that coincide have no direction between them, so any will do.
fn aim(vector: Vec2) -> (Vec2, f32) {
    (vector.direction().unwrap_or(Vec2::X), vector.length())
}

/// The direction that leads `point` away from a convex outline, and its distance, which is negative inside.
fn way_out(outline: &[Vec2], point: Vec2) -> (Vec2, f32) {
    let mut inside = outline.len() > 2;
    let mut nearest = (Vec2::X, f32::INFINITY);
    for (k, &from) in outline.iter().enumerate() {
        let to = outline[(k + 1) % outline.len()];
        inside &= (to - from).cross(point - from) > 0.0;
        let offset = point - point.nearest_on_segment(from, to);
        if offset.length() < nearest.1 {
            // A point that lies exactly on the edge leaves at a right angle.
            nearest = (offset.direction().unwrap_or(aim((from - to).perp()).0), offset.length());
        }
    }
    if inside { (-nearest.0, -nearest.1) } else { nearest }
}

impl Body {
    /// Zero for what nothing can push, which spares the solver a special case.
    pub fn inverse_mass(&self) -> f32 {
        if self.properties.kind == BodyKind::DYNAMIC { 1.0 / self.properties.mass } else { 0.0 }
    }

    pub fn moves(&self) -> bool {
        self.properties.enabled.is_on() && self.properties.kind != BodyKind::STATIC
    }

    fn is_ball(&self) -> bool {
        self.moves() && !self.shapes.is_empty()
    }

    fn is_wall(&self) -> bool {
        self.properties.enabled.is_on() && self.properties.kind == BodyKind::STATIC
    }

    fn radius(&self) -> f32 {
        self.shapes[0].radius
    }

    fn left(&self) -> f32 {
        self.state.position.x - self.radius()
    }

    /// Where a point of the body is in the world.
    fn point(&self, local: Vec2) -> Vec2 {
        self.state.position + Rotation::new(self.state.angle).apply(local)
    }
}

#[cfg(test)]
mod tests {
    use enginebay_api::Geometry;

    use super::*;

    /// A ball of radius 10, mass 1 and restitution 0.8.
    fn ball(position: Vec2, velocity: Vec2) -> Body {
        let mut shape = ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius: 10.0 });
        shape.surface.restitution = 0.8;
        let state = BodyState { position, velocity, ..BodyState::default() };
        Body { state, shapes: vec![shape], ..Body::default() }
    }

    fn collided(a: Body, b: Body) -> [BodyState; 2] {
        let mut world = World { bodies: vec![a, b], ..World::default() };
        world.collide(&mut [0, 1]);
        [world.bodies[0].state, world.bodies[1].state]
    }

    #[track_caller]
    fn assert_near(actual: Vec2, expected: Vec2) {
        assert!((actual - expected).length() < 1e-3, "{actual:?} is not {expected:?}");
    }

    #[test]
    fn a_contact_separates_and_then_exchanges_momentum_in_any_direction() {
        for degrees in (0..360).step_by(15) {
            let along = Rotation::new((degrees as f32).to_radians()).apply(Vec2::X);
            let [a, b] = collided(ball(Vec2::ZERO, along * 100.0), ball(along * 15.0, Vec2::ZERO));
            assert_near(a.position, along * -2.5);
            assert_near(b.position, along * 17.5);
            assert_near(a.velocity, along * 10.0);
            assert_near(b.velocity, along * 90.0);
        }
    }

    #[test]
    fn coincident_centres_come_apart() {
        let [a, b] = collided(ball(Vec2::ZERO, Vec2::ZERO), ball(Vec2::ZERO, Vec2::ZERO));
        assert_eq!((b.position - a.position).length(), 20.0);
        assert_near(a.position + b.position, Vec2::ZERO);
    }

    #[test]
    fn the_way_out_of_a_wall_is_through_its_nearest_side() {
        let wall = [(-2.0, -1.0), (2.0, -1.0), (2.0, 1.0), (-2.0, 1.0)].map(|(x, y)| Vec2::new(x, y));
        for y in [0.5, 1.0, 1.5] {
            assert_eq!(way_out(&wall, Vec2::new(0.0, y)), (Vec2::Y, y - 1.0));
        }
    }
}
