//! Just enough drawing for the example. A game would use its own renderer.

use enginebay_physics::{Line, Vec2};

pub const WIDTH: usize = 960;
pub const HEIGHT: usize = 540;
const SKY: u32 = 0x1b2433;

pub struct Canvas {
    pub pixels: Vec<u32>,
    /// The point of the world that is in the middle.
    center: Vec2,
    /// Pixels to a unit of the world.
    scale: f32,
}

impl Canvas {
    /// An empty view of at least this size, with y up.
    pub fn new(center: Vec2, size: Vec2) -> Canvas {
        let scale = (WIDTH as f32 / size.x).min(HEIGHT as f32 / size.y);
        Canvas { pixels: vec![SKY; WIDTH * HEIGHT], center, scale }
    }

    /// Fills what the lines go around, row by row, and draws the lines themselves.
    pub fn fill(&mut self, outline: &[Line]) {
        let mut crossings = Vec::new();
        for line in outline {
            let [from, to] = [line.from, line.to].map(|point| self.to_screen(point));
            let (top, bottom) = (from.y.min(to.y).ceil() as usize, from.y.max(to.y).ceil() as usize);
            for row in top..bottom.min(HEIGHT) {
                let x = from.x + (to.x - from.x) * (row as f32 - from.y) / (to.y - from.y);
                crossings.push((row, x as usize, if from.y < to.y { 1 } else { -1 }, line.color));
            }
            self.line(line);
        }
        crossings.sort_unstable();
        for row in crossings.chunk_by(|a, b| a.0 == b.0) {
            let mut winding = 0;
            for &[(y, left, turn, color), (_, right, ..)] in row.array_windows() {
                winding += turn;
                if winding != 0 {
                    self.pixels[y * WIDTH..][left.min(WIDTH)..right.min(WIDTH)].fill(packed(color));
                }
            }
        }
    }

    pub fn line(&mut self, line: &Line) {
        let [from, to] = [line.from, line.to].map(|point| self.to_screen(point));
        let steps = (to - from).length().ceil().max(1.0);
        for step in 0..=steps as u32 {
            let Vec2 { x, y } = from + (to - from) * (step as f32 / steps);
            if (0.0..WIDTH as f32).contains(&x) && (0.0..HEIGHT as f32).contains(&y) {
                self.pixels[y as usize * WIDTH + x as usize] = packed(line.color);
            }
        }
    }

    fn to_screen(&self, point: Vec2) -> Vec2 {
        let offset = (point - self.center) * self.scale;
        Vec2::new(WIDTH as f32 / 2.0 + offset.x, HEIGHT as f32 / 2.0 - offset.y)
    }
}

fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}
