//! The `a` and the `b` of an action's event.

use enginebay_world::Party;

use super::Warnings;
use super::builder::Builder;
use super::effect::names;
use super::names::normalized;
use crate::error::{Built, Fault};
use crate::format::{self, AnyJson, Choice, Selection};
use crate::limits;

pub fn party(
    written: &format::Party,
    field: &str,
    builder: &Builder,
    warnings: &mut Warnings,
) -> Built<Party> {
    let Choice { data, body } = &written.0;
    let among = body.as_ref().map(|it| named(it, field, builder)).transpose()?;
    let Some(AnyJson(pattern)) = data else {
        return among.ok_or_else(|| Fault::new(field, "needs `data` or a `body`"));
    };
    let party = Party::Data { pattern: pattern.clone(), among: among.map(Box::new) };
    // A search that finds nothing reads every body, so it stops once no more warnings are shown.
    let is_absent = warnings.count < limits::WARNINGS && !party.is_present(builder.world);
    let problem = "matches no body or shape; keys and texts are compared in their letter case";
    warnings.warn_if(is_absent, &format!("{field}.data"), problem);
    Ok(party)
}

fn named(selection: &Selection, field: &str, builder: &Builder) -> Built<Party> {
    let one = |name: &String| {
        if let Some((emitter, _)) = builder.emitters.get(name) {
            return Ok(Party::Emitter(emitter));
        }
        if let Some(id) = builder.bodies.get(name) {
            return Ok(Party::Body(builder.serial(id)));
        }
        let group = Party::Group(normalized(name).into());
        match builder.bodies.has_members(name) || group.is_present(builder.world) {
            true => Ok(group),
            false => Err(builder.bodies.unknown_group(name, field, ", nor is an emitter")),
        }
    };
    let mut parties = names(selection, field)?.iter().map(one).collect::<Built<Vec<_>>>()?;
    Ok(if parties.len() == 1 { parties.remove(0) } else { Party::Any(parties) })
}
