//! One entry of `actions`: when it happens.

use enginebay_text::{printable, shortened};
use enginebay_world::{Action, Key, KeyPhase, Party, Trigger};

use super::Warnings;
use super::builder::Builder;
use super::counts::Counts;
use super::effect::EffectList;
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
        let when = trigger(&self.action, builder)?;
        let mut list = EffectList { builder, counts, when, effects: Vec::new() };
        list.read(&self.inline, warnings)?;
        warnings.each("do", self.listed(), |effects, warnings| list.read(effects, warnings))?;
        let problem =
            "does nothing; give it a `push`, `move`, `spawn`, `remove`, `gravity`, `motor` or `release`";
        require(!list.effects.is_empty(), "", problem)?;

        let format::Action { once, cooldown, label, .. } = self.action;
        warnings.warn_if(
            label.is_some() && !matches!(when, Trigger::Key { .. }),
            "label",
            "is shown only for a key",
        );
        let action = Action {
            when,
            effects: list.effects,
            once: once.unwrap_or(false),
            cooldown: cooldown.unwrap_or(0.0),
            label: label.map(|label| printable(&shortened(&label))),
        };
        Ok(builder.world.add_action(&action)?)
    }
}

fn trigger(action: &format::Action, builder: &Builder) -> Built<Trigger> {
    let &format::Action { at, every, until, .. } = action;
    let time = [("at", at), ("every", every), ("until", until)].into_iter().find(|(_, it)| it.is_some());
    let time = time.map(|(field, _)| (field, Ok(Trigger::Time { at: at.unwrap_or(0.0), every, until })));
    let key = |field, name: &Option<String>, phase| {
        let key = Key::named(name.as_ref()?.trim()).map_err(|invalid| Fault::new(field, invalid.problem));
        Some((field, key.map(|key| Trigger::Key { key, phase })))
    };
    let event = action
        .event
        .map(|kind| ("event", parties(action, builder).map(|(a, b)| Trigger::Event { kind: kind.0, a, b })));
    for (field, name) in [("a", &action.a), ("b", &action.b)] {
        require(name.is_none() || event.is_some(), field, "belongs to an `event`, which is missing")?;
    }
    let all = [
        time,
        key("key", &action.key, KeyPhase::Pressed),
        key("key_held", &action.key_held, KeyPhase::Held),
        key("key_released", &action.key_released, KeyPhase::Released),
        event,
    ];
    let mut given = all.into_iter().flatten();
    match (given.next(), given.next()) {
        (Some((_, trigger)), None) => trigger,
        (Some((first, _)), Some((second, _))) => {
            Err(Fault::new(second, format!("cannot stand beside `{first}`; give each an action of its own")))
        }
        _ => Err(Fault::new(
            "",
            "never happens; give it `at`, `every`, `key`, `key_held`, `key_released` or `event`",
        )),
    }
}

fn parties(action: &format::Action, builder: &Builder) -> Built<(Party, Option<Party>)> {
    let party = |name: &str, field| match builder.emitters.get(name) {
        Some((emitter, _)) => Ok(Party::Emitter(emitter)),
        None => {
            builder.bodies.find(name, field, ", nor is an emitter").map(|id| Party::Body(builder.serial(id)))
        }
    };
    let a = action
        .a
        .as_ref()
        .ok_or_else(|| Fault::new("event", "needs `a`: the name of a body or an emitter"))?;
    Ok((party(a, "a")?, action.b.as_ref().map(|b| party(b, "b")).transpose()?))
}
