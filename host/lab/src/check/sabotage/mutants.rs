//! A mutant for each word of each plain struct, in each list and for each kind: dropped, scaled, stuck or stale.

use std::fmt;

use super::exemptions::is_exempt;
use super::header::{Header, Word};
use super::wrapper::{Entry, Saboteur};

/// By their tags.
const BODIES: &[&str] = &["static", "kinematic", "dynamic"];
const SHAPES: &[&str] = &["circle", "capsule", "segment", "polygon"];
const JOINTS: &[&str] =
    &["distance", "revolute", "prismatic", "weld", "wheel", "gear", "pulley", "motor", "friction"];
const ANY: &[&str] = &["any"];

/// Where entries cross the interface: the wrapper's name for the list, the header's field, the entries' struct and
/// their kinds.
pub const LISTS: &[(&str, &str, &str, &[&str])] = &[
    ("world", "Batch.world", "WorldSettings", ANY),
    ("changed world", "Batch.world", "WorldSettings", ANY),
    ("removed_joints", "Batch.removed_joints", "JointId", JOINTS),
    ("removed_bodies", "Batch.removed_bodies", "BodyId", BODIES),
    ("added_bodies", "Batch.added_bodies", "BodyDef", BODIES),
    ("shapes", "Batch.shapes", "ShapeDef", SHAPES),
    ("changed_bodies", "Batch.changed_bodies", "BodyChange", BODIES),
    ("changed_shapes", "Batch.changed_shapes", "ShapeChange", SHAPES),
    ("added_joints", "Batch.added_joints", "JointDef", JOINTS),
    ("changed_joints", "Batch.changed_joints", "JointDef", JOINTS),
    ("impulses", "Batch.impulses", "Push", ANY),
    ("forces", "Batch.forces", "Push", ANY),
    ("added surfaces", "Supplement.surfaces", "SurfaceSupplement", SHAPES),
    ("changed surfaces", "Supplement.surfaces", "SurfaceSupplement", SHAPES),
    ("added supplements", "Supplement.joints", "JointSupplement", JOINTS),
    ("changed supplements", "Supplement.joints", "JointSupplement", JOINTS),
    ("request", "PluginTable.step", "StepRequest", ANY),
    ("grab", "GrabTable.grab", "Grab", ANY),
    ("bodies", "Output.bodies", "BodyState", BODIES),
    ("touches", "Output.touches", "Touch", SHAPES),
    ("contacts", "Output.contacts", "ContactPoint", SHAPES),
    ("reactions", "Output.reactions", "JointReaction", JOINTS),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spoiling {
    /// The whole entry is left out.
    Ignored,
    /// The word has the struct's default.
    Dropped,
    Doubled,
    /// A change does not reach the word.
    Stale,
    Off,
    On,
    /// An index or a tag is that of a neighbour.
    Other,
    /// A generation is always 1.
    First,
}

#[derive(Clone)]
pub struct Mutant {
    pub list: &'static str,
    pub kind: u32,
    kind_name: &'static str,
    place: usize,
    is_float: bool,
    path: String,
    spoiling: Spoiling,
    /// The header's fields that it spoils.
    pub fields: Vec<String>,
}

/// Every mutant, each with whether it is exempt.
pub fn mutants(header: &Header) -> Vec<(Mutant, bool)> {
    let mut mutants = Vec::new();
    for &(list, field, name, kinds) in LISTS {
        let words = header.words(name);
        for (kind, &kind_name) in (0..).zip(kinds) {
            let (path, fields) = ("entry".into(), vec![field.into()]);
            let whole = Mutant {
                list,
                kind,
                kind_name,
                place: 0,
                is_float: false,
                path,
                spoiling: Spoiling::Ignored,
                fields,
            };
            for (place, word) in words.iter().enumerate() {
                let (path, fields) = (word.path.clone(), [&word.fields[..], &whole.fields].concat());
                let spoiled = Mutant { place, is_float: word.kind == "float", path, fields, ..whole.clone() };
                let stale = (list.starts_with("changed") && !is_id(word)).then_some(Spoiling::Stale);
                let all = spoilings(word).iter().copied().chain(stale);
                mutants.extend(all.map(|spoiling| Mutant { spoiling, ..spoiled.clone() }));
            }
            mutants.extend((!["world", "changed world", "request", "grab"].contains(&list)).then_some(whole));
        }
    }
    let judged = |it: Mutant| {
        let is_exempt = is_exempt([it.list, it.kind_name, &it.path, &it.how()]);
        (it, is_exempt)
    };
    mutants.into_iter().map(judged).collect()
}

fn is_id(word: &Word) -> bool {
    word.path.ends_with("index") || word.path.ends_with("generation")
}

fn spoilings(word: &Word) -> &'static [Spoiling] {
    match word.kind.as_str() {
        "uint32_t" if word.path.ends_with("generation") => &[Spoiling::First],
        "uint32_t" if is_id(word) => &[Spoiling::Other],
        "float" | "uint32_t" => &[Spoiling::Dropped, Spoiling::Doubled],
        "Flag" => &[Spoiling::Off, Spoiling::On],
        _ => &[Spoiling::Other],
    }
}

impl Mutant {
    fn how(&self) -> String {
        format!("{:?}", self.spoiling).to_lowercase()
    }

    /// What it makes of its word.
    fn spoiled(&self, entry: &Entry) -> u32 {
        let word = entry.words[self.place];
        match self.spoiling {
            Spoiling::Ignored => !word,
            Spoiling::Dropped => entry.default[self.place],
            Spoiling::Doubled if self.is_float => (2.0 * f32::from_bits(word)).to_bits(),
            Spoiling::Doubled => word.wrapping_mul(2),
            Spoiling::Stale => entry.before.map_or(word, |before| before[self.place]),
            Spoiling::Off => 0,
            Spoiling::On => word.max(1),
            Spoiling::Other => word.checked_sub(1).unwrap_or(1),
            Spoiling::First => 1,
        }
    }

    /// Whether it would change an entry of its list and kind.
    pub fn changes(&self, entry: &Entry) -> bool {
        self.spoiled(entry) != entry.words[self.place]
    }
}

impl Saboteur for Mutant {
    fn entry(&mut self, entry: Entry) -> bool {
        if (entry.list, entry.kind) != (self.list, self.kind) {
            return true;
        }
        entry.words[self.place] = self.spoiled(&entry);
        self.spoiling != Spoiling::Ignored
    }
}

impl fmt::Display for Mutant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}, {}, {}", self.list, self.kind_name, self.path, self.how())
    }
}
