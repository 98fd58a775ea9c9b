//! A platformer on minifb.
//!
//! ```sh
//! cargo run --release -p enginebay-physics --features scenes --example platformer [LEVEL]
//! ```
//!
//! The arrows walk, jump and drop. Backspace rewinds while it is held, and Escape quits.
//! R starts again from the file: open that in `enginebay`, tune the hero's jump, save, and press R here.

mod canvas;

use std::collections::VecDeque;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use canvas::{Canvas, HEIGHT, WIDTH};
use enginebay_physics::{BodyId, Event, Snapshot, World};
use minifb::{Key, KeyRepeat, Window, WindowOptions};

/// Any other level needs a body `hero`, a sensor `goal` and a counter `coins`, in a scene whose y is up.
const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes/games/platformer.json");
/// The level's actions say what each of these does, so it plays here as it does in `enginebay`.
/// A game may call `World::walk` and `World::jump` instead.
const KEYS: [(Key, &str); 4] =
    [(Key::Left, "left"), (Key::Right, "right"), (Key::Up, "up"), (Key::Down, "down")];
const FRAMES_A_SECOND: usize = 60;
const REWIND_FRAMES: usize = 10 * FRAMES_A_SECOND;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Game {
    world: World,
    hero: BodyId,
    goal: BodyId,
    has_won: bool,
    /// A snapshot holds the whole world. The game's own state is kept beside it.
    past: VecDeque<(Snapshot, bool)>,
}

impl Game {
    fn load(level: &Path) -> Result<Game> {
        let world = World::load(level)?;
        let (hero, goal) = (world.find_body("hero")?, world.find_body("goal")?);
        Ok(Game { world, hero, goal, has_won: false, past: VecDeque::new() })
    }

    fn play(&mut self, window: &Window, seconds: f32) -> Result {
        if self.past.len() == REWIND_FRAMES {
            self.past.pop_front();
        }
        self.past.push_back((self.world.snapshot()?, self.has_won));

        for (key, name) in KEYS {
            self.world.set_key(name, window.is_key_down(key))?;
        }
        // Takes as many ticks as are due, so the game runs alike at any frame rate.
        self.world.advance(seconds)?;
        for event in self.world.events() {
            if let Event::SensorBegin(contact) = event {
                self.has_won |= contact.a.body == self.goal && contact.b.body == self.hero;
            }
        }
        Ok(())
    }

    fn rewind(&mut self) -> Result {
        if let Some((snapshot, has_won)) = self.past.pop_back() {
            self.world.restore(&snapshot)?;
            self.has_won = has_won;
        }
        Ok(())
    }

    /// The camera and the lines lie between the last two ticks, which makes motion smooth.
    fn draw(&self) -> Result<Canvas> {
        let camera = self.world.camera().ok_or("the level has no `camera`")?;
        let mut canvas = Canvas::new(camera.center, camera.size);
        let mut lines = Vec::new();
        self.world.debug_lines(|line| lines.push(line));
        for outline in lines.chunk_by(|a, b| a.body == b.body) {
            match outline[0].body {
                BodyId::WORLD => outline.iter().for_each(|line| canvas.line(line)),
                _ => canvas.fill(outline),
            }
        }
        Ok(canvas)
    }

    fn title(&self) -> Result<String> {
        let news = if self.has_won { "You win! R plays again" } else { "Arrows move, Backspace rewinds" };
        Ok(format!("Platformer - Coins: {} - {news}", self.world.counter("coins")?))
    }
}

fn run(level: &Path) -> Result {
    let mut game = Game::load(level)?;
    let mut window = Window::new("Platformer", WIDTH, HEIGHT, WindowOptions::default())?;
    window.set_target_fps(FRAMES_A_SECOND);
    let mut last_frame = Instant::now();
    while window.is_open() && !window.is_key_down(Key::Escape) {
        let now = Instant::now();
        if window.is_key_pressed(Key::R, KeyRepeat::No) {
            match Game::load(level) {
                Ok(fresh) => game = fresh,
                Err(error) => eprintln!("{error}"),
            }
        } else if window.is_key_down(Key::Backspace) {
            game.rewind()?;
        } else {
            game.play(&window, (now - last_frame).as_secs_f32())?;
        }
        last_frame = now;
        window.update_with_buffer(&game.draw()?.pixels, WIDTH, HEIGHT)?;
        window.set_title(&game.title()?);
    }
    Ok(())
}

fn main() -> ExitCode {
    let level = PathBuf::from(std::env::args_os().nth(1).unwrap_or(LEVEL.into()));
    if let Err(error) = run(&level) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
