//! What happened in a step.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use enginebay_api::Vec2;
use enginebay_world::{self as inner, Data, EVENT_ROOM, EventKind, News, Record, ShellSort};

use super::{BodyId, EmitterId, Error, ErrorKind, JointId, Result, Scale, World};

/// Something that happened in a tick, from [`World::events`].
///
/// Contacts are between bodies, and each begin has exactly one end, also if a body is removed or the engine is changed.
/// Shapes of one body that have different names or data begin and end their contacts separately.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two bodies have begun to touch.
    ContactBegin(Contact),
    /// They have ceased to.
    ContactEnd(Contact),
    /// Body `b` has entered a [sensor](super::Shape::sensor) of body `a`.
    SensorBegin(Contact),
    /// It has left it.
    SensorEnd(Contact),
    /// An emitter has made a body.
    Spawned {
        /// The new body.
        body: BodyId,
        /// What made it.
        emitter: EmitterId,
    },
    /// A body is gone, whether the game, its emitter or a scene's action removed it. No later event names it.
    Removed {
        /// Its handle, which is now stale.
        body: BodyId,
        /// What its user data was.
        user_data: u64,
    },
    /// A joint has held with more than its [`break_force`](super::Joint::break_force) or torque, and is gone.
    JointBroke {
        /// Its handle, which is now stale.
        joint: JointId,
    },
    /// A [plugin](World::set_engine) has failed, and the built-in engine has taken over. No tick is lost.
    EngineFailed(Error),
}

/// Two bodies that have met or parted.
#[derive(Clone, Debug, PartialEq)]
pub struct Contact {
    /// The one with the sensor, or else the one that was added first.
    pub a: Side,
    /// The other.
    pub b: Side,
    impact: Option<Impact>,
}

impl Contact {
    /// The other side, if `body` is one of the two.
    pub fn other(&self, body: BodyId) -> Option<&Side> {
        [(&self.a, &self.b), (&self.b, &self.a)].into_iter().find(|it| it.0.body == body).map(|it| it.1)
    }

    /// Where and how hard they met. It is an error but for an [`Event::ContactBegin`] in a world that
    /// [measures impacts](World::measure_impacts).
    pub fn impact(&self) -> Result<Impact> {
        let message = "only a `ContactBegin` has an impact, and only after `World::measure_impacts(true)`";
        self.impact.ok_or_else(|| Error::new(ErrorKind::Invalid, message))
    }
}

/// One body of a [`Contact`]. It may have been removed since, and all this can still be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    /// Its handle.
    pub body: BodyId,
    /// Its [user data](super::Body::user_data).
    pub user_data: u64,
    name: Option<Arc<str>>,
    data: Option<Data>,
    shape_data: Option<Data>,
}

impl Side {
    /// The body's name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The body's [`data`](super::BodyRef::data), as JSON.
    pub fn data(&self) -> Option<&str> {
        self.data.as_ref().map(Data::json)
    }

    /// The [name](super::Shape::name) of its shape that met or parted.
    pub fn shape_name(&self) -> Option<&str> {
        self.shape_data.as_ref()?.as_text()
    }

    /// The `data` of that shape, or the properties of that tile, as JSON.
    pub fn shape_data(&self) -> Option<&str> {
        self.shape_data.as_ref().map(Data::json)
    }
}

/// Where and how hard two bodies met, from [`Contact::impact`]. It is the same on every engine.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Where they touched.
    pub point: Vec2,
    /// A unit vector from `a` toward `b`.
    pub normal: Vec2,
    /// How fast they approached along it.
    pub speed: f32,
    /// In N s, of the whole blow, and without the weight that they then bear.
    pub impulse: f32,
}

/// An iterator over [`Event`]s, and a slice of those that are left. It does not borrow the world, so a loop over it may
/// change that.
#[derive(Clone)]
pub struct Events {
    all: Arc<Vec<Event>>,
    next: usize,
}

impl Deref for Events {
    type Target = [Event];

    fn deref(&self) -> &[Event] {
        &self.all[self.next..]
    }
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        self.all.get(self.next).cloned().inspect(|_| self.next += 1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len(), Some(self.len()))
    }
}

impl PartialEq for Events {
    fn eq(&self, other: &Events) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Events {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// # Events
impl World {
    /// What happened in all the ticks of the last [`step`](World::step) or [`advance`](World::advance), in order. It is empty
    /// if that took no tick, so a game that reads it once after each call sees every event once.
    ///
    /// A body in an event may be gone already: an earlier turn of the loop may have removed it, too.
    ///
    /// ```
    /// use enginebay_physics::{Body, Event, Shape, World};
    ///
    /// let mut world = World::new();
    /// let coin = world.add_body(Body::fixed(Shape::circle(0.5).sensor()).name("coin"))?;
    /// let hero = world.add_body(Body::dynamic(Shape::circle(0.5)))?;
    /// world.step()?;
    /// for event in world.events() {
    ///     if let Event::SensorBegin(contact) = event {
    ///         if contact.a.name() == Some("coin") && contact.b.body == hero {
    ///             world.remove_body(contact.a.body)?;
    ///         }
    ///     }
    /// }
    /// assert!(world.body(coin).is_err());
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn events(&self) -> Events {
        Events { all: Arc::clone(&self.state.events), next: 0 }
    }

    /// Whether each [`Event::ContactBegin`] has an [`impact`](Contact::impact), for damage and for sounds. It is off at first,
    /// since each impact is solved anew, which in a churning heap can take several times as long as the step. It changes no motion.
    pub fn measure_impacts(&mut self, measure: bool) {
        self.state.measures_impacts = measure;
        self.inner_mut().unrecorded().want_blows(measure);
    }

    pub(super) fn events_mut(&mut self) -> &mut Vec<Event> {
        Arc::make_mut(&mut self.state.events)
    }

    /// The list is used again, unless the game or a snapshot still holds it.
    #[inline]
    pub(super) fn clear_events(&mut self) {
        if !self.state.events.is_empty() {
            match Arc::get_mut(&mut self.state.events) {
                Some(events) => events.clear(),
                None => self.state.events = Arc::new(Vec::with_capacity(self.state.events.len())),
            }
        }
    }

    /// After a tick.
    #[inline]
    pub(super) fn collect_events(&mut self) {
        if !(self.inner().events().is_empty() && self.inner().news().is_empty()) {
            self.convert_events();
            self.simulation.world_mut().clear_news();
        }
    }

    fn convert_events(&mut self) {
        let (world, state) = (self.simulation.world(), &mut self.state);
        let (tag, units, events) = (state.tag, state.units, Arc::make_mut(&mut state.events));
        events.reserve(EVENT_ROOM.saturating_sub(events.len()));
        self.removed.clear();
        self.removed.reserve(EVENT_ROOM);
        for &news in world.news() {
            match news {
                News::Spawned(body, emitter) => {
                    events.push(Event::Spawned { body: tag.body(body), emitter: tag.emitter(emitter) })
                }
                News::Broke { joint, stamp } => {
                    events.push(Event::JointBroke { joint: tag.joint(joint, stamp) })
                }
                News::Removed(body) => self.removed.push(body),
            }
        }
        self.removed.shell_sort_by_key(|body| body.serial);

        let side = |event: &inner::Event, side: usize| {
            let serial = [event.a, event.b][side];
            let present = world.body(event.ids[side]).filter(|body| body.serial() == serial);
            let record = present.or_else(|| Some(world.body_numbered(serial)?.0)).map(inner::Body::record);
            let removed =
                || Some(self.removed[self.removed.binary_search_by_key(&serial, |it| it.serial).ok()?]);
            let record = record.or_else(removed).unwrap_or(Record { serial, stamp: 0, user_data: 0 });
            let (name, data) = (event.names[side].clone(), event.data[side].clone());
            Side {
                body: tag.body(record),
                user_data: record.user_data,
                name,
                data,
                shape_data: event.shape_data[side].clone(),
            }
        };
        events.extend(world.events().iter().map(|event| {
            let impact = event.blow.filter(|_| state.measures_impacts).map(|blow| Impact {
                point: units.to_game(blow.position),
                normal: blow.normal,
                speed: units.length(blow.speed),
                impulse: blow.impulse,
            });
            let contact = Contact { a: side(event, 0), b: side(event, 1), impact };
            match event.kind {
                EventKind::ContactBegin => Event::ContactBegin(contact),
                EventKind::ContactEnd => Event::ContactEnd(contact),
                EventKind::SensorBegin => Event::SensorBegin(contact),
                EventKind::SensorEnd => Event::SensorEnd(contact),
            }
        }));
        events.extend(
            self.removed.iter().map(|&it| Event::Removed { body: tag.body(it), user_data: it.user_data }),
        );
    }
}
