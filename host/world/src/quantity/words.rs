//! The words that start a quantity, beside those of `measures` and `pairs`, and what to suggest for any other.

use enginebay_text::{nearest, printable, shortened};

use super::measures::{BODY_MEASURES, JOINT_MEASURES, Unit};
use super::node::{Node, View};
use super::pairs::RELATIONS;
use super::queries::QUERIES;
use super::timing::{Edge, Timing};
use super::values::Fold;
use crate::{Core, ShellSort, energy, joint_gap};

pub const OVER_TIME: [(&str, Fold); 4] =
    [("max", Fold::Highest), ("min", Fold::Lowest), ("mean", Fold::Average), ("range", Fold::Range)];
pub const ACROSS: [(&str, Fold); 4] = [
    ("highest", Fold::Highest),
    ("lowest", Fold::Lowest),
    ("total", Fold::Total),
    ("average", Fold::Average),
];
pub const TIMINGS: [(&str, Timing); 3] =
    [("first", Timing::First), ("duration", Timing::Duration), ("times", Timing::Times)];
pub const EDGES: [(&str, Edge); 3] = [("at", Edge::At), ("until", Edge::Until), ("after", Edge::After)];
pub const OF_THE_WORLD: [(&str, Node); 6] = [
    ("time", Node::World(Unit::Time, |view| view.time())),
    ("energy", Node::World(Unit::Energy, |view| energy(view.world).total())),
    ("kinetic", Node::World(Unit::Energy, |view| view.world.kinetic_energy())),
    ("gap", Node::World(Unit::Length, gap)),
    ("notices", Node::Reports(|world| usize::from(!world.output().notice.is_empty()), 0)),
    ("repeats", Node::Reports(repeats, 0)),
];
pub const OTHER_WORDS: [&str; 4] = ["abs", "count", "broken", "counter"];

/// Words that people reach for, and ours for the same thing. They are suggested, not accepted.
const SYNONYMS: [(&str, &str); 12] = [
    ("raycast", "ray"),
    ("height", "y"),
    ("position", "x"),
    ("velocity", "speed"),
    ("rotation", "angle"),
    ("when", "first"),
    ("hits", "begins"),
    ("contacts", "begins"),
    ("collisions", "begins"),
    ("force", "reaction"),
    ("sum", "total"),
    ("avg", "mean"),
];

fn gap(view: View) -> f64 {
    joint_gap(view.world).map_or(f64::NAN, |metres| metres * view.per_metre)
}

/// How often the last tick reported a body that it had reported already.
fn repeats(world: &Core) -> usize {
    let mut ids: Vec<_> = world.output().bodies.iter().map(|state| state.id).collect();
    ids.shell_sort();
    ids.windows(2).filter(|pair| pair[0] == pair[1]).count()
}

/// What to write in place of an unknown word. `next` is the token after it.
pub fn advice(word: &str, next: Option<&str>) -> String {
    let known = (BODY_MEASURES.iter().chain(JOINT_MEASURES).map(|it| it.word))
        .chain(RELATIONS.iter().map(|it| it.0))
        .chain(QUERIES.map(|it| it.0))
        .chain(OVER_TIME.iter().chain(&ACROSS).map(|it| it.0))
        .chain(TIMINGS.map(|it| it.0))
        .chain(OF_THE_WORLD.map(|it| it.0))
        .chain(OTHER_WORDS);
    let known: Vec<_> = known.collect();
    // `cart.x` and `cart x` are the habits of other tools.
    let next = next.map(|next| (word, next));
    let reversed = word.rsplit_once('.').into_iter().chain(next).find(|(_, it)| known.contains(it));
    let synonym = SYNONYMS.iter().find(|it| it.0.eq_ignore_ascii_case(word)).map(|it| it.1);
    match (synonym.or_else(|| nearest(word, known.iter().copied())), reversed) {
        (None, Some((name, measure))) => format!("did you mean `{measure} {}`?", shown(name)),
        (_, Some((name, measure))) if name != word => {
            format!("did you mean `{measure} {}`?", shown(name))
        }
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        (None, None) => format!("expected one of `{}`", known.join("`, `")),
    }
}

/// A user's text, for a message.
pub fn shown(text: &str) -> String {
    printable(&shortened(text))
}
