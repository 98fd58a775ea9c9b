//! Copies what a plugin points at into a reply. Counts are bounded before anything is read. A pointer that is
//! neither null nor right crashes the worker, which the host survives and reports.

use std::ffi::c_char;
use std::slice;

use bytemuck::Pod;
use enginebay_api::abi::{RawDescription, RawOutput, RawStatistic, Slice};
use enginebay_api::{Area, Batch, MAX_CELLS};

use crate::protocol::reply::Refusal;
use crate::protocol::{MAX_ITEMS, MAX_PAYLOAD, MAX_TEXT, Writer};

/// Touches or contact points that one pair of shapes may give in a step, with room for many substeps.
const MAX_FOR_A_PAIR: usize = 256;
/// Bytes in one list of an output, so that all four fit a frame.
const MAX_LIST: usize = MAX_PAYLOAD / 5;

/// How many things an engine has ever been given, which bounds what it can have to report.
#[derive(Default)]
pub struct Counts {
    bodies: usize,
    shapes: usize,
    joints: usize,
}

impl Counts {
    pub fn count(&mut self, batch: &Batch) {
        self.bodies = self.bodies.saturating_add(batch.added_bodies.len());
        self.shapes = self.shapes.saturating_add(batch.shapes.len());
        self.joints = self.joints.saturating_add(batch.added_joints.len());
    }
}

/// A text without its zero byte, cut at [`MAX_TEXT`]. Null is empty.
///
/// # Safety
/// `text` must be null, or end in a zero byte and stay unchanged while the result is used.
pub unsafe fn text<'a>(text: *const c_char) -> &'a [u8] {
    if text.is_null() {
        return &[];
    }
    // SAFETY: the caller vouches for the text, and `strnlen` stops at its end.
    unsafe { slice::from_raw_parts(text.cast(), libc::strnlen(text, MAX_TEXT)) }
}

/// # Safety
/// If the count is at most `most` and the pointer is aligned and not null, it must point at that many items.
unsafe fn items<'a, T>(list: Slice<T>, most: usize, what: &str) -> Result<&'a [T], Refusal> {
    let count = list.count;
    if count > most {
        return Err(Refusal::BadOutput(format!("it claims {count} {what}, and there can be at most {most}")));
    }
    if count > 0 && (list.items.is_null() || !list.items.is_aligned()) {
        return Err(Refusal::BadOutput(format!("its list of {what} is at a null or misaligned address")));
    }
    // SAFETY: the caller vouches for a list that passes those checks.
    Ok(unsafe { list.get() })
}

/// # Safety
/// `output` must be as a plugin's `step` has just left it.
pub unsafe fn output(output: &RawOutput, counts: &Counts, out: &mut Writer) -> Result<(), Refusal> {
    /// # Safety
    /// As for [`items`].
    unsafe fn copy<T: Pod>(list: Slice<T>, most: usize, what: &str, out: &mut Writer) -> Result<(), Refusal> {
        // SAFETY: the caller vouches for the list.
        out.list(unsafe { items(list, most.min(MAX_LIST / size_of::<T>()), what) }?);
        Ok(())
    }
    let for_all_pairs = counts.shapes.saturating_mul(counts.shapes).saturating_mul(MAX_FOR_A_PAIR);
    // SAFETY: the ABI keeps all that the output points at valid until the next call.
    unsafe {
        copy(output.bodies, counts.bodies, "bodies", out)?;
        copy(output.touches, for_all_pairs, "touches", out)?;
        copy(output.contacts, for_all_pairs, "contact points", out)?;
        copy(output.reactions, counts.joints, "joint reactions", out)?;
        out.bytes(text(output.notice));
    }
    Ok(())
}

/// # Safety
/// `figures` must be as a plugin's `statistics` has just left it.
pub unsafe fn statistics(figures: Slice<RawStatistic>, out: &mut Writer) -> Result<(), Refusal> {
    // SAFETY: the ABI keeps the figures and their names valid until the next call.
    unsafe {
        out.each(items(figures, MAX_ITEMS, "statistics")?, |out, figure| {
            out.bytes(text(figure.name)).value(figure.unit.0).value(figure.value);
        });
    }
    Ok(())
}

/// # Safety
/// `cells` must be as a plugin's `cells` has just left it.
pub unsafe fn cells(cells: Slice<Area>, out: &mut Writer) -> Result<(), Refusal> {
    // SAFETY: the ABI keeps the cells valid until the next call.
    out.list(unsafe { items(cells, MAX_CELLS, "cells") }?);
    Ok(())
}

/// # Safety
/// `description` must be as a plugin's `describe` has left it.
pub unsafe fn description(description: &RawDescription, out: &mut Writer) -> Result<(), Refusal> {
    // SAFETY: the ABI keeps all that a description points at valid for as long as the library.
    unsafe {
        out.bytes(text(description.name)).bytes(text(description.version)).bytes(text(description.summary));
        out.each(items(description.claims, MAX_ITEMS, "features")?, |out, claim| {
            out.bytes(text(claim.feature))
                .value(claim.support.0)
                .bytes(text(claim.term))
                .bytes(text(claim.note));
        });
        out.each(items(description.concepts, MAX_ITEMS, "concepts")?, |out, concept| {
            out.bytes(text(concept.name)).bytes(text(concept.term));
        });
        let settings = items(description.settings, MAX_ITEMS, "settings")?.iter();
        let settings = settings.map(|setting| Ok((setting, items(setting.choices, MAX_ITEMS, "choices")?)));
        out.each(&settings.collect::<Result<Vec<_>, Refusal>>()?, |out, (setting, choices)| {
            out.bytes(text(setting.name)).bytes(text(setting.help)).value(setting.kind.0);
            out.value([setting.default_value, setting.min, setting.max]).each(choices, |out, &choice| {
                out.bytes(text(choice));
            });
        });
    }
    Ok(())
}
