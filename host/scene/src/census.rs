//! Holds a text to the limits while it is first scanned, so that one that is past them is refused before any of
//! it has been parsed or stored.

use enginebay_world::MAX_POOLED;

use crate::limits;
use crate::relaxed::Token;
use crate::wording::grouped;

/// The keys whose members are counted together over the whole file, the most that there may be, and what they are.
const COUNTED: [(&[&str], usize, &str); 11] = [
    (&["bodies"], limits::BODIES, "bodies"),
    (&["joints"], limits::JOINTS, "joints"),
    (&["shapes", "chain"], limits::SHAPES, "shapes and points of chains"),
    (&["polygon"], limits::ALL_POLYGON_POINTS, "points of polygons"),
    (&["pins"], limits::BODIES, "pins"),
    (&["parts"], limits::BODIES, "changed parts"),
    (&["live"], MAX_POOLED as usize, "live spawns"),
    (&["broken"], limits::JOINTS, "broken joints"),
    (&["overrides"], limits::OVERRIDES, "overrides"),
    (&["do"], limits::LISTED_EFFECTS, "entries of `do`"),
    (&["body", "joint", "remove", "release"], limits::EFFECTS, "effects"),
];

#[derive(Default)]
pub struct Census {
    /// For each open list or object, the row of `COUNTED` that its members add to.
    open: Vec<Option<usize>>,
    counts: [usize; COUNTED.len()],
}

impl Census {
    /// The error says which limit this token passes.
    #[inline]
    pub fn count(&mut self, token: Token) -> Result<(), String> {
        match token {
            Token::Open { .. } if self.open.len() == limits::NESTING => {
                return Err(format!("is nested deeper than the limit of {} brackets", limits::NESTING));
            }
            Token::Open { key: [] } => self.open.push(None),
            Token::Open { key } => {
                let is_key = |known: &&str| known.as_bytes().eq_ignore_ascii_case(key);
                self.open.push(COUNTED.iter().position(|(keys, ..)| keys.iter().any(is_key)));
            }
            Token::Close => _ = self.open.pop(),
            Token::Member => {
                let Some(&Some(row)) = self.open.last() else { return Ok(()) };
                let (_, limit, what) = COUNTED[row];
                self.counts[row] += 1;
                if self.counts[row] > limit {
                    return Err(format!(
                        "from here on, the file has more {what} than the limit of {}",
                        grouped(limit)
                    ));
                }
            }
        }
        Ok(())
    }
}
