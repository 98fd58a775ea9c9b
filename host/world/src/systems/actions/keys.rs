//! The keys that a scene may listen to.

use std::fmt;

use crate::{Invalid, KeyPhase};

/// The window keeps F, N and R, the digits, the space bar and all punctuation for itself.
const NAMES: [&str; 27] = [
    "up", "left", "down", "right", "w", "a", "s", "d", "b", "c", "e", "g", "h", "i", "j", "k", "l", "m", "o",
    "p", "q", "t", "u", "v", "x", "y", "z",
];

/// An arrow key, or a letter that is not one of the window's own shortcuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub struct Key(u8);

impl From<Key> for &str {
    fn from(key: Key) -> &'static str {
        key.name()
    }
}

impl TryFrom<String> for Key {
    type Error = Invalid;

    fn try_from(name: String) -> Result<Key, Invalid> {
        Key::named(&name)
    }
}

impl Key {
    /// `left`, `right`, `up`, `down`, or any letter but `f`, `n` and `r`; in either case.
    pub fn named(name: &str) -> Result<Key, Invalid> {
        let place = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        let problem =
            "must be left, right, up, down, or a letter other than f, n and r, which the window uses";
        place.map(|place| Key(place as u8)).ok_or_else(|| Invalid::new("key", problem))
    }

    pub fn all() -> impl Iterator<Item = Key> {
        (0..NAMES.len() as u8).map(Key)
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which keys are down, and what has happened to them since the last tick. Each key is a bit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Keyboard {
    down: u32,
    pressed: u32,
    released: u32,
}

impl Keyboard {
    pub fn set(&mut self, key: Key, down: bool) {
        let bit = 1 << key.0;
        if (self.down & bit != 0) != down {
            self.down ^= bit;
            *(if down { &mut self.pressed } else { &mut self.released }) |= bit;
        }
    }

    pub fn has_key_down(&self) -> bool {
        self.down != 0
    }

    pub fn is_down(&self, key: Key) -> bool {
        self.down & (1 << key.0) != 0
    }

    pub fn shows(&self, key: Key, phase: KeyPhase) -> bool {
        let keys = match phase {
            KeyPhase::Pressed => self.pressed,
            KeyPhase::Released => self.released,
            KeyPhase::Held => self.down | self.pressed,
        };
        keys & (1 << key.0) != 0
    }

    pub fn start_tick(&mut self) {
        (self.pressed, self.released) = (0, 0);
    }
}
