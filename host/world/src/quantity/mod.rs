//! The language of quantities: `x cart`, `max tilt cart < 60`, `first (entries finish cart)`.
//!
//! A [`Quantity`] is a number that a run has, and an [`Expectation`] is a condition on such numbers. Both are parsed
//! once. A [`Probe`] or a [`Monitor`] then follows one run of a world, tick by tick. Neither keeps any history, so
//! its size depends on how many bodies it names, and not on how long the run is.
//!
//! Unlike the rest of this crate, the language has angles in degrees and lengths in the scene's units.

mod bound;
mod condition;
mod list;
mod measures;
mod memory;
mod names;
mod node;
mod pairs;
mod parse;
mod parse_query;
mod queries;
mod selection;
mod timing;
mod tokens;
mod values;
mod watch;
mod words;

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use enginebay_api::Feature;

use crate::Core;
use condition::Condition;
pub use measures::{BODY_MEASURES, JOINT_MEASURES, Measure, Unit};
pub(crate) use memory::Ids;
pub use names::{quoted, renamed};
use node::{Course, Node, View};
use parse::Source;
pub(crate) use watch::Watch;
pub use watch::{Criterion, PRONOUNS};

/// Characters in one quantity or expectation.
pub const MAX_LENGTH: usize = 1000;

/// What is wrong with a text, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake(String);

impl Mistake {
    /// Says how to write a counter, if the text that was refused has the name of one where a quantity belongs.
    #[must_use]
    pub fn with_advice(self, world: &crate::World) -> Mistake {
        let word = self.0.strip_prefix('`').and_then(|rest| rest.split_once("` is not a quantity;"));
        match word.and_then(|(word, _)| word.parse().ok()).filter(|&name| names::is_counter(name, world)) {
            Some(name) => {
                Mistake(format!("`{name}` is a counter; write `counter {}`", quoted(name.as_str())))
            }
            None => self,
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mistake {}

/// The output that engines give only when they are asked for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub events: bool,
    /// Of those events. The host works them out.
    pub blows: bool,
    pub contacts: bool,
    pub reactions: bool,
}

impl Needs {
    /// What an engine must have to give that output.
    pub fn features(self) -> impl Iterator<Item = Feature> {
        let features = [Feature::ContactEvents, Feature::ContactPoints, Feature::JointReactions];
        let needed = [self.events, self.contacts, self.reactions];
        features.into_iter().zip(needed).filter_map(|(feature, needed)| needed.then_some(feature))
    }
}

impl BitOr for Needs {
    type Output = Needs;

    fn bitor(self, other: Needs) -> Needs {
        Needs {
            events: self.events | other.events,
            blows: self.blows | other.blows,
            contacts: self.contacts | other.contacts,
            reactions: self.reactions | other.reactions,
        }
    }
}

/// A number to take from a run. It is displayed as it was typed.
#[derive(Clone, Debug)]
pub struct Quantity {
    source: Source,
    node: Node,
}

impl Quantity {
    /// That of a joint's `travel` depends on the joint, and only a [`Probe`] knows it.
    pub fn unit(&self) -> Unit {
        self.node.unit()
    }
}

impl FromStr for Quantity {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Quantity, Mistake> {
        parse::quantity(text).map(|(node, source)| Quantity { source, node })
    }
}

/// What should hold of a run. It is displayed as it was typed.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Expectation {
    source: Source,
    condition: Condition,
}

impl Expectation {
    /// Whether it joins several comparisons with `and` or `or`.
    pub fn is_compound(&self) -> bool {
        !matches!(self.condition, Condition::Comparison(_))
    }
}

impl FromStr for Expectation {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Expectation, Mistake> {
        parse::condition(text).map(|(condition, source)| Expectation { source, condition })
    }
}

impl PartialEq for Expectation {
    fn eq(&self, other: &Expectation) -> bool {
        self.source.text == other.source.text
    }
}

impl TryFrom<String> for Expectation {
    type Error = Mistake;

    fn try_from(text: String) -> Result<Expectation, Mistake> {
        text.parse()
    }
}

/// What both kinds of text can tell of themselves.
macro_rules! parsed_text {
    ($($Text:ty),*) => {$(
        impl $Text {
            /// What a world must [provide](crate::World::provide) before it is followed.
            pub fn needs(&self) -> Needs {
                self.source.needs
            }

            /// The bodies and joints that it names, as they are written but without quotes.
            pub fn names(&self) -> Vec<String> {
                self.source.references.iter().map(|reference| reference.name.to_string()).collect()
            }

            /// The latest time that it waits for with `at` or `after`. A shorter run has nothing to measure.
            pub fn awaited_time(&self) -> f64 {
                self.source.awaited_time
            }

            /// Whether each of its names is one that this world has, or that its emitters will give.
            pub fn check(&self, world: &crate::World) -> Result<(), Mistake> {
                names::check(&self.source, world, |_| false)
            }

            /// What is allowed in this world, but probably not meant.
            pub fn warning(&self, world: &Core) -> Option<String> {
                names::warning(&self.source.references, world)
            }
        }

        impl fmt::Display for $Text {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(&self.source.text)
            }
        }
    )*};
}

parsed_text!(Quantity, Expectation);

/// Follows a quantity through one run.
#[derive(Clone, Debug)]
pub struct Probe {
    node: Node,
    per_metre: f64,
}

impl Probe {
    /// Starts from the world as it is. Lengths are in a unit of which `per_metre` make a metre.
    pub fn new(quantity: &Quantity, world: &Core, per_metre: f64) -> Probe {
        let mut node = quantity.node.clone();
        node.start(View::new(world, per_metre));
        Probe { node, per_metre }
    }

    /// To be called once after every tick.
    pub fn observe(&mut self, world: &Core) {
        self.node.observe(View::new(world, self.per_metre));
    }

    /// NaN if there is nothing to measure, and infinite for a time that has not come. Several bodies give one number:
    /// the highest `max`, the lowest `min`, the total of counts, and otherwise the average.
    pub fn value(&mut self, world: &Core) -> f32 {
        let values = self.node.values(View::new(world, self.per_metre));
        values.fold(self.node.natural_fold()) as f32
    }

    pub fn unit(&self) -> Unit {
        self.node.unit()
    }

    /// Whether no later tick can change its value.
    pub fn is_settled(&self) -> bool {
        self.node.course() == Course::Fixed
    }
}

/// What was measured, beside what was expected. Of an expectation with several comparisons, it gives the one that
/// decides.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// `max y ball`.
    pub quantity: String,
    /// `5 ± 0.1`, `< 2` or `>= 1 and < 2`.
    pub expected: String,
    /// Of several bodies or joints, the worst. NaN and infinity are as for a [`Probe`].
    pub measured: f32,
    pub unit: Unit,
    /// The name of that worst one, if there are several and it still exists.
    pub worst_of: Option<String>,
    /// If `measured` is the time of a comparison that has not held.
    pub closest: Option<Closest>,
    /// Whether it holds, if the run ends now.
    pub passed: bool,
    /// Whether no later tick can change `passed`.
    pub settled: bool,
}

/// How close a quantity has come to its bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Closest {
    pub quantity: String,
    pub value: f32,
    pub unit: Unit,
}

/// Follows an expectation through one run.
#[derive(Clone, Debug)]
pub struct Monitor {
    condition: Condition,
    per_metre: f64,
}

impl Monitor {
    /// As [`Probe::new`].
    pub fn new(expectation: &Expectation, world: &Core, per_metre: f64) -> Monitor {
        let mut condition = expectation.condition.clone();
        condition.each_node(&mut |node| node.start(View::new(world, per_metre)));
        Monitor { condition, per_metre }
    }

    /// To be called once after every tick.
    pub fn observe(&mut self, world: &Core) {
        let view = View::new(world, self.per_metre);
        self.condition.each_node(&mut |node| node.observe(view));
    }

    /// Takes note of bodies that were added since the last tick, so that `moved` counts from where they are now.
    pub fn note_additions(&mut self, world: &Core) {
        self.condition.each_node(&mut |node| node.note_additions(world));
    }

    /// Forgets the extremes, the times and the counts of events, so that they cover only the ticks to come.
    pub fn restart(&mut self) {
        self.condition.each_node(&mut Node::restart);
    }

    pub fn holds(&mut self, world: &Core) -> bool {
        self.condition.holds(View::new(world, self.per_metre))
    }

    pub fn judge(&mut self, world: &Core) -> Judgement {
        self.condition.judge(View::new(world, self.per_metre))
    }
}
