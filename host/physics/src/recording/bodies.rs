//! Bodies and shapes as a recording holds them.

use anyhow::{Result, ensure};
use enginebay_api::{BodyKind, MAX_VERTICES, ShapeDef, ShapeKind, Surface, Vec2};
use enginebay_world::{
    BodySpec, Character, Color, Data, Drag, Motion, MotionChange, ShapeSpec, SurfaceEffects,
};

use super::fields::{Pair, checked_name, pair, sparse, vector, words};

words!(BodyWord for BodyKind { Static = STATIC, Kinematic = KINEMATIC, Dynamic = DYNAMIC });
words!(ShapeWord for ShapeKind { Circle = CIRCLE, Capsule = CAPSULE, Segment = SEGMENT, Polygon = POLYGON });

sparse! {
    /// What is left out stays as it is.
    MotionRecord {
        position: Option<Pair> = None,
        angle: Option<f32> = None,
        velocity: Option<Pair> = None,
        spin: Option<f32> = None,
    }
}

impl MotionRecord {
    pub(super) fn of(MotionChange { position, angle, velocity, spin }: MotionChange) -> MotionRecord {
        MotionRecord { position: position.map(pair), angle, velocity: velocity.map(pair), spin }
    }

    pub(super) fn change(&self) -> MotionChange {
        let MotionRecord { position, angle, velocity, spin } = *self;
        MotionChange { position: position.map(vector), angle, velocity: velocity.map(vector), spin }
    }
}

sparse! {
    SurfaceRecord {
        friction: f32 = 0.6,
        restitution: f32 = 0.0,
        category: u32 = 1,
        mask: u32 = u32::MAX,
        group: u32 = 0,
    }
}

impl SurfaceRecord {
    pub(super) fn of(Surface { friction, restitution, category, mask, group }: Surface) -> SurfaceRecord {
        SurfaceRecord { friction, restitution, category, mask, group }
    }

    pub(super) fn surface(&self) -> Surface {
        let SurfaceRecord { friction, restitution, category, mask, group } = *self;
        Surface { friction, restitution, category, mask, group }
    }
}

sparse! {
    EffectsRecord {
        one_way: Option<Pair> = None,
        surface_speed: Option<f32> = None,
        rolling_resistance: f32 = 0.0,
    }
}

impl EffectsRecord {
    pub(super) fn of(SurfaceEffects { one_way, speed, rolling_resistance }: SurfaceEffects) -> EffectsRecord {
        EffectsRecord { one_way: one_way.map(pair), surface_speed: speed, rolling_resistance }
    }

    pub(super) fn effects(&self) -> SurfaceEffects {
        let EffectsRecord { one_way, surface_speed, rolling_resistance } = *self;
        SurfaceEffects { one_way: one_way.map(vector), speed: surface_speed, rolling_resistance }
    }
}

sparse! {
    /// One convex piece.
    ShapeRecord {
        kind: ShapeWord = ShapeWord::Polygon,
        /// A segment has four: its ends, and then its neighbours' far ends.
        points: Vec<Pair> = Vec::new(),
        radius: f32 = 0.0,
        density: f32 = 1.0,
        sensor: bool = false,
        surface: SurfaceRecord = SurfaceRecord::default(),
        effects: EffectsRecord = EffectsRecord::default(),
        /// The text of any JSON value, which keeps every digit of it.
        data: Option<String> = None,
    }
}

impl ShapeRecord {
    fn of(ShapeSpec { def, density, effects, data }: &ShapeSpec) -> Option<ShapeRecord> {
        let ShapeDef { id: _, kind, vertex_count: _, vertices, radius, surface, sensor } = *def;
        let points = if kind == ShapeKind::SEGMENT { &vertices[..4] } else { def.core() };
        Some(ShapeRecord {
            kind: ShapeWord::of(kind)?,
            points: points.iter().copied().map(pair).collect(),
            radius,
            density: *density,
            sensor: sensor.is_on(),
            surface: SurfaceRecord::of(surface),
            effects: EffectsRecord::of(*effects),
            data: text_of(data),
        })
    }

    fn spec(&self) -> Result<ShapeSpec> {
        let (count, is_segment) = (self.points.len(), self.kind == ShapeWord::Segment);
        ensure!(
            count <= MAX_VERTICES && (!is_segment || count == 4),
            "a shape has the wrong number of `points`"
        );
        let def = ShapeDef {
            id: Default::default(),
            kind: self.kind.tag(),
            vertex_count: if is_segment { 2 } else { count as u32 },
            vertices: std::array::from_fn(|place| self.points.get(place).copied().map_or(Vec2::ZERO, vector)),
            radius: self.radius,
            surface: self.surface.surface(),
            sensor: self.sensor.into(),
        };
        Ok(ShapeSpec {
            def,
            density: self.density,
            effects: self.effects.effects(),
            data: data_of(&self.data)?,
        })
    }
}

fn text_of(data: &Option<Data>) -> Option<String> {
    data.as_ref().map(|data| data.json().into())
}

fn data_of(text: &Option<String>) -> Result<Option<Data>> {
    Ok(text.as_deref().map(str::parse).transpose()?)
}

sparse! {
    BodyRecord {
        name: Option<String> = None,
        kind: BodyWord = BodyWord::Dynamic,
        position: Pair = [0.0; 2],
        angle: f32 = 0.0,
        velocity: Pair = [0.0; 2],
        spin: f32 = 0.0,
        mass: Option<f32> = None,
        center: Option<Pair> = None,
        inertia: Option<f32> = None,
        inertia_scale: f32 = 1.0,
        linear_damping: f32 = 0.0,
        angular_damping: f32 = 0.0,
        gravity_scale: f32 = 1.0,
        fixed_rotation: bool = false,
        bullet: bool = false,
        can_sleep: bool = true,
        asleep: bool = false,
        enabled: bool = true,
        color: Option<[u8; 3]> = None,
        drag: Drag = Drag::BLUNT,
        character: Option<Character> = None,
        data: Option<String> = None,
        shapes: Vec<ShapeRecord> = Vec::new(),
    }
}

impl BodyRecord {
    pub(super) fn of(spec: &BodySpec) -> Option<BodyRecord> {
        let BodySpec {
            ref name,
            kind,
            motion: Motion { position, angle, velocity, spin },
            ref shapes,
            mass,
            center,
            inertia,
            inertia_scale,
            linear_damping,
            angular_damping,
            gravity_scale,
            fixed_rotation,
            bullet,
            can_sleep,
            asleep,
            enabled,
            color,
            drag,
            ref data,
            character,
            // Only a scene gives these.
            counters: _,
            fill: _,
            gait: _,
            // It means nothing outside the game.
            user_data: _,
        } = *spec;
        Some(BodyRecord {
            name: name.clone(),
            kind: BodyWord::of(kind)?,
            position: pair(position),
            angle,
            velocity: pair(velocity),
            spin,
            mass,
            center: center.map(pair),
            inertia,
            inertia_scale,
            linear_damping,
            angular_damping,
            gravity_scale,
            fixed_rotation,
            bullet,
            can_sleep,
            asleep,
            enabled,
            color: color.map(|color| color.0),
            drag,
            character,
            data: text_of(data),
            shapes: shapes.iter().map(ShapeRecord::of).collect::<Option<_>>()?,
        })
    }

    pub(super) fn spec(&self) -> Result<BodySpec> {
        let (position, velocity) = (vector(self.position), vector(self.velocity));
        Ok(BodySpec {
            name: checked_name(&self.name)?,
            kind: self.kind.tag(),
            motion: Motion { position, angle: self.angle, velocity, spin: self.spin },
            shapes: self.shapes.iter().map(ShapeRecord::spec).collect::<Result<_>>()?,
            mass: self.mass,
            center: self.center.map(vector),
            inertia: self.inertia,
            inertia_scale: self.inertia_scale,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            gravity_scale: self.gravity_scale,
            fixed_rotation: self.fixed_rotation,
            bullet: self.bullet,
            can_sleep: self.can_sleep,
            asleep: self.asleep,
            enabled: self.enabled,
            color: self.color.map(Color),
            drag: self.drag,
            data: data_of(&self.data)?,
            character: self.character,
            ..BodySpec::default()
        })
    }
}
