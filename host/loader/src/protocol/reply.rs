//! What the worker answers: a word for the outcome, then the body that the request calls for, or a fault.
//!
//! The bodies are written in `worker::answer`, straight from the plugin's memory.

use std::time::Duration;

use enginebay_api::abi::{RawSupport, RawUnit, SettingKind};
use enginebay_api::{
    Area, Claim, Concept, Description, Failure, Feature, Output, Reason, Setting, SettingRange, Statistic,
    StatisticUnit, Support,
};
use enginebay_text::printable_output;

use super::wire::{MAX_TEXT, Malformed, Reader, Writer};
use crate::fault::Fault;

const DONE: u32 = 0;
const REFUSED: u32 = 1;
const REPORTED: u32 = 2;

/// Bytes. Callers add up what snapshots take, and must not overflow.
const MAX_SNAPSHOT: u64 = 1 << 40;

/// A reason is sent as its index here. A worker gives no other.
const REASONS: [Reason; 8] = [
    Reason::EngineError,
    Reason::LoadFailed,
    Reason::NoEntryPoint,
    Reason::Incompatible,
    Reason::Integrity,
    Reason::Unsupported,
    Reason::Crashed,
    Reason::BadOutput,
];

/// Why a worker did not do what was asked.
#[derive(Debug)]
pub enum Refusal {
    /// The worker's own finding, with the cause and the advice.
    Found(Failure),
    /// The plugin's status and message.
    Reported(Failure),
    /// What cannot be right about the plugin's answer.
    BadOutput(String),
}

/// Starts a reply whose body follows.
pub fn write_done(out: &mut Writer) -> &mut Writer {
    out.value(DONE)
}

pub fn write_refusal(out: &mut Writer, refusal: &Refusal) {
    let (outcome, reason, message) = match refusal {
        Refusal::Found(failure) => (REFUSED, failure.reason, &failure.message),
        Refusal::Reported(failure) => (REPORTED, failure.reason, &failure.message),
        Refusal::BadOutput(what) => (REFUSED, Reason::BadOutput, what),
    };
    let reason = REASONS.iter().position(|&known| known == reason).unwrap_or_default();
    out.value([outcome, reason as u32]).bytes(&message.as_bytes()[..message.floor_char_boundary(MAX_TEXT)]);
}

/// Reads a whole reply, with `body` for what follows a success.
pub fn read<T>(mut from: Reader, body: impl FnOnce(&mut Reader) -> Result<T, Malformed>) -> Result<T, Fault> {
    let outcome = from.value::<u32>()?;
    if outcome == DONE {
        let value = body(&mut from)?;
        from.end()?;
        return Ok(value);
    }
    let unknown = Malformed("the reply is of no known kind");
    let reason = *REASONS.get(from.value::<u32>()? as usize).ok_or(unknown)?;
    let message = printable_output(from.raw_text()?);
    from.end()?;
    Err(match (outcome, reason) {
        (REFUSED, Reason::BadOutput) => Fault::BadOutput(message),
        (REFUSED, _) => Fault::Refused(Failure::new(reason, message)),
        (REPORTED, _) => Fault::Reported(Failure::new(reason, message)),
        _ => unknown.into(),
    })
}

pub fn nothing(_: &mut Reader) -> Result<(), Malformed> {
    Ok(())
}

/// Adds a step's result to `output`, and returns the time that the engine took.
pub fn step(from: &mut Reader, output: &mut Output) -> Result<Duration, Malformed> {
    let time = Duration::from_nanos(from.value()?);
    output.bodies.extend_from_slice(from.list()?);
    output.touches.extend_from_slice(from.list()?);
    output.contacts.extend_from_slice(from.list()?);
    output.reactions.extend_from_slice(from.list()?);
    let notice = from.raw_text()?;
    if !notice.is_empty() {
        output.notice = printable_output(notice);
    }
    Ok(time)
}

/// Figures in a unit that this version does not know, and those that are not finite, are left out.
pub fn statistics(from: &mut Reader) -> Result<Vec<Statistic>, Malformed> {
    let figures = from.each(|from| {
        let (name, unit, value) = (from.line()?.into(), RawUnit(from.value()?), from.value::<f64>()?);
        let unit = match unit {
            RawUnit::COUNT => StatisticUnit::Count,
            RawUnit::SECONDS => StatisticUnit::Seconds,
            _ => return Ok(None),
        };
        Ok(value.is_finite().then_some(Statistic { name, unit, value }))
    })?;
    Ok(figures.into_iter().flatten().collect())
}

/// Cells that are not finite are left out.
pub fn cells(from: &mut Reader) -> Result<Vec<Area>, Malformed> {
    let cells: &[Area] = from.list()?;
    Ok(cells.iter().copied().filter(|cell| cell.min.is_finite() && cell.max.is_finite()).collect())
}

/// The bytes of the snapshot, if the engine has taken one.
pub fn saved(from: &mut Reader) -> Result<Option<usize>, Malformed> {
    if !from.flag()? {
        return Ok(None);
    }
    let bytes = Some(from.value::<u64>()?).filter(|&bytes| bytes <= MAX_SNAPSHOT);
    let bytes = bytes.and_then(|bytes| usize::try_from(bytes).ok());
    bytes.map(Some).ok_or(Malformed("it claims that its snapshot takes more than a terabyte"))
}

/// Claims of features that this version does not know are left out.
pub fn description(from: &mut Reader) -> Result<Description, Malformed> {
    let mut description = Description::new(&from.line()?, &from.line()?, &from.line()?);
    description.claims = from.each(claim)?.into_iter().flatten().collect();
    description.concepts = from.each(|from| Ok(Concept { name: from.line()?, term: from.line()? }))?;
    description.settings = from.each(setting)?;
    Ok(description)
}

fn claim(from: &mut Reader) -> Result<Option<Claim>, Malformed> {
    let feature = Feature::named(&from.line()?);
    let support = match RawSupport(from.value()?) {
        RawSupport::NATIVE => Support::Native,
        RawSupport::APPROXIMATED => Support::Approximated,
        _ => Support::Absent,
    };
    let (term, note) = (from.line()?, from.line()?);
    Ok(feature.map(|feature| Claim { feature, support, term, note }))
}

fn setting(from: &mut Reader) -> Result<Setting, Malformed> {
    let (name, help, kind) = (from.line()?, from.line()?, SettingKind(from.value()?));
    let [default, min, max] = from.value::<[f64; 3]>()?;
    let choices = from.each(Reader::line)?;
    let range = match kind {
        SettingKind::INTEGER => SettingRange::Integer(min..=max),
        SettingKind::REAL => SettingRange::Real(min..=max),
        SettingKind::CHOICE => SettingRange::Choice(choices),
        _ => return Err(Malformed("a setting is of no known kind")),
    };
    Ok(Setting { name, help, range, default })
}

/// What is wrong with a description that was well formed, if anything. Callers index and clamp by it.
pub fn flaw(description: &Description) -> Option<String> {
    if description.name.trim().is_empty() {
        return Some("the engine has no name".into());
    }
    description.settings.iter().enumerate().find_map(|(place, setting)| {
        let Setting { name, default, range, .. } = setting;
        let fits = match range {
            SettingRange::Integer(range) => range.contains(default) && default.fract() == 0.0,
            SettingRange::Real(range) => range.contains(default) && default.is_finite(),
            SettingRange::Choice(choices) => (0..choices.len()).any(|index| index as f64 == *default),
        };
        if name.is_empty() {
            Some(format!("setting number {} has no name", place + 1))
        } else if description.settings[..place].iter().any(|earlier| earlier.name == *name) {
            Some(format!("there are two settings named `{name}`"))
        } else {
            (!fits).then(|| format!("the setting `{name}` does not allow its own default, {default}"))
        }
    })
}
