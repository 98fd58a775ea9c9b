//! Which tiles and objects are solid.

use enginebay_api::BodyKind;

use super::marks::{Marks, folded_key};
use super::tileset::PlacedTile;
use crate::import::Options;

/// What a name suggests. Of two hints the later wins, so "platform spawns" are no platforms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    #[default]
    None,
    /// Probably solid, though in a view from above the ground is not.
    Ground,
    /// A marker for the game, such as a spawn point or a zone.
    Passable,
    /// Behind the play, even where it is drawn with solid tiles.
    Backdrop,
    Solid,
    Sensor,
}

/// The starts of words.
const STEMS: [(Hint, &str); 5] = [
    (Hint::Ground, "ground floor wall platform terrain block brick"),
    (
        Hint::Passable,
        "sky cloud shad light spawn start locat marker camera path waypoint route zone region area exit warp \
         portal teleport checkpoint enem item pickup coin npc player ladder water",
    ),
    (Hint::Backdrop, "background backdrop bg deco parallax"),
    (Hint::Solid, "colli solid obstacle physic"),
    (Hint::Sensor, "sensor trigger"),
];
const NEGATIONS: [&str; 3] = ["no", "non", "not"];

impl Hint {
    pub fn of(name: &str) -> Hint {
        let (mut hint, mut is_negated) = (Hint::None, false);
        for word in words(name).into_iter().chain([folded_key(name)]) {
            let fits = |(_, stems): &&(Hint, &str)| stems.split(' ').any(|stem| word.starts_with(stem));
            hint = hint.max(STEMS.iter().rfind(fits).map_or(Hint::None, |it| it.0));
            is_negated |= NEGATIONS.contains(&&*word);
        }
        if is_negated && hint != Hint::None { Hint::Passable } else { hint }
    }
}

pub fn is_hazard(name: &str) -> bool {
    let stems = ["lava", "spike", "lethal", "hazard", "deadly", "hurt", "kill", "acid"];
    let words = words(name);
    words.iter().any(|word| stems.iter().any(|stem| word.starts_with(stem)))
        && !words.iter().any(|word| NEGATIONS.contains(&&**word))
}

/// In small letters. `Ground_2`, `groundTiles` and `GROUND TILES` all have the word "ground".
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Where the collider of a tile or an object would come from.
#[derive(Clone, Copy, PartialEq)]
pub enum ColliderSource {
    /// A rectangle, an ellipse, a capsule, a polygon or a line.
    Shape,
    TileWithColliders,
    BareTile,
}

impl ColliderSource {
    pub fn of(tile: &PlacedTile) -> ColliderSource {
        if tile.has_colliders() { ColliderSource::TileWithColliders } else { ColliderSource::BareTile }
    }
}

/// Why something is solid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Nothing says that it is not.
    Assumed,
    Marked,
}

/// What kind of body a thing is, if it is solid.
pub fn classify(marks: &Marks, source: ColliderSource, options: &Options) -> Option<(BodyKind, Evidence)> {
    let kind = marks.kind.unwrap_or(BodyKind::STATIC);
    let is_marked = match () {
        _ if marks.is_ignored => return None,
        _ if marks.is_made_dynamic => return Some((BodyKind::DYNAMIC, Evidence::Marked)),
        _ if options.solid.is_empty() => marks.solid,
        _ => Some(marks.is_made_solid || (kind != BodyKind::STATIC && marks.solid == Some(true))),
    };
    if let Some(is_solid) = is_marked {
        return is_solid.then_some((kind, Evidence::Marked));
    }
    if source == ColliderSource::TileWithColliders || marks.hint >= Hint::Solid {
        return Some((kind, Evidence::Marked));
    }
    let is_likely = marks.hint == Hint::Ground || (marks.hint == Hint::None && !marks.is_hidden);
    (source == ColliderSource::Shape && is_likely).then_some((kind, Evidence::Assumed))
}

/// A tile layer, as far as a guess needs it.
pub struct Candidate<'m> {
    pub marks: &'m Marks,
    /// Every cell has a tile, as in a backdrop.
    pub is_full: bool,
}

/// Which tile layers to take as solid, when none of their tiles is. `objects` is the strongest evidence for a solid object.
pub fn guess(layers: &[Candidate], objects: Option<Evidence>) -> Vec<bool> {
    let is_open = |marks: &Marks| marks.solid.is_none() && !marks.is_ignored;
    let is_ground = |it: &Candidate| it.marks.hint == Hint::Ground;
    let is_plain = |it: &Candidate| it.marks.hint == Hint::None && !it.marks.is_hidden;
    let tiers: [&dyn Fn(&Candidate) -> bool; 3] = [
        &|it| objects != Some(Evidence::Marked) && is_ground(it) && !it.is_full,
        &|it| objects.is_none() && is_plain(it) && !it.is_full,
        &|it| objects.is_none() && (is_ground(it) || is_plain(it)),
    ];
    let mut picks =
        tiers.iter().map(|tier| Vec::from_iter(layers.iter().map(|it| is_open(it.marks) && tier(it))));
    picks.find(|picked| picked.contains(&true)).unwrap_or_default()
}
