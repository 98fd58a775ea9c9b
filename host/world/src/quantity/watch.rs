//! A condition that the world follows itself, for an action.

use super::condition::Condition;
use super::list::List;
use super::memory::{Ids, Memory};
use super::names::{self, Name};
use super::node::{Node, View};
use super::values::Key;
use super::{Expectation, Mistake};
use crate::{Body, Core, Serial, Spawn, World};

/// What an action calls the `a` and the `b` of its event, unless a body has that name.
pub const PRONOUNS: [&str; 2] = ["self", "other"];

/// A condition of an action, and how to read its numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Criterion {
    pub condition: Expectation,
    /// How many of its lengths make a metre.
    pub per_metre: f64,
    /// Whether its y and its angles run against the world's.
    pub is_mirrored: bool,
    /// What it remembers of an earlier run, as [`World::remaining_actions`] gives it. That includes its units. It may
    /// then name bodies and joints that are gone.
    pub memory: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Watch {
    condition: Condition,
    per_metre: f64,
    is_mirrored: bool,
    /// Seconds of an earlier run.
    head_start: f64,
    /// Which of the [`PRONOUNS`] it uses.
    pub pronouns: [bool; 2],
    /// Whether it names a body or a joint, for which it may search the whole world.
    pub has_names: bool,
    /// Whether it needs an engine's report, which there is none of before the first tick.
    is_reported: bool,
    /// What it held for when it was last asked what begins: serials, in order.
    held: Vec<Key>,
}

impl Watch {
    /// `allowed` is which of the [`PRONOUNS`] the action gives a meaning.
    pub fn new(criterion: &Criterion, allowed: [bool; 2], world: &World) -> Result<Watch, Mistake> {
        let Expectation { source, condition } = &criterion.condition;
        if let Some(id) = source.references.iter().find(|it| matches!(it.name, Name::Id(_))) {
            return Err(Mistake(format!("`{}` is an id, which an edit may change; use a name", id.name)));
        }
        let pronouns = PRONOUNS.map(|word| {
            source.references.iter().any(|it| it.name.is_exactly(Some(word)))
                && world.all_bodies().all(|body| body.name() != Some(word))
        });
        if let Some(side) = (0..2).find(|&side| pronouns[side] && !allowed[side]) {
            let place = ["an `event` or a `when_each`", "an `event`"][side];
            return Err(Mistake(format!("`{}` can be used only in the `if` of {place}", PRONOUNS[side])));
        }
        let is_pronoun =
            |name: &Name| (0..2).any(|side| pronouns[side] && name.is_exactly(Some(PRONOUNS[side])));
        if criterion.memory.is_none() {
            names::check(source, world, is_pronoun)?;
        }
        let mut watch = Watch {
            condition: condition.clone(),
            per_metre: criterion.per_metre,
            is_mirrored: criterion.is_mirrored,
            head_start: 0.0,
            pronouns,
            has_names: source.references.iter().any(|it| !is_pronoun(&it.name)),
            is_reported: source.needs != <_>::default(),
            held: Vec::new(),
        };
        let mut is_of_the_past = false;
        watch.condition.each_node(&mut |node| {
            node.each_selection(false, &mut |bodies, remembers| {
                is_of_the_past |= remembers && is_pronoun(&bodies.name)
            })
        });
        if is_of_the_past {
            let problem =
                "`self` and `other` have no past, so only what they are and touch now can be measured";
            return Err(Mistake(problem.into()));
        }
        watch.bind([None; 2]);
        let view = watch.view(world);
        watch.condition.each_node(&mut |node| node.start(view));
        if let Some(text) = &criterion.memory {
            let mut memory = Memory::reading(text);
            watch.exchange(&mut memory);
            if !(memory.has_fitted() && watch.per_metre.is_normal() && watch.head_start.is_finite()) {
                return Err(Mistake(
                    "does not fit the action's `state`; delete that to start it afresh".into(),
                ));
            }
        }
        Ok(watch)
    }

    /// Whether its first comparison has a value for each of some bodies.
    pub fn is_of_each_body(&mut self) -> bool {
        self.condition.first_node().is_of_each_body()
    }

    /// After each tick.
    pub fn observe(&mut self, world: &Core) {
        let view = self.view(world);
        self.condition.each_node(&mut |node| node.observe(view));
    }

    /// Says which bodies the [`PRONOUNS`] stand for.
    pub fn bind(&mut self, bodies: [Option<&Body>; 2]) {
        for side in (0..2).filter(|&side| self.pronouns[side]) {
            self.condition.each_node(&mut |node| {
                node.each_selection(false, &mut |selection, _| {
                    if selection.name.is_exactly(Some(PRONOUNS[side])) {
                        selection.pin(bodies[side]);
                    }
                })
            });
        }
    }

    /// Whether it can be judged yet.
    pub fn is_known(&self, world: &Core) -> bool {
        !self.is_reported || world.ticks() > 0
    }

    pub fn holds(&mut self, world: &Core) -> bool {
        self.condition.holds(self.view(world))
    }

    /// Whether it holds, and did not when this was last asked.
    pub fn begins(&mut self, world: &Core) -> bool {
        let (held, holds) = (!self.held.is_empty(), self.holds(world));
        self.held.clear();
        self.held.extend(holds.then_some(super::values::WHOLE));
        holds && !held
    }

    /// The same for each body of its first comparison. One in the chunks' store waits for its return.
    pub fn begins_for_each(&mut self, world: &Core) -> List<Spawn> {
        let (mut holding, mut begun) = (self.condition.holding(self.view(world)), List::default());
        holding.retain(|key| {
            let is_new = self.held.binary_search(key).is_err();
            let mut found = None;
            if is_new {
                self.condition.first_node().each_selection(false, &mut |bodies, _| {
                    found = found.or(bodies.member(*key).and_then(|member| member.place.live_id()))
                });
                begun.extend(found.map(|id| Spawn { id, serial: Serial(*key) }));
            }
            !is_new || found.is_some()
        });
        self.held.clone_from(&holding);
        begun
    }

    /// The criterion with which a world that starts as this one is now goes on.
    pub fn resumed(&self, criterion: &Criterion, world: &Core, ids: &Ids) -> Criterion {
        let mut memory = Memory::writing(ids);
        Watch { head_start: self.view(world).time(), ..self.clone() }.exchange(&mut memory);
        Criterion { memory: Some(memory.into_text()), ..criterion.clone() }
    }

    fn exchange(&mut self, memory: &mut Memory) {
        memory.number(&mut self.per_metre);
        memory.flag(&mut self.is_mirrored);
        memory.number(&mut self.head_start);
        let mut held = self.held.iter().map(|&key| (key, ())).collect();
        memory.keyed(&mut held, false, |_, _| ());
        self.held = held.into_iter().map(|(key, ())| key).collect();
        self.condition.each_node(&mut |node: &mut Node| node.exchange(memory));
    }

    fn view<'w>(&self, world: &'w Core) -> View<'w> {
        View { world, per_metre: self.per_metre, is_mirrored: self.is_mirrored, head_start: self.head_start }
    }
}
