//! Which tiles and objects are solid from one side only. Tiled has no such thing, so each game has its own words.

use super::solid::words;

/// In a [folded](super::marks::folded_key) name, class, property or value.
const WORDS: [&str; 8] =
    ["oneway", "1way", "onesided", "jumpthrough", "jumpthru", "dropthrough", "semisolid", "fallthrough"];
/// What may follow one of those in the name of a property that switches it on.
const ENDINGS: [&str; 10] =
    ["", "platform", "platforms", "collision", "collide", "collider", "tile", "up", "direction", "dir"];

/// The side that is solid, as the picture shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Top,
    Bottom,
    Left,
    Right,
}

impl Side {
    const ALL: [Side; 4] = [Side::Top, Side::Bottom, Side::Left, Side::Right];

    /// With y down.
    pub fn direction(self) -> [f64; 2] {
        [[0.0, -1.0], [0.0, 1.0], [-1.0, 0.0], [1.0, 0.0]][self as usize]
    }

    fn named(word: &str) -> Option<Side> {
        let names = ["up top above north n", "down bottom below south s", "left west w", "right east e"];
        Side::ALL.into_iter().find(|&side| names[side as usize].split(' ').any(|name| name == word))
    }
}

/// What the properties of one thing say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sides {
    one_way: Option<Option<Side>>,
    /// Whether each is solid, by Phaser's `collideUp` and its like.
    solid: [Option<bool>; 4],
}

impl Sides {
    /// Takes a property's folded name and value. Returns whether it was about this.
    pub fn set(&mut self, name: &str, value: &str, is_no: bool) -> bool {
        let bare = ["is", "can", "ge"].iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name);
        let is_switch =
            WORDS.iter().any(|word| bare.strip_prefix(word).is_some_and(|it| ENDINGS.contains(&it)));
        let starts = ["collides", "collide", "collision", "solid"];
        // The s of `collides` is no compass point.
        let side =
            starts.iter().find_map(|start| Side::named(bare.strip_prefix(start).filter(|it| it.len() > 1)?));
        match side {
            _ if is_switch => self.one_way = Some((!is_no).then(|| Side::named(value).unwrap_or(Side::Top))),
            Some(side) => self.solid[side as usize] = Some(!is_no),
            // As in `collision: one-way`, or `solid: top`.
            None if is_kind(bare) && has_word(value) => self.one_way = Some(Some(Side::Top)),
            None if starts.contains(&bare) && value.len() > 1 && Side::named(value).is_some() => {
                self.one_way = Some(Side::named(value))
            }
            None => return false,
        }
        true
    }

    /// `None` if they do not say, and `Some(None)` if they say that it is not one-way. `is_solid` stands for each
    /// side that is not mentioned.
    pub fn one_way(&self, is_solid: bool) -> Option<Option<Side>> {
        let solid = self.solid.map(|it| it.unwrap_or(is_solid));
        let lone = Side::ALL.into_iter().find(|&side| solid[side as usize] && !solid[side as usize ^ 1]);
        self.one_way.flatten().or(lone).map(Some).or(self.one_way)
    }

    pub fn has_solid_side(&self) -> bool {
        self.solid.contains(&Some(true))
    }
}

/// Whether a name or a class says that it is one-way, as "One-way ledges" does and "Stone way" does not.
pub fn is_named_so(name: &str) -> bool {
    let words = words(name);
    (0..words.len()).any(|first| has_word(&words[first..words.len().min(first + 2)].concat()))
}

fn has_word(folded: &str) -> bool {
    WORDS.iter().any(|word| folded.strip_prefix(word).is_some_and(|rest| !rest.starts_with("point")))
}

/// Whether a property of this name says what sort of thing it is.
fn is_kind(name: &str) -> bool {
    [
        "type",
        "kind",
        "class",
        "collision",
        "collides",
        "collider",
        "solid",
        "platform",
        "behavior",
        "behaviour",
    ]
    .iter()
    .any(|word| name.ends_with(word))
}
