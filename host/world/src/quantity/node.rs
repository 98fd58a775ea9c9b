//! A quantity as a tree, each node with what it must remember of the ticks so far.

use super::condition::Condition;
use super::list::List;
use super::measures::{Measure, Read, Unit, travel_unit};
use super::memory::Memory;
use super::pairs::{Pair, Relation};
use super::queries::Query;
use super::selection::{Bodies, Joints};
use super::timing::{Edge, Moment, Timer, Timing, Window};
use super::values::{Fold, Key, Ledger, Summary, Values};
use crate::{Core, CounterName};

/// A world, and the unit of its lengths.
#[derive(Clone, Copy)]
pub struct View<'w> {
    pub world: &'w Core,
    pub per_metre: f64,
    /// Whether the text's y and angles run against the world's.
    pub is_mirrored: bool,
    /// The seconds that the text had been followed for when the world began.
    pub head_start: f64,
}

impl<'w> View<'w> {
    pub fn new(world: &'w Core, per_metre: f64) -> View<'w> {
        View { world, per_metre, is_mirrored: false, head_start: 0.0 }
    }

    pub fn time(self) -> f64 {
        self.head_start + self.world.time()
    }

    /// A y or an angle of the world as the text has it, or the other way round.
    pub fn oriented(self, value: f64) -> f64 {
        if self.is_mirrored { -value } else { value }
    }

    pub fn length(self, metres: f32) -> f64 {
        f64::from(metres) * self.per_metre
    }
}

#[derive(Clone, Debug)]
pub enum Node {
    World(Unit, fn(View) -> f64),
    /// A sum over every tick of the run.
    Reports(fn(&Core) -> usize, usize),
    OfBodies(Measure, Bodies),
    OfJoints(Measure, Joints),
    /// The first, unless it names nothing.
    Either(Box<[Node; 2]>),
    Pair(Box<Pair>),
    Query(Box<Query>),
    Number(Bodies),
    /// Of some bodies, or else of the scene.
    Counter(CounterName, Option<Bodies>),
    Broken(Joints),
    Abs(Box<Node>),
    /// One value from those of several bodies.
    Across(Fold, Box<Node>),
    OverTime(Fold, Box<Node>, Ledger<Summary>),
    Count(Condition),
    Timer(Timer),
    Window(Box<Window>),
}

/// What later ticks may do to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Fixed,
    Rising,
    Falling,
    /// It is a time that has not come.
    Awaited,
    Free,
}

impl Node {
    /// Before the first tick.
    pub fn start(&mut self, view: View) {
        self.each_child(&mut |child| child.start(view));
        self.find_members(view.world);
        match self {
            Node::Timer(timer) => timer.start(view),
            Node::Window(window) => window.update(view, Timer::start),
            _ => {}
        }
    }

    pub fn note_additions(&mut self, world: &Core) {
        self.each_child(&mut |child| child.note_additions(world));
        self.find_members(world);
    }

    /// After each tick.
    pub fn observe(&mut self, view: View) {
        if self.course() == Course::Fixed {
            return;
        }
        self.each_child(&mut |child| child.observe(view));
        match self {
            Node::Reports(count, sum) => *sum += count(view.world),
            Node::OfBodies(Measure { read: Read::Moved, .. }, _) | Node::Broken(_) => {
                self.find_members(view.world)
            }
            Node::Pair(pair) => pair.observe(view),
            Node::OverTime(fold, node, ledger) => {
                let now = node.values(view).each;
                ledger.admit(now.iter().map(|it| it.0));
                for &(key, value) in now.iter() {
                    ledger.entry(key).into_iter().for_each(|summary| summary.add(value));
                }
                ledger.retire(|key| now.binary_search_by_key(&key, |it| it.0).is_ok(), |it| it.fold(*fold));
            }
            Node::Timer(timer) => timer.observe(view),
            Node::Window(window) => window.update(view, Timer::observe),
            _ => {}
        }
    }

    pub fn restart(&mut self) {
        self.each_child(&mut Node::restart);
        match self {
            Node::Pair(pair) => pair.restart(),
            Node::OverTime(_, _, ledger) => ledger.restart(),
            Node::Timer(timer) => timer.restart(),
            Node::Window(window) => {
                window.kept = None;
                if let Moment::First(timer) = &mut window.moment {
                    timer.restart();
                }
            }
            _ => {}
        }
    }

    pub fn values(&mut self, view: View) -> Values {
        match self {
            Node::World(_, read) => Values::whole(read(view)),
            Node::Reports(_, sum) => Values::whole(*sum as f64),
            Node::OfBodies(measure, bodies) => of_bodies(measure.read, bodies, view),
            Node::OfJoints(measure, joints) => of_joints(measure.read, joints, view),
            Node::Either(nodes) => {
                let values = nodes[0].values(view);
                if values.each.is_empty() { nodes[1].values(view) } else { values }
            }
            Node::Pair(pair) => pair.values(view),
            Node::Query(query) => query.values(view),
            Node::Number(bodies) => Values::whole(bodies.members(view.world).len() as f64),
            Node::Counter(name, None) => Values::whole(view.world.counters().get(*name).unwrap_or(f64::NAN)),
            Node::Counter(name, Some(bodies)) => {
                let members = bodies.members(view.world).iter();
                members.filter_map(|it| Some((it.key, it.body(view.world)?.counters().get(*name)?))).collect()
            }
            Node::Broken(joints) => Values::whole(joints.lost() as f64),
            Node::Abs(node) => node.values(view).each.iter().map(|&(key, it)| (key, it.abs())).collect(),
            Node::Across(fold, node) => Values::whole(node.values(view).fold(*fold)),
            Node::OverTime(fold, _, ledger) => ledger.values(|summary| summary.fold(*fold)),
            Node::Count(condition) => Values::whole(condition.count(view) as f64),
            Node::Timer(timer) => Values::whole(timer.value),
            Node::Window(window) => match (window.edge, &window.kept) {
                (Edge::At | Edge::Until, Some(kept)) => kept.clone(),
                (Edge::At | Edge::After, None) => Values::default(),
                (Edge::Until, None) | (Edge::After, Some(_)) => window.node.values(view),
            },
        }
    }

    pub fn unit(&self) -> Unit {
        match self {
            Node::World(unit, _) => *unit,
            Node::OfBodies(measure, _) | Node::OfJoints(measure, _) => measure.unit,
            Node::Pair(pair) => pair.unit,
            Node::Query(query) => query.unit(),
            Node::Timer(timer) if timer.kind != Timing::Times => Unit::Time,
            _ => self.operand().map_or(Unit::Number, Node::unit),
        }
    }

    /// What makes one number of its values, when the text does not say.
    pub fn natural_fold(&self) -> Fold {
        match self {
            Node::OverTime(fold @ (Fold::Highest | Fold::Lowest), ..) => *fold,
            Node::Pair(pair) if pair.relation.is_count() => Fold::Total,
            Node::Pair(pair) if matches!(pair.relation, Relation::Blows(_)) => Fold::Highest,
            Node::Query(query) if query.is_count() => Fold::Total,
            Node::Window(window) if window.kept.is_some() || window.edge == Edge::Until => {
                window.node.natural_fold()
            }
            _ => Fold::Average,
        }
    }

    pub fn course(&self) -> Course {
        match self {
            Node::Reports(..) | Node::Broken(_) => Course::Rising,
            Node::Pair(pair) if pair.relation.event_kind().is_some() => Course::Rising,
            Node::OverTime(Fold::Highest | Fold::Range, ..) => Course::Rising,
            Node::OverTime(Fold::Lowest, ..) => Course::Falling,
            Node::Timer(timer) if timer.kind != Timing::First => Course::Rising,
            Node::Timer(timer) if timer.value.is_finite() => Course::Fixed,
            Node::Timer(_) => Course::Awaited,
            Node::Window(window) => match (window.edge, &window.kept) {
                (Edge::At | Edge::Until, Some(_)) => Course::Fixed,
                (Edge::At | Edge::After, None) => Course::Free,
                (Edge::Until, None) | (Edge::After, Some(_)) => window.node.course(),
            },
            _ => Course::Free,
        }
    }

    /// Of the body or joint that one of its values belongs to.
    pub fn name_of(&self, key: Key) -> Option<String> {
        match self {
            Node::OfBodies(_, bodies) | Node::Counter(_, Some(bodies)) => bodies.name_of(key),
            Node::OfJoints(_, joints) => joints.name_of(key),
            Node::Either(nodes) => nodes.iter().find_map(|node| node.name_of(key)),
            Node::Pair(pair) => pair.name_of(key),
            Node::Query(query) => query.name_of(key),
            _ => self.operand()?.name_of(key),
        }
    }

    /// Whether it has a value for each body that it names, and not one for all.
    pub fn is_of_each_body(&self) -> bool {
        match self {
            Node::OfBodies(..) | Node::Counter(_, Some(_)) => true,
            Node::Pair(pair) => pair.is_of_each_body(),
            Node::Query(query) => query.is_of_each_body(),
            Node::Across(..) => false,
            _ => !self.is_of_joints() && self.operand().is_some_and(Node::is_of_each_body),
        }
    }

    fn is_of_joints(&self) -> bool {
        match self {
            Node::OfJoints(..) => true,
            Node::Either(nodes) => matches!(&nodes[1], Node::OfJoints(_, joints) if !joints.is_empty()),
            _ => self.operand().is_some_and(Node::is_of_joints),
        }
    }

    /// Visits each name of bodies in it, with whether something there depends on earlier ticks.
    pub fn each_selection(&mut self, remembers: bool, visit: &mut dyn FnMut(&mut Bodies, bool)) {
        match self {
            Node::OfBodies(measure, bodies) => {
                visit(bodies, remembers || matches!(measure.read, Read::Moved))
            }
            Node::Number(bodies) | Node::Counter(_, Some(bodies)) => visit(bodies, remembers),
            Node::Pair(pair) => {
                let remembers = remembers || pair.relation.event_kind().is_some();
                pair.sides().for_each(|side| visit(side, remembers));
            }
            Node::Query(query) => query.selections().for_each(|bodies| visit(bodies, remembers)),
            Node::OverTime(..) | Node::Timer(_) | Node::Window(_) => {
                self.each_child(&mut |child| child.each_selection(true, visit))
            }
            Node::Either(_) | Node::Abs(_) | Node::Across(..) | Node::Count(_) => {
                self.each_child(&mut |child| child.each_selection(remembers, visit))
            }
            Node::World(..)
            | Node::Reports(..)
            | Node::Counter(_, None)
            | Node::OfJoints(..)
            | Node::Broken(_) => {}
        }
    }

    /// Writes or reads all that it remembers.
    pub fn exchange(&mut self, memory: &mut Memory) {
        self.each_child(&mut |child| child.exchange(memory));
        let of_joints = self.is_of_joints();
        match self {
            Node::Reports(_, sum) => memory.count(sum),
            Node::OfBodies(Measure { read: Read::Moved, .. }, bodies) => bodies.exchange_starts(memory),
            Node::Broken(joints) => joints.exchange_lost(memory),
            Node::Pair(pair) => pair.exchange(memory),
            Node::OverTime(_, _, ledger) => ledger.exchange(memory, of_joints, Summary::exchange),
            Node::Timer(timer) => timer.exchange(memory),
            Node::Window(window) => window.exchange(memory, of_joints),
            _ => {}
        }
    }

    /// The node whose values it takes its own from.
    fn operand(&self) -> Option<&Node> {
        match self {
            Node::Either(nodes) => Some(&nodes[0]),
            Node::Abs(node) | Node::Across(_, node) | Node::OverTime(_, node, _) => Some(node),
            Node::Window(window) => Some(&window.node),
            _ => None,
        }
    }

    fn each_child(&mut self, visit: &mut dyn FnMut(&mut Node)) {
        match self {
            Node::Either(nodes) => nodes.iter_mut().for_each(visit),
            Node::Abs(node) | Node::Across(_, node) | Node::OverTime(_, node, _) => visit(node),
            Node::Count(condition) | Node::Timer(Timer { condition, .. }) => condition.each_node(visit),
            Node::Window(window) => {
                visit(&mut window.node);
                if let Moment::First(timer) = &mut window.moment {
                    timer.condition.each_node(visit);
                }
            }
            _ => {}
        }
    }

    fn find_members(&mut self, world: &Core) {
        match self {
            Node::OfBodies(_, bodies) | Node::Number(bodies) | Node::Counter(_, Some(bodies)) => {
                _ = bodies.members(world)
            }
            Node::OfJoints(measure, joints) => {
                let first = joints.members(world).iter().find_map(|member| world.joint(member.place?));
                if let Some(joint) = first.filter(|_| measure.unit == Unit::Number) {
                    measure.unit = travel_unit(joint);
                }
            }
            Node::Broken(joints) => _ = joints.members(world),
            Node::Pair(pair) => pair.note_additions(world),
            Node::Query(query) => query.selections().for_each(|bodies| _ = bodies.members(world)),
            _ => {}
        }
    }
}

fn of_bodies(read: Read, bodies: &mut Bodies, view: View) -> Values {
    let values = bodies.members(view.world).iter().map(|member| {
        let value = member.body(view.world).map(|body| match read {
            Read::Body(read) => read(view, body),
            _ => view.length((body.motion().position - member.place.start).length()),
        });
        (member.key, value.unwrap_or(f64::NAN))
    });
    values.collect()
}

fn of_joints(read: Read, joints: &mut Joints, view: View) -> Values {
    let mut reactions: List<_> = match read {
        Read::Reaction(read) => view.world.output().reactions.iter().map(|it| (it.id, read(it))).collect(),
        _ => List::default(),
    };
    reactions.sort_unstable_by_key(|it| it.0);
    let value = |id| match read {
        Read::Joint(read) => Some(read(view, view.world.joint(id)?)),
        _ => Some(reactions[reactions.binary_search_by_key(&id, |it| it.0).ok()?].1.into()),
    };
    let members = joints.members(view.world).iter();
    members.map(|member| (member.key, member.place.and_then(value).unwrap_or(f64::NAN))).collect()
}
