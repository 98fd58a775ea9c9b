//! One entry of `actions`: when it happens.

use enginebay_text::{printable, shortened};
use enginebay_world::quantity::{Criterion, Expectation};
use enginebay_world::{Action, ConditionPhase, EventKind, Key, KeyPhase, Trigger};

use super::Warnings;
use super::builder::Builder;
use super::counts::Counts;
use super::effect::EffectList;
use super::names::normalized;
use super::party::party;
use super::quantity::amount;
use crate::Units;
use crate::error::{Built, Fault, require};
use crate::format::{self, Effects, Object};

/// An action whose names have not been looked up yet.
pub struct ParsedAction {
    action: format::Action,
    inline: Effects,
}

impl ParsedAction {
    pub fn new(mut action: format::Action) -> ParsedAction {
        ParsedAction { inline: action.take_effects(), action }
    }

    /// The collision groups that are written in it.
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        let spawns = self.listed().chain([&self.inline]).filter_map(|effects| effects.spawn.as_ref());
        spawns.filter_map(|Object(spawn)| Some(spawn.overrides.as_ref()?.0.group?.0 as u32))
    }

    fn listed(&self) -> impl Iterator<Item = &Effects> {
        self.action.more.iter().flat_map(|list| &list.0).map(|Object(effects)| effects)
    }

    pub fn add_to(self, builder: &mut Builder, counts: &mut Counts, warnings: &mut Warnings) -> Built {
        let when = trigger(&self.action, builder, warnings)?;
        let memory = self.action.state.as_ref().and_then(|state| state.0.guard.as_ref());
        let guard = self
            .action
            .guard
            .as_ref()
            .map(|it| criterion(it, memory, "if", builder, warnings))
            .transpose()?;
        let mut list = EffectList { builder, counts, when: &when, effects: Vec::new() };
        list.read(&self.inline, warnings)?;
        warnings.each("do", self.listed(), |effects, warnings| list.read(effects, warnings))?;
        let problem = "does nothing; give it a `push`, `move`, `spawn`, `set`, `add`, `explode`, `remove`, `gravity`, `motor` or `release`";
        require(!list.effects.is_empty(), "", problem)?;

        let effects = list.effects;

        let format::Action { once, cooldown, label, .. } = self.action;
        warnings.warn_if(
            label.is_some() && !matches!(when, Trigger::Key { .. }),
            "label",
            "is shown only for a key",
        );
        let action = Action {
            when,
            guard,
            effects,
            once: once.unwrap_or(false),
            cooldown: cooldown.unwrap_or(0.0),
            label: label.map(|label| printable(&shortened(&label))),
        };
        Ok(builder.world.add_action(&action)?)
    }
}

fn trigger(action: &format::Action, builder: &Builder, warnings: &mut Warnings) -> Built<Trigger> {
    let &format::Action { at, every, until, .. } = action;
    let time = [("at", at), ("every", every), ("until", until)].into_iter().find(|(_, it)| it.is_some());
    let time = time.map(|(field, _)| (field, Ok(Trigger::Time { at: at.unwrap_or(0.0), every, until })));
    let key = |field, name: &Option<String>, phase| {
        let key = Key::named(name.as_ref()?.trim()).map_err(|invalid| Fault::new(field, invalid.problem));
        Some((field, key.map(|key| Trigger::Key { key, phase })))
    };
    let event = action.event.map(|kind| ("event", event(action, kind.0, builder, warnings)));
    let of_event = [action.a.is_some(), action.b.is_some(), action.min_impulse.is_some()];
    for (field, is_given) in ["a", "b", "min_impulse"].into_iter().zip(of_event) {
        require(!is_given || event.is_some(), field, "belongs to an `event`, which is missing")?;
    }
    let memory = action.state.as_ref().and_then(|state| state.0.trigger.as_ref());
    let mut condition = |text: &Option<String>, phase: ConditionPhase| {
        let criterion = criterion(text.as_ref()?, memory, phase.key(), builder, warnings);
        Some((phase.key(), criterion.map(|it| Trigger::Condition { criterion: it.into(), phase })))
    };
    let all = [
        time,
        key("key", &action.key, KeyPhase::Pressed),
        key("key_held", &action.key_held, KeyPhase::Held),
        key("key_released", &action.key_released, KeyPhase::Released),
        event,
        condition(&action.when, ConditionPhase::Begins),
        condition(&action.when_each, ConditionPhase::BeginsForEach),
        condition(&action.during, ConditionPhase::Holds),
    ];
    let mut given = all.into_iter().flatten();
    match (given.next(), given.next()) {
        (Some((_, trigger)), None) => trigger,
        (Some((first, _)), Some((second @ ("when" | "while"), _))) => Err(Fault::new(
            second,
            format!("cannot stand beside `{first}`; a condition on that is written `if`"),
        )),
        (Some((first, _)), Some((second, _))) => {
            Err(Fault::new(second, format!("cannot stand beside `{first}`; give each an action of its own")))
        }
        _ if action.guard.is_some() => Err(Fault::new(
            "if",
            "only guards a trigger; write `when` to act as it begins to hold, or `while` to act each tick",
        )),
        _ => Err(Fault::new(
            "",
            "never happens; give it `at`, `every`, `key`, `key_held`, `key_released`, `event` or `when`",
        )),
    }
}

fn event(
    action: &format::Action,
    kind: EventKind,
    builder: &Builder,
    warnings: &mut Warnings,
) -> Built<Trigger> {
    let a = action.a.as_ref();
    let a = a.ok_or_else(|| Fault::new("event", "needs `a`: the name of a body or an emitter"))?;
    Ok(Trigger::Event {
        kind,
        a: party(a, "a", builder, warnings)?,
        b: action.b.as_ref().map(|b| party(b, "b", builder, warnings)).transpose()?,
        min_impulse: amount(action.min_impulse, 0.0, "min_impulse")?,
    })
}

fn criterion(
    text: &str,
    memory: Option<&String>,
    field: &str,
    builder: &Builder,
    warnings: &mut Warnings,
) -> Built<Criterion> {
    let condition = normalized(text).parse::<Expectation>();
    let condition = condition.map_err(|it| Fault::new(field, it.with_advice(builder.world).to_string()))?;
    condition.warning(builder.world).iter().for_each(|problem| warnings.warn_if(true, field, problem));
    let Units { pixels_per_metre: per_metre, is_mirrored, .. } = builder.units;
    Ok(Criterion { condition, per_metre, is_mirrored, memory: memory.cloned() })
}
