//! The units of a scene file or a game, and of the output that describes it.

use enginebay_api::Vec2;

/// How a file measures lengths. Angles in files are always degrees; a `World` is in metres and radians.
///
/// A y that points down mirrors no number: it turns over only the view and the default gravity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// How many of the file's lengths make a metre; 1 if it is written in metres.
    pub pixels_per_metre: f64,
    /// Whether the view shows +y at the bottom.
    pub y_down: bool,
    /// Whether they are those of an included file whose y points the other way than the scene's. Its numbers are
    /// then mirrored as they are read, so that it looks as it does alone.
    pub is_mirrored: bool,
}

impl Default for Units {
    fn default() -> Self {
        Units { pixels_per_metre: 1.0, y_down: false, is_mirrored: false }
    }
}

impl Units {
    /// The sign of y that the view shows as up.
    pub fn up(self) -> f32 {
        if self.y_down { -1.0 } else { 1.0 }
    }

    /// Those for reading this file's entries into a scene that has others.
    pub fn inside(self, scene: Units) -> Units {
        Units { y_down: scene.y_down, is_mirrored: self.y_down != scene.y_down, ..self }
    }

    /// For sizes and spreads, which have no direction.
    pub fn unmirrored(self) -> Units {
        Units { is_mirrored: false, ..self }
    }

    /// A y, an angle or a torque of the file, as the world counts it. Zero gets no sign.
    pub fn oriented(self, value: f32) -> f32 {
        if self.is_mirrored { 0.0 - value } else { value }
    }

    /// A force or an axis of the file, as the world counts it.
    pub fn direction(self, vector: Vec2) -> Vec2 {
        Vec2::new(vector.x, self.oriented(vector.y))
    }

    /// The low and the high end of a range of angles, once each is in SI.
    pub fn ordered(self, [from, to]: [f32; 2]) -> [f32; 2] {
        if self.is_mirrored { [to, from] } else { [from, to] }
    }

    /// A length, speed or acceleration of the file, in SI.
    pub fn length_to_si(self, length: f64) -> f32 {
        (length / self.pixels_per_metre) as f32
    }

    /// A position, velocity or acceleration of the file, in SI.
    pub fn vector_to_si(self, [x, y]: [f64; 2]) -> Vec2 {
        self.direction(Vec2::new(self.length_to_si(x), self.length_to_si(y)))
    }

    /// A belt's speed in the file, as the world counts it. A positive one carries what the view shows on top toward +x.
    pub fn surface_speed_to_si(self, speed: f64) -> f32 {
        self.length_to_si(speed) * self.up() + 0.0
    }

    /// A belt's speed as the file would give it.
    pub fn surface_speed_from_si(self, speed: f32) -> f32 {
        self.length_from_si(speed * self.up()) + 0.0
    }

    /// An angle or a spin of the file, in radians.
    pub fn angle_to_si(self, degrees: f64) -> f32 {
        self.oriented(degrees.to_radians() as f32)
    }

    /// A length, speed or acceleration as the file would give it. It stays `f32`, so it prints no false digits.
    pub fn length_from_si(self, metres: f32) -> f32 {
        (f64::from(metres) * self.pixels_per_metre) as f32
    }

    /// A position, velocity or acceleration as the file would give it.
    pub fn vector_from_si(self, vector: Vec2) -> [f32; 2] {
        [self.length_from_si(vector.x), self.length_from_si(vector.y)]
    }

    /// An angle or a spin as the file would give it.
    pub fn angle_from_si(self, radians: f32) -> f32 {
        f64::from(radians).to_degrees() as f32
    }
}
